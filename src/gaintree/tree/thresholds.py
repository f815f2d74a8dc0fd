"""Picks the threshold in a gap between neighbouring values: `low <= threshold < high`."""

import math

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.column import DAY, HOUR, MINUTE, Column, Kind
from gaintree.tree.thresholds_kernel import significant

SIGNIFICANT_DIGITS = 12
ROUND_DIGITS = (1, 2, 5, 10)
DATE_STEPS = (DAY, HOUR, MINUTE, 1)
WHOLE_FLOATS = 2.0**53  # from here on, a float has no room for a fraction


def midpoints(low: Floats, high: Floats) -> Floats:
    """The midpoint to 12 significant digits, or `low` if that leaves the gap."""
    with np.errstate(all="ignore"):
        rounded = significant(low / 2 + high / 2, SIGNIFICANT_DIGITS)
    return np.where((low <= rounded) & (rounded < high), rounded, low) + 0.0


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


def round_above(number: float) -> float:
    """The least of 0, ±1, ±2, ±5, ±10 and so on, in any decade, that is not below a number."""
    if not number:
        return 0.0
    power = math.floor(math.log10(abs(number)))
    sizes = [float(f"{digit}e{decade}") for digit in ROUND_DIGITS for decade in (power - 1, power)]
    above = min(each for size in sizes for each in (size, -size) if each >= number)
    return min(above, np.finfo(float).max)
