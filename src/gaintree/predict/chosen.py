"""Intervals for the rows that chose a tree's splits.

The search keeps a split because its branches differ, and part of that difference is luck. So a
node's figure lies further from its parent's than the truth does. Its interval is widened toward the
parent by what so large a search can find by chance, but never past the parent's own interval.
"""

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.targets.intervals import Measured, Z
from gaintree.tree.tree import Tree

# Both were set by simulation, so that about 95% of the intervals hold the truth.
INHERITED = (
    0.35  # a node keeps its parent's luck times this power of its share of the parent's rows
)
PER_GROUPING = 1.5  # the luck for each nat that it takes to say how categories were grouped


def chosen_interval(
    tree: Tree, reached: Measured, ended: Measured, z: float = Z
) -> tuple[Floats, Floats]:
    """An interval for each of the figures `ended`, which are of all or some of a node's rows.

    `reached` has the figures of all the rows that reach each node.
    """
    if not tree.searched:
        return ended.interval(z)
    far_z = np.sqrt(z**2 + _luck(tree))
    near, far = np.array(reached.interval(z)), np.array(reached.far_interval(far_z))
    ends = near.copy()
    for level in tree.levels[1:]:
        ends[:, level] = _widened(near[:, level], far[:, level], ends[:, tree.parent[level]])
    if ended is not reached:
        # The rows that end at a split are set against all that reach it.
        above = np.where(tree.is_leaf, tree.parent.clip(min=0), np.arange(len(tree)))
        ends = _widened(
            np.array(ended.interval(z)), np.array(ended.far_interval(far_z)), ends[:, above]
        )
    return ends[0], ends[1]


def _widened(near: Floats, far: Floats, parent: Floats) -> Floats:
    """The near ends, moved out to the parent's, but no further than the far ones."""
    low = np.minimum(near[0], np.fmax(far[0], parent[0]))
    high = np.maximum(near[1], np.fmin(far[1], parent[1]))
    return np.array([low, high])


def _luck(tree: Tree) -> Floats:
    """For each node, the square of the standard errors by which the search may have moved it.

    The best of k tries lies about sqrt(2 ln k) of them out. A column of n rows has about ln n cuts
    that differ enough to count as tries.
    """
    rows = tree.rows.total
    of_split = 2 * np.log(tree.searched * np.log(rows + np.e)) + PER_GROUPING * _groupings(tree)
    luck = np.zeros(len(tree))
    for level in tree.levels[1:]:
        parents = tree.parent[level]
        share = rows[level] / np.maximum(rows[parents], 1e-300)
        luck[level] = luck[parents] * share**INHERITED + of_split[parents] * (1 - share)
    return luck.clip(min=0)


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
