"""How a query works out a derived column. All its arithmetic is in float64, as the library's is."""

from collections.abc import Mapping

from gaintree.cells.derived import codes_by_value
from gaintree.render.exports.sql_cells import Form, SqlCell
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import format_number
from gaintree.tree.formula import date_of, formula_text

# Of a date's seconds. An engine's own functions go by the session's zone and its first weekday.
DAYS = "FLOOR({0} / 86400)"
CLOCK_PARTS = {
    "hour": f"(FLOOR({{0}} / 3600) - 24 * {DAYS})",
    "weekday": f"({DAYS} + 4 - 7 * FLOOR(({{0}} + 259200) / 604800))",  # Monday is 1
}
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
        if name in CLOCK_PARTS:
            number = CLOCK_PARTS[name].format(seconds)
        else:
            days, letter = DAYS.format(seconds), STRFTIME_LETTERS[name]
            number = dialect.date_part.format(part=name.upper(), letter=letter, days=days)
        # An engine may give it as a whole number, which would divide as one.
        return number if is_one_part else dialect.number.format(number)

    number = formula_text(formula, cell, dialect.double, part, "NULLIF({}, 0)".format)
    number = number if is_one_part else f"({number})"
    values: dict[int, list[str]] = {}
    for value, code in codes_by_value(column).items():
        is_short = value % 1 == 0 and abs(value) < 2**31
        values.setdefault(code, []).append((format_number if is_short else dialect.double)(value))
    form = Form(number, lambda code: values.get(code, []))
    return SqlCell.nullable(without_nan(number), number, [form])
