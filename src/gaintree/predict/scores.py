"""How good probabilities and means are. A group of rows may be a node, or one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gaintree.support.arrays import Floats, Ints, sums
from gaintree.tree.criterion import squared_loss
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)  # in a log loss, as in scikit-learn


class Bands(NamedTuple):
    """Groups of like predictions, lowest first."""

    weights: Floats
    predicted: Floats  # the mean
    actual: Floats


@dataclass(frozen=True, eq=False)
class Ranked:
    """Rows in groups of one prediction each, highest first."""

    predicted: Floats  # the probability of the positive class, or a mean
    weights: Floats  # the rows, or their weight
    hits: Floats  # those of the positive class; for regression, the target's sum

    @classmethod
    def of(cls, predicted: Floats, weights: Floats, hits: Floats) -> Self:
        """From groups in any order. Empty ones are dropped, and those that tie are joined."""
        some = weights > 0
        values, groups = np.unique(-predicted[some], return_inverse=True)
        return cls(-values, *(sums(groups, each[some], len(values)) for each in (weights, hits)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = ((part.predicted, part.weights, part.hits) for part in parts)
        return cls.of(*map(np.concatenate, zip(*arrays, strict=True)))

    @classmethod
    def of_nodes(cls, tree: Tree, ended: NodeStats, positive: int | None) -> Self:
        """`ended` has the rows that end at each node. `positive` is None for regression."""
        if positive is None:
            return cls.of(tree.answers, ended.total, ended.total * ended.mean)
        return cls.of(tree.probabilities.of_class(positive), ended.total, ended.of_class(positive))

    def gains(self) -> tuple[Floats, Floats]:
        """From 0 to 1: the share of the rows that are selected, and of the hits among them."""
        return _running_share(self.weights), _running_share(self.hits)

    def roc(self) -> tuple[Floats, Floats]:
        """From 0 to 1: the false and the true positive rate. One is NaN if a class is absent."""
        return _running_share(self.weights - self.hits), _running_share(self.hits)

    @property
    def auc(self) -> float:
        false, true = self.roc()
        return float(np.trapezoid(true, false))

    @property
    def ks(self) -> float:
        """The widest gap between the two classes' cumulative shares."""
        false, true = self.roc()
        return float(np.abs(true - false).max())

    def calibration(self, n_bands: int = 10) -> Bands:
        """Bands of about equal weight. Equal predictions stay together, so there may be fewer."""
        weights, predicted, hits = self.weights[::-1], self.predicted[::-1], self.hits[::-1]
        starts = np.floor(_running_share(weights)[:-1] * n_bands + 1e-9).clip(max=n_bands - 1)
        bands = np.unique(starts, return_inverse=True)[1]
        totals = sums(bands, weights, 0)
        return Bands(
            totals, sums(bands, weights * predicted, 0) / totals, sums(bands, hits, 0) / totals
        )


def r_squared(squared_error: float, squared_deviation: float) -> float:
    """A constant target has no variance to explain, so it scores 1 if it is met, or else 0."""
    return 1 - squared_error / squared_deviation if squared_deviation else float(not squared_error)


def log_loss(of_actual: Floats, weights: Floats) -> float:
    """From the probability that each group's actual class was given."""
    return float(np.average(-np.log(np.maximum(of_actual, LEAST_PROBABILITY)), weights=weights))


def brier_errors(of_actual: Floats, squares: Floats) -> Floats:
    """The squared distance to a one-hot label. `squares` sums every class's probability squared."""
    return np.maximum(squares - 2 * of_actual + 1, 0)


def probabilities_at(tree: Tree, nodes: Ints, classes: Ints) -> Floats:
    """The probability that each of these nodes gives the class beside it."""
    listed = tree.probabilities.listed
    cells = listed.owners * listed.width + listed.places
    wanted = nodes.astype(np.int64) * listed.width + classes
    found = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    return np.where(cells[found] == wanted, listed.amounts[found], tree.probabilities.floor[nodes])


def probability_squares(tree: Tree) -> Floats:
    """For each node, the sum of every class's probability squared."""
    listed, floor = tree.probabilities.listed, tree.probabilities.floor
    unlisted = listed.width - listed.n_present
    return sums(listed.owners, listed.amounts**2, len(tree)) + unlisted * floor**2


def squared_errors(tree: Tree, rows: NodeStats) -> Floats:
    """The loss on any rows at each node, if that node's mean or probabilities answer them."""
    if tree.regression:
        return rows.squared_error + rows.total * (rows.mean - tree.answers) ** 2
    of_actual = probabilities_at(tree, rows.owners, rows.places)
    errors = brier_errors(of_actual, probability_squares(tree)[rows.owners])
    return sums(rows.owners, errors * rows.amounts, len(tree))


def skill(tree: Tree, ended: NodeStats) -> float:
    """R² of the tree's means or probabilities, on the rows that end at each node."""
    everyone = ended.pooled(np.zeros(len(ended), np.intp), 1)
    return r_squared(float(squared_errors(tree, ended).sum()), float(squared_loss(everyone)[0]))


def _running_share(amounts: Floats) -> Floats:
    running = np.append(0.0, np.cumsum(amounts))
    return running / (running[-1] or np.nan)
