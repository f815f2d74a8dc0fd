"""Patterns that are not there, which `compact` must not find, and ones that are."""

import numpy as np
import pandas as pd
import pytest
from shared_data import SHARED, needs_shared
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import gaintree
from gaintree.sklearn import TreeClassifier

seeds = pytest.mark.parametrize("seed", range(3))


def used(model):
    return {model.schema.columns[index].name for index in model.tree.used_columns}


def codes(rng, n_values, n_rows):
    """Each value at least once."""
    values = np.append(np.arange(n_values), rng.integers(n_values, size=n_rows - n_values))
    return np.char.add("T", rng.permutation(values).astype(str))


@seeds
@pytest.mark.parametrize("n_values", [50, 360, 720])
@pytest.mark.parametrize("max_leaves", [None, 8])
def test_a_random_code_is_not_used(n_values, seed, max_leaves):
    rng = np.random.default_rng(seed)
    columns = {"ticket": codes(rng, n_values, 900), "sex": rng.choice(["f", "m"], 900)}
    columns["age"] = rng.integers(1, 80, 900)
    lived = rng.random(900) < np.where(columns["sex"] == "f", 0.75, 0.2)
    model = gaintree.learn(columns, lived, categorical=["ticket"], max_leaves=max_leaves)
    assert "sex" in used(model) and "ticket" not in used(model)


def test_a_random_code_does_not_spoil_the_search_of_a_large_table():
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=8000) for name in "abc"}
    target = columns["a"] * columns["b"] + columns["c"] + rng.normal(size=8000)
    plain = gaintree.learn(columns, target, max_leaves=8)
    coded = gaintree.learn(columns | {"code": codes(rng, 3000, 8000)}, target, max_leaves=8)
    assert "code" not in used(coded)
    errors = [np.mean((each.predict(columns) - target) ** 2) for each in (plain, coded)]
    assert errors[1] < 1.01 * errors[0]


@pytest.mark.parametrize("n_values", [100, 300])
@pytest.mark.parametrize("flipped", [0, 0.1])
def test_many_categories_that_do_decide_the_class_are_used(n_values, flipped):
    rng = np.random.default_rng(0)
    shop = np.repeat(np.arange(n_values), 20)
    truth = (rng.random(n_values) < 0.5)[shop]
    columns = {"shop": np.char.add("s", shop.astype(str)), "x": rng.normal(size=len(shop))}
    model = gaintree.learn(columns, truth ^ (rng.random(len(shop)) < flipped))
    assert np.mean(model.predict(columns) == truth) > 0.99


@pytest.mark.parametrize("n_columns", [100, 1000])
def test_two_columns_are_found_among_many_of_noise(n_columns):
    scores = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        cells = rng.normal(size=(2500, n_columns))
        labels = (cells[:, 0] + cells[:, 1] > 0) ^ (rng.random(2500) < 0.1)
        model = gaintree.learn(cells[:500], labels[:500])
        scores.append(np.mean(model.predict(cells[500:]) == labels[500:]))
    assert np.mean(scores) >= {100: 0.82, 1000: 0.79}[n_columns]


@seeds
@pytest.mark.parametrize("n_rows", [2000, 10_000])
def test_class_weights_find_nothing_in_noise(n_rows, seed):
    rng = np.random.default_rng(seed)
    cells, labels = rng.normal(size=(n_rows, 8)), rng.random(n_rows) < 0.03
    assert gaintree.learn(cells, labels, class_weight="balanced").n_leaves <= 2


@pytest.mark.parametrize("n_rows", [2000, 5000, 20_000])
def test_class_weights_rank_a_rare_class_as_well_as_scikit_learn(n_rows):
    leads = []
    for seed in range(min(16, 80_000 // n_rows)):  # one seed's lead varies by about 0.02
        rng = np.random.default_rng(seed)
        cells = rng.normal(size=(n_rows + 20_000, 8))
        labels = rng.random(len(cells)) < 1 / (1 + np.exp(3.6 - cells[:, 0] - 0.7 * cells[:, 1]))
        known, fresh, truth = (cells[:n_rows], labels[:n_rows]), cells[n_rows:], labels[n_rows:]
        ours = gaintree.learn(*known, class_weight="balanced", max_leaves=8)
        theirs = DecisionTreeClassifier(class_weight="balanced", max_leaf_nodes=8, random_state=0)
        own, other = (
            [
                roc_auc_score(truth, model.predict_proba(fresh)[:, 1]),
                balanced_accuracy_score(truth, model.predict(fresh)),
            ]
            for model in (ours, theirs.fit(*known))
        )
        leads.append(np.subtract(own, other))
        assert ours.n_leaves > 2 and ours.tree.counts.rows.total.min() > 1
    assert (np.mean(leads, axis=0) >= -0.005).all(), leads


@seeds
def test_weights_are_not_evidence(seed):
    rng = np.random.default_rng(seed)
    cells, labels = rng.normal(size=(500, 5)), rng.integers(2, size=500)
    for weights in (np.full(500, 10), np.full(500, 10.001), rng.integers(500, 3000, 500)):
        assert TreeClassifier().fit(cells, labels, sample_weight=weights).get_n_leaves() == 1
    assert gaintree.learn(cells, labels, weights=rng.lognormal(0, 2, 500)).n_leaves == 1


def test_copies_are_not_evidence():
    rng = np.random.default_rng(0)
    cells, labels = rng.normal(size=(300, 5)), rng.integers(2, size=300)
    assert gaintree.learn(np.repeat(cells, 3, axis=0), np.repeat(labels, 3)).n_leaves == 1
    assert gaintree.learn(cells, labels, counts=np.full(300, 1000)).n_leaves == 1


def test_weights_choose_between_two_patterns():
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(2, size=2000) for name in "ab"}
    first = np.arange(2000) < 1000
    labels = np.where(first, columns["a"], columns["b"])
    for heavy, name in [(first, "a"), (~first, "b")]:
        model = gaintree.learn(columns, labels, weights=1 + 20 * heavy, max_leaves=2)
        assert used(model) == {name}


def test_class_weights_shift_the_probabilities():
    rng = np.random.default_rng(0)
    columns = {"g": np.arange(20_000) % 2}
    labels = rng.random(20_000) < np.where(columns["g"], 0.2, 0.05)
    plain, heavy = (
        gaintree.learn(columns, labels, class_weight=weights).predict_proba({"g": [0, 1]})
        for weights in (None, {True: 4})
    )
    odds = [each[:, 1] / each[:, 0] for each in (plain, heavy)]
    np.testing.assert_allclose(odds[1] / odds[0], 4, rtol=0.02)


@pytest.mark.parametrize("n_rows", [2000, 6000, 70_000])
@pytest.mark.parametrize("min_leaf", [20, 0.05])
def test_min_leaf_counts_real_rows_under_class_weights(min_leaf, n_rows):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(n_rows, 3))
    labels = cells[:, 0] + cells[:, 1] + rng.normal(size=n_rows) / 3 > 2.4
    tree = gaintree.learn(cells, labels, class_weight="balanced", min_leaf=min_leaf).tree
    assert tree.n_leaves > 2
    assert tree.counts.rows.total.min() >= (min_leaf if min_leaf > 1 else min_leaf * n_rows)


