"""The words for a tree of rates."""

import math
import re
from functools import cached_property

from gaintree.targets.wording import NumberStyle, Performance, Scale, Shorten, Wording
from gaintree.tree.answers import as_weighted
from gaintree.tree.event_stats import EventSums, of_events
from gaintree.tree.formatting import (
    format_estimate,
    format_rows,
    format_share,
    format_total,
    format_value,
    with_noun,
)
from gaintree.tree.schema import Column, Kind
from gaintree.tree.stats import NodeStats

UNIT_IN_NAME = re.compile(
    r"(?:^|[\W_])(second|minute|hour|day|week|month|quarter|year|mile|visit|cycle)s(?:$|[\W_])",
    re.IGNORECASE,
)


def unit_of(span: Column) -> str | None:
    """The unit of an exposure or a time, if its name shows one: `year` for `policy_years`."""
    if span.kind is Kind.DURATION:
        return "day"
    found = UNIT_IN_NAME.search(span.name)
    return found[1].lower() if found else None


class RateWording(Wording):
    """A node shows its events, its exposure, and the rate of the one over the other."""

    total_name = "the events"

    @cached_property
    def span(self) -> Column:
        assert self.target.span
        return self.target.span

    @cached_property
    def sums(self) -> EventSums:
        return of_events(self.tree.counts.rows)

    def per(self, shorten: Shorten = str) -> str:
        """`per year`, or `per unit of exposure`."""
        return f"per {unit_of(self.span) or 'unit of ' + shorten(format_value(self.span.name))}"

    # The whole tree

    @property
    def subject(self) -> str:
        return f"{self.name} {self.per()}"

    @property
    def legend_title(self) -> str:
        return self.subject

    @property
    def answer_meaning(self) -> str:
        return f"The answer is the {self.figure_name}."

    @property
    def number_style(self) -> tuple[NumberStyle, float]:
        return "amount", 0.0

    def figure_style(self, name: str) -> tuple[NumberStyle, float]:
        if name.endswith(("events", "exposure")):
            return "count" if name.endswith("events") else "amount", 0.0
        return super().figure_style(name)

    @cached_property
    def scale(self) -> Scale:
        return self._scale_of_answers(warm=True)

    @property
    def weighting(self) -> str:
        text = "Rates use the weights. Counts of rows and of events do not."
        return text if self.tree.counts.is_weighted else ""

    @property
    def value_meaning(self) -> str:
        return f"The rate is a segment's {self.name} over its {format_value(self.span.name)}."

    # Values and answers

    def value_phrase(self, value: float, shorten: Shorten = str) -> str:
        return f"{self.value(value)} {self.per(shorten)}"

    def answer_text(self, answer: float) -> str:
        return self.value_phrase(answer)

    def _own(self, node: int, shorten: Shorten = str) -> str:
        """The figure of a node's own rows."""
        return self.value_phrase(self.values[node], shorten)

    def _events(self, node: int) -> str:
        return with_noun(format_total(self.sums.events.item(node)), "event")

    def _experience(self, node: int) -> str:
        """`120 events in 775 years`, or `120 events, exposure 775` if it has no unit."""
        exposure, unit = format_total(self.sums.exposure.item(node)), unit_of(self.span)
        if unit is None:
            return f"{self._events(node)}, {format_value(self.span.name)} {exposure}"
        return f"{self._events(node)} in {with_noun(exposure, unit)}"

    # A node in a line of text

    def _leading_figures(self, node: int, brief: bool) -> list[str]:
        return (
            ["weighted"]
            if self.tree.counts.is_weighted and self.tree.counts.weighted.total[node]
            else []
        )

    def _counts(self, node: int) -> str:
        return f"{format_rows(self.rows[node])}, {self._experience(node)}"

    def split_summary(self, node: int) -> str:
        if not self.rows[node]:
            return super().split_summary(node)
        rest = self.share_phrase(node) if node else self.counts(node)
        return f"{as_weighted(self.tree, self._own(node))}; {rest}"

    def rule_figures(self, node: int) -> tuple[dict[str, float], list[str]]:
        if not self.rows[node]:
            return {}, []
        fields = {} if math.isnan(self.values[node]) else {"rate": self.values[node]}
        return fields, [self._experience(node), *self._leading_figures(node, False)]

    def conclusion(self, node: int, rows: str) -> str:
        source = self.tree.answering_node.item(node)
        return (
            f"So the rate of {self.name} is {self.answer(node)}, estimated from the {rows} "
            f"({self._experience(source)})."
        )

    # A node as a card

    def headline(self, node: int, shorten: Shorten = str) -> str:
        return self._own(node, shorten) if self.rows[node] else "no rate"

    def leaf_lines(self, node: int, answer: float, shorten: Shorten = str) -> tuple[str, str]:
        return self.value_phrase(answer, shorten), self._experience(node)

    # A node in the report

    def sentences(self, node: int, low: float, high: float) -> list[str]:
        return [
            f"They had {self._experience(node)}, a {as_weighted(self.tree, 'rate')} of "
            f"{self._own(node)} (95% interval {self.value(low)} to {self.value(high)})."
        ]

    def estimate_note(self, node: int) -> str:
        own, answer = self.value(self.values[node]), self.value(self.tree.answers.item(node))
        if own == answer:
            return ""
        return (
            f"The model predicts {answer}, and not these rows' {own}: it {self._why_estimated()}."
        )

    def _why_estimated(self) -> str:
        return "leans toward the group above, so that a few events cannot sway it"

    def basis(self, node: int) -> str:
        if not self.rows[node]:
            return super().basis(node)
        return f"{super().basis(node)}, with {self._experience(node)}"

    @property
    def branch_headings(self) -> list[str]:
        return ["events", "rate", "predicts"]

    def branch_cells(self, node: int) -> list[str]:
        own = "–" if math.isnan(self.values[node]) else self.value(self.values[node])
        answer = self.value(self.tree.answers.item(node))
        return [format_total(self.sums.events.item(node)), own, answer]

    # A node in the worksheet

    def sheet_summary(self, node: int) -> list[str]:
        return [f"{as_weighted(self.tree, self._own(node))}, {self.counts(node)}"]

    def sheet_columns(self, node: int, branches: NodeStats) -> tuple[list[str], list[list[str]]]:
        sums = of_events(branches)
        figures = zip(sums.events, sums.exposure, sums.mean, strict=True)
        return ["events", "exposure", "rate"], [list(map(format_estimate, row)) for row in figures]

    def score_unit(self, node: int) -> float:
        return float(
            self.tree.counts.weighted.deviance[node] / (self.tree.counts.weighted.total[node] or 1)
        )

    # The findings at the top of the report

    def overall(self, training: Performance) -> str:
        return f"Overall, the rate of {self.name} is {self.value_phrase(training.overall)}."

    def score(self, performance: Performance) -> str:
        return f"{performance.skill:z.1%} explained"

    def score_meaning(self, performance: Performance) -> str:
        return (
            "That is the share of the error (the Poisson deviance) of one rate for everyone that "
            "the tree removes. Where events are rare, most of that error is luck, so a few percent "
            "is a useful tree."
        )

    def top_fifth(self, performance: Performance) -> tuple[str, str, str]:
        text = (
            f"That is the rate in the fifth of the {performance.name} exposure that it ranks "
            f"highest, against {self.value(performance.overall)} overall."
        )
        if performance.overall:
            share = format_share(performance.top_fifth / performance.overall / 5)
            text += f" That fifth has {share} of the events."
        return "The top fifth", self.value_phrase(performance.top_fifth), text
