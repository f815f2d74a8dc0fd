"""The readers of the targets of events: rates over an exposure, and times to an event."""

import datetime as dt
import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gaintree.cells.conversion import as_categories, blanks, first_row
from gaintree.cells.durations import seconds_spelled
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.cells.matcher import Matcher, reading
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, Notice, suggestion
from gaintree.options import TableOptions
from gaintree.support.arrays import Array, Flags, Floats, sums
from gaintree.table.columns import Encoded
from gaintree.table.decisions import Needs
from gaintree.table.listed import listed_in
from gaintree.table.roles import Role, Roles
from gaintree.table.spans import Span, event_counts, exposed, read_span
from gaintree.table.target import SettledReader, classes_of
from gaintree.targets import Rates, Target, Times
from gaintree.targets.rate_wording import unit_of
from gaintree.targets.survival import Distribution, Grid
from gaintree.tree.answers import says_no, says_yes
from gaintree.tree.formatting import format_amount, format_list
from gaintree.tree.schema import DAY, HOUR, Column, Kind, Value

ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 5, 6, 8)  # times a power of ten
ROUND_TIMES = {
    "hour": (1, 2, 4, 6, 12, 24, 48, 72),
    "day": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "week": (1, 2, 4, 8, 13, 26, 52, 104),
    "month": (1, 2, 3, 6, 9, 12, 18, 24, 36, 48, 60, 120),
}
NEAR = 1.5  # a round time is within this factor of the median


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
        outcomes = np.column_stack([event_counts(frame, name, cells), self.span.values])
        return Encoded(Rates(name, Kind.NUMBER, span=self.span.column), outcomes)


@dataclass(frozen=True)
class TimeReader(EventReader):
    horizon: Any = None
    positive: Any = None  # the status that is the event

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        assert self.span
        span, times = self.span
        found = _two_statuses(frame, name, cells)
        statuses = Column(name, Kind.CATEGORY, tuple(found.values), found.spellings)
        event = self._event(statuses, sums(found.codes, counts, 0))
        events = (found.codes == event).astype(np.float64)
        horizon = self._horizon(span, times, counts)
        grid = Grid.of(events, times, counts, horizon)
        target = Times(
            name, Kind.NUMBER, span=span, statuses=statuses, event=event, horizon=horizon, grid=grid
        )
        return Encoded(target, target.outcomes(events, times))

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        """Says which status was taken for the event, unless the user or the status itself did."""
        cells = frame.read(name)
        rows = np.array([outcomes[:, 0].argmax(), outcomes[:, 0].argmin()])
        found = as_categories(cells)
        event, other = (found.values[code] for code in found.codes[rows])
        if self.positive is not None or event == other or says_no(other) or says_yes(event):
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
        possible = [code for code, label in enumerate(labels) if not _says_not_yet(label)]
        if not possible:
            raise GaintreeError(
                f"No row has the event: the target {statuses.name!r} is {labels[0]!r} in all of "
                "them. Name the column that says whether the event happened."
            )
        if not any(isinstance(label, str) for label in labels):
            return possible[-1]  # as in 0 and 1, or R's 1 and 2
        return min(possible, key=lambda code: (not says_yes(labels[code]), rows[code]))

    def _horizon(self, span: Column, times: Floats, counts: Floats | None) -> float:
        longest = float(times.max())
        if not longest:
            raise GaintreeError(f"`duration` is 0 in every row of {span.name!r}. Name another.")
        if self.horizon is None:
            everyone = Distribution(times, counts)
            return _round_time(span, float(everyone.spread_over(2)[0]) or longest, longest)
        horizon = time_given(span, self.horizon, "`horizon`")
        if not 0 < horizon <= longest:
            raise GaintreeError(
                f"`horizon` is {format_amount(span, horizon)}, but it must be above 0 and no row "
                f"was watched for longer than {format_amount(span, longest)}. Give an earlier one, "
                f"in the unit of {span.name!r}."
            )
        return horizon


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
    return TimeReader(horizon=options.horizon, positive=options.positive)


def span_options(
    target: Target, frame: Frame, options: TableOptions, needed: bool = True
) -> dict[str, Any]:
    """The `exposure` or `duration` of new rows: as given, or else the column of the model's."""
    for option in ("exposure", "duration"):
        if getattr(options, option) is not None and option != target.span_option:
            raise GaintreeError(f"The model was not learned with `{option}`. Leave it out.")
    if not (target.span and target.span_option):
        return {}
    given = getattr(options, target.span_option)
    if given is None and frame.named:
        given = frame.find(target.span.name)
    if given is None and needed:
        raise GaintreeError(
            f"The table has {target.name!r}, but no column {target.span.name!r} to go with it. "
            f"Name that column, or give its values, in `{target.span_option}`."
        )
    return {target.span_option: given}


