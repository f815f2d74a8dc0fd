"""Reads typed columns as people think of them: a date also by its parts, and a scale in order.

It is a step after typing, since the typed table may decide which algorithm learns from it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from gaintree.cells.conversion import recoded
from gaintree.columns.rules import least_rows
from gaintree.errors import Notice
from gaintree.support.arrays import Array, Floats
from gaintree.table.calendar import calendar_parts, hours_in, part_values
from gaintree.table.plan import Plan
from gaintree.table.scales import as_scale, is_scale, level_codes
from gaintree.table.table import Table
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import format_member
from gaintree.tree.schema import Schema


@dataclass(frozen=True)
class Interpretation:
    """A schema with the calendar parts of its dates added, and its scales put in order."""

    schema: Schema
    sources: tuple[int, ...]  # for each of its columns, the typed column that it comes from
    notices: tuple[str, ...]

    @classmethod
    def of(
        cls,
        typed: Schema,
        plan: Plan,
        least_rows: float,
        hours_at: Callable[[int], Floats],
        rows_at: Callable[[int], Floats],
    ) -> Self:
        """Interprets a schema, and names no level of a scale that has under `least_rows`.

        For a column's index, `hours_at` gives a date's distinct hours, and `rows_at` the rows of
        each category.
        """
        found, notices = [], []
        for at, column in enumerate(typed.columns):
            is_free_scale = column.name not in plan.kinds and is_scale(column)
            if is_free_scale and (scale := as_scale(column, rows_at(at), least_rows)):
                found.append((at, scale))
                notices.append(_scale_notice(scale))
                continue
            found.append((at, column))
            if _has_parts(column, plan):
                found += [(at, part) for part in _wanted_parts(column, hours_at(at), typed, plan)]
        sources, columns = zip(*found, strict=True)
        return cls(replace(typed, columns=columns), sources, tuple(notices))


def interpreted(table: Table, plan: Plan) -> Table:
    """The table as the learner wants it, with its labels."""
    table = _with_scales_and_parts(table, plan)
    return replace(table, schema=plan.codebook.labelled(table.schema))


def _with_scales_and_parts(table: Table, plan: Plan) -> Table:
    """The table with its scales in order and the parts of its dates, if the learner wants them."""
    columns = table.schema.columns
    if not any(each.kind is Kind.DATE or is_scale(each) for each in columns):
        return table
    if not plan.needs.interprets(table):
        return table
    found = Interpretation.of(
        table.schema,
        plan,
        least_rows(plan.needs.min_leaf, table.n_rows),
        lambda at: hours_in(table.columns[at]),
        table.category_rows,
    )
    values = (
        _values(column, columns[at], table.columns[at])
        for column, at in zip(found.schema.columns, found.sources, strict=True)
    )
    notices = (*table.notices, *found.notices)
    return replace(table, schema=found.schema, columns=tuple(values), notices=notices)


def _values(column: Column, source: Column, values: Array) -> Array:
    """A column's encoded cells, from those of the typed column that it comes from."""
    if column is source:
        return values
    if source.kind is Kind.DATE:
        return part_values(column, values)
    return recoded(values, level_codes(column, source.categories))


def _has_parts(column: Column, plan: Plan) -> bool:
    """Whether a column is a date that gets calendar parts.

    A monotone date gets none, since a tree that split on them would not be monotone in it.
    """
    is_date = column.kind is Kind.DATE and not column.derivation
    return is_date and column.name not in plan.needs.monotone


def _wanted_parts(date: Column, hours: Floats, typed: Schema, plan: Plan) -> Iterator[Column]:
    """The parts of a date but for those that are ignored, or that the table has already."""
    taken = {*plan.ignored_parts, *typed.inputs, *plan.formulas, *plan.parts.values()}
    for part in calendar_parts(date, hours):
        assert part.derivation
        if part.name not in taken and part.derivation.formula not in plan.formulas.values():
            yield part


def _scale_notice(scale: Column) -> Notice:
    text = (
        f"Column {scale.name!r} is cut in this order: "
        f"{', '.join(map(format_member, scale.categories))}. "
        "To group its values in any way, name it in `categorical`."
    )
    return Notice(text, quotes=scale.name)
