"""Sorts some rows by a column, and finds that column's best single test."""

import cython
import numpy as np
from cython.cimports.gaintree.counts.sort_kernel import Sorter
from cython.cimports.gaintree.learners.optimal.records import NO_COST, Choice
from cython.cimports.gaintree.learners.optimal.scan_kernel import code_of, ends_value, place_of
from cython.cimports.libc.stdint import int64_t, uint64_t

from gaintree.learners.optimal.problem import SearchProblem


class StumpFinder:
    """Finds the best stump of some rows. It holds scratch space, so each thread needs its own."""

    def __init__(self, problem: SearchProblem) -> None:
        self.codes = problem.codes
        self.ordered = problem.ordered.view(np.uint8)
        self.labels = problem.labels
        self.weights, self.sizes = problem.weights, problem.sizes
        self.min_leaf = problem.min_leaf
        self.sorter = Sorter()
        self.sorter.reserve(len(problem))
        self.totals, self.passed = np.zeros((2, problem.n_classes), np.int64)

    def tally(self, rows: cython.p_const_int, count: cython.int) -> cython.void:
        """Weighs the classes of the rows that are about to be scanned."""
        index: cython.int
        self.totals[:] = 0
        self.weight = self.size = 0
        for index in range(count):
            self.totals[self.labels[rows[index]]] += self.weights[rows[index]]
            self.weight += self.weights[rows[index]]
            self.size += self.sizes[rows[index]]

    def sort(
        self, column: cython.int, rows: cython.p_const_int, count: cython.int
    ) -> cython.pointer[uint64_t]:
        index: cython.int
        codes: cython.p_const_int = cython.address(self.codes[column, 0])
        keys: cython.pointer[uint64_t] = self.sorter.items
        used: cython.int = 0
        for index in range(count):
            used |= codes[rows[index]]
            keys[index] = cython.cast(uint64_t, codes[rows[index]]) << 32 | index
        self.sorter.by_key(count, used)
        return self.sorter.items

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
            row: cython.int = rows[place_of(keys[index])]
            label: cython.int = self.labels[row]
            passing += self.sizes[row]
            self.passed[label] += self.weights[row]
            most_passing = max(most_passing, self.passed[label])
            stale |= label == failing_label
            if not ends_value(keys, index, count):
                continue
            if self.allows(passing):
                if stale:
                    failing_label = _largest_gap(self.totals, self.passed)
                    stale = not self.ordered[column]
                most_failing: int64_t = self.totals[failing_label] - self.passed[failing_label]
                if self.weight - most_passing - most_failing < best.cost:
                    best.cost = self.weight - most_passing - most_failing
                    best.code = code_of(keys[index])
            if not self.ordered[column] or index + 1 == count:
                self.forget(rows, keys, start, index + 1)
                start, passing, most_passing = index + 1, 0, 0
        return best

    def allows(self, passing: int64_t) -> cython.bint:
        return min(passing, self.size - passing) >= max(self.min_leaf, 1)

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
