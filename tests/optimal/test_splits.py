"""What the tests that were found do with new rows."""

import datetime
import math

import pytest

import gaintree
from gaintree.tree.evidence import Reason
from gaintree.tree.split import Split


def learn(x, y, **options):
    return gaintree.learn({"x": x, "y": list(y)}, algorithm="optimal", **options)


def answers(model, *values):
    return "".join(model.predict_one({"x": value}) for value in values)


def test_blanks_and_new_values_fail_a_test_of_a_category():
    model = learn(["p", "q", "r", "p", "q", "r"], "abaaba")
    assert model.tree.splits[0] == Split(0, 2, groups=((1,), (0, 2)), blank=1, unseen=1)
    assert model.tree.reasons[0] == Reason.SEARCHED
    assert answers(model, "q", "p", "new", None) == "baaa"


def test_blanks_fail_a_threshold():
    model = learn([1.0, 2.0, 4.0, None], "aabb")
    assert model.tree.splits[0] == Split(0, 2, cuts=(3.0,), blank=1, unseen=1, saw_blank=True)
    assert answers(model, 3, 3.1, None) == "abb"


@pytest.mark.parametrize(
    ("known", "new"), [([1.5, math.inf], 9.0), (["p", "q"], "new"), (["p", "p"], "new")]
)
def test_blanks_alone_are_split_off_by_is_blank(known, new):
    model = learn([*known, None, None], "aabb")
    assert model.n_leaves == 2
    assert "is blank" in model.to_text()
    assert answers(model, *known, new, None) == "aaab"


def test_a_threshold_lies_between_the_values_at_its_own_node():
    data = {"g": list("ppqqqq"), "x": [0, 10, 1, 2, 9, 11], "y": list("abcccc")}
    assert gaintree.learn(data, algorithm="optimal").tree.splits.cuts.tolist() == [5]


@pytest.mark.parametrize("x", [[1e-9, 3e-9], [0.3, 0.1 + 0.2], [-math.inf, math.inf]])
def test_any_two_numbers_are_told_apart(x):
    assert answers(learn(x, "ab"), *x) == "ab"


def test_a_threshold_between_dates_is_a_date():
    model = learn([datetime.date(2024, 1, 1), datetime.date(2024, 1, 4)], "ab")
    assert "before 2024-01-03" in model.to_text()
    assert "12:00" not in model.to_text()


@pytest.mark.parametrize(
    ("x", "y", "options", "errors"),
    [
        ([1], "a", {}, 0),
        ([1, 2], "aa", {}, 0),
        ([1, 1], "ab", {}, 1),
        ([1, 2], "ab", {"max_depth": 0}, 1),
        ([1, 2], "ab", {"max_leaves": 1}, 1),
        ([1, 2], "ab", {"min_leaf": 1e30}, 1),
    ],
)
def test_a_single_leaf_can_be_the_best(x, y, options, errors):
    model = learn(x, y, **options)
    assert (model.n_leaves, model.certificate.errors, model.certificate.proven) == (1, errors, True)


def test_it_survives_saving(tmp_path):
    model = learn(["p", "q", "r", None, "p", "q"], "abacab")
    model.save(tmp_path / "model.json")
    loaded = gaintree.load(tmp_path / "model.json")
    assert (loaded.to_text(), loaded.certificate) == (model.to_text(), model.certificate)
    assert answers(loaded, "p", "q", None, "new") == answers(model, "p", "q", None, "new")
