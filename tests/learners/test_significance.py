"""The test of a split: against plain arithmetic, on noise, and through every way of showing it."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from shared_data import EXAMPLES, ROOT

import gaintree
from gaintree.render.wording.evidence import TENTATIVE_MEANING
from gaintree.tree.significance import log_chi_square_tail, normal_scores


def test_the_tail_of_chi_square_is_exact():
    statistics, freedoms = np.array(
        list(product([0.01, 1, 3.84, 30, 400, 1300], [1, 2, 3, 8, 25, 400]))
    ).T
    found = log_chi_square_tail(statistics, freedoms.astype(int))
    np.testing.assert_allclose(found, stats.chi2.logsf(statistics, freedoms), 1e-6, 1e-9)
    (many,) = log_chi_square_tail(np.array([1_005_000.0]), np.array([1_000_000]))
    assert many == pytest.approx(stats.chi2.logsf(1_005_000, 1_000_000), rel=0.01)
    assert log_chi_square_tail(np.array([1e6]), np.array([1]))[0] == pytest.approx(-5e5, rel=1e-4)


def test_normal_scores_follow_the_ranks():
    amounts = np.random.default_rng(0).lognormal(0, 3, 500).round(1)
    plain = stats.norm.ppf((stats.rankdata(amounts) - 0.5) / 500)
    np.testing.assert_allclose(normal_scores(amounts, None), plain, rtol=0.02, atol=1e-9)


def test_a_split_of_one_column_in_two_has_the_p_value_of_a_g_test():
    table = np.array([[60, 40], [45, 55]])
    cells = {"x": list("aabb"), "y": list("pqpq")}
    model = gaintree.learn(cells, "y", counts=table.ravel(), algorithm="id3")
    g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    williams = 1 + (200 * (2 / 100) - 1) * (200 * (1 / 105 + 1 / 95) - 1) / (6 * 200)
    (split,) = model.splits()
    assert (split.node, split.column, split.clear) == (1, "x", True)
    assert split.p_value == pytest.approx(stats.chi2.sf(g / williams, 1))


def test_a_split_of_amounts_has_about_the_p_value_of_a_t_test_of_their_scores():
    rng, x = np.random.default_rng(0), np.arange(200) % 2
    y = rng.lognormal(0.5 * x)
    scores = stats.norm.ppf((stats.rankdata(y) - 0.5) / 200)
    (split,) = gaintree.learn({"x": x}, y, algorithm="cart").splits()
    plain = stats.ttest_ind(scores[x == 0], scores[x == 1]).pvalue
    assert math.log(split.p_value) == pytest.approx(math.log(plain), rel=0.02)


def p_value_of(columns, target, column, groups=None, **options):
    editor = gaintree.edit(columns, target, algorithm="cart", **options).split(1, column, groups)
    return editor.model.splits()[0].p_value


def test_each_column_and_each_way_to_name_categories_is_allowed_for():
    rng = np.random.default_rng(0)
    shop = np.repeat(list("abcdefghij"), 200)
    bad = rng.random(2000) < np.where(shop == "a", 0.3, 0.1)
    alone = p_value_of({"shop": np.where(shop == "a", "a", "b")}, bad, "shop", ["a"])
    assert p_value_of({"shop": shop}, bad, "shop", ["a"]) == pytest.approx(10 * alone)
    more = {"shop": shop, "u": rng.random(2000), "v": rng.random(2000)}
    assert p_value_of(more, bad, "shop", ["a"]) == pytest.approx(30 * alone)


def noise(kind, rng, n):
    """A target that has nothing to do with any column, and its options."""
    exposure = rng.uniform(0.05, 2, n)
    claims = rng.poisson(0.3 * exposure * rng.gamma(0.5, 2, n))
    is_rare, customer = rng.random(n) < 0.05, np.arange(n) // 10
    return {
        "rare class": (is_rare, {}),
        "many classes": (rng.integers(20, size=n), {"task": "classification"}),
        "heavy rare class": (is_rare, {"weights": 1 + 20 * is_rare}),
        "uneven weights": (rng.normal(size=n), {"weights": rng.lognormal(0, 1.5, n)}),
        "skewed": (rng.pareto(1.5, n), {}),
        "mostly zero": (is_rare * rng.lognormal(0, 2, n), {}),
        "overdispersed": (claims, {"exposure": exposure}),
        "costs": (claims * rng.lognormal(7, 1.3, n), {"exposure": exposure}),
        "times": (rng.random(n) < 0.3, {"duration": rng.exponential(size=n)}),
        "groups": (rng.normal(size=n)[customer] + rng.normal(size=n), {"groups": customer}),
    }[kind]


KINDS = [
    *("rare class", "many classes", "heavy rare class", "uneven weights", "skewed", "mostly zero"),
    *("overdispersed", "costs", "times", "groups"),
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.calibration
def test_noise_is_seldom_clear_and_seldom_split(kind):
    n_clear = n_split = 0
    for seed in range(30):
        rng, n = np.random.default_rng(seed), 600
        columns = {"x": np.repeat(rng.normal(size=n // 10), 10) + rng.normal(size=n) / 100}
        columns |= {"y": rng.normal(size=n), "c": rng.choice(list("abcdef"), n)}
        target, options = noise(kind, rng, n)
        greedy = gaintree.learn(columns, target, algorithm="cart", max_depth=3, **options)
        n_clear += any(each.clear for each in greedy.splits())
        n_split += gaintree.learn(columns, target, **options).n_leaves > 1
    # At 5%, more than 4 of 30 has a chance of under 2%.
    assert n_clear <= 4 and n_split <= 4


@pytest.fixture(scope="module")
def overgrown():
    """Rows in which two columns matter only together, and a tree of them with too many splits."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.arange(800) % 2, "b": np.arange(800) // 2 % 2})
    frame["x"] = rng.normal(size=800)
    frame["y"] = (frame.a != frame.b) ^ (rng.random(800) < 0.2)
    return frame, gaintree.learn(frame, algorithm="cart", split_first=["a"], max_depth=3)


