import math

import numpy as np
import pandas as pd
import pytest
from noisy_tables import fold_models, folds_of, noisy_table
from shared_data import EXAMPLES
from sklearn import metrics

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.evaluation import cross_validation


def out_of_fold(frame, folds, **options):
    predicted, leaves = frame["y"].copy(), []
    for tested, model in fold_models(frame, folds, **options):
        predicted[tested] = model.predict(frame[tested])
        leaves.append(model.n_leaves)
    return predicted, np.mean(leaves)


def test_folds_are_stratified_and_hold_each_row_once():
    frame = noisy_table()
    held_out = folds_of(frame, 7)
    assert (held_out.sum(axis=0) == 1).all()
    assert np.ptp(held_out.sum(axis=1)) <= 1
    for label in "abc":
        assert np.ptp(held_out[:, frame["y"] == label].sum(axis=1)) <= 1


def test_every_algorithm_gets_the_same_folds():
    frame = noisy_table()
    assert (folds_of(frame, 5, "id3") == folds_of(frame, 5, "cart")).all()


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {"c": 4}])
def test_classification_agrees_with_learning_each_fold_by_hand(algorithm, class_weight):
    frame = noisy_table()
    options = {"algorithm": algorithm, "class_weight": class_weight}
    result = gaintree.evaluate(frame, folds=3, **options)
    predicted, leaves = out_of_fold(frame, 3, **options)
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        frame["y"], predicted, zero_division=np.nan
    )
    assert result.classes == ["a", "b", "c"]
    assert result.confusion.tolist() == metrics.confusion_matrix(frame["y"], predicted).tolist()
    assert result.accuracy == pytest.approx(metrics.accuracy_score(frame["y"], predicted))
    assert list(result.precision.values()) == pytest.approx(precision, nan_ok=True)
    assert list(result.recall.values()) == pytest.approx(recall)
    assert result.baseline == pytest.approx(frame["y"].value_counts(normalize=True).max())
    assert result.leaves == pytest.approx(leaves)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_weighted_regression_agrees_with_learning_each_fold_by_hand(offset):
    frame = noisy_table(regression=True).assign(w=np.linspace(0.5, 3, 120))
    frame["y"] += offset
    options = {"algorithm": "cart", "max_depth": 2, "weights": "w"}
    result = gaintree.evaluate(frame, "y", folds=4, **options)
    pair, weights = (frame["y"], out_of_fold(frame, 4, **options)[0]), frame["w"]
    assert result.r2 == pytest.approx(metrics.r2_score(*pair, sample_weight=weights))
    assert result.mae == pytest.approx(metrics.mean_absolute_error(*pair, sample_weight=weights))
    assert result.rmse**2 == pytest.approx(metrics.mean_squared_error(*pair, sample_weight=weights))
    assert -0.1 < result.baseline < 0 < result.r2


def test_row_order_and_container_make_no_difference(tmp_path):
    frame = noisy_table()
    frame.to_csv(tmp_path / "table.csv", index=False)
    shuffled = frame.sample(frac=1, random_state=1)
    reports = {
        str(gaintree.evaluate(data, algorithm="cart"))
        for data in (frame, shuffled, shuffled.to_dict("records"), tmp_path / "table.csv")
    }
    assert len(reports) == 1


def test_counts_are_repeated_rows():
    frame = noisy_table(40)
    counts = np.arange(40) % 4
    repeated = gaintree.evaluate(frame.loc[frame.index.repeat(counts)], algorithm="cart")
    assert str(gaintree.evaluate(frame, counts=counts, algorithm="cart")) == str(repeated)
    assert str(gaintree.evaluate(frame.assign(n=counts), counts="n", algorithm="cart")) == str(
        repeated
    )


def test_labels_may_be_given_apart():
    frame = noisy_table()
    apart = gaintree.evaluate(frame.to_numpy()[:, :-1], iter(frame["y"]), algorithm="cart")
    assert (apart.confusion == gaintree.evaluate(frame, algorithm="cart").confusion).all()


