"""Text, the nested dict and rules."""

import pickle

import numpy as np
import pytest
from hand_trees import X, category, chain, fork, leaf, model_of, node
from random_trees import STYLES, random_model

from gaintree.render.text.nested_dict import to_dict_text
from gaintree.tree.split import Split


@pytest.fixture
def model():
    ages = fork(Split(0, 2, (50.0,), blank=1, saw_blank=True), leaf(1, 3), leaf(2, 0))
    red = fork(Split(0, 2, (30.0,), blank=1, saw_blank=True), leaf(4, 0), ages)
    root = fork(Split(1, 3, groups=((0,), (1,), (2,))), leaf(0, 10), leaf(0, 0), red)
    return model_of(root, X, category("colour", "blue", "grey", "red"))


def test_text(model):
    assert model.to_text().splitlines() == [
        "colour = blue -> yes  (yes: 10)",
        "colour = grey -> yes  (no rows)",
        "colour = red",
        "|   x <= 30 -> no  (no: 4)",
        "|   x > 30 or blank",
        "|   |   x <= 50 -> yes  (yes: 3, no: 1)",
        "|   |   x > 50 or blank -> no  (no: 2)",
    ]


def test_dict(model):
    older = {"x": {"<= 50": "yes", "> 50 or blank": "no"}}
    red = {"x": {"<= 30": "no", "> 30 or blank": older}}
    assert model.to_dict() == {"colour": {"blue": "yes", "grey": "yes", "red": red}}


def test_rules(model):
    rules = model.to_rules()
    assert str(rules).splitlines()[-2:] == [
        "IF colour = red AND 30 < x <= 50 THEN y = yes  (support 4 rows, 20%; confidence 75%)",
        "IF colour = red AND (x > 50 or blank) THEN y = no  (support 2 rows, 10%; confidence 100%)",
    ]
    assert [(rule.prediction, rule.support, rule.confidence) for rule in rules] == [
        *(("yes", 10, 1), ("yes", 0, None), ("no", 4, 1), ("yes", 4, 0.75), ("no", 2, 1))
    ]
    assert list(pickle.loads(pickle.dumps(rules))) == list(rules)


def test_one_leaf_of_a_regression():
    model = model_of(node(np.array([4, 23.456, 16.0])), X, classes=())
    assert model.to_text() == "all rows -> 23.46  (4 rows, spread 2)"
    assert model.to_rules() == "ALWAYS y = 23.46  (support 4 rows, 100%; spread 2)"
    assert model.to_dict() == 23.456


def test_many_classes_fit_on_a_line():
    model = model_of(leaf(*range(1, 27)), X, classes=tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    assert model.to_text().endswith("Z  (Z: 26, Y: 25, X: 24, W: 23, 22 other classes: 253)")


def test_a_category_cannot_take_the_key_of_a_condition():
    split = Split(0, 3, groups=((0,), (1,), ()), blank=2, saw_blank=True)
    root = fork(split, leaf(1, 0), leaf(1, 0), leaf(0, 1))
    model = model_of(root, category("x", "(is blank)", "is blank"))
    assert model.to_dict() == {"x": {"(is blank)": "no", "is blank": "no", "((is blank))": "yes"}}


def test_a_very_deep_tree():
    model = chain(5000)
    lines = model.to_text().splitlines()
    assert len(lines) == 10_000
    assert max(map(len, lines)) < 120
    assert lines[-1].startswith("[+4980] |   ")
    assert str(list(model.to_rules())[-2]).startswith("IF 4998.5 < x <= 4999.5 THEN y = yes")
    assert list(model.to_dict()["x"]) == ["<= 0.5", "> 0.5"]
    assert to_dict_text(model.schema, model.tree).endswith("'> 4999.5': 'no'" + "}" * 10_000)


@pytest.mark.parametrize("style", STYLES)
def test_hostile_text_keeps_to_its_line(style):
    model = random_model(1, style, hostile=True, n_splits=30)
    assert len(model.to_text().splitlines()) == len(model.tree) - 1
    assert len(model.to_rules().splitlines()) == model.n_leaves
    assert to_dict_text(model.schema, model.tree) == repr(model.to_dict())
