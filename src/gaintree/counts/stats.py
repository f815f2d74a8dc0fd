"""What a row of `Tree.stats` says about a node: its weight and its impurity."""

from enum import IntEnum

import numpy as np

from gaintree.support.arrays import Flags, Floats, sums
from gaintree.table.table import Table
from gaintree.tree.tree import SQUARED_ERROR, WEIGHT


class Criterion(IntEnum):  # as in criteria.pxd
    ENTROPY = 0
    GINI = 1
    VARIANCE = 2

    def weight(self, stats: Floats) -> Floats:
        return stats[:, WEIGHT] if self is Criterion.VARIANCE else stats.sum(axis=1)

    def is_mixed(self, stats: Floats) -> Flags:
        if self is Criterion.VARIANCE:
            return stats[:, SQUARED_ERROR] > 0
        return (stats > 0).sum(axis=1) > 1

    def impurity(self, stats: Floats) -> Floats:
        """Per unit of weight, and 0 for an empty node. Entropy is in bits."""
        weight = self.weight(stats)
        weight = np.where(weight > 0, weight, 1)
        if self is Criterion.VARIANCE:
            return stats[:, SQUARED_ERROR] / weight
        nodes, labels = np.nonzero(stats)
        shares = stats[nodes, labels] / weight[nodes]
        surprise = 1 - shares if self is Criterion.GINI else -np.log2(shares)
        return sums(nodes, shares * surprise, len(stats))


def stats_of(target: np.ndarray, weights: Floats | None, n_classes: int) -> Floats:
    """The stats of some rows, as one node. `n_classes` is 0 for regression."""
    if n_classes:
        return sums(target, weights, n_classes)
    if not len(target):
        return np.zeros(3)
    offsets = target - target[0]  # so that a large offset costs no precision
    mean = np.average(offsets, weights=weights)
    weight = len(target) if weights is None else weights.sum()
    variance = np.average((offsets - mean) ** 2, weights=weights)
    return np.array([weight, target[0] + mean, weight * variance])


def root_stats(table: Table) -> Floats:
    return stats_of(table.target, table.weights, len(table.schema.classes))[None]
