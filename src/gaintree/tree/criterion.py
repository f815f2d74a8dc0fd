"""The measures of a node's impurity."""

from enum import IntEnum

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.event_stats import EventSums
from gaintree.tree.stats import WEIGHT, ClassCounts, Moments, NodeStats


class Criterion(IntEnum):
    """A measure of impurity. Its methods take NodeStats, or a dense row of stats for each node."""

    ENTROPY = 0
    GINI = 1
    VARIANCE = 2
    ERRORS = 3
    POISSON = 4

    @property
    def words(self) -> str:
        named = {Criterion.GINI: "Gini impurity", Criterion.POISSON: "Poisson deviance"}
        return named.get(self, self.name.lower())

    @property
    def stats_type(self) -> type[NodeStats]:
        """The stats that it reads, which are those that the counting kernels make for it."""
        return {Criterion.VARIANCE: Moments, Criterion.POISSON: EventSums}.get(self, ClassCounts)

    @property
    def has_exposure(self) -> bool:
        """Whether the kernels weigh each row by an exposure, so that its weight is not its rows."""
        return self is Criterion.POISSON

    def weight(self, stats: Floats) -> Floats:
        return stats.sum(axis=1) if self.stats_type is ClassCounts else stats[:, WEIGHT]

    def impurity(self, stats: Floats | NodeStats) -> Floats:
        """Each node's impurity per unit of weight, or 0 if it is empty. Entropy is in bits."""
        if not isinstance(stats, NodeStats):
            stats = self.stats_type.from_dense(stats)
        weight = np.where(stats.total > 0, stats.total, 1)
        if self not in (Criterion.GINI, Criterion.ENTROPY):
            return self.loss(stats) / weight
        shares = stats.amounts / weight[stats.owners]
        losses = 1 - shares if self is Criterion.GINI else -np.log2(shares)
        return sums(stats.owners, shares * losses, len(stats))

    def mean_impurity(self, branches: NodeStats) -> float:
        """The impurity after a split: that of its branches, averaged by their weights."""
        return float(np.average(self.impurity(branches), weights=branches.total)) + 0.0

    def loss(self, stats: NodeStats) -> Floats:
        """Impurity times weight, which adds up over leaves."""
        if self in (Criterion.VARIANCE, Criterion.POISSON):
            return stats.deviance
        if self is Criterion.ERRORS:
            return stats.total - stats.largest
        return self.impurity(stats) * stats.total
