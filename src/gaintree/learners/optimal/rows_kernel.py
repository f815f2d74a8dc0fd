"""Sets of rows as bitsets: dividing them, weighing them, and the bounds that weights give."""

import cython
import numpy as np
from cython.cimports.gaintree.counts.layout import lowest_bit
from cython.cimports.gaintree.learners.optimal.machine import dispatched, popcount
from cython.cimports.gaintree.learners.optimal.records import NO_COLUMN, Choice, Run, Subproblem
from cython.cimports.gaintree.learners.optimal.scan_kernel import StumpFinder, code_of, ends_value
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc, qsort
from cython.cimports.libc.string import memset

from gaintree.learners.optimal.problem import SearchProblem

Bits = cython.typedef(cython.pointer[cython.const[uint64_t]])

# Each test gets a bitset if there are so few that counting all their pairs is quick.
MAX_TESTS = cython.declare(cython.int, 1024)
MAX_PAIR_WORDS = cython.declare(cython.double, 1e9)


def pack(flags: np.ndarray) -> np.ndarray:
    """The bitset of the rows that are flagged."""
    padded = np.zeros((len(flags) + 63) // 64 * 64, bool)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view("<u8").astype(np.uint64)


class Rowsets:
    """A problem's rows and tests as bitsets. It never changes, so threads share it."""

    def __init__(self, problem: SearchProblem) -> None:
        self.problem = problem
        self.rules = problem.rules()
        self.codes = problem.codes
        self.ordered = problem.ordered.view(np.uint8)
        self.labels = problem.labels
        self.weights, self.sizes = problem.weights, problem.sizes
        self.sized_by_weight = np.array_equal(problem.sizes, problem.weights)
        self.n_classes = problem.n_classes
        self.outvoted = pack(problem.outvoted)
        self.words = len(self.outvoted)
        self._find_runs()
        self.test_start = np.zeros(len(problem.ordered) + 1, np.int32)
        self.test_column, self.test_code = np.empty((2, MAX_TESTS), np.int32)
        if self.rules.use.pair_solver and self.list_tests(
            StumpFinder(problem), np.arange(len(problem), dtype=np.int32)
        ):
            self.n_tests = self.test_start[len(problem.ordered)]
            self.rows_by_test = np.zeros((self.n_tests, self.words), np.uint64)
            self.tests_by_row = np.zeros(((self.n_tests + 63) // 64, len(problem)), np.uint64)
            self.fill_bitsets()

    def __dealloc__(self) -> None:
        free(self.runs)

    def _find_runs(self) -> None:
        row: cython.int
        self.runs = cython.cast(cython.pointer[Run], malloc(len(self.labels) * cython.sizeof(Run)))
        if not self.runs:
            raise MemoryError
        for row in range(self.labels.shape[0]):
            new_stratum: cython.bint = (
                row == 0
                or self.labels[row] != self.labels[row - 1]
                or self.weights[row] != self.weights[row - 1]
            )
            self.n_strata += new_stratum
            if new_stratum or row % 64 == 0:
                self.runs[self.n_runs] = Run(0, self.weights[row], row // 64, self.labels[row])
                self.n_runs += 1
            self.runs[self.n_runs - 1].mask |= cython.cast(uint64_t, 1) << row % 64

    def list_tests(self, scanner: StumpFinder, rows: cython.const[cython.int][::1]) -> cython.bint:
        """Lists every test, unless there are too many."""
        column: cython.int
        index: cython.int
        count: cython.int = rows.shape[0]
        n_tests: cython.int = 0
        for column in range(self.codes.shape[0]):
            keys = scanner.sort(column, cython.address(rows[0]), count)
            for index in range(count - 1 if self.ordered[column] else count):
                if not ends_value(keys, index, count):
                    continue
                if index + 1 == count and n_tests <= self.test_start[column] + 1:
                    break  # the only value, or the mirror of the only other
                if n_tests == MAX_TESTS or 1.0 * n_tests * n_tests * self.n_runs > MAX_PAIR_WORDS:
                    return False
                self.test_column[n_tests] = column
                self.test_code[n_tests] = code_of(keys[index])
                n_tests += 1
            self.test_start[column + 1] = n_tests
        return True

    def fill_bitsets(self) -> cython.void:
        test: cython.int
        row: cython.int
        for test in range(self.n_tests):
            column: cython.int = self.test_column[test]
            code: cython.int = self.test_code[test]
            lowest: cython.int = 0 if self.ordered[column] else code
            for row in range(self.codes.shape[1]):
                passes: uint64_t = (lowest <= self.codes[column, row]) & (
                    self.codes[column, row] <= code
                )
                self.rows_by_test[test, row >> 6] |= passes << (row & 63)
                self.tests_by_row[test >> 6, row] |= passes << (test & 63)

    def weigh(self, rows: Bits, mask: Bits, inside: cython.bint) -> int64_t:
        """The weight of the rows that are inside the mask, or of those outside it."""
        weight: int64_t = 0
        flip: uint64_t = 0 if inside else ~cython.cast(uint64_t, 0)
        _weigh(self.runs, self.n_runs, rows, mask, flip, cython.address(weight))
        return weight

    def members(self, rows: Bits, listed: cython.p_int) -> cython.int:
        """Lists the rows in order, and gives their number."""
        word: cython.int
        count: cython.int = 0
        for word in range(self.words):
            bits: uint64_t = rows[word]
            while bits:
                listed[count] = 64 * word + lowest_bit(bits)
                count += 1
                bits &= bits - 1
        return count

    def divide(
        self,
        rows: Bits,
        column: cython.int,
        code: cython.int,
        left: cython.pointer[uint64_t],
        right: cython.pointer[uint64_t],
    ) -> cython.void:
        word: cython.int
        if self.n_tests:
            test: cython.int = self.test_start[column]
            while self.test_code[test] != code:
                test += 1
            for word in range(self.words):
                left[word] = rows[word] & self.rows_by_test[test, word]
        else:
            lowest: cython.int = 0 if self.ordered[column] else code
            for word in range(self.words):
                bits: uint64_t = rows[word]
                passing: uint64_t = 0
                while bits:
                    own: cython.int = self.codes[column, 64 * word + lowest_bit(bits)]
                    passing |= cython.cast(uint64_t, (lowest <= own) & (own <= code)) << lowest_bit(
                        bits
                    )
                    bits &= bits - 1
                left[word] = passing
        for word in range(self.words):
            right[word] = rows[word] ^ left[word]

    def describe(
        self,
        problem: cython.pointer[Subproblem],
        depth: cython.int,
        leaves: cython.int,
        totals: cython.pointer[int64_t],
    ) -> cython.void:
        """Fills in a subproblem from its rows. `totals` is scratch space for the classes."""
        index: cython.int
        memset(totals, 0, self.n_classes * cython.sizeof(int64_t))
        _tally(self.runs, self.n_runs, problem, totals)
        qsort(totals, self.n_classes, cython.sizeof(int64_t), _heavier_first)
        problem.floor = 0
        if self.rules.use.contradiction_bound:
            outvoted: int64_t = self.weigh(problem.rows, cython.address(self.outvoted[0]), True)
            problem.floor = self.rules.scale * outvoted

        # Limits that rule out the same trees are made equal, so that the cache sees them as one.
        possible: int64_t = min(problem.count, cython.cast(int64_t, 1) << min(depth, 31))
        if self.rules.min_leaf and self.sized_by_weight:
            possible = max(1, min(possible, problem.weight // self.rules.min_leaf))
        problem.leaves = min(leaves, possible)
        problem.depth = min(depth, problem.leaves - 1)
        problem.leaves_bind = problem.leaves < possible or problem.leaves == 2

        errors: int64_t = self.rules.scale * (problem.weight - totals[0]) - problem.floor
        problem.leaf_cost = errors + self.rules.price
        lower: int64_t = 2 * self.rules.price
        if self.rules.use.class_bound:
            # Each further leaf can get one more class right, at best.
            lower = problem.leaf_cost
            for index in range(1, min(problem.leaves, self.n_classes)):
                errors -= self.rules.scale * totals[index]
                lower = min(lower, max(errors, 0) + self.rules.price * (index + 1))
        problem.solved = problem.leaves == 1 or problem.leaf_cost <= lower
        problem.best = Choice(problem.leaf_cost if problem.solved else lower, NO_COLUMN, 0, 0, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _weigh(
    runs: cython.pointer[Run],
    n_runs: cython.int,
    rows: Bits,
    mask: Bits,
    flip: uint64_t,
    result: cython.pointer[int64_t],
) -> dispatched:
    index: cython.int
    weight: int64_t = 0
    for index in range(n_runs):
        word: cython.int = runs[index].word
        weight += runs[index].weight * popcount(rows[word] & (mask[word] ^ flip) & runs[index].mask)
    result[0] = weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _tally(
    runs: cython.pointer[Run],
    n_runs: cython.int,
    problem: cython.pointer[Subproblem],
    totals: cython.pointer[int64_t],
) -> dispatched:
    index: cython.int
    count: cython.int = 0
    weight: int64_t = 0
    for index in range(n_runs):
        members: cython.int = popcount(problem.rows[runs[index].word] & runs[index].mask)
        count += members
        weight += members * runs[index].weight
        totals[runs[index].label] += members * runs[index].weight
    problem.count, problem.weight = count, weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _heavier_first(first: cython.p_const_void, second: cython.p_const_void) -> cython.int:
    one: int64_t = cython.cast(cython.pointer[int64_t], first)[0]
    other: int64_t = cython.cast(cython.pointer[int64_t], second)[0]
    return (one < other) - (one > other)
