"""Turns a column of numbers into codes: the number of each cell's bin, or its rank."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdint import int64_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

Code = cython.fused_type(cython.uchar, cython.ushort)

N_SLICES = cython.declare(Py_ssize_t, 1 << 14)  # their counts stay in the processor's cache
SMALLEST = cython.declare(double, 2.0**-24)  # of the largest size; slices get no finer below it


@cython.final
@cython.cclass
class Slices:
    """Counts a column in slices of its range. They widen away from 0, to suit skewed columns."""

    table: double[:, ::1]  # the rows, least value and greatest value of each; first the blanks
    of_row: uint16_t[::1]

    def __init__(
        self, values: cython.const[double][::1], counts: cython.const[double][::1] | None
    ) -> None:
        i: Py_ssize_t
        self.table = np.tile([0, np.inf, -np.inf], (N_SLICES + 1, 1))
        self.of_row = np.empty(values.shape[0], np.uint16)
        table: cython.p_double = cython.address(self.table[0, 0])
        of_row: uint16_t[::1] = self.of_row
        counted: cython.bint = counts is not None
        low: double = np.fmin.reduce(values, initial=np.inf)
        high: double = np.fmax.reduce(values, initial=-np.inf)
        with cython.nogil:
            floor: double = min(max(fabs(low), fabs(high)) * SMALLEST, 1e300)
            first: uint64_t = position(low, floor)
            shift: cython.int = 0
            while (position(high, floor) - first) >> shift >= cython.cast(uint64_t, N_SLICES):
                shift += 1
            for i in range(values.shape[0]):
                value: double = values[i]
                place: Py_ssize_t = (position(value, floor) - first >> shift) + 1
                place *= value == value
                of_row[i] = place
                row: cython.p_double = table + 3 * place
                row[0] += counts[i] if counted else 1.0
                row[1], row[2] = min(row[1], value), max(row[2], value)

    def filled(self) -> np.ndarray:
        """The rows, least values and greatest values of the slices that hold a number."""
        table = np.asarray(self.table)[1:]
        return table.T.compress(table[:, 0] > 0, axis=1)

    def write_codes(self, highs: cython.const[double][::1], codes: cython.uchar[::1]) -> None:
        """Writes each row's bin, where the bins end at `highs` and are made of whole slices."""
        i: Py_ssize_t
        code: Py_ssize_t = 1
        code_of_slice: cython.uchar[::1] = np.zeros(N_SLICES + 1, np.uint8)
        of_row: uint16_t[::1] = self.of_row
        with cython.nogil:
            for i in range(1, N_SLICES + 1):
                while highs[code] < self.table[i, 2]:
                    code += 1
                code_of_slice[i] = code
            for i in range(codes.shape[0]):
                codes[i] = code_of_slice[of_row[i]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def position(value: double, floor: double) -> uint64_t:
    """A key that rises with the value: evenly for sizes below `floor`, and then as their log."""
    size: double = fabs(value) + floor
    bits = cython.declare(uint64_t[3])
    memcpy(bits, cython.address(size), 8)
    memcpy(bits + 1, cython.address(floor), 8)
    memcpy(bits + 2, cython.address(value), 8)
    negative: uint64_t = 0 - (bits[2] >> 63)
    return ((bits[0] - bits[1]) ^ negative) - negative  # wraps below 0, so only differences count


def find_bins(
    values: cython.const[double][::1], highs: cython.const[double][::1], codes: Code[::1]
) -> None:
    """Writes each value's bin to `codes`.

    `highs` has -inf for the blanks' code, each bin's upper edge, and +inf up to a power of 2.
    """
    block: Py_ssize_t
    lane: Py_ssize_t
    cells = cython.declare(double[16])
    places = cython.declare(Py_ssize_t[16])
    n: Py_ssize_t = values.shape[0]
    with cython.nogil:
        # Sixteen branch-free searches run side by side, so that their loads overlap.
        for block in range((n + 15) // 16):
            start: Py_ssize_t = 16 * block
            for lane in range(16):
                cells[lane], places[lane] = values[min(start + lane, n - 1)], 0
            stride: Py_ssize_t = highs.shape[0] >> 1
            while stride:
                for lane in range(16):
                    places[lane] += stride * (highs[places[lane] + stride] < cells[lane])
                stride >>= 1
            for lane in range(min(16, n - start)):
                codes[start + lane] = places[lane] + (cells[lane] == cells[lane])


def rank(
    values: cython.const[double][::1],
    order: cython.const[int64_t][::1],
    codes: uint32_t[::1],
    distinct: double[::1],
) -> Py_ssize_t:
    """Numbers the distinct values from 1, given the order of the cells that are not blank."""
    i: Py_ssize_t
    code: Py_ssize_t = 0
    with cython.nogil:
        for i in range(order.shape[0]):
            value: double = values[order[i]]
            code += code == 0 or value != distinct[code]
            distinct[code] = value
            codes[order[i]] = code
    return code + 1
