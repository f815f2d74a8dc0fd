"""A formula as a tree of records. It is data, and is never run as code."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

Result = TypeVar("Result")

NEGATIVE = "negative"  # the operator of `-x`
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, NEGATIVE: 3}  # higher binds more tightly
ATOM = 4  # the precedence of what has no operator outside brackets
BARE_NAME = r"[^\W\d][\w.]*"  # any other name of a column is written in backticks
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


def evaluate_formula(
    formula: Formula,
    column: Callable[[str], Result],
    constant: Callable[[float], Result],
    operation: Callable[..., Result],
) -> Result:
    """Evaluates a formula, given the values of its columns and constants.

    `operation` is given an operator and the values of its operands. So this one walk gives a
    formula's kind, its numbers, its text and its SQL. The parser limits how deep it goes.
    """
    if isinstance(formula, Operation):
        operands = (
            evaluate_formula(each, column, constant, operation) for each in formula.operands
        )
        return operation(formula.operator, *operands)
    return column(formula) if isinstance(formula, str) else constant(formula)


def names_in(formula: Formula) -> tuple[str, ...]:
    """The columns that a formula reads, each once and in order."""
    if isinstance(formula, Operation):
        return tuple(dict.fromkeys(name for each in formula.operands for name in names_in(each)))
    return (formula,) if isinstance(formula, str) else ()


def depth_of_parts(formula: Formula) -> int:
    """How deeply a formula nests parts of dates: 0 if it has none, and 2 if one holds another."""
    if not isinstance(formula, Operation):
        return 0
    return max(map(depth_of_parts, formula.operands)) + (formula.operator in PARTS)


def date_of(formula: Formula) -> Formula | None:
    """The formula's date if the whole formula is a part of one, such as its month; or else None."""
    is_part = isinstance(formula, Operation) and formula.operator in PARTS
    return formula.operands[0] if is_part else None  # type: ignore[union-attr]


def part_names(formula: Formula) -> tuple[str, ...]:
    """The names of a formula's values if it is a weekday or a month, and otherwise none."""
    return PART_NAMES.get(formula.operator, ()) if isinstance(formula, Operation) else ()


def formula_text(
    formula: Formula,
    column: Callable[[str], str] | None = None,
    constant: Callable[[float], str] = lambda number: repr(number).removesuffix(".0"),
    part: Callable[[str, str], str] = "{}({})".format,
    divisor: Callable[[str], str] | None = None,
) -> str:
    """A formula with only the brackets that it needs. By default, as the parser reads it.

    To write it in another language, give that language's text for a column, a constant and a part
    of a date, and what guards a divisor against zero. None of those may need brackets of its own.
    """

    def operation(operator: str, *operands: _Text) -> _Text:
        if operator in PARTS:
            return _Text(part(operator, operands[0].text))
        if operator == NEGATIVE:
            return _Text(f"-{operands[0].bracketed_below(ATOM)}", PRECEDENCE[NEGATIVE])
        (left, right), precedence = operands, PRECEDENCE[operator]
        if operator == "/" and divisor:
            right = _Text(divisor(right.text))
        text = (
            f"{left.bracketed_below(precedence)} {operator} {right.bracketed_below(precedence + 1)}"
        )
        return _Text(text, precedence)

    return evaluate_formula(
        formula,
        lambda name: _Text((column or name_text)(name)),
        lambda number: _Text(constant(number)),
        operation,
    ).text


class _Text(NamedTuple):
    text: str
    precedence: int = ATOM  # that of its outermost operator

    def bracketed_below(self, precedence: int) -> str:
        return f"({self.text})" if self.precedence < precedence else self.text


def name_text(name: str) -> str:
    return name if re.fullmatch(BARE_NAME, name) else "`" + name.replace("`", "``") + "`"