def test_a_split_is_credited_with_what_lies_below_it(overgrown):
    _, model = overgrown
    assert [each.clear for each in model.splits()] == [
        each.column != "x" for each in model.splits()
    ]
    assert not model.pruned(2).splits()[0].clear


def test_alpha_keeps_just_the_splits_with_that_much_evidence(overgrown):
    _, model = overgrown
    assert [each.column for each in model.pruned(alpha=0.05).splits()] == ["a", "b", "b"]
    assert model.pruned(alpha=1) is model
    assert model.pruned(alpha=1e-300).n_leaves == model.pruned(2, alpha=0.05).n_leaves == 1
    for bad in ({}, {"alpha": 0}, {"alpha": 5}, {"alpha": "0.05"}):
        with pytest.raises(gaintree.GaintreeError, match="`alpha`"):
            model.pruned(**bad)


def test_the_command_prunes_by_alpha(overgrown, tmp_path, printed):
    overgrown[1].save(tmp_path / "model.json")
    text = printed("export --alpha 0.05", str(tmp_path / "model.json"))
    assert text.strip() == overgrown[1].pruned(alpha=0.05).to_text()


@pytest.mark.parametrize("form", ["to_text", "to_svg", "to_dot", "to_mermaid", "to_html"])
def test_tentative_splits_are_marked_and_the_mark_is_explained_once(overgrown, form):
    _, model = overgrown
    marked, clear = (getattr(each, form)() for each in (model, model.pruned(alpha=0.05)))
    assert marked.count(TENTATIVE_MEANING[:30]) == 1
    assert marked.count("tentative split") > 1 and "tentative split" not in clear
    if form == "to_text":
        lines = [line for line in marked.splitlines() if line.endswith("  tentative split")]
        numbers = [int(line.partition("[")[2].partition("]")[0]) for line in lines]
        assert numbers == [each.node for each in model.splits() if not each.clear]


def test_a_textbooks_tree_has_p_values_but_no_marks():
    model = gaintree.learn(EXAMPLES / "weather.nominal.csv")
    assert not any(each.clear for each in model.splits())
    assert "tentative" not in model.to_text() + model.to_svg()


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
def test_every_algorithm_has_evidence_and_a_file_keeps_it(algorithm, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice(["p", "q", None], 400), "x": rng.integers(9, size=400)})
    frame = frame.assign(who=np.arange(400) // 2, y=(frame.a == "p") ^ (rng.random(400) < 0.2))
    model = gaintree.learn(frame, algorithm=algorithm, max_depth=2, groups="who")
    model.save(tmp_path / "model.json")
    assert model.splits()[0].clear
    assert gaintree.load(tmp_path / "model.json").splits() == model.splits()


def test_a_refit_on_much_the_same_rows_makes_no_noise_clear():
    rng = np.random.default_rng(0)
    cells, noise = rng.normal(size=(300, 8)), rng.normal(size=300)
    model = gaintree.learn(
        cells, noise, algorithm="cart", max_leaves=12, groups=np.arange(300) // 2
    )
    assert model.refit(cells, noise).splits() == model.splits()
    assert not model.refit(cells[1:], noise[1:]).splits()[0].clear


@pytest.mark.parametrize("kind", ["category", "number"])
def test_a_report_tells_nothing_of_a_runner_up_that_the_tree_does_not_use(kind):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 4, 400).round(2)
    other = 77_000 + 100 * (x + rng.normal(size=400))
    other = other if kind == "number" else np.where(other > 77_200, "upper77", "lower77")
    model = gaintree.learn({"x": x, "other": other}, np.floor(x) * 3 + rng.normal(0, 0.3, 400))
    assert {each.column for each in model.splits()} == {"x"} and model.n_leaves > 2
    assert model.tree.competitors.second_branch[0].column == 1
    page = model.to_html()
    assert "runner-up is other (" in page and "er77" not in page and "77,2" not in page


def test_an_older_model_has_no_evidence_even_once_it_is_saved_again(tmp_path):
    model = gaintree.load(ROOT / "tests/model_file/format_3/lookahead.json")
    model.save(tmp_path / "again.json")
    for each in (model, gaintree.load(tmp_path / "again.json")):
        assert {(split.p_value, split.clear) for split in each.splits()} == {(None, None)}
        assert "tentative" not in each.to_text()
        with pytest.raises(gaintree.GaintreeError, match="refit"):
            each.pruned(alpha=0.05)
