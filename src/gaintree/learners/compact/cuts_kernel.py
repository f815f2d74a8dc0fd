"""Finds the two-way cut of a node whose gain most exceeds what chance could give it.

A cell of a count table holds a weight, the real rows, their squares, and an amount for each slot.
A mean or a rate has one slot, and more than two classes have one each. Numbers are first counted
in a few wide cells, and the winning cut is then counted again value by value.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.cuts_kernel import (
    AMOUNT,
    REAL,
    SQUARES,
    WEIGHT,
    Node,
    bounded_mean,
    fit,
)
from cython.cimports.libc.math import INFINITY, log, log2, sqrt
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

from gaintree.learners.compact import nodes as records
from gaintree.learners.compact import tuning
from gaintree.tree import evidence, significance

TIE = cython.declare(double, evidence.TIE)
A_BIT = cython.declare(double, records.A_BIT)
TRIES_PER_LOG_ROW = cython.declare(double, significance.TRIES_PER_LOG_ROW)
OF_A_SET = cython.declare(double, -1)  # in place of bits that depend on the size of a set
FEW_CATEGORIES = cython.declare(Py_ssize_t, 8)  # so few are sorted only by their means
RESIDUE = cython.declare(double, 1e-12)  # of a cell's weight, that subtraction may leave of none
SHARES = cython.declare(double[2], [0, 1])  # looked up, or the compiler would make a jump
AT_ONCE = cython.declare(Py_ssize_t, 4)  # columns share a pass, so that their additions overlap


class CutFinder:
    def __init__(self, rows: object, rules: object) -> None:
        columns = rows.columns
        self.codes, self.records, self.slots = rows.codes, rows.records, rows.slots
        self.n_slots, self.poisson = rows.n_slots, rows.poisson
        self.n_codes, self.shifts, self.ordered = columns.n_codes, columns.shifts, columns.ordered
        self.column_bits, self.node_bits = columns.bits, columns.node_bits
        self.factorial_bits = columns.factorial_bits
        self.dates, self.directions = columns.dates, columns.directions
        self.monotone = columns.directions.any()
        self.n_named = columns.n_named if rules.names_rare else columns.n_common
        self.least_rows, self.least_named = rules.least_rows, rules.least_named
        self.strictness, self.window_toll = rules.strictness, rules.window_toll
        self.class_bits, self.narrow_bits = tuning.CLASS_BITS, tuning.NARROW_BITS
        self.n_cells, stride = tuning.CELLS, AMOUNT + self.n_slots
        self.tables = np.zeros((AT_ONCE, columns.most_cells * stride))
        self.totals, self.left = np.zeros((2, stride))
        self.keys, self.order = np.zeros(columns.most_cells), np.zeros(columns.most_cells, np.int32)
        self.places = np.zeros(self.n_slots, np.int32)
        self.whole_places = np.arange(AMOUNT, stride, dtype=np.int32)

    def begin(
        self,
        node: cython.pointer[Node],
        totals: cython.pointer[cython.const[double]],
        rows: cython.pointer[cython.const[int32_t]],
        side: cython.pointer[uint8_t],
    ) -> cython.void:
        """Takes up a node, which has no cut yet. Only the classes that it holds get a place."""
        slot: Py_ssize_t
        self.node, self.rows, self.side = node, rows, side
        node.column, node.score = -1, -INFINITY
        for slot in range(AMOUNT):
            self.totals[slot] = totals[slot]
        self.stride = AMOUNT
        for slot in range(self.n_slots):
            self.places[slot] = 0
            if self.n_slots == 1 or totals[AMOUNT + slot] > 0:
                self.places[slot], self.totals[self.stride] = self.stride, totals[AMOUNT + slot]
                self.stride += 1
        self.freedom = self.freedom_of(node.loss, totals[WEIGHT])
        tries: double = TRIES_PER_LOG_ROW * log(max(totals[REAL], 1))
        self.most_bits = log2(max(min(totals[REAL] - 1, tries), 1))

    def search(
        self,
        columns: cython.pointer[cython.const[Py_ssize_t]],
        n_columns: Py_ssize_t,
        whole: cython.pointer[cython.const[double]],
    ) -> cython.void:
        """Gives the node the best cut of these columns. Of equals, the first wins.

        `whole` is the node's table from `count_whole`, or NULL if its rows are yet to be counted.
        """
        k: Py_ssize_t
        tables = cython.declare(cython.p_double[4])
        for k in range(AT_ONCE):
            tables[k] = cython.address(self.tables[k, 0])
        first: Py_ssize_t = 0
        while first < n_columns:
            together: Py_ssize_t = min(AT_ONCE, n_columns - first)
            if not whole:
                n_rows: Py_ssize_t = self.node.stop - self.node.start
                places: cython.pointer[int32_t] = cython.address(self.places[0])
                count(
                    self, self.rows, n_rows, columns + first, together, tables, places, self.stride
                )
            for k in range(together):
                if whole:
                    self.load(whole, self.table_size(columns[first + k]), tables[k])
                    whole += self.table_size(columns[first + k])
                self.search_counted(columns[first + k], tables[k])
            first += together
        column: Py_ssize_t = self.node.column
        if column >= 0 and self.shifts[column] and self.node.threshold > 0:
            width: Py_ssize_t = 1 << self.shifts[column]
            base: Py_ssize_t = self.node.threshold - width - 1
            self.search_window(column, cython.address(self.tables[0, 0]), base, 0, 2 * width + 3)

    def search_at_random(self, column: Py_ssize_t) -> cython.bint:
        """Tries one random threshold, or the best set. False if the column does not vary."""
        i: Py_ssize_t
        table: cython.p_double = cython.address(self.tables[0, 0])
        if not self.ordered[column]:
            self.search(cython.address(column), 1, cython.NULL)
            return self.n_present > 1
        low: uint16_t = 0xFFFF
        high: uint16_t = 0
        least: uint16_t = 0xFFFF  # of the codes, with that of a blank
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(self.codes[column, 0])
        for i in range(self.node.stop - self.node.start):
            code: uint16_t = codes[self.rows[i]]
            low, high = min(low, cython.cast(uint16_t, code - 1)), max(high, code)
            least = min(least, code)
        if not high:
            return False
        base: Py_ssize_t = low + self.below(high - low - 1)
        if 0 < least < high and self.n_slots == 1:
            self.count_two_sides(column, table, base + 1)
            self.search_order(column, table, base, 0)
        else:
            self.search_window(column, table, base, 0, 3)
        return self.n_present > 1

    def count_two_sides(
        self, column: Py_ssize_t, table: cython.p_double, threshold: Py_ssize_t
    ) -> cython.void:
        """Fills cells 1 and 2, for one slot and no blanks. No sum waits to be stored."""
        i: Py_ssize_t
        place: Py_ssize_t
        left = cython.declare(double[4], [0, 0, 0, 0])
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(self.codes[column, 0])
        for i in range(self.node.stop - self.node.start):
            row: Py_ssize_t = self.rows[i]
            record: cython.pointer[cython.const[double]] = cython.address(self.records[row, 0])
            share: double = SHARES[codes[row] <= threshold]
            for place in range(4):
                left[place] += share * record[place]
        for place in range(4):
            table[4 + place], table[8 + place] = left[place], self.totals[place] - left[place]
        self.order[0], self.order[1], self.n_present = 1, 2, 2

    def below(self, n: Py_ssize_t) -> Py_ssize_t:
        """A random number, from Knuth's 64-bit congruential generator."""
        self.random = self.random * cython.cast(uint64_t, 6364136223846793005) + 1
        return (self.random >> 32) * n >> 32

    def freedom_of(self, loss: double, weight: double) -> double:
        """The number of evenly common classes that would be as mixed as a node, less one."""
        return max(loss / (weight - loss), 1) if self.n_slots > 1 else 1

    def appraise_all(self, nodes: Node[::1], weights: cython.const[double][::1]) -> None:
        """Sets the gain, the charge and the toll of each split of any tree."""
        i: Py_ssize_t
        for i in range(nodes.shape[0]):
            left: Py_ssize_t = nodes[i].left
            if left >= 0:
                self.freedom = self.freedom_of(nodes[i].loss, weights[i])
                share: double = min(max(weights[left] / weights[i], TIE), 1 - TIE)
                cut: cython.pointer[Node] = cython.address(nodes[i])
                self.appraise(cut, weights[i], share, nodes[left].loss, nodes[left + 1].loss)
                nodes[left].dated = nodes[left + 1].dated = cut.dated or self.dates[cut.column]

    def appraise(
        self, cut: cython.pointer[Node], weight: double, share: double, left: double, right: double
    ) -> double:
        """Sets a cut's gain, charge and toll, and returns its score.

        `share` of the node's weight is on the left, and `left` and `right` are the sides' losses.
        The noise is that of Welch's test, so a side that is set apart by a few odd rows is noisy.
        Each side has one more row at the node's mean, so that a few equal rows prove little.
        """
        cut.gain = cut.loss - left - right
        noise: double = cut.dispersion
        if not self.poisson:
            one_row: double = cut.row_weight / weight
            on_left: double = left + cut.gain * (1 - share) * min(one_row / share, 1)
            on_right: double = right + cut.gain * share * min(one_row / (1 - share), 1)
            welch: double = on_left * (1 - share) / share + on_right * share / (1 - share)
            noise = max(welch, left + right) / weight
        a_bit: double = A_BIT * noise * cut.row_weight / self.freedom
        wide_bits: double = max(cut.bits - self.narrow_bits, 0)
        more_bits: double = self.node_bits + self.class_bits * (self.freedom - 1)
        cut.charge = (cut.bits - wide_bits + more_bits) * a_bit
        cut.toll = wide_bits * a_bit + self.window_toll * (cut.dated and self.dates[cut.column])
        return cut.gain - self.strictness * cut.charge - cut.toll

    def table_size(self, column: Py_ssize_t) -> Py_ssize_t:
        """The doubles that a column takes in a whole table, which has a place for every class."""
        return ((self.n_codes[column] - 1 >> self.shifts[column]) + 1) * (AMOUNT + self.n_slots)

    def count_whole(
        self,
        node: cython.pointer[cython.const[Node]],
        rows: cython.pointer[cython.const[int32_t]],
        columns: cython.pointer[cython.const[Py_ssize_t]],
        n_columns: Py_ssize_t,
        whole: cython.p_double,
    ) -> cython.void:
        """Fills one table with a node's rows in all these columns, end to end."""
        k: Py_ssize_t
        tables = cython.declare(cython.p_double[4])
        places: cython.pointer[int32_t] = cython.address(self.whole_places[0])
        first: Py_ssize_t = 0
        while first < n_columns:
            together: Py_ssize_t = min(AT_ONCE, n_columns - first)
            for k in range(together):
                tables[k] = whole
                memset(whole, 0, 8 * self.table_size(columns[first + k]))
                whole += self.table_size(columns[first + k])
            n_rows: Py_ssize_t = node.stop - node.start
            count(
                self, rows, n_rows, columns + first, together, tables, places, AMOUNT + self.n_slots
            )
            first += together

    def subtract(
        self, whole: cython.p_double, part: cython.pointer[cython.const[double]], size: Py_ssize_t
    ) -> cython.void:
        """Takes some rows' table from that of a node which holds them."""
        if self.n_slots == 1:  # so that the compiler knows the number
            subtract_cells(whole, part, size, AMOUNT + 1)
        else:
            subtract_cells(whole, part, size, AMOUNT + self.n_slots)

    def load(
        self, own: cython.pointer[cython.const[double]], size: Py_ssize_t, table: cython.p_double
    ) -> cython.void:
        """Copies one column's part of a whole table, without the classes that the node lacks."""
        slot: Py_ssize_t
        stride: Py_ssize_t = AMOUNT + self.n_slots
        if self.stride == stride:
            memcpy(table, own, 8 * size)
            return
        for _ in range(size // stride):
            memcpy(table, own, 8 * AMOUNT)
            for slot in range(self.n_slots):
                if self.places[slot]:
                    table[self.places[slot]] = own[AMOUNT + slot]
            table, own = table + self.stride, own + stride

    def list_present(self, table: cython.p_double, n_cells: Py_ssize_t) -> cython.void:
        """Lists in `order` the cells that have rows."""
        cell: Py_ssize_t
        n: Py_ssize_t = 0
        stride: Py_ssize_t = self.stride
        order: cython.pointer[int32_t] = cython.address(self.order[0])
        for cell in range(n_cells):
            order[n] = cell
            n += table[cell * stride + WEIGHT] > 0
        self.n_present = n

    def clear(self, table: cython.p_double) -> cython.void:
        i: Py_ssize_t
        for i in range(self.n_present):
            if self.stride == AMOUNT + 1:
                memset(table + self.order[i] * (AMOUNT + 1), 0, 8 * (AMOUNT + 1))
            else:
                memset(table + self.order[i] * self.stride, 0, 8 * self.stride)

    def search_counted(self, column: Py_ssize_t, table: cython.p_double) -> cython.void:
        """Searches a column's table, and empties it. Rows in few cells are counted more finely."""
        shift: Py_ssize_t = self.shifts[column]
        self.list_present(table, (self.n_codes[column] - 1 >> shift) + 1)
        if not self.ordered[column]:
            self.search_sets(column, table)
            return
        first: Py_ssize_t = self.order[self.order[0] == 0 and self.n_present > 1]
        span: Py_ssize_t = self.order[self.n_present - 1] - first + 1
        if not shift or not first or 4 * span > self.n_cells:
            self.search_order(column, table, 0, shift)
            return
        self.clear(table)
        finer: Py_ssize_t = shift
        while finer and 2 * span <= self.n_cells:
            finer, span = finer - 1, 2 * span
        self.search_window(column, table, (first << shift) - (1 << finer), finer, span + 1)

    def search_window(
        self,
        column: Py_ssize_t,
        table: cython.p_double,
        base: Py_ssize_t,
        shift: Py_ssize_t,
        n_cells: Py_ssize_t,
    ) -> cython.void:
        """Counts and searches a range of codes. Its end cells take the codes beyond it."""
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(self.codes[column, 0])
        if self.n_slots > 1:
            add_in_window(self, codes, table, base, shift, n_cells, self.stride, True)
        else:
            add_in_window(self, codes, table, base, shift, n_cells, AMOUNT + 1, False)
        self.list_present(table, n_cells)
        self.search_order(column, table, base, shift)

    def search_order(
        self, column: Py_ssize_t, table: cython.p_double, base: Py_ssize_t, shift: Py_ssize_t
    ) -> cython.void:
        """Tries each threshold, with the blanks on each side. Cells count codes from `base`."""
        i: Py_ssize_t
        blank_right: Py_ssize_t
        node: cython.pointer[Node] = self.node
        n: Py_ssize_t = self.n_present
        blanks: cython.bint = self.order[0] == 0
        if blanks and self.scan(column, table, 0, min(n - 1, 1), 0) >= 0:
            node.threshold = node.blank_right = 0
        bits: double = min(self.column_bits[column], self.most_bits) + blanks
        for blank_right in range(2 if blanks else 1):
            if blank_right:
                for i in range(n):
                    self.order[i] = self.order[i + 1] if i < n - 1 else 0
            first: Py_ssize_t = 0 if blank_right else blanks + self.too_few(column, table, 1, 1)
            stop: Py_ssize_t = (
                n - 2 - self.too_few(column, table, n - 2, -1) if blank_right else n - 1
            )
            place: Py_ssize_t = self.scan(column, table, first, stop, bits)
            if place >= 0:
                node.threshold = base + (self.order[place] + 1 << shift) - 1
                if not shift:
                    node.threshold += self.order[place + 1] - self.order[place] - 1 >> 1
                node.blank_right = blank_right
        self.clear(table)

    def too_few(
        self, column: Py_ssize_t, table: cython.p_double, place: Py_ssize_t, step: Py_ssize_t
    ) -> Py_ssize_t:
        """How many cells, from one end, together weigh less than the blanks.

        Below a cut of the same column, such a range would be a branch of nearly all blanks.
        """
        n: Py_ssize_t = 0
        lead: double = table[WEIGHT] if column == self.node.parent_column else 0
        while lead > 0 and n < self.n_present - 1:
            lead -= table[self.order[place + n * step] * self.stride + WEIGHT]
            n += lead > 0
        return n

    def search_sets(self, column: Py_ssize_t, table: cython.p_double) -> cython.void:
        """Sorts the categories by their mean, or by each class that is not small, and cuts that.

        Of many, a small one may have the most extreme mean by luck, and hide one that stands out.
        So they are also sorted by their standard errors from the node's mean.
        """
        by: Py_ssize_t
        host: Py_ssize_t = self.pool_rare(column, table)
        n: Py_ssize_t = self.n_present
        may_win: cython.bint = n > 1 and host != 0
        if may_win and not self.poisson:
            may_win = self.fit_of_cells(table) > self.bar_for(OF_A_SET)
        for by in range(AMOUNT, self.stride if may_win else 0):
            is_small: cython.bint = 2 * (self.freedom + 1) * self.totals[by] < self.totals[WEIGHT]
            if self.n_slots > 1 and is_small and self.stride > AMOUNT + 3 and n > 2:
                continue
            self.sort_by(table, by, True)
            self.cut_sorted(column, table, host)
            if n == 2:
                break
            if n > FEW_CATEGORIES:
                self.sort_by(table, by, False)
                self.cut_sorted(column, table, host)
        self.clear(table)

    def cut_sorted(
        self, column: Py_ssize_t, table: cython.p_double, host: Py_ssize_t
    ) -> cython.void:
        """Tries each cut of the categories in their `order`. `host` has the rare ones, or is -1."""
        i: Py_ssize_t
        last: Py_ssize_t = self.scan(column, table, 0, self.n_present - 1, OF_A_SET)
        if last < 0:
            return
        # Values that have no cell go with the rare ones, or else to the larger side.
        lead: double = 0
        for i in range(self.n_present):
            if host < 0 or self.order[i] == host:
                lead += table[self.order[i] * self.stride] * (1 if i > last else -1)
        self.node.threshold = -1
        memset(self.side, 255 * (lead > 0), self.n_codes[column] + 7 >> 3)
        for i in range(self.n_present):
            if (i > last) != (lead > 0):
                self.side[self.order[i] >> 3] ^= 1 << (self.order[i] & 7)

    def bits_of_set(self, n_left: Py_ssize_t) -> double:
        """The bits that name so many of the node's categories, as `log_tries` counts them."""
        n_right: Py_ssize_t = self.n_present - n_left
        bits: double = (
            self.factorial_bits[self.n_present] - self.factorial_bits[max(n_left, n_right)]
        )
        return bits - self.factorial_bits[min(n_left, n_right) - 1] - (n_left == n_right)

    def pool_rare(self, column: Py_ssize_t, table: cython.p_double) -> Py_ssize_t:
        """Adds the categories of too few rows to the commonest, and returns its code.

        That is -1 if none is rare, and 0 if all are.
        """
        i: Py_ssize_t
        place: Py_ssize_t
        stride: Py_ssize_t = self.stride
        host: Py_ssize_t = 0
        most: double = self.least_named
        for i in range(self.n_present):
            is_common: cython.bint = 0 < self.order[i] <= self.n_named[column]
            if is_common and table[self.order[i] * stride + REAL] > most:
                host, most = self.order[i], table[self.order[i] * stride + REAL]
        if not host:
            return 0
        n_before: Py_ssize_t = self.n_present
        self.n_present = 0
        for i in range(n_before):
            cell: cython.p_double = table + self.order[i] * stride
            is_rare: cython.bint = self.order[i] > self.n_named[column]
            if is_rare or (self.order[i] and cell[REAL] <= self.least_named):
                for place in range(stride):
                    table[host * stride + place] += cell[place]
                    cell[place] = 0
            else:
                self.order[self.n_present] = self.order[i]
                self.n_present += 1
        return host if self.n_present < n_before else -1

    def sort_by(
        self, table: cython.p_double, place: Py_ssize_t, by_mean: cython.bint
    ) -> cython.void:
        """Shell's sort of the categories, by one amount's mean or its z-score, and then by code."""
        i: Py_ssize_t
        overall: double = self.totals[place] / self.totals[WEIGHT]
        for i in range(self.n_present):
            code: int32_t = self.order[i]
            weight: double = table[code * self.stride + WEIGHT]
            mean: double = table[code * self.stride + place] / weight
            self.keys[code] = mean if by_mean else (mean - overall) * sqrt(weight)
        gap: Py_ssize_t = 1
        while 9 * gap < self.n_present:
            gap = 3 * gap + 1
        while gap:
            for i in range(gap, self.n_present):
                code = self.order[i]
                at: Py_ssize_t = i
                while at >= gap:
                    other: int32_t = self.order[at - gap]
                    lead: double = self.keys[code] - self.keys[other]
                    if lead > 0 or (lead == 0 and other < code):
                        break
                    self.order[at] = other
                    at -= gap
                self.order[at] = code
            gap //= 3

    def bar_for(self, bits: double) -> double:
        """How well the sides of a cut of so many bits must fit, if it is to beat the node's cut.

        Its charge is at least that of the noise which it leaves, as `appraise` reckons it.
        """
        node: cython.pointer[Node] = self.node
        gain: double = node.score + TIE * node.loss
        if not self.poisson:
            bits = min(self.bits_of_set(1) if bits == OF_A_SET else bits, self.narrow_bits)
            bits += self.node_bits + self.class_bits * (self.freedom - 1)
            a_bit: double = A_BIT * node.row_weight / (self.totals[WEIGHT] * self.freedom)
            share: double = self.strictness * bits * a_bit  # of the loss that is left
            gain = (gain + share * node.loss) / (1 + share)
        return self.totals[SQUARES] - node.loss + gain

    def fit_of_cells(self, table: cython.pointer[cython.const[double]]) -> double:
        """How well each cell's own mean fits its rows, which no cut of the cells can beat."""
        i: Py_ssize_t
        slot: Py_ssize_t
        total: double = 0
        for i in range(self.n_present):
            cell: cython.pointer[cython.const[double]] = table + self.order[i] * self.stride
            length: double = 0
            for slot in range(AMOUNT, self.stride):
                length += cell[slot] * cell[slot]
            total += length / cell[WEIGHT]
        return total

    def scan(
        self,
        column: Py_ssize_t,
        table: cython.p_double,
        first: Py_ssize_t,
        stop: Py_ssize_t,
        bits: double,
    ) -> Py_ssize_t:
        """Tries a cut after each of these places of `order`.

        Returns the best place if it beats the node's cut, whose figures it then replaces; or -1.
        """
        place: Py_ssize_t
        slot: Py_ssize_t
        node: cython.pointer[Node] = self.node
        cut: Node = node[0]
        cut.column, cut.bits = column, bits
        stride: Py_ssize_t = self.stride
        totals: cython.p_double = cython.address(self.totals[0])
        amounts: cython.p_double = cython.address(self.left[0])
        is_plain: cython.bint = not (self.poisson or self.monotone)
        direction: Py_ssize_t = self.directions[column] if bits or first or self.order[0] else 0
        tie: double = TIE * node.loss
        bar: double = self.bar_for(bits)
        best: Py_ssize_t = -1
        weight: double = 0
        real: double = 0
        squares: double = 0
        amount: double = 0
        for slot in range(AMOUNT, stride):
            amounts[slot] = 0
        for place in range(stop):
            cell: cython.p_double = table + self.order[place] * stride
            weight += cell[WEIGHT]
            real += cell[REAL]
            squares += cell[SQUARES]
            amount += cell[AMOUNT]
            other: double = totals[WEIGHT] - weight
            rest: double = totals[AMOUNT] - amount
            left: double = amount * amount
            right: double = rest * rest
            for slot in range(AMOUNT + 1, stride):
                amounts[slot] += cell[slot]
                left += amounts[slot] * amounts[slot]
                right += (totals[slot] - amounts[slot]) * (totals[slot] - amounts[slot])
            if is_plain:
                if left * other + right * weight <= bar * weight * other:
                    continue
                left, right = left / weight, right / other
            elif direction * (rest * weight - amount * other) < 0:
                continue
            else:
                left = fit(self.poisson, weight, amount, bounded_mean(node, weight, amount))
                right = fit(self.poisson, other, rest, bounded_mean(node, other, rest))
            if place < first or min(real, totals[REAL] - real) < self.least_rows:
                continue
            if bits == OF_A_SET:
                cut.bits = self.bits_of_set(place + 1)
            left, right = max(squares - left, 0), max(totals[SQUARES] - squares - right, 0)
            cut.score = self.appraise(
                cython.address(cut), totals[WEIGHT], weight / totals[WEIGHT], left, right
            )
            if cut.score > node.score + tie:
                node[0], best = cut, place
                bar = self.bar_for(bits)
        return best


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def subtract_cells(
    whole: cython.p_double,
    part: cython.pointer[cython.const[double]],
    size: Py_ssize_t,
    stride: Py_ssize_t,
) -> cython.void:
    place: Py_ssize_t
    for _ in range(size // stride):
        is_left: cython.bint = whole[WEIGHT] - part[WEIGHT] > RESIDUE * whole[WEIGHT]
        share: double = SHARES[is_left]
        for place in range(stride):
            whole[place] = share * (whole[place] - part[place])
        whole, part = whole + stride, part + stride


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count(
    finder: CutFinder,
    rows: cython.pointer[cython.const[int32_t]],
    n_rows: Py_ssize_t,
    columns: cython.pointer[cython.const[Py_ssize_t]],
    n_columns: Py_ssize_t,
    tables: cython.pp_double,
    places: cython.pointer[int32_t],
    stride: Py_ssize_t,
) -> cython.void:
    """Adds some rows to a table for each of a few columns. `places` has each slot's in a cell."""
    if finder.n_slots > 1:
        add_rows(finder, rows, n_rows, columns, n_columns, tables, places, stride)
    elif n_columns == 4:  # so that the compiler knows the numbers
        add_rows(finder, rows, n_rows, columns, 4, tables, cython.NULL, AMOUNT + 1)
    else:
        add_rows(finder, rows, n_rows, columns, n_columns, tables, cython.NULL, AMOUNT + 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_rows(
    finder: CutFinder,
    rows: cython.pointer[cython.const[int32_t]],
    n_rows: Py_ssize_t,
    columns: cython.pointer[cython.const[Py_ssize_t]],
    n_columns: Py_ssize_t,
    tables: cython.pp_double,
    places: cython.pointer[int32_t],
    stride: Py_ssize_t,
) -> cython.void:
    i: Py_ssize_t
    k: Py_ssize_t
    codes = cython.declare(cython.pointer[cython.const[uint16_t]][4])
    own = cython.declare(cython.p_double[4])
    shifts = cython.declare(cython.int[4])
    for k in range(n_columns):
        codes[k] = cython.address(finder.codes[columns[k], 0])
        own[k], shifts[k] = tables[k], finder.shifts[columns[k]]
    records: cython.pointer[cython.const[double]] = cython.address(finder.records[0, 0])
    slots: cython.pointer[cython.const[int32_t]] = cython.address(finder.slots[0])
    width: Py_ssize_t = finder.records.shape[1]
    for i in range(n_rows):
        row: Py_ssize_t = rows[i]
        weight: double = records[row * width + WEIGHT]
        real: double = records[row * width + REAL]
        squares: double = records[row * width + SQUARES]
        amount: double = records[row * width + AMOUNT]
        place: Py_ssize_t = places[slots[row]] if places else AMOUNT
        for k in range(n_columns):
            cell: cython.p_double = own[k] + (codes[k][row] >> shifts[k]) * stride
            cell[WEIGHT] += weight
            cell[REAL] += real
            cell[SQUARES] += squares
            cell[place] += amount


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_in_window(
    finder: CutFinder,
    codes: cython.pointer[cython.const[uint16_t]],
    table: cython.p_double,
    base: Py_ssize_t,
    shift: Py_ssize_t,
    n_cells: Py_ssize_t,
    stride: Py_ssize_t,
    by_class: cython.bint,
) -> cython.void:
    """Adds the rows of the finder's node to the cells of `search_window`."""
    i: Py_ssize_t
    rows: cython.pointer[cython.const[int32_t]] = finder.rows
    records: cython.pointer[cython.const[double]] = cython.address(finder.records[0, 0])
    width: Py_ssize_t = finder.records.shape[1]
    for i in range(finder.node.stop - finder.node.start):
        row: Py_ssize_t = rows[i]
        weight: double = records[row * width + WEIGHT]
        real: double = records[row * width + REAL]
        squares: double = records[row * width + SQUARES]
        amount: double = records[row * width + AMOUNT]
        place: Py_ssize_t = finder.places[finder.slots[row]] if by_class else AMOUNT
        at: Py_ssize_t = min(max(codes[row] - base >> shift, 1), n_cells - 1)
        cell: cython.p_double = table + at * (codes[row] > 0) * stride
        cell[WEIGHT] += weight
        cell[REAL] += real
        cell[SQUARES] += squares
        cell[place] += amount
