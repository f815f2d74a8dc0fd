"""Solves depth two on any table, by trying a batch of root tests in each sweep of the columns."""

import cython
import numpy as np
from cython.cimports.gaintree.learners.optimal.agenda_kernel import (
    add_sorted,
    next_probe,
    report,
)
from cython.cimports.gaintree.learners.optimal.lanes_kernel import fill, lane_bytes, sweep
from cython.cimports.gaintree.learners.optimal.machine import reserve
from cython.cimports.gaintree.learners.optimal.records import BATCH, Agenda, Subproblem, Visit
from cython.cimports.gaintree.learners.optimal.rows_kernel import Rowsets
from cython.cimports.gaintree.learners.optimal.scan_kernel import (
    StumpFinder,
    ends_value,
    place_of,
)
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free


class SweepSolver:
    """Solves depth two a column at a time, so that a search of a large table can be stopped."""

    def __init__(self, rowsets: Rowsets, scanner: StumpFinder) -> None:
        self.rowsets, self.scanner = rowsets, scanner
        self.labels = np.empty(len(rowsets.labels), np.int32)
        self.sizes = np.empty(len(rowsets.labels), np.int64)

    def __dealloc__(self) -> None:
        free(self.visits.data)
        free(self.lanes.data)

    def begin(
        self,
        problem: cython.pointer[Subproblem],
        rows: cython.p_const_int,
        start: cython.int,
        stop: cython.int,
        agenda: cython.pointer[Agenda],
    ) -> cython.int:
        """Prepares to offer the agenda the trees that start on the columns from start to stop."""
        index: cython.int
        self.problem, self.rows, self.agenda = problem, rows, agenda
        self.start, self.stop = start, stop
        self.n_sorted = self.batch.n_probes = 0
        agenda.floor = problem.floor
        n_classes: cython.int = 0
        size: int64_t = 0
        for index in range(problem.count):
            label: cython.int = self.rowsets.labels[rows[index]]
            n_classes += index == 0 or label != self.rowsets.labels[rows[index - 1]]
            self.labels[index] = n_classes - 1
            self.sizes[index] = self.rowsets.sizes[rows[index]]
            size += self.sizes[index]
        batch = cython.address(self.batch)
        batch.count, batch.n_classes = problem.count, n_classes
        batch.largest, batch.min_leaf = max(problem.weight, size), agenda.rules.min_leaf
        batch.sizes = cython.address(self.sizes[0])
        batch.lanes = reserve(cython.address(self.lanes), lane_bytes(batch))
        cells: cython.size_t = batch.count * self.rowsets.codes.shape[0]
        reserve(cython.address(self.visits), cells * cython.sizeof(Visit))
        return 0

    def step(self) -> cython.int:
        """Does one column's work, and says whether there was any left to do."""
        n_columns: cython.int = self.rowsets.codes.shape[0]
        if self.n_sorted < n_columns:
            self.n_sorted += 1
            self.sort_column(self.n_sorted - 1)
            return True
        batch = cython.address(self.batch)
        if not batch.n_probes:
            while batch.n_probes < BATCH and next_probe(self.agenda, batch.probes + batch.n_probes):
                batch.n_probes += 1
            if not batch.n_probes:
                return False
            fill(batch, self.rowsets, self.rows, cython.address(self.labels[0]))
            self.n_swept = 0
        sweep(batch, self.visits_of(self.n_swept), self.rowsets.ordered[self.n_swept])
        self.n_swept += 1
        if self.n_swept == n_columns:
            self.report_batch()
        return True

    def sort_column(self, column: cython.int) -> cython.int:
        index: cython.int
        count: cython.int = self.problem.count
        keys = self.scanner.sort(column, self.rows, count)
        visits = self.visits_of(column)
        for index in range(count):
            place: cython.int = place_of(keys[index])
            visits[index] = Visit(place, self.labels[place], -ends_value(keys, index, count))
        if self.start <= column < self.stop:
            add_sorted(self.agenda, self.problem, self.rowsets, column, self.rows, keys)
        return 0

    def report_batch(self) -> cython.int:
        lane: cython.int
        for lane in range(self.batch.n_probes):
            probe = self.batch.probes + lane
            weight: int64_t = probe.sides.weight
            probe.sides.left = self.side_cost(lane, weight, probe.choice.left_leaves)
            probe.sides.right = self.side_cost(
                BATCH + lane, self.problem.weight - weight, probe.choice.right_leaves
            )
            report(self.agenda, probe, True)
        self.batch.n_probes = 0
        return 0

    def side_cost(self, lane: cython.int, weight: int64_t, leaves: cython.int) -> int64_t:
        rules = self.agenda.rules
        leaf: int64_t = rules.scale * (weight - self.batch.as_leaf[lane]) + rules.price
        if leaves == 1:
            return leaf
        return min(leaf, rules.scale * (weight - self.batch.as_stump[lane]) + 2 * rules.price)

    def visits_of(self, column: cython.size_t) -> cython.pointer[Visit]:
        return cython.cast(cython.pointer[Visit], self.visits.data) + column * self.batch.count
