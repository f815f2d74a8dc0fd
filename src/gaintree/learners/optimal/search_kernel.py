"""Branch and bound over subproblems, on a stack of its own so that it can pause at any point."""

import cython
import numpy as np
from cython.cimports.gaintree.learners.optimal.agenda_kernel import (
    add_bitsets,
    add_sorted,
    begin,
    next_probe,
    offer,
    report,
    to_beat,
)
from cython.cimports.gaintree.learners.optimal.cache_kernel import Cache
from cython.cimports.gaintree.learners.optimal.machine import reserve
from cython.cimports.gaintree.learners.optimal.pairs_kernel import PairSolver
from cython.cimports.gaintree.learners.optimal.records import BATCH, NO_COST, Frame, Subproblem
from cython.cimports.gaintree.learners.optimal.rows_kernel import Rowsets
from cython.cimports.gaintree.learners.optimal.scan_kernel import StumpFinder
from cython.cimports.gaintree.learners.optimal.search_kernel import BRANCH, PAIRS, STUMP, SWEEP
from cython.cimports.gaintree.learners.optimal.sweep_kernel import SweepSolver
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memcpy

WORK_A_CALL = cython.declare(int64_t, 200_000)  # rows and words visited: about a millisecond
MAX_PAIR_WEIGHT = cython.declare(int64_t, 1 << 30)


