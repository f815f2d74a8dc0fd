"""Counts the rows of one or two bins again by their own values, so that a cut can be exact."""

import cython
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import Column, Rows, resize
from cython.cimports.gaintree.counts.tally_kernel import (
    Counter,
    Tally,
    add_row,
    closed,
    empty,
    open_group,
)
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.libc.stdlib import free


class Zoomer:
    """Refines the tally that its counter last made, from bins to single values."""

    def __init__(self, counter: Counter) -> None:
        self.counter = counter

    def __dealloc__(self) -> None:
        free(self.spare.groups)
        free(self.spare.entries)
        free(self.window_values)
        free(self.window_rows)
        free(self.values)

    def zoom(
        self, column: cython.pointer[Column], rows: Rows, first: Py_ssize_t, last: Py_ssize_t
    ) -> Py_ssize_t:
        """Replaces a bin, or two neighbours, with a group for each value in them.

        Returns the number of those groups, and leaves their values in `values`.
        """
        i: Py_ssize_t
        group: Py_ssize_t
        old: Tally = self.counter.tally
        n: Py_ssize_t = self.gather(column, rows, old.groups[first].code, old.groups[last].code)
        self.counter.sorter.by_value(self.window_values, n)
        resize(cython.address(self.values), (n + 2) * 8)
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
                    self.values[n_values] = column.highs[code]
                    n_values += 1
                continue
            while taken < n:
                place: uint32_t = cython.cast(uint32_t, self.counter.sorter.items[taken])
                value: double = self.window_values[place]
                if value > column.highs[code]:
                    break
                if n_values == 0 or value != self.values[n_values - 1]:
                    open_group(cython.address(tally), code)
                    self.values[n_values] = value
                    n_values += 1
                add_row(self.counter, cython.address(tally), rows, self.window_rows[place])
                taken += 1
        self.counter.tally, self.spare = closed(tally), old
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
