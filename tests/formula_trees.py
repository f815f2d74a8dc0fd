"""Trees that show the value of a formula, and awkward dates to give them."""

import datetime as dt

from hand_trees import one_class_a_branch

from gaintree.tree.column import Column, Derivation, Kind
from gaintree.tree.formula import names_in
from gaintree.tree.formula_parser import parse_formula
from gaintree.tree.split import Split

KINDS = {"a": Kind.NUMBER, "b": Kind.NUMBER, "at": Kind.DATE, "to": Kind.DATE}
MOMENTS = [
    dt.datetime(1969, 12, 31, 23, 59, 59, 999_999),
    dt.datetime(1970, 1, 1),
    dt.datetime(1900, 2, 28, 12),
    dt.datetime(1900, 3, 1, 0, 0, 1),
    dt.datetime(2000, 2, 29, 5, 59, 59, 999_600),
    dt.datetime(2024, 12, 31, 23, 30),
    dt.datetime(9999, 12, 31),
    *(dt.datetime(1968, 1, 1) + dt.timedelta(days=33 * step, hours=step) for step in range(30)),
    None,
]


def model_on(text, cuts=(), categories=(), kind=Kind.NUMBER):
    """A tree with a class for each range or category of a formula, and one for its blanks."""
    formula = parse_formula("x", text)
    derivation = Derivation(formula, tuple(Column(each, KINDS[each]) for each in names_in(formula)))
    column = Column("x", Kind.CATEGORY if categories else kind, categories, derivation=derivation)
    groups = tuple((code,) for code in range(len(categories)))
    blank = len(groups) or len(cuts) + 1
    split = Split(0, blank + 1, tuple(map(float, cuts)), groups and (*groups, ()), blank=blank)
    return one_class_a_branch(column, split)
