"""How a query reads a number, a date or a duration as a float, with any unit, clock or zone."""

from collections.abc import Callable

from gaintree.cells.units import unit_spellings
from gaintree.errors import GaintreeError
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.tree.column import HOUR, LOCAL, Column, Kind

WriteText = Callable[[str], str]
HALF_A_DAY = 12 * HOUR
EXAMPLES = {Kind.NUMBER: "1234.5", Kind.DATE: "2024-12-25", Kind.DURATION: "6:35:00"}


def number_in(column: Column, name: str, dialect: Dialect, literal: WriteText) -> str:
    """The expression of a numeric column, whose quoted name is `name`."""
    written = column.notation
    if not (written.unit or written.clock):
        value = _template(column, dialect).format(name, zone=written.zone)
        if column.kind is Kind.NUMBER and not written.formatted:
            return value
        return dialect.or_error.format(name, value=value, example=EXAMPLES[column.kind])
    text = _text_or_null(column, name, dialect, literal)
    if written.unit:
        return _without_unit(column, written.unit, text, dialect, literal)
    return _with_am_and_pm(text, dialect) if written.am_pm else dialect.time_of_day.format(text)


def _template(column: Column, dialect: Dialect) -> str:
    """The dialect's way to read a column that has the engine's own type for its kind."""
    if column.kind is not Kind.DATE:
        return dialect.duration if column.kind is Kind.DURATION else dialect.number
    if not (zone := column.notation.zone):
        return dialect.seconds
    if template := dialect.local_seconds if zone == LOCAL else dialect.seconds_in_zone:
        return template
    clock = "the clock of each date's own offset" if zone == LOCAL else f"the clock of {zone}"
    raise GaintreeError(
        f"{dialect.title} cannot read {column.name!r} on {clock}, as the tree does. Export to "
        "Python, or remove the zone from the dates, in the table too, and learn the tree again."
    )


def _text_or_null(column: Column, name: str, dialect: Dialect, literal: WriteText) -> str:
    """A cell in lower case with no spaces, or NULL if it is empty or is a word for a blank."""
    text = f"REPLACE(LOWER({dialect.text.format(name)}), ' ', '')"
    words = sorted({_squeezed(word) for word in column.blanks} - {""})
    if not words:
        return f"NULLIF({text}, '')"
    return f"(CASE WHEN {text} NOT IN ('', {', '.join(map(literal, words))}) THEN {text} END)"


def _squeezed(text: str) -> str:
    return text.lower().replace(" ", "")


def _without_unit(
    column: Column, unit: str, text: str, dialect: Dialect, literal: WriteText
) -> str:
    """The number in a cell that has this unit, or is a number already."""
    spellings = list(map(_squeezed, unit_spellings(unit)))
    if not unit.isascii():  # some engines lower only ASCII
        spellings.append("".join(c.lower() if c.isascii() else c for c in unit.replace(" ", "")))
    digits = text
    for spelling in dict.fromkeys(spellings):
        digits = f"REPLACE({digits}, {literal(spelling)}, '')"
    if column.notation.decimal == ".":
        digits = f"REPLACE({digits}, ',', '')"
    elif column.notation.decimal == ",":
        # A cell with no unit may be the engine's own text of a number, whose point is a decimal.
        respelled = f"REPLACE(REPLACE({digits}, '.', ''), ',', '.')"
        digits = f"CASE WHEN {digits} = {text} THEN {text} ELSE {respelled} END"
    return dialect.number.format(f"({digits})")


def _with_am_and_pm(text: str, dialect: Dialect) -> str:
    """The seconds since midnight of a text such as `8:30pm`, `8pm` or `20:30`."""

    def without_half(ending: str) -> str:
        return f"REPLACE(REPLACE({text}, 'am', '{ending}'), 'pm', '{ending}')"

    clock = f"CASE WHEN {text} LIKE '%:%' THEN {without_half('')} ELSE {without_half(':00')} END"
    shift = (
        f"CASE WHEN {text} LIKE '12%am' THEN -{HALF_A_DAY} WHEN {text} LIKE '12%' THEN 0 "
        f"WHEN {text} LIKE '%pm' THEN {HALF_A_DAY} ELSE 0 END"
    )
    return f"({dialect.time_of_day.format(f'({clock})')} + {shift})"
