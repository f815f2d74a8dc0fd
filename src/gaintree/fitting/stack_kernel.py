# ruff: noqa: F821
"""Takes rows down one path at a time, sharing blanks as the known rows at each node are shared.

The rows at a node are a stretch of one stack. A split sorts them into a run for each branch where
they lie or, if blanks must be copied into every branch, on top of the stack.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.predict.rows_kernel import Rows, View, code_at
from cython.cimports.gaintree.predict.walk_kernel import Walker
from cython.cimports.libc.stdint import INT32_MAX, int32_t, uint8_t
from cython.cimports.libc.stdlib import free, qsort, realloc
from cython.cimports.libc.string import memcpy

from gaintree.tree import split

STOP = cython.declare(int32_t, split.STOP)
BLEND = cython.declare(int32_t, split.BLEND)


class RowStack:
    def __init__(
        self,
        walker: Walker,
        rows: Rows,
        by_value: cython.const[uint8_t][::1],
        weights: cython.const[double][::1],
    ) -> None:
        """`by_value` marks the splits on categories that have no order."""
        self.walker, self.rows, self.by_value = walker, rows, by_value
        self.known = np.zeros(np.max(walker.n_branches))
        self.places = np.zeros(self.known.shape[0], np.int64)
        self.make_room(weights.shape[0], 1)
        self.n_members = weights.shape[0]
        row: int32_t
        for row in range(self.n_members):
            self.members[row] = Member(row=row, key=0, weight=weights[row])

    def __dealloc__(self) -> None:
        free(self.members)
        free(self.runs)

    def pop(self, top):  # noqa: ANN001, ANN201
        """Takes the last run, and frees the rows that lie above both it and `top`."""
        self.n_runs -= 1
        self.n_members = max(top, self.runs[self.n_runs].stop)
        return self.runs[self.n_runs]

    def weight(self, run):  # noqa: ANN001, ANN201
        at: Py_ssize_t
        weight: double = 0
        for at in range(run.start, run.stop):
            weight += self.members[at].weight
        return weight

    def divide(self, run, node):  # noqa: ANN001, ANN201
        """Adds a run for each branch of `node` that gets some of these rows."""
        n_branches: Py_ssize_t = self.walker.n_branches[node]
        view: cython.pointer[View] = self.rows.views + self.walker.slot[node]
        at: Py_ssize_t
        branch: Py_ssize_t
        n_blanks: Py_ssize_t = 0
        known: double = 0
        for branch in range(n_branches):
            self.places[branch], self.known[branch] = 0, 0
        for at in range(run.start, run.stop):
            self.members[at].key = self.walker.branch_of(view, node, self.members[at].row)
        for at in range(run.start, run.stop):
            branch = self.members[at].key
            if branch >= 0:
                self.places[branch] += 1
                self.known[branch] += self.members[at].weight
            elif branch == BLEND:
                n_blanks += 1
            else:
                self.divide_by_value(run, node, view)
                return
        size: Py_ssize_t = 0
        for branch in range(n_branches):
            known += self.known[branch]
            size += self.places[branch] and self.places[branch] + n_blanks
        self.make_room(size, n_branches)
        start: Py_ssize_t = self.n_members if n_blanks else run.start
        into: cython.pointer[Member] = self.members + self.n_members
        size = 0
        for branch in range(n_branches):
            count: Py_ssize_t = self.places[branch] and self.places[branch] + n_blanks
            self.places[branch] = size
            if count:
                self.add_run(self.walker.first_child[node] + branch, start + size, count)
            size += count
        for at in range(run.start, run.stop):
            member: Member = self.members[at]
            if member.key >= 0:
                into[self.places[member.key]] = member
                self.places[member.key] += 1
                continue
            for branch in range(n_branches):
                if self.known[branch]:
                    into[self.places[branch]] = member
                    into[self.places[branch]].weight *= self.known[branch] / known
                    self.places[branch] += 1
        if n_blanks:
            self.n_members += size
        else:
            memcpy(self.members + start, into, size * cython.sizeof(Member))

    def divide_by_value(self, run, node, view):  # noqa: ANN001, ANN201
        """Adds a run for each value, for an `id3` split that raising has brought new values."""
        at: Py_ssize_t
        for at in range(run.start, run.stop):
            row: Py_ssize_t = self.members[at].row
            key: int32_t = (
                code_at(view, row)
                if self.by_value[node]
                else self.walker.branch_of(view, node, row)
            )
            self.members[at].key = key if key >= 0 else INT32_MAX  # blanks come last
        qsort(self.members + run.start, run.stop - run.start, cython.sizeof(Member), by_key)
        self.make_room(0, run.stop - run.start)
        for at in range(run.start + 1, run.stop + 1):
            if at == run.stop or self.members[at].key != self.members[run.start].key:
                branch: Py_ssize_t = self.walker.branch_of(view, node, self.members[run.start].row)
                child: Py_ssize_t = -1 if branch == STOP else self.walker.first_child[node] + branch
                self.add_run(child, run.start, at - run.start)
                run.start = at

    def add_run(self, node, start, size):  # noqa: ANN001, ANN201
        self.runs[self.n_runs] = Run(node=node, start=start, stop=start + size)
        self.n_runs += 1

    def make_room(self, n_members, n_runs):  # noqa: ANN001, ANN201
        if self.n_members + n_members > self.members_room:
            self.members_room = 2 * (self.n_members + n_members)
            self.members = cython.cast(
                cython.pointer[Member],
                resized(self.members, self.members_room * cython.sizeof(Member)),
            )
        if self.n_runs + n_runs > self.runs_room:
            self.runs_room = 2 * (self.n_runs + n_runs)
            self.runs = cython.cast(
                cython.pointer[Run], resized(self.runs, self.runs_room * cython.sizeof(Run))
            )


@cython.cfunc
def resized(block: cython.p_void, size: Py_ssize_t) -> cython.p_void:
    larger: cython.p_void = realloc(block, size)
    if not larger:
        raise MemoryError
    return larger


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_key(first: cython.p_const_void, second: cython.p_const_void) -> cython.int:
    a: Member = cython.cast(cython.pointer[Member], first)[0]
    b: Member = cython.cast(cython.pointer[Member], second)[0]
    return a.row - b.row if a.key == b.key else (1 if a.key > b.key else -1)
