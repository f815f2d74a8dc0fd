"""A target of events over an exposure: a node answers with a rate."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from gaintree.cells.conversion import blanks
from gaintree.cells.frame import Cells, Frame, Numbers
from gaintree.columns.encoding import Encoded
from gaintree.columns.roles import Roles
from gaintree.errors import require
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.targets.base import NumberTarget
from gaintree.targets.reading import KindReader, Labels
from gaintree.targets.shrinkage import PRIOR_EVENTS_PER_ROW
from gaintree.targets.spans import Span, event_counts, event_roles, exposed, read_span
from gaintree.tree.column import Column, Kind
from gaintree.tree.counted import CountedTree
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimates
from gaintree.tree.event_stats import (
    N_SUMS,
    SATURATED_LIKELIHOOD,
    EventSums,
    event_totals,
    of_events,
)
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import (
    format_estimate,
    format_rate,
    format_total,
    with_noun,
)
from gaintree.tree.intervals import SampleRates, SampleStatistic
from gaintree.tree.monotone import made_monotone
from gaintree.tree.phrases import FigureFormat, NodeTerm, NumberStyle, Phrases, Shorten, Terms
from gaintree.tree.shown import brief_name
from gaintree.tree.stats import NodeStats
from gaintree.tree.target import MAX_WEIGHT, Target

LEAST_PRIOR = 1.0  # the fewest events in a node's prior, so that no estimate is 0
PRIOR_FREEDOM = 4  # of Student's prior; the fewer, the sooner a large difference is believed
DISPERSION_PRIOR_EVENTS = 2  # a parent's dispersion weighs as much as so many of a node's events
UNSEEN_EVENTS = 0.5  # stand in for those of a table that has none
UNIT_IN_NAME = re.compile(
    r"(?:^|[\W_])(second|minute|hour|day|week|month|quarter|year|mile|visit|cycle)s(?:$|[\W_])",
    re.IGNORECASE,
)

PHRASES = Phrases(
    subject="{name} {per}",
    answer_meaning="The answer is the {figure_name}.",
    weights_note="Rates use the weights. Counts of rows and of events do not.",
    ramp="risk",
    value_phrase="{value} {per}",
    answer_phrase="{value_phrase}",
    highlight="{value_phrase}",
    value_meaning="The rate is a segment's {name} over its {span}.",
    total_name="the events",
    details=("{events} in {exposure_in_units}", "{events}, {span} {exposure}"),
    conclusion="So the rate of {name} is {prediction}, estimated from the {rows} ({details}).",
    sentences=("They had {details}, a {weighted}rate of {value_phrase}{interval}.",),
    branch_columns={"events": "{n_events}"},
    overall_sentence="Overall, the rate of {name} is {value_phrase}.",
    score_meaning=(
        "That is the share of the error (the Poisson deviance) of one rate for everyone that the "
        "tree removes. Where events are rare, most of that error is luck, so a few percent is a "
        "useful tree."
    ),
    top_fifth=(
        "That is the rate in the fifth of the {table} exposure that it ranks highest, against "
        "{overall} overall. That fifth has {capture} of the events.",
        "The {table} rows have no events.",
    ),
)


@dataclass(frozen=True)
class Rates(NumberTarget):
    """A target of events over an exposure. An outcome is those two floats, the second above 0."""

    kind_name = "rates"
    task = "regression"
    purpose = "rate regression"
    span_option = "exposure"
    criterion = Criterion.POISSON
    criteria = (Criterion.POISSON,)
    stats_type = EventSums
    needs_recount = True
    value_name = "rate"
    loss_name = "Poisson deviance"
    phrases = PHRASES

    def outcomes(self, values: Array, spans: Floats | None) -> Array:
        return np.array([values, spans]).T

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

    def strata(self, outcomes: Array) -> Ints:
        """Whether each row has events."""
        return (outcomes[:, 0] > 0).astype(np.int64)

    # Losses

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return of_events(stats).deviance_from(fitted)

    def overall(self, everyone: NodeStats) -> float:
        sums = of_events(everyone)
        return float((sums.events[0] or UNSEEN_EVENTS) / sums.exposure[0])

    # Estimates

    def estimates(self, tree: CountedTree) -> Estimates:
        return Estimates(made_monotone(tree, shrunk_rates(tree)), None)

    # Figures of any rows

    def measured(self, tree: CountedTree, stats: NodeStats) -> SampleStatistic:
        rows = np.where(stats.total > 0, stats.total, np.nan)
        exposure = of_events(stats).exposure / rows
        return SampleRates(
            self.values(tree, stats), stats.total, exposure, dispersions(tree, stats)
        )

    def figures(self, counts: Counts) -> dict[str, Floats]:
        counted = of_events(counts.rows)
        return {"events": counted.events, "exposure": counted.exposure}

    def share_explained(self, leaves: NodeStats) -> float:
        """The share that some leaves explain of the rate or, if more, of which rows have an event.

        A column that is filled in after the event tells which, but not how many or when.
        """
        rows, events = leaves.total, of_events(leaves).events
        # A sum does not show how many rows had any, so only a leaf with none is proof.
        with_event = np.minimum(events, rows) * (events == 0).any()
        whole = with_event.sum() * (1 - with_event.sum() / rows.sum())
        left = (with_event * (1 - with_event / np.maximum(rows, TIE))).sum()
        return max(super().share_explained(leaves), float(1 - left / whole) if whole else 0.0)

    def ratio_parts(self, stats: NodeStats) -> tuple[Floats, Floats]:
        return of_events(stats).exposure, of_events(stats).events

    def row_ratio_parts(self, outcomes: Array, weights: Floats) -> tuple[Floats, Floats]:
        return weights * outcomes[:, 1], weights * outcomes[:, 0]

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats | float, Floats | float]:
        return np.where(places == SATURATED_LIKELIHOOD, -MAX_WEIGHT, 0), MAX_WEIGHT

    def check_loaded(self) -> None:
        require(self.span, "its target is not of the kind that it predicts")
        require(self.kind is Kind.NUMBER, "its events are not numbers")
        is_amount = self.span_column.kind in (Kind.NUMBER, Kind.DURATION)
        require(is_amount, "its span is not a number or a duration")

    # How figures are written

    @property
    def number_style(self) -> NumberStyle:
        return "amount"

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_rate(value)

    @property
    def figure_formats(self) -> Mapping[str, FigureFormat]:
        return {
            "events": FigureFormat("count", format_total),
            "exposure": FigureFormat("amount", format_total),
        }

    def terms(self, tree: CountedTree, figures: Mapping[str, Floats], shorten: Shorten) -> Terms:
        sums, unit = of_events(tree.counts.rows), unit_of(self.span_column)
        span = shorten(brief_name(self.span_column))
        return {
            "span": span,
            "per": f"per {unit}" if unit else f"per unit of {span}",
            "n_events": NodeTerm(sums.events, format_total),
            "events": NodeTerm(sums.events, partial(_total_of, "event")),
            "exposure": NodeTerm(sums.exposure, format_total),
            "exposure_in_units": unit and NodeTerm(sums.exposure, partial(_total_of, unit)),
        }

    def worksheet_columns(self, branches: NodeStats, parent: NodeStats) -> Mapping[str, NodeTerm]:
        sums = of_events(branches)
        columns = {"events": sums.events, "exposure": sums.exposure, "rate": sums.mean}
        return {name: NodeTerm(values, format_estimate) for name, values in columns.items()}


class RateReader(KindReader):
    """Reads counts of events, over the exposure of each row."""

    target_type = Rates

    @classmethod
    def read_new(cls, target: Target, roles: Roles) -> Labels:
        events_role, span_role = event_roles(target, roles)
        frame, cells = events_role.frame, events_role.frame.read(events_role.name)
        blank = blanks(cells)
        span = read_span(span_role, "exposure", ~blank, target.span)
        events = event_counts(frame, events_role.name, cells)
        known = exposed(frame, events, span)
        outcomes = target.outcomes(events, np.where(known, span.values, 1))
        return Labels(outcomes, known, blank, n_unexposed=int(np.count_nonzero(~blank & ~known)))

    def exposed_rows(self, frame: Frame, name: str, cells: Cells, span: Span) -> Flags:
        return exposed(frame, event_counts(frame, name, cells), span)

    def to_store(self, frame: Frame, name: str, cells: Cells) -> Cells:
        return Numbers(event_counts(frame, name, cells))

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        assert self.span
        target = Rates(name, Kind.NUMBER, span=self.span.column)
        return Encoded(target, target.outcomes(event_counts(frame, name, cells), self.span.values))


def unit_of(span: Column) -> str | None:
    """The unit of an exposure or a time, if its name shows one: `year` for `policy_years`."""
    if span.kind is Kind.DURATION:
        return "day"
    found = UNIT_IN_NAME.search(span.name)
    return found[1].lower() if found else None


def _total_of(noun: str, amount: float) -> str:
    return with_noun(format_total(amount), noun)


def shrunk_rates(tree: CountedTree) -> Floats:
    """Each node's rate, shrunk toward its parent's: the mean of a gamma posterior.

    A node that clearly lies far from its parent gets a weaker prior, as under Student's. Events
    that are overdispersed count as fewer.
    """
    stats = of_events(tree.counts.weighted)
    dispersion = dispersions(tree, stats)
    events, exposures = stats.events / dispersion, stats.exposure / dispersion
    usual_prior = max(PRIOR_EVENTS_PER_ROW * tree.estimation.shrinkage, LEAST_PRIOR)
    rates = np.full(len(tree), (stats.events[0] or UNSEEN_EVENTS) / (stats.exposure[0] or 1))
    for level in tree.levels[1:]:
        parent_rates = rates[tree.parent[level]]
        seen, expected = events[level], exposures[level] * parent_rates
        log_ratio = np.log((seen + LEAST_PRIOR) / (expected + LEAST_PRIOR))
        sampling_variance = 1 / (np.minimum(seen, expected) + LEAST_PRIOR)
        excess_variance = np.maximum(log_ratio**2 - sampling_variance, 0)
        prior = np.maximum(1 / (1 / usual_prior + excess_variance / PRIOR_FREEDOM), LEAST_PRIOR)
        rates[level] = parent_rates * (seen + prior) / (expected + prior)
    return rates


def dispersions(tree: CountedTree, stats: NodeStats) -> Floats:
    """The dispersion of these rows at each node. With few events, it is nearly its parent's."""
    own = of_events(stats)
    above = of_events(tree.counts.weighted).dispersion[tree.parent.clip(min=0)]
    own_share = own.n_with_events / (own.n_with_events + DISPERSION_PRIOR_EVENTS)
    return own.dispersion**own_share * above ** (1 - own_share)
