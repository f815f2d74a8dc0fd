"""The sentences that open an evaluation, against the figures that they speak of."""

import re
from collections import Counter
from html import escape

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from sklearn.metrics import roc_auc_score

import gaintree
from gaintree.tree.formatting import format_estimate, format_share

BEATS, UNCLEAR, NO_BETTER = "That beats", "That is not clearly better", "That is no better"
SMALL = {"algorithm": "cart", "max_leaves": 5, "prune": False}
JOBS = {
    "even classes": {},
    "a third": {"max_leaves": 2, "min_leaf": 100},  # so the leaves often answer alike
    "a rare class": {},
    "a rare other class": {"positive": "good"},
    "rare among three": {},
    "costs": {"costs": {"bad": 6}},
    "profits": {"costs": {"good": {"good": -2, "bad": 0}, "bad": {"good": 9}}},
    "recall": {"min_recall": 0.7},
    "amounts": {},
    "rates": {"exposure": "t"},
    "times": {"duration": "t"},
}
each_job = pytest.mark.parametrize("job", JOBS)


def table(job, rows, strength, seed):
    """A table whose target goes with `x` by this strength, which is 0 for not at all."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=rows), "z": rng.normal(size=rows)})
    risk, t = np.exp(strength * frame["x"]), rng.uniform(0.2, 2, rows)
    score = strength * frame["x"] + rng.normal(size=rows)
    if job == "amounts":
        return frame.assign(y=10 + score)
    if job == "rates":
        return frame.assign(t=t, y=rng.poisson(t * risk * rng.gamma(1, size=rows)))
    if job == "times":
        lives = rng.exponential(1 / risk)
        return frame.assign(t=np.minimum(lives, t), y=(lives < t).astype(int))
    rank = score.rank(pct=True)
    if job == "rare among three":
        return frame.assign(y=np.select([rank > 0.92, rank > 0.7], ["bad", "fair"], "good"))
    share_good = {"even classes": 0.55, "a third": 0.68}.get(job, 0.85)
    return frame.assign(y=np.where(rank > share_good, "bad", "good"))


def verdict_of(result):
    return next(x for x in (BEATS, UNCLEAR, NO_BETTER) if result.headline.comparison.startswith(x))


def expected(job, model, test):
    """The slow twin: texts that the sentences must hold, and the tree's lead on the baseline."""
    y, answers, w = test["y"].to_numpy(), model.predict(test), test["w"].to_numpy()

    def mean(values, among=slice(None)):
        return np.average(values[among], weights=w[among])

    def top_fifth(keys, sizes, hits):
        by_key = pd.DataFrame({"sizes": sizes, "hits": hits}).groupby(-keys).sum()
        curve = np.vstack([[0, 0], by_key.cumsum() / by_key.sum()])
        capture = np.interp(0.2, *curve.T)
        return f"ranks highest holds {format_share(capture)} of", "holds 20%", capture - 0.2

    if job == "amounts":
        own, other = mean(abs(y - answers)), mean(abs(y - mean(y)))
        skill = 1 - mean((y - answers) ** 2) / mean((y - mean(y)) ** 2)
        share = format_share(skill) if skill > 0 else "none"
        finding = f"by {format_estimate(own)} on average, and explains {share} of"
        return finding, f"misses by {format_estimate(other)}", max(other - own, skill)
    if job == "rates":
        return top_fifth(answers, w * test["t"].to_numpy(), w * y)
    if job == "times":
        t = test["t"].to_numpy()
        pairs = np.outer(w * y, w) * (t[:, None] < t)
        right = np.average(np.sign(answers[:, None] - answers) / 2 + 0.5, weights=pairs)
        return f"first {format_share(right)} of the time", "half the time", right - 0.5
    chances = model.predict_proba(test)[:, 0]
    shares = {label: mean(y == label) for label in model.classes}
    commonest = max(shares, key=shares.get)
    is_alike = len(set(answers)) == 1

    def auc_of(label):
        own = model.predict_proba(test)[:, list(model.classes).index(label)]
        auc = roc_auc_score(y == label, own, sample_weight=w)
        return f"y = {label} above one without {format_share(auc)}", "half the time", auc - 0.5

    if job == "a rare class" or (is_alike and job == "recall"):
        return top_fifth(chances, w, w * (y == "bad"))
    if job == "a rare other class" or (is_alike and job == "rare among three"):
        return auc_of("good")
    if is_alike and job in ("even classes", "a third"):
        return auc_of("bad")
    if job == "rare among three":
        found = np.mean([mean(answers == label, y == label) for label in shares])
        return f"finds {format_share(found)} of a", "good, which averages 33.3%", found - 1 / 3
    if job == "recall":
        found, flagged = mean(answers == "bad", y == "bad"), mean(answers == "bad")
        finding = f"{format_share(found)} of those with y = bad (the aim is 70%) by flagging "
        return finding + format_share(flagged), f"finds {format_share(flagged)}", found - flagged
    if job in ("even classes", "a third"):
        right, other = mean(y == answers), shares[commonest]
        baseline = f"answering {commonest}, which is right {format_share(other)}"
        return f"right {format_share(right)} of", baseline, right - other

    def cost(given):
        missed, wronged = (y == "bad") & (given == "good"), (y == "good") & (given == "bad")
        gains = 9 * missed - 2 * ((y == "good") & (given == "good"))
        return mean(6 * missed + wronged if job == "costs" else gains)

    def said(amount):
        return f"{'earns' if amount < 0 else 'costs'} {format_estimate(abs(amount))}"

    best = min(shares, key=cost)
    lead = cost(best) - cost(answers)
    return f"{said(cost(answers))} a row", f"{best}, which {said(cost(best))}", lead


