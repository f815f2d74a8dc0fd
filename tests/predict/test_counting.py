"""`apply`, `refit`, `pruned` and decisions, each beside a plain twin."""

import numpy as np
import pandas as pd
import pytest
from random_trees import STYLES, random_model, random_rows, twin_ends, twin_node

import gaintree
from gaintree import GaintreeError
from gaintree.predict import router
from gaintree.tree.stats import ClassCounts

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")


def loans(seed, n=600):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "plan": rng.choice(["a", "b", "c"], n),
            "debt": np.where(rng.random(n) < 0.1, np.nan, rng.integers(0, 50, n)),
            "w": rng.uniform(0.5, 3, n),
        }
    )
    risk = 0.03 + 0.3 * (table["debt"] > 35) + 0.2 * (table["plan"] == "c")
    return table.assign(status=np.where(rng.random(n) < risk, "bad", "good"))


@pytest.mark.parametrize("style", STYLES)
def test_nodes_are_numbered_in_reading_order_and_apply_gives_them(style):
    for seed in range(8):
        model = random_model(seed, style, varied=True)
        tree, rows = model.tree, random_rows(seed, model.schema, 40)
        assert tree.numbers[list(tree.preorder())].tolist() == list(range(1, len(tree) + 1))
        assert model.apply(rows).tolist() == [twin_node(model, row) for row in rows]


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_refit_counts_each_row_where_prediction_sends_it(monkeypatch, style, regression):
    monkeypatch.setattr(router, "PARTS_AT_ONCE", 50)
    for seed in range(5):
        model, rng = random_model(seed, style, regression), np.random.default_rng(seed)
        tree, rows = model.tree, random_rows(seed, model.schema, 40)
        target = rng.normal(size=40) if regression else rng.integers(len(model.classes), size=40)
        counts, reach = rng.integers(1, 4, 40), np.zeros((len(tree), 40))
        for at, row in enumerate(rows):
            for node, share in twin_ends(model, row).items():
                while node >= 0:
                    reach[node, at] += share * counts[at]
                    node = tree.parent[node]
        labels = target if regression else [model.classes[code] for code in target]
        refitted = model.refit(rows, labels, counts=counts, weights=None)
        found = refitted.tree.counts.rows
        np.testing.assert_allclose(found.total, reach.sum(axis=1), atol=1e-9)
        if regression:
            np.testing.assert_allclose(found.mean * found.total, reach @ target, atol=1e-9)
            errors = (reach * (target - found.mean[:, None]) ** 2).sum(axis=1)
            np.testing.assert_allclose(found.squared_error, errors, atol=1e-9)
        else:
            np.testing.assert_allclose(found[:], reach @ np.eye(found.width)[target], atol=1e-9)
        assert [refitted.predict_one(row) for row in rows] == pytest.approx(
            refitted.predict(rows).tolist()
        )


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
@pytest.mark.parametrize(
    "options", [{"ignore": ["w"]}, {"weights": "w"}, {"weights": "w", "class_weight": "balanced"}]
)
def test_refit_on_the_training_rows_changes_nothing(algorithm, options):
    table = loans(0)
    model = gaintree.learn(table, algorithm=algorithm, max_depth=3, **options)
    again = model.refit(table)
    np.testing.assert_allclose(again.tree.counts.rows[:], model.tree.counts.rows[:], atol=1e-6)
    np.testing.assert_allclose(again.predict_proba(table), model.predict_proba(table), atol=1e-9)
    assert (
        model.tree.counts.rows[0].tolist() == table["status"].value_counts().sort_index().tolist()
    )


def test_refit_refuses_what_it_cannot_count():
    model, table = gaintree.learn(loans(0), max_leaves=4, ignore=["w"]), loans(1)
    with pytest.raises(GaintreeError, match="no such column"):
        model.refit(table.drop(columns="status"))
    with pytest.raises(GaintreeError, match=r"'late'.*not one of the model's classes"):
        model.refit(table.replace({"bad": "late"}))
    with pytest.raises(GaintreeError, match="no option `max_depth`"):
        model.refit(table, max_depth=2)


