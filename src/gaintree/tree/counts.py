"""The one record of what the rows at each node add up to."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from gaintree.support.arrays import Ints
from gaintree.tree.distributions import Distributions
from gaintree.tree.stats import NodeStats


@dataclass(frozen=True, eq=False)
class Counts:
    """Some rows added up at each of many nodes, once under each weighting that they have.

    Attributes:
        rows: The real rows, whatever their weights.
        by_weight: The rows by the option `weights` alone, if it was given. Read it as `population`.
        by_square: The rows by the squares of `weights`, which give the effective sample size.
        by_learner: The rows by `weights` and `class_weight` together, if either was given. Read it
            as `weighted`.
        unshared: If some row with a blank is shared among branches, the counts in which each such
            row stays whole, and stops at the split that first shares it.
        by_group: If some training rows are in groups, the rows by their `weights` times those of
            their whole group. It takes the place of `by_square`: read them as `squares`.
        scores: For amounts, the same counts of the training rows' normal scores, if the rows were
            few enough to rank. The test of a split takes them in place of the amounts.
        distributions: For amounts, how the `population` is spread. They do not add up as the others
            do, so only `take` and `pooled` keep them.
    """

    rows: NodeStats
    by_weight: NodeStats | None = None
    by_square: NodeStats | None = None
    by_learner: NodeStats | None = None
    unshared: "Counts | None" = None
    by_group: NodeStats | None = None
    scores: "Counts | None" = None
    distributions: Distributions | None = None

    @staticmethod
    def from_population_sums(sums: Sequence[NodeStats]) -> "Counts":
        """The counts made of real rows and, if they are given, weights and squared weights."""
        rows, by_weight, by_square = [*sums, None, None][:3]
        assert rows is not None
        return Counts(rows, by_weight, by_square)

    @property
    def population(self) -> NodeStats:
        """The rows as people read them: every rate, mean and share is made of these."""
        return self.by_weight or self.rows

    @property
    def weighted(self) -> NodeStats:
        """The rows as the learner weighed them: the gains and the answers are made of these."""
        return self.by_learner or self.rows

    @property
    def squares(self) -> NodeStats | None:
        """What gives the `population` its effective sample size, if that is not its rows."""
        return self.by_group or self.by_square

    @property
    def has_row_weights(self) -> bool:
        """Whether the `population` differs from the real rows."""
        return self.by_weight is not None

    @property
    def is_weighted(self) -> bool:
        """Whether the learner weighed the rows, by `weights` or by `class_weight`."""
        return self.by_learner is not None

    @property
    def has_class_weights(self) -> bool:
        """Whether the learner saw other shares of the classes than the population has."""
        return self.is_weighted and not np.allclose(self.weighted[0], self.population[0])

    @property
    def has_uneven_weights(self) -> bool:
        """Whether the rows at the first node differ in their `weights`."""
        if self.by_weight is None or self.by_square is None:
            return self.has_row_weights
        weight = float(self.by_weight.total[0])
        effective_rows = weight * (weight / float(self.by_square.total[0]))
        return effective_rows < float(self.rows.total[0]) * (1 - 1e-12)

    @property
    def population_sums(self) -> list[NodeStats]:
        """The real rows and then, if they were counted, their weights and their squared weights."""
        return [stats for stats in (self.rows, self.by_weight, self.by_square) if stats is not None]

    def each(self, change: Callable[[NodeStats], NodeStats]) -> "Counts":
        """The counts with one change made under every weighting, such as adding them up a tree."""
        weightings = self.by_weight, self.by_square, self.by_learner, self.by_group
        by_weight, by_square, by_learner, by_group = (
            stats and change(stats) for stats in weightings
        )
        unshared, scores = (own and own.each(change) for own in (self.unshared, self.scores))
        return Counts(
            change(self.rows), by_weight, by_square, by_learner, unshared, by_group, scores
        )

    def take(self, nodes: Ints) -> "Counts":
        taken = self.each(lambda stats: stats.take(nodes))
        return replace(taken, distributions=self.distributions and self.distributions.take(nodes))

    def pooled(self, groups: Ints, n_groups: int) -> "Counts":
        """The rows of all the nodes in each group together."""
        pooled = self.each(lambda stats: stats.pooled(groups, n_groups))
        if self.distributions is None:
            return pooled
        distributions = self.distributions.pooled(groups, n_groups, self.population.total)
        return replace(pooled, distributions=distributions)

    def scaled(self, factor: float) -> "Counts":
        """The counts with every row's `weights` multiplied by a factor."""
        return replace(
            self,
            by_weight=self.by_weight and self.by_weight.scaled(factor),
            by_square=self.by_square and self.by_square.scaled(factor**2),
            unshared=self.unshared and self.unshared.scaled(factor),
        )

    def in_groups_of(self, size: float) -> "Counts":
        """The counts if every row is in a group of this size."""
        unshared = self.unshared and self.unshared.in_groups_of(size)
        return replace(self, by_group=(self.by_square or self.rows).scaled(size), unshared=unshared)

    def with_real_rows(self, rows: NodeStats) -> "Counts":
        """The weighted sums that growth has kept, with the real rows that they stand for."""
        return Counts(rows, by_learner=self.weighted)

    def without_population(self) -> "Counts":
        """The counts with only what growth keeps: the real rows, and the learner's weights."""
        return Counts(self.rows, by_learner=self.by_learner)

    def __add__(self, other: "Counts") -> "Counts":
        """The two sets of rows added together at each node."""
        return _combined([self, other], lambda parts: reduce(operator.add, parts))

    @staticmethod
    def joined(parts: Sequence["Counts"]) -> "Counts":
        """One record with the nodes of all the parts, end to end."""
        return _combined(parts, NodeStats.joined)


def _combined(parts: Sequence[Counts], combine: Callable[[list[NodeStats]], NodeStats]) -> Counts:
    """Several counts as one, combined under each weighting. None of them may have `unshared`."""

    def if_all_have(weightings: list[NodeStats | None]) -> NodeStats | None:
        present = [stats for stats in weightings if stats is not None]
        return combine(present) if len(present) == len(parts) else None

    # One batch of a weighted table may happen to have no weight but 1.
    any_weighted = any(part.is_weighted for part in parts)
    return Counts(
        combine([part.rows for part in parts]),
        if_all_have([part.by_weight for part in parts]),
        if_all_have([part.by_square for part in parts]),
        combine([part.weighted for part in parts]) if any_weighted else None,
    )