def test_two_rates_on_the_same_side_of_a_half_get_two_leaves():
    rng = np.random.default_rng(0)
    columns = {"g": np.arange(50_000) % 2, "x": rng.normal(size=50_000)}
    assert gaintree.learn(columns, rng.random(50_000) < 0.1 + 0.08 * columns["g"]).n_leaves == 2


@seeds
@pytest.mark.parametrize("n_rows", [300, 2000, 20_000])
@pytest.mark.parametrize("spread", [0, 5])
def test_one_wild_target_does_not_hide_the_pattern(n_rows, spread, seed):
    rng = np.random.default_rng(seed)
    columns = {"g": rng.choice(["a", "b"], n_rows), "x": rng.normal(size=n_rows)}
    means = np.where(columns["g"] == "a", 100.0, 150.0)
    target = means + spread * rng.normal(size=n_rows)
    target[7] = 87654.3
    model = gaintree.learn(columns, target, task="regression")
    assert np.mean(abs(model.predict(columns) - means) < 5) > 1 - 30 / n_rows - 0.01
    assert any("row 8" in notice and "87654" in notice.replace(",", "") for notice in model.notices)


@pytest.mark.parametrize(
    ("n_rows", "n_seeds", "least"), [(200, 20, 18), (1000, 4, 4), (20_000, 1, 1)]
)
def test_two_numbers_that_matter_only_together_get_four_leaves(n_rows, n_seeds, least):
    sizes = []
    for seed in range(n_seeds):
        cells = np.random.default_rng(seed).random((n_rows, 6))
        sizes.append(gaintree.learn(cells, (cells[:, 0] > 0.5) ^ (cells[:, 1] > 0.5)).n_leaves)
    assert sizes.count(4) >= least


def test_one_more_row_of_a_textbook_table_changes_nothing():
    twice = pd.concat([pd.read_csv("examples/weather.nominal.csv")] * 2)
    assert [gaintree.learn(twice[:n_rows]).n_leaves for n_rows in (25, 26)] == [5, 5]


@pytest.mark.parametrize(("n_rows", "step"), [(3000, 10), (120_000, 1)])
def test_thresholds_are_round(n_rows, step):
    rng = np.random.default_rng(0)
    cells = rng.uniform(1000, 3000, (n_rows, 2))
    model = gaintree.learn(cells, cells.sum(axis=1) + rng.normal(0, 500, n_rows), max_leaves=8)
    assert np.mean(model.tree.splits.cuts % step == 0) > 0.8


def test_rare_categories_go_together_as_other():
    rng = np.random.default_rng(0)
    town = np.append(rng.choice(["a", "b", "c"], 900), [f"rare{at // 2}" for at in range(60)])
    model = gaintree.learn({"town": town}, (town != "a") + rng.normal(size=960), max_leaves=2)
    assert "rare" not in model.to_text() and model.tree.splits.saw_other[0]
    assert model.predict_one(["rare3"]) == model.predict_one(["b"]) != model.predict_one(["a"])


@needs_shared
def test_the_splits_serve_the_decision():
    scans = pd.read_csv(next(SHARED.glob("tables/raw/head-injury*")))
    injured = scans.injury.to_numpy() == 1
    model = gaintree.learn(scans, costs={1: 50}, max_leaves=6)
    assert np.where(injured, 50 * (model.predict(scans) == 0), model.predict(scans)).mean() < 0.79
    assert model.predict_proba(scans)[:, 1].mean() == pytest.approx(injured.mean(), abs=0.003)
    answers = gaintree.learn(scans, min_recall=0.95).predict(scans)
    assert answers[injured].mean() >= 0.95 and answers[~injured].mean() < 0.7


def test_thousands_of_classes_are_told_apart():
    cells = np.random.default_rng(0).random((6000, 3))
    labels = np.char.add("c", (cells[:, 0].argsort().argsort() // 4).astype(str))
    assert np.mean(gaintree.learn(cells, labels).predict(cells) == labels) > 0.8
    assert gaintree.learn(cells[:, 1:], labels).n_leaves == 1
