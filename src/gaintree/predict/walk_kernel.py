"""Walks rows down a tree.

Rows go down in blocks. At each node the block's row numbers are partitioned among the branches,
so that a tight loop reads one column with no jump that depends on the data:

    order   [ 0 1 2 3 4 5 6 7 ]      at the root
            [ 0 3 4 | 1 2 5 6 7 ]    a stretch for each child, which is partitioned in its turn

The last few rows of a stretch finish one at a time.
"""

import cython
import numpy as np
from cython.cimports.gaintree.predict.rows_kernel import (
    CODE8,
    RowBlock,
    Rows,
    View,
    code_at,
    number_at,
    take_at_most,
    take_codes,
)
from cython.cimports.libc.math import INFINITY, isnan

from gaintree.cells import frame
from gaintree.tree import split

Index = cython.typedef(cython.Py_ssize_t)

STOP = cython.declare(cython.int, split.STOP)
BLEND = cython.declare(cython.int, split.BLEND)
BLANK = cython.declare(cython.int, frame.BLANK)

BLOCK = cython.declare(cython.Py_ssize_t, 32768)
FEW_ROWS = cython.declare(cython.Py_ssize_t, 8)
FEW_CUTS = cython.declare(cython.Py_ssize_t, 6)

Stretch = cython.struct(node=cython.int, start=cython.int, stop=cython.int)


