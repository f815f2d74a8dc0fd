"""A formula as a tree of records. It is data, and is never run as code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")

NEGATIVE = "negative"  # the operator of `-x`
PARTS = ("hour", "weekday", "day", "month", "year")  # the operators that take a date
# The names of the parts that have them, for the numbers from 1 up.
PART_NAMES = {
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
}


@dataclass(frozen=True)
class Operation:
    operator: str  # one of `+ - * /` for two operands; NEGATIVE or one of PARTS for one
    operands: "tuple[Formula, ...]"


Formula: TypeAlias = Operation | str | float  # a string is a column's name


def worked_out(
    formula: Formula,
    column: Callable[[str], Result],
    constant: Callable[[float], Result],
    operation: Callable[..., Result],
) -> Result:
    """A formula's value, from those of its columns and constants.

    `operation` is given an operator and the values of its operands. So this one walk gives a
    formula's kind, its numbers, its text and its SQL. The parser limits how deep it goes.
    """
    if isinstance(formula, Operation):
        operands = (worked_out(each, column, constant, operation) for each in formula.operands)
        return operation(formula.operator, *operands)
    return column(formula) if isinstance(formula, str) else constant(formula)


def names_in(formula: Formula) -> tuple[str, ...]:
    """The columns that a formula reads, each once and in order."""
    if isinstance(formula, Operation):
        return tuple(dict.fromkeys(name for each in formula.operands for name in names_in(each)))
    return (formula,) if isinstance(formula, str) else ()


def part_names(formula: Formula) -> tuple[str, ...]:
    """What its values are called, if the whole formula is a weekday or a month."""
    return PART_NAMES.get(formula.operator, ()) if isinstance(formula, Operation) else ()