@each_job
def test_the_sentences_give_the_figures_of_the_rows(job):
    verdicts = Counter()
    for seed in range(30):
        strength = [0, 0.2, 1.5][seed % 3]
        model = gaintree.learn(table(job, 300, strength, seed), "y", **SMALL | JOBS[job])
        test = table(job, 400, strength, seed + 100)
        test["w"] = 1 + np.random.default_rng(seed).random(400) * (seed % 2)
        result = gaintree.evaluate(test, model=model, weights="w" if seed % 2 else None)
        finding, baseline, lead = expected(job, model, test)
        first, second, blank, *rest = str(result).splitlines()
        assert first.startswith(
            "On the test rows, by weight" if seed % 2 else "On the test rows, t"
        )
        assert finding in first
        assert baseline in second
        assert (verdict_of(result) == NO_BETTER) == (lead < 1e-9)
        assert not blank
        assert len(rest) < 20
        is_alike = result.task == "classification" and len(set(model.predict(test))) == 1
        assert ("for every row" in str(result)) == is_alike
        assert not (is_alike and "\naccuracy" in str(result))
        if "better than chance" in second:
            assert verdict_of(result) != BEATS
            assert f"(AUC {result.auc:.2f})" in second
            assert result.auc > 0.55
        verdicts[strength, verdict_of(result)] += 1
    assert verdicts[1.5, BEATS] >= 9
    assert verdicts[0, BEATS] <= 1
    assert verdicts[0, NO_BETTER] >= 1


@each_job
@pytest.mark.calibration
def test_a_tree_of_noise_is_seldom_said_to_beat_the_baseline(job):
    options = {"folds": 3} | SMALL | JOBS[job]
    results = [gaintree.evaluate(table(job, 200, 0, seed), "y", **options) for seed in range(40)]
    assert all(each.headline.finding.startswith("On new rows, the ") for each in results)
    assert sum(verdict_of(each) == BEATS for each in results) <= 3


def test_heavy_rows_and_groups_are_less_evidence():
    frame = table("even classes", 400, 1, 0)
    model, test = gaintree.learn(frame, **SMALL), table("even classes", 400, 1, 1)
    right = model.predict(test) == test["y"]
    weights = np.where(test.index == test.index[right & (test["y"] == "bad")][0], 1000, 1)
    assert verdict_of(gaintree.evaluate(test, model=model)) == BEATS
    assert verdict_of(gaintree.evaluate(test, model=model, weights=weights)) == UNCLEAR
    assert verdict_of(gaintree.evaluate(frame, folds=3, **SMALL)) == BEATS
    assert verdict_of(gaintree.evaluate(frame, groups=frame.index % 3, folds=3, **SMALL)) == UNCLEAR


@pytest.mark.parametrize("options", [{}, {"cutoff": 0.9}, {"cutoff": 0.1}])
def test_a_tree_that_gives_one_answer_is_judged_by_its_ranking(options):
    frame = pd.DataFrame({"x": [0, 1] * 1000, "y": [0, 0, 0, 1, 0, 0, 1, 1, 0, 0] * 200})
    result = gaintree.evaluate(frame, algorithm="id3", **options)
    assert result.headline[:2] == (
        f"On new rows, the tree ranks one with y = 1 above one without {format_share(result.auc)} "
        "of the time (its AUC).",
        "That beats a guess, which does so half the time.",
    )
    assert result.auc == pytest.approx(0.619, abs=0.005)
    assert "70%" not in str(result)
    assert "Confusion" not in str(result)


def test_good_ranking_is_told_where_the_answers_gain_nothing():
    frame = pd.DataFrame({"x": [0, 1] * 1000, "y": [0, 0, 0, 1, 0, 0, 1, 1, 0, 0] * 200})
    result = gaintree.evaluate(frame, algorithm="id3", class_weight="balanced")
    assert result.headline.comparison == (
        "That is no better than always answering y = 0, which is right 70% of the time, "
        "but it ranks the rows better than chance (AUC 0.62)."
    )