def test_a_fold_does_not_know_its_test_rows_categories_or_classes(monkeypatch):
    frame = noisy_table(60)
    frame.loc[0, ["colour", "y"]] = "pink", "rare"
    schemas, fit_sizes = [], cross_validation.fit_sizes

    def watched(task, sizes):
        schemas.append(task.source.schema)
        return fit_sizes(task, sizes)

    monkeypatch.setattr(cross_validation, "fit_sizes", watched)
    result = gaintree.evaluate(frame, folds=5, algorithm="cart", class_weight={"rare": 3})
    assert sum("pink" in schema.columns[1].categories for schema in schemas) == 4
    assert sum("rare" in schema.classes for schema in schemas) == 4
    assert result.recall["rare"] == 0


def test_folds_that_are_learned_side_by_side_score_as_those_learned_in_turn(monkeypatch):
    frame = noisy_table()
    together = gaintree.evaluate(frame, folds=17, threads=3)
    monkeypatch.setattr(cross_validation, "SMALL_CELLS", 0)
    assert together.to_dict() == gaintree.evaluate(frame, folds=17, threads=1).to_dict()


def test_noise_scores_no_better_than_chance():
    rng = np.random.default_rng(0)
    result = gaintree.evaluate(rng.random((600, 3)), rng.integers(0, 2, 600), algorithm="cart")
    assert result.accuracy == pytest.approx(0.5, abs=0.07)


def test_the_baseline_comes_from_the_training_rows():
    result = gaintree.evaluate({"x": [0] * 6, "y": list("aaabbb")})
    assert (result.folds, result.baseline) == (6, 0)


def test_task_and_algorithm_are_decided_on_the_whole_table():
    just_regression = {"x": np.arange(63.0), "y": [*range(20)] * 3 + [0, 1, 20]}
    assert gaintree.evaluate(just_regression, folds=3).task == "regression"
    assert gaintree.evaluate(noisy_table(26), folds=2).algorithm == "compact"


def test_a_column_stays_text_when_its_one_word_is_held_out():
    data = {"doors": [2, 3, 4] * 4 + ["5more"], "y": list("abb") * 4 + ["b"]}
    assert gaintree.evaluate(data, algorithm="cart").accuracy == 1


def test_a_model_is_scored_on_a_test_table(tmp_path):
    model = gaintree.learn(noisy_table(), algorithm="cart", max_depth=2)
    model.save(tmp_path / "model.json")
    test = noisy_table(seed=1)
    expected = metrics.confusion_matrix(test["y"], model.predict(test)).tolist()
    for data, given in [
        (test[test.columns[::-1]], model),
        (test, tmp_path / "model.json"),
        (test.to_numpy().tolist(), model),
    ]:
        result = gaintree.evaluate(data, model=given)
        assert result.confusion.tolist() == expected
        assert (result.folds, result.leaves) == (None, model.n_leaves)


def test_a_regression_model_is_scored_with_counts_and_weights():
    model = gaintree.learn(noisy_table(regression=True), algorithm="cart", max_depth=2)
    test = noisy_table(regression=True, seed=1)
    counts, weights = np.arange(120) % 3, np.linspace(1, 2, 120)
    result = gaintree.evaluate(test, model=model, counts=counts, weights=weights)
    expected = metrics.r2_score(test["y"], model.predict(test), sample_weight=counts * weights)
    assert (result.r2, result.baseline, result.rows) == pytest.approx((expected, 0, 120))


def test_new_labels_are_errors_and_blank_ones_are_left_out(tmp_path):
    model = gaintree.learn({"x": ["a", "b"], "y": [0, 1]})
    (tmp_path / "test.csv").write_text("x,y\na,0\nb,1.0\nb,2\na,\n")
    with pytest.warns(GaintreeWarning) as caught:
        result = gaintree.evaluate(tmp_path / "test.csv", model=model)
    assert ["Left out 1 row" in str(each.message) for each in caught] == [True, False]
    assert result.confusion.tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert math.isnan(result.precision[result.classes[2]])
    assert len(result.notices) == 2


