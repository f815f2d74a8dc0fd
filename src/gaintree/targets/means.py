"""A target that is a number: a node answers with a mean."""

from dataclasses import dataclass

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.targets.base import MAX_WEIGHT, NumberTarget
from gaintree.targets.intervals import Averages
from gaintree.targets.mean_wording import MeanWording
from gaintree.targets.shrinkage import shrunk
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimates
from gaintree.tree.formatting import format_amount
from gaintree.tree.monotone import held_monotone
from gaintree.tree.stats import Moments, NodeStats
from gaintree.tree.tree import Tree

BORROWED_ROWS = 8  # for each level; see `_with_ancestors`. A long tail multiplies it


@dataclass(frozen=True)
class Means(NumberTarget):
    """An outcome is a finite float64."""

    kind_name = "means"
    task = "regression"
    criterion = Criterion.VARIANCE
    criteria = (Criterion.VARIANCE,)
    stats_type = Moments
    value_name = "mean"
    loss_name = "squared error"
    skill_name = "R²"

    # Statistics

    @property
    def width(self) -> int:
        return 3

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        return Moments.count(nodes, outcomes, weights, n_nodes)

    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        if not len(outcomes):
            return np.zeros((1, self.width))
        weight = float(len(outcomes) if weights is None else weights.sum())
        offsets = outcomes - outcomes[0]  # so that a large offset costs no precision
        mean = np.average(offsets, weights=weights)
        variance = np.average((offsets - mean) ** 2, weights=weights)
        return np.array([[weight, outcomes[0] + mean, weight * variance]])

    def strata(self, outcomes: Array, counts: Floats, rows: Ints, sets: Ints) -> Array:
        """Each set's mean."""
        values, sizes = outcomes[rows], counts[rows]
        order = np.argsort(values)  # so that the sums do not depend on the order of the rows
        return sums(sets[order], (values * sizes)[order], 0) / sums(sets, sizes, 0)

    # Losses

    def loss(self, stats: NodeStats) -> Floats:
        return stats.squared_error

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return stats.squared_error + stats.total * (stats.mean - fitted) ** 2

    # Estimates

    def estimates(self, tree: Tree) -> Estimates:
        def within_spread(level: slice, own: Floats, step: Floats, pulls: Floats) -> Floats:
            """Where a node's own rows outweigh the prior, it stays well within their spread."""
            reach = np.where(pulls < 0.5, tree.counts.weighted.spread[level, None] / 2, np.inf)
            return pulls * step.clip(-reach / pulls, reach / pulls)

        means = shrunk(
            tree, tree.counts.weighted.mean[:, None], tree.counts.weighted.total, within_spread
        )[:, 0]
        return Estimates(held_monotone(tree, means) if tree.estimation.monotone else means, None)

    # Figures of any rows

    def measured(self, tree: Tree, stats: NodeStats) -> Averages:
        means = self.values(tree, stats)
        variances = stats.squared_error / np.where(stats.total > 0, stats.total, np.nan)
        floor, skew = self._floor_and_skew(tree)
        usual_means, usual_variances = _with_ancestors(tree, BORROWED_ROWS * max(skew, 1))
        if skew <= 1:
            return Averages(means, stats.total, variances, usual_variances)
        with np.errstate(invalid="ignore", divide="ignore"):
            growth = np.fmax(variances / (means - floor), usual_variances / (usual_means - floor))
        return Averages(means, stats.total, variances, usual_variances, floor, growth)

    def _floor_and_skew(self, tree: Tree) -> tuple[float, float]:
        """The least value, and the variance over the square of the mean's height above it.

        That is 1 for an exponential distribution. More proves a long tail.
        """
        if self.profile is None or self.profile.first is None:
            return -np.inf, 0.0
        floor, everyone = self.profile.first, tree.counts.population
        height = float(everyone.mean[0]) - floor
        variance = float(everyone.squared_error[0] / everyone.total[0])
        return floor, variance / height / height if height > 0 else 0.0

    # Scores of answers for rows

    def overall(self, outcomes: Array, weights: Floats) -> float:
        origin = outcomes[weights.argmax()]  # so that a large offset costs no precision
        return float(origin + np.average(outcomes - origin, weights=weights))

    def row_losses(self, outcomes: Array, fitted: Floats) -> Floats:
        return (outcomes - fitted) ** 2

    def scores(self, outcomes: Array, answers: Floats, weights: Floats) -> dict[str, float]:
        misses = abs(outcomes - answers)
        return {
            "rmse": float(np.sqrt(np.average(misses**2, weights=weights))),
            "mae": float(np.average(misses, weights=weights)),
        }

    def amounts(self, outcomes: Array, weights: Floats) -> tuple[Floats, Floats]:
        return weights, weights * outcomes

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats, Floats]:
        largest = np.finfo(float).max
        return np.array([0, -largest, 0])[places], np.array([MAX_WEIGHT, largest, np.inf])[places]

    # Words

    def wording(self, tree: Tree) -> MeanWording:
        return MeanWording(tree)

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_amount(self, float(value), spread)

    def value_text(self, tree: Tree, value: float) -> str:
        """A mean, with digits enough to tell this tree's means apart."""
        return self.figure_text(value, float(tree.counts.weighted.spread[0]) / 10)


def _with_ancestors(tree: Tree, borrowed: float) -> Floats:
    """Each node's mean and variance, pooled with its parent's.

    The two count equally where a node has `borrowed` rows for each level above it, since each split
    has picked its rows for being alike.
    """
    stats, rows = tree.counts.population, tree.counts.rows.total
    pooled = np.array([stats.mean, stats.squared_error / np.maximum(stats.total, 1e-300)])
    pulls = 1 / (1 + (rows / borrowed / np.maximum(tree.depths, 1)) ** 2)
    for level in tree.levels[1:]:
        pooled[:, level] += pulls[level] * (pooled[:, tree.parent[level]] - pooled[:, level])
    return pooled
