"""Scores columns at a batch of nodes, and spells out the splits that were chosen."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import Column, Rows, rows_between
from cython.cimports.gaintree.counts.scan_kernel import Found, Scanner
from cython.cimports.gaintree.counts.subset_kernel import SubsetFinder
from cython.cimports.gaintree.counts.tally_kernel import Counter, Tally
from cython.cimports.gaintree.counts.zoom_kernel import Zoomer
from cython.cimports.libc.math import NAN
from cython.cimports.libc.stdint import int32_t, int64_t


@cython.final
@cython.cclass
class Searcher:
    """One thread's search for splits, with its working space. `search.py` describes the arrays."""

    counter: Counter
    scanner: Scanner
    zoomer: Zoomer
    subsets: SubsetFinder  # None where each category has its own branch
    columns: cython.const[Py_ssize_t][:, ::1]
    rows: Rows
    starts: cython.const[int64_t][::1]
    dense: cython.const[cython.uchar][:, :, ::1]  # the tables' bytes
    width: Py_ssize_t
    whole: cython.bint
    slots: cython.const[int64_t][::1]
    facts: cython.const[double][:, ::1]
    directions: int32_t[::1]
    low: double
    high: double

    def __init__(
        self, search: object, n_classes: Py_ssize_t, columns: cython.const[Py_ssize_t][:, ::1]
    ) -> None:
        self.counter = Counter(n_classes)
        self.scanner = Scanner(search, n_classes)
        self.zoomer = Zoomer(self.counter)
        self.subsets = SubsetFinder(search, self.scanner) if search.subsets else None
        self.columns = columns
        self.directions = np.array(search.directions or [0] * len(columns), np.int32)

    def attach(
        self,
        rows: cython.const[Py_ssize_t][::1],
        starts: cython.const[int64_t][::1],
        dense: object,
        slots: cython.const[int64_t][::1],
        facts: cython.const[double][:, ::1],
    ) -> None:
        self.rows = cython.cast(cython.pointer[Rows], cython.address(rows[0]))[0]
        self.starts, self.slots, self.facts = starts, slots, facts
        self.dense, self.width = dense.view(np.uint8), dense.shape[2]
        self.whole = dense.dtype == np.int32

    def score(
        self,
        first_node: Py_ssize_t,
        stop_node: Py_ssize_t,
        first_column: Py_ssize_t,
        stop_column: Py_ssize_t,
        out: double[:, :, ::1],
    ) -> None:
        node: Py_ssize_t
        column: Py_ssize_t
        found = cython.declare(Found)
        with cython.nogil:
            for column in range(first_column, stop_column):
                for node in range(first_node, stop_node):
                    self.best_split(node, column, False, cython.address(found))
                    out[0, column, node] = found.gain
                    out[1, column, node] = found.split_info
                    out[2, column, node] = found.bits
                    out[3, column, node] = found.n_branches
                    out[4, column, node] = self.low
                    out[5, column, node] = self.high
                    out[6, column, node] = found.blank

    def spell_out(
        self,
        first_node: Py_ssize_t,
        stop_node: Py_ssize_t,
        chosen: cython.const[int32_t][::1],
        scored: cython.const[double][:, :, ::1] | None,
        shapes: int32_t[:, ::1],
        gaps: double[:, ::1],
        route_start: cython.const[int64_t][::1],
        routes: int32_t[:, ::1],
    ) -> None:
        """Fills in each node's branches, blank branch and routes, or the gap that it cuts.

        `scored` is what `score` found, if it was run on these nodes.
        """
        node: Py_ssize_t
        group: Py_ssize_t
        found = cython.declare(Found)
        known: cython.bint = scored is not None
        with cython.nogil:
            for node in range(first_node, stop_node):
                index: Py_ssize_t = chosen[node]
                if index < 0:
                    continue
                if known and self.column(index).lows and not self.column(index).values:
                    shapes[0, node] = cython.cast(int32_t, scored[3, index, node])
                    shapes[1, node] = cython.cast(int32_t, scored[6, index, node])
                    gaps[0, node], gaps[1, node] = scored[4, index, node], scored[5, index, node]
                    continue
                self.best_split(node, index, True, cython.address(found))
                shapes[0, node], shapes[1, node] = found.n_branches, found.blank
                gaps[0, node], gaps[1, node] = self.low, self.high
                if self.column(index).lows:
                    continue
                tally: Tally = self.counter.tally
                first: Py_ssize_t = tally.groups[0].code == 0
                shapes[2, node] = tally.n_groups - first
                for group in range(first, tally.n_groups):
                    place: Py_ssize_t = route_start[node] + group - first
                    routes[0, place] = tally.groups[group].code - 1
                    routes[1, place] = (
                        group - first if self.subsets is None else self.subsets.on_right[group]
                    )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def column(self, index: Py_ssize_t) -> cython.pointer[Column]:
        return cython.cast(cython.pointer[Column], cython.address(self.columns[index, 0]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def best_split(
        self, node: Py_ssize_t, index: Py_ssize_t, exact: cython.bint, found: cython.pointer[Found]
    ) -> cython.int:
        """Finds a column's best split. With `exact`, a cut between two bins is moved into them."""
        column: cython.pointer[Column] = self.column(index)
        rows: Rows = rows_between(
            cython.address(self.rows), self.starts[node], self.starts[node + 1]
        )
        self.counter.centre = self.facts[0, node]
        self.scanner.scale = self.facts[1, node]
        self.scanner.tolerance = self.facts[2, node]
        self.scanner.lowest = self.facts[3, node] - self.counter.centre
        self.scanner.highest = self.facts[4, node] - self.counter.centre
        self.scanner.direction = self.directions[index]
        self.low = self.high = NAN
        if self.slots[node] >= 0 and column.first_code >= 0:
            cells = cython.address(self.dense[self.slots[node], column.first_code, 0])
            table = cython.cast(cython.p_void, cells)
            self.counter.read(table, self.whole, column.n_codes, self.width)
        else:
            self.counter.count(column, rows)

        tally: Tally = self.counter.tally
        if not column.lows:
            if self.subsets is not None:
                return self.subsets.best(tally, found)
            found[0] = self.scanner.each_value(tally)
            return 0

        first: Py_ssize_t = tally.groups[0].code == 0
        last: Py_ssize_t = tally.n_groups - 1
        if column.values and first <= last <= first + 1:
            # The bins are too coarse to say anything about this node.
            return self.zoomed_split(column, rows, first, last, found)
        found[0] = self.scanner.threshold(tally, first, last)
        if found.cut < 0:
            return 0
        if column.values and exact:
            return self.zoomed_split(column, rows, found.cut, found.cut + 1, found)
        self.low = column.highs[tally.groups[found.cut].code]
        self.high = column.lows[tally.groups[found.cut + 1].code]
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def zoomed_split(
        self,
        column: cython.pointer[Column],
        rows: Rows,
        first: Py_ssize_t,
        last: Py_ssize_t,
        found: cython.pointer[Found],
    ) -> cython.int:
        n_values: Py_ssize_t = self.zoomer.zoom(column, rows, first, last)
        found[0] = self.scanner.threshold(self.counter.tally, first, first + n_values - 1)
        if found.cut >= 0:
            self.low = self.zoomer.values[found.cut - first]
            self.high = self.zoomer.values[found.cut - first + 1]
        return 0