def relearning_options(target: Target, frame: Frame, options: TableOptions) -> dict[str, Any]:
    """The options that make a table's target the same kind as a model's, unless they are given."""
    found = span_options(target, frame, options)
    if isinstance(target, Times) and target.span:
        in_seconds = target.span.kind is Kind.DURATION
        horizon = dt.timedelta(seconds=target.horizon) if in_seconds else target.horizon
        found["horizon"] = horizon if options.horizon is None else options.horizon
        found["positive"] = target.statuses.categories[target.event]
    if listed := listed_in(target):
        found["positive"] = listed
    return found


def new_outcomes(target: Target, labels: Role, span: Role) -> tuple[Array, Flags, Flags]:
    """The outcomes of new rows of events, the rows that have one, and those that are blank."""
    assert target.span_option
    if target.blanks:
        labels, span = (Role(x.frame.with_blanks(target.blanks), x.name) for x in (labels, span))
    frame, name = labels.frame, labels.name
    cells = frame.read_as(name, target.statuses) if isinstance(target, Times) else frame.read(name)
    blank = blanks(cells)
    found = read_span(span, target.span_option, ~blank, target.span)
    if isinstance(target, Times):
        return target.outcomes(_happened(target, frame, cells), found.values), ~blank, blank
    events = event_counts(frame, name, cells)
    known = exposed(frame, events, found)
    return np.column_stack([events, np.where(known, found.values, 1)]), known, blank


def time_given(span: Column, given: Any, subject: str) -> float:
    """A time that the user gave, in the unit in which this column of times is held."""
    value = plain(given)
    number = reading(value) if isinstance(value, str) else value
    if span.kind is not Kind.DURATION:
        if isinstance(number, bool) or not isinstance(number, int | float) or number < 0:
            raise GaintreeError(
                f"{subject} must be a number from 0 up, in the unit of {span.name!r}, "
                f"not {given!r}."
            )
        return float(number)
    seconds = value.total_seconds() if isinstance(value, dt.timedelta) else None
    if isinstance(value, str) and number is None:
        seconds = seconds_spelled(value)
    if seconds is None or seconds < 0:
        raise GaintreeError(
            f"{span.name!r} holds durations, so {subject} needs a unit, as in '90 days' or a "
            f"timedelta, and not {given!r}."
        )
    return seconds


def _says_not_yet(label: Value) -> bool:
    return says_no(label) or str(label).lower() in ("censored", "alive", "active")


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


def _happened(target: Times, frame: Frame, cells: Cells) -> Floats:
    """For each new row, 1 if it had the event. It is an error if a status is neither known one."""
    found, matcher = as_categories(cells), Matcher.of(target.statuses)
    codes = np.array([*map(matcher.code, found.values), -1])
    only_events = len(target.statuses.categories) == 1
    unknown = [
        code < -1 and not (only_events and _says_not_yet(value))
        for code, value in zip(codes, found.values, strict=False)
    ]
    if (wrong := np.array([*unknown, False])[found.codes]).any():
        row = first_row(wrong)
        statuses = " or ".join(map(repr, target.statuses.categories))
        raise GaintreeError(
            f"The target {target.name!r} was {statuses} in training, but {frame.place(row)} has "
            f"{found.values[found.codes[row]]!r}. Respell it."
        )
    return (codes == target.event).astype(np.float64)[found.codes]


def _round_time(span: Column, median: float, longest: float) -> float:
    """The round time that is nearest to the median, and is no later than the longest."""
    size = DAY if span.kind is Kind.DURATION else 1
    usual: list[float] = [size * each for each in ROUND_TIMES.get(unit_of(span) or "", ())]
    if span.kind is Kind.DURATION:
        usual += [HOUR * each for each in ROUND_TIMES["hour"]] + [60, 300, 600, 900, 1800]
    near = [time for time in usual if 1 / NEAR <= time / median <= NEAR and time <= longest]
    if not near:
        power = math.floor(math.log10(median))
        rounded = (float(f"{each}e{power}") for each in (*ROUND_NUMBERS, 10))
        near = [time for time in rounded if time <= longest and time != 1.5] or [longest]
    return float(min(near, key=lambda time: abs(math.log(time / median))))
