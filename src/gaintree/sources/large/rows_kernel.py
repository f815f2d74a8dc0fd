"""Sends a chunk's rows down the tree."""

import cython
import numpy as np
from cython import Py_ssize_t
from cython.cimports.gaintree.counts.layout import Column
from cython.cimports.gaintree.counts.routing_kernel import Test, Tests, branch_of, code_in
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint32_t
from cython.cimports.libc.string import memcpy


def find_places(
    layout: cython.const[Py_ssize_t][:, ::1],
    starts: cython.const[int64_t][::1],
    index: cython.const[int32_t][::1],
    column: cython.const[int64_t][::1],
    first: cython.const[int64_t][::1],
    last: cython.const[int64_t][::1],
    table_starts: cython.const[int64_t][::1],
    places: uint32_t[::1],
) -> None:
    """Each row's place in its node's table, as `passes.Windows` lays them out."""
    node: Py_ssize_t
    i: Py_ssize_t
    with cython.nogil:
        for node in range(column.shape[0]):
            codes: cython.p_void = cython.cast(cython.p_void, layout[column[node], 0])
            size: Py_ssize_t = layout[column[node], 1]
            low: Py_ssize_t = first[node]
            high: Py_ssize_t = last[node]
            for i in range(starts[node], starts[node + 1]):
                code: Py_ssize_t = code_in(codes, size, index[i])
                places[i] = table_starts[node] + (code > 0) * (min(max(code, low), high) - low + 1)


@cython.final
@cython.cclass
class ChunkRouter:
    """One chunk's rows, node after node. `codes` has the address and item size of each column."""

    codes: cython.const[Py_ssize_t][:, ::1]
    starts = cython.declare(object, visibility="readonly")
    index = cython.declare(object, visibility="readonly")
    spare: int32_t[::1]
    n_codes: cython.const[int64_t][::1]

    def __init__(self, codes: object, n_codes: object, n_rows: Py_ssize_t) -> None:
        self.codes, self.n_codes = codes, n_codes
        self.starts = np.array([0, n_rows], np.int64)
        self.index = np.arange(n_rows + 1, dtype=np.int32)
        self.spare = np.empty(n_rows + 1, np.int32)

    def descend(self, splits: object, wanted: cython.const[uint8_t][::1]) -> None:
        """Moves to the wanted children of the nodes. Cuts are codes, and every node has a split."""
        node: Py_ssize_t
        i: Py_ssize_t
        tests: Tests = Tests(splits)
        starts: cython.const[int64_t][::1] = self.starts
        index: int32_t[::1] = self.index
        sizes: int64_t[::1] = np.empty(splits.n_branches.max() + 1, np.int64)
        self.starts = np.zeros(np.count_nonzero(wanted) + 1, np.int64)
        self.index = np.empty(starts[starts.shape[0] - 1] + 1, np.int32)
        ends: int64_t[::1] = self.starts
        out: int32_t[::1] = self.index
        child: Py_ssize_t = 0
        made: Py_ssize_t = 0
        test = cython.declare(Test)
        column = cython.declare(Column)
        column.values = column.lows = column.highs = cython.NULL
        with cython.nogil:
            for node in range(tests.column.shape[0]):
                at: Py_ssize_t = tests.column[node]
                n_branches: Py_ssize_t = tests.n_branches[node]
                column.codes = cython.cast(cython.p_void, self.codes[at, 0])
                column.n_codes = self.n_codes[at]
                tests.make(node, cython.address(column), self.codes[at, 1], cython.address(test))
                rows = cython.address(index[starts[node]])
                n: Py_ssize_t = starts[node + 1] - starts[node]
                place = cython.address(out[ends[made]])
                kept = cython.address(wanted[child])
                size = cython.address(sizes[0])
                if n_branches == 2:
                    two_ways(test, rows, n, kept, place, cython.address(self.spare[0]), size)
                else:
                    many_ways(test, rows, n, kept, place, n_branches, size)
                for i in range(n_branches):
                    if kept[i]:
                        ends[made + 1] = ends[made] + size[i]
                        made += 1
                child += n_branches


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def two_ways(
    test: Test,
    rows: cython.pointer[int32_t],
    n: Py_ssize_t,
    kept: cython.pointer[cython.const[uint8_t]],
    out: cython.pointer[int32_t],
    spare: cython.pointer[int32_t],
    sizes: cython.pointer[int64_t],
) -> cython.void:
    """Writes each row to both sides and moves on in one, so there is no jump to mispredict."""
    i: Py_ssize_t
    left: Py_ssize_t = 0
    right: Py_ssize_t = 0
    for i in range(n):
        row: int32_t = rows[i]
        branch: Py_ssize_t = branch_of(cython.address(test), row)
        out[left] = spare[right] = row
        left += 1 - branch
        right += branch
    if kept[1]:
        memcpy(out + left * kept[0], spare, right * 4)
    sizes[0], sizes[1] = left, right


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def many_ways(
    test: Test,
    rows: cython.pointer[int32_t],
    n: Py_ssize_t,
    kept: cython.pointer[cython.const[uint8_t]],
    out: cython.pointer[int32_t],
    n_branches: Py_ssize_t,
    sizes: cython.pointer[int64_t],
) -> cython.void:
    i: Py_ssize_t
    total: Py_ssize_t = 0
    for i in range(n_branches):
        sizes[i] = 0
    for i in range(n):
        sizes[branch_of(cython.address(test), rows[i])] += 1
    for i in range(n_branches):
        sizes[i], total = total, total + sizes[i] * kept[i]
    for i in range(n):
        branch: Py_ssize_t = branch_of(cython.address(test), rows[i])
        if kept[branch]:
            out[sizes[branch]] = rows[i]
            sizes[branch] += 1
    for i in range(n_branches - 1, 0, -1):  # from where each ends, back to its size
        sizes[i] -= sizes[i - 1]
