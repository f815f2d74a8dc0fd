"""Allows for selection bias in the figures of the rows that chose a tree's splits.

The search keeps a split because its branches differ, and part of that difference is noise. So a
node's figure lies further from its parent's than the truth does. Its interval is widened toward the
parent by what so large a search can find by chance, but never past the parent's own interval.
"""

from collections.abc import Callable, Sequence

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.intervals import SampleStatistic, Z
from gaintree.tree.significance import TINY
from gaintree.tree.tree import Tree

FADING = 0.4  # the power by which the bias fades with evidence; intervals then hold about 95%
LEAST_Z = 1.5  # the least for which Student's quantile is worked out


def widened_interval(
    tree: Tree, reached: SampleStatistic, ended: SampleStatistic
) -> tuple[Floats, Floats]:
    """A 95% interval for each node's figure, which allows for the search.

    Args:
        reached: The figures of all the rows that reach each node: one each, or a row of them.
        ended: The figures to give intervals for. They are of all or some of those rows.

    Returns:
        The low end and the high end at each node.
    """
    if not tree.searched:
        return ended.interval()
    wide_z = np.sqrt(Z**2 + _search_bias(tree))
    if reached.value.ndim > 1:
        wide_z = wide_z[:, None]
    return _toward_parents(tree, reached, ended, lambda figures: figures.interval(), wide_z)


def unbiased_range(
    tree: Tree, reached: SampleStatistic, ended: SampleStatistic
) -> tuple[Floats, Floats]:
    """The range in which each figure might have been without selection bias.

    A figure that is much further from its parent's than the search could put it has little bias.

    Args:
        reached: The figures of all the rows that reach each node.
        ended: The figures to give ranges for. They are of all or some of those rows.

    Returns:
        The least value and the greatest at each node.
    """
    if not tree.searched:
        return ended.value, ended.value
    bias, parents = _search_bias(tree), tree.parent.clip(min=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.fmax(reached.variance, reached.variance[parents])
        distance = abs(reached.value - reached.value[parents]) / np.sqrt(variance / reached.rows)
        wide_z = np.fmax(bias / np.fmax(np.sqrt(bias), distance), LEAST_Z)
    return _toward_parents(tree, reached, ended, lambda figures: (figures.value,) * 2, wide_z)


def _toward_parents(
    tree: Tree,
    reached: SampleStatistic,
    ended: SampleStatistic,
    own_ends: Callable[[SampleStatistic], Sequence[Floats]],
    wide_z: Floats,
) -> tuple[Floats, Floats]:
    """Each figure's two ends, moved out to its parent's by at most `wide_z` standard errors."""
    ends, wide = np.array(own_ends(reached)), np.array(reached.wide_interval(wide_z))
    for level in tree.levels[1:]:
        ends[:, level] = _widened(ends[:, level], wide[:, level], ends[:, tree.parent[level]])
    if ended is reached:
        return ends[0], ends[1]
    if (ended.rows == reached.rows * tree.is_leaf).all():  # as is usual, every row ends at a leaf
        ends[:, ~tree.is_leaf] = np.nan
    else:
        # The rows that end at a split are set against all that reach it.
        above = np.where(tree.is_leaf, tree.parent.clip(min=0), np.arange(len(tree)))
        wide = np.array(ended.wide_interval(wide_z))
        ends = _widened(np.array(own_ends(ended)), wide, ends[:, above])
    return ends[0], ends[1]


def _widened(own: Floats, wide: Floats, parent: Floats) -> Floats:
    """A figure's own ends, moved out to the parent's but not past the wide ones. All are 2 × n."""
    low = np.minimum(own[0], np.fmax(wide[0], parent[0]))
    high = np.maximum(own[1], np.fmin(wide[1], parent[1]))
    return np.array([low, high])


def _search_bias(tree: Tree) -> Floats:
    """For each node, the square of the standard errors by which the search may have moved it.

    The best of k tries lies about sqrt(2 ln k) of them out. A column of n rows has about ln n cuts
    that differ enough to count as tries, and the tries along a path multiply. A branch that has
    nearly all its parent's rows cannot be moved far from it, and a split that shows far more than
    those tries could was not chosen by luck.
    """
    rows, parents = tree.counts.rows.total, tree.parent.clip(min=0)
    log_tries = np.log(tree.searched * np.log(rows + np.e)) + _log_groupings(tree)
    surprise = -tree.log_p_alone
    log_tries *= np.minimum(log_tries / surprise.clip(TINY), 1) ** FADING
    share = np.minimum(rows / np.maximum(rows[parents], 1e-300), 1)
    bias = 2 * log_tries[parents] * (1 - share)
    for level in tree.levels[1:]:
        bias[level] += bias[parents[level]]
    return bias


def _log_groupings(tree: Tree) -> Floats:
    """For each split, the log of the ways to deal its categories to branches of such sizes.

    It is 0 if they are dealt in order, as levels are, or as a branch for each value is.
    """
    splits = tree.splits
    n_categories = np.diff(splits.route_start)
    owners = np.repeat(np.arange(len(tree)), n_categories)
    children = tree.first_child[owners] + splits.route_branches
    nats = np.log(n_categories[owners] / np.bincount(children)[children])
    out_of_order = sums(owners[1:][np.diff(children) < 0], None, len(tree)) > 0
    return sums(owners, nats, len(tree)) * out_of_order
