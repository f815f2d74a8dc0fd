"""What may leave the process in a model file or a report."""

from collections.abc import Iterable, Set
from dataclasses import replace

import numpy as np

from gaintree.errors import Notice, merged, unmerged
from gaintree.tree.column import Column, Derivation, inputs_of
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree

RARE_VALUES = "(rare values)"  # stands for the categories of too few rows to name
NEVER_SAVED = "\0"  # in place of the column that a notice quotes


def with_rare_values_unnamed(schema: Schema, tree: Tree) -> Tree:
    """The tree in which a value that has no name goes where the rare ones went in training."""
    pooled = {
        at: column.categories.index(RARE_VALUES)
        for at, column in enumerate(schema.columns)
        if RARE_VALUES in (column.categories if column.ordinal else column.categories[-1:])
    }
    if not np.isin(tree.splits.column, list(pooled)).any():
        return tree

    def unnamed(split: Split | None) -> Split | None:
        if split is None or split.column not in pooled:
            return split
        rare = pooled[split.column]
        groups = tuple(tuple(code for code in group if code != rare) for group in split.groups)
        for branch, group in enumerate(split.groups):
            if rare in group and schema.columns[split.column].ordinal:  # it keeps its place
                return replace(split, unseen=branch)
            if rare in group:  # a split on categories must still list one
                named = groups if any(groups) else split.groups
                return replace(split, groups=named, unseen=branch, saw_other=any(groups))
        return split

    return replace(
        tree, splits=Splits.of([unnamed(tree.splits[node]) for node in range(len(tree))])
    )


def without_unused_values(
    schema: Schema, tree: Tree, notices: Iterable[str]
) -> tuple[Schema, Tree, tuple[str, ...]]:
    """A model with no value of a column that its tree does not read.

    Of such a column, only the name, its label, the kind, the formula and the scores stay.

    Returns:
        The schema, the tree, and the notices that quote no such column.
    """
    used = [schema.columns[at] for at in tree.used_columns]
    shown = {None, *(column.name for column in used), *inputs_of(used)}
    columns = tuple(_unless_shown(column, shown) for column in schema.columns)
    thresholds = np.where(
        np.isin(tree.competitors.column, tree.used_columns), tree.competitors.threshold, np.nan
    )
    branches = tree.competitors.second_branch.copy()
    for node in np.flatnonzero(branches.astype(bool)).tolist():
        if branches[node].column not in tree.used_columns:
            branches[node] = branches[node]._replace(codes=())
    shown |= {schema.target.name, *inputs_of([schema.target])}
    kept = [x for x in unmerged(notices) if not isinstance(x, Notice) or x.quotes in shown]
    return (
        replace(schema, columns=columns),
        replace(
            tree,
            competitors=replace(tree.competitors, threshold=thresholds, second_branch=branches),
        ),
        merged(kept),
    )


def _unless_shown(column: Column, shown: Set[str | None]) -> Column:
    """The column without any of its values, unless it is among those that are shown."""
    if column.name in shown:
        return column
    bare = Column(column.name, column.kind, label=column.label)
    if not (derivation := column.derivation):
        return bare
    inputs = tuple(_unless_shown(each, shown) for each in derivation.inputs)
    return replace(bare, derivation=Derivation(derivation.formula, inputs))