def test_sparse_stats_pool_as_dense_ones_do():
    rng = np.random.default_rng(0)
    dense = rng.integers(0, 3, (40, 3000)) * (rng.random((40, 3000)) < 0.01) * 1.0
    stats, groups = ClassCounts.from_dense(dense), rng.integers(0, 7, 40)
    assert (stats.pooled(groups, 8)[:] == np.eye(8)[groups].T @ dense).all()
    assert (stats.largest == dense.max(axis=1)).all()
    assert (stats.of_class(dense.argmax(axis=1)) == stats.largest).all()


@pytest.mark.parametrize("algorithm", ["c4.5", "cart", "compact"])
@pytest.mark.parametrize(
    ("decision", "least"),
    [
        ({"cutoff": 0.15}, 0.15),
        ({"costs": {"bad": 7}}, 1 / 8),
        ({"costs": {"bad": {"good": 9}, "good": {"bad": 2, "good": 0}}}, 2 / 11),
    ],
)
def test_a_decision_changes_answers_and_nothing_else(algorithm, decision, least):
    table = loans(0).drop(columns="w")
    usual = gaintree.learn(table, algorithm=algorithm, max_depth=3)
    chances = usual.predict_proba(table)
    expected = np.where(chances[:, 0] >= least, "bad", "good").tolist()
    assert usual.positive == "bad"
    assert expected != usual.predict(table).tolist()
    learned = gaintree.learn(table, algorithm=algorithm, max_depth=3, **decision)
    if algorithm == "compact":  # which also chooses its splits by the costs
        learned = usual.with_decision(**decision)
    for model in (usual.with_decision(**decision), learned):
        assert model.predict(table).tolist() == expected
        assert [model.predict_one(row) for row in table.to_dict("records")] == expected
        assert (model.predict_proba(table) == chances).all()
    assert (learned.with_decision().predict(table) == usual.predict(table)).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": "bd"}, "Did you mean 'bad'"),
        ({"cutoff": 1.5}, "from 0 to 1"),
        ({"cutoff": 0.1, "costs": {"bad": 2}}, "only one"),
        ({"costs": {"bad": float("inf")}}, "finite"),
        ({"costs": 18}, "is a dict"),
        ({"target": "plan", "cutoff": 0.5}, "two classes"),
        ({"target": "w", "positive": "bad"}, "regression"),
    ],
)
def test_a_decision_that_cannot_be_honoured_is_refused(options, cause):
    with pytest.raises(GaintreeError, match=cause):
        gaintree.learn(loans(0, 50), **options)


def test_of_two_equal_classes_the_later_is_positive_and_of_three_none():
    assert gaintree.learn([[0, "a"], [1, "b"]]).positive == "b"
    assert gaintree.learn([[0, "a"], [1, "b"], [2, "c"]]).positive is None


def test_a_model_keeps_the_options_that_made_it(tmp_path):
    table = loans(0)
    options = {"weights": "w", "class_weight": {"bad": 3}, "max_depth": 2, "min_leaf": 0.05}
    gaintree.learn(table, threads=1, **options).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert model.options == options
    again = gaintree.learn(table, algorithm=model.algorithm, **model.options)
    assert again.to_text() == model.to_text()


def test_refit_leaves_out_the_rows_that_learning_does_and_says_so():
    table = {"x": [1, 2, 3, 4, 5], "w": [1, 0, 2, 1, 1], "y": ["a", "a", "b", None, "c"]}
    model = gaintree.learn(table, weights="w", class_weight={"c": 0}, numeric=["x"])
    with pytest.warns(gaintree.GaintreeWarning, match="Left out 1 row "):
        again = model.refit(table)
    assert again.notices == model.notices
    assert again.to_text() == model.to_text()
