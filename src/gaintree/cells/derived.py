"""What a formula gives: its kind, and its value for whole columns or for one row.

Every value is a float: seconds for a date or a duration, and NaN for a blank.
"""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories
from gaintree.cells.frame import BLANK, Categories, Cells, Numbers
from gaintree.cells.matcher import Matcher
from gaintree.cells.reader import cells_of_kind
from gaintree.cells.values import FIRST_SECOND, LAST_SECOND, datetime_at
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Floats
from gaintree.tree.column import DAY, HOUR, Column, Kind
from gaintree.tree.formula import (
    NEGATIVE,
    PARTS,
    Formula,
    Operation,
    depth_of_parts,
    evaluate_formula,
    formula_text,
    part_names,
)

NUMBER, DATE, DURATION = Kind.NUMBER, Kind.DATE, Kind.DURATION
# The kind that an operator gives, for each mix of operands that it takes.
KINDS: dict[tuple[str, ...], Kind] = {
    **{(sign, NUMBER, NUMBER): NUMBER for sign in "+-*/"},
    **{(sign, DURATION, DURATION): DURATION for sign in "+-"},
    **{(sign, DATE, DURATION): DATE for sign in "+-"},
    **{(sign, DURATION, NUMBER): DURATION for sign in "*/"},
    **{(part, DATE): NUMBER for part in PARTS},
    ("-", DATE, DATE): DURATION,
    ("+", DURATION, DATE): DATE,
    ("*", NUMBER, DURATION): DURATION,
    ("/", DURATION, DURATION): NUMBER,
    ("/", NUMBER, DURATION): NUMBER,  # so much a second
    (NEGATIVE, NUMBER): NUMBER,
    (NEGATIVE, DURATION): DURATION,
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    NEGATIVE: operator.neg,
}


def kind_of(name: str, formula: Formula, kinds: Mapping[str, Kind]) -> Kind:
    """The kind that the formula of column `name` gives, from the kinds of the columns it reads."""
    if not isinstance(formula, Operation):
        return kinds[formula] if isinstance(formula, str) else NUMBER
    operands = [kind_of(name, each, kinds) for each in formula.operands]
    if kind := KINDS.get((formula.operator, *operands)):
        return kind
    found = " and ".join(
        f"{formula_text(each)} is a {kind}"
        for each, kind in zip(formula.operands, operands, strict=True)
    )
    cure = "A date less a date is a duration, and only a duration adds to a date or a duration."
    if formula.operator in PARTS:
        cure = f"Take the {formula.operator} of a date."
    raise GaintreeError(
        f"The formula for {name!r} cannot work out {formula_text(formula)}, as {found}. {cure}"
    )


def measures_elapsed_time(formula: Formula, kind: Kind) -> bool:
    """Whether a formula that gives this kind reads its dates in UTC, and not on their own clocks.

    The time from one date to another must not depend on their zones, or on summer time.
    """
    return kind is not DATE and not depth_of_parts(formula)


# Whole columns


def values_of(formula: Formula, columns: Mapping[str, Floats]) -> Floats:
    """The formula's value in each row."""

    def operation(sign: str, *operands: Any) -> Any:
        if sign in PARTS:
            return _parts(sign, *operands)
        if sign == "/":
            return np.where(operands[1] == 0, np.nan, np.divide(*operands))
        return ARITHMETIC[sign](*operands)

    with np.errstate(all="ignore"):
        values: Any = evaluate_formula(formula, columns.__getitem__, float, operation)
    return values


def cells_of(formula: Formula, values: Floats, kind: Kind) -> Cells:
    """A formula's values as cells of a kind. Weekdays and months are categories by their names."""
    if kind is not Kind.CATEGORY:
        return cells_of_kind(kind, values)
    if not (names := part_names(formula)):
        return as_categories(Numbers(values))
    codes = np.fmax(values - 1, BLANK).astype(np.int8)  # `fmax` passes over NaN
    return Categories(codes, names, declared=True, ordered=True)


def _parts(part: str, seconds: Floats) -> Floats:
    """One calendar part, such as the hour or the month, of each date. NaN stays NaN."""
    seconds = np.clip(seconds, FIRST_SECOND, LAST_SECOND)
    days = np.floor(seconds / DAY)
    if part == "hour":
        return np.floor(seconds / HOUR) - 24 * days
    # The calendar is slow, so a long column looks its days up in a table of all those between.
    first, last = np.fmin.reduce(days, initial=np.inf), np.fmax.reduce(days, initial=-np.inf)
    if not 0 <= last - first < len(days):
        return _parts_of_days(part, days)
    table = _parts_of_days(part, np.append(np.arange(first, last + 1), np.nan))
    return table[np.fmin(days - first, len(table) - 1).astype(np.intp)]


def _parts_of_days(part: str, days: Floats) -> Floats:
    if part == "weekday":
        return (days + 3) % 7 + 1  # day 0 was a Thursday
    dates = np.nan_to_num(days).astype(np.int64).view("datetime64[D]")
    months = dates.astype("datetime64[M]")
    if part == "day":
        numbers = (dates - months).view(np.int64) + 1
    elif part == "month":
        numbers = months.view(np.int64) % 12 + 1
    else:
        numbers = months.view(np.int64) // 12 + 1970
    return np.where(np.isnan(days), np.nan, numbers)


# One row, in plain Python


def value_of(formula: Formula, cell: Callable[[str], float]) -> float:
    """The formula's value in one row. `cell` gives that row's value in a column."""
    return evaluate_formula(formula, cell, float, _operation)


def _operation(sign: str, *operands: float) -> float:
    if sign == "/":
        return operands[0] / (operands[1] or math.nan)
    if sign not in PARTS:
        return ARITHMETIC[sign](*operands)
    if math.isnan(seconds := operands[0]):
        return math.nan
    moment = datetime_at(seconds // 1 if math.isfinite(seconds) else seconds)
    return float(moment.isoweekday() if sign == "weekday" else getattr(moment, sign))


def codes_by_value(column: Column) -> dict[float, int]:
    """The category code of each value that a derived column's formula may give."""
    assert column.derivation
    matcher = Matcher.of(column)
    if names := part_names(column.derivation.formula):
        codes = map(matcher.code, names)
        return {number: code for number, code in enumerate(codes, 1) if code >= 0}
    return matcher.numbers
