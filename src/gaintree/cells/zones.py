"""Time zones. A date that has one is held on its own clock, so its Sunday is a Sunday."""

import datetime as dt
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gaintree.cells.frame import Dates
from gaintree.cells.values import FIRST_SECOND, LAST_SECOND, datetime_at, parse_iso_date
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Floats
from gaintree.tree.column import DAY, LOCAL, Column, Notation

NAMES_OF_UTC = ("UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z")


@lru_cache(maxsize=64)
def zone_named(name: str) -> dt.tzinfo | None:
    """The zone of a name such as Europe/Berlin, or None if there is none."""
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return None


def name_of_zone(zone: dt.tzinfo | str) -> str | None:
    """A zone's name, such as Europe/Berlin. UTC and a bare offset have none."""
    name = str(zone)
    return name if name not in NAMES_OF_UTC and zone_named(name) else None


def dates_in(zone: dt.tzinfo | str | None, seconds: Floats) -> Dates:
    """A column of dates from its seconds since 1970, which are in UTC if it has a zone."""
    if not zone:
        return Dates(seconds)
    offsets = _offsets_at(seconds, _rules_of(zone) if isinstance(zone, str) else zone)
    return local_dates(seconds + offsets, offsets, name_of_zone(zone))


def local_dates(seconds: Floats, offsets: Floats, zone: str | None = None) -> Dates:
    """A column of dates from each one's time on its clock, and that clock's offset from UTC."""
    filled = offsets[~np.isnan(seconds)]
    notation = zone_notation(bool((filled == 0).any()), bool((abs(filled) > 0).any()))
    return Dates(seconds, Notation(zoned=True, zone=zone) if zone else notation, offsets=offsets)


def zone_notation(some_utc: bool, some_local: bool) -> Notation:
    """How dates are held whose zone has no name, given whether some are in UTC and some are not."""
    zoned = some_utc or some_local
    zone = LOCAL if some_local else None
    return Notation(zoned=zoned or None, zone=zone, some_utc=some_utc or None)


def on_clock_of(column: Column, dates: Dates) -> Dates:
    """New dates on the clock of a model's column. One with no zone is taken to be on it already."""
    zone = column.notation.zone
    if dates.offsets is None:
        return dates
    if zone == LOCAL:
        if not column.notation.some_utc and (dates.offsets[~np.isnan(dates.seconds)] == 0).any():
            raise GaintreeError(
                f"Column {column.name!r} held local times in training, but a new date is in UTC, "
                "so its local time is not known. Give it with its local offset, or with no zone."
            )
        return dates
    instants = dates.instants
    offsets = _offsets_at(instants, _rules_of(zone or "UTC"))
    offsets[np.isnan(dates.offsets)] = np.nan
    return replace(dates, seconds=instants + np.nan_to_num(offsets), offsets=offsets)


def in_utc(column: Column) -> Column:
    """The column as it is when any dates are read in UTC, and not on their own clock."""
    if not (zone := column.notation.zone):
        return column
    blanks = set(column.blanks)
    if zone != LOCAL:
        moments = filter(None, map(parse_iso_date, column.blanks))
        blanks |= {each.replace(tzinfo=_rules_of(zone)).isoformat() for each in moments}
    return replace(column, notation=replace(column.notation, zone=None), blanks=(*sorted(blanks),))


def _rules_of(name: str) -> dt.tzinfo:
    """The zone of a name, or of an offset such as +01:00."""
    if name in NAMES_OF_UTC:
        return dt.UTC
    zone = dt.datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else zone_named(name)
    if zone is None:
        raise GaintreeError(
            f"The time zone {name!r} is not known here. Upgrade the package tzdata, or convert the "
            "dates to another zone."
        )
    return zone


def _offsets_at(instants: Floats, zone: dt.tzinfo) -> Floats:
    """How many seconds a zone's clock is ahead of UTC at each instant."""
    if (fixed := zone.utcoffset(None)) is not None:
        return np.full(len(instants), fixed.total_seconds())

    def look_up(seconds: Floats) -> Floats:
        inside = seconds.clip(FIRST_SECOND + DAY, LAST_SECOND - DAY).tolist()
        moments = (datetime_at(each).replace(tzinfo=dt.UTC).astimezone(zone) for each in inside)
        return np.array([(each.utcoffset() or dt.timedelta()).total_seconds() for each in moments])

    # A look-up is slow, so there is one for each row only on the days when the clocks change.
    seconds = np.floor(np.nan_to_num(instants))
    days, day_of_row = np.unique(seconds // DAY, return_inverse=True)
    at_start, at_end = look_up(days * DAY), look_up((days + 1) * DAY)
    offsets, changing = at_start[day_of_row], (at_start != at_end)[day_of_row]
    offsets[changing] = look_up(seconds[changing])
    return offsets
