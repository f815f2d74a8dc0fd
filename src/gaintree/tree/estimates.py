"""What each node answers, and with what probabilities. The target works them out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.decision import Decision
from gaintree.tree.evidence import TIE
from gaintree.tree.stats import NodeStats

DENSE_CELLS = 2**20  # the most probabilities that are spelled out at once
MOST_DENSE_CLASSES = 100  # shrinkage gives each node every class, so more are only smoothed


@dataclass(frozen=True)
class Estimation:
    """How counts become probabilities or means. It is saved, so that a refit does the same."""

    smoothing: float = 0.0  # a weight spread evenly over the classes
    monotone: tuple[tuple[int, int], ...] = ()  # a column, and 1 (increasing) or -1 (decreasing)
    shrinkage: float = 0.0  # a weight that each node borrows from its parent's estimate


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Nodes × classes. Indexing by a node or by nodes gives dense rows."""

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
        """The probability that each of these nodes gives the class beside it."""
        listed = self.listed
        cells = listed.owners * listed.width + listed.places
        wanted = nodes.astype(np.int64) * listed.width + codes
        found = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
        return np.where(cells[found] == wanted, listed.amounts[found], self.floor[nodes])

    def sums_of_squares(self) -> Floats:
        """For each node, the sum of every class's probability squared."""
        listed = self.listed
        n_unlisted = listed.width - listed.n_present
        return sums(listed.owners, listed.amounts**2, len(listed)) + n_unlisted * self.floor**2

    def take(self, nodes: Ints) -> Self:
        return type(self)(self.listed.take(nodes), self.floor[nodes])

    def mixed(self, owners: Ints, nodes: Ints, shares: Floats) -> Floats:
        """A dense row for each owner, from 0 up: its nodes' probabilities, added up by share."""
        listed, floors = self.listed.take(nodes), self.floor[nodes]
        above = (listed.amounts - floors[listed.owners]) * shares[listed.owners]
        cells = owners[listed.owners] * listed.width + listed.places
        dense = sums(cells, above, (int(owners[-1]) + 1) * listed.width).reshape(-1, listed.width)
        return dense + sums(owners, floors * shares, len(dense))[:, None]

    def answers(self, decision: Decision) -> Ints:
        listed = self.listed
        if decision.likeliest:
            tops = np.flatnonzero(listed.amounts == listed.largest[listed.owners])
            return listed.places[tops[np.searchsorted(tops, listed.starts[:-1])]].astype(np.int64)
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


def with_exact_ties(probabilities: Floats) -> Floats:
    """So that the likeliest class of a blended row does not hang on the order of a sum."""
    largest = probabilities.max(axis=1, keepdims=True)
    return np.where(probabilities >= largest - TIE, largest, probabilities)
