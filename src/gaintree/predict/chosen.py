"""Intervals for the rows that chose a tree's splits.

The search keeps a split because its branches differ, and part of that difference is luck. So a
node's figure lies further from its parent's than the truth does. Its interval is widened toward the
parent by what so large a search can find by chance, but never past the parent's own interval.
"""

from collections.abc import Callable, Sequence

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.intervals import SampleStatistic, Z
from gaintree.tree.tree import Tree

LEAST_Z = 1.5  # the least for which Student's quantile is worked out


def chosen_interval(
    tree: Tree, reached: SampleStatistic, ended: SampleStatistic
) -> tuple[Floats, Floats]:
    """A 95% interval for each of the figures `ended`, which are of all or some of a node's rows.

    `reached` has the figures of all the rows that reach each node.
    """
    if not tree.searched:
        return ended.interval()
    far_z = np.sqrt(Z**2 + _luck(tree))
    return _toward_parents(tree, reached, ended, lambda figures: figures.interval(), far_z)


def without_luck(
    tree: Tree, reached: SampleStatistic, ended: SampleStatistic
) -> tuple[Floats, Floats]:
    """The least and the greatest that each of those figures might be, but for the search.

    A figure that is much further from its parent's than luck could put it owes little to luck.
    """
    if not tree.searched:
        return ended.value, ended.value
    luck, parents = _luck(tree), tree.parent.clip(min=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.fmax(reached.variance, reached.variance[parents])
        distance = abs(reached.value - reached.value[parents]) / np.sqrt(variance / reached.rows)
        far_z = np.fmax(luck / np.fmax(np.sqrt(luck), distance), LEAST_Z)
    return _toward_parents(tree, reached, ended, lambda figures: (figures.value,) * 2, far_z)


def _toward_parents(
    tree: Tree,
    reached: SampleStatistic,
    ended: SampleStatistic,
    own_ends: Callable[[SampleStatistic], Sequence[Floats]],
    far_z: Floats,
) -> tuple[Floats, Floats]:
    """Each figure's own two ends, moved out to its parent's, by at most `far_z` standard errors."""
    ends, far = np.array(own_ends(reached)), np.array(reached.far_interval(far_z))
    for level in tree.levels[1:]:
        ends[:, level] = _widened(ends[:, level], far[:, level], ends[:, tree.parent[level]])
    if ended is not reached:
        # The rows that end at a split are set against all that reach it.
        above = np.where(tree.is_leaf, tree.parent.clip(min=0), np.arange(len(tree)))
        far = np.array(ended.far_interval(far_z))
        ends = _widened(np.array(own_ends(ended)), far, ends[:, above])
    return ends[0], ends[1]


def _widened(near: Floats, far: Floats, parent: Floats) -> Floats:
    """The near ends, moved out to the parent's, but no further than the far ones."""
    low = np.minimum(near[0], np.fmax(far[0], parent[0]))
    high = np.maximum(near[1], np.fmin(far[1], parent[1]))
    return np.array([low, high])


def _luck(tree: Tree) -> Floats:
    """For each node, the square of the standard errors by which the search may have moved it.

    The best of k tries lies about sqrt(2 ln k) of them out. A column of n rows has about ln n cuts
    that differ enough to count as tries, and the tries along a path multiply. A branch that has
    nearly all its parent's rows cannot be moved far from it.
    """
    rows, parents = tree.counts.rows.total, tree.parent.clip(min=0)
    log_tries = np.log(tree.searched * np.log(rows + np.e)) + _groupings(tree)
    share = np.minimum(rows / np.maximum(rows[parents], 1e-300), 1)
    luck = 2 * log_tries[parents] * (1 - share)
    for level in tree.levels[1:]:
        luck[level] += luck[parents[level]]
    return luck


def _groupings(tree: Tree) -> Floats:
    """For each split, the log of the ways to deal its categories to branches of such sizes.

    It is 0 if they are dealt in order, as levels are, or as a branch for each value is.
    """
    splits = tree.splits
    n_categories = np.diff(splits.route_start)
    owners = np.repeat(np.arange(len(tree)), n_categories)
    children = tree.first_child[owners] + splits.route_branches
    nats = np.log(n_categories[owners] / np.bincount(children)[children])
    out_of_order = np.isin(np.arange(len(tree)), owners[1:][np.diff(children) < 0])
    return sums(owners, nats, len(tree)) * out_of_order
