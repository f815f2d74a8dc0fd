"""How a query works out a derived column. All its arithmetic is in float64, as the library's is."""

from collections.abc import Mapping
from itertools import accumulate

from gaintree.cells.derived import codes_by_value
from gaintree.errors import GaintreeError
from gaintree.render.exports.sql_cells import Form, SqlCell
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.tree.column import DAY, HOUR, Column, Kind
from gaintree.tree.formatting import format_number
from gaintree.tree.formula import Formula, Operation, date_of, formula_text

# An engine may write out a divisor twice to guard it, so each one within another doubles the work.
MOST_NESTED_DIVISORS = 6
STRFTIME_LETTERS = {"day": "d", "month": "m", "year": "Y"}


def formula_cell(column: Column, inputs: Mapping[str, SqlCell], dialect: Dialect) -> SqlCell:
    """How to test a derived column, given the cells of the columns that its formula reads."""
    assert column.derivation
    formula = column.derivation.formula
    is_one_part = date_of(formula) is not None
    may_be_nan = any(each.kind is Kind.NUMBER for each in column.inputs)

    def without_nan(number: str) -> str:
        return dialect.without_nan.format(number) if may_be_nan else number

    def cell(name: str) -> str:
        number = inputs[name].number
        return f"({number})" if " / " in number else number

    def part(name: str, seconds: str) -> str:
        seconds = without_nan(seconds if seconds in map(cell, inputs) else f"({seconds})")
        # An engine's own functions go by the session's zone and its first weekday.
        days = dialect.periods(seconds, DAY)
        if name == "hour":
            number = f"({dialect.periods(seconds, HOUR)} - 24 * {days})"
        elif name == "weekday":  # Monday is 1, and 1970 began on a Thursday
            weeks = dialect.periods(f"({seconds} + {3 * DAY})", 7 * DAY)
            number = f"({days} + 4 - 7 * {weeks})"
        else:
            letter = STRFTIME_LETTERS[name]
            number = dialect.date_part.format(part=name.upper(), letter=letter, days=days)
        # An engine may give it as a whole number, which would divide as one.
        return number if is_one_part else dialect.number.format(number)

    number = formula_text(formula, cell, dialect.double, part, "NULLIF({}, 0)".format)
    number = number if is_one_part else f"({number})"
    too_deep = depth_of_brackets(formula_text(formula, lambda _: "x")) > dialect.max_formula_depth
    if too_deep or _nested_divisors(formula) > MOST_NESTED_DIVISORS:
        raise GaintreeError(
            f"{dialect.title} cannot work out the formula for {column.name!r}, which is nested too "
            "deeply. Simplify it, or export to Python."
        )
    values: dict[int, list[str]] = {}
    for value, code in codes_by_value(column).items():
        is_short = value % 1 == 0 and abs(value) < 2**31
        values.setdefault(code, []).append((format_number if is_short else dialect.double)(value))
    form = Form(number, lambda code: values.get(code, []))
    return SqlCell.nullable(without_nan(number), number, [form])


def depth_of_brackets(expression: str) -> int:
    return max(accumulate((mark == "(") - (mark == ")") for mark in expression), default=0)


def _nested_divisors(formula: Formula) -> int:
    """How many divisors lie one within another, at the most."""
    if not isinstance(formula, Operation):
        return 0
    *others, last = map(_nested_divisors, formula.operands)
    return max([*others, last + (formula.operator == "/")])
