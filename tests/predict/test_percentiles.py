"""Each node's median and range, against NumPy's on the rows that reach it."""

import json
import math
import operator
from functools import reduce

import numpy as np
import pytest
from amount_tables import LEVELS, claims, learn, nodes_with_rows, rank_error

import gaintree
from gaintree.predict import amounts as amounts_module
from gaintree.predict.amounts import Amounts, AmountSketch
from gaintree.render.view.distributions import distribution_view
from gaintree.render.wording import wording_of
from gaintree.support.workers import Workers


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("algorithm", ["compact", "cart"])
def test_they_are_those_of_a_spreadsheet(seed, algorithm):
    table = claims(300 if algorithm == "cart" else 1500, seed)
    for found, rows in nodes_with_rows(learn(table, algorithm=algorithm), table):
        assert found == pytest.approx(np.quantile(rows["amount"], LEVELS), rel=1e-12)


@pytest.mark.parametrize("seed", range(2))
def test_counts_repeat_rows_and_weights_give_the_population(seed):
    table = claims(seed=seed)
    for found, rows in nodes_with_rows(learn(table, counts="copies"), table):
        assert found == pytest.approx(np.quantile(rows["amount"].repeat(rows["copies"]), LEVELS))
    for found, rows in nodes_with_rows(learn(table, weights="weight"), table):
        assert rank_error(found, rows["amount"], rows["weight"]) <= 0


@pytest.mark.parametrize("n_values", [1, 3, 10_000])
def test_amounts_that_are_sorted_in_ranges_keep_their_nodes_and_weights(n_values, monkeypatch):
    monkeypatch.setattr(amounts_module, "RANGE_ENTRIES", 1000)
    values = np.random.default_rng(0).integers(n_values, size=5000) - 1.0
    amounts = Amounts(np.arange(5000, dtype=np.int32), values, values + 2, values + 3)
    with Workers(3) as workers:
        found = amounts.ascending(workers)
    np.testing.assert_array_equal(found.values, np.sort(values))
    np.testing.assert_array_equal(np.sort(found.nodes), amounts.nodes)
    np.testing.assert_array_equal(found, amounts.take(found.nodes))


def test_segments_and_text_give_them():
    table = claims(seed=1)
    model = learn(table, max_leaves=4)
    by_node = table["amount"].groupby(model.apply(table))
    for each in model.segments():
        expected = by_node.get_group(each.node).quantile(LEVELS)
        assert [each.p10, each.median, each.p90] == pytest.approx(expected.tolist())
    low, median, high = table["amount"].quantile(LEVELS)
    assert f"median {median:.4g}, 80% from {low:.4g} to {high:.4g})" in str(model)
    assert "±" not in model.to_svg()


@pytest.mark.parametrize("weights", [None, 2.0, "weight"])
def test_a_refit_counts_them_anew(weights):
    fresh = claims(400, seed=3)
    fresh.loc[:9, "area"] = "unseen"
    if weights == 2.0:
        fresh["weight"] = weights
    model = learn(claims()).refit(fresh, weights=weights and "weight")
    for found, rows in nodes_with_rows(model, fresh):
        if weights == "weight":
            assert rank_error(found, rows["amount"], rows["weight"]) <= 0
        else:
            assert found == pytest.approx(np.quantile(rows["amount"], LEVELS))


def test_an_edit_counts_them_anew():
    table = claims()[["area", "age", "amount"]]
    model = gaintree.edit(table, task="regression").split(1, "area").model
    assert model.n_leaves > 1
    for found, rows in nodes_with_rows(model, table):
        assert found == pytest.approx(np.quantile(rows["amount"], LEVELS))


