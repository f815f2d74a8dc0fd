"""Picks the threshold in a gap between neighbouring values: `low <= threshold < high`."""

import numpy as np

from gaintree.support.arrays import Floats

SIGNIFICANT_DIGITS = 12
EXACT_POWERS_OF_TEN = 22  # larger ones are not floats, so scaling by them would round twice
DATE_STEPS = (86_400.0, 3_600.0, 60.0, 1.0)


def midpoints(low: Floats, high: Floats) -> Floats:
    """The midpoint to 12 significant digits, or `low` if that leaves the gap."""
    with np.errstate(all="ignore"):
        rounded = significant(low / 2 + high / 2, SIGNIFICANT_DIGITS)
    return np.where((low <= rounded) & (rounded < high), rounded, low) + 0.0


def shortest_decimals(low: Floats, high: Floats) -> Floats:
    """The multiple of the largest power of ten that has one in the gap, nearest the middle."""
    result = low.copy()
    pending = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
    exponents = np.ceil(np.log10(np.maximum(abs(low[pending]), abs(high[pending])))) + 1
    with np.errstate(all="ignore"):
        for _ in range(17):
            if not len(pending):
                break
            lows, highs = low[pending], high[pending]
            middle = lows / 2 + highs / 2
            nearest = _rounded(middle, exponents)
            below = _rounded(nearest - 10.0**exponents, exponents)
            choice = np.where(nearest < highs, nearest, below)
            found = (lows <= choice) & (choice < highs)
            result[pending[found]] = choice[found]
            pending, exponents = pending[~found], exponents[~found] - 1
    return result + 0.0


def round_dates(low: Floats, high: Floats) -> Floats:
    """The last whole day, hour, minute or second up to the midpoint that is in the gap."""
    result = low.copy()
    with np.errstate(invalid="ignore"):
        for step in reversed(DATE_STEPS):
            choice = np.floor((low / 2 + high / 2) / step) * step
            result = np.where((low <= choice) & (choice < high), choice, result)
    return result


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
