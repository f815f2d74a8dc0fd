"""The calendar parts of a date that a learner is offered: those that recur in the table."""

import numpy as np

from gaintree.cells.derived import cells_of, values_of
from gaintree.cells.frame import Categories, Frame
from gaintree.support.arrays import Array, Floats
from gaintree.tree.column import HOUR, Column, Derivation, Kind, Profile
from gaintree.tree.formula import PART_NAMES, Operation

ZONE_MARK = " (UTC)"
OFFERED = ("hour", "weekday", "month")
# Each part must come round so often, on average. In a single year, a month is only a window of
# time. But few tables span two years, and a season shows once some months have come again.
FEWEST_CYCLES = {"hour": 2, "weekday": 2, "month": 1.25}


def is_part_name(name: object, frame: Frame) -> bool:
    """Whether a name is like `hour of placed`, for a frame that has `placed` but not that."""
    if not isinstance(name, str) or frame.find(name) is not None:
        return False
    part, _, date = name.removesuffix(ZONE_MARK).partition(" of ")
    return part in OFFERED and frame.find(date) == date


def hours_in(seconds: Floats) -> Floats:
    """The distinct hours since 1970 in which these dates fall, in ascending order."""
    hours = np.floor(seconds[np.isfinite(seconds)] / HOUR)
    first, last = hours.min(initial=np.inf), hours.max(initial=-np.inf)
    if not 0 <= last - first < len(hours):
        return np.unique(hours)
    return first + np.flatnonzero(np.bincount((hours - first).astype(np.intp)))  # with no sort


def calendar_parts(date: Column, hours: Floats) -> list[Column]:
    """A column for each part of a date that varies and recurs. `hours` are from `hours_in`."""
    dates = {date.name: hours * HOUR}
    values = {part: values_of(Operation(part, (date.name,)), dates) for part in (*OFFERED, "year")}
    # How many hours, days and months of history the rows fall in.
    n_periods = {
        "hour": len(hours),
        "weekday": len(np.unique(hours // 24)),
        "month": len(np.unique(12 * values["year"] + values["month"])),
    }
    n_values = {part: len(np.unique(values[part])) for part in OFFERED}
    # In UTC, the midnights of a zone with summer time fall in two hours.
    varies = {
        "hour": n_values["hour"] > (2 if date.notation.in_utc else 1),
        "weekday": n_values["weekday"] > 1 and n_periods["weekday"] > n_periods["month"],
        "month": n_values["month"] > 1,
    }
    return [
        _column(part, date, values[part])
        for part in OFFERED
        if varies[part] and n_periods[part] >= FEWEST_CYCLES[part] * n_values[part]
    ]


def part_values(part: Column, seconds: Floats) -> Array:
    """The encoded cells of a calendar part, computed from the seconds of its date."""
    assert part.derivation
    formula = part.derivation.formula
    values = values_of(formula, {part.inputs[0].name: seconds})
    cells = cells_of(formula, values, part.kind)
    return cells.codes if isinstance(cells, Categories) else values


def _column(part: str, date: Column, values: Floats) -> Column:
    name = f"{part} of {date.name}{ZONE_MARK if date.notation.in_utc else ''}"
    derivation = Derivation(Operation(part, (date.name,)), (date,))
    blank_share = date.profile.blank_share if date.profile else 0.0
    if names := PART_NAMES.get(part):
        profile = Profile(blank_share)
        return Column(name, Kind.CATEGORY, names, profile=profile, derivation=derivation)
    profile = Profile(blank_share, first=float(values.min()), last=float(values.max()), whole=True)
    return Column(name, Kind.NUMBER, profile=profile, derivation=derivation)
