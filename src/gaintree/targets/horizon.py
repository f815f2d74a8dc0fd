"""The horizon of times to an event, and any other time that the user gives."""

import datetime as dt
import math
import re
from typing import Any

from gaintree.cells.durations import parse_duration
from gaintree.cells.matcher import parse_scalar
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError
from gaintree.targets.rates import unit_of
from gaintree.targets.survival import Distribution
from gaintree.tree.column import DAY, HOUR, Column, Kind
from gaintree.tree.formatting import format_amount

ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 5, 6, 8)  # times a power of ten
ROUND_TIMES = {
    "hour": (1, 2, 4, 6, 12, 24, 48, 72),
    "day": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "week": (1, 2, 4, 8, 13, 26, 52, 104),
    "month": (1, 2, 3, 6, 9, 12, 18, 24, 36, 48, 60, 120),
}
DAYS_IN = {"week": 7, "month": 365.25 / 12, "year": 365.25}
NEAR = 1.5  # a round time is within this factor of the median


def chosen_horizon(span: Column, given: Any, times: Distribution) -> float:
    """The horizon that was given, or else a round time near the median of `times`."""
    longest = float(times.values[-1])
    if not longest:
        raise GaintreeError(f"`duration` is 0 in every row of {span.name!r}. Name another.")
    if given is None:
        return _round_time(span, float(times.spread_over(2)[0]) or longest, longest)
    horizon = time_given(span, given, "`horizon`")
    if not 0 < horizon <= longest:
        raise GaintreeError(
            f"`horizon` is {format_amount(span, horizon)}, but it must be above 0 and no row "
            f"was watched for longer than {format_amount(span, longest)}. Give an earlier one, "
            f"in the unit of {span.name!r}."
        )
    return horizon


def time_given(span: Column, given: Any, subject: str) -> float:
    """A time that the user gave, in the unit in which this column of times is held."""
    value = plain(given)
    number = parse_scalar(value) if isinstance(value, str) else value
    if span.kind is not Kind.DURATION:
        if isinstance(number, bool) or not isinstance(number, int | float) or number < 0:
            raise GaintreeError(
                f"{subject} must be a number from 0 up, in the unit of {span.name!r}, "
                f"not {given!r}."
            )
        return float(number)
    seconds = value.total_seconds() if isinstance(value, dt.timedelta) else None
    if isinstance(value, str) and number is None:
        seconds = _calendar_seconds(value) or parse_duration(value)
    if seconds is None or seconds < 0:
        raise GaintreeError(
            f"{subject} needs a unit, since {span.name!r} holds durations. Give one such as "
            f"'90 days' or '12 months', or a timedelta, and not {given!r}."
        )
    return seconds


def _calendar_seconds(text: str) -> float | None:
    """The seconds in a text such as `6 months`, to the nearest day. None for any other text."""
    match = re.fullmatch(rf"(\d{{1,4}}(?:\.\d+)?) ?({'|'.join(DAYS_IN)})s?", text.strip().lower())
    return DAY * round(float(match[1]) * DAYS_IN[match[2]]) if match else None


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