@pytest.mark.parametrize("n", [150, 5000])
@pytest.mark.parametrize("weights", [None, "weight"])
def test_joined_branches_are_within_a_hundredth_of_their_rank(n, weights, tmp_path):
    table = claims(n, seed=1)
    table["amount"] = np.log(table["amount"])
    learn(table, weights=weights).save(tmp_path / "model.json")
    model, n_joined = gaintree.load(tmp_path / "model.json"), 0
    whole = {tuple(each) for each in model.tree.counts.distributions.percentiles}
    for leaves in range(2, model.n_leaves):
        for found, rows in nodes_with_rows(model.pruned(leaves), table):
            if tuple(found) not in whole:
                n_joined += 1
                assert rank_error(found, rows["amount"], weights and rows[weights]) <= 0.01
    assert n_joined


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_sketch_of_many_batches_stays_small_and_true(is_sorted, monkeypatch):
    monkeypatch.setattr(amounts_module, "EXACT_ENTRIES", 1000)
    values = np.random.default_rng(0).lognormal(size=600_000)
    values = np.sort(values) if is_sorted else values
    ones, nodes = np.ones(600), np.zeros(600, np.int32)
    batches = (
        AmountSketch.of(Amounts(nodes, each, ones, ones)) for each in values.reshape(-1, 600)
    )
    kept = reduce(operator.add, batches).amounts
    assert len(kept.values) <= 10_000
    assert kept.weights.sum() == pytest.approx(len(values))
    assert rank_error(np.quantile(values, LEVELS), kept.values, kept.weights) <= 0.004


@pytest.mark.parametrize("weights", [None, "weight"])
@pytest.mark.parametrize("way", ["learned", "refitted", "edited", "pruned"])
def test_under_min_leaf_no_figure_is_one_row(way, weights, tmp_path):
    table = claims(400, seed=1).drop(columns=["copies"] if weights else ["copies", "weight"])
    table.loc[0, "amount"] = 1e9
    model = gaintree.learn(table, "amount", weights=weights, min_leaf=8)
    model = {
        "learned": lambda: model,
        "refitted": lambda: model.refit(table),
        "edited": lambda: gaintree.edit(table, model=model).model,
        "pruned": lambda: model.pruned(3),
    }[way]()
    model.save(tmp_path / "model.json")
    nodes = json.loads((tmp_path / "model.json").read_text())["nodes"]
    saved = {x for node in nodes for x in [*node["percentiles"], *node.get("points", [])]} - {None}
    assert len(saved) > 50
    assert not saved & set(table["amount"])
    assert max(saved) < 1e6, "nor a fifth of the wild row"


@pytest.mark.parametrize("seed", range(2))
def test_under_min_leaf_each_is_within_three_rows_or_left_out(seed):
    table = claims(600, seed)
    model = learn(table, algorithm="cart", min_leaf=4)
    for found, rows in nodes_with_rows(model, table):
        ascending, n = np.sort(rows["amount"]), len(rows)
        assert n < 7 or not np.isnan(found[1])
        assert n < 35 or not np.isnan(found).any()
        for figure, level in zip(found, LEVELS, strict=True):
            low, high = ascending[np.clip(int(level * n) + np.array([-3, 3]), 0, n - 1)]
            assert np.isnan(figure) or low <= figure <= high


@pytest.mark.parametrize("min_leaf", [None, 10])
def test_the_order_of_rows_changes_nothing(min_leaf):
    table = claims()
    one, other = (
        learn(rows, weights="weight", min_leaf=min_leaf).tree.counts.distributions
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    np.testing.assert_array_equal(one.percentiles, other.percentiles)
    np.testing.assert_array_equal(one.points, other.points)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weights", [None, "weight"])
def test_a_histogram_has_the_shares_of_its_node(seed, weights):
    table = claims(seed=seed)
    model = learn(table, weights=weights)
    words, n_ticks = wording_of(model.tree), 0
    for node, (found, rows) in enumerate(nodes_with_rows(model, table)):
        view = distribution_view(words, node)
        if len(rows) < 100 or view is None:
            continue
        for place, text in view.ticks:
            n_bars = math.ceil(round(place * len(view.shares), 1))
            share = np.average(rows["amount"] <= float(text), weights=weights and rows[weights])
            assert sum(view.shares[:n_bars]) == pytest.approx(share, abs=0.0051)
            n_ticks += 1
            for (mark, _), figure in zip(view.marks, [found[1], words.values[node]], strict=True):
                assert (mark - place) * (figure - float(text)) >= 0
    assert n_ticks > 20


def test_a_leaf_of_one_row_gives_no_spread():
    model = gaintree.learn({"x": [1, 2], "y": [1.5, 7.25]}, algorithm="cart", task="regression")
    assert str(model).splitlines()[0].endswith("-> mean 1.5  (1 row)")
    assert str(model.explain({"x": 1})).endswith("So y is 1.5, as in the 1 training row here.")
    assert model.to_svg().count(">median ") == 1