def test_a_table_with_none_of_the_models_labels_is_an_error():
    model = gaintree.learn({"x": ["a", "b"], "y": ["<=50K", ">50K"]})
    test = {"x": ["a", "b", "a"], "y": ["<=50K.", ">50K.", "<=50K."]}
    for check in (lambda: gaintree.evaluate(test, model=model), lambda: model.segments(test)):
        with pytest.raises(GaintreeError, match=r"'<=50K\.' and '>50K\.'.*'<=50K' and '>50K'"):
            check()


def test_drift_warns_and_an_ordinary_test_table_does_not(recwarn):
    model, test = gaintree.learn(noisy_table(400), algorithm="cart"), noisy_table(300, seed=1)
    gaintree.evaluate(test, model=model)
    assert not recwarn
    with pytest.warns(GaintreeWarning, match="'colour'.*never saw"):
        gaintree.evaluate(test.assign(colour="dark " + test["colour"]), model=model)


def test_rows_left_out_of_cross_validation_warn():
    frame = noisy_table(40)
    frame.loc[:2, "y"] = None
    with pytest.warns(GaintreeWarning, match="Left out 3 rows"):
        assert gaintree.evaluate(frame, algorithm="cart", folds=2).rows == 37


@pytest.mark.parametrize(("classes", "heading"), [(28, "28. "), (40, "largest mistakes")])
def test_many_classes_print_within_a_screen(classes, heading):
    labels = [f"class {number % classes}" for number in range(200)]
    result = gaintree.evaluate({"x": np.arange(200.0), "y": labels}, folds=2, algorithm="cart")
    text = result.to_text(details=True)
    assert heading in text
    assert max(map(len, text.splitlines())) <= 130


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 1}, "from 2 to"),
        ({"folds": 6}, r"number of rows \(5\)"),
        ({"folds": 2.5}, "whole number"),
        ({"model": "m.json", "folds": 3}, "`folds` is for learning"),
        ({"model": "m.json", "max_depth": 0}, "`max_depth` is for learning"),
        ({"model": "m.json", "groups": "flippers"}, "`groups` is for learning"),
        ({"model": "m.json", "validation": pd.DataFrame({"x": [1]})}, "`validation` is for"),
        ({"model": "m.json", "prune": False}, "`prune` is for learning"),
        ({"groups": "flippers", "time": range(5)}, "only one of them"),
        ({"groups": "fish", "target": "fish"}, "names the target"),
        ({"groups": [1] * 5}, "at least 2 groups"),
        ({"groups": [1, 1, 2, 2, 2], "folds": 3}, r"number of groups \(2\)"),
        ({"groups": "fliper"}, "Did you mean 'flippers'"),
        ({"time": [1] * 5}, "only one value"),
        ({"time": [1, 2, None, 4, 5]}, "cannot place row 3"),
        ({"time": list("abcde")}, "dates or numbers"),
        ({"time": range(5), "folds": 5}, r"later times \(4\)"),
        ({"positive": "maybe"}, "not a class"),
        ({"model": 3}, "a gaintree Model"),
        ({"memory_limit": "1GB"}, "in memory"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(options, cause):
    with pytest.raises(GaintreeError, match=cause):
        gaintree.evaluate(EXAMPLES / "fish.csv", **options)


def test_a_misspelt_option_and_an_absent_target_are_named():
    with pytest.raises(GaintreeError, match="Did you mean 'max_depth'"):
        gaintree.evaluate(EXAMPLES / "fish.csv", maxdepth=1)
    with pytest.raises(GaintreeError, match="predicts 'fish'"):
        gaintree.evaluate(EXAMPLES / "purchase.txt", model=gaintree.learn(EXAMPLES / "fish.csv"))
