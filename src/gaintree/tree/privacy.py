"""What may leave the process in a model file or a report."""

from collections.abc import Iterable, Set
from dataclasses import replace

import numpy as np

from gaintree.errors import Notice
from gaintree.tree.schema import Column, Derivation, Schema, inputs_of
from gaintree.tree.tree import Tree


def without_unused_values(
    schema: Schema, tree: Tree, notices: Iterable[str]
) -> tuple[Schema, Tree, tuple[str, ...]]:
    """Of a column that the tree does not read, only the name, kind, formula and scores stay."""
    used = [schema.columns[at] for at in tree.used_columns]
    shown = {None, *(column.name for column in used), *inputs_of(used)}
    columns = tuple(_unless_shown(column, shown) for column in schema.columns)
    thresholds = np.where(
        np.isin(tree.rivals.column, tree.used_columns), tree.rivals.threshold, np.nan
    )
    shown |= {schema.target.name, *inputs_of([schema.target])}
    return (
        replace(schema, columns=columns),
        replace(tree, rivals=replace(tree.rivals, threshold=thresholds)),
        tuple(each for each in notices if not isinstance(each, Notice) or each.quotes in shown),
    )


def _unless_shown(column: Column, shown: Set[str | None]) -> Column:
    """The column without any of its values, unless it is among those that are shown."""
    if column.name in shown:
        return column
    if not (derivation := column.derivation):
        return Column(column.name, column.kind)
    inputs = tuple(_unless_shown(each, shown) for each in derivation.inputs)
    return Column(column.name, column.kind, derivation=Derivation(derivation.formula, inputs))
