import dataclasses
import math
import pickle

import hand_trees
import pytest
from random_trees import random_model, random_rows

import gaintree
from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.tree.column import Column, Kind
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split


def fish(classes=("no", "yes"), criterion=Criterion.ENTROPY):
    def node(no, yes, column=None, children=()):
        split = None if column is None else Split(column, 2, (0.5,))
        return hand_trees.node([no, yes], split, children)

    root = node(3, 2, 0, [node(2, 0), node(1, 2, 2, [node(1, 0), node(0, 2)])])
    names = ("no surfacing", "unused", "flippers")
    columns = tuple(Column(name, Kind.NUMBER) for name in names)
    schema = Schema(columns, hand_trees.target_named("fish", classes), names)
    return Model(
        schema, hand_trees.tree_of(root, False, Method(criterion, "gain", ""), schema.target), "id3"
    )


@pytest.mark.parametrize(
    "classes", [("no", "yes\0"), (0, 1), (False, True), (0.0, 1.0), (-1, 2**63), (1, "a")]
)
def test_answers_have_the_type_of_the_labels(classes):
    rows = [[0, 0, 0], [1, 1, 1]]
    assert repr(fish(classes).predict(rows).tolist()) == repr(list(classes))
    assert repr([fish(classes).predict_one(row) for row in rows]) == repr(list(classes))


def test_importances_are_shares_of_the_fall_in_impurity():
    share = 0.419973 / 0.970951
    importances = fish().importances
    assert list(importances) == ["flippers", "no surfacing", "unused"]
    assert list(importances.values()) == pytest.approx([1 - share, share, 0], abs=1e-6)
    assert fish(criterion=Criterion.ERRORS).importances == importances
    assert fish(criterion=Criterion.GINI).importances["flippers"] == pytest.approx((4 / 3) / 2.4)
    assert math.fsum(random_model(0, regression=True).importances.values()) == pytest.approx(1)
    assert set(random_model(0, n_splits=0).importances.values()) == {0}


def test_a_pickle_holds_no_caches():
    model = random_model(2)
    fresh = pickle.dumps(model)
    rows = random_rows(2, model.schema)
    answers = model.predict(rows).tolist()
    assert model.explain(rows[0]).prediction == answers[0]
    assert pickle.dumps(model) == fresh
    assert pickle.loads(fresh).predict(rows).tolist() == answers


def test_a_model_cannot_be_changed():
    model = fish()
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.algorithm = "cart"
    model.classes.clear()
    assert model.classes == ["no", "yes"]


def test_a_model_describes_itself():
    assert repr(fish()) == "<gaintree.Model: id3 classification of 'fish', 3 leaves, depth 2>"
    assert str(fish()) == fish().to_text()
    assert fish()._repr_svg_() == fish().to_svg() != fish().to_svg(highlight=[1, 1, 1])


def test_explaining_a_table_is_explaining_each_row():
    model = random_model(5, n_splits=30)
    rows = random_rows(5, model.schema)
    assert list(model.explain_rows(rows)) == [model.explain(row) for row in rows]


def test_what_cannot_be_done_is_refused():
    with pytest.raises(GaintreeError, match="regression tree has no class probabilities"):
        random_model(0, regression=True).predict_proba([])
    with pytest.raises(GaintreeError, match="`threads`"):
        fish().predict([], threads=0)


def test_a_file_is_read_for_prediction_with_the_options_that_learning_takes(tmp_path):
    path = tmp_path / "table.data"
    path.write_text("a,x,yes\nb,x,no\nthe end\n")
    options = {"header": False, "skip_lines": [3]}
    model = gaintree.learn(path, **options)
    assert model.predict(path, **options).tolist() == ["yes", "no"]
    assert model.apply(path, **options).tolist() == [2, 3]
    assert [each.prediction for each in model.explain_rows(path, **options)] == ["yes", "no"]
    with pytest.raises(gaintree.GaintreeError, match="is for files"):
        model.predict({"x0": ["a"]}, header=False)
    with pytest.raises(gaintree.GaintreeError, match="`predict_proba` has no option `max_depth`"):
        model.predict_proba(path, max_depth=1)
