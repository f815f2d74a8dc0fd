"""The range within which each node's value keeps a tree monotone."""

from itertools import pairwise

import numpy as np

from gaintree.counts.settings import Search
from gaintree.support.arrays import Floats, offsets, spans
from gaintree.tree.split import Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


def child_bounds(bounds: Floats, splits: Splits, stats: NodeStats, search: Search) -> Floats:
    """The bounds of some nodes' children, from the nodes' own bounds and the children's stats.

    Across a monotone cut, neither side may pass the midpoint of the two sides' values.

    Returns:
        An array of 2 × children: the lower bounds, and then the upper.
    """
    bounds = np.repeat(bounds, splits.n_branches, axis=1)
    values = stats.mean
    directions = np.array([*search.directions, 0])[splits.column]
    # A side with only blanks has no place in the column's order.
    n_ranges = np.diff(splits.cut_start) + 1
    if len(grouped := np.flatnonzero(np.diff(splits.route_start))):
        last_branches = np.maximum.reduceat(splits.route_branches, splits.route_start[grouped])
        n_ranges[grouped] = last_branches + 1
    n_cuts = (n_ranges - 1) * (directions != 0)
    left = spans(offsets(splits.n_branches)[:-1], n_cuts)  # the child on the left of each cut
    rising = np.repeat(directions > 0, n_cuts)
    middle = (values[left] + values[left + 1]) / 2
    np.minimum.at(bounds[1], left + ~rising, middle)
    np.maximum.at(bounds[0], left + rising, middle)
    return bounds


def monotone_bounds(tree: Tree, search: Search) -> Floats:
    """The lower and the upper bound of every node of a tree, as two rows."""
    bounds = np.tile([[-np.inf], [np.inf]], len(tree))
    for level, below in pairwise(tree.levels):
        nodes = np.arange(level.start, level.stop)
        splits = tree.splits.take(nodes, ~tree.is_leaf[nodes])
        stats = tree.counts.weighted.take(np.arange(below.start, below.stop))
        bounds[:, below] = child_bounds(bounds[:, level], splits, stats, search)
    return bounds
