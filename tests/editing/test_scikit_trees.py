"""A fitted scikit-learn tree sends every row to the same leaf in gaintree."""

import pickle
import subprocess
import sys
import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.editing.imported.scikit import float64_cuts

KINDS = (DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor)


def random_frame(rng, n_rows):
    """Columns that gaintree would read in every way: left out, as codes, as truth values."""

    def with_blanks(values):
        return np.where(rng.random(n_rows) < 0.2, np.nan, values)

    colours = pd.Categorical(rng.choice(list("rgb"), n_rows), list("rgb"))
    columns = {
        "id": rng.permutation(n_rows),
        "zip_code": rng.choice([10115, 20095, 80331, 50667], n_rows),
        "few": rng.integers(0, 3, n_rows),
        "large": 2**24 + rng.integers(0, 50, n_rows),
        "decimal": rng.integers(-30, 30, n_rows) / 10,
        "single": rng.normal(size=n_rows).astype(np.float32),
        "scaled": with_blanks(rng.normal(size=n_rows) * 10.0 ** rng.integers(-4, 30)),
        "gaps": with_blanks(np.ones(n_rows)),
        "flag": rng.random(n_rows) < 0.5,
        **pd.get_dummies(colours, prefix="colour"),
        **pd.get_dummies(colours[::-1], prefix="shade", dtype=int),
    }
    return pd.DataFrame(columns)


def fitted(seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng, int(rng.choice([12, 24, 150])))
    kind = KINDS[seed % 4]
    is_amount = "Regressor" in kind.__name__
    target = rng.integers(0, 3, len(frame)) + frame["gaps"].isna().to_numpy()
    target = target * 1.0 if is_amount else np.array(list("abcd"))[target]
    rows = frame if seed % 3 else frame.to_numpy(float)
    limit = {"max_leaf_nodes": 9} if seed % 5 == 0 else {}  # which numbers nodes in another order
    return kind(random_state=seed, **limit).fit(rows, target), rows, target, rng


def near_thresholds(estimator, rows, rng):
    """New rows, in which rows that reach each split have values on both sides of its cut."""
    frame, arrays = pd.DataFrame(rows), estimator.tree_
    paths, parts = estimator.decision_path(rows).toarray(), [frame]
    for node in np.flatnonzero(arrays.children_left >= 0):
        name, at = frame.columns[arrays.feature[node]], arrays.threshold[node]
        if frame[name].dtype == bool:
            continue
        values = [np.nan]
        if np.isfinite(at):
            singles = [np.nextafter(np.float32(at), np.float32(way)) for way in (-np.inf, np.inf)]
            halves = [(float(np.float32(at)) + float(each)) / 2 for each in singles]
            for each in (at, *map(float, singles), *halves):
                values += [each, np.nextafter(each, -np.inf), np.nextafter(each, np.inf)]
        part = frame.iloc[rng.choice(np.flatnonzero(paths[:, node]), len(values))].copy()
        part[name] = values
        parts.append(part)
    new = pd.concat(parts, ignore_index=True)
    return new if isinstance(rows, pd.DataFrame) else new.to_numpy()


def preorder_numbers(arrays):
    numbers, pending = np.zeros(arrays.node_count, int), [0]
    for number in range(1, arrays.node_count + 1):
        numbers[node := pending.pop()] = number
        if arrays.children_left[node] >= 0:
            pending += [arrays.children_right[node], arrays.children_left[node]]
    return numbers


@pytest.mark.parametrize("seed", range(60))
def test_every_row_reaches_the_same_leaf(seed, tmp_path):
    estimator, rows, target, rng = fitted(seed)
    with warnings.catch_warnings(action="error", category=GaintreeWarning):
        gaintree.edit(rows, target, model=estimator).model.save(tmp_path / "tree.json")
    model, new = gaintree.load(tmp_path / "tree.json"), near_thresholds(estimator, rows, rng)
    leaves = preorder_numbers(estimator.tree_)[estimator.apply(new)]
    with warnings.catch_warnings(action="ignore", category=GaintreeWarning):  # of drift
        assert model.apply(new).tolist() == leaves.tolist()
        assert model.predict(new).tolist() == pytest.approx(estimator.predict(new).tolist())
    if seed % 6 == 1:
        query = f"select {model.to_sql(output='node')} from new"
        assert [node for (node,) in duckdb.sql(query).fetchall()] == leaves.tolist()
        assert "<html" in model.to_html()
        again = gaintree.edit(rows, target, model=model.to_dict(), algorithm="cart")
        assert again.model.to_dict() == model.to_dict()


