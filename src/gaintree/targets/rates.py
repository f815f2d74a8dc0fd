"""A target of events over an exposure: a node answers with a rate."""

from dataclasses import dataclass

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.targets.base import MAX_WEIGHT, NumberTarget
from gaintree.targets.intervals import Incidences, Measured
from gaintree.targets.rate_wording import RateWording
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimates
from gaintree.tree.event_stats import N_SUMS, OWN_LIKELIHOOD, EventSums, event_totals, of_events
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_rate
from gaintree.tree.monotone import held_monotone
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

LEAST_PRIOR = 1.0  # the events that a node borrows from its parent, so that no estimate is 0
PRIOR_A_ROW = 1.5  # and those that it borrows for each row of the tree's shrinkage
PRIOR_FREEDOM = 4  # the fewer, the sooner a large difference is believed
BORROWED_SCATTER = 2  # a parent's dispersion counts as much as that of so many of a node's events
UNSEEN_EVENTS = 0.5  # stand in for those of a table that has none


@dataclass(frozen=True)
class Rates(NumberTarget):
    """An outcome is two floats: the events, and an exposure that is above 0."""

    kind_name = "rates"
    task = "regression"
    span_option = "exposure"
    criterion = Criterion.POISSON
    criteria = (Criterion.POISSON,)
    stats_type = EventSums
    value_name = "rate"
    loss_name = "Poisson deviance"

    # Statistics

    @property
    def width(self) -> int:
        return N_SUMS

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        return self.stats(event_totals(nodes, outcomes[:, 0], outcomes[:, 1], weights, n_nodes))

    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        return self.count(np.zeros(len(outcomes), np.intp), outcomes, weights, 1)[:]

    def strata(self, outcomes: Array, counts: Floats, rows: Ints, sets: Ints) -> Array:
        """Each set's events, in single precision so that the order of the sum does not show."""
        return sums(sets, outcomes[rows, 0] * counts[rows], 0).astype(np.float32)

    # Losses

    def loss(self, stats: NodeStats) -> Floats:
        return stats.deviance

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return of_events(stats).deviance_from(fitted)

    # Estimates

    def estimates(self, tree: Tree) -> Estimates:
        rates = shrunk_rates(tree)
        return Estimates(held_monotone(tree, rates) if tree.estimation.monotone else rates, None)

    # Figures of any rows

    def measured(self, tree: Tree, stats: NodeStats) -> Measured:
        rows = np.where(stats.total > 0, stats.total, np.nan)
        exposure = of_events(stats).exposure / rows
        return Incidences(self.values(tree, stats), stats.total, exposure, dispersions(tree, stats))

    def more_figures(self, census: Counts) -> dict[str, Floats]:
        counted = of_events(census.rows)
        return {"events": counted.events, "exposure": counted.exposure}

    def share_explained(self, leaves: NodeStats) -> float:
        """Or, if it is more, how much they tell of whether a row has an event at all.

        A column that is filled in after the event tells that, but not how many or when.
        """
        rows, events = leaves.total, of_events(leaves).events
        # A sum does not show how many rows had any, so only a leaf with none is proof.
        struck = np.minimum(events, rows) * (events == 0).any()
        whole = struck.sum() * (1 - struck.sum() / rows.sum())
        left = (struck * (1 - struck / np.maximum(rows, TIE))).sum()
        return max(super().share_explained(leaves), float(1 - left / whole) if whole else 0.0)

    def node_amounts(self, stats: NodeStats) -> tuple[Floats, Floats]:
        return of_events(stats).exposure, of_events(stats).events

    # Scores of answers for rows

    def overall(self, outcomes: Array, weights: Floats) -> float:
        exposure, events = (float(each.sum()) for each in self.amounts(outcomes, weights))
        return (events or UNSEEN_EVENTS) / exposure

    def row_losses(self, outcomes: Array, fitted: Floats) -> Floats:
        events, expected = outcomes[:, 0], outcomes[:, 1] * fitted
        ratios = np.divide(events, expected, np.ones(len(events)), where=events > 0)
        return 2 * (events * np.log(ratios) - events + expected)

    def scores(self, outcomes: Array, answers: Floats, weights: Floats) -> dict[str, float]:
        return {}

    def amounts(self, outcomes: Array, weights: Floats) -> tuple[Floats, Floats]:
        return weights * outcomes[:, 1], weights * outcomes[:, 0]

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats | float, Floats | float]:
        return np.where(places == OWN_LIKELIHOOD, -MAX_WEIGHT, 0), MAX_WEIGHT

    # Words

    @property
    def purpose(self) -> str:
        return "rate regression"

    def wording(self, tree: Tree) -> RateWording:
        return RateWording(tree)

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_rate(value)


def shrunk_rates(tree: Tree) -> Floats:
    """Each node's rate, after it has borrowed some events at its parent's rate.

    That is the mean of a gamma posterior. A node that clearly lies far from its parent borrows
    fewer, as under Student's prior. Events that come in clumps count as fewer.
    """
    stats = of_events(tree.counts.weighted)
    clumps = dispersions(tree, stats)
    events, exposures = stats.events / clumps, stats.exposure / clumps
    usual = max(PRIOR_A_ROW * tree.estimation.shrinkage, LEAST_PRIOR)
    rates = np.full(len(tree), (stats.events[0] or UNSEEN_EVENTS) / (stats.exposure[0] or 1))
    for level in tree.levels[1:]:
        above = rates[tree.parent[level]]
        seen, expected = events[level], exposures[level] * above
        step = np.log((seen + LEAST_PRIOR) / (expected + LEAST_PRIOR))
        by_chance = 1 / (np.minimum(seen, expected) + LEAST_PRIOR)
        spread = 1 / usual + np.maximum(step**2 - by_chance, 0) / PRIOR_FREEDOM
        prior = np.maximum(1 / spread, LEAST_PRIOR)
        rates[level] = above * (seen + prior) / (expected + prior)
    return rates


def dispersions(tree: Tree, stats: NodeStats) -> Floats:
    """The dispersion of these rows at each node. With few events, it is nearly its parent's."""
    own = of_events(stats)
    above = of_events(tree.counts.weighted).dispersion[tree.parent.clip(min=0)]
    trust = own.n_with_events / (own.n_with_events + BORROWED_SCATTER)
    return own.dispersion**trust * above ** (1 - trust)
