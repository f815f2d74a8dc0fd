"""Lists what a pruning did at each split, in the order in which one would do it by hand."""

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep


def verdicts_upward(tree: Tree, kept: Flags, loss: Floats) -> list[PruningStep]:
    """A verdict on each split, from the bottom up, against what is left below it."""
    kept = kept & ~tree.is_leaf
    left, as_split = loss.copy(), loss.copy()
    for level in reversed(tree.levels[:-1]):
        as_split[level] = tree.sum_of_children(left, level)
        left[level] = np.where(kept[level], as_split[level], loss[level])
    last_below = tree.numbers + tree.sum_upward(np.ones(len(tree)))
    order = np.lexsort([-tree.depths, last_below])
    return _listed(order[~tree.is_leaf[order]], kept, loss, as_split)


def verdicts_downward(tree: Tree, kept: Flags, loss: Floats) -> list[PruningStep]:
    """A verdict on each split that is reached from the top, against its branches as leaves."""
    reached = np.ones(len(tree), bool)
    for level in tree.levels[1:]:
        reached[level] = (reached & kept)[tree.parent[level]]
    order = np.argsort(tree.numbers)
    return _listed(order[(reached & ~tree.is_leaf)[order]], kept, loss, loss - tree.falls(loss))


def _listed(nodes: Ints, kept: Flags, as_leaf: Floats, as_split: Floats) -> list[PruningStep]:
    return [
        PruningStep(
            node,
            as_leaf[node],
            as_split[node],
            PruningOutcome.KEPT if kept[node] else PruningOutcome.CUT,
        )
        for node in nodes.tolist()
    ]
