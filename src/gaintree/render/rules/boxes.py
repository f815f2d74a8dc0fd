"""Sets of rows as bit masks, in which it is quick to see what overlaps and what contains what.

A tree tells only so many cells of a column apart: the ranges between its cuts, or the categories
and any unseen value; and a blank. Each has a bit. A box has a mask for each column that it tests.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from gaintree.tree.column import Column
from gaintree.tree.conditions import Condition
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

Box: TypeAlias = dict[int, int]  # by a column's index, the cells that it lets through
ANY = -1  # the mask of a column that a box does not test


class BitAxis:
    """The bits of one column: its ranges or categories in order, then unseen values and blanks."""

    def __init__(self, column: Column, cuts: list[float]) -> None:
        self.column, self.cuts = column, cuts
        n_values = len(cuts) + 1 if column.numeric else len(column.categories)
        self.values = (1 << n_values) - 1
        self.unseen = 0 if column.numeric else 1 << n_values
        self.blank = 2 << n_values
        self.full = self.values | self.unseen | self.blank

    def mask(self, condition: Condition) -> int:
        """The cells that meet a condition."""
        if condition.ranged:
            low, high = condition.low, condition.high
            start = 0 if low is None else bisect_left(self.cuts, low) + 1
            stop = len(self.cuts) if high is None else bisect_left(self.cuts, high)
            mask = (2 << stop) - (1 << start)
        elif condition.unseen:
            mask = self.unseen | self.values & ~sum(1 << code for code in condition.excluded)
        else:
            mask = sum(1 << code for code in condition.codes)
        return mask | self.blank * condition.blank

    def condition(self, mask: int) -> Condition:
        """The condition that just these cells meet, worded to name every one of them."""
        column, values, blank = self.column, mask & self.values, bool(mask & self.blank)
        if not values and not mask & self.unseen:
            return Condition(column, blank=True, saw_blank=True)
        if column.numeric:
            start, stop = _lowest(values).bit_length() - 1, values.bit_length() - 1
            low = self.cuts[start - 1] if start else None
            high = self.cuts[stop] if stop < len(self.cuts) else None
            return Condition(column, True, low, high, blank=blank, saw_blank=blank)
        unseen = bool(mask & self.unseen)
        excluded = tuple(_places(self.values & ~values)) if unseen else ()
        codes = tuple(_places(values))
        negated = unseen and len(excluded) <= len(codes) and not column.ordinal
        listed = Condition(column, codes=codes, unseen=unseen, excluded=excluded, blank=blank)
        return replace(listed, negated=negated, says_unseen=unseen and not negated, saw_blank=blank)

    def hull(self, mask: int) -> int:
        """The least condition that has these cells. A range has no gaps."""
        values = mask & self.values
        if not (self.column.numeric and values):
            return mask
        return mask | (1 << values.bit_length()) - _lowest(values)

    def widest(self, mask: int, allowed: int) -> int:
        """The greatest condition that has the cells of `mask`, and only those that are allowed."""
        if not self.column.numeric:
            return allowed
        values, gaps = mask & self.values, self.values & ~allowed
        if not values:
            return mask if gaps else allowed
        below = gaps & (_lowest(values) - 1)
        above = _lowest(gaps ^ below) or self.values + 1
        return allowed & self.blank | above - (1 << below.bit_length())

    def shortest(self, mask: int, widest: int) -> int:
        """A condition without the bounds that it does not need, given how wide it may be."""
        if widest == self.full:
            return widest
        if widest == self.full ^ self.blank:  # it only has to say "not blank"
            return widest
        values = mask & self.values
        if values and (self.column.numeric or self.column.ordinal):
            for side in (_lowest(values) - 1, self.values & -(1 << values.bit_length())):
                mask |= 0 if side & ~widest else side
        return mask


def axes_of(schema: Schema, tree: Tree) -> dict[int, BitAxis]:
    """The axis of each column that a tree tests, by its index."""
    splits = tree.splits
    owners = np.repeat(splits.column, np.diff(splits.cut_start))
    return {
        index: BitAxis(schema.columns[index], np.unique(splits.cuts[owners == index]).tolist())
        for index in tree.used_columns
    }


def contains(outer: Box, inner: Box) -> bool:
    return not any(inner.get(column, ANY) & ~mask for column, mask in outer.items())


def overlap(one: Box, other: Box) -> bool:
    return all(other.get(column, ANY) & mask for column, mask in one.items())


def _lowest(mask: int) -> int:
    """The lowest bit of a mask, or 0 if it has none."""
    return mask & -mask


def _places(mask: int) -> Iterator[int]:
    """The place of each bit of a mask, ascending."""
    return (place for place, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")