def test_a_cut_is_the_last_float_that_rounds_to_the_left():
    rng = np.random.default_rng(0)
    drawn = rng.normal(size=20_000) * 10.0 ** rng.integers(-50, 37, 20_000)
    thresholds = np.concatenate([drawn, drawn.astype(np.float32), [0.0, 0.5, -0.5, 2.0**24]])
    cuts = float64_cuts(thresholds)
    assert (cuts.astype(np.float32) <= thresholds).all()
    assert (np.nextafter(cuts, np.inf).astype(np.float32) > thresholds).all()


@pytest.fixture
def plants():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["height", "width", "age"])
    return frame, pd.Series(frame["height"] + rng.normal(size=200) > 0.8, name="tall")


def test_columns_go_by_name_and_the_other_one_is_the_target(plants):
    frame, tall = plants
    estimator = DecisionTreeClassifier(max_depth=3, criterion="entropy").fit(frame, tall)
    table = pd.concat([tall, frame.iloc[:, ::-1]], axis=1)
    editor = gaintree.edit(table, model=estimator)
    assert editor.model.predict(table).tolist() == estimator.predict(frame).tolist()
    assert editor.model.algorithm == "cart"
    assert editor.model.splits()[0].clear
    assert editor.departure is None
    assert "by hand" not in str(editor)
    assert editor.model.tree.competitors.gain[0, 0] == editor.candidates(1)["height"].gain

    names = {"data": table, "model": estimator}
    exec(editor.prune(2).script(), names)
    assert names["model"].to_dict() == editor.model.to_dict()


def test_class_weights_come_along_and_other_weights_are_missed_aloud(plants):
    frame, tall = plants
    balanced = DecisionTreeClassifier(max_depth=3, class_weight="balanced").fit(frame, tall)
    model = gaintree.edit(frame, tall, model=balanced).model
    assert model.predict(frame).tolist() == balanced.predict(frame).tolist()

    weighed = DecisionTreeClassifier(max_depth=2).fit(frame, tall, sample_weight=1 + 30 * tall)
    with pytest.warns(GaintreeWarning, match="changed . lea.* of the scikit-learn tree"):
        gaintree.edit(frame, tall, model=weighed)


def test_anything_but_one_fitted_tree_is_refused(plants):
    frame, tall = plants
    tree = DecisionTreeClassifier(max_depth=2)
    refused = {
        "one of its estimators_": RandomForestClassifier(2).fit(frame, tall),
        "last step": make_pipeline(tree),
        "best_estimator_": GridSearchCV(tree, {"max_depth": [1]}, cv=2).fit(frame, tall),
        "LogisticRegression is not one": LogisticRegression(),
        "has not been fitted": tree,
        "predicts 2 columns": DecisionTreeRegressor().fit(frame, frame[["age", "width"]]),
        "is a pickle": pickle.dumps(tree),
        "never opens": "tree.joblib",
        "not a list": [tree],
    }
    for message, given in refused.items():
        with pytest.raises(GaintreeError, match=message):
            gaintree.edit(frame, tall, model=given)


def test_a_table_that_does_not_suit_the_tree_is_refused(plants):
    frame, tall = plants
    named = DecisionTreeClassifier(max_depth=2).fit(frame, tall)
    unnamed = DecisionTreeClassifier(max_depth=2).fit(frame.to_numpy(), tall)
    for message, estimator, rows, target, options in [
        ("'height', and the table has no such", named, frame.iloc[:, 1:], tall, {}),
        ("fitted on 3 columns", unnamed, frame.iloc[:, 1:], tall, {}),
        ("has the class False", named, frame, tall.map({False: "no", True: "yes"}), {}),
        ("out of `ignore`", named, frame, tall, {"ignore": "height"}),
        ("out of `categorical`", named, frame, tall, {"categorical": "height"}),
        ("is for classification", named, frame, tall, {"task": "regression"}),
        ("would flatter", named, frame, tall, {"test": 0.25}),
    ]:
        with pytest.raises(GaintreeError, match=message):
            gaintree.edit(rows, target, model=estimator, **options)


def test_scikit_learn_is_not_imported_to_notice_one():
    program = (
        "import sys, gaintree\n"
        "gaintree.edit([[0, 'a'], [1, 'b']], model={'x0': {0: 'a', 1: 'b'}})\n"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_truth_values_are_cut_as_numbers_if_the_table_does_not_keep_both():
    frame = pd.DataFrame({"flag": [True] * 30 + [False] * 3})
    target = np.array(list("ab" * 15 + "bbb"))
    estimator = DecisionTreeClassifier().fit(frame, target)
    for rows, options in [(slice(30), {}), (slice(None), {"min_leaf": 5})]:
        with warnings.catch_warnings(action="ignore", category=GaintreeWarning):
            model = gaintree.edit(frame[rows], target[rows], model=estimator, **options).model
            assert model.apply(frame).tolist() == (estimator.apply(frame) + 1).tolist()
