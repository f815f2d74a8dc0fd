"""Finishes the outcomes of a target that depend on the other columns, in training and new rows."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gaintree.cells.conversion import as_categories, as_floats, sorted_categories, take
from gaintree.cells.frame import Categories, Frame
from gaintree.errors import GaintreeError, Notice
from gaintree.learners.compact.cross_fitting import CrossFitter
from gaintree.predict.labelled import LabelledRows
from gaintree.read.derived import with_derived
from gaintree.sources.groups import grouped_with_sample
from gaintree.support.arrays import Array, Ints
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.table.training import without_giveaways
from gaintree.targets.adjustment import Adjustment
from gaintree.targets.kinds import reader_of
from gaintree.tree.column import Column
from gaintree.tree.formatting import format_list


def adjusted_table(table: Table, kept: Collection[str], workers: Workers) -> Table:
    """A training table with its outcomes finished, and no giveaway but the `kept` ones."""
    if not table.schema.target.is_adjusted:
        return table
    found = _adjustment(table, workers)
    table = replace(
        table,
        schema=replace(table.schema, target=found.target),
        target=found.outcomes,
        notices=(*table.notices, *found.notices),
    )
    return without_giveaways(table, found.giveaways, kept)


def adjusted_rows(rows: LabelledRows, groups: str | None, threads: int | None) -> LabelledRows:
    """New rows with their outcomes finished, by those of the model's columns that they have.

    `groups` names the column that put the training rows in groups, if one did.
    """
    schema, labels = rows.schema, rows.labels
    if not (schema.target.is_adjusted and labels and len(rows.usable)):
        return rows
    frame = with_derived(rows.inputs, schema.columns)
    present = [column for column in schema.columns if frame.find(column.name)]
    if missing := [repr(each.name) for each in schema.columns if each not in present]:
        text = f"The new rows lack {format_list(missing)}, so like rows are found without that."
        if not present:
            raise GaintreeError(f"The new rows lack {format_list(missing)}. Add those columns.")
        rows.inputs.notices.append(Notice(text, warns=True))

    columns, cells = zip(*(_typed(frame, each, rows.usable) for each in present), strict=True)
    table = replace(rows.usable_table(), schema=replace(schema, columns=columns), columns=cells)
    if groups and (name := frame.find(groups)):
        codes = sorted_categories(take(as_categories(frame.read(name)), rows.usable)).codes
        table = replace(table, groups=codes.astype(np.int64), grouped_by=groups)
    with Workers(threads) as workers:
        found = _adjustment(table, workers)
    outcomes = labels.outcomes.copy()
    outcomes[rows.usable] = found.outcomes
    schema = replace(schema, target=found.target)
    return replace(rows, schema=schema, labels=labels._replace(outcomes=outcomes))


def _adjustment(table: Table, workers: Workers) -> Adjustment:
    # Near-copies must share a fold, or each would tell the trees of the other.
    models = CrossFitter(*grouped_with_sample(table, workers), workers)
    return reader_of(table.schema.target).adjusted(table.schema.target, table.target, models)


def _typed(frame: Frame, column: Column, rows: Ints) -> tuple[Column, Array]:
    """A column of new rows, with its own categories, as a model keeps few of those."""
    cells = take(frame.read_as(frame.find(column.name) or "", column), rows)
    if column.numeric and not isinstance(cells, Categories):
        return column, as_floats(cells)
    found = sorted_categories(as_categories(cells))
    return Column(column.name, column.kind, tuple(found.values)), found.codes
