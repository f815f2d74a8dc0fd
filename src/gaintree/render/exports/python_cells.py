"""The part of an exported Python module that reads a row's cells, as `cells/` does."""

import math
from collections.abc import Sequence
from typing import Any

from gaintree.cells import dates, durations, numerals, spellings
from gaintree.cells.blanks import BlankValues, blank_values
from gaintree.cells.centuries import USUAL_FIRST_YEAR
from gaintree.cells.magnitudes import TrainingRange
from gaintree.cells.matcher import Matcher
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.cells.units import unit_pattern
from gaintree.render.exports.python_source import literal, template
from gaintree.tree.column import LOCAL, Column, Kind

SIZED = (Kind.NUMBER, Kind.DURATION)


def cell_readers(columns: Sequence[Column]) -> tuple[list[str], str]:
    """The code that reads these columns.

    Returns:
        An expression that reads each column from `row`, and the source of just the functions and
        tables that those call.
    """
    if not columns:
        return [], ""
    tables = {column.name: _table(column) for column in columns if not column.numeric}
    kinds = {column.kind.value for column in columns}
    typed = [type(key).__name__ for table in tables.values() for key in table.get("typed", ())]
    parts = {part for table in tables.values() for part in table}
    needs = {
        "blanks": any(column.numeric and blank_values(column.blanks) for column in columns),
        "textless": any("texts" not in table for table in tables.values()),
        "ranges": len(tables) < len(columns),
        "numerals": kinds & {"number", "duration"} or "numbers" in parts,
        "units": any(column.notation.unit for column in columns),
        "zones": any(column.notation.zone for column in columns),
        "typed_times": {"datetime", "timedelta"} & set(typed),
    }
    needs["times"] = kinds & {"date", "duration"} or needs["typed_times"]
    text = template("python_cells.py.jinja").render(
        needs=needs,
        kinds=kinds,
        parts=parts,
        tables=[(repr(name), literal(table)) for name, table in tables.items()],
        sizes=[(repr(each.name), literal(_size(each))) for each in columns if each.kind in SIZED],
        blank_words=literal({*BLANK_WORDS, ""}),
        lookalikes=spellings.LOOKALIKES,
        numeral=repr(numerals.NUMERAL.pattern),
        digits=[(repr(mark), repr(pattern.pattern)) for mark, pattern in numerals.DIGITS.items()],
        weekday=repr(dates.WEEKDAY),
        time=repr(dates.TIME),
        dates=list(map(repr, dates.DATES)),
        months=[month[:3] for month in dates.MONTHS],
        first_year=USUAL_FIRST_YEAR,
        time_of_day=repr(durations.TIME_OF_DAY),
        duration=repr(durations.DURATION),
        negative=repr(durations.NEGATIVE),
        units=tuple(durations.UNITS.values()),
    )
    return list(map(_expression, columns)), text


def _expression(column: Column) -> str:
    arguments = [f"row[{column.name!r}]"]
    if not column.numeric:
        arguments.append(f"CATEGORIES[{column.name!r}]")
    if column.kind in SIZED:
        arguments.append(f"SIZES[{column.name!r}]")
    if column.numeric and (blanks := blank_values(column.blanks)):
        arguments.append(f"blanks={literal(_blanks(column, blanks))}")
    written = column.notation
    if written.first_year is not None and column.kind is Kind.DATE:
        arguments.append(f"first_year={written.first_year}")
    if written.zone and column.kind is Kind.DATE:
        arguments.append(f"zone={written.zone!r}")
        if written.zone == LOCAL and not written.some_utc:
            arguments.append("takes_utc=False")
    if written.unit and column.kind is Kind.NUMBER:
        arguments.append(f"unit={unit_pattern(written.unit)!r}")
    if column.notation.decimal and column.kind in (Kind.NUMBER, Kind.CATEGORY):
        arguments.append(f"mark={column.notation.decimal!r}")
    if column.notation.day_first is not None and column.kind is Kind.DATE:
        arguments.append(f"day_first={column.notation.day_first}")
    return f"_{column.kind}({', '.join(arguments)})"


def _blanks(column: Column, blanks: BlankValues) -> list[Any]:
    moments = blanks.moments if column.kind is Kind.DATE else ()
    return [*sorted(blanks.texts), *sorted(blanks.numbers), *sorted(moments)]


def _size(column: Column) -> dict[str, float]:
    """A column's entry in the module's SIZES: the range of its training cells."""
    size = TrainingRange.of(column)
    parts = {
        "least": max(size.least, 0),
        "most": size.most,
        "whole": size.whole,
        "most without %": size.most_bare,
        "takes no %": not size.takes_percent,
    }
    return {name: part for name, part in parts.items() if 0 < part < math.inf}


def _table(column: Column) -> dict[str, Any]:
    """A column's entry in the module's CATEGORIES: what stands for each category."""
    matcher, categories = Matcher.of(column), [*column.categories, None]  # the last is a blank
    folding = matcher.folding()
    texts: dict[str, Any] = {key: categories[code] for key, code in folding.codes.items()}
    table = {
        "texts": texts | {"": None} if texts and folding.empty_is_blank else texts,
        "keeps case": folding.keeps_case,
        "keeps spaces": folding.keeps_spaces,
        "numbers": {number: categories[code] for number, code in matcher.numbers.items()},
        "typed": {
            value: categories[matcher.code(value)]
            for value in matcher.spelled
            if matcher.numbers.get(value) != matcher.code(value)  # type: ignore[arg-type]
        },
    }
    return {name: part for name, part in table.items() if part}
