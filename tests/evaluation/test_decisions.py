"""`positive`, `min_recall` and negative costs, through every layer."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans

import gaintree
from gaintree import GaintreeError
from gaintree.sklearn import TreeClassifier, TreeRegressor


def survey(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    wait = rng.random(rows).round(2)
    return pd.DataFrame({"wait": wait, "score": (5.9 - 3 * wait - 2 * rng.random(rows)) // 1})


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [(1, 0, 1), (1.0, -1.0, 1), (True, False, True), ("YES", "no", "YES"), ("y", "x", "x")],
)
def test_the_positive_class_is_the_one_that_says_so_or_else_the_rarer(common, rare, positive):
    data = {"x": list("aaaabb"), "y": [common] * 4 + [rare] * 2}
    model = gaintree.learn(data)
    assert model.positive == gaintree.evaluate(data).positive == positive
    assert model.segments()[0].rule == f"x = {'a' if positive == common else 'b'}"


def test_a_list_makes_two_classes(tmp_path):
    old, new = survey(), survey(seed=1)
    new.loc[0, "score"] = 17  # a label that training never saw is among the rest
    options = {"positive": [5, 4], "algorithm": "cart", "max_leaves": 3}
    gaintree.learn(old, **options).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert (model.classes, model.positive) == (["4 or 5", "other"], "4 or 5")
    plain = gaintree.learn(old[["wait"]], old["score"] >= 4, algorithm="cart", max_leaves=3)
    assert model.predict_proba(new)[:, 0] == pytest.approx(plain.predict_proba(new)[:, 1])

    rates = new["score"].isin([4, 5]).groupby(model.apply(new)).mean().to_dict()
    assert {each.node: each.new_rate for each in model.segments(new)} == pytest.approx(rates)
    for counted in (model.refit(new), gaintree.edit(new, model=model).model):
        assert {each.node: each.rate for each in counted.segments()} == pytest.approx(rates)
    accuracy = gaintree.evaluate(new, model=model, positive=[4, 5]).accuracy
    assert accuracy == pytest.approx(np.mean(plain.predict(new) == new["score"].isin([4, 5])))
    assert gaintree.evaluate(old, **options).auc > 0.8
    assert model.segments(positive="4,5") == model.segments()
    assert str(gaintree.learn(duckdb.from_df(old), **options)) == str(model)


def test_a_listed_label_names_its_class_in_class_weight():
    frame, options = survey(600), {"positive": [4, 5], "algorithm": "cart", "max_leaves": 3}
    by_label, by_class = ({**options, "class_weight": {name: 5}} for name in (4, "4 or 5"))
    model = gaintree.learn(frame, **by_label)
    assert str(model) == str(gaintree.learn(frame, **by_class)) == str(model.refit(frame))
    scores = gaintree.evaluate(frame, folds=2, **by_label)
    assert scores.to_dict() == gaintree.evaluate(frame, folds=2, **by_class).to_dict()


def test_a_listed_label_names_its_class_in_a_streamed_file(tmp_path):
    frame, path = survey(60_000), tmp_path / "survey.parquet"
    frame.to_parquet(path, row_group_size=5_000)
    options = {"positive": [4, 5], "class_weight": {4: 5}, "algorithm": "cart", "max_leaves": 3}
    streamed = gaintree.learn(path, memory_limit="1MB", **options)
    assert streamed.predict_proba(frame) == pytest.approx(
        gaintree.learn(frame, **options).predict_proba(frame)
    )


def test_a_list_is_read_from_the_command_and_from_a_streamed_file(tmp_path, printed):
    frame, path = survey(60_000), tmp_path / "survey.parquet"
    frame.to_parquet(path, row_group_size=5_000)
    options = {"positive": [4, 5], "algorithm": "cart", "max_leaves": 3}
    flags = "--positive 4,5 -a cart --max-leaves 3 --memory-limit 1MB -o"
    printed(f"fit {path} {flags}", str(tmp_path / "model.json"))
    assert str(gaintree.load(tmp_path / "model.json")) == str(gaintree.learn(frame, **options))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": [4, 55]}, "lists 55, which no row"),
        ({"positive": [1, 2, 3, 4, 5]}, "every label"),
        ({"positive": []}, "at least one label"),
        ({"positive": [4], "task": "regression"}, "Leave out `task`"),
        ({"min_recall": 0.9}, "for two classes"),
        ({"positive": [5], "min_recall": 95}, "from 0 to 1"),
        ({"positive": [5], "min_recall": 0.9, "cutoff": 0.2}, "only one"),
        ({"positive": [5], "min_recall": 0.9, "costs": {5: 2}}, "only one"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, cause):
    with pytest.raises(GaintreeError, match=cause):
        gaintree.learn(survey().query("score > 0"), **options)


def assert_cutoff_for_recall(model, frame, recall, weights):
    """The cut-off finds that share of the positive rows, and no other that does is nearer to it.

    Where these rows chose the splits, each leaf that is passed over hides two standard errors more.
    """
    is_bad, chances = (frame["y"] == "bad").to_numpy(), model.predict_proba(frame)[:, 0]
    found, nodes = model.predict(frame) == "bad", model.apply(frame)

    def share_found(is_found):
        missed = weights[is_bad & ~is_found].sum()
        for leaf in model.tree.numbers[model.tree.is_leaf] if model.tree.searched else ():
            here = (nodes == leaf) & ~is_found
            missed += 2 * np.sqrt(weights[here] ** 2 @ (chances * (1 - chances))[here])
        return 1 - missed / weights[is_bad].sum()

    options = [chances >= cutoff - 1e-9 for cutoff in np.unique(chances)]
    enough = [x for x in options if np.average(x[is_bad], weights=weights[is_bad]) >= recall - 1e-9]
    assert any(np.array_equal(found, each) for each in enough)
    assert (
        abs(share_found(found) - recall) <= min(abs(share_found(x) - recall) for x in enough) + 1e-9
    )


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
@pytest.mark.parametrize("weighted", [False, True])
def test_min_recall_gives_a_cutoff_that_finds_so_many(algorithm, weighted):
    frame, weights = loans(), np.linspace(1, 1 + 9 * weighted, 600)
    options = {"algorithm": algorithm, "max_depth": 2, "weights": weights, "min_recall": 0.9}
    assert_cutoff_for_recall(gaintree.learn(frame, **options), frame, 0.9, weights)


def test_min_recall_holds_as_the_tree_changes(tmp_path):
    old, new, ones = loans(), loans(seed=1), np.ones(600)
    gaintree.learn(old, algorithm="cart", max_leaves=9, min_recall=0.8).save(tmp_path / "m.json")
    model = gaintree.load(tmp_path / "m.json")
    assert "finds 80% of those training rows" in str(model)
    assert_cutoff_for_recall(model.pruned(3), old, 0.8, ones)
    assert_cutoff_for_recall(model.refit(new), new, 0.8, ones)
    assert_cutoff_for_recall(model.with_decision(min_recall=1), old, 1, ones)
    assert_cutoff_for_recall(gaintree.edit(old, model=model).prune(2).model, old, 0.8, ones)
    assert gaintree.evaluate(old, model=model, min_recall=0.95).recall["bad"] >= 0.95
    estimator = TreeClassifier(min_recall=0.8).fit(old.drop(columns="y"), old["y"])
    assert_cutoff_for_recall(estimator.model_, old, 0.8, ones)


def test_a_profit_is_a_negative_cost(tmp_path):
    frame, options = loans(), {"algorithm": "cart", "max_leaves": 8}
    profits = {"good": {"good": -1, "bad": 0}, "bad": {"good": 5}}
    gaintree.learn(frame, costs=profits, **options).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert (model.predict(frame) == model.with_decision(costs={"bad": 5}).predict(frame)).all()
    lent = frame["y"][model.predict(frame) == "good"]
    total = gaintree.evaluate(frame, model=model).total_cost
    assert total == pytest.approx(5 * (lent == "bad").sum() - (lent == "good").sum())
    assert total < 0


def test_an_estimator_keeps_a_column_that_is_also_its_target_and_takes_one_weight():
    X = survey()
    estimator = TreeRegressor("cart").fit(X, X["score"], sample_weight=2.0)
    assert estimator.feature_importances_.tolist() == [0, 1]