class Walker:
    """A tree as the kernel reads it. It is never written to, so threads may share it."""

    def __init__(
        self,
        splits: object,
        first_child: object,
        slot: object,
        lookup_start: object,
        lookups: object,
    ) -> None:
        self.slot, self.first_child, self.n_branches = slot, first_child, splits.n_branches
        self.blank, self.unseen = splits.blank, splits.unseen
        self.cut_start, self.cuts = splits.cut_start, splits.cuts
        self.route_start, self.route_codes = splits.route_start, splits.route_codes
        self.route_branches = splits.route_branches
        self.lookup_start, self.lookups = lookup_start, lookups

    def walk(self, rows: Rows, start: Index, ends: cython.Py_ssize_t[::1]) -> None:
        """Writes the node where each row from `start` ends, or `~node` where it is blended."""
        scratch: cython.int[:, ::1] = np.empty((7, min(BLOCK, ends.shape[0]) + 4), np.intc)
        done: Index = 0
        with cython.nogil:
            while done < ends.shape[0]:
                self.walk_block(
                    rows.views,
                    start + done,
                    min(BLOCK, ends.shape[0] - done),
                    cython.address(ends[done]),
                    cython.address(scratch[0, 0]),
                    scratch.shape[1],
                )
                done += BLOCK

    def spread(
        self,
        rows: Rows,
        which: cython.const[cython.Py_ssize_t][::1],
        nodes: cython.const[cython.Py_ssize_t][::1],
        shares: cython.const[cython.double][::1],
        places: cython.Py_ssize_t[:, ::1],
        amounts: cython.double[::1],
    ) -> tuple[int, int]:
        """Lists each part of each row from its node down: the row, where it ends, and its share.

        It stops before a row whose parts might not fit. Returns how many rows and parts it listed.
        """
        pending: cython.longlong[::1] = np.empty(self.slot.shape[0], np.int64)
        parts: cython.double[::1] = np.empty(self.slot.shape[0])
        at: Index = 0
        size: Index = 0
        top: Index
        node: Index
        child: Index
        part: cython.double
        with cython.nogil:
            while at < which.shape[0] and size + self.slot.shape[0] <= amounts.shape[0]:
                pending[0], parts[0], top = nodes[at], 1.0, 1
                while top:
                    top -= 1
                    node, part = self.descend(rows.views, pending[top], which[at]), parts[top]
                    if node >= 0:
                        places[0, size], places[1, size], amounts[size] = which[at], node, part
                        size += 1
                        continue
                    child = self.first_child[~node] + self.n_branches[~node]
                    while child > self.first_child[~node]:
                        child -= 1
                        pending[top], parts[top] = child, part * shares[child]
                        top += shares[child] > 0
                at += 1
        return at, size

    def branch_of_code(self, node: Index, code: cython.int) -> cython.int:
        if self.lookup_start[node] >= 0:
            return self.lookups[self.lookup_start[node] + code]
        if code == BLANK:
            return self.blank[node]
        low: Index = self.route_start[node]
        size: Index = self.route_start[node + 1] - low
        half: Index
        while size > 1:
            half = size >> 1
            low += half * (self.route_codes[low + half] <= code)
            size -= half
        return self.route_branches[low] if self.route_codes[low] == code else self.unseen[node]

    def branch_of(self, view: cython.pointer(View), node: Index, row: Index) -> cython.int:
        if view.layout >= CODE8:
            return self.branch_of_code(node, code_at(view, row))
        value: cython.double = number_at(view, row)
        if isnan(value):
            return self.blank[node]
        low: Index = self.cut_start[node]
        size: Index = self.cut_start[node + 1] - low
        half: Index
        while size > 1:
            half = size >> 1
            low += half * (self.cuts[low + half - 1] < value)
            size -= half
        if size:
            low += self.cuts[low] < value
        return cython.cast(cython.int, low - self.cut_start[node])

    def descend(self, views: cython.pointer(View), node: Index, row: Index) -> Index:
        branch: cython.int
        while self.slot[node] >= 0:
            branch = self.branch_of(views + self.slot[node], node, row)
            if branch < 0:
                return node if branch == STOP else ~node
            node = self.first_child[node] + branch
        return node

    def walk_block(
        self,
        views: cython.pointer(View),
        base: Index,
        size: Index,
        ends: cython.p_Py_ssize_t,
        scratch: cython.p_int,
        room: Index,
    ) -> cython.void:
        order: cython.p_int = scratch
        bounds: cython.p_int = scratch + room  # of the buckets: BLEND, STOP, then each branch
        block: RowBlock = RowBlock(base=base, rows=order, count=size, spare=scratch + 2 * room)
        # Pending stretches are not empty and do not overlap, so there are at most `size`.
        pending: cython.pointer(Stretch) = cython.cast(cython.pointer(Stretch), scratch + 4 * room)
        top: Index = 1
        at: Index
        node: Index
        start: Index
        count: Index
        bucket: Index
        rows: cython.p_int
        for at in range(size):
            order[at] = cython.cast(cython.int, at)
        pending[0].node, pending[0].start, pending[0].stop = 0, 0, cython.cast(cython.int, size)
        while top:
            top -= 1
            node, start = pending[top].node, pending[top].start
            rows, count = order + start, pending[top].stop - start
            if self.slot[node] < 0:
                for at in range(count):
                    ends[rows[at]] = node
                continue
            if count < FEW_ROWS or count < self.n_branches[node]:
                for at in range(count):
                    ends[rows[at]] = self.descend(views, node, base + rows[at])
                continue
            block.rows, block.count = rows, count
            self.partition(views + self.slot[node], node, block, bounds)
            for at in range(bounds[2]):
                ends[rows[at]] = ~node if at < bounds[1] else node
            for bucket in range(2, self.n_branches[node] + 2):
                if bounds[bucket] < bounds[bucket + 1]:
                    pending[top].node = cython.cast(cython.int, self.first_child[node] + bucket - 2)
                    pending[top].start = cython.cast(cython.int, start + bounds[bucket])
                    pending[top].stop = cython.cast(cython.int, start + bounds[bucket + 1])
                    top += 1

    def partition(
        self, view: cython.pointer(View), node: Index, block: RowBlock, bounds: cython.p_int
    ) -> cython.void:
        """Sorts rows into buckets, and writes where each starts and where the last one ends."""
        sides = cython.declare(cython.uchar[1024])
        code: Index
        bounds[0], bounds[1], bounds[2] = 0, 0, 0
        if view.layout < CODE8 and self.n_branches[node] <= FEW_CUTS:
            self.peel_ranges(view, node, block, bounds)
        elif (
            view.layout >= CODE8
            and self.n_branches[node] == 2
            and min(self.blank[node], self.unseen[node]) >= 0
            and view.n_values < min(cython.cast(Index, cython.sizeof(sides)), 4 * block.count)
        ):
            for code in range(BLANK, view.n_values):
                sides[code + 1] = self.branch_of_code(node, view.codes[code]) == 0
            bounds[3] = cython.cast(cython.int, take_codes(view, block, cython.address(sides[1])))
            bounds[4] = cython.cast(cython.int, block.count)
        else:
            self.sort_by_branch(view, node, block, bounds)

    def peel_ranges(
        self, view: cython.pointer(View), node: Index, block: RowBlock, bounds: cython.p_int
    ) -> cython.void:
        """Takes each bucket's rows off the front of those that are left."""
        blank: cython.int = self.blank[node]
        n_cuts: Index = self.cut_start[node + 1] - self.cut_start[node]
        branch: Index
        taken: Index = 0
        cut: cython.double
        bounds[self.n_branches[node] + 2] = cython.cast(cython.int, block.count)
        if blank < 0:
            # Blanks alone fail `<= inf`. They are then swapped to the front.
            taken = block.count - take_at_most(view, block, INFINITY, False)
            for branch in range(min(taken, block.count - taken)):
                last: Index = block.count - 1 - branch
                block.rows[branch], block.rows[last] = block.rows[last], block.rows[branch]
            bounds[1] = cython.cast(cython.int, taken if blank == BLEND else 0)
            bounds[2] = cython.cast(cython.int, taken)
        for branch in range(self.n_branches[node] - 1):
            block.rows, block.count = block.rows + taken, block.count - taken
            cut = self.cuts[self.cut_start[node] + branch] if branch < n_cuts else INFINITY
            taken = take_at_most(view, block, cut, blank == branch)
            bounds[branch + 3] = bounds[branch + 2] + cython.cast(cython.int, taken)

    def sort_by_branch(
        self, view: cython.pointer(View), node: Index, block: RowBlock, bounds: cython.p_int
    ) -> cython.void:
        """A counting sort, which serves any split."""
        buckets: cython.p_int = block.spare + block.count
        n_buckets: Index = self.n_branches[node] + 2
        at: Index
        for at in range(n_buckets + 1):
            bounds[at] = 0
        for at in range(block.count):
            block.spare[at] = block.rows[at]
            buckets[at] = self.branch_of(view, node, block.base + block.rows[at]) - BLEND
            bounds[buckets[at]] += 1
        for at in range(n_buckets):
            bounds[at + 1] += bounds[at]
        for at in range(block.count - 1, -1, -1):
            bounds[buckets[at]] -= 1
            block.rows[bounds[buckets[at]]] = block.spare[at]
