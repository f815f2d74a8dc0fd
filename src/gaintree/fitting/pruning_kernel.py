"""The least loss of a subtree of each size: a knapsack over a tree's splits.

Splits are numbered in breadth-first order. Each has a table, from `starts[split]`, of the least
loss below it and its later siblings, by the number of leaves that their splits add.
"""

import cython
from cython import Py_ssize_t, double
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int64_t, uint8_t


@cython.final
@cython.cclass
class Knapsack:
    as_leaf: cython.const[double][::1]
    of_leaves: cython.const[double][::1]  # the loss of those of its children that are leaves
    added: cython.const[int64_t][::1]  # its branches, less one
    first: cython.const[int64_t][::1]  # the first split among its children, or -1
    later: cython.const[int64_t][::1]  # the next split among its siblings, or -1
    starts: cython.const[int64_t][::1]
    tables: double[::1]

    def __init__(
        self,
        as_leaf: cython.const[double][::1],
        of_leaves: cython.const[double][::1],
        added: cython.const[int64_t][::1],
        first: cython.const[int64_t][::1],
        later: cython.const[int64_t][::1],
        starts: cython.const[int64_t][::1],
        tables: double[::1],
    ) -> None:
        """Fills `tables`, which must hold infinities."""
        self.as_leaf, self.of_leaves, self.added = as_leaf, of_leaves, added
        self.first, self.later, self.starts, self.tables = first, later, starts, tables
        split: Py_ssize_t
        with cython.nogil:
            for split in range(as_leaf.shape[0] - 1, -1, -1):
                self.fill(split)

    def keep(self, extra: int64_t[::1], tolerance: double, kept: uint8_t[::1]) -> None:
        """Marks the splits that add `extra[0]` leaves. Of equals, the first sibling gets most."""
        split: Py_ssize_t
        for split in range(kept.shape[0]):
            whole: Py_ssize_t = extra[split]
            own: Py_ssize_t = whole
            later: Py_ssize_t = self.later[split]
            best: double = self.least(split, whole) + tolerance
            while own and self.alone(split, own) + self.least(later, whole - own) > best:
                own -= 1
            kept[split] = own > 0
            if later >= 0:
                extra[later] = whole - own
            if own and self.first[split] >= 0:
                extra[self.first[split]] = own - self.added[split]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fill(self, split: Py_ssize_t) -> cython.void:
        own: Py_ssize_t
        rest: Py_ssize_t
        size: Py_ssize_t = self.size(split)
        later: Py_ssize_t = self.later[split]
        table: cython.p_double = cython.address(self.tables[self.starts[split]])
        for own in range(min(size, self.added[split] + self.size(self.first[split]))):
            loss: double = self.alone(split, own)
            if later < 0:
                table[own] = loss
            elif loss < INFINITY:
                others: cython.p_double = cython.address(self.tables[self.starts[later]])
                for rest in range(min(self.size(later), size - own)):
                    table[own + rest] = min(table[own + rest], loss + others[rest])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size(self, split: Py_ssize_t) -> Py_ssize_t:
        return 1 if split < 0 else self.starts[split + 1] - self.starts[split]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def least(self, split: Py_ssize_t, extra: Py_ssize_t) -> double:
        if extra < 0 or extra >= self.size(split):
            return INFINITY
        return 0.0 if split < 0 else self.tables[self.starts[split] + extra]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def alone(self, split: Py_ssize_t, extra: Py_ssize_t) -> double:
        """The least loss below one split, without its siblings, if it adds `extra` leaves."""
        if not extra:
            return self.as_leaf[split]
        return self.of_leaves[split] + self.least(self.first[split], extra - self.added[split])