@each_job
def test_sizes_opens_with_what_evaluate_says_of_the_default_tree(job):
    for seed in range(4):
        frame, options = table(job, 200, seed / 2, seed), JOBS[job] | {"max_leaves": None}
        options |= {"algorithm": "cart", "max_depth": 3, "folds": 3}
        finding, comparison, _ = gaintree.evaluate(frame, "y", **options).headline
        lines = str(gaintree.sizes(frame, "y", **options)).splitlines()
        assert lines[:2] == [finding.replace("rows,", "rows, at its default size,", 1), comparison]
        assert len(lines) <= 22


@each_job
def test_every_score_comes_with_its_meaning(job):
    result = gaintree.evaluate(table(job, 300, 1.5, 0), "y", folds=3, **SMALL | JOBS[job])
    for text in str(result), result.to_text(details=True):
        scores = text.split("sd over folds\n")[1].split("\nleaves")[0].splitlines()
        assert all(len(re.split("  +", line)) == 5 for line in scores)
        assert (" lift " in text) == ("Lift is" in text)
        assert (" recall\n" in text) == ("Recall is" in text)
    assert ("share of the events by " in text) == (job == "times")


def test_one_leaf_does_not_take_a_like_table_for_its_own():
    model = gaintree.learn({"x": [1] * 6, "y": list("aabaab")})
    result = gaintree.evaluate({"x": [2] * 6, "y": list("baabaa")}, model=model)
    assert result.headline.finding.startswith("On the test rows")


@each_job
def test_it_says_when_the_rows_are_those_of_training(job, tmp_path):
    frame, other = table(job, 300, 1.5, 0), table(job, 300, 1.5, 1)
    gaintree.learn(frame, "y", **SMALL | JOBS[job]).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    for own, rows in [(model, frame[::-1]), (model.pruned(3), frame), (model.refit(other), other)]:
        finding, comparison, _ = gaintree.evaluate(rows, model=own).headline
        assert finding.startswith("On what seem to be its own training rows")
        assert comparison.startswith(("Only new rows can show", NO_BETTER))
    assert gaintree.evaluate(other, model=model).headline.finding.startswith("On the test rows")


def test_training_rows_are_known_though_their_blanks_are_shared_among_branches():
    frame = table("even classes", 300, 1.5, 0)
    frame.loc[::7, "x"] = np.nan
    result = gaintree.evaluate(frame, model=gaintree.learn(frame, algorithm="c4.5"))
    assert "its own training rows" in result.headline.finding


@pytest.mark.parametrize("job", ["rates", "times"])
def test_rows_without_events_give_no_score(job):
    model = gaintree.learn(table(job, 300, 1, 0), "y", **SMALL | JOBS[job])
    result = gaintree.evaluate(table(job, 200, 1, 1).assign(y=0), model=model)
    assert str(result).startswith("On the test rows, the tree has no score.\n")


@pytest.mark.parametrize("n_classes", [2, 5, 6, 26, 200])
@pytest.mark.parametrize("name", ["kind", "a long name ", "非常に長い名前" * 9], ids=len)
def test_any_classes_take_at_most_20_lines_of_100_columns(n_classes, name):
    rng = np.random.default_rng(0)
    codes = np.minimum(rng.geometric(2 / (n_classes + 2), 3000), n_classes) - 1
    frame = {"x": codes + rng.normal(size=3000), "y": [f"c{code}{name}" for code in codes]}
    first = f"c0{name}".strip()
    result = gaintree.evaluate(
        frame, folds=2, positive=first, costs={first: 3}, weights=rng.random(3000) * 1e6, **SMALL
    )
    lines = str(result).splitlines()[2:]
    assert len(lines) <= 20
    assert all(cell_len(line) <= 100 for line in lines if "y = " not in line)
    if n_classes > 5:
        recalls = [re.split(" +", line)[-1] for line in lines[-8:-3]]
        assert recalls == list(map(format_share, sorted(result.recall.values())[:5]))


def test_the_details_and_the_page_open_with_the_same_sentences_and_have_the_rest():
    frame = table("a rare class", 400, 1, 0).rename(columns={"y": "<y>"})
    result = gaintree.evaluate(frame, time="z", **SMALL)
    finding, comparison, _ = result.headline
    details, page = result.to_text(details=True), result.to_html()
    assert finding.startswith("On later rows")
    assert details.startswith(f"{finding}\n{comparison}\n")
    assert f"<h1>{escape(finding)}</h1>" in page
    assert comparison in page
    for words in ("KS", "log loss", "Lift of", "Calibration of", "specificity", "Confusion"):
        assert (words in details, words in page, words in str(result)) == (True, True, False)
    assert "headline" not in result.to_dict()
