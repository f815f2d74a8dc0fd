"""Segments against plain pandas, and their statistics against SciPy's."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest
from event_tables import customers, policies
from noisy_tables import loans, noisy_table
from scipy import stats

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.tree.intervals import Proportions, SampleMeans, kl_divergence


def by_node(segments):
    return pd.DataFrame(list(segments)).set_index("node")


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_each_row_is_in_the_one_segment_that_apply_gives(algorithm, class_weight):
    old, new = loans(), loans(400, seed=1)
    new.loc[:3, "colour"], new.loc[4:6, "colour"] = "pink", None
    model = gaintree.learn(old, algorithm=algorithm, max_depth=2, class_weight=class_weight)
    found = model.segments(new)
    table = by_node(found)
    shares = []
    for prefix, frame in [("", old), ("new_", new)]:
        bad = (frame["y"] == "bad").groupby(model.apply(frame))
        rows = table[f"{prefix}rows"]
        assert rows[rows > 0].to_dict() == bad.size().to_dict()
        assert table[f"{prefix}rate"].dropna().to_dict() == pytest.approx(bad.mean().to_dict())
        assert table[f"{prefix}share"].tolist() == pytest.approx(list(rows / len(frame)))
        shares.append(rows.clip(lower=0.5)[table["rows"] + table["new_rows"] > 0] / len(frame))
    assert found.psi == pytest.approx(
        ((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum()
    )
    assert found.unseen == ({"colour": 4} if model.importances.get("colour") else {})
    assert table["rule"].is_unique

    table = table.dropna(subset="rate")
    n_bad = (old["y"] == "bad").sum()
    assert table["rate"].is_monotonic_decreasing
    assert list(table["lift"]) == pytest.approx(list(table["rate"] * 600 / n_bad))
    assert list(table["cumulative_share"]) == pytest.approx(list(table["rows"].cumsum() / 600))
    captured = (table["rows"] * table["rate"]).cumsum() / n_bad
    assert list(table["cumulative_capture"]) == pytest.approx(list(captured))
    for each in table.itertuples():
        wilson = stats.binomtest(round(each.rate * each.rows), each.rows).proportion_ci(
            method="wilson"
        )
        assert each.low - 1e-9 <= wilson.low <= wilson.high <= each.high + 1e-9
    assert table["weighted_rate"].notna().any() == bool(class_weight)
    assert model.segments(old).psi == pytest.approx(0)


def chance_by_30(rows):
    survival = 1.0
    for time in np.unique(rows.months[rows.months <= 30]):
        survival *= 1 - rows.w @ (rows.left * (rows.months == time)) / (
            rows.w @ (rows.months >= time)
        )
    return 1 - survival


# By kind: a table from a seed, its options, and the figure of some of its rows.
KINDS = {
    "two classes": (
        lambda seed: loans(seed=seed),
        {"target": "y"},
        lambda rows: np.average(rows.y == "bad", weights=rows.w),
    ),
    "three classes": (
        lambda seed: noisy_table(600, seed=seed),
        {"target": "y"},
        lambda rows: np.average(rows.y == rows.answer, weights=rows.w),
    ),
    "amounts": (
        lambda seed: noisy_table(600, True, seed).eval("y = y + 9"),
        {"target": "y"},
        lambda rows: np.average(rows.y, weights=rows.w),
    ),
    "rates": (
        lambda seed: policies(seed=seed),
        {"target": "claims", "exposure": "years"},
        lambda rows: rows.w @ rows.claims / (rows.w @ rows.years),
    ),
    "times": (
        lambda seed: customers(seed=seed),
        {"target": "left", "duration": "months", "horizon": 30},
        chance_by_30,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_cumulative_figures_are_those_of_all_the_rows_down_to_a_segment(kind):
    table_of, options, figure = KINDS[kind]
    old, new = (table_of(seed).assign(w=lambda rows: 1 + rows.index % 3) for seed in (0, 1))
    model = gaintree.learn(old, algorithm="cart", max_leaves=6, weights="w", **options)
    found = model.segments(new)
    value = "mean" if kind == "amounts" else "rate"
    for prefix, rows in [("", old), ("new_", new)]:
        rows = rows.assign(node=model.apply(rows), answer=model.predict(rows))
        sizes = rows.w * rows.years if kind == "rates" else rows.w
        totals = {x: figure(own) * sizes[own.index].sum() for x, own in rows.groupby("node")}
        for at, segment in enumerate(found, 1):
            nodes = [each.node for each in found[:at]]
            so_far = rows[rows.node.isin(nodes)]
            capture = sum(totals[node] for node in nodes) / sum(totals.values())
            expected = {
                "share": so_far.w.sum() / rows.w.sum(),
                value: figure(so_far),
                "capture": None if kind == "three classes" else capture,
            }
            given = {name: getattr(segment, f"{prefix}cumulative_{name}") for name in expected}
            assert given == pytest.approx(expected)


def test_a_split_is_a_segment_only_where_rows_end_at_it():
    model = gaintree.learn({"colour": ["red", "blue"] * 3, "y": [1, 0] * 3}, algorithm="id3")
    assert [each.rule for each in model.segments()] == ["colour = red", "colour = blue"]
    new = {"colour": ["red", "pink", None], "y": [1, 1, 0]}
    last = model.segments(new)[-1]
    assert (last.node, last.rows, last.rate, last.new_rows, last.new_rate) == (1, 0, None, 2, 0.5)
    assert last.rule == "colour not in {blue, red} or blank"
    refitted = {each.node: (each.rows, each.rate) for each in model.refit(new).segments()}
    assert refitted == {1: (2, 0.5), 2: (0, None), 3: (1, 1)}


def test_fresh_rows_have_wilsons_and_students_intervals():
    model, new = gaintree.learn(loans(), algorithm="cart", max_leaves=6), loans(seed=1)
    for each in model.refit(new).segments():
        test = stats.binomtest(round(each.rate * each.rows), each.rows)
        assert (each.low, each.high) == pytest.approx(tuple(test.proportion_ci(method="wilson")))
    assert model.refit(loans()).segments() == model.segments()  # these are not fresh

    old, new = (noisy_table(60, regression=True, seed=seed) for seed in (0, 1))
    model = gaintree.learn(old, algorithm="cart", max_leaves=9).refit(new)
    for each in model.segments():
        values = new["y"][model.apply(new) == each.node]
        if len(values) < 2:
            assert each.low is None
        else:
            interval = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
            assert (each.low, each.high) == pytest.approx(interval)


def test_several_classes_are_rated_by_their_own_answer_or_by_the_one_named():
    frame = noisy_table()
    model = gaintree.learn(frame, algorithm="cart", max_leaves=4)
    nodes = model.apply(frame)
    for each in model.segments():
        assert each.rate == pytest.approx(
            (frame["y"][nodes == each.node] == each.prediction).mean()
        )
    for each in model.segments(positive="c"):
        assert each.rate == pytest.approx((frame["y"][nodes == each.node] == "c").mean())


@pytest.mark.parametrize("regression", [False, True])
def test_only_a_segment_that_moved_is_marked(regression):
    def table(seed, chances, rates):
        rng = np.random.default_rng(seed)
        codes = rng.choice(4, 4000, p=chances)
        hits = rng.random(4000) < np.array(rates)[codes]
        return {"kind": np.array(list("abcd"))[codes], "y": hits + 0.5 if regression else hits}

    def moved(*arguments):
        found = model.segments(table(*arguments))
        return [each.what_moved for each in found if each.moved]

    even, rates = [0.25] * 4, [0.05, 0.15, 0.3, 0.5]
    model = gaintree.learn(table(0, even, rates), algorithm="cart")
    assert sum(bool(moved(seed, even, rates)) for seed in range(1, 21)) <= 2
    assert moved(1, even, [0.12, *rates[1:]]) == ["mean" if regression else "rate"]
    assert moved(1, [0.35, 0.15, 0.25, 0.25], rates) == ["share", "share"]


def test_the_tests_of_a_move_agree_with_scipys():
    rng = np.random.default_rng(0)
    rows = rng.integers(8, 200, (2, 200)).astype(float)
    hits = np.round(rng.uniform(0.1, 0.5, (2, 200)) * rows)
    tables = np.stack([hits, rows - hits]).transpose(2, 0, 1)
    chances = np.array([stats.chi2_contingency(each, lambda_=0).pvalue for each in tables])
    old, new = map(Proportions, hits / rows, rows)
    assert (old.differs(new, 4) == (chances < 0.05 / 4)).all()
    means, spreads = rng.normal(size=(2, 200)) / 3, rng.uniform(0.5, 2, (2, 200))
    variances = spreads**2 * (rows - 1) / rows
    old, new = map(SampleMeans, means, rows, variances, variances)
    samples = means[0], spreads[0], rows[0], means[1], spreads[1], rows[1]
    chances = np.maximum(
        *(stats.ttest_ind_from_stats(*samples, equal_var=each).pvalue for each in (True, False))
    )
    assert (old.differs(new, 4) == (chances < 0.05 / 4)).all()


def test_few_new_rows_are_not_called_a_shift():
    model, new = gaintree.learn(loans(), algorithm="cart", max_leaves=12), loans(seed=1)
    few, shifted = model.segments(new[:30]), model.segments(new.assign(size=new["size"] + 1))
    assert min(few.psi, shifted.psi) > 0.1
    assert "so few rows a segment.\n" in str(few)
    assert "a large shift.\n" in str(shifted)


def test_new_rows_need_no_target_and_may_come_from_anywhere(tmp_path):
    model, new = gaintree.learn(loans(), algorithm="cart", max_leaves=4), loans(seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    found = model.segments(new)
    assert found == model.segments(tmp_path / "new.csv") == model.segments(duckdb.from_df(new))
    unlabelled = model.segments(new.drop(columns="y"))
    assert [(each.new_rows, each.new_rate) for each in unlabelled] == [
        (each.new_rows, None) for each in found
    ]
    with pytest.raises(GaintreeError, match="no rows"):
        model.segments(new[:0])
    new.loc[0, "y"] = "lost"
    with pytest.warns(GaintreeWarning, match="labels of 1 row: 'lost'"):
        model.segments(new)


def test_segments_are_a_true_sequence_that_prints_as_a_table():
    found = gaintree.learn({"$<b>$": ["<i>", "b"], "y": ["<u>", "z"]}).segments()
    assert (len(found), found[-1], list(found[:1])) == (2, list(found)[1], [found[0]])
    assert pickle.loads(pickle.dumps(found)) == found
    assert f"\n{found[1].rule}  " in str(found)
    assert not any(markup in found._repr_html_() for markup in ("<b>", "<i>", "<u>", "$&"))


def test_a_wide_interval_ends_where_bisection_finds_the_likelihood_ratio():
    rng = np.random.default_rng(0)
    rows, z = 10 ** rng.uniform(-1, 9, 5000), rng.uniform(1.5, 15, 5000)
    tiny = 10 ** rng.uniform(-12, 0, 1000)
    rates = np.concatenate([tiny, 1 - tiny, rng.random(1000), np.zeros(1000), np.ones(1000)])
    inside, outside = np.array([rates, rates]), np.array([0 * rates, 0 * rates + 1])
    for _ in range(50):
        middle = (inside + outside) / 2
        too_far = 2 * rows * kl_divergence(rates, middle) > z**2
        inside, outside = np.where(too_far, inside, middle), np.where(too_far, middle, outside)
    assert np.array(Proportions(rates, rows).wide_interval(z)) == pytest.approx(outside, abs=1e-9)
