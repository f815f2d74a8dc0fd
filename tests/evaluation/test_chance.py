"""Each promise of chance, held by a seeded simulation; and weights in every figure."""

import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans, noisy_table
from scipy import stats

import gaintree
from gaintree.tree.intervals import student_quantile

KINDS = ["even", "rare", "normal", "skewed", "claims", "weighted"]


def drawn(kind, rows, seed, strength=1.0):
    """A table with its options, and each row's true rate or mean."""
    rng = np.random.default_rng([seed, rows])
    columns = {f"x{at}": rng.random(rows).round(2) for at in range(4)}
    level = strength * (columns["x0"] + 0.7 * (columns["x1"] > 0.5) - 0.85)
    chance = (0.3 if kind in ("even", "weighted") else 0.05) * np.exp(level)
    hits, noise = rng.random(rows) < chance, rng.normal(size=rows)
    target, truth = {
        "normal": (level + noise, level),
        "skewed": (np.exp(level + 1.5 * noise), np.exp(level + 1.125)),
        "claims": (hits * np.exp(noise), chance * np.exp(0.5)),
    }.get(kind, (hits, chance))
    options = {"weights": np.exp(rng.normal(size=rows))} if kind == "weighted" else {}
    return columns | {"y": target}, options, truth


def coverage(models, kind, strength=1.0):
    """The mean share of a model's intervals that hold the truth."""
    world, _, truth = drawn(kind, 8_000, 0, strength)
    shares = []
    for model in models:
        true = pd.Series(truth).groupby(model.apply(world)).mean()
        known = [each for each in model.segments() if each.low is not None and each.node in true]
        shares.append(np.mean([each.low <= true[each.node] <= each.high for each in known]))
    return np.mean(shares)


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_hold_the_truth_and_nothing_moves_by_chance(kind):
    chosen, fresh, alarms = [], [], 0
    for seed in range(1, 9):
        old, options, _ = drawn(kind, 1_000, seed)
        chosen.append(gaintree.learn(old, algorithm="cart", min_leaf=30, **options))
        new, options, _ = drawn(kind, 1_500, seed)
        fresh.append(chosen[-1].refit(new, **options))
        alarms += any(each.moved for each in chosen[-1].segments(new, **options))
    assert coverage(chosen, kind) >= 0.9
    assert coverage(fresh, kind) >= 0.9
    assert alarms <= 1


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "compact", "optimal", "by hand"])
def test_the_intervals_of_every_algorithm_allow_for_its_search(algorithm):
    def learned(seed):
        data = drawn("even", 500, seed, strength=0.5)[0]
        if algorithm == "by hand":
            return gaintree.edit(data, algorithm="cart").split(1, "x2").split(2, "x3").model
        return gaintree.learn(
            data, algorithm=algorithm, max_depth=2, prune=algorithm == "compact" or None
        )

    assert coverage(map(learned, range(1, 21)), "even", strength=0.5) >= 0.9


def test_skewed_amounts_seldom_seem_to_move_but_a_real_move_is_found():
    def moved(seed, factor=1):
        new = drawn("skewed", 400 * factor**2, seed)[0]
        return any(each.moved for each in model.segments(new | {"y": factor * new["y"]}))

    model = gaintree.learn(
        drawn("skewed", 20_000, 0)[0], algorithm="cart", max_leaves=6, min_leaf=500
    )
    assert np.mean([moved(seed) for seed in range(1, 61)]) <= 0.05
    assert all(moved(seed, factor=2) for seed in range(1, 6))


@pytest.mark.parametrize("z", [1.5, 1.96, 3.1, 6.0])
def test_students_quantiles_are_exact_down_to_one_degree_of_freedom(z):
    freedom = np.array([1, 1.5, 2, 3, 7.3, 9.6, 25, 47, 120, 1e4, 1e12])
    assert student_quantile(z, freedom) == pytest.approx(
        stats.t.isf(stats.norm.sf(z), freedom), rel=1e-5
    )


@pytest.mark.parametrize(
    ("regression", "options"),
    [
        (False, {"algorithm": "c4.5"}),
        (False, {"algorithm": "cart", "class_weight": "balanced"}),
        (False, {"class_weight": {"bad": 9}}),
        (True, {"algorithm": "cart"}),
    ],
)
def test_every_figure_follows_the_weights_and_none_the_class_weights(regression, options, tmp_path):
    def weighed(seed):
        frame = noisy_table(600, regression=True, seed=seed) if regression else loans(seed=seed)
        amounts = frame["y"] + 10 if regression else frame["y"] == "bad"
        weights = np.random.default_rng(seed).uniform(1, 2, 600) * (
            1 + 3 * (amounts > amounts.mean())
        )
        return frame.assign(w=weights, y=amounts if regression else frame["y"]), amounts

    (old, old_amounts), (new, new_amounts) = weighed(0), weighed(1)
    gaintree.learn(old, "y", weights="w", max_depth=2, **options).save(tmp_path / "model.json")
    model, value = gaintree.load(tmp_path / "model.json"), "mean" if regression else "rate"
    found = pd.DataFrame(list(model.segments(new))).set_index("node").sort_index()
    for prefix, frame, amounts in [("", old, old_amounts), ("new_", new, new_amounts)]:
        sums = pd.DataFrame({"rows": 1, "w": frame["w"], "y": frame["w"] * amounts})
        sums = sums.groupby(model.apply(frame)).sum()
        own = found.loc[sums.index]
        assert list(own[f"{prefix}rows"]) == list(sums["rows"])
        assert list(own[f"{prefix}share"]) == pytest.approx(list(sums["w"] / sums["w"].sum()))
        assert list(own[prefix + value]) == pytest.approx(list(sums["y"] / sums["w"]))
    overall = np.average(old_amounts, weights=old["w"])
    assert list(found["lift"].dropna()) == pytest.approx(list(found[value].dropna() / overall))
    assert gaintree.evaluate(new, model=model).weighted
    assert not any(each.moved for each in model.segments(new.drop(columns="w")))


def test_an_interval_under_weights_is_that_of_the_effective_rows():
    weights, labels = np.tile([1.0, 1, 9, 9], 50), np.tile([0, 1], 100)
    (segment,) = gaintree.learn({"x": [0] * 200, "y": labels}, weights=weights).segments()
    effective = weights.sum() ** 2 / (weights**2).sum()
    reach = 1.96 / 2 / np.sqrt(effective + 1.96**2)  # Wilson's, at a rate of a half
    assert (segment.rows, segment.low, segment.high) == pytest.approx(
        (200, 0.5 - reach, 0.5 + reach), abs=1e-4
    )


def test_the_estimate_is_what_the_model_answers_with():
    frame = loans()
    model = gaintree.learn(frame, class_weight="balanced")
    chances = dict(zip(model.apply(frame), model.predict_proba(frame)[:, 0], strict=True))
    assert {each.node: each.estimate for each in model.segments()} == pytest.approx(chances)
    for each in gaintree.learn(noisy_table(regression=True)).segments():
        assert each.estimate == each.prediction


@pytest.mark.parametrize("scale", [1e-200, 1e4, 1e200])
def test_the_scale_of_new_rows_weights_changes_no_figure(scale):
    weights, new = np.linspace(1, 3, 600), loans(seed=1)
    model = gaintree.learn(loans(), algorithm="cart", max_leaves=4, weights=weights)
    found, usual = (model.segments(new, weights=each) for each in (weights * scale, weights))
    assert str(found).splitlines()[:5] == str(usual).splitlines()[:5]
    if scale == 1e4:
        assert model.to_html(new, weights=weights * 2**14) == model.to_html(new, weights=weights)
