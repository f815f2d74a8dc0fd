"""What a profile needs of a column of floats, in one call where NumPy would make six."""

import cython
from cython.cimports.libc.math import INFINITY, fabs

EXACT = cython.declare(cython.double, 2.0**52)  # every float from here up is whole


def extent(values: cython.const[cython.double][::1]) -> tuple:
    """The number of blanks, the least and greatest value, and whether none has a fraction."""
    n_rows: cython.Py_ssize_t = values.shape[0]
    row: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    value: cython.double
    whole: cython.bint = True
    # Four of each, so that one comparison need not wait for the last.
    blanks = cython.declare(cython.double[4], [0.0] * 4)
    low = cython.declare(cython.double[4], [INFINITY] * 4)
    high = cython.declare(cython.double[4], [-INFINITY] * 4)
    with cython.nogil:
        for row in range(n_rows // 4):
            for lane in range(4):
                value = values[4 * row + lane]
                blanks[lane] += 1.0 if value != value else 0.0
                low[lane] = value if value < low[lane] else low[lane]
                high[lane] = value if value > high[lane] else high[lane]
        for row in range(n_rows - n_rows % 4, n_rows):
            value = values[row]
            blanks[0] += value != value
            low[0] = value if value < low[0] else low[0]
            high[0] = value if value > high[0] else high[0]
        for row in range(n_rows):
            value = values[row]
            if fabs(value) < EXACT and cython.cast(cython.longlong, value) != value:
                whole = False
                break
    least = min(low[0], low[1], low[2], low[3])
    return (
        int(blanks[0] + blanks[1] + blanks[2] + blanks[3]),
        least,
        max(high[0], high[1], high[2], high[3]),
        whole,
    )
