"""Finds the best way to part the categories of one count table in two."""

import cython
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.criteria import Sides, both_purities, move, split_info
from cython.cimports.gaintree.counts.layout import lowest_bit, resize
from cython.cimports.gaintree.counts.scan_kernel import Found, Scanner, nothing
from cython.cimports.gaintree.counts.sort_kernel import Sorter
from cython.cimports.gaintree.counts.tally_kernel import Tally
from cython.cimports.libc.math import INFINITY, ldexp, log2, rint
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import free

from gaintree.counts import settings

MOST_ORDERINGS = cython.declare(Py_ssize_t, 8)
SLACK = cython.declare(double, settings.SLACK)


class SubsetFinder:
    def __init__(self, search: object, scanner: Scanner) -> None:
        self.scanner, self.sorter = scanner, Sorter()
        self.singles, self.most_exhaustive = search.singles, search.most_exhaustive

    def __dealloc__(self) -> None:
        free(self.keys)
        free(self.on_right)

    def best(self, tally: Tally, found: cython.pointer[Found]) -> cython.int:
        """The best two-way grouping, left in `on_right`. Blanks count as one more value."""
        i: Py_ssize_t
        n: Py_ssize_t = tally.n_groups
        found[0] = nothing()
        if n < 2:
            return 0
        if n > self.capacity:
            resize(cython.address(self.keys), n * 8)
            resize(cython.address(self.on_right), n)
            self.capacity = n
        sides: Sides = self.scanner.total(cython.address(tally), 0)
        weight: double = sides.right_weight
        before: double = both_purities(cython.address(sides))
        first: Py_ssize_t = tally.groups[0].code == 0
        few_values: cython.bint = n - first <= self.most_exhaustive

        if self.singles:
            self.singly(tally, sides, found)
        elif n <= 3 or (few_values and self.scanner.n_present > 2):
            self.exhaustively(tally, sides, found)
        else:
            # Ordering by one class's share is exact for two classes, unless `min_leaf` bars it.
            self.blocked = False
            for i in range(
                1 if self.scanner.n_present <= 2 else min(self.scanner.n_present, MOST_ORDERINGS)
            ):
                bring_forward(self.scanner, sides, i)
                self.in_order(tally, sides, self.scanner.present[i], found)
            if self.blocked and few_values:
                self.exhaustively(tally, sides, found)
        if found.gain == -INFINITY:
            return 0

        flipped: cython.uchar = self.on_right[first]
        left_weight: double = 0
        for i in range(n):
            self.on_right[i] ^= flipped
            left_weight += 0 if self.on_right[i] else tally.groups[i].weight
        found.gain -= before
        found.n_branches = 2
        found.blank = self.on_right[0] if first else -1
        found.split_info = split_info(cython.address(sides), weight, left_weight, 0)
        found.bits = n - 1 if n > 50 else log2(ldexp(1, n - 1) - 1)
        return 0

    def in_order(
        self, tally: Tally, sides: Sides, label: Py_ssize_t, found: cython.pointer[Found]
    ) -> cython.int:
        """Tries each cut of the groups ordered by their share of a class, or by their mean."""
        i: Py_ssize_t
        entry: Py_ssize_t
        # Keys are rounded, so that equal means are ordered by code and not by rounding error.
        grain: double = ldexp(1, 36) / (self.scanner.scale if sides.summed else 1)
        for i in range(tally.n_groups):
            self.keys[i] = 0
            for entry in range(tally.groups[i].first_entry, tally.groups[i + 1].first_entry):
                if tally.entries[entry].label == label:
                    self.keys[i] = rint(
                        tally.entries[entry].amount / tally.groups[i].weight * grain
                    )
        self.sorter.by_value(self.keys, tally.n_groups)
        cut: Py_ssize_t = -1
        best_blocked: double = -INFINITY
        for i in range(tally.n_groups - 1):
            group: uint32_t = cython.cast(uint32_t, self.sorter.items[i])
            move(cython.address(sides), cython.address(tally), group, 1)
            after: double = both_purities(cython.address(sides))
            if min(sides.left_rows, sides.right_rows) < self.scanner.min_leaf:
                best_blocked = max(best_blocked, after)
            elif after > found.gain + self.scanner.tolerance and self.scanner.allows(
                cython.address(sides), 0
            ):
                found.gain, cut = after, i
        self.blocked = best_blocked > found.gain + self.scanner.tolerance
        self.scanner.rewind(cython.address(sides))
        if cut >= 0:
            for i in range(tally.n_groups):
                self.on_right[cython.cast(uint32_t, self.sorter.items[i])] = i > cut
        return 0

    def singly(self, tally: Tally, sides: Sides, found: cython.pointer[Found]) -> cython.void:
        group: Py_ssize_t
        best: Py_ssize_t = -1
        for group in range(tally.n_groups):
            move(cython.address(sides), cython.address(tally), group, 1)
            if min(sides.left_rows, sides.right_rows) >= self.scanner.min_leaf:
                after: double = both_purities(cython.address(sides))
                if after > found.gain + self.scanner.tolerance:
                    found.gain, best = after, group
            move(cython.address(sides), cython.address(tally), group, -1)
        for group in range(tally.n_groups):
            self.on_right[group] = group != best

    def exhaustively(self, tally: Tally, sides: Sides, found: cython.pointer[Found]) -> cython.void:
        """Tries every subset in Gray-code order, where each differs from the last by one group."""
        step: Py_ssize_t
        group: Py_ssize_t
        left: Py_ssize_t = 0
        best: Py_ssize_t = 0
        for step in range(1, 1 << (tally.n_groups - 1)):
            group = lowest_bit(step)
            left ^= 1 << group
            move(cython.address(sides), cython.address(tally), group, 2 * (left >> group & 1) - 1)
            if min(sides.left_rows, sides.right_rows) >= self.scanner.min_leaf:
                after: double = both_purities(cython.address(sides))
                if after > found.gain + self.scanner.tolerance and self.scanner.allows(
                    cython.address(sides), 0
                ):
                    found.gain, best = after, left
        if best:
            for group in range(tally.n_groups):
                self.on_right[group] = not best >> group & 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bring_forward(scanner: Scanner, sides: Sides, place: Py_ssize_t) -> cython.void:
    """Swaps the heaviest class from `place` onward into that place; of equals, the first."""
    i: Py_ssize_t
    for i in range(place + 1, scanner.n_present):
        held: Py_ssize_t = scanner.present[place]
        other: Py_ssize_t = scanner.present[i]
        lead: double = sides.classes[other].right - sides.classes[held].right
        if lead > SLACK or (lead >= -SLACK and other < held):
            scanner.present[place], scanner.present[i] = other, held
