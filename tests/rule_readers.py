"""Whether a cell meets a rule, for a person with its words and for a program with its tests."""

import datetime as dt
import re

from random_trees import SIGNS, as_number

from gaintree.tree.column import Kind


def reads_true(text, column, cell):
    """Whether a person who has only the words of a condition would say that a cell meets it."""
    for words, sign in (
        ("at or before", "<="),
        ("on or after", ">="),
        ("before", "<"),
        ("after", ">"),
    ):
        text = text.replace(words, sign)
    test, *others = text.split(" or ")
    test = test.replace(column.name, "x", 1)
    if cell is None:
        return "blank" in others or test == "x is blank"
    unseen = not column.numeric and cell not in column.categories
    if test.startswith("x is "):
        return test == "x is not blank" or (test == "x is unseen" and unseen)
    if listed := re.fullmatch(r"x (=|!=|in|not in) \{?(.*?)\}?", test):
        named = str(int(cell) if column.numeric else cell) in listed[2].split(", ")
        return named == (listed[1] in ("=", "in")) or (unseen and "unseen" in others)
    if unseen:
        return "unseen" in others
    if column.kind is Kind.DATE:
        sides = (side.split(" ", 1) for side in test.removeprefix("x ").split(" and "))
        return all(SIGNS[sign](cell, dt.datetime.fromisoformat(bound)) for sign, bound in sides)
    low, high = re.fullmatch(
        r"(?:(.*) < )?x(?: <= (.*))?", re.sub("x > (.*)", r"\1 < x", test)
    ).groups()
    x = column.categories.index(cell) if column.ordinal else as_number(cell)
    return (not low or x > read_bound(low, column)) and (not high or x <= read_bound(high, column))


def read_bound(text, column):
    if column.kind is Kind.DURATION:
        units = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}
        length = sum(float(n) * units[unit] for n, unit in re.findall(r"([\d.]+) (\w+)", text))
        return -length if text.startswith("-") else length
    return column.categories.index(text) if column.ordinal else float(text.replace(",", ""))


def passes(test, row):
    cell = row[test.column]
    if cell is None:
        return test.or_blank
    if test.operator in SIGNS:
        return SIGNS[test.operator](cell, *test.values)
    listed = cell in test.values
    return {"in": listed, "not in": not listed, "is blank": False, "is not blank": True}[
        test.operator
    ]


def meets(tests, row):
    return all(passes(test, row) for test in tests)
