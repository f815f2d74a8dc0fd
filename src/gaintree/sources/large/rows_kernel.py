"""Codes a chunk's numbers, and sends its rows down the tree."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy

Test = cython.struct(
    codes=cython.p_void,
    size=Py_ssize_t,
    cut=Py_ssize_t,
    blank=Py_ssize_t,
    lookup=cython.pointer[int32_t],
)


def find_steps(
    values: cython.const[double][::1],
    highs: cython.const[double][::1],
    bin_of_step: cython.const[uint8_t][::1],
    steps: uint16_t[::1],
    bins: uint8_t[::1],
) -> None:
    """`highs` has -inf for the blanks, the steps' upper edges, and +inf up to a power of two."""
    block: Py_ssize_t
    lane: Py_ssize_t
    cells = cython.declare(double[16])
    places = cython.declare(Py_ssize_t[16])
    n: Py_ssize_t = values.shape[0]
    last: Py_ssize_t = bin_of_step.shape[0] - 1
    with cython.nogil:
        # Sixteen branch-free searches run side by side, so that their loads overlap.
        for block in range((n + 15) // 16):
            start: Py_ssize_t = 16 * block
            for lane in range(16):
                cells[lane], places[lane] = values[min(start + lane, n - 1)], 0
            stride: Py_ssize_t = highs.shape[0] >> 1
            while stride:
                for lane in range(16):
                    places[lane] += stride * (highs[places[lane] + stride] < cells[lane])
                stride >>= 1
            for lane in range(min(16, n - start)):
                step: Py_ssize_t = min(places[lane] + (cells[lane] == cells[lane]), last)
                steps[start + lane], bins[start + lane] = step, bin_of_step[step]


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
    lookup: int32_t[::1]

    def __init__(self, codes: object, n_rows: Py_ssize_t, most_codes: Py_ssize_t) -> None:
        self.codes = codes
        self.starts = np.array([0, n_rows], np.int64)
        self.index = np.arange(n_rows + 1, dtype=np.int32)
        self.spare = np.empty(n_rows + 1, np.int32)
        self.lookup = np.zeros(most_codes, np.int32)

    def descend(self, splits: object, wanted: cython.const[uint8_t][::1]) -> None:
        """Moves to the wanted children of the nodes. Cuts are codes, and every node has a split."""
        node: Py_ssize_t
        i: Py_ssize_t
        column: cython.const[int32_t][::1] = splits.column
        n_branches: cython.const[int32_t][::1] = splits.n_branches
        blank: cython.const[int32_t][::1] = splits.blank
        cut_start: cython.const[int64_t][::1] = splits.cut_start
        cuts: cython.const[double][::1] = splits.cuts
        route_start: cython.const[int64_t][::1] = splits.route_start
        route_codes: cython.const[int32_t][::1] = splits.route_codes
        route_branches: cython.const[int32_t][::1] = splits.route_branches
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
        with cython.nogil:
            for node in range(column.shape[0]):
                test.codes = cython.cast(cython.p_void, self.codes[column[node], 0])
                test.size, test.blank = self.codes[column[node], 1], max(blank[node], 0)
                test.cut, test.lookup = 1 << 30, cython.NULL  # above every step
                if cut_start[node] < cut_start[node + 1]:
                    test.cut = cython.cast(Py_ssize_t, cuts[cut_start[node]])
                if route_start[node] < route_start[node + 1]:
                    test.lookup = cython.address(self.lookup[0])
                    test.lookup[0] = test.blank
                    for i in range(route_start[node], route_start[node + 1]):
                        test.lookup[route_codes[i] + 1] = route_branches[i]
                rows = cython.address(index[starts[node]])
                n: Py_ssize_t = starts[node + 1] - starts[node]
                place = cython.address(out[ends[made]])
                kept = cython.address(wanted[child])
                size = cython.address(sizes[0])
                if n_branches[node] == 2:
                    two_ways(test, rows, n, kept, place, cython.address(self.spare[0]), size)
                else:
                    many_ways(test, rows, n, kept, place, n_branches[node], size)
                for i in range(n_branches[node]):
                    if kept[i]:
                        ends[made + 1] = ends[made] + size[i]
                        made += 1
                child += n_branches[node]
                for i in range(route_start[node], route_start[node + 1]):
                    test.lookup[route_codes[i] + 1] = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def code_in(codes: cython.p_void, size: Py_ssize_t, row: Py_ssize_t) -> Py_ssize_t:
    if size == 1:
        return cython.cast(cython.pointer[uint8_t], codes)[row]
    if size == 2:
        return cython.cast(cython.pointer[uint16_t], codes)[row]
    return cython.cast(cython.pointer[uint32_t], codes)[row]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def branch_of(test: Test, row: Py_ssize_t) -> Py_ssize_t:
    code: Py_ssize_t = code_in(test.codes, test.size, row)
    return test.lookup[code] if test.lookup else (code > test.cut) + (code == 0) * test.blank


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
        branch: Py_ssize_t = branch_of(test, row)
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
        sizes[branch_of(test, rows[i])] += 1
    for i in range(n_branches):
        sizes[i], total = total, total + sizes[i] * kept[i]
    for i in range(n):
        branch: Py_ssize_t = branch_of(test, rows[i])
        if kept[branch]:
            out[sizes[branch]] = rows[i]
            sizes[branch] += 1
    for i in range(n_branches - 1, 0, -1):  # from where each ends, back to its size
        sizes[i] -= sizes[i - 1]
