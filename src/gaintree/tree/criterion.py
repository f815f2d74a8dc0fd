"""How mixed a node's rows are."""

from enum import IntEnum

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.stats import WEIGHT, ClassCounts, Moments, NodeStats


class Criterion(IntEnum):  # the first three are as in criteria.pxd
    """Its methods take NodeStats, or the dense rows that a batch of open nodes has."""

    ENTROPY = 0
    GINI = 1
    VARIANCE = 2
    ERRORS = 3

    @property
    def words(self) -> str:
        return "Gini impurity" if self is Criterion.GINI else self.name.lower()

    @property
    def stats_type(self) -> type[NodeStats]:
        """The stats that it reads, which are those that the counting kernels make for it."""
        return Moments if self is Criterion.VARIANCE else ClassCounts

    def weight(self, stats: Floats) -> Floats:
        return stats[:, WEIGHT] if self is Criterion.VARIANCE else stats.sum(axis=1)

    def impurity(self, stats: Floats | NodeStats) -> Floats:
        """Per unit of weight, and 0 for an empty node. Entropy is in bits."""
        if not isinstance(stats, NodeStats):
            stats = self.stats_type.from_dense(stats)
        weight = np.where(stats.total > 0, stats.total, 1)
        if self in (Criterion.VARIANCE, Criterion.ERRORS):
            return self.loss(stats) / weight
        shares = stats.amounts / weight[stats.owners]
        surprise = 1 - shares if self is Criterion.GINI else -np.log2(shares)
        return sums(stats.owners, shares * surprise, len(stats))

    def loss(self, stats: NodeStats) -> Floats:
        """Impurity times weight, which adds up over leaves."""
        if self is Criterion.VARIANCE:
            return stats.squared_error
        if self is Criterion.ERRORS:
            return stats.total - stats.largest
        return self.impurity(stats) * stats.total
