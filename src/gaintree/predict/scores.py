"""Scores of probabilities and means, from groups of rows. A group may be a node or one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gaintree.support.arrays import Floats, sums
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
        """Ranks groups given in any order. Empty ones are dropped, and ties are joined."""
        some = weights > 0
        values, groups = np.unique(-predicted[some], return_inverse=True)
        return cls(-values, *(sums(groups, each[some], len(values)) for each in (weights, hits)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = ((part.predicted, part.weights, part.hits) for part in parts)
        return cls.of(*map(np.concatenate, zip(*arrays, strict=True)))

    @classmethod
    def of_nodes(cls, tree: Tree, ended: NodeStats, positive: int | None) -> Self:
        """Ranks the rows that end at each node. `positive` is None if the answers are numbers."""
        if positive is None:
            return cls.of(tree.answers, *tree.target.node_amounts(ended))
        return cls.of(tree.probabilities.of_class(positive), ended.total, ended.of_class(positive))

    def gains(self) -> tuple[Floats, Floats]:
        """The gains curve: the share of the rows selected, and the share of the hits in them."""
        return _running_share(self.weights), _running_share(self.hits)

    def hits_in_top(self, shares: Floats) -> Floats:
        """The hits among each of these shares of the rows, taken from the top."""
        return np.interp(shares, _running_share(self.weights), np.append(0.0, np.cumsum(self.hits)))

    def roc(self) -> tuple[Floats, Floats]:
        """The ROC curve: the false and the true positive rate. One is NaN if a class is absent."""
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
    """The share of the deviation that is explained. A constant target scores 1 if met, or 0."""
    return 1 - squared_error / squared_deviation if squared_deviation else float(not squared_error)


def log_loss(of_actual: Floats, weights: Floats) -> float:
    """The mean log loss, from the probability that each group's actual class was given."""
    return float(np.average(-np.log(np.maximum(of_actual, LEAST_PROBABILITY)), weights=weights))


def squared_errors(tree: Tree, rows: NodeStats) -> Floats:
    """The loss on any rows at each node, if that node's estimate answers them."""
    return tree.target.deviance_on(tree, rows)


def skill(tree: Tree, ended: NodeStats) -> float:
    """The share of the deviance that the tree explains, on the rows that end at each node."""
    everyone = ended.pooled(np.zeros(len(ended), np.intp), 1)
    return r_squared(
        float(squared_errors(tree, ended).sum()), float(tree.target.deviance(everyone)[0])
    )


def _running_share(amounts: Floats) -> Floats:
    running = np.append(0.0, np.cumsum(amounts))
    return running / (running[-1] or np.nan)
