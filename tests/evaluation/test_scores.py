"""Each figure of `evaluate` against scikit-learn's."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from noisy_tables import fold_models, folds_of, loans, noisy_table
from sklearn import metrics
from sklearn.calibration import calibration_curve

import gaintree
from gaintree.evaluation.training import training_summary
from gaintree.fitting.best_subtrees import BestSubtrees
from gaintree.learning import fit
from gaintree.model import new_rows_of
from gaintree.options import grouped
from gaintree.render.report.subtrees import subtrees_of
from gaintree.tree.formatting import format_share
from gaintree.tree.split import BLEND


def expected_scores(actual, predicted, probabilities, classes, positive, weights=None):
    weighed = {"sample_weight": weights}
    one_hot = np.asarray(actual)[:, None] == np.array(classes)
    scores = {
        "accuracy": metrics.accuracy_score(actual, predicted, **weighed),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted, **weighed),
        "log_loss": metrics.log_loss(actual, probabilities, labels=classes, **weighed),
        "skill": metrics.r2_score(
            one_hot, probabilities, multioutput="variance_weighted", **weighed
        ),
    }
    if positive is not None:
        pair = np.asarray(actual) == positive, probabilities[:, classes.index(positive)]
        false, true, _ = metrics.roc_curve(*pair, **weighed)
        scores |= {"auc": metrics.roc_auc_score(*pair, **weighed), "ks": abs(true - false).max()}
        sides = pair[0], np.asarray(predicted) == positive
        of_others = weighed | {"pos_label": False, "zero_division": np.nan}
        scores["specificity"] = metrics.recall_score(*sides, **of_others)
        scores["npv"] = metrics.precision_score(*sides, **of_others)
    return scores


def scores(result, names):
    return {name: getattr(result, name) for name in names}


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
@pytest.mark.parametrize(
    ("make", "positive"), [(loans, None), (noisy_table, None), (noisy_table, "c")]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_a_models_scores(algorithm, make, positive, weighted):
    model, test = gaintree.learn(make(300), algorithm=algorithm, max_depth=2), make(200, seed=1)
    weights = np.linspace(0.2, 3, 200) if weighted else None
    result = gaintree.evaluate(test, model=model, positive=positive, weights=weights)
    answers = model.predict(test), model.predict_proba(test)
    expected = expected_scores(
        test["y"], *answers, model.classes, positive or model.positive, weights
    )
    assert scores(result, expected) == pytest.approx(expected)
    assert (result.auc is None) == ("auc" not in expected)
    assert result.class_rows.tolist() == test["y"].value_counts().sort_index().tolist()
    assert result.cost is None


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "c4.5", "costs": {"bad": 6}},
        {"algorithm": "cart", "max_leaves": 5, "cutoff": 0.2},
        {"algorithm": "cart", "criterion": "entropy", "min_leaf": 0.1, "positive": "good"},
        {"algorithm": "cart", "max_depth": 3, "monotone": {"size": "decreasing"}},
        {"algorithm": "cart", "prune": "post", "validation": loans(200, seed=5)},
        {"max_leaves": 4, "ordered": {"colour": ["green", "red", "blue"]}, "costs": {"bad": 6}},
    ],
)
def test_cross_validation_pools_the_folds_and_gives_their_spread(options):
    frame = loans(300)
    result = gaintree.evaluate(frame, folds=3, **options)
    positive = options.get("positive", "bad")
    predicted, probabilities, each = frame["y"].copy(), np.zeros((300, 2)), []
    for tested, model in fold_models(frame, 3, **options):
        answers = model.predict(frame[tested]), model.predict_proba(frame[tested])
        predicted[tested], probabilities[tested] = answers
        each.append(expected_scores(frame["y"][tested], *answers, model.classes, positive))
    expected = expected_scores(frame["y"], predicted, probabilities, ["bad", "good"], positive)
    # Rows are ranked only against those of their own fold.
    hits = [tested @ (frame["y"] == positive) for tested in folds_of(frame, 3)]
    expected["auc"] = np.average([fold["auc"] for fold in each], weights=hits)
    assert 0.8 < result.ks / np.average([fold["ks"] for fold in each], weights=hits) < 1.0001
    expected["ks"] = result.ks
    assert scores(result, expected) == pytest.approx(expected)
    for name in expected:
        assert result.spread[name] == pytest.approx(np.std([fold[name] for fold in each], ddof=1))


def test_costs_and_a_cutoff_decide_a_saved_models_answers():
    model, test = gaintree.learn(loans(), algorithm="cart", max_leaves=6), loans(seed=1)
    costly = model.with_decision(costs={"bad": 9})

    def cost(decided):
        (_, missed), (false_alarms, _) = metrics.confusion_matrix(test["y"], decided.predict(test))
        return 9 * missed + false_alarms

    for given, options, decided in [
        (costly, {}, costly),
        (costly, {"positive": "good"}, costly),
        (model, {"costs": {"bad": {"good": 9}}}, costly),
        (costly, {"cutoff": 0.6}, model.with_decision(cutoff=0.6)),
    ]:
        result = gaintree.evaluate(test, model=given, **options)
        assert (result.total_cost, result.cost * 600) == pytest.approx((cost(decided),) * 2)
    assert cost(costly) < cost(model)
    n_bad = (test["y"] == "bad").sum()
    assert result.baselines["cost"] * 600 == pytest.approx(min(9 * n_bad, 600 - n_bad))


@pytest.mark.parametrize("options", [{"costs": {"bad": 5}}, {"cutoff": 0.1}])
def test_a_decision_may_name_a_class_that_a_fold_lacks(options):
    data = {"x": np.arange(12.0), "y": ["bad"] + ["good"] * 11}
    result = gaintree.evaluate(data, algorithm="cart", folds=3, **options)
    assert (result.recall["bad"], result.positive) == (0, "bad")


def test_lift_and_calibration():
    model, test = gaintree.learn(loans(), algorithm="cart", min_leaf=25), loans(500, seed=1)
    result = gaintree.evaluate(test, model=model)
    bad, chance = test["y"] == "bad", model.predict_proba(test)[:, 0]
    actual, predicted = calibration_curve(bad, chance, n_bins=10, strategy="quantile")
    assert [band.actual for band in result.calibration] == pytest.approx(actual)
    assert [band.predicted for band in result.calibration] == pytest.approx(predicted)

    # Rows that tie share their outcomes.
    tenths = bad.groupby(chance).transform("mean").to_numpy()[np.argsort(-chance)].reshape(10, 50)
    assert [band.lift for band in result.lift] == pytest.approx(tenths.mean(axis=1) / bad.mean())
    captured = tenths.sum(axis=1).cumsum() / bad.sum()
    assert [band.cumulative_capture for band in result.lift] == pytest.approx(captured)


def test_a_tree_that_ranks_nothing_has_no_lift_in_any_tenth():
    result = gaintree.evaluate(loans(333), max_leaves=1)
    assert [band.lift for band in result.lift] == pytest.approx([1] * 10)


def test_the_report_leads_with_what_matters():
    def first_score(frame, **options):
        text = str(gaintree.evaluate(frame, algorithm="cart", max_depth=2, folds=2, **options))
        return text.split("sd over folds\n")[1].split()[0]

    assert first_score(loans()) == "AUC"
    assert first_score(loans(), costs={"bad": 5}) == "cost"
    assert first_score(noisy_table().replace({"y": {"c": "b"}})) == "accuracy"
    assert first_score(noisy_table(regression=True)) == "R²"


def test_a_score_that_the_rows_cannot_give_is_null_in_json():
    test = loans(seed=1).query("y == 'good'")
    result = gaintree.evaluate(test, model=gaintree.learn(loans(), algorithm="cart", max_depth=2))
    values = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (values["auc"], values["accuracy"]) == (None, result.accuracy)
    assert "nan" not in str(result)


@pytest.mark.parametrize("algorithm", ["c4.5", "cart"])
@pytest.mark.parametrize("options", [{}, {"costs": {"bad": 9}}, {"class_weight": "balanced"}])
def test_the_training_score_is_that_of_the_answers_on_the_real_rows(algorithm, options):
    frame = loans()
    model, _, table = fit(
        frame, *grouped("learn", options | {"algorithm": algorithm, "max_depth": 3})
    )
    result, summary = gaintree.evaluate(frame, model=model), training_summary(model, table)
    assert summary.startswith(
        f"training AUC {result.auc:.3f}, with {format_share(result.lift[1].cumulative_capture)}"
    )
    assert summary.endswith(f"accuracy {format_share(result.accuracy)}")


def test_a_target_of_durations_is_shown_with_its_units():
    frame = noisy_table(regression=True)
    frame["y"] = np.array(3600 * (frame["y"] + 5), "m8[s]")
    options = {"algorithm": "cart", "max_depth": 2}
    for result in (
        gaintree.evaluate(frame, folds=2, **options),
        gaintree.sizes(frame, folds=2, **options),
        gaintree.learn(frame, **options).segments(),
    ):
        assert " min" in str(result)


@pytest.mark.parametrize("folding", [{"groups": "site"}, {"time": "site"}, {"folds": 400}])
def test_one_leaf_ranks_nothing_whatever_the_base_rates_of_the_folds(folding):
    labels = ["yes"] * 20 + ["no"] * 180 + ["yes"] * 80 + ["no"] * 120
    data = {"x": [1] * 400, "site": [1] * 200 + [2] * 200, "y": labels}
    if "folds" in folding:
        data, folding = {name: cells[::20] for name, cells in data.items()}, {"folds": 20}
    result = gaintree.evaluate(data, algorithm="cart", ignore=["site"], **folding)
    assert (result.auc, result.ks) == pytest.approx((0.5, 0))
    assert result.skill == pytest.approx(result.baselines["skill"])


def test_a_perfect_tree_is_perfect_whatever_the_base_rates_of_the_folds():
    x = np.r_[np.arange(200) < 20, np.arange(200) < 80]
    result = gaintree.evaluate({"x": x, "y": x}, groups=np.arange(400) // 200, algorithm="cart")
    assert (result.auc, result.ks) == pytest.approx((1, 1))


def test_one_leafs_estimates_in_different_folds_are_one_band():
    x = np.arange(4000) % 2
    data = {"x": x, "y": np.random.default_rng(0).random(4000) < 0.2 + 0.4 * x}
    low, high = gaintree.evaluate(data).calibration
    assert (low.predicted, high.predicted) == pytest.approx((low.actual, high.actual), abs=0.005)


def report_data(page):
    return json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[1])


def test_each_size_in_the_report_scores_as_that_pruned_model_does_with_blended_rows():
    frame = loans()
    inputs = frame.columns[:-1]
    frame[inputs] = frame[inputs].mask(np.random.default_rng(0).random(frame[inputs].shape) < 0.2)
    training, test = frame[::2], frame[1::2]
    model = gaintree.learn(training, algorithm="c4.5", prune=False, max_leaves=25)
    new = new_rows_of(model, "to_html", test, None, {})
    subtrees = subtrees_of(model.tree, BestSubtrees(model.schema, model.tree, 25).at, new)
    assert len(subtrees) > 5
    for subtree in subtrees:
        result = gaintree.evaluate(test, model=model.pruned(subtree.tree.n_leaves))
        shown = subtree.scores["test"].named
        assert shown == pytest.approx({name: getattr(result, name) for name in shown}, nan_ok=True)


def test_a_target_that_does_not_vary_has_no_skill_anywhere():
    frame = pd.DataFrame({"x": range(40), "y": 2.5})
    model, _, table = fit(frame, *grouped("learn", {}))
    assert np.isnan(gaintree.evaluate(frame, model=model).skill)
    assert training_summary(model, table) == "training R² -"
    (size,) = report_data(model.to_html(frame))["view"]["sizes"]
    assert [(each["score"], each["skill"]) for each in size["scores"]] == [("Not known", None)] * 2


def test_a_notice_names_the_target_as_the_test_table_does():
    frame = loans()
    renamed = frame.rename(columns={frame.columns[-1]: "label"})
    renamed.loc[:2, "label"] = None
    with pytest.warns(gaintree.GaintreeWarning, match="3 rows in which the target 'label'"):
        gaintree.evaluate(renamed, "label", model=gaintree.learn(frame, max_depth=2))


def test_a_tree_of_means_that_blends_blanks_is_scored_by_what_it_predicts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"]).eval("y = a + b")
    model = gaintree.learn(frame, algorithm="cart", max_depth=3)
    splits = replace(model.tree.splits, blank=np.full_like(model.tree.splits.blank, BLEND))
    model = replace(model, tree=replace(model.tree, splits=splits))
    frame.loc[::40, "a"] = None
    result, misses = gaintree.evaluate(frame, model=model), frame.y - model.predict(frame)
    assert result.rmse == pytest.approx(np.sqrt((misses**2).mean()))
    assert result.mae == pytest.approx(misses.abs().mean())
