"""Round ranges of numbers, dates and durations, for the bars of a histogram."""

import math

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.column import DAY, HOUR, Column, Kind
from gaintree.tree.formatting import LARGEST_DATE
from gaintree.tree.thresholds import just_before, round_above

TAIL = 0.01  # of the rows at each end, which may lie beyond the evenly spaced ranges
CROWDED = 0.5  # if one even range has this share of the rows, ranges grow as 1, 2, 5, 10, ...
CLOCK_STEPS = (1, 5, 15, 60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR)  # in seconds
MONTH = 365.25 * DAY / 12
MONTH_STEPS = (1, 3, 6, 12, 24, 60, 120, 240, 600, 1_200)


def range_ends(column: Column, values: Floats, most: int) -> tuple[Floats, bool]:
    """Chooses at most `most` ranges for some finite values.

    Returns:
        The least value, each cut and the greatest value; and whether each value has its own range.
    """
    if not len(values):
        return np.empty(0), False
    values = np.sort(values)
    changes = np.flatnonzero(values[1:] != values[:-1])
    if len(changes) < most:
        return np.concatenate([values[:1], values[changes], values[-1:]]) + 0.0, True

    least, greatest = float(values[0]), float(values[-1])
    n_tail = int(TAIL * len(values))
    low, high = float(values[n_tail]), float(values[-1 - n_tail])
    if low == high:
        low, high = least, greatest
    cuts = round_values(column, low, high, most - 2)
    sizes = np.diff(np.searchsorted(values, cuts, "right"), prepend=0, append=len(values))
    if column.kind is Kind.NUMBER and low >= 0 and sizes.max() > CROWDED * len(values):
        logarithmic = _logarithmic_cuts(values, low, high, most - 2)
        cuts = logarithmic if len(logarithmic) > most // 3 else cuts
    return np.array([least, *cuts[(least <= cuts) & (cuts < greatest)], greatest]), False


def _logarithmic_cuts(values: Floats, low: float, high: float, most: int) -> Floats:
    """0 if it occurs, and then the last of 1, 2, 5, 10, ... that lie among some sorted values."""
    first = max(low, float(values[np.searchsorted(values, 0, "right")]))
    powers = range(math.floor(math.log10(first)), math.floor(math.log10(high)) + 1)
    cuts = np.array([float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)])
    cuts = cuts[(first <= cuts) & (cuts <= high)][-most:]
    return np.append(0.0, cuts) if low == 0 else cuts


def round_values(column: Column, low: float, high: float, most: int) -> Floats:
    """Evenly spaced cuts from `low` to `high` that people would say, with at most `most` gaps."""
    cuts = _round_values(column, low, high, most)
    return np.where(cuts % DAY, cuts, just_before(cuts)) if column.kind is Kind.DATE else cuts


def _round_values(column: Column, low: float, high: float, most: int) -> Floats:
    least_step = high / most - low / most
    if not least_step > 1e-12 * max(abs(low), abs(high), 1e-280):
        return np.empty(0)
    step = round_above(least_step)
    if column.kind is Kind.NUMBER:
        step = max(step, 1) if column.profile and column.profile.whole else step
    elif column.kind is Kind.DATE and least_step > 14 * DAY and max(-low, high) < LARGEST_DATE:
        return _month_starts(low, high, least_step / MONTH)
    elif least_step > CLOCK_STEPS[-1]:
        step = DAY * max(round_above(least_step / DAY), 1)
    elif least_step > 1:
        step = next(each for each in CLOCK_STEPS if each >= least_step)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return np.array([float(f"{each * step:.15g}") for each in multiples])  # 0.3, not 3 * 0.1


def _month_starts(low: float, high: float, least_months: float) -> Floats:
    fitting = (each for each in MONTH_STEPS if each >= least_months)
    step = next(fitting, math.ceil(least_months))
    instants = np.array([math.ceil(low), math.floor(high)], "datetime64[s]")
    first, last = instants.astype("datetime64[M]").astype(np.int64).tolist()
    months = np.arange(first - first % step, last + 1, step).astype("datetime64[M]")
    seconds = months.astype("datetime64[s]").astype(np.float64)
    return seconds[seconds >= low]