class BranchAndBound:
    """One thread's search. Threads share the rowsets and the cache."""

    def __init__(self, rowsets: Rowsets, cache: Cache) -> None:
        self.rowsets, self.cache = rowsets, cache
        self.rules = cython.address(rowsets.rules)
        self.scanner = StumpFinder(rowsets.problem)
        self.sweeps = SweepSolver(rowsets, self.scanner)
        if rowsets.n_tests and rowsets.problem.weight < MAX_PAIR_WEIGHT:
            self.pairs = PairSolver(rowsets)
        self.rows = np.empty(len(rowsets.labels), np.int32)
        self.totals = np.empty(rowsets.n_classes, np.int64)

    def __dealloc__(self) -> None:
        while self.bottom:
            frame = self.bottom
            self.bottom = frame.child
            free(frame.agenda.cuts.data)
            free(frame.agenda.spans.data)
            free(frame.bits.data)
            free(frame)

    def start(
        self,
        rows: uint64_t[::1],
        depth: cython.int,
        leaves: cython.int,
        limit: int64_t,
        columns: range,
    ) -> None:
        """Looks for the best tree that costs less than the limit and starts on these columns."""
        self.root_rows = rows
        self.root.rows = cython.address(rows[0])
        self.top = cython.NULL
        self.describe(cython.address(self.root), depth, leaves)
        if not self.root.solved and self.root.best.cost < limit:
            self.open(cython.address(self.root), limit, columns.start, columns.stop)

    def advance(self, limit: int64_t) -> bool:
        """Does a little work, under a limit that may have fallen. Says whether any is left."""
        self.work = 0
        with cython.nogil:
            if self.top:
                self.bottom.agenda.limit = min(self.bottom.agenda.limit, limit)
            while self.top and self.work < WORK_A_CALL:
                if not self.step(self.top):
                    self.close(self.top)
        return self.top != cython.NULL

    def best(self) -> tuple | None:
        """The fields of the best Choice that was found so far."""
        choice = self.bottom.agenda.best if self.top else self.root.best
        if choice.cost == NO_COST or not (self.top or self.root.solved):
            return None
        return choice.cost, choice.column, choice.code, choice.left_leaves, choice.right_leaves

    def lower_bound(self) -> int:
        """A lower bound on the cost of the trees being searched, or that the limit ruled out."""
        return self.root.best.cost

    def memory(self) -> int:
        total: cython.size_t = self.sweeps.visits.capacity + self.sweeps.lanes.capacity
        frame = self.bottom
        while frame:
            total += frame.agenda.cuts.capacity + frame.agenda.spans.capacity + frame.bits.capacity
            frame = frame.child
        return total

    def describe(
        self, problem: cython.pointer[Subproblem], depth: cython.int, leaves: cython.int
    ) -> cython.void:
        self.rowsets.describe(problem, depth, leaves, cython.address(self.totals[0]))
        self.work += self.rowsets.n_runs + 4 * self.rowsets.n_classes
        if self.rules.use.cache and not problem.solved:
            self.cache.recall(problem)

    def open(
        self, whole: cython.pointer[Subproblem], limit: int64_t, start: cython.int, stop: cython.int
    ) -> cython.int:
        """Pushes a frame that will solve the subproblem, or else raise its bound to the limit."""
        index: cython.size_t
        slot = cython.address(self.top.child) if self.top else cython.address(self.bottom)
        if not slot[0]:
            slot[0] = cython.cast(cython.pointer[Frame], calloc(1, cython.sizeof(Frame)))
            if not slot[0]:
                raise MemoryError
            slot[0].parent = self.top
        frame = slot[0]
        frame.whole, frame.problem, frame.ceiling = whole, whole[0], NO_COST
        problem = cython.address(frame.problem)
        affordable: int64_t = (limit - 1) // self.rules.price
        if self.rules.use.few_leaves_bound and affordable < min(problem.leaves, 4):
            problem.leaves, problem.leaves_bind = affordable, True
            problem.depth = min(problem.depth, problem.leaves - 1)
            frame.ceiling = (affordable + 1) * self.rules.price
        frame.method = self.method_for(problem)
        frame.column, frame.stop_column, frame.probing = start, stop, False
        if self.top and (frame.method == STUMP or frame.method == PAIRS):
            limit = frame.ceiling  # these try everything anyway, and an exact cost is worth more
        begin(cython.address(frame.agenda), self.rules, problem, limit)
        rows = cython.address(self.rows[0])
        if frame.method == BRANCH:
            words: cython.size_t = self.rowsets.words
            bits = reserve(cython.address(frame.bits), 4 * words * cython.sizeof(uint64_t))
            for index in range(2):
                frame.sides[index].rows = (
                    cython.cast(cython.pointer[uint64_t], bits) + index * words
                )
                frame.recent[index].rows = frame.sides[index].rows + 2 * words
        else:
            self.rowsets.members(problem.rows, rows)
        if frame.method == STUMP:
            self.scanner.tally(rows, problem.count)
        elif frame.method == SWEEP:
            self.sweeps.begin(problem, rows, start, stop, cython.address(frame.agenda))
        self.top = frame
        return True

    def method_for(self, problem: cython.pointer[Subproblem]) -> cython.int:
        if problem.depth > 2:
            return BRANCH
        if self.pairs is not None:
            # Rough counts of processor cycles.
            tests: cython.double = self.rowsets.n_tests
            columns: cython.double = self.rowsets.codes.shape[0]
            words: cython.int = problem.count // 64 + min(problem.count, self.rowsets.n_strata)
            pairing: cython.double = words * tests * (tests / 2 if problem.depth == 2 else 4)
            sweeps: cython.double = min(tests, 12 * columns) / BATCH if problem.depth == 2 else 0
            if pairing < 6 * problem.count * columns * (2 + sweeps):
                return PAIRS
        if problem.depth == 2:
            return SWEEP if self.rules.use.sweep_solver else BRANCH
        return STUMP if self.rules.use.stump_solver else BRANCH

    def step(self, frame: cython.pointer[Frame]) -> cython.int:
        """Takes the top frame one step further, and says whether it needed one."""
        agenda = cython.address(frame.agenda)
        problem = cython.address(frame.problem)
        if frame.method == SWEEP:
            self.work += problem.count + 20
            return self.sweeps.step()
        if frame.method == PAIRS:
            self.work += self.rowsets.n_tests**2 * (problem.count // 1024 + 1) + problem.count
            rows = cython.address(self.rows[0])
            self.pairs.solve(problem, rows, frame.column, frame.stop_column, agenda)
            return False
        if frame.probing:
            if not self.open_side(frame):
                self.end_probe(frame)
        elif next_probe(agenda, cython.address(frame.probe)):
            self.start_probe(frame)
        elif frame.column < frame.stop_column and agenda.best.cost > agenda.lower:
            self.try_column(frame)
            frame.column += 1
        else:
            return False
        return True

    def try_column(self, frame: cython.pointer[Frame]) -> cython.int:
        agenda = cython.address(frame.agenda)
        problem = cython.address(frame.problem)
        column: cython.int = frame.column
        rows = cython.address(self.rows[0])
        self.work += problem.count + self.rowsets.words + 20
        if frame.method == STUMP:
            choice = self.scanner.fewest_errors(column, rows, problem.count)
            if choice.cost != NO_COST:
                choice.cost = self.rules.scale * choice.cost + 2 * self.rules.price - problem.floor
                offer(agenda, cython.address(choice))
            return 0
        agenda.n_cuts = 0
        tests: int64_t = self.rowsets.test_start[column + 1] - self.rowsets.test_start[column]
        if self.rowsets.n_tests and tests * self.rowsets.n_runs < 8 * problem.count:
            return add_bitsets(agenda, problem, self.rowsets, column)
        self.rowsets.members(problem.rows, rows)
        keys = self.scanner.sort(column, rows, problem.count)
        return add_sorted(agenda, problem, self.rowsets, column, rows, keys)

    def start_probe(self, frame: cython.pointer[Frame]) -> cython.void:
        """Divides the rows by the probe's test, and gathers what is known of each side."""
        index: cython.int
        choice = frame.probe.choice
        sides = frame.sides
        self.rowsets.divide(
            frame.problem.rows, choice.column, choice.code, sides[0].rows, sides[1].rows
        )
        self.work += frame.problem.count // 8
        for index in range(2):
            side = sides + index
            self.describe(
                side, frame.problem.depth - 1, choice.right_leaves if index else choice.left_leaves
            )
            if not side.solved:
                bound: int64_t = frame.probe.sides.right if index else frame.probe.sides.left
                side.best.cost = max(side.best.cost, bound)
                if self.rules.use.similarity_bound:
                    self.bound_by_recent(frame, side)
            frame.searched[index] = False
        frame.probing = True

    def bound_by_recent(
        self, frame: cython.pointer[Frame], side: cython.pointer[Subproblem]
    ) -> cython.void:
        """The similarity bound, from the sides that were last searched.

        A side costs no less than a similar one did, less the weight of the rows that it lacks.
        Under `min_leaf` that holds only if it has no other rows, which could fill out a leaf.
        """
        index: cython.int
        for index in range(2):
            recent = frame.recent + index
            if (
                recent.best.cost - self.rules.scale * max(0, recent.weight - side.weight)
                > side.best.cost
                and recent.depth >= side.depth
                and recent.leaves >= side.leaves
            ):
                lacking: int64_t = self.rowsets.weigh(recent.rows, side.rows, False)
                if not self.rules.min_leaf or side.weight + lacking == recent.weight:
                    bound: int64_t = recent.best.cost - self.rules.scale * lacking
                    side.best.cost = max(side.best.cost, bound)

    def open_side(self, frame: cython.pointer[Frame]) -> cython.int:
        """Opens the next side of the probe that is worth searching, and says if there was one."""
        turn: cython.int
        n_columns: cython.int = self.rowsets.codes.shape[0]
        sides = frame.sides
        limit: int64_t = to_beat(cython.address(frame.agenda), cython.address(frame.probe.choice))
        bound: int64_t = sides[0].best.cost + sides[1].best.cost
        if limit > self.rules.least_error:
            if bound < limit or frame.searched[0] or frame.searched[1]:
                limit += min(frame.probe.slack, limit)
        elif bound < limit <= self.rules.price * (frame.problem.depth + 2) and not (
            sides[0].solved or sides[1].solved
        ):
            # Only leaves are at stake. Work grows so fast with them that it pays to raise the
            # two bounds in step.
            lower: cython.int = sides[1].best.cost < sides[0].best.cost
            return self.open(sides + lower, sides[lower].best.cost + self.rules.price, 0, n_columns)
        first: cython.int = sides[1].leaf_cost > sides[0].leaf_cost
        if frame.problem.leaves_bind and sides[0].leaves != sides[1].leaves:
            first = sides[1].leaves < sides[0].leaves
        for turn in range(2):
            index: cython.int = turn ^ first
            if bound < limit and not sides[index].solved and not frame.searched[index]:
                frame.searched[index] = True
                return self.open(sides + index, limit - sides[1 - index].best.cost, 0, n_columns)
        return False

    def end_probe(self, frame: cython.pointer[Frame]) -> cython.int:
        index: cython.int
        sides = frame.sides
        probe = cython.address(frame.probe)
        for index in range(2):
            if frame.searched[index]:
                rows = frame.recent[index].rows
                memcpy(rows, sides[index].rows, self.rowsets.words * cython.sizeof(uint64_t))
                frame.recent[index] = sides[index]
                frame.recent[index].rows = rows
        probe.sides.left, probe.sides.right = sides[0].best.cost, sides[1].best.cost
        frame.probing = False
        return report(cython.address(frame.agenda), probe, sides[0].solved and sides[1].solved)

    def close(self, frame: cython.pointer[Frame]) -> cython.int:
        problem = frame.whole
        problem.solved = frame.agenda.best.cost != NO_COST
        if problem.solved:
            problem.best = frame.agenda.best
        else:
            problem.best.cost = max(problem.best.cost, min(frame.agenda.lowest, frame.ceiling))
        self.top = frame.parent
        if self.rules.use.cache and self.top:
            self.cache.store(problem)
        return 0
