"""The rows at each node, counted as the figures that people read need them."""

from collections.abc import Callable
from typing import NamedTuple

from gaintree.tree.stats import NodeStats


class Census(NamedTuple):
    """The same rows, counted in up to three ways. Class weights play no part in any."""

    rows: NodeStats  # real rows
    by_weight: NodeStats | None = None  # by the option `weights`, if it was given
    by_square: NodeStats | None = None  # by their squares; an old model file did not keep these

    @property
    def weighted(self) -> bool:
        return self.by_weight is not None

    @property
    def is_uneven(self) -> bool:
        """Whether the rows at the first node differ in weight."""
        if self.by_weight is None or self.by_square is None:
            return self.weighted
        rows, weight, square = (float(stats.total[0]) for stats in filter(None, self))
        return weight * (weight / square) < rows * (1 - 1e-12)

    @property
    def population(self) -> NodeStats:
        """What every rate, mean and share is made of."""
        return self.by_weight or self.rows

    def each(self, change: Callable[[NodeStats], NodeStats]) -> "Census":
        """The census with one change made to all its counts, such as taking some nodes."""
        return Census(change(self.rows), *(stats and change(stats) for stats in self[1:]))

    def plus(self, other: "Census") -> "Census":
        """The rows of both, which were counted in the same ways."""
        pairs = zip(self[1:], other[1:], strict=True)
        return Census(self.rows + other.rows, *(one and two and one + two for one, two in pairs))

    def scaled(self, factor: float) -> "Census":
        """The same rows, with every weight multiplied by a factor."""
        by_weight = self.by_weight and self.by_weight.scaled(factor)
        return Census(self.rows, by_weight, self.by_square and self.by_square.scaled(factor**2))
