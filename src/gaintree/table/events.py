"""The readers of the targets of events: rates over an exposure, and times to an event."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gaintree.cells.conversion import as_categories, first_row
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, Notice, suggestion
from gaintree.options import TableOptions
from gaintree.support.arrays import Array, Floats, sums
from gaintree.table.columns import Encoded
from gaintree.table.decisions import Needs, least_rows
from gaintree.table.roles import Roles
from gaintree.table.spans import Span, event_counts
from gaintree.table.target import SettledReader, classes_of
from gaintree.targets import Rates, Times
from gaintree.targets.horizon import chosen_horizon
from gaintree.targets.labels import says_no, says_yes
from gaintree.targets.survival import Distribution, Grid
from gaintree.tree.formatting import format_list
from gaintree.tree.schema import Column, Kind, Value

NOT_YET = (
    "censored", "alive", "living", "survived", "active", "current", "ongoing", "open", "retained",
    "stayed",
)  # fmt: skip


@dataclass(frozen=True)
class EventReader(SettledReader):
    takes_class_weight = False

    span: Span | None = None

    def over(self, span: Span | None) -> Self:
        return replace(self, span=span)


class RateReader(EventReader):
    def to_store(self, frame: Frame, name: str, cells: Cells) -> Cells:
        return Numbers(event_counts(frame, name, cells))

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        assert self.span
        outcomes = np.array([event_counts(frame, name, cells), self.span.values]).T
        return Encoded(Rates(name, Kind.NUMBER, span=self.span.column), outcomes)


@dataclass(frozen=True)
class TimeReader(EventReader):
    horizon: Any = None
    positive: Any = None  # the status that is the event
    min_leaf: float | None = None

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        assert self.span
        span, times = self.span
        found = _two_statuses(frame, name, cells)
        statuses = Column(name, Kind.CATEGORY, tuple(found.values), found.spellings)
        event = self._event(statuses, sums(found.codes, counts, 0))
        happened = found.codes == event
        everyone = Distribution(times, counts)
        own = Distribution(times[happened], None if counts is None else counts[happened])
        horizon = chosen_horizon(span, self.horizon, everyone)
        grid = Grid.of(own, everyone, horizon, least_rows(self.min_leaf, everyone.running[-1]) > 1)
        target = Times(
            name,
            Kind.NUMBER,
            span=span,
            statuses=statuses,
            event=event,
            horizon=horizon,
            **vars(grid),
        )
        return Encoded(target, target.outcomes(happened.astype(np.float64), times))

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        """Says which status was taken for the event, unless the user or the status itself did."""
        cells = frame.read(name)
        rows = np.array([outcomes[:, 0].argmax(), outcomes[:, 0].argmin()])
        found = as_categories(cells)
        event, other = (found.values[code] for code in found.codes[rows])
        if self.positive is not None or event == other or says_not_yet(other) or says_yes(event):
            return []
        text = (
            f"In the target {name!r}, {event!r} was taken for the event, and {other!r} for a row "
            "that had not had it yet. If it is the other way round, name the event with `positive`."
        )
        return [Notice(text, warns=True)]

    def _event(self, statuses: Column, rows: Floats) -> int:
        """The code of the status that says that the event happened."""
        labels = statuses.categories
        if self.positive is not None:
            code = Matcher.of(statuses).code(plain(self.positive))
            if code < 0:
                raise GaintreeError(
                    f"`positive` names {self.positive!r}, which no row of {statuses.name!r} has. "
                    f"{suggestion(self.positive, map(str, labels))}"
                )
            return code
        possible = [code for code, label in enumerate(labels) if not says_not_yet(label)]
        if not possible:
            raise GaintreeError(
                f"No row has the event: the target {statuses.name!r} is {labels[0]!r} in all of "
                "them. Name the column that says whether the event happened."
            )
        if not any(isinstance(label, str) for label in labels):
            return possible[-1]  # as in 0 and 1, or R's 1 and 2
        return min(possible, key=lambda code: (not says_yes(labels[code]), rows[code]))


def event_reader(options: TableOptions, roles: Roles, needs: Needs) -> EventReader | None:
    """The reader that `exposure` or `duration` asks for, if either is given."""
    if options.horizon is not None and options.duration is None:
        raise GaintreeError(
            "`horizon` is a time by which an event happens. Name the column of times in `duration`."
        )
    if roles.span is None:
        return None
    option = "exposure" if options.duration is None else "duration"
    if needs.only_classifies:
        raise GaintreeError(f"{needs.name} only classifies. For `{option}`, use cart or compact.")
    if options.task not in (None, Rates.task):
        raise GaintreeError(f"`{option}` decides what the tree predicts. Leave out `task`.")
    if options.class_weight is not None:
        raise GaintreeError(f"With `{option}` there are no classes. Leave out `class_weight`.")
    if option == "exposure":
        return RateReader()
    return TimeReader(horizon=options.horizon, positive=options.positive, min_leaf=needs.min_leaf)


def says_not_yet(label: Value) -> bool:
    """Whether a status says that the event has not happened."""
    return says_no(label) or str(label).lower() in NOT_YET


def _two_statuses(frame: Frame, name: str, cells: Cells) -> Categories:
    """The statuses, sorted. With more than two, the error names a row of the rarest."""
    found = classes_of(cells)
    if len(found.values) > 2:
        rarest = int(np.bincount(found.codes).argmin())
        raise GaintreeError(
            f"With `duration`, the target says whether the event happened, so it has two values. "
            f"But {name!r} has {format_list(list(map(repr, found.values)))}: "
            f"{frame.place(first_row(found.codes == rarest))} has {found.values[rarest]!r}. "
            "Recode it as 1 for the event, and 0 for a row that had not had it yet."
        )
    return found
