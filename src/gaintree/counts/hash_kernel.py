"""Hashes rows by what they hold, a column at a time."""

import cython
from cython import Py_ssize_t, double
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memcpy

Cell = cython.fused_type(cython.schar, cython.short, cython.int, cython.longlong, double)

ODD = cython.declare(uint64_t, 0xBF58476D1CE4E5B9)


def tally(
    hashes: cython.const[uint64_t][::1],
    counts: cython.const[double][::1] | None,
    shift: cython.int,
    buckets: double[::1],
) -> None:
    """Adds each row to the bucket that some bits of its hash name. They number a power of 2."""
    i: Py_ssize_t
    mask: uint64_t = buckets.shape[0] - 1
    counted: cython.bint = counts is not None
    with cython.nogil:
        for i in range(hashes.shape[0]):
            buckets[hashes[i] >> shift & mask] += counts[i] if counted else 1.0


def mix(cells: cython.const[Cell][::1], hashes: uint64_t[::1]) -> None:
    """Mixes one column's cells into the rows' hashes.

    A code counts the same at any width, and so do all NaNs, and both zeros.
    """
    i: Py_ssize_t
    bits: uint64_t = 0
    odd: uint64_t = ODD
    n: Py_ssize_t = cells.shape[0]
    with cython.nogil:
        for i in range(n):
            if Cell is double:
                value: double = cells[i] + 0.0
                memcpy(cython.address(bits), cython.address(value), 8)
                bits |= 0 - cython.cast(uint64_t, value != value)
            else:
                bits = cells[i] + 2
            bits ^= hashes[i]
            bits = (bits ^ bits >> 32) * odd
            hashes[i] = bits ^ bits >> 29
