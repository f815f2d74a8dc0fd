import math
import random

import pytest
from hand_trees import X, category
from random_trees import STYLES, random_model, random_rows, twin_branch, twin_ends

from gaintree.cells.values import seconds_of
from gaintree.tree.conditions import branch_conditions, path_conditions
from gaintree.tree.formatting import (
    aligned,
    format_date,
    format_estimate,
    format_member,
    format_number,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Column, Kind, Schema
from gaintree.tree.split import BLEND, Split

C = category("c", "a", "b", "c", "d,e")


def conditions(column, split):
    return branch_conditions(Schema((column,), X, ()), split)


@pytest.mark.parametrize(
    ("column", "split", "wording"),
    [
        (X, Split(0, 3, (30.0, 50.5)), ["x <= 30", "30 < x <= 50.5", "x > 50.5"]),
        (X, Split(0, 3, (1.0,), blank=2, saw_blank=True), ["x <= 1", "x > 1", "x is blank"]),
        (X, Split(0, 2, (1.0,), blank=0, saw_blank=True), ["x <= 1 or blank", "x > 1"]),
        (X, Split(0, 2, (1.0,), blank=0), ["x <= 1", "x > 1"]),
        (X, Split(0, 2, (1.0,), blank=BLEND, saw_blank=True), ["x <= 1", "x > 1"]),
        (X, Split(0, 2, blank=1, saw_blank=True), ["x is not blank", "x is blank"]),
        (C, Split(0, 2, groups=((0, 1), (2, 3)), unseen=0), ["c in {a, b}", 'c in {c, "d,e"}']),
        (C, Split(0, 2, groups=((0,), (1, 2)), unseen=1, blank=1), ["c = a", "c != a"]),
        (C, Split(0, 2, groups=((0,), (1,)), unseen=1, blank=1), ["c = a", "c = b"]),
        (C, Split(0, 2, groups=((0, 1), ()), unseen=0, blank=1), ["c is not blank", "c is blank"]),
        (C, Split(0, 2, groups=((0,), ()), blank=1, saw_blank=True), ["c = a", "c is blank"]),
        (Column("d", Kind.DATE), Split(0, 2, (0.0,)), ["d <= 1970-01-01", "d > 1970-01-01"]),
    ],
)
def test_wording(column, split, wording):
    assert list(map(str, conditions(column, split))) == wording


def test_merged_wording():
    above, below = conditions(X, Split(0, 2, (1.0,)))[1], conditions(X, Split(0, 2, (9.0,)))[0]
    assert str(above & below) == "1 < x <= 9"
    not_a = conditions(C, Split(0, 2, groups=((0,), (1, 2, 3)), unseen=1))[1]
    not_b = conditions(C, Split(0, 2, groups=((1,), (2, 3)), unseen=1))[1]
    assert str(not_a & not_b) == "c not in {a, b}"


def holds(condition, cell):
    if cell is None:
        return condition.blank
    column = condition.column
    if column.numeric:
        x = seconds_of(cell) if column.kind is Kind.DATE else cell
        above = condition.low is None or x > condition.low
        return condition.ranged and above and (condition.high is None or x <= condition.high)
    code = column.categories.index(cell) if cell in column.categories else None
    return code not in condition.excluded if condition.unseen else code in condition.codes


@pytest.mark.parametrize("style", STYLES)
def test_a_row_meets_the_merged_conditions_of_its_own_leaf_alone(style):
    for seed in range(5):
        model = random_model(seed, style, n_splits=25)
        tree = model.tree
        paths = {n: p for n, p in path_conditions(model.schema, tree) if tree.is_leaf[n]}
        for row in random_rows(seed, model.schema, 40):
            ends = [node for node in twin_ends(model, row) if tree.is_leaf[node]]
            met = [
                node
                for node, path in paths.items()
                if all(holds(condition, row[condition.column.name]) for condition in path.values())
            ]
            assert met == ([] if is_blended(model, row) else ends)


def is_blended(model, row):
    node = 0
    while split := model.tree.splits[node]:
        column = model.schema.columns[split.column]
        if (branch := twin_branch(column, split, row[column.name])) < 0:
            return branch == BLEND
        node = model.tree.children(node)[branch]
    return False


def test_a_printed_number_is_the_number():
    rng = random.Random(0)
    for number in (0.1 + 0.2, 1e22, *(rng.random() * 10.0**e for e in range(-300, 300, 7))):
        assert float(format_number(number)) == number
    assert [format_number(x) for x in (30.0, 0.3815, -math.inf)] == ["30", "0.3815", "-inf"]


def test_dates():
    assert format_date(1_578_182_400.0) == "2020-01-05"
    assert format_date(1_578_186_000.0) == "2020-01-05 01:00:00"
    assert format_date(-0.25) == "1969-12-31 23:59:59.75"


def test_odd_text_stays_distinct_and_inert():
    texts = ["", '""', " ", "a", "a ", "a\nb", "a\\nb", '"a\\nb"', "\x1b[2J", "\u202e", "\ud800"]
    written = [format_value(text) for text in texts]
    assert len(set(written)) == len(texts)
    assert all(text and text.isprintable() for text in written)
    assert [format_value(text) for text in ("kid's", "a,b", "R&D")] == ["kid's", "a,b", "R&D"]
    assert format_member("a,b") == '"a,b"'


def test_rounding_never_hides_what_matters():
    assert [format_share(x) for x in (0, 1e-5, 0.5, 0.99999, 1)] == [
        *("0%", "<0.1%", "50%", ">99.9%", "100%")
    ]
    assert [format_weight(x) for x in (0, 0.004, 2.5, 100)] == ["0", "0.004", "2.5", "100"]
    assert format_estimate(1e9 + 0.1234, 0.05) == "1,000,000,000.123"
    assert format_estimate(23.456789, 5) == "23.46"


def test_chinese_is_aligned_by_its_width():
    assert list(aligned([["纹理", "是"], ["a", "1"]])) == ["纹理  是", "a      1"]
