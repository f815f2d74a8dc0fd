"""The words for a tree of times to an event."""

import math
from functools import cached_property
from itertools import compress

from gaintree.targets.rate_wording import RateWording, unit_of
from gaintree.targets.survival import concordance
from gaintree.targets.wording import CurveAxes, NumberStyle, Performance, Shorten
from gaintree.tree.answers import says_yes
from gaintree.tree.event_stats import of_events
from gaintree.tree.formatting import format_amount, format_share, format_value, with_noun
from gaintree.tree.schema import DAY, HOUR, MINUTE, Kind, Value
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

TIME_UNITS = (("days", DAY), ("hours", HOUR), ("minutes", MINUTE), ("seconds", 1))


class TimeWording(RateWording):
    """A node shows its chance of the event by the horizon, and its median time."""

    def __init__(self, tree: Tree, status: Value, horizon: float) -> None:
        """`status` is the value of the target that says that the event happened."""
        super().__init__(tree)
        self.status, self.horizon = status, horizon

    def time(self, time: float, shorten: Shorten = str) -> str:
        """`12 months`, `90 d`, or `tenure 12` where the column's name shows no unit."""
        amount = format_amount(self.span, time)
        if self.span.kind is Kind.DURATION:
            return amount
        if unit := unit_of(self.span):
            return with_noun(amount, unit)
        return f"{shorten(format_value(self.span.name))} {amount}"

    def by(self, shorten: Shorten = str) -> str:
        return f"by {self.time(self.horizon, shorten)}"

    def event(self, shorten: Shorten = str) -> str:
        """`left`, where a 1 or a yes in that column says so; or else `status = dead`."""
        if says_yes(self.status):
            return shorten(self.name)
        return f"{shorten(self.name)} = {shorten(format_value(self.status))}"

    def _share_with_event(self, share: float, shorten: Shorten = str) -> str:
        """`12% left`, or `12% with status = dead`."""
        link = "" if says_yes(self.status) else "with "
        return f"{format_share(share)} {link}{self.event(shorten)}"

    @cached_property
    def medians(self) -> list[float]:
        return self.target.more_figures(self.tree.counts)["median_time"].tolist()

    def _unwatched(self, shorten: Shorten = str) -> str:
        return f"not watched to {self.time(self.horizon, shorten)}"

    # The whole tree

    @property
    def subject(self) -> str:
        return f"{self.event()} {self.by()}"

    @property
    def legend_title(self) -> str:
        return f"Chance of {self.subject}"

    @property
    def segments_note(self) -> str:
        if not any(map(math.isnan, compress(self.values, self.rows))):
            return ""
        return f"A segment with no rate was {self._unwatched()}, so its estimate is a projection."

    @property
    def figure_name(self) -> str:
        return f"chance of {self.subject}"

    @property
    def curve_axes(self) -> CurveAxes:
        name = format_value(self.span.name)
        share = f"Share that has not had the event ({self.event()})"
        if self.span.kind is Kind.DURATION:
            unit, seconds = next(x for x in TIME_UNITS if self.horizon >= 2 * x[1] or x[1] == 1)
            return CurveAxes(f"{name}, in {unit}", share, self.horizon, seconds)
        return CurveAxes(name, share, self.horizon, 1)

    @property
    def number_style(self) -> tuple[NumberStyle, float]:
        return "share", 0.0

    def figure_style(self, name: str) -> tuple[NumberStyle, float]:
        if name.endswith("median_time"):
            return "duration" if self.span.kind is Kind.DURATION else "amount", 0.0
        return super().figure_style(name)

    @property
    def value_meaning(self) -> str:
        return (
            f"The rate is the chance of {self.subject}, allowing for rows that were watched for "
            "less time (Kaplan and Meier's estimate)."
        )

    # Values and answers

    def value_phrase(self, value: float, shorten: Shorten = str) -> str:
        if math.isnan(value):
            return self._unwatched(shorten)
        return f"{self._share_with_event(value, shorten)} {self.by(shorten)}"

    def answer_text(self, answer: float) -> str:
        return f"{format_share(answer)} {self.by()}"

    def _events(self, node: int) -> str:
        """At any time, and not only by the horizon."""
        return f"{super()._events(node)} in all"

    def _experience(self, node: int) -> str:
        """`120 events in all, median 14 months`."""
        parts = [self._events(node)]
        if not math.isnan(self.medians[node]):
            parts.append(f"median {self.time(self.medians[node])}")
        if self.rows[node] and math.isnan(self.values[node]):
            parts.append(self._unwatched())
        return ", ".join(parts)

    def conclusion(self, node: int, rows: str) -> str:
        source = self.tree.answering_node.item(node)
        return (
            f"So the chance of {self.subject} is {format_share(self.tree.answers.item(node))}, "
            f"estimated from the {rows} ({self._experience(source)})."
        )

    # A node as a card

    def leaf_lines(self, node: int, answer: float, shorten: Shorten = str) -> tuple[str, str]:
        second = self._events(node)
        if self.rows[node] and math.isnan(self.values[node]):
            second = self._unwatched(shorten)
        elif not math.isnan(self.medians[node]):
            second = f"median {self.time(self.medians[node], shorten)}"
        return self.value_phrase(answer, shorten), second

    # A node in the report

    def sentences(self, node: int, low: float, high: float) -> list[str]:
        chance = f"They were {self._unwatched()}, so their own chance by then is not known."
        if not math.isnan(self.values[node]):
            chance = (
                f"Their chance of {self.subject} is {format_share(self.values[node])} "
                f"(95% interval {format_share(low)} to {format_share(high)})."
            )
        median = "Fewer than half had the event while they were watched."
        if not math.isnan(self.medians[node]):
            median = f"Half had the event by {self.time(self.medians[node])}."
        return [chance, f"They had {self._events(node)}.", median]

    def range_of_means(self, least: float, greatest: float) -> str:
        """The means are relative hazards, of which only the ratio can be told plainly."""
        return f"{greatest / least:.1f} times the risk on one side" if least > 0 else ""

    def estimate_note(self, node: int) -> str:
        if not math.isnan(self.values[node]):
            return super().estimate_note(node)
        return (
            f"The model predicts {format_share(self.tree.answers.item(node))}: it carries their "
            "curve on in proportion to that of the group above."
        )

    # A node in the worksheet

    def sheet_columns(self, node: int, branches: NodeStats) -> tuple[list[str], list[list[str]]]:
        return ["events", "expected", "ratio"], super().sheet_columns(node, branches)[1]

    # The findings at the top of the report

    def overall(self, training: Performance) -> str:
        return f"Overall, the chance of {self.subject} is {format_share(training.overall)}."

    def score(self, performance: Performance) -> str:
        return f"Concordance {self.concordance(performance.ended):.2f}"

    def score_meaning(self, performance: Performance) -> str:
        return (
            "Given two rows, it picks the one that has the event first "
            f"{self.concordance(performance.ended):.0%} of the time. A guess gets 50%."
        )

    def concordance(self, ended: NodeStats) -> float:
        """That of the rows that end at each node, with their times to the nearest step."""
        exits = of_events(ended).exits
        risks = self.tree.answers[exits.owners]
        return concordance(exits.places % 2, exits.places, risks, exits.amounts)

    def top_fifth(self, performance: Performance) -> tuple[str, str, str]:
        text = (
            f"That is in the fifth of the {performance.name} rows that it ranks highest, "
            f"against {format_share(performance.overall)} for them all."
        )
        return "The top fifth", self.value_phrase(performance.top_fifth), text

    def highlight(self, node: int, value: float, shorten: Shorten = str) -> str:
        return "not known" if math.isnan(value) else self._share_with_event(value, shorten)
