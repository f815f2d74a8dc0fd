"""What each node answers, and with what probabilities. Nothing else derives them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.decision import Decision
from gaintree.tree.evidence import TIE
from gaintree.tree.monotone import held_monotone
from gaintree.tree.stats import NodeStats

if TYPE_CHECKING:
    from gaintree.tree.tree import Tree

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


def estimated(tree: "Tree") -> Estimates:
    if tree.regression:
        means = _shrunk(tree, tree.stats.mean[:, None], tree.weight)[:, 0]
        return Estimates(held_monotone(tree, means) if tree.estimation.monotone else means, None)
    probabilities = _smoothed(tree)
    if tree.stats.width <= MOST_DENSE_CLASSES and (
        tree.estimation.shrinkage or tree.estimation.monotone
    ):
        dense = _shrunk(tree, probabilities[:], tree.weight + tree.estimation.smoothing)
        if tree.estimation.monotone and tree.stats.width == 2:
            rates = held_monotone(tree, dense[:, 1])
            dense = np.column_stack([1 - rates, rates])
        probabilities = Probabilities(
            NodeStats.of(with_exact_ties(dense), False), np.zeros(len(tree))
        )
    return Estimates(probabilities.answers(tree.decision), probabilities)


def _smoothed(tree: "Tree") -> Probabilities:
    counts = tree.stats.take(tree.answering_node)
    # Fractional weights that tie may differ by rounding, which must not pick the class.
    most = counts.largest[counts.owners]
    tied = counts.amounts >= most - np.minimum(TIE * most, 0.5)
    counts = replace(counts, amounts=np.where(tied, most, counts.amounts))
    extra = tree.estimation.smoothing / counts.width
    whole = counts.total + tree.estimation.smoothing
    listed = replace(counts, amounts=(counts.amounts + extra) / whole[counts.owners])
    return Probabilities(listed, extra / whole)


def _shrunk(tree: "Tree", own: Floats, weights: Floats) -> Floats:
    """Each node's m-estimate, with its parent's for the prior."""
    if not (borrowed := tree.estimation.shrinkage):
        return own[tree.answering_node]
    pulls = (borrowed / (weights + borrowed))[:, None]
    shrunk = own.copy()
    for level in tree.levels[1:]:
        step = shrunk[tree.parent[level]] - own[level]
        if not tree.regression:
            pulls[level] = np.minimum(pulls[level], _most_pull(own[level], step))
        else:  # where a node's own rows outweigh the prior, it stays well within their spread
            reach = np.where(pulls[level] < 0.5, tree.spread[level, None] / 2, np.inf)
            step = step.clip(-reach / pulls[level], reach / pulls[level])
        shrunk[level] += pulls[level] * step
    return shrunk[tree.answering_node]


def _most_pull(own: Floats, step: Floats) -> Floats:
    """The share of each step that would halve the lead of a node's own likeliest class."""
    top = np.arange(len(own)), own.argmax(axis=1)
    lead, closing = own[top][:, None] - own, step - step[top][:, None]
    shares = np.divide(lead, 2 * closing, np.ones_like(own), where=(closing > 0) & (lead > 0))
    return shares.min(axis=1, keepdims=True)
