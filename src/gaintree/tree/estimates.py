"""What each node answers, and with what probabilities. The target works them out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.decision import Decision
from gaintree.tree.evidence import TIE
from gaintree.tree.stats import NodeStats

DENSE_CELLS = 2**20  # the most probabilities that are held as a dense array at once
MOST_DENSE_CLASSES = 100  # shrinkage gives each node every class, so more are only smoothed
APART = 0.05  # an estimate that is further than this from the counted figure is shown beside it


@dataclass(frozen=True)
class Estimation:
    """How counts become probabilities or means. It is saved, so that a refit does the same."""

    smoothing: float = 0.0  # a weight spread evenly over the classes
    monotone: tuple[tuple[int, int], ...] = ()  # a column, and 1 (increasing) or -1 (decreasing)
    shrinkage: float = 0.0  # the weight of the parent's estimate, as each node's prior


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Each node's probability of each class, held sparsely. Indexing by nodes gives dense rows."""

    listed: NodeStats
    floor: Floats  # each node's probability of a class that is not listed

    def __getitem__(self, nodes: int | np.integer | slice | Array | list[int]) -> Floats:
        listed = self.listed[nodes]
        return np.where(listed > 0, listed, self.floor[nodes][..., None])

    def of_class(self, codes: int | Ints) -> Floats:
        """Each node's probability of one class, or of the class that `codes` gives for it."""
        listed = self.listed.of_class(codes)
        return np.where(listed > 0, listed, self.floor)

    def at(self, nodes: Ints, codes: Ints) -> Floats:
        """The probability that `nodes[i]` gives the class `codes[i]`, for each i."""
        listed = self.listed.at(nodes, codes)
        return np.where(listed > 0, listed, self.floor[nodes])

    def sums_of_squares(self) -> Floats:
        """For each node, the sum of every class's probability squared."""
        listed = self.listed
        n_unlisted = listed.width - listed.n_present
        return sums(listed.owners, listed.amounts**2, len(listed)) + n_unlisted * self.floor**2

    def take(self, nodes: Ints) -> Self:
        return type(self)(self.listed.take(nodes), self.floor[nodes])

    def mixed(self, owners: Ints, nodes: Ints, shares: Floats) -> Floats:
        """The probabilities of blended rows, each a mixture of those of several nodes.

        Args:
            owners: For each part of a row, the number of that row. They ascend from 0.
            nodes: The node at which each part ends.
            shares: Each part's share of its row.

        Returns:
            An array of rows × classes.
        """
        listed, floors = self.listed.take(nodes), self.floor[nodes]
        above = (listed.amounts - floors[listed.owners]) * shares[listed.owners]
        cells = owners[listed.owners] * listed.width + listed.places
        dense = sums(cells, above, (int(owners[-1]) + 1) * listed.width).reshape(-1, listed.width)
        return dense + sums(owners, floors * shares, len(dense))[:, None]

    def answers(self, decision: Decision) -> Ints:
        """The code of the class that each node answers under this decision."""
        listed = self.listed
        if decision.likeliest:
            likeliest = np.flatnonzero(listed.amounts == listed.largest[listed.owners])
            return listed.places[likeliest[np.searchsorted(likeliest, listed.starts[:-1])]].astype(
                np.int64
            )
        step = max(DENSE_CELLS // listed.width, 1)
        blocks = (self[start : start + step] for start in range(0, len(listed), step))
        return np.concatenate([decision.choose(block) for block in blocks])


@dataclass(frozen=True, eq=False)
class Estimates:
    answers: Array  # a class's code, or a mean
    probabilities: Probabilities | None  # None for regression

    def take(self, nodes: Ints) -> Self:
        return type(self)(
            self.answers[nodes], self.probabilities and self.probabilities.take(nodes)
        )


def is_apart(estimate: float | None, counted: float | None) -> bool:
    """Whether a counted figure cannot stand for an estimate. One that is None or NaN never can."""
    if estimate is None or counted is None:
        return True
    return not abs(estimate - counted) <= APART * abs(counted)


def with_exact_ties(probabilities: Floats) -> Floats:
    """Rows of probabilities with each near tie for the largest made exact.

    So the likeliest class of a blended row does not depend on the order of a sum.
    """
    largest = probabilities.max(axis=1, keepdims=True)
    return np.where(probabilities >= largest - TIE, largest, probabilities)
