"""What may leave the process in a model file or a report."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.errors import Notice
from gaintree.tree.schema import Column, Derivation, Schema, inputs_of
from gaintree.tree.tree import Tree


def without_unused_values(
    schema: Schema, tree: Tree, notices: Iterable[str]
) -> tuple[Schema, Tree, tuple[str, ...]]:
    """Of a column that the tree does not split on, only the name, kind, formula and scores stay."""
    used = set(tree.used_columns)
    columns = tuple(
        column if at in used else _bare(column) for at, column in enumerate(schema.columns)
    )
    thresholds = np.where(
        np.isin(tree.rivals.column, tree.used_columns), tree.rivals.threshold, np.nan
    )
    kept = [schema.target, *(schema.columns[at] for at in used)]
    shown = {None, *(column.name for column in kept), *inputs_of(kept)}
    return (
        replace(schema, columns=columns),
        replace(tree, rivals=replace(tree.rivals, threshold=thresholds)),
        tuple(each for each in notices if not isinstance(each, Notice) or each.quotes in shown),
    )


def _bare(column: Column) -> Column:
    if not (derivation := column.derivation):
        return Column(column.name, column.kind)
    inputs = tuple(map(_bare, derivation.inputs))
    return Column(column.name, column.kind, derivation=Derivation(derivation.formula, inputs))
