"""What a leaf must earn: a price in errors that grows with the noise in the table."""

from typing import NamedTuple

import numpy as np

from gaintree.fitting.error_pruning import (
    SIMPLER_WINS_WITHIN,
    cheapest_pruning,
    estimated_errors,
    training_errors,
)
from gaintree.learners.compact.scoring import bits_charged
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.tree import Tree

# A split that saves no bits may be noise. It gets the benefit of the doubt only at a node of few
# errors, and only if the table surely has a pattern or its labels hold too few bits to tell.
AMPLE_ERRORS, SURE_BITS, AMPLE_BITS = 100, 10, 60
DOUBT = 3  # multiplies the price of a leaf where the whole tree saves no bits
SHAPE_BITS = 2  # a split adds two nodes, each a leaf or not
CLASS_BITS = 1.5  # for each class past the second: about twice what it lets a split gain by chance
FINDING_BITS = 10  # what a finding must save beyond the cost of stating it
FINDING_OF_ENTROPY = 0.02
FINDING_OF_EXPLAINED = 0.25
NOISE_PRICE = 20
TYPICAL_ROWS = 500


class Pruning(NamedTuple):
    tree: Tree
    error_scale: float  # rises with a lightly pruned tree's errors, and falls with its leaves
    finding_bits: float  # what a split must explain to be shown although it changes no answer


def prune_classes(tree: Tree, n_columns: int, price: float) -> Pruning:
    """A leaf costs its estimated errors, and `price` times the error scale."""
    bits = Criterion.ENTROPY.impurity(tree.stats) * tree.weight
    errors = Criterion.ERRORS.loss(tree.stats)
    saved = _bits_saved(tree, n_columns)
    estimate = estimated_errors(tree.weight, errors)
    saving = _best_saving(tree, saved)
    splittable = saving > 0
    if saving[0] > SURE_BITS or bits[0] < AMPLE_BITS:
        splittable |= errors < AMPLE_ERRORS

    light = tree.pruned(cheapest_pruning(tree, estimate, SIMPLER_WINS_WITHIN, splittable))
    left = float(training_errors(light.stats[light.is_leaf]).sum())
    scale = float(np.cbrt((left + 1) / np.sqrt(light.n_leaves)))
    scale *= 1 if saving[0] > 0 else DOUBT
    kept = cheapest_pruning(tree, estimate + price * scale, TIE, splittable)

    explained = bits[0] - entropy_left(tree.pruned(kept))
    bar = max(FINDING_OF_ENTROPY * bits[0], FINDING_OF_EXPLAINED * explained, FINDING_BITS)
    # A subtree that was pruned whole must not come back with a finding's ancestors.
    for level in tree.levels[1:]:
        kept[level] &= kept[tree.parent[level]]
    kept |= with_ancestors(tree, (saved > FINDING_BITS) & (bits_explained(tree) > bar))
    return Pruning(tree.pruned(kept), scale, bar)


def entropy_left(tree: Tree) -> float:
    leaves = tree.stats[tree.is_leaf]
    return float(Criterion.ENTROPY.impurity(leaves) @ leaves.sum(axis=1))


def bits_explained(tree: Tree) -> Floats:
    """By each split alone."""
    bits = Criterion.ENTROPY.impurity(tree.stats) * tree.weight
    return np.where(tree.is_leaf, 0, bits - np.bincount(tree.parent[1:], bits[1:], len(tree)))


def with_ancestors(tree: Tree, nodes: Flags) -> Flags:
    nodes = nodes.copy()
    for level in reversed(tree.levels[1:]):
        nodes[tree.parent[level][nodes[level]]] = True
    return nodes


def _bits_saved(tree: Tree, n_columns: int) -> Floats:
    """What each split explains, less the cost of saying that there is one, and which it is."""
    if len(tree) == 1:
        return np.zeros(1)
    more_classes = tree.stats.n_present - 2
    cost = bits_charged(tree) + np.log2(n_columns) + SHAPE_BITS + CLASS_BITS * more_classes
    return np.where(tree.is_leaf, 0, bits_explained(tree) - cost)


def _best_saving(tree: Tree, saved: Floats) -> Floats:
    """The most bits that any pruning of each subtree saves. Noise saves none."""
    best = np.zeros(len(tree))
    for level in reversed(tree.levels[:-1]):
        best[level] = np.maximum(saved[level] + tree.sum_of_children(best, level), 0)
    return best


def size_factor(weight: float) -> float:
    """More rows make a finer tree significant, but not worth reading, so a leaf's price rises."""
    return float((weight / TYPICAL_ROWS) ** 0.25)


def prune_means(tree: Tree, price: float) -> Tree:
    """A leaf costs its squared error, and `price` times the noise and the size factor."""
    errors = tree.stats.squared_error
    factor = size_factor(tree.weight[0])
    noise, n_leaves = errors[0] / tree.weight[0], 0
    # The noise is what a severely pruned tree leaves, and that pruning depends on the noise.
    while True:
        severe = tree.pruned(cheapest_pruning(tree, errors + NOISE_PRICE * factor * noise))
        if severe.n_leaves <= n_leaves:
            return tree.pruned(cheapest_pruning(tree, errors + price * factor * noise))
        n_leaves = severe.n_leaves
        left = severe.stats.squared_error[severe.is_leaf].sum()
        noise = left / max(tree.weight[0] - n_leaves, 1)


def is_forced(tree: Tree) -> Flags:
    return tree.reasons == Reason.FORCED
