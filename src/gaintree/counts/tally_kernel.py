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
from cython.cimports.gaintree.counts.tally_kernel import Entry, Group, Tally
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
        free(self.spare.groups)
        free(self.spare.entries)
        free(self.cells)
        free(self.marks)
        free(self.entry_of_class)
        free(self.window_values)
        free(self.window_rows)
        free(self.zoomed_values)

    def read(
        self, table: cython.p_void, whole: cython.bint, n_codes: Py_ssize_t, width: Py_ssize_t
    ) -> cython.int:
        """From a table of `dense.py`, which is of doubles unless it is `whole`."""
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
        """A bit marks each cell that is used, so only those are read and cleared."""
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
        """Where few rows share a cell, its mark is its count, and only repeats leave the cache."""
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

    def zoom(
        self, column: cython.pointer[Column], rows: Rows, first: Py_ssize_t, last: Py_ssize_t
    ) -> Py_ssize_t:
        """Replaces a bin, or two neighbours, with a group for each value in them.

        Returns the number of those groups, and leaves their values in `zoomed_values`.
        """
        i: Py_ssize_t
        group: Py_ssize_t
        old: Tally = self.tally
        n: Py_ssize_t = self.gather(column, rows, old.groups[first].code, old.groups[last].code)
        self.sorter.by_value(self.window_values, n)
        resize(cython.address(self.zoomed_values), (n + 2) * 8)
        empty(cython.address(self.spare), old.n_entries + n)
        tally: Tally = self.spare
        n_values: Py_ssize_t = 0
        taken: Py_ssize_t = 0
        for group in range(old.n_groups):
            code: int32_t = old.groups[group].code
            if not first <= group <= last or column.lows[code] == column.highs[code]:
                open_group(cython.address(tally), code)
                tally.groups[tally.n_groups - 1].weight = old.groups[group].weight
                tally.groups[tally.n_groups - 1].rows = old.groups[group].rows
                for i in range(old.groups[group].first_entry, old.groups[group + 1].first_entry):
                    tally.entries[tally.n_entries] = old.entries[i]
                    tally.n_entries += 1
                if first <= group <= last:
                    self.zoomed_values[n_values] = column.highs[code]
                    n_values += 1
                continue
            while taken < n:
                place: uint32_t = cython.cast(uint32_t, self.sorter.items[taken])
                value: double = self.window_values[place]
                if value > column.highs[code]:
                    break
                if n_values == 0 or value != self.zoomed_values[n_values - 1]:
                    open_group(cython.address(tally), code)
                    self.zoomed_values[n_values] = value
                    n_values += 1
                add_row(self, cython.address(tally), rows, self.window_rows[place])
                taken += 1
        self.tally, self.spare = closed(tally), old
        return n_values

    def gather(
        self, column: cython.pointer[Column], rows: Rows, code: Py_ssize_t, other: Py_ssize_t
    ) -> Py_ssize_t:
        """Collects the rows in two bins, leaving out a bin that holds a single value."""
        i: Py_ssize_t
        n: Py_ssize_t = 0
        codes: cython.p_uchar = cython.cast(cython.p_uchar, column.codes)
        if column.lows[code] == column.highs[code]:
            code = -1
        if column.lows[other] == column.highs[other]:
            other = -1
        for i in range(rows.n):
            if (codes[rows.index[i]] == code) | (codes[rows.index[i]] == other):
                if n == self.window_capacity:
                    resize(cython.address(self.window_rows), (2 * n + 256) * 4)
                    resize(cython.address(self.window_values), (2 * n + 256) * 8)
                    self.window_capacity = 2 * n + 256
                self.window_rows[n] = i
                n += 1
        for i in range(n):
            self.window_values[i] = column.values[rows.index[self.window_rows[i]]]
        return n


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_cells(
    counter: Counter, cells: cython.pointer[Cell], n_codes: Py_ssize_t, width: Py_ssize_t
) -> cython.void:
    """Each entry and group is written, and the next overwrites it if it is empty."""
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


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def empty(tally: cython.pointer[Tally], n_entries: Py_ssize_t) -> cython.int:
    """Makes room for this many entries. Callers fill a copy, whose sizes can stay in registers."""
    if n_entries >= tally.capacity:
        resize(cython.address(tally.groups), (n_entries + 1) * cython.sizeof(Group))
        resize(cython.address(tally.entries), (n_entries + 1) * cython.sizeof(Entry))
        tally.capacity = n_entries + 1
    tally.n_groups = tally.n_entries = 0
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def closed(tally: Tally) -> Tally:
    tally.groups[tally.n_groups].first_entry = tally.n_entries
    return tally


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def open_group(tally: cython.pointer[Tally], code: Py_ssize_t) -> cython.void:
    tally.groups[tally.n_groups] = Group(code=code, first_entry=tally.n_entries, weight=0, rows=0)
    tally.n_groups += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_cell(
    tally: cython.pointer[Tally],
    code: Py_ssize_t,
    label: Py_ssize_t,
    weight: double,
    amount: double,
) -> cython.void:
    if tally.n_groups == 0 or tally.groups[tally.n_groups - 1].code != code:
        tally.groups[tally.n_groups] = Group(code, tally.n_entries, weight, weight)
        tally.n_groups += 1
    else:
        tally.groups[tally.n_groups - 1].weight += weight
        tally.groups[tally.n_groups - 1].rows += weight
    tally.entries[tally.n_entries] = Entry(label=label, amount=amount)
    tally.n_entries += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_row(
    counter: Counter, tally: cython.pointer[Tally], rows: Rows, row: Py_ssize_t
) -> cython.void:
    """Adds a row to the last group, joining its class's entry if the group has one."""
    weight: double = rows.weights[row] if rows.weights else 1.0
    label: Py_ssize_t = rows.labels[row] if rows.labels else 0
    amount: double = weight if rows.labels else weight * (rows.targets[row] - counter.centre)
    group: cython.pointer[Group] = tally.groups + tally.n_groups - 1
    group.weight += weight
    group.rows += rows.counts[row] if rows.counts else weight
    entry: Py_ssize_t = counter.entry_of_class[label]
    if group.first_entry <= entry < tally.n_entries and tally.entries[entry].label == label:
        tally.entries[entry].amount += amount
    else:
        counter.entry_of_class[label] = tally.n_entries
        tally.entries[tally.n_entries] = Entry(label=label, amount=amount)
        tally.n_entries += 1
        if counter.n_classes == 2 and tally.n_entries - group.first_entry > 1 and label == 0:
            both: cython.pointer[Entry] = tally.entries + group.first_entry
            both[0], both[1] = both[1], both[0]
            counter.entry_of_class[0] = group.first_entry
            counter.entry_of_class[1] = group.first_entry + 1
