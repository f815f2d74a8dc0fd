"""The strength of each split, which decides what a folded tree shows first."""

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.tree import Tree


def split_strengths(tree: Tree) -> Floats:
    """For each split, the fall in the tree's deviance for each leaf that it adds. 0 at a leaf.

    A split that does little alone is judged together with the stronger ones below it.
    """
    falls = np.maximum(tree.falls(tree.counts.weighted.deviance), 0)
    added = np.maximum(tree.splits.n_branches - 1.0, 1)
    for level in reversed(tree.levels[1:]):
        parents = tree.parent[level]
        helps = falls[level] / added[level] > falls[parents] / added[parents]
        first, last = parents[0], parents[-1] + 1
        for amounts in (falls, added):
            amounts[first:last] += sums(parents - first, amounts[level] * helps, last - first)
    return falls / added
