"""What may leave the process in a model file or a report."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.errors import Notice
from gaintree.tree.schema import Column, Schema
from gaintree.tree.tree import Tree


def without_unused_values(
    schema: Schema, tree: Tree, notices: Iterable[str]
) -> tuple[Schema, Tree, tuple[str, ...]]:
    """Of a column that the tree does not split on, only the name, kind and scores are kept."""
    used = set(tree.used_columns)
    columns = tuple(
        column if at in used else Column(column.name, column.kind)
        for at, column in enumerate(schema.columns)
    )
    thresholds = np.where(
        np.isin(tree.rivals.column, tree.used_columns), tree.rivals.threshold, np.nan
    )
    shown = {None, schema.target.name, *(schema.columns[at].name for at in used)}
    return (
        replace(schema, columns=columns),
        replace(tree, rivals=replace(tree.rivals, threshold=thresholds)),
        tuple(each for each in notices if not isinstance(each, Notice) or each.quotes in shown),
    )
