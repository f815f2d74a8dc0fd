"""Under `min_leaf`, keeps what may belong to one person out of the schema, and so out of the model.

The categories of fewer rows are learned from as one, and each column's range is rounded outward.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from gaintree.cells.conversion import recoded
from gaintree.errors import Notice, unmerged
from gaintree.support.arrays import Array, Floats, sums
from gaintree.table.table import Table
from gaintree.tree.column import AnyColumn, Column, Kind
from gaintree.tree.privacy import NEVER_SAVED, RARE_VALUES
from gaintree.tree.schema import Schema
from gaintree.tree.thresholds import round_above


def anonymous_table(table: Table, least_rows: float) -> Table:
    """The table with its rare categories pooled, and its columns' ranges rounded outward."""
    if least_rows <= 1:
        return table
    schema = anonymous_schema(
        table.schema, least_rows, table.category_rows, lambda at: (table.columns[at], table.counts)
    )
    columns = [
        cells
        if new.categories == old.categories
        else recoded(cells, pooled_codes(new, old.categories))
        for new, old, cells in zip(schema.columns, table.schema.columns, table.columns, strict=True)
    ]
    return replace(table, schema=schema, columns=tuple(columns), notices=never_saved(table.notices))


def anonymous_schema(
    schema: Schema,
    least_rows: float,
    rows_at: Callable[[int], Floats],
    numbers_at: Callable[[int], tuple[Array, Floats | None]],
) -> Schema:
    """The schema with categories of under `least_rows` pooled, and ranges rounded outward.

    `rows_at` takes a category column's index, and gives the rows of each category. `numbers_at`
    takes a number column's, and gives its cells and the rows that each stands for.
    """
    columns = list(map(_with_round_range, schema.columns))
    for at, column in enumerate(columns):
        if column.categories and not (column.ordinal or column.derivation):
            columns[at] = _with_rare_pooled(column, rows_at(at), least_rows)
        elif column.numeric and column.value_labels and not column.derivation:
            columns[at] = _without_rare_labels(column, *numbers_at(at), least_rows)
    target = _with_round_range(schema.target).with_span(_with_round_range)
    return replace(schema, columns=tuple(columns), target=target)


def pooled_codes(column: Column, values: Iterable[object]) -> list[int]:
    """The code of each value, in a column whose last category stands for all that it lacks."""
    code_of: dict[object, int] = {value: code for code, value in enumerate(column.categories)}
    return [code_of.get(value, len(code_of) - 1) for value in values]


def never_saved(notices: Iterable[str]) -> tuple[str, ...]:
    """The notices, with those that quote a cell marked so that no model file keeps them."""
    return tuple(
        Notice(each, NEVER_SAVED, each.warns, each.kind)
        if isinstance(each, Notice) and each.quotes
        else each
        for each in unmerged(notices)
    )


def _with_rare_pooled(column: Column, rows: Floats, least_rows: float) -> Column:
    is_rare = rows < least_rows
    if not is_rare.any():
        return column
    kept, profile = column.keeping(np.flatnonzero(~is_rare).tolist()), column.profile
    if profile:
        share = float(rows[is_rare].sum() / rows.sum()) * (1 - profile.blank_share)
        profile = replace(profile, unseen_share=share)
    return replace(kept, categories=(*kept.categories, RARE_VALUES), profile=profile)


def _without_rare_labels(
    column: Column, numbers: Array, counts: Floats | None, least_rows: float
) -> Column:
    """A number column without the labels of its rare codes, since one may be a person's name."""
    distinct, places = np.unique(numbers, return_inverse=True)
    common = set(distinct[sums(places, counts, len(distinct)) >= least_rows].tolist())
    labels = {number: text for number, text in column.value_labels.items() if number in common}
    return replace(column, value_labels=labels)


def _with_round_range(column: AnyColumn) -> AnyColumn:
    if column.derivation:
        inputs = tuple(map(_with_round_range, column.derivation.inputs))
        column = replace(column, derivation=replace(column.derivation, inputs=inputs))
    profile = column.profile
    if profile is None or profile.first is None or profile.last is None:
        return column
    if column.kind is Kind.DATE:
        years = np.floor([profile.first, profile.last]).astype("M8[s]").astype("M8[Y]")
        first, last = (years + np.arange(2)).astype("M8[s]").astype(np.int64).astype(float).tolist()
    else:
        first, last = 0.0 - round_above(-profile.first), round_above(profile.last)
    return replace(column, profile=replace(profile, first=first, last=last))
