"""What a profile needs of a column of floats, in one call where NumPy would make six."""

import cython
from cython.cimports.libc.math import INFINITY, fabs

EXACT = cython.declare(cython.double, 2.0**52)  # every float from here up is whole


def extent(values: cython.const[cython.double][::1]) -> tuple:
    """The number of blanks, the least and greatest value, and whether none has a fraction."""
    n_rows: cython.Py_ssize_t = values.shape[0]
    blanks: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    value: cython.double
    whole: cython.bint = True
    # Four of each, so that one comparison need not wait for the last.
    low = cython.declare(cython.double[4], [INFINITY] * 4)
    high = cython.declare(cython.double[4], [-INFINITY] * 4)
    with cython.nogil:
        for row in range((n_rows + 3) // 4):
            for lane in range(min(4, n_rows - 4 * row)):
                value = values[4 * row + lane]
                blanks += value != value
                low[lane] = value if value < low[lane] else low[lane]
                high[lane] = value if value > high[lane] else high[lane]
        for row in range(n_rows):
            value = values[row]
            if fabs(value) < EXACT and cython.cast(cython.longlong, value) != value:
                whole = False
                break
    least = min(low[0], low[1], low[2], low[3])
    return blanks, least, max(high[0], high[1], high[2], high[3]), whole
