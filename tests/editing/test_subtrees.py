"""What becomes of the subtrees below a split that is changed."""

import warnings

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import GaintreeWarning


@pytest.fixture
def editor():
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(100, size=2000).astype(float) for name in "xuvw"}
    table = pd.DataFrame(columns).assign(kind=rng.choice(list("aaabbcd"), 2000))
    table.loc[:199, "x"] = np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield gaintree.edit(table.assign(y=rng.random(2000) < 0.3), algorithm="cart")


def below(editor):
    """The column of each split just under the root, or None for a leaf."""
    tree, columns = editor.model.tree, editor.model.schema.columns
    return [tree.splits[at] and columns[tree.splits[at].column].name for at in tree.children(0)]


def three_ranges(editor):
    editor.split(1, "x", [30, 60], blanks_to=1)
    return editor.split(4, "w", 50).split(3, "v", 50).split(2, "u", 50)


def test_regrouped_subtrees_stay_with_most_of_their_rows(editor):
    editor.split(1, "kind", [["a", "c"], ["b", "d"]]).split(3, "v", 50).split(2, "u", 50)
    assert below(editor.split(1, "kind", [["b", "c"], ["a", "d"]])) == ["v", "u"]
    assert below(editor.split(1, "kind", [["d"], ["a"], ["c"], ["b"]])) == [None, "u", None, "v"]
    with pytest.warns(GaintreeWarning, match=r"discards 1 split below this node \(1 made by hand"):
        assert below(editor.split(1, "kind", [["a", "b", "c"], ["d"]])) == ["u", None]


def test_untouched_ranges_keep_their_subtrees(editor):
    assert below(three_ranges(editor).split(1, "x", [30, 60], blanks_to=4)) == [*"uvw", None]
    assert below(editor.split(1, "x", [30, 60], blanks_to=3)) == [*"uvw"]
    assert below(editor.split(1, "x", [10, 30, 60], blanks_to=4)) == [None, *"uvw"]
    with pytest.warns(GaintreeWarning, match="discards 1 split"):
        assert below(editor.undo().split(1, "x", 30)) == [*"uw"]
    with pytest.warns(GaintreeWarning, match="discards 1 split"):
        assert below(editor.undo().split(1, "x", [60, 70], blanks_to=1))[1:] == [None, "w"]


def test_a_subtree_stays_with_its_range_however_far_the_cut_moves(editor):
    editor.split(1, "w", 10).split(3, "v", 50).split(2, "u", 50)
    assert below(editor.split(1, "w", 90)) == [*"uv"]


@pytest.mark.parametrize(("cuts", "rules"), [([50], []), ([20, 50], ["u <= 20", "20 < u <= 40"])])
def test_a_cut_that_passes_a_childs_removes_the_branch_that_nothing_can_reach(editor, cuts, rules):
    editor.split(1, "u", 70).split(2, "u", cuts)
    with pytest.warns(GaintreeWarning, match="nothing can now reach “u > 50”"):
        editor.split(1, "u", 40)
    assert [each.rule for each in sorted(editor.model.segments(), key=lambda each: each.node)] == [
        *(rules or ["u <= 40"]),
        "u > 40",
    ]


def test_a_branch_that_loses_its_rows_but_could_have_some_stays_with_a_warning():
    table = pd.DataFrame({"x": range(8), "z": [0, 0, 0, 5, 0, 5, 0, 5], "y": list("aababbab")})
    editor = gaintree.edit(table, algorithm="cart").split(1, "x", 4).split(2, "z", 2)
    with pytest.warns(GaintreeWarning, match="No training row is left in “x <= 2 and z > 2”"):
        assert editor.split(1, "x", 2).model.n_leaves == 3


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
def test_a_branch_with_no_rows_goes_once_no_value_can_reach_it():
    table = pd.DataFrame({"x": [1, 2, 8, 9], "y": list("abab")})
    editor = gaintree.edit(table, algorithm="cart").split(1, "x", 8).split(2, "x", 4)
    assert [editor.split(1, "x", cut).model.n_leaves for cut in (6, 3)] == [3, 2]


def test_blanks_stay_with_their_group_when_the_groups_change_places():
    table = pd.DataFrame({"kind": ["a", "b", "c", None] * 2, "y": list("pqqp") * 2})
    editor = gaintree.edit(table, algorithm="cart").split(1, "kind", [["a"], ["b", "c", None]])
    assert editor.split(1, "kind", [["b"], ["a", "c"]]).model.tree.splits[0].blank == 0
