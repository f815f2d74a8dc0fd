"""Solves depth two from the class weights of each pair of tests, counted with popcount.

The idea is MurTree's (Demirović and others). It suits tables with few tests and few weights.
"""

import cython
import numpy as np
from cython.cimports.gaintree.learners.optimal.agenda_kernel import offer
from cython.cimports.gaintree.learners.optimal.machine import dispatched, popcount
from cython.cimports.gaintree.learners.optimal.records import Agenda, Choice, Subproblem
from cython.cimports.gaintree.learners.optimal.rows_kernel import Rowsets
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memset


class PairSolver:
    """Solves a subproblem of depth two.

    Tests are taken eight at a time, so each array has room for a last eight that are empty.
    `singles` and `pairs` have a row for each class that is present, and then one for their sum.
    """

    def __init__(self, rowsets: Rowsets) -> None:
        self.rowsets = rowsets
        self.stride = (rowsets.n_tests + 63) // 64 * 64 + 16
        self.bits = np.empty((rowsets.words + rowsets.n_strata, self.stride), np.uint64)
        strata = np.empty((3, rowsets.n_strata), np.int32)
        self.stratum_stop, self.stratum_label, self.stratum_weight = strata
        self.active = np.empty(self.stride, np.int32)
        self.totals = np.empty(rowsets.n_classes + 1, np.int32)
        self.singles, self.pairs = np.zeros((2, rowsets.n_classes + 1, self.stride), np.int32)
        self.right_answers = np.empty((2, self.stride), np.int32)

    def solve(
        self,
        problem: cython.pointer[Subproblem],
        rows: cython.p_const_int,
        start: cython.int,
        stop: cython.int,
        agenda: cython.pointer[Agenda],
    ) -> cython.void:
        """Offers the agenda the best tree under each test on the columns from start to stop."""
        test: cython.int
        self.gather(rows, problem.count)
        _count(self, -1, 0, self.rowsets.n_tests, cython.address(self.singles[0, 0]))
        self.drop_idle_tests(problem.weight)
        self.right_answers[:, :] = 0
        for test in range(self.n_active):
            if problem.leaves > 2:
                _count(self, test, test + 1, self.n_active, cython.address(self.pairs[0, 0]))
                _compare(self, test)
            if start <= self.rowsets.test_column[self.active[test]] < stop:
                self.offer_test(problem, test, agenda)

    def gather(self, rows: cython.p_const_int, count: cython.int) -> cython.void:
        """Packs each test's bits for just these rows, with one class and weight to a word."""
        block: cython.int
        index: cython.int
        self.n_words = self.n_strata = self.n_classes = 0
        start: cython.int = 0
        while start < count:
            label: cython.int = self.rowsets.labels[rows[start]]
            weight: int64_t = self.rowsets.weights[rows[start]]
            if start == 0 or label != self.rowsets.labels[rows[start - 1]]:
                self.totals[self.n_classes] = 0
                self.n_classes += 1
            stop: cython.int = start + 1
            beyond: cython.int = count
            while stop < beyond:
                middle: cython.int = stop + (beyond - stop) // 2
                row: cython.int = rows[middle]
                if self.rowsets.labels[row] == label and self.rowsets.weights[row] == weight:
                    stop = middle + 1
                else:
                    beyond = middle
            self.totals[self.n_classes - 1] += weight * (stop - start)
            while start < stop:
                size: cython.int = min(64, stop - start)
                for block in range(self.rowsets.tests_by_row.shape[0]):
                    square = cython.address(self.bits[self.n_words, 64 * block])
                    tests = cython.address(self.rowsets.tests_by_row[block, 0])
                    for index in range(size):
                        square[index] = tests[rows[start + index]]
                    memset(square + size, 0, (64 - size) * cython.sizeof(uint64_t))
                    _transpose(square)
                self.n_words += 1
                start += size
            self.stratum_stop[self.n_strata] = self.n_words
            self.stratum_label[self.n_strata] = self.n_classes - 1
            self.stratum_weight[self.n_strata] = weight
            self.n_strata += 1

    def drop_idle_tests(self, weight: cython.int) -> cython.void:
        """Keeps the tests that divide the rows, and not as the test before them does."""
        test: cython.int
        index: cython.int
        self.totals[self.n_classes] = weight
        kept: cython.int = 0
        for test in range(self.rowsets.n_tests):
            passing: cython.int = self.singles[self.n_classes, test]
            if min(passing, weight - passing) < max(self.rowsets.rules.min_leaf, 1):
                continue
            column: cython.int = self.rowsets.test_column[test]
            if kept and column == self.rowsets.test_column[self.active[kept - 1]]:
                earlier: cython.int = self.singles[self.n_classes, kept - 1]
                if passing == (earlier if self.rowsets.ordered[column] else weight - earlier):
                    continue
            self.active[kept] = test
            for index in range(self.n_classes + 1):
                self.singles[index, kept] = self.singles[index, test]
            for index in range(self.n_words):
                self.bits[index, kept] = self.bits[index, test]
            kept += 1
        self.n_active = kept
        for index in range(self.n_classes + 1):
            memset(cython.address(self.singles[index, kept]), 0, 8 * cython.sizeof(cython.int))
        for index in range(self.n_words):
            memset(cython.address(self.bits[index, kept]), 0, 8 * cython.sizeof(uint64_t))

    def offer_test(
        self, problem: cython.pointer[Subproblem], test: cython.int, agenda: cython.pointer[Agenda]
    ) -> cython.void:
        label: cython.int
        left_leaves: cython.int
        passing: cython.int = 0
        failing: cython.int = 0
        for label in range(self.n_classes):
            passing = max(passing, self.singles[label, test])
            failing = max(failing, self.totals[label] - self.singles[label, test])
        scale: int64_t = agenda.rules.scale
        price: int64_t = agenda.rules.price
        stump: int64_t = scale * (problem.weight - passing - failing) + 2 * price - problem.floor
        left_saves: int64_t = max(0, scale * (self.right_answers[0, test] - passing) - price)
        right_saves: int64_t = max(0, scale * (self.right_answers[1, test] - failing) - price)
        index: cython.int = self.active[test]
        choice: Choice = Choice(
            0, self.rowsets.test_column[index], self.rowsets.test_code[index], 0, 0
        )
        for left_leaves in range(max(1, problem.leaves - 2), min(2, problem.leaves - 1) + 1):
            choice.left_leaves, choice.right_leaves = left_leaves, problem.leaves - left_leaves
            choice.cost = (
                stump - left_saves * (left_leaves - 1) - right_saves * (choice.right_leaves - 1)
            )
            offer(agenda, cython.address(choice))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _transpose(square: cython.pointer[uint64_t]) -> dispatched:
    """Flips 64 × 64 bits about the diagonal, by swapping ever smaller blocks."""
    _swap_blocks(square, 32, 0x00000000FFFFFFFF)
    _swap_blocks(square, 16, 0x0000FFFF0000FFFF)
    _swap_blocks(square, 8, 0x00FF00FF00FF00FF)
    _swap_blocks(square, 4, 0x0F0F0F0F0F0F0F0F)
    _swap_blocks(square, 2, 0x3333333333333333)
    _swap_blocks(square, 1, 0x5555555555555555)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _swap_blocks(
    square: cython.pointer[uint64_t], size: cython.size_t, mask: uint64_t
) -> cython.void:
    block: cython.size_t
    row: cython.size_t
    for block in range(32 // size):
        upper: cython.pointer[uint64_t] = square + 2 * size * block
        for row in range(size):
            swapped: uint64_t = (upper[row] >> size ^ upper[row + size]) & mask
            upper[row] ^= swapped << size
            upper[row + size] ^= swapped


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _count(
    solver: PairSolver,
    test: cython.Py_ssize_t,
    start: cython.Py_ssize_t,
    stop: cython.Py_ssize_t,
    counts: cython.p_int,
) -> dispatched:
    """Weighs by class the rows that pass `test`, unless it is -1, and each of a range of tests."""
    sums = cython.declare(cython.int[8])
    stratum: cython.Py_ssize_t
    word: cython.Py_ssize_t
    first: cython.Py_ssize_t
    other: cython.Py_ssize_t
    stride: cython.Py_ssize_t = solver.stride
    overall: cython.p_int = counts + solver.n_classes * stride
    for stratum in range(solver.n_classes + 1):
        memset(counts + stratum * stride + start, 0, (stop - start + 8) * cython.sizeof(cython.int))
    first_word: cython.Py_ssize_t = 0
    for stratum in range(solver.n_strata):
        own: cython.p_int = counts + solver.stratum_label[stratum] * stride
        weight: cython.int = solver.stratum_weight[stratum]
        stop_word: cython.Py_ssize_t = solver.stratum_stop[stratum]
        for first in range(start, stop, 8):
            for other in range(8):
                sums[other] = 0
            for word in range(first_word, stop_word):
                bits: cython.pointer[uint64_t] = cython.address(solver.bits[word, 0])
                mask: uint64_t = bits[test] if test >= 0 else ~cython.cast(uint64_t, 0)
                for other in range(8):
                    sums[other] += popcount(mask & bits[first + other])
            for other in range(8):
                own[first + other] += weight * sums[other]
            for other in range(8):
                overall[first + other] += weight * sums[other]
        first_word = stop_word


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compare(solver: PairSolver, test: cython.int) -> dispatched:
    """Tries each later test below this one, and this one below each later test.

    Two tests make four cells. `right_answers` keeps, for each side of each test, the most weight
    that two of those cells can get right.
    """
    both = cython.declare(cython.int[1032])
    only_this = cython.declare(cython.int[1032])
    only_other = cython.declare(cython.int[1032])
    neither = cython.declare(cython.int[1032])
    label: cython.int
    other: cython.size_t
    size: cython.size_t = (solver.n_active - test + 6) // 8 * 8
    for other in range(size):
        both[other] = only_this[other] = only_other[other] = neither[other] = 0
    for label in range(solver.n_classes):
        pairs: cython.p_int = cython.address(solver.pairs[label, test + 1])
        singles: cython.p_int = cython.address(solver.singles[label, test + 1])
        passing: cython.int = solver.singles[label, test]
        failing: cython.int = solver.totals[label] - passing
        for other in range(size):
            both[other] = max(both[other], pairs[other])
            only_this[other] = max(only_this[other], passing - pairs[other])
            only_other[other] = max(only_other[other], singles[other] - pairs[other])
            neither[other] = max(neither[other], failing - singles[other] + pairs[other])
    least: cython.int = solver.rowsets.rules.min_leaf
    if least:
        # A cell that is too light spoils any sum that it is part of.
        spoiled: cython.int = -solver.totals[solver.n_classes]
        pairs = cython.address(solver.pairs[solver.n_classes, test + 1])
        singles = cython.address(solver.singles[solver.n_classes, test + 1])
        passing = solver.singles[solver.n_classes, test]
        failing = solver.totals[solver.n_classes] - passing
        for other in range(size):
            both[other] = spoiled if pairs[other] < least else both[other]
            only_this[other] = spoiled if passing - pairs[other] < least else only_this[other]
            rest: cython.int = singles[other] - pairs[other]
            only_other[other] = spoiled if rest < least else only_other[other]
            neither[other] = spoiled if failing - rest < least else neither[other]
    lefts: cython.p_int = cython.address(solver.right_answers[0, test + 1])
    rights: cython.p_int = cython.address(solver.right_answers[1, test + 1])
    left: cython.int = solver.right_answers[0, test]
    right: cython.int = solver.right_answers[1, test]
    for other in range(size):
        left = max(left, both[other] + only_this[other])
        right = max(right, only_other[other] + neither[other])
        lefts[other] = max(lefts[other], both[other] + only_other[other])
        rights[other] = max(rights[other], only_this[other] + neither[other])
    solver.right_answers[0, test], solver.right_answers[1, test] = left, right
