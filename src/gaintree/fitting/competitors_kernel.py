"""Puts each node's candidates in order."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.libc.math import INFINITY, rint
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t


def best_few(
    gain: cython.const[double][:, ::1],
    score: cython.const[double][:, ::1],
    eligible: cython.const[uint8_t][:, ::1],
    low: cython.const[double][:, ::1],
    high: cython.const[double][:, ::1],
    chosen: cython.const[int32_t][::1],
    tolerance: cython.const[double][::1],
    sizes: int64_t[::1],
) -> np.ndarray:
    """A row for each candidate kept: its column, and its cell of each of the first five arrays.

    A node keeps up to its `sizes`, which is set to how many: the winner, and then the eligible,
    best first, and then the others.
    """
    node: Py_ssize_t
    column: Py_ssize_t
    place: Py_ssize_t
    result = np.empty((np.add.reduce(sizes), 6))
    out: double[:, ::1] = result
    order: Py_ssize_t[::1] = np.empty(gain.shape[0] + 1, np.intp)
    keys: double[::1] = np.empty(gain.shape[0] + 1)
    done: Py_ssize_t = 0
    with cython.nogil:
        for node in range(gain.shape[1]):
            best: double = -INFINITY
            for column in range(gain.shape[0]):
                if gain[column, node] > -INFINITY:
                    best = max(best, score[column, node])
            n: Py_ssize_t = 0
            for column in range(gain.shape[0]):
                if gain[column, node] == -INFINITY:
                    continue
                # In whole steps of the tolerance, so that rounding does not order ties.
                key: double = rint((best - score[column, node]) / max(tolerance[node], 1e-300))
                key = min(key, 2.0**51) + (0 if eligible[column, node] else 2.0**52)
                if column == chosen[node]:
                    key = -1
                place = n
                while place and keys[place - 1] > key:
                    keys[place], order[place] = keys[place - 1], order[place - 1]
                    place -= 1
                keys[place], order[place] = key, column
                n = min(n + 1, sizes[node])
            sizes[node] = n
            for place in range(n):
                column = order[place]
                row: cython.p_double = cython.address(out[done + place, 0])
                row[0], row[1], row[2] = column, gain[column, node], score[column, node]
                row[3] = eligible[column, node]
                row[4], row[5] = low[column, node], high[column, node]
            done += n
    return result[:done]
