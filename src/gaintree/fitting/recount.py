"""Counts a table's rows at every node of a two-way tree that may have been grown on others."""

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.predict.batch import walker_for
from gaintree.predict.rows_kernel import Rows
from gaintree.support.arrays import Floats, Ints, sums
from gaintree.table.table import Table
from gaintree.tree.tree import Tree


def leaves_reached(tree: Tree, table: Table) -> Ints:
    used = np.unique(tree.splits.column[~tree.is_leaf]).tolist()
    columns = []
    for index in used:
        column = table.schema.columns[index]
        own_codes = np.arange(BLANK, len(column.categories), dtype=np.int32)
        columns.append((table.columns[index], None if column.numeric else own_codes))
    leaves = np.empty(len(table), np.intp)
    walker_for(table.schema, tree, used).walk(Rows(columns), 0, leaves)
    return leaves


def summed_upward(tree: Tree, at_leaves: Floats) -> Floats:
    """Rows of numbers, one for each node, with every inner node's the sum of its two children's."""
    totals = at_leaves.copy()
    for level in reversed(tree.levels[:-1]):
        inner = level.start + np.flatnonzero(~tree.is_leaf[level])
        left = tree.first_child[inner]
        totals[inner] = totals[left] + totals[left + 1]
    return totals


def recounted(tree: Tree, table: Table, leaves: Ints | None = None) -> Floats:
    """The table's stats at each node. A node that no row reaches has a weight of 0."""
    leaves = leaves_reached(tree, table) if leaves is None else leaves
    weights = np.ones(len(table)) if table.weights is None else table.weights
    if not tree.regression:
        n_classes = tree.stats.shape[1]
        counts = sums(leaves * n_classes + table.target, weights, tree.stats.size)
        return summed_upward(tree, counts.reshape(-1, n_classes))

    origin = np.zeros(len(tree))
    origin[leaves] = table.target
    offsets = table.target - origin[leaves]
    weight = np.bincount(leaves, weights, len(tree))
    shift = np.bincount(leaves, weights * offsets, len(tree)) / np.where(weight > 0, weight, 1)
    error = np.bincount(leaves, weights * (offsets - shift[leaves]) ** 2, len(tree))
    stats = np.column_stack([weight, origin + shift, error])
    for level in reversed(tree.levels[:-1]):
        inner = level.start + np.flatnonzero(~tree.is_leaf[level])
        stats[inner] = pooled(stats[tree.first_child[inner]], stats[tree.first_child[inner] + 1])
    return stats


def pooled(first: Floats, second: Floats) -> Floats:
    """The regression stats of two sets of rows together."""
    (weight, mean, error), (other_weight, other_mean, other_error) = first.T, second.T
    total = weight + other_weight
    share = other_weight / np.where(total > 0, total, 1)
    mean = np.where(weight > 0, mean, other_mean)
    apart = other_mean - mean
    between = apart * apart * weight * share
    return np.array([total, mean + apart * share, error + other_error + between]).T
