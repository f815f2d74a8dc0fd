"""From probabilities to a class: the likeliest, the cheapest, or the one past a cut-off."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gaintree.support.arrays import Floats, Ints, sums
from gaintree.tree.evidence import TIE

MAX_IMBALANCE = 8  # class weights make no class outweigh another by more, unless it already did


@dataclass(frozen=True)
class Costs:
    """A cost matrix over the codes of classes. By default, a mistake costs 1, and all else 0."""

    missing: Mapping[int, float] = field(default_factory=dict)  # any wrong answer for that class
    pairs: Mapping[tuple[int, int], float] = field(default_factory=dict)  # (actual, predicted)

    def of(self, actual: int, predicted: int) -> float:
        usual = 0.0 if actual == predicted else self.missing.get(actual, 1.0)
        return self.pairs.get((actual, predicted), usual)

    def leaves_some_out(self, n_classes: int) -> bool:
        """Whether some mistake among so many classes has no cost of its own."""
        n_named = sum(one != other and one not in self.missing for one, other in self.pairs)
        return n_named < (n_classes - len(self.missing)) * (n_classes - 1)

    def expected(self, probabilities: Floats) -> Floats:
        """The expected cost of each answer, as rows × classes, from probabilities or counts."""
        missed = probabilities.copy()
        for actual, cost in self.missing.items():
            missed[:, actual] *= cost
        expected = missed.sum(axis=1, keepdims=True) - missed
        for (actual, predicted), cost in self.pairs.items():
            usual = 0.0 if actual == predicted else missed[:, actual]
            expected[:, predicted] += probabilities[:, actual] * cost - usual
        return expected


@dataclass(frozen=True)
class Decision:
    """The rule by which a node's probabilities become its class."""

    positive: int | None = None  # the code of the class whose rate matters
    costs: Costs | None = None
    cutoff: float | None = None  # only for two classes, and never with costs
    explicit: bool = False  # whether the user named any of these
    min_recall: float | None = None  # the share of the positive rows that sets the cut-off

    @property
    def likeliest(self) -> bool:
        return self.costs is None and self.cutoff is None and self.min_recall is None

    def class_weights(self, weights: Floats) -> tuple[float, ...]:
        """The class weights under which a learner serves these costs or this recall.

        Args:
            weights: The total weight of each class in the table.

        Returns:
            A factor for each class, which average 1 over the rows; or none if all would be alike.
        """
        factors = self._class_importance(weights)
        if factors.min() <= 0:  # one answer may then be best for every row
            return ()
        # Beside a class that far outweighs it, another is only noise, and no split would be kept.
        heaviest = np.argmax(factors * weights)
        lift = weights[heaviest] / np.maximum(MAX_IMBALANCE * weights, weights[heaviest])
        factors = np.maximum(factors, factors[heaviest] * lift)
        return tuple(factors / np.average(factors, weights=weights)) if np.ptp(factors) else ()

    def _class_importance(self, weights: Floats) -> Floats:
        """How much a mistake in each class matters, at any scale.

        With costs, that is what a wrong answer adds on average. A high recall is reached about
        where the classes weigh the same, times the square root of the recall's odds.
        """
        factors = np.ones(len(weights))
        if self.costs is not None and len(weights) > 1:
            factors[list(self.costs.missing)] = list(self.costs.missing.values())
            for (actual, predicted), cost in self.costs.pairs.items():
                more = cost - self.costs.missing.get(actual, 1.0)
                factors[actual] += -cost if actual == predicted else more / (len(weights) - 1)
        elif self.min_recall is not None and weights.all():
            odds = self.min_recall / max(1 - self.min_recall, 1 / weights.sum())
            factors = 1 / weights
            factors[self.positive] *= np.sqrt(odds)
        return factors

    def choose(self, probabilities: Floats) -> Ints:
        """A class for each row. Near ties go to the first, so that rounding does not decide."""
        if self.cutoff is not None:
            assert self.positive is not None
            reached = probabilities[:, self.positive] >= self.cutoff - TIE
            return np.where(reached, self.positive, 1 - self.positive)
        if self.costs is None:
            return (probabilities >= probabilities.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
        expected = self.costs.expected(probabilities)
        slack = TIE * np.abs(expected).max(axis=1, keepdims=True)
        return (expected <= expected.min(axis=1, keepdims=True) + slack).argmax(axis=1)


def cutoff_for_recall(chances: Floats, hits: Floats, recall: float, hidden: Floats) -> float:
    """The highest cut-off with this recall, from groups' probabilities and positive rows.

    A group that is under the cut-off is expected to miss its `hidden` positive rows as well. So a
    lower cut-off is taken if the recall that is then expected is nearer.
    """
    cutoffs, places = np.unique(-chances, return_inverse=True)
    found, hidden = sums(places, hits, 0).cumsum(), sums(places, hidden, 0)
    first = int(np.argmax(found >= (recall - TIE) * found[-1]))
    expected = found - (hidden.sum() - hidden.cumsum())
    return float(-cutoffs[first + abs(expected[first:] - recall * found[-1]).argmin()])
