"""Finds a column's best two-way cut of one node of the search.

A cell of the count table holds a weight, the real rows, and a sum for each slot: one slot for a
mean or a rate, or else one for each class. A side's purity is the sum of its slots' squares over
its weight, which is what answering its mean takes off the squared error.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import lowest_bit
from cython.cimports.gaintree.learners.compact.cuts_kernel import (
    NARROW_BITS,
    Cut,
    Entry,
    clipped_purity,
)
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint16_t, uint64_t
from cython.cimports.libc.string import memset

MOST_ORDERINGS = cython.declare(Py_ssize_t, 12)  # of categories: by each class that is not small


class CutFinder:
    def __init__(self, rows: object, min_rows: double) -> None:
        self.codes, self.n_codes, self.ordered = rows.codes, rows.n_codes, rows.ordered
        self.directions, self.column_bits = rows.directions, rows.column_bits
        self.monotone, self.min_rows = rows.directions.any(), min_rows
        most, stride = rows.n_codes.max(), rows.n_slots + 2
        self.cells = np.zeros(most * stride)
        self.totals, self.left, self.keys = np.zeros(stride), np.zeros(stride), np.zeros(most)
        self.order, self.touched = np.zeros(most + 1, np.int32), np.zeros(most // 64 + 1, np.uint64)
        self.memory = np.zeros(rows.codes.shape[1] * cython.sizeof(Entry) // 8)
        memory: double[::1] = self.memory
        self.entries = cython.cast(cython.pointer[Entry], cython.address(memory[0]))

    def begin(self) -> cython.void:
        """Call it once `entries` and `width` are those of a node."""
        i: Py_ssize_t
        weight: double = 0
        real: double = 0
        for i in range(self.width + 2):
            self.totals[i] = 0
        for i in range(self.n_entries):
            weight += self.entries[i].weight
            real += self.entries[i].real
            self.totals[self.entries[i].slot] += self.entries[i].amount
        self.totals[0], self.totals[1] = weight, real

    def below(self, n: Py_ssize_t) -> Py_ssize_t:
        """A random number, from Knuth's 64-bit congruential generator."""
        self.random = self.random * cython.cast(uint64_t, 6364136223846793005) + 1
        return (self.random >> 32) * n >> 32

    def improve(
        self, column: Py_ssize_t, cut: cython.pointer[Cut], side: cython.pointer[uint64_t]
    ) -> cython.bint:
        """Puts the column's best cut in `cut` and `side` if it scores more. Says if it varies."""
        i: Py_ssize_t
        slot: Py_ssize_t
        stride: Py_ssize_t = self.width + 2
        self.count(column)
        n: Py_ssize_t = self.n_present
        self.best_purity = -INFINITY
        if n > 1 and self.ordered[column]:
            first: Py_ssize_t = self.below(n - 1) if self.at_random else 0
            stop: Py_ssize_t = first + 1 if self.at_random else n - 1
            self.scan(first, stop, self.directions[column])
            self.offer(column, self.column_bits[column], cut, side)
            if self.order[0] == 0 and n > 2:  # the blanks went first, and are now tried last
                for i in range(n):
                    self.order[i] = self.order[i + 1] if i < n - 1 else 0
                self.scan(first, min(stop, n - 2), self.directions[column])
                self.offer(column, self.column_bits[column], cut, side)
        elif n > 1:
            tried: Py_ssize_t = 0
            for slot in range(2, stride):
                if stride == 3 or 2 * self.width * self.totals[slot] >= self.totals[0]:
                    self.sort_by(slot)
                    self.scan(0, n - 1, 0)
                    self.offer(column, n - 1, cut, side)
                    tried += 1
                    if n == 2 or tried == MOST_ORDERINGS:
                        break
        for i in range(n):
            cell: cython.p_double = cython.address(self.cells[self.order[i] * stride])
            if stride == 3:
                cell[0] = cell[1] = cell[2] = 0
            else:
                memset(cell, 0, 8 * stride)
        return n > 1

    def count(self, column: Py_ssize_t) -> cython.void:
        """Fills the count table, and lists the codes that are present in `order`."""
        i: Py_ssize_t
        code: Py_ssize_t
        n: Py_ssize_t = 0
        stride: Py_ssize_t = self.width + 2
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(self.codes[column, 0])
        cells: cython.p_double = cython.address(self.cells[0])
        order: cython.pointer[int32_t] = cython.address(self.order[0])
        touched: cython.pointer[uint64_t] = cython.address(self.touched[0])
        entries: cython.pointer[Entry] = self.entries
        n_codes: Py_ssize_t = self.n_codes[column]
        few: cython.bint = 2 * self.n_entries < n_codes
        for i in range(self.n_entries):
            entry: Entry = entries[i]
            code = codes[entry.row]
            cell: cython.p_double = cells + code * stride
            cell[0] += entry.weight
            cell[1] += entry.real
            cell[entry.slot] += entry.amount
            if few:
                touched[code >> 6] |= cython.cast(uint64_t, 1) << (code & 63)
        if few:
            for i in range((n_codes + 63) >> 6):
                word: uint64_t = touched[i]
                touched[i] = 0
                while word:
                    order[n] = 64 * i + lowest_bit(word)
                    word &= word - 1
                    n += 1
        else:
            for code in range(n_codes):
                order[n] = code
                n += cells[code * stride] > 0
        self.n_present = n

    def sort_by(self, slot: Py_ssize_t) -> cython.void:
        """Shell's sort of the categories, by their mean in a slot and then by code."""
        i: Py_ssize_t
        stride: Py_ssize_t = self.width + 2
        for i in range(self.n_present):
            code: int32_t = self.order[i]
            self.keys[code] = self.cells[code * stride + slot] / self.cells[code * stride]
        gap: Py_ssize_t = 1
        while 9 * gap < self.n_present:
            gap = 3 * gap + 1
        while gap:
            for i in range(gap, self.n_present):
                code = self.order[i]
                place: Py_ssize_t = i
                while place >= gap:
                    other: int32_t = self.order[place - gap]
                    lead: double = self.keys[code] - self.keys[other]
                    if lead > 0 or (lead == 0 and other < code):
                        break
                    self.order[place] = other
                    place -= gap
                self.order[place] = code
            gap //= 3

    def scan(self, first: Py_ssize_t, stop: Py_ssize_t, direction: Py_ssize_t) -> cython.void:
        """Tries a cut after each place of `order` from `first` up to `stop`."""
        place: Py_ssize_t
        slot: Py_ssize_t
        purity: double
        stride: Py_ssize_t = self.width + 2
        cells: cython.p_double = cython.address(self.cells[0])
        totals: cython.p_double = cython.address(self.totals[0])
        left: cython.p_double = cython.address(self.left[0])
        weight: double = 0
        real: double = 0
        amount: double = 0
        best: double = self.best_purity
        self.best_place = -1
        for slot in range(2, stride):
            left[slot] = 0
        for place in range(stop):
            cell: cython.p_double = cells + self.order[place] * stride
            weight += cell[0]
            real += cell[1]
            amount += cell[2]
            rest: double = totals[2] - amount
            other: double = totals[0] - weight
            if stride > 3:
                on_left: double = 0
                on_right: double = 0
                for slot in range(2, stride):
                    left[slot] += cell[slot]
                    on_left += left[slot] * left[slot]
                    on_right += (totals[slot] - left[slot]) * (totals[slot] - left[slot])
                purity = on_left / weight + on_right / other
            elif place < first:
                continue
            elif self.routing:
                purity = rest if direction else max(rest, amount)
            elif self.monotone:
                if direction * (rest * weight - amount * other) < 0 and self.order[place]:
                    continue
                purity = clipped_purity(weight, amount, self.low, self.high)
                purity += clipped_purity(other, rest, self.low, self.high)
            else:
                purity = (amount * amount * other + rest * rest * weight) / (weight * other)
            if (
                purity > best + self.tolerance
                and place >= first
                and min(real, totals[1] - real) >= self.min_rows
            ):
                best, self.best_place = purity, place
                self.best_swapped = self.routing and purity > rest
        self.best_purity = best

    def offer(
        self,
        column: Py_ssize_t,
        bits: double,
        cut: cython.pointer[Cut],
        side: cython.pointer[uint64_t],
    ) -> cython.void:
        """Keeps the cut that the last scan found, if that is the best so far."""
        i: Py_ssize_t
        if self.best_place < 0:
            return
        score: double = self.best_purity - bits * (
            self.a_bit + self.a_bit_of_rest * max(self.squares - self.best_purity, 0)
        )
        score -= max(bits - NARROW_BITS, 0) * self.a_wide_bit
        if score <= cut.score + self.tolerance:
            return
        cut.column, cut.score, cut.bits, cut.swapped = column, score, bits, self.best_swapped
        n_words: Py_ssize_t = (self.n_codes[column] + 63) >> 6
        ones: uint64_t = ~cython.cast(uint64_t, 0)
        if not self.ordered[column]:
            on_left: double = 0
            for i in range(self.best_place + 1):
                on_left += self.cells[self.order[i] * (self.width + 2)]
            larger_right: cython.bint = 2 * on_left < self.totals[0]  # takes what was not seen
            if self.at_random:
                larger_right = self.below(2)
            memset(side, 255 * larger_right, 8 * n_words)
            for i in range(self.n_present):
                if (i > self.best_place) != larger_right:
                    side[self.order[i] >> 6] ^= cython.cast(uint64_t, 1) << (self.order[i] & 63)
            return
        low: Py_ssize_t = self.order[self.best_place]
        high: Py_ssize_t = self.order[self.best_place + 1]
        first_right: Py_ssize_t = (low + high + 1) >> 1 if low else 1
        if self.at_random and low:
            first_right = low + 1 + self.below(high - low)
        for i in range(n_words):
            side[i] = ones if 64 * i >= first_right else 0
        side[first_right >> 6] = ones << (first_right & 63)
        side[0] |= self.order[self.n_present - 1] == 0
