# cython: infer_types=True
"""Sorts some rows by a column, and finds that column's best single test."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gaintree.learners.optimal.records import NO_COST, Choice
from cython.cimports.gaintree.learners.optimal.scan_kernel import code_of, ends_value, place_of
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memset

from gaintree.learners.optimal.problem import Problem


class StumpFinder:
    """Holds scratch space, so each thread needs its own."""

    def __init__(self, problem: Problem) -> None:
        self.codes = problem.codes
        self.ordered = problem.ordered.view(np.uint8)
        self.labels = problem.labels
        self.weights = problem.weights
        self.min_leaf = problem.min_leaf
        self.keys, self.spare = np.empty((2, len(problem)), np.uint64)
        self.totals, self.passed = np.zeros((2, problem.n_classes), np.int64)

    def best_by_gini(self, rows: cython.const[cython.int][::1], columns: Sequence[int]) -> list:
        """For each column that has a test: the fall in Gini impurity, the column and a code."""
        count: cython.int = len(rows)
        column: cython.int
        code: cython.int = 0
        tests = []
        self.tally(cython.address(rows[0]), count)
        for column in columns:
            with cython.nogil:
                gain = self.purest(column, cython.address(rows[0]), count, cython.address(code))
            if gain >= 0:
                tests.append((gain, column, code))
        return tests

    def tally(self, rows: cython.p_const_int, count: cython.int) -> cython.void:
        """Weighs the classes of the rows that are about to be scanned."""
        index: cython.int
        self.totals[:] = 0
        self.weight = 0
        for index in range(count):
            self.totals[self.labels[rows[index]]] += self.weights[rows[index]]
            self.weight += self.weights[rows[index]]

    def sort(
        self, column: cython.int, rows: cython.p_const_int, count: cython.int
    ) -> cython.pointer[uint64_t]:
        """A radix sort, with digits no wider than the number of rows repays."""
        starts = cython.declare(cython.int[2048])
        index: cython.int
        codes: cython.p_const_int = cython.address(self.codes[column, 0])
        keys: cython.pointer[uint64_t] = cython.address(self.keys[0])
        spare: cython.pointer[uint64_t] = cython.address(self.spare[0])
        used: cython.int = 0
        for index in range(count):
            used |= codes[rows[index]]
            keys[index] = cython.cast(uint64_t, codes[rows[index]]) << 32 | index
        width: cython.int = 3
        while width < 11 and count >> width and used >> width:
            width += 1
        mask: cython.int = (1 << width) - 1
        shift: cython.int = 32
        while used:
            memset(starts, 0, (mask + 1) * cython.sizeof(cython.int))
            for index in range(count):
                starts[keys[index] >> shift & mask] += 1
            before: cython.int = 0
            for index in range(mask + 1):
                starts[index], before = before, before + starts[index]
            for index in range(count):
                digit: cython.int = keys[index] >> shift & mask
                spare[starts[digit]] = keys[index]
                starts[digit] += 1
            keys, spare = spare, keys
            used >>= width
            shift += width
        return keys

    def fewest_errors(
        self, column: cython.int, rows: cython.p_const_int, count: cython.int
    ) -> Choice:
        """The first test with the fewest errors, which are given in place of its cost."""
        index: cython.int
        best: Choice = Choice(NO_COST, column, 0, 1, 1)
        keys = self.sort(column, rows, count)
        start: cython.int = 0
        passing: int64_t = 0
        most_passing: int64_t = 0
        failing_label: cython.int = 0
        stale: cython.bint = True
        for index in range(count):
            row = rows[place_of(keys[index])]
            label = self.labels[row]
            passing += self.weights[row]
            self.passed[label] += self.weights[row]
            most_passing = max(most_passing, self.passed[label])
            stale |= label == failing_label
            if not ends_value(keys, index, count):
                continue
            if self.allows(passing):
                if stale:
                    failing_label = _largest_gap(self.totals, self.passed)
                    stale = not self.ordered[column]
                most_failing = self.totals[failing_label] - self.passed[failing_label]
                if self.weight - most_passing - most_failing < best.cost:
                    best.cost = self.weight - most_passing - most_failing
                    best.code = code_of(keys[index])
            if not self.ordered[column] or index + 1 == count:
                self.forget(rows, keys, start, index + 1)
                start, passing, most_passing = index + 1, 0, 0
        return best

    def purest(
        self, column: cython.int, rows: cython.p_const_int, count: cython.int, code: cython.p_int
    ) -> cython.double:
        """The most that a test lowers weight × Gini impurity, or -1 if there is no test."""
        index: cython.int
        keys = self.sort(column, rows, count)
        squares: cython.double = 0
        for index in range(self.totals.shape[0]):
            squares += cython.cast(cython.double, self.totals[index]) * self.totals[index]
        best: cython.double = -1
        start: cython.int = 0
        passing: int64_t = 0
        left: cython.double = 0
        right: cython.double = squares
        for index in range(count):
            row = rows[place_of(keys[index])]
            label = self.labels[row]
            weight = self.weights[row]
            left += (2.0 * self.passed[label] + weight) * weight
            right -= (2.0 * (self.totals[label] - self.passed[label]) - weight) * weight
            passing += weight
            self.passed[label] += weight
            if not ends_value(keys, index, count):
                continue
            if self.allows(passing):
                gain = left / passing + right / (self.weight - passing) - squares / self.weight
                if max(gain, 0.0) > best:
                    best = max(gain, 0.0)
                    code[0] = code_of(keys[index])
            if not self.ordered[column] or index + 1 == count:
                self.forget(rows, keys, start, index + 1)
                start, passing, left, right = index + 1, 0, 0, squares
        return best

    def allows(self, passing: int64_t) -> cython.bint:
        return min(passing, self.weight - passing) >= max(self.min_leaf, 1)

    def forget(
        self,
        rows: cython.p_const_int,
        keys: cython.pointer[uint64_t],
        start: cython.int,
        stop: cython.int,
    ) -> cython.void:
        """Clears `passed` in time that does not grow with the number of classes."""
        index: cython.int
        for index in range(start, stop):
            self.passed[self.labels[rows[place_of(keys[index])]]] = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _largest_gap(totals: int64_t[::1], passed: int64_t[::1]) -> cython.int:
    label: cython.int
    best: cython.int = 0
    for label in range(1, totals.shape[0]):
        if totals[label] - passed[label] > totals[best] - passed[best]:
            best = label
    return best
