"""How durations are written: `1:05:00`, `-1 days +23:00:00`, `2 days`, `1 h 5 min`, `PT1H5M`.

A time of day, such as `08:30` or `8:30 PM`, is the duration since midnight.
"""

import re
from typing import NamedTuple

_AMOUNT = r"([-+]?\d{1,12}(?:\.\d{1,9})?) ?"
UNITS = {
    "d(?:ays?)?": 86_400,
    "h(?:ours?|rs?)?": 3_600,
    "m(?:in(?:ute)?s?)?": 60,
    "s(?:ec(?:ond)?s?)?": 1,
}
# The groups are a sign for the whole, an amount of each unit, and a clock with a sign of its own.
DURATION = (
    r"(?=.*\d)(-?p)?"
    + "".join(rf"t?(?:{_AMOUNT}{unit},? ?)?" for unit in UNITS)
    + r"(?:([-+]?)(\d{1,9}):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?)?"
)
# The one sign of `-1 min 30 s` is for the whole, as in `-PT1M30S`. That of `-1 day 23:00` is not.
NEGATIVE = r"^-(?=\d[^-+:]*$)"
# The groups are the hour, the minutes, the seconds and the half of the day.
TIME_OF_DAY = r"([0-9][0-9]?)(?::([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,9})?))?)?\s?([ap]m)?"

_TIME_OF_DAY = re.compile(TIME_OF_DAY)
_PATTERN = re.compile(DURATION, re.ASCII)
_CLOCK = re.compile(
    r"\s*(-?\d{1,9} days?,? )?[-+]?\d{1,9}:[0-5]\d:[0-5]\d(\.\d{1,9})?\s*", re.ASCII
)


def is_surely_duration(text: str) -> bool:
    """Whether a text can only be a duration. `1:10` may be a ratio, and `5 m` a length."""
    match = _PATTERN.fullmatch(text.strip().lower())
    n_units = sum(map(bool, match.groups()[1 : 1 + len(UNITS)])) if match else 0
    return n_units > 1 or _CLOCK.fullmatch(text) is not None


def is_duration(text: str) -> bool:
    """Whether a text is a duration, as `45m` is, if another cell of its column surely is one.

    `1:10` is not, since it could be hours and minutes, or minutes and seconds.
    """
    return bool(_CLOCK.fullmatch(text)) or (":" not in text and parse_duration(text) is not None)


class TimeOfDay(NamedTuple):
    seconds: float
    has_half: bool  # AM or PM
    is_sure: bool  # False for `1:10`, which may be a ratio, and for `1:10:00`, a duration


def parse_time_of_day(text: str) -> TimeOfDay | None:
    """The time of day that a text spells, if it does."""
    if not (match := _TIME_OF_DAY.fullmatch(text.strip().lower())):
        return None
    hour, minutes, seconds, half = match.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    total = round((3600 * hours + 60 * int(minutes or 0) + float(seconds or 0)) * 1e6) / 1e6
    if not (minutes or half) or total > 86_400 or (half and int(hour) > 12):
        return None
    is_padded = hour.startswith("0") or minutes.startswith("0")
    return TimeOfDay(total, bool(half), bool(half) or (is_padded and not seconds))


def seconds_in_unit(unit: str | None) -> float | None:
    """The seconds in a unit such as `min`, or None if it is no unit of time."""
    return parse_duration(f"1 {unit}") if unit else None


def parse_duration(text: str) -> float | None:
    """The seconds of a duration or a time of day, to the microsecond; None for other text."""
    match = _PATTERN.fullmatch(re.sub(NEGATIVE, "-p", text.strip().lower()))
    if not match:
        time = parse_time_of_day(text)
        return time.seconds if time else None
    start, *amounts, sign, hours, minutes, seconds = match.groups("")
    total = sum(float(n or 0) * unit for n, unit in zip(amounts, UNITS.values(), strict=True))
    clock = 3600 * float(hours or 0) + 60 * float(minutes or 0) + float(seconds or 0)
    total += -clock if sign == "-" else clock
    return round((-total if start == "-p" else total) * 1e6) / 1e6
