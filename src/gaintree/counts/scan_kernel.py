"""Finds the best split in one count table: a threshold, or a branch for each value."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.criteria import (
    TABLED_LOGS,
    Class,
    Cuts,
    Sides,
    bar_scale,
    both_purities,
    group_purity,
    move,
    next_cut,
    split_info,
    term,
    total_of_two,
    x_log_x,
)
from cython.cimports.gaintree.counts.scan_kernel import Found, nothing
from cython.cimports.gaintree.counts.tally_kernel import Tally
from cython.cimports.libc.math import INFINITY, fabs, log2

from gaintree.counts import settings
from gaintree.tree.criterion import Criterion

SLACK = cython.declare(double, settings.SLACK)
ROUNDING = cython.declare(double, 1e-12)
LOGS = cython.declare(double[::1], np.zeros(TABLED_LOGS))
whole = cython.declare(Py_ssize_t)
for whole in range(1, TABLED_LOGS):
    LOGS[whole] = whole * log2(whole)


class Scanner:
    """Scores the splits of a tally.

    Set `tolerance` (for ties in gain × weight) and `scale` (the target's spread) for each node.
    If it is `constrained`, set the column's `direction` too, and the node's bounds on the value of
    a side, `lowest` and `highest`.
    """

    def __init__(self, search: object, n_classes: Py_ssize_t) -> None:
        self.own_branch = search.blanks is settings.Blanks.OWN_BRANCH
        self.shared = search.blanks is settings.Blanks.SHARED
        self.learned_side = search.blanks is settings.Blanks.LEARNED_SIDE
        self.sided = self.learned_side or search.blanks is settings.Blanks.RIGHT
        self.constrained = bool(search.directions)
        self.min_leaf = search.min_leaf - SLACK
        self.side_share = search.side_share
        self.side_cap = search.side_cap
        self.present = np.zeros(n_classes + 2, np.intp)
        self.is_present = np.zeros(n_classes + 2, np.uint8)
        self.class_memory = np.zeros(4 * (n_classes + 2))
        self.sides.entropy = search.criterion is Criterion.ENTROPY
        self.sides.poisson = search.criterion is Criterion.POISSON
        self.sides.summed = self.sides.poisson or search.criterion is Criterion.VARIANCE
        self.sides.logs = cython.address(LOGS[0])
        self.sides.few = n_classes <= 2
        self.sides.classes = cython.cast(
            cython.pointer[Class], cython.address(self.class_memory[0])
        )

    def total(self, tally: cython.pointer[Tally], first: Py_ssize_t) -> Sides:
        """The Sides that have every group from `first` on the right, and none on the left."""
        i: Py_ssize_t
        sides: Sides = self.sides
        for i in range(self.n_present):
            self.is_present[self.present[i]] = False
            sides.classes[self.present[i]] = Class(left=0, right=0, left_term=0, right_term=0)
        self.n_present = 0
        if sides.few:
            total_of_two(cython.address(sides), tally, first)
            self.present[0], self.present[1], self.n_present = 0, 1, 1 if sides.summed else 2
        for i in range(tally.groups[first].first_entry, 0 if sides.few else tally.n_entries):
            label: Py_ssize_t = tally.entries[i].label
            sides.classes[label].right += tally.entries[i].amount
            if not self.is_present[label]:
                self.is_present[label] = True
                self.present[self.n_present] = label
                self.n_present += 1
        weight: double = 0
        rows: double = 0
        for i in range(first, tally.n_groups):
            weight += tally.groups[i].weight
            rows += tally.groups[i].rows
        sides.right_weight, sides.right_rows = weight, rows
        self.rewind(cython.address(sides))
        return sides

    def rewind(self, sides: cython.pointer[Sides]) -> cython.void:
        """Moves whatever is on the left back to the right."""
        i: Py_ssize_t
        sides.right_weight += sides.left_weight
        sides.right_rows += sides.left_rows
        sides.left_weight = sides.left_rows = sides.left_sum = sides.right_sum = 0
        for i in range(self.n_present):
            moved: cython.pointer[Class] = sides.classes + self.present[i]
            moved.right += moved.left
            moved.left = moved.left_term = 0
            moved.right_term = term(sides, moved.right)
            sides.right_sum += moved.right_term

    def allows(self, sides: cython.pointer[Sides], direction: cython.int) -> cython.bint:
        """Whether the sides' values, each a mean or a share of class 1, keep a tree monotone."""
        if not self.constrained:
            return True
        counted: cython.pointer[Class] = sides.classes + (not sides.summed)
        left: double = counted.left / sides.left_weight
        right: double = counted.right / sides.right_weight
        slack: double = ROUNDING * (self.scale if sides.summed else 1)
        return (
            direction * (right - left) >= -slack
            and min(left, right) >= self.lowest - slack
            and max(left, right) <= self.highest + slack
        )

    def threshold(self, tally: Tally, start: Py_ssize_t, stop: Py_ssize_t) -> Found:
        """The best cut after one of the groups from `start` up to `stop`, or else "is blank"."""
        group: Py_ssize_t
        side: Py_ssize_t
        gain: double
        table: cython.pointer[Tally] = cython.address(tally)
        found: Found = nothing()
        first: Py_ssize_t = tally.groups[0].code == 0
        blank_weight: double = tally.groups[0].weight if first else 0
        if tally.n_groups < 2:
            return found
        sides: Sides = self.total(table, first if self.shared else 0)
        scored: cython.pointer[Sides] = cython.address(sides)
        weight: double = sides.right_weight + (blank_weight if self.shared else 0)
        cuts: Cuts = Cuts(
            start=start,
            stop=stop,
            least_weight=min(self.side_share * sides.right_weight, self.side_cap) - SLACK,
            least_rows=self.min_leaf,
            bar=-1,
            tried=0,
        )
        before: double = both_purities(scored)
        left_weight: double = 0
        apart_gain: double = 0

        if first and not self.shared:
            move(scored, table, 0, 1)
            if min(sides.left_rows, sides.right_rows) >= self.min_leaf and self.allows(scored, 0):
                found.gain = both_purities(scored) - before
                found.blank = 1
                left_weight = sides.right_weight
                cuts.tried = 1
            elif self.own_branch:
                return found
            if self.own_branch:
                before -= group_purity(scored, table, 0)
                sides = self.total(table, 1)
                apart_gain = both_purities(scored) - before

        # Where blanks learn a side, they start on the left and are then tried on the right.
        sided: cython.bint = first and self.sided
        tolerance: double = self.tolerance
        margin: double = tolerance + apart_gain + ROUNDING * fabs(before)
        scale: double = bar_scale(scored)
        for side in range(sided and not self.learned_side, 1 + sided):
            if side:
                self.rewind(scored)
            group = next_cut(scored, table, first, cython.address(cuts))
            while group < stop:
                gain = both_purities(scored) - before
                better: cython.bint = gain > found.gain + tolerance or (
                    side and group < found.cut and gain >= found.gain - tolerance
                )
                if better and self.allows(scored, self.direction):
                    found.gain, found.cut, left_weight = gain, group, sides.left_weight
                    found.blank = side if sided else -1
                    cuts.bar = (gain - margin) * scale
                group = next_cut(scored, table, group + 1, cython.address(cuts))
        if found.gain == -INFINITY:
            return found

        apart: double = blank_weight if found.cut >= 0 and not sided else 0
        if apart > 0 and self.own_branch:
            found.blank = 2
        found.n_branches = 3 if found.blank == 2 else 2
        found.split_info = split_info(scored, weight, left_weight, apart)
        found.bits = log2(cuts.tried)
        return found

    def each_value(self, tally: Tally) -> Found:
        group: Py_ssize_t
        found: Found = nothing()
        has_blank: cython.bint = tally.groups[0].code == 0
        first: Py_ssize_t = has_blank and self.shared
        heavy: Py_ssize_t = 0
        for group in range(first, tally.n_groups):
            heavy += tally.groups[group].rows >= self.min_leaf
        if heavy < 2 or (self.own_branch and heavy < tally.n_groups):
            return found
        sides: Sides = self.total(cython.address(tally), first)
        weight: double = 0
        found.gain = -both_purities(cython.address(sides))
        for group in range(tally.n_groups):
            if group >= first:
                found.gain += group_purity(cython.address(sides), cython.address(tally), group)
            weight += tally.groups[group].weight
            found.split_info -= x_log_x(sides.logs, tally.groups[group].weight)
        found.split_info = (found.split_info + x_log_x(sides.logs, weight)) / weight
        found.n_branches = tally.n_groups - first
        if has_blank and not first:
            found.blank = tally.n_groups - 1
        return found
