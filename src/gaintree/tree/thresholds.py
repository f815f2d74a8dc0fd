"""Picks the threshold in a gap between neighbouring values: `low <= threshold < high`."""

import math

import numpy as np

from gaintree.support.arrays import Flags, Floats
from gaintree.tree.column import DAY, HOUR, MINUTE, Column, Kind

SIGNIFICANT_DIGITS = 12
ROUND_DIGITS = (1, 2, 5, 10)
EXACT_POWERS_OF_TEN = 22  # larger ones are not floats, so scaling by them would round twice
FLOAT32_STEP = float(np.finfo(np.float32).eps)
DATE_STEPS = (DAY, HOUR, MINUTE, 1)
WHOLE_FLOATS = 2.0**53  # from here on, a float has no room for a fraction


def midpoints(low: Floats, high: Floats) -> Floats:
    """The midpoint to 12 significant digits, or `low` if that leaves the gap."""
    with np.errstate(all="ignore"):
        rounded = significant(low / 2 + high / 2, SIGNIFICANT_DIGITS)
    return np.where((low <= rounded) & (rounded < high), rounded, low) + 0.0


def shortest_decimals(low: Floats, high: Floats) -> Floats:
    """The multiple of the largest power of ten that has one in the gap, nearest the middle.

    Where the gap allows, it is one that no likely value crosses on its way to or from float32.
    """
    result = low.copy()
    pending = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
    lows, highs = low[pending], high[pending]
    with np.errstate(all="ignore"):
        # A power of ten above the gap has at most one multiple in it, as do all the larger ones.
        exponents = np.floor(np.log10(np.minimum(highs - lows, np.finfo(float).max / 2))) + 1
        while len(pending):
            # The part of the gap that rounding to float32 leaves clear, if there is one.
            least = np.maximum(lows, lows.astype(np.float32))
            beyond = highs - abs(highs) * FLOAT32_STEP
            has_room = least < beyond
            least, beyond = np.where(has_room, least, lows), np.where(has_room, beyond, highs)

            nearest = _rounded(lows / 2 + highs / 2, exponents)
            below = _rounded(nearest - 10.0**exponents, exponents)
            choice = np.where(nearest < beyond, nearest, below)
            found = (least <= choice) & (choice < beyond)
            result[pending[found]] = choice[found]

            # A choice that would itself cross becomes the lower neighbour.
            crosses = found & has_room & (choice.astype(np.float32) > choice)
            if crosses.any():
                crosses &= _may_occur(lows, highs, exponents)
            lows = np.where(crosses, choice, lows)

            # Where none was found, the next round tries one more digit, while a float has any.
            exponents = np.where(found, exponents, exponents - 1)
            again = crosses | (~found & (10.0**exponents > np.spacing(abs(lows)) / 100))
            pending, lows, highs, exponents = (a[again] for a in (pending, lows, highs, exponents))
    return result + 0.0


def _may_occur(low: Floats, high: Floats, exponents: Floats) -> Flags:
    """Whether a column with these neighbours may well hold a given multiple of 10^exponent."""

    def on_grid(exponents: Floats) -> Flags:
        return np.asarray((_rounded(low, exponents) == low) & (_rounded(high, exponents) == high))

    return on_grid(exponents - 1) & ~on_grid(exponents + 1)


def round_dates(low: Floats, high: Floats) -> Floats:
    """The end of a day near the middle of the gap, or else a round time.

    A day ends at the last float before midnight, so that all its rows are on one side of the cut.
    """
    result = round_times(low, high)
    with np.errstate(all="ignore"):
        day = np.floor((low / 2 + high / 2) / DAY) * DAY
        for midnight in (day, day + DAY):
            result = np.where((low < midnight) & (midnight <= high), just_before(midnight), result)
    return result


def just_before(midnights: Floats) -> Floats:
    """The thresholds that leave out each midnight, and take all that is before it."""
    return np.nextafter(midnights, -np.inf)


def midnight_after(column: Column, threshold: float) -> float | None:
    """The midnight that a threshold comes just before, if it is the end of a date's day."""
    if column.kind is not Kind.DATE:
        return None
    midnight = math.nextafter(threshold, math.inf)
    return midnight + 0.0 if abs(midnight) < WHOLE_FLOATS and not midnight % DAY else None


def round_times(low: Floats, high: Floats) -> Floats:
    """The last whole day, hour, minute or second up to the midpoint that is in the gap."""
    result = low.copy()
    with np.errstate(invalid="ignore"):
        for step in reversed(DATE_STEPS):
            choice = np.floor((low / 2 + high / 2) / step) * step
            result = np.where((low <= choice) & (choice < high), choice, result)
    return result


BETWEEN_TIMES = {Kind.DATE: round_dates, Kind.DURATION: round_times}


def significant(values: Floats, digits: int) -> Floats:
    """The values rounded to some significant digits."""
    ordinary = np.isfinite(values) & (values != 0)
    exponents = np.floor(np.log10(abs(np.where(ordinary, values, 1.0)))) - (digits - 1)
    return _rounded(values, exponents)


def _rounded(values: Floats, exponents: Floats) -> Floats:
    """Each value's nearest multiple of 10^exponent, as the float that prints that way."""
    scale = 10.0 ** np.minimum(abs(exponents), EXACT_POWERS_OF_TEN)
    result = np.where(
        exponents < 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale
    )
    for index in zip(*np.nonzero(abs(exponents) > EXACT_POWERS_OF_TEN), strict=True):
        try:
            result[index] = round(float(values[index]), -int(exponents[index]))
        except OverflowError:
            result[index] = np.inf
    return result


def round_above(number: float) -> float:
    """The least of 0, ±1, ±2, ±5, ±10 and so on, in any decade, that is not below a number."""
    if not number:
        return 0.0
    power = math.floor(math.log10(abs(number)))
    sizes = [float(f"{digit}e{decade}") for digit in ROUND_DIGITS for decade in (power - 1, power)]
    above = min(each for size in sizes for each in (size, -size) if each >= number)
    return min(above, np.finfo(float).max)
