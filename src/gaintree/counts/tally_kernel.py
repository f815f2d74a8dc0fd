"""Builds the count table of one column at one node, holding only the cells that are not zero.

    groups   code 0 (blank)   code 3           code 7
             |                |                |
    entries  (yes, 2)         (no, 1) (yes, 4) (no, 5)

So its size never passes the node's rows, however many values and classes there are. For regression
a group has one entry: the weighted sum of its targets, less `centre` each. Of two classes, the
first comes first.
"""

import cython
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import (
    Column,
    Rows,
    bit_length,
    code_at,
    lowest_bit,
    resize,
)
from cython.cimports.gaintree.counts.sort_kernel import Sorter
from cython.cimports.gaintree.counts.tally_kernel import (
    Entry,
    Group,
    Tally,
    add_cell,
    add_row,
    closed,
    empty,
    open_group,
)
from cython.cimports.libc.stdint import int32_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memset

MOST_CELLS = cython.declare(Py_ssize_t, 1 << 18)  # more would fall out of the processor's cache
MOST_MARKS = cython.declare(Py_ssize_t, 1 << 22)
FEW_CELLS = cython.declare(Py_ssize_t, 1 << 15)

Cell = cython.fused_type(int32_t, double)


class Counter:
    def __init__(self, n_classes: Py_ssize_t) -> None:
        """`n_classes` is 0 for regression."""
        self.n_classes = n_classes
        self.class_bits = bit_length(n_classes - 1) if n_classes else 1
        self.sorter = Sorter()
        resize(cython.address(self.entry_of_class), (n_classes + 1) * 4)
        memset(self.entry_of_class, 0, (n_classes + 1) * 4)

    def __dealloc__(self) -> None:
        free(self.tally.groups)
        free(self.tally.entries)
        free(self.cells)
        free(self.marks)
        free(self.entry_of_class)

    def read(
        self, table: cython.p_void, whole: cython.bint, n_codes: Py_ssize_t, width: Py_ssize_t
    ) -> cython.int:
        """Makes the tally from a table of `dense.py`, which is of doubles unless it is `whole`."""
        empty(cython.address(self.tally), n_codes * max(self.n_classes, 1))
        if whole:
            read_cells(self, cython.cast(cython.pointer[int32_t], table), n_codes, width)
        else:
            read_cells(self, cython.cast(cython.p_double, table), n_codes, width)
        return 0

    def count(self, column: cython.pointer[Column], rows: Rows) -> cython.int:
        n_cells: Py_ssize_t = column.n_codes << self.class_bits
        sparse: cython.bint = n_cells > FEW_CELLS and column.n_codes > rows.n
        sparse = sparse and rows.labels != cython.NULL and rows.weights == cython.NULL
        if n_cells > (MOST_MARKS if sparse else MOST_CELLS) or n_cells > 512 * rows.n:
            return self.count_by_sorting(column, rows)
        n_words: Py_ssize_t = (n_cells + 63) >> 6
        if n_words * 64 > self.n_cells:
            free(self.cells)
            free(self.marks)
            self.n_cells = 0
            self.cells = cython.cast(cython.p_double, calloc(n_words * 64, 8))
            self.marks = cython.cast(cython.pointer[uint64_t], calloc(n_words * 2, 8))
            if not self.cells or not self.marks:
                with cython.gil:
                    raise MemoryError
            self.n_cells = n_words * 64
        empty(cython.address(self.tally), min(rows.n, n_cells))
        if sparse:
            self.count_in_marks(column, rows, n_words)
        else:
            self.count_in_cells(column, rows, n_words)
        return 0

    def count_in_cells(
        self, column: cython.pointer[Column], rows: Rows, n_words: Py_ssize_t
    ) -> cython.void:
        """Counts in a dense array. A bit marks each used cell, so only those are read again."""
        i: Py_ssize_t
        cell: Py_ssize_t
        bits: cython.int = self.class_bits
        cells: cython.p_double = self.cells
        marks: cython.pointer[uint64_t] = self.marks
        codes: cython.p_void = column.codes
        wide: cython.bint = column.wide
        centre: double = self.centre
        tally: Tally = self.tally

        for i in range(rows.n):
            weight: double = rows.weights[i] if rows.weights else 1.0
            cell = code_at(codes, wide, rows.index[i]) << bits
            if rows.labels:
                cell += rows.labels[i]
            else:
                cells[cell + 1] += weight * (rows.targets[i] - centre)
            cells[cell] += weight
            marks[cell >> 6] |= cython.cast(uint64_t, 1) << (cell & 63)

        for i in range(n_words):
            word: uint64_t = marks[i]
            marks[i] = 0
            while word:
                cell = i * 64 + lowest_bit(word)
                word &= word - 1
                summed: Py_ssize_t = cell if rows.labels else cell + 1
                label: Py_ssize_t = cell & ((1 << bits) - 1)
                add_cell(cython.address(tally), cell >> bits, label, cells[cell], cells[summed])
                cells[cell] = cells[summed] = 0
        if rows.counts:
            for i in range(rows.n):
                cells[code_at(codes, wide, rows.index[i])] += rows.counts[i]
            for i in range(tally.n_groups):
                tally.groups[i].rows = cells[tally.groups[i].code]
                cells[tally.groups[i].code] = 0
        self.tally = closed(tally)

    def count_in_marks(
        self, column: cython.pointer[Column], rows: Rows, n_words: Py_ssize_t
    ) -> cython.void:
        """Counts in bits, for where few rows share a cell. Only repeats leave the cache."""
        i: Py_ssize_t
        cell: Py_ssize_t
        bit: uint64_t
        bits: cython.int = self.class_bits
        cells: cython.p_double = self.cells
        marks: cython.pointer[uint64_t] = self.marks
        repeats: cython.pointer[uint64_t] = marks + n_words
        codes: cython.p_void = column.codes
        wide: cython.bint = column.wide
        tally: Tally = self.tally

        for i in range(rows.n):
            cell = (code_at(codes, wide, rows.index[i]) << bits) + rows.labels[i]
            bit = cython.cast(uint64_t, 1) << (cell & 63)
            if marks[cell >> 6] & bit:
                repeats[cell >> 6] |= bit
                cells[cell] += 1
            marks[cell >> 6] |= bit

        for i in range(n_words):
            word: uint64_t = marks[i]
            repeated: uint64_t = repeats[i]
            marks[i] = repeats[i] = 0
            while word:
                cell = i * 64 + lowest_bit(word)
                weight: double = 1
                if repeated & word & (0 - word):
                    weight += cells[cell]
                    cells[cell] = 0
                word &= word - 1
                add_cell(
                    cython.address(tally), cell >> bits, cell & ((1 << bits) - 1), weight, weight
                )
        self.tally = closed(tally)

    def count_by_sorting(self, column: cython.pointer[Column], rows: Rows) -> cython.int:
        i: Py_ssize_t
        self.sorter.reserve(rows.n)
        items: cython.pointer[uint64_t] = self.sorter.items
        codes: cython.p_void = column.codes
        wide: cython.bint = column.wide
        for i in range(rows.n):
            items[i] = cython.cast(uint64_t, code_at(codes, wide, rows.index[i])) << 32 | i
        self.sorter.by_key(rows.n, column.n_codes - 1)
        items = self.sorter.items
        empty(cython.address(self.tally), rows.n)
        tally: Tally = self.tally
        for i in range(rows.n):
            if i == 0 or items[i] >> 32 != items[i - 1] >> 32:
                open_group(cython.address(tally), items[i] >> 32)
            add_row(self, cython.address(tally), rows, cython.cast(uint32_t, items[i]))
        self.tally = closed(tally)
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_cells(
    counter: Counter, cells: cython.pointer[Cell], n_codes: Py_ssize_t, width: Py_ssize_t
) -> cython.void:
    """Copies a dense table to the tally. An empty entry or group is written, then overwritten."""
    code: Py_ssize_t
    label: Py_ssize_t
    n_classes: Py_ssize_t = counter.n_classes
    has_counts: cython.bint = width > (n_classes or 2)
    tally: Tally = counter.tally
    for code in range(n_codes):
        own: cython.pointer[Cell] = cells + code * width
        first: Py_ssize_t = tally.n_entries
        weight: double = 0 if n_classes else own[0]
        for label in range(n_classes):
            tally.entries[tally.n_entries] = Entry(label=label, amount=own[label])
            tally.n_entries += own[label] > 0
            weight += own[label]
        if not n_classes:
            tally.entries[first] = Entry(label=0, amount=own[1])
            tally.n_entries += weight > 0
        rows: double = own[width - 1] if has_counts else weight
        tally.groups[tally.n_groups] = Group(code, first, weight, rows)
        tally.n_groups += weight > 0
    counter.tally = closed(tally)
