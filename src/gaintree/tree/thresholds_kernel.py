"""Rounds numbers to decimals, one at a time."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.libc.float import DBL_MAX, FLT_EPSILON
from cython.cimports.libc.math import INFINITY, fabs, floor, isfinite, log10, nextafter, rint

# Larger powers of ten are not floats, so scaling by them would round twice.
N_POWERS = cython.declare(cython.int, 23)
POWERS = cython.declare(double[::1], np.array([float(f"1e{each}") for each in range(N_POWERS)]))


def significant(values: cython.const[double][:], digits: cython.int) -> np.ndarray:
    """The values rounded to some significant digits."""
    i: Py_ssize_t
    found = np.array(values)
    results: double[::1] = found
    for i in range(values.shape[0]):
        if isfinite(values[i]) and values[i] != 0:
            results[i] = rounded(values[i], exponent_of(fabs(values[i])) - (digits - 1))
    return found


def shortest_decimals(low: cython.const[double][:], high: cython.const[double][:]) -> np.ndarray:
    """The multiple of the largest power of ten that has one in each gap, nearest the middle.

    Where the gap allows, it is one that no likely value crosses on its way to or from float32.
    """
    i: Py_ssize_t
    found = np.array(low)
    results: double[::1] = found
    for i in range(low.shape[0]):
        if isfinite(low[i]) and isfinite(high[i]) and low[i] < high[i]:
            results[i] = shortest_decimal(low[i], high[i])
    return found + 0.0


@cython.cfunc
def shortest_decimal(low: double, high: double) -> double:
    result: double = low
    # A power of ten above the gap has at most one multiple in it, as do all the larger ones.
    exponent: cython.int = exponent_of(min(high - low, DBL_MAX / 2)) + 1
    while True:
        # The part of the gap that rounding to float32 leaves clear, if there is one.
        least: double = max(low, as_float32(low))
        beyond: double = high - fabs(high) * FLT_EPSILON
        has_room: cython.bint = least < beyond
        if not has_room:
            least, beyond = low, high

        choice: double = rounded(low / 2 + high / 2, exponent)
        if not choice < beyond:
            choice = rounded(choice - 10.0**exponent, exponent)
        if least <= choice < beyond:
            if not (has_room and as_float32(choice) > choice and may_occur(low, high, exponent)):
                return choice
            result = low = choice  # which would itself cross, so it becomes the lower neighbour
        else:
            exponent -= 1  # one more digit, while a float has any
            if not 10.0**exponent > (nextafter(fabs(low), INFINITY) - fabs(low)) / 100:
                return result


@cython.cfunc
def may_occur(low: double, high: double, exponent: cython.int) -> cython.bint:
    """Whether a column with these neighbours may well hold a given multiple of 10^exponent."""
    return on_grid(low, high, exponent - 1) and not on_grid(low, high, exponent + 1)


@cython.cfunc
def on_grid(low: double, high: double, exponent: cython.int) -> cython.bint:
    return rounded(low, exponent) == low and rounded(high, exponent) == high


@cython.cfunc
def rounded(value: double, exponent: cython.int) -> double:
    """The nearest multiple of 10^exponent, as the float that prints that way."""
    if abs(exponent) >= N_POWERS:
        try:
            return round(value, -exponent)
        except OverflowError:
            return INFINITY
    scale: double = POWERS[abs(exponent)]
    return rint(value * scale) / scale if exponent < 0 else rint(value / scale) * scale


@cython.cfunc
def exponent_of(size: double) -> cython.int:
    return cython.cast(cython.int, floor(log10(size)))


@cython.cfunc
def as_float32(value: double) -> double:
    return cython.cast(cython.float, value)
