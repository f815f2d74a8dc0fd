"""How many leaves the data supports, and how many of those are worth reading."""

from typing import NamedTuple

import numpy as np

from gaintree.support.arrays import Floats, Ints
from gaintree.tree.criterion import Criterion, squared_loss
from gaintree.tree.tree import Tree

A_BIT = 2 * np.log(2)  # of squared error, in variances of normal noise
CLASS_BITS = 1.5  # for each class past the second: about twice what it lets a split gain by chance
SHAPE = 1


def charges(tree: Tree, n_values: Ints, ordered, row_weight: float) -> Floats:
    """For each two-way split, the fall in squared error that chance could have given it.

    That is the bits that it takes to state the split, each at the worth of the bits that it
    explains. So a split stands above its charge exactly if it explains more bits than it takes.
    """
    splits, rows = tree.splits, tree.weight / row_weight
    cuts = np.minimum(n_values[splits.column], rows) - 1
    groups = np.diff(splits.route_start) + splits.saw_blank - 1
    bits = np.where(ordered[splits.column], np.log2(np.maximum(cuts, 1)), groups)
    bits += np.log2(len(n_values)) + SHAPE
    loss = squared_loss(tree.stats)
    if tree.regression:
        return A_BIT * bits * loss / rows * ~tree.is_leaf
    bits += CLASS_BITS * (tree.stats.n_present - 2)
    explained = tree.falls(Criterion.ENTROPY.loss(tree.stats)) / row_weight
    some = explained > 1e-6
    worth = np.where(some, tree.falls(loss) / np.where(some, explained, 1), A_BIT * loss / rows)
    return bits * worth * ~tree.is_leaf


def charged_loss(tree: Tree, costs: Floats) -> Floats:
    """Each node's squared error as a leaf, with its share of the costs of the splits above it."""
    shares = np.zeros(len(tree))
    for level in tree.levels[1:]:
        shares[level] = (shares + costs)[tree.parent[level]] / 2
    return squared_loss(tree.stats) + shares
