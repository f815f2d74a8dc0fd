"""What a tree's squared error is likely to be on new rows, and the pruning that follows from it.

Each split is charged the fall in squared error that chance could have given it.
"""

from dataclasses import dataclass

import numpy as np

from gaintree.counts.binning import MAX_BINS
from gaintree.counts.settings import SLACK
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import cheapest_pruning, is_forced, pruning_path
from gaintree.learners.compact import tuning
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.tree.criterion import Criterion
from gaintree.tree.monotone import held_monotone
from gaintree.tree.tree import Tree

A_BIT = 2 * np.log(2)  # of squared error, in variances of normal noise
ROUNDING = 1e-12  # of the root's squared error
MEASURE = "charged squared error"
RULE = (
    "A node's figure is its squared error as a leaf, and its share of the charges for the splits "
    "above it. A split's charge is the fall in squared error that chance could have given it."
)


@dataclass(frozen=True, eq=False)
class Charges:
    """For two-way trees."""

    n_values: Ints  # of each column, as far as the search tells them apart
    ordered: Flags
    row_weight: float  # the weight that holds one row's evidence
    min_leaf: float
    strictness: float = 1.0  # at 1, a split pays exactly if it explains more bits than it takes

    @property
    def column_bits(self) -> float:
        """What it takes to say that there is a split, and on which column."""
        return float(np.log2(len(self.n_values))) + tuning.SHAPE_BITS

    def of_splits(self, tree: Tree) -> Floats:
        """The bits that it takes to state each split, at the worth of those that it explains."""
        splits, loss = tree.splits, tree.stats.squared_error
        rows, falls = np.maximum(tree.weight / self.row_weight, 1), tree.falls(loss)
        cuts = np.maximum(np.minimum(self.n_values[splits.column], rows) - 1, 1)
        groups = np.diff(splits.route_start) + splits.saw_blank - 1
        bits = np.where(self.ordered[splits.column], np.log2(cuts), groups)
        wide = np.maximum(bits - np.log2(MAX_BINS), 0)  # paid in full, however little the noise
        bits += self.column_bits - wide
        if not tree.target.categories:
            left = (1 - falls / np.where(loss > 0, loss, 1)).clip(1 / np.maximum(rows, 2), 1)
            explained = -np.maximum(rows - 2, SLACK**0.5) / 2 * np.log2(left)
        else:
            bits += tuning.CLASS_BITS * (tree.stats.n_present - 2)
            explained = tree.falls(Criterion.ENTROPY.loss(tree.stats)) / self.row_weight
        worth = np.divide(falls, explained, A_BIT * loss / rows, where=explained > SLACK)
        return (self.strictness * bits + wide) * worth * ~tree.is_leaf

    def loss(self, tree: Tree) -> Floats:
        """Each node's squared error as a leaf, with its share of the charges above it."""
        charges, shares = self.of_splits(tree), np.zeros(len(tree))
        for level in tree.levels[1:]:
            parents = tree.parent[level]
            shares[level] = (shares[parents] + charges[parents]) / 2
        return tree.stats.squared_error + _bending(tree) + shares

    def total(self, tree: Tree) -> float:
        return float(self.loss(tree)[tree.is_leaf].sum())

    def pruned(
        self,
        tree: Tree,
        most_leaves: int | None = None,
        needed: Flags | None = None,
        job: Job | None = None,
    ) -> Tree:
        """The subtree of least loss that keeps the `needed` splits. A `job` records the working."""
        loss = self.loss(tree)
        priced = np.where(is_forced(tree) if needed is None else needed, np.inf, loss)
        kept = self.kept(tree, priced)
        if most_leaves is not None and kept.sum() >= most_leaves:
            nodes = np.flatnonzero(np.append(True, kept[tree.parent[1:]]))
            path = pruning_path(tree.pruned(kept), priced[nodes], most_leaves)
            kept[nodes] = path.kept(most_leaves)
        return job.pruned(tree, kept, loss, MEASURE, RULE) if job else tree.pruned(kept)

    def kept(self, tree: Tree, loss: Floats) -> Flags:
        """The splits of the subtree of least loss whose leaves have enough rows."""
        small = tree.rows.total[1:] < self.min_leaf - SLACK
        allowed = sums(tree.parent[1:], small.astype(float), len(tree)) == 0
        kept = cheapest_pruning(tree, loss, ROUNDING * tree.stats.squared_error[0], allowed)
        for level in tree.levels[1:]:
            kept[level] &= kept[tree.parent[level]]
        return kept


def training_loss(tree: Tree) -> float:
    return float(tree.stats.squared_error[tree.is_leaf].sum())


def is_exact(tree: Tree) -> bool:
    return not tree.stats.mixed[tree.is_leaf].any()


def _bending(tree: Tree) -> Floats | float:
    """The squared error that is added by holding the estimates monotone."""
    if not tree.estimation.monotone:
        return 0.0
    if not tree.target.categories:
        return tree.weight * (held_monotone(tree, tree.stats.mean) - tree.stats.mean) ** 2
    rates = tree.stats.of_class(1) / np.where(tree.weight > 0, tree.weight, 1)
    return 2 * tree.weight * (held_monotone(tree, rates) - rates) ** 2
