"""A target of times to an event: a node answers with the chance of the event by a horizon.

The search is that for rates. A row's exposure is the events that it would have had, at the whole
table's hazard, while it was watched (LeBlanc and Crowley), so a node's rate is its relative hazard.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, spans
from gaintree.targets.intervals import Measured, Proportions
from gaintree.targets.rates import Rates, shrunk_rates
from gaintree.targets.survival import Grid, LifeTable, concordance
from gaintree.targets.time_wording import TimeWording
from gaintree.tree.counts import Counts
from gaintree.tree.estimates import Estimates
from gaintree.tree.event_stats import N_SUMS, EventSums, event_totals, of_events
from gaintree.tree.formatting import format_share
from gaintree.tree.monotone import held_monotone
from gaintree.tree.schema import Column, Kind
from gaintree.tree.stats import ClassCounts, NodeStats
from gaintree.tree.tree import Tree

EVENT, EXPECTED, TIME, EXIT = range(4)  # the places in an outcome
NODES_AT_ONCE = 4096  # whose life tables are spelled out
AT_RISK_A_ROW = 2  # the rows at risk that a node borrows for each row of the tree's shrinkage


@dataclass(frozen=True)
class Times(Rates):
    """An outcome is four floats: 1 for an event or else 0, the events expected, the time, and
    the row's exit from the grid. `span` is the time's column.
    """

    statuses: Column = field(kw_only=True)  # the target as it is written, with its categories
    event: int = field(kw_only=True)  # the code of the one that says that the event happened
    horizon: float = field(kw_only=True)
    grid: Grid = field(kw_only=True)

    kind_name = "times"
    value_is_share = True
    span_option = "duration"
    sparse_field = "places"

    @property
    def learning_options(self) -> dict[str, Any]:
        in_seconds = self.span and self.span.kind is Kind.DURATION
        return {
            "horizon": dt.timedelta(seconds=self.horizon) if in_seconds else self.horizon,
            "positive": self.statuses.categories[self.event],
        }

    def outcomes(self, events: Floats, times: Floats) -> Floats:
        exits = self.grid.exits(events, times)
        outcomes = np.empty((len(times), 4), order="F")  # as they are read a column at a time
        outcomes[:, EVENT], outcomes[:, TIME], outcomes[:, EXIT] = events, times, exits
        outcomes[:, EXPECTED] = self.grid.expected(exits)
        return outcomes

    @property
    def horizon_step(self) -> int:
        return self.grid.ends.index(self.horizon)

    # Statistics

    @property
    def width(self) -> int:
        return N_SUMS + self.grid.n_exits

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        totals = event_totals(nodes, outcomes[:, EVENT], outcomes[:, EXPECTED], weights, n_nodes)
        ways = outcomes[:, EXIT].astype(np.intp)
        exits = ClassCounts.count(nodes, ways, weights, n_nodes, self.grid.n_exits)
        return EventSums.of(totals, exits)

    # Estimates

    def estimates(self, tree: Tree) -> Estimates:
        chances = 1 - self._estimated_survival(tree, np.array([self.horizon]))[:, 0]
        if tree.estimation.monotone:
            chances = held_monotone(tree, chances)
        return Estimates(chances, None)

    def fitted(self, tree: Tree) -> Array:
        """Each node's hazard, as a multiple of the whole training table's."""
        return shrunk_rates(tree)

    def survival(self, tree: Tree, times: Floats) -> Floats:
        """Each node's chance of no event by each of these times.

        If `monotone` has moved a node's answer, its curve is raised to the power that agrees.
        """
        curves = self._estimated_survival(tree, np.append(times, self.horizon))
        moved = np.flatnonzero(abs(curves[:, -1] - (1 - tree.answers)) > 1e-12)
        if len(moved):
            has_shape = (curves[moved, -1] > 0) & (curves[moved, -1] < 1)
            shapes = curves[np.where(has_shape, moved, 0)]
            with np.errstate(divide="ignore"):
                powers = np.log1p(-tree.answers[moved]) / np.log(shapes[:, -1])
            curves[moved] = shapes ** powers[:, None]
        return curves[:, :-1]

    def _estimated_survival(self, tree: Tree, times: Floats) -> Floats:
        """Kaplan and Meier's curves, in which each node has borrowed some rows at risk.

        Those rows have the parent's hazard, times the node's relative one. They alone carry a
        curve on, once its own rows are no longer watched.
        """
        exits, rates = of_events(tree.counts.weighted).exits, shrunk_rates(tree)
        borrowed, steps = AT_RISK_A_ROW * tree.estimation.shrinkage, self.grid.steps_by(times)
        curves = np.empty((len(tree), len(times)))
        pending: list[tuple[Ints, Floats]] = [(np.zeros(1, np.int64), LifeTable(exits[:1]).hazards)]
        while pending:
            nodes, prior = pending.pop()
            table = LifeTable(exits[nodes])
            at_risk = table.at_risk + borrowed
            hazards = np.divide(table.events + borrowed * prior, at_risk, prior, where=at_risk > 0)
            whole = np.column_stack([np.ones(len(nodes)), np.cumprod(1 - hazards, axis=1)])
            curves[nodes] = whole[:, steps]

            children = spans(tree.first_child[nodes], tree.splits.n_branches[nodes])
            parents = np.repeat(np.arange(len(nodes)), tree.splits.n_branches[nodes])
            for start in range(0, len(children), NODES_AT_ONCE):
                some, above = (each[start : start + NODES_AT_ONCE] for each in (children, parents))
                relative = rates[some] / rates[nodes[above]]
                pending.append((some, 1 - (1 - hazards[above]) ** relative[:, None]))
        return curves

    # Figures of any rows

    def values(self, tree: Tree, stats: NodeStats) -> Floats:
        """Kaplan and Meier's chance by the horizon. NaN if no row was watched that long."""
        return _by_node(stats, lambda table: 1 - table.survival[:, self.horizon_step])

    def measured(self, tree: Tree, stats: NodeStats) -> Measured:
        worth = _by_node(stats, lambda table: table.worth(self.horizon_step))
        return Proportions(self.values(tree, stats), worth)

    def more_figures(self, census: Counts) -> dict[str, Floats]:
        medians = _by_node(
            census.population, lambda table: table.medians(np.array(self.grid.middles))
        )
        return {"events": of_events(census.rows).events, "median_time": medians}

    def node_amounts(self, stats: NodeStats) -> tuple[Floats, Floats]:
        """The rows, and their events by the horizon; or by their last time, if that is sooner."""
        return stats.total, stats.total * self._known_chances(stats)

    def curves(self, stats: NodeStats) -> tuple[Floats, Floats]:
        survival = _by_node(stats, lambda table: table.survival)
        start = np.where(stats.total > 0, 1, np.nan)
        return np.append(0.0, self.grid.middles), np.column_stack([start, survival])

    def _known_chances(self, stats: NodeStats) -> Floats:
        stop = self.horizon_step + 1
        return _by_node(stats, lambda table: 1 - np.prod(1 - table.hazards[:, :stop], axis=1))

    # Scores of answers for rows

    def scores(self, outcomes: Array, answers: Floats, weights: Floats) -> dict[str, float]:
        return {"concordance": concordance(outcomes[:, EVENT], outcomes[:, TIME], answers, weights)}

    def observed(self, outcomes: Array, answers: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each row stands for the chance that was seen among the rows with the same answer."""
        distinct, groups = np.unique(answers, return_inverse=True)
        chances = self._known_chances(self.count(groups, outcomes, weights, len(distinct)))
        return weights, weights * chances[groups]

    # Words

    @property
    def purpose(self) -> str:
        return "survival regression"

    def wording(self, tree: Tree) -> TimeWording:
        return TimeWording(tree, self.statuses.categories[self.event], self.horizon)

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_share(value)


def _by_node(stats: NodeStats, figure: Callable[[LifeTable], Floats]) -> Floats:
    """A figure of each node's life table, worked out for a bounded number of nodes at a time."""
    exits, starts = of_events(stats).exits, range(0, max(len(stats), 1), NODES_AT_ONCE)
    return np.concatenate([figure(LifeTable(exits[at : at + NODES_AT_ONCE])) for at in starts])
