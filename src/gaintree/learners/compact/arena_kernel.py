"""Two-way trees over the rows of the search, in a pool of nodes, so that trials are cheap.

A tree is known by its root. Trials on one node's rows share that node's stretch of `index`, so
only the tree that was last grown or settled there knows where its own rows are.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.arena_kernel import Vertex
from cython.cimports.gaintree.learners.compact.cuts_kernel import (
    NARROW_BITS,
    CutFinder,
    Entry,
    clipped_purity,
    is_right,
)
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint16_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

from gaintree.learners.compact import charges
from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)
A_BIT = cython.declare(double, charges.A_BIT)


class Arena:
    def __init__(
        self, rows: object, min_rows: double, max_depth: Py_ssize_t, capacity: Py_ssize_t
    ) -> None:
        self.finder, self.max_depth = CutFinder(rows, min_rows), max_depth
        self.weights, self.reals, self.amounts = rows.weights, rows.reals, rows.amounts
        self.squares, self.slots, self.row_keys = rows.squares, rows.slots, rows.keys
        self.n_slots = rows.n_slots
        self.n_columns, n_rows = rows.codes.shape
        self.memory = np.zeros(capacity * cython.sizeof(Vertex) // 8)
        memory: double[::1] = self.memory
        self.nodes = cython.cast(cython.pointer[Vertex], cython.address(memory[0]))
        self.sums = np.zeros((capacity, self.n_slots))
        self.sides = np.zeros((capacity, rows.n_codes.max() // 64 + 1), np.uint64)
        self.free, self.n_free = np.arange(capacity - 1, -1, -1, np.intp), capacity
        self.listed, self.pending = np.zeros(capacity, np.intp), np.zeros((capacity, 3), np.intp)
        self.index, self.spare = np.arange(n_rows, dtype=np.int32), np.zeros(n_rows, np.int32)
        self.renumbered = np.zeros(self.n_slots, np.int32)

    def load(
        self, columns: object, first_child: object, sides: object, fixed: list, n_rows: Py_ssize_t
    ) -> int:
        """The root of a tree over the first rows. Its nodes are given in the order of a Tree."""
        i: Py_ssize_t
        names = [self.new() for _ in columns]
        np.asarray(self.sides)[names] = sides
        for i in range(len(names)):
            node: cython.pointer[Vertex] = self.nodes + cython.cast(Py_ssize_t, names[i])
            node.cut.column, node.fixed = columns[i], fixed[i]
            if node.cut.column >= 0:
                node.left, node.right = names[first_child[i]], names[first_child[i] + 1]
        self.nodes[cython.cast(Py_ssize_t, names[0])].stop = n_rows
        self.settle(names[0])
        return names[0]

    def unload(self, root: Py_ssize_t) -> tuple:
        """In the order of a Tree: columns or -1, `sides`, which are fixed, and the weights."""
        names = np.asarray(self.listed)[: self.list_below(root)]
        columns, fixed, weights = [], [], []
        for name in names:
            node: cython.pointer[Vertex] = self.nodes + cython.cast(Py_ssize_t, name)
            columns.append(node.cut.column if node.left >= 0 else -1)
            fixed.append(node.fixed != 0)
            weights.append(node.weight)
        return np.array(columns), np.asarray(self.sides)[names], np.array(fixed), np.array(weights)

    def children(self, node: Py_ssize_t) -> tuple:
        return () if self.nodes[node].left < 0 else (self.nodes[node].left, self.nodes[node].right)

    def is_fixed(self, node: Py_ssize_t) -> bool:
        return self.nodes[node].fixed != 0

    def n_leaves(self, root: Py_ssize_t) -> int:
        return (self.list_below(root) + 1) // 2

    def loss(self, root: Py_ssize_t) -> float:
        """The squared error of the leaves, and the costs of the splits."""
        i: Py_ssize_t
        loss: double = self.nodes[root].squares
        for i in range(self.list_below(root)):
            node: cython.pointer[Vertex] = self.nodes + self.listed[i]
            loss += -node.purity if node.left < 0 else node.cost
        return loss

    def copy(self, root: Py_ssize_t) -> int:
        self.listed[0] = self.new()
        self.move(root, self.listed[0])
        n: Py_ssize_t = 1
        i: Py_ssize_t = 0
        while i < n:
            node: cython.pointer[Vertex] = self.nodes + self.listed[i]
            if node.left >= 0:
                self.listed[n], self.listed[n + 1] = self.new(), self.new()
                self.move(node.left, self.listed[n])
                self.move(node.right, self.listed[n + 1])
                node.left, node.right = self.listed[n], self.listed[n + 1]
                n += 2
            i += 1
        return self.listed[0]

    def adopt(self, node: Py_ssize_t, trial: Py_ssize_t) -> None:
        """Puts a trial in the place of the subtree at a node."""
        if self.nodes[node].left >= 0:
            self.release(self.nodes[node].left)
            self.release(self.nodes[node].right)
        self.move(trial, node)
        self.nodes[trial].left = -1
        self.release(trial)

    def discard(self, trial: Py_ssize_t) -> None:
        self.release(trial)

    def resume(self, root: Py_ssize_t) -> None:
        """Takes up a tree again after trials on its rows."""
        self.settle(root)

    def new(self) -> Py_ssize_t:
        self.n_free -= 1
        name: Py_ssize_t = self.free[self.n_free]
        node: cython.pointer[Vertex] = self.nodes + name
        memset(node, 0, cython.sizeof(Vertex))
        node.left = node.right = -1
        node.low, node.high = -INFINITY, INFINITY
        return name

    def move(self, source: Py_ssize_t, target: Py_ssize_t) -> cython.void:
        self.nodes[target] = self.nodes[source]
        memcpy(
            cython.address(self.sums[target, 0]),
            cython.address(self.sums[source, 0]),
            8 * self.n_slots,
        )
        memcpy(
            cython.address(self.sides[target, 0]),
            cython.address(self.sides[source, 0]),
            8 * self.sides.shape[1],
        )

    def list_below(self, root: Py_ssize_t) -> Py_ssize_t:
        """Fills `listed` with a tree's nodes, level by level, and returns how many there are."""
        self.listed[0] = root
        i: Py_ssize_t = 0
        n: Py_ssize_t = 1
        while i < n:
            node: cython.pointer[Vertex] = self.nodes + self.listed[i]
            if node.left >= 0:
                self.listed[n], self.listed[n + 1] = node.left, node.right
                n += 2
            i += 1
        return n

    def release(self, root: Py_ssize_t) -> cython.void:
        i: Py_ssize_t = self.n_free
        self.free[i] = root
        self.n_free += 1
        while i < self.n_free:
            node: cython.pointer[Vertex] = self.nodes + self.free[i]
            if node.left >= 0:
                self.free[self.n_free], self.free[self.n_free + 1] = node.left, node.right
                self.n_free += 2
            i += 1

    def partition(
        self, node: Py_ssize_t, rows: cython.pointer[int32_t], n: Py_ssize_t
    ) -> Py_ssize_t:
        """Moves the rows that go left to the front, in order, and returns how many do."""
        i: Py_ssize_t
        n_right: Py_ssize_t = 0
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(
            self.finder.codes[self.nodes[node].cut.column, 0]
        )
        side: cython.pointer[uint64_t] = cython.address(self.sides[node, 0])
        spare: cython.pointer[int32_t] = cython.address(self.spare[0])
        for i in range(n):
            row: int32_t = rows[i]
            rows[i - n_right] = spare[n_right] = row
            n_right += is_right(side, codes[row])
        memcpy(rows + n - n_right, spare, 4 * n_right)
        self.work += n
        return n - n_right

    def drop(
        self,
        root: Py_ssize_t,
        rows: cython.pointer[int32_t],
        n: Py_ssize_t,
        ends: cython.pointer[int32_t],
    ) -> cython.void:
        """Notes, by row, the leaf that each of these rows would reach. They are reordered."""
        i: Py_ssize_t
        self.pending[0, 0], self.pending[0, 1], self.pending[0, 2] = root, 0, n
        n = 1
        while n:
            n -= 1
            node: Py_ssize_t = self.pending[n, 0]
            start: Py_ssize_t = self.pending[n, 1]
            stop: Py_ssize_t = self.pending[n, 2]
            if self.nodes[node].left < 0 or start == stop:
                for i in range(start, stop):
                    ends[rows[i]] = node
                continue
            middle: Py_ssize_t = start + self.partition(node, rows + start, stop - start)
            self.pending[n, 0], self.pending[n, 2] = self.nodes[node].left, middle
            self.pending[n + 1, 0], self.pending[n + 1, 1] = self.nodes[node].right, middle
            self.pending[n + 1, 2] = stop
            n += 2

    def divide(self, node: Py_ssize_t) -> cython.bint:
        """Hands a node's rows to its children. If one gets too few, the other takes its place."""
        i: Py_ssize_t
        at: cython.pointer[Vertex] = self.nodes + node
        left: cython.pointer[Vertex] = self.nodes + at.left
        right: cython.pointer[Vertex] = self.nodes + at.right
        rows: cython.pointer[int32_t] = cython.address(self.index[0])
        left.start, right.stop = at.start, at.stop
        left.stop = right.start = at.start + self.partition(
            node, rows + at.start, at.stop - at.start
        )
        left.depth = right.depth = at.depth + 1
        least: double = self.finder.min_rows
        on_left: double = 0
        on_right: double = 0
        for i in range(left.start, left.stop):
            on_left += self.reals[rows[i]]
            if on_left >= least:
                break
        for i in range(right.start, right.stop):
            on_right += self.reals[rows[i]]
            if on_right >= least:
                break
        if min(on_left, on_right) >= least:
            return True
        if at.fixed:
            self.starved = True
            return True
        heir: Py_ssize_t = at.left if on_left >= on_right else at.right
        self.release(at.left + at.right - heir)
        kept: cython.pointer[Vertex] = self.nodes + heir
        kept.start, kept.stop, kept.depth = at.start, at.stop, at.depth
        kept.low, kept.high = at.low, at.high
        self.move(heir, node)
        kept.left = -1
        self.release(heir)
        return False

    def tally(self, node: Py_ssize_t) -> cython.void:
        i: Py_ssize_t
        at: cython.pointer[Vertex] = self.nodes + node
        sums: cython.p_double = cython.address(self.sums[node, 0])
        weight: double = 0
        real: double = 0
        squares: double = 0
        amount: double = 0
        key: uint64_t = 0
        memset(sums, 0, 8 * self.n_slots)
        for i in range(at.start, at.stop):
            row: int32_t = self.index[i]
            weight += self.weights[row]
            real += self.reals[row]
            squares += self.squares[row]
            key += self.row_keys[row]
            if self.n_slots == 1:
                amount += self.amounts[row]
            else:
                sums[self.slots[row]] += self.amounts[row]
        sums[0] += amount
        at.weight, at.real, at.squares, at.key = max(weight, 1e-300), real, squares, key
        self.work += 2 * (at.stop - at.start)

    def answer(self, node: Py_ssize_t, slot: Py_ssize_t) -> double:
        at: cython.pointer[Vertex] = self.nodes + node
        return min(max(self.sums[node, slot] / at.weight, at.low), at.high)

    def appraise(self, node: Py_ssize_t) -> cython.void:
        slot: Py_ssize_t
        at: cython.pointer[Vertex] = self.nodes + node
        at.purity = 0
        for slot in range(self.n_slots):
            at.purity += clipped_purity(at.weight, self.sums[node, slot], at.low, at.high)
        at.a_wide_bit = A_BIT * max(at.squares - at.purity, 0) / at.weight

    def appraise_children(self, node: Py_ssize_t) -> cython.void:
        """Their purities and bounds, as in tree/monotone.py, and the cost of the split."""
        at: cython.pointer[Vertex] = self.nodes + node
        left: cython.pointer[Vertex] = self.nodes + at.left
        right: cython.pointer[Vertex] = self.nodes + at.right
        column: Py_ssize_t = at.cut.column
        left.low = right.low = at.low
        left.high = right.high = at.high
        direction: Py_ssize_t = self.finder.directions[column]
        if direction and self.sides[node, 0] >> 1 & 1 == 0:  # or it only parts the blanks
            first: double = self.answer(at.left, 0)
            second: double = self.answer(at.right, 0)
            middle: double = (first + second) / 2
            if direction * (second - first) < 0:
                middle = self.answer(node, 0)
            if direction > 0:
                left.high = right.low = middle
            else:
                left.low = right.high = middle
        self.appraise(at.left)
        self.appraise(at.right)
        at.a_bit = self.a_bit * max(at.squares - left.purity - right.purity, 0) / at.weight
        at.cost = self.price + (at.cut.bits + self.more_bits) * at.a_bit
        at.cost += max(at.cut.bits - NARROW_BITS, 0) * at.a_wide_bit

    def recount(self, root: Py_ssize_t) -> cython.void:
        """Works out a tree's figures, once its leaves have their rows."""
        i: Py_ssize_t
        slot: Py_ssize_t
        n: Py_ssize_t = self.list_below(root)
        for i in range(n - 1, -1, -1):
            node: Py_ssize_t = self.listed[i]
            at: cython.pointer[Vertex] = self.nodes + node
            if at.left < 0:
                self.tally(node)
                continue
            left: cython.pointer[Vertex] = self.nodes + at.left
            right: cython.pointer[Vertex] = self.nodes + at.right
            at.weight, at.real = left.weight + right.weight, left.real + right.real
            at.squares, at.key = left.squares + right.squares, left.key + right.key
            for slot in range(self.n_slots):
                self.sums[node, slot] = self.sums[at.left, slot] + self.sums[at.right, slot]
            at.cut.bits = bits_of(self, node)
        self.appraise(root)
        for i in range(n):
            if self.nodes[self.listed[i]].left >= 0:
                self.appraise_children(self.listed[i])

    def settle(self, root: Py_ssize_t) -> cython.void:
        """Sends a root's rows down its tree again."""
        self.listed[0] = root
        i: Py_ssize_t = 0
        n: Py_ssize_t = 1
        while i < n:
            at: cython.pointer[Vertex] = self.nodes + self.listed[i]
            if at.left < 0:
                i += 1
            elif self.divide(self.listed[i]):
                self.listed[n], self.listed[n + 1] = at.left, at.right
                i, n = i + 1, n + 2
        self.recount(root)

    def present(self, node: Py_ssize_t) -> cython.void:
        """Gives the finder a node's rows. Only the classes that are there get a slot."""
        i: Py_ssize_t
        at: cython.pointer[Vertex] = self.nodes + node
        width: Py_ssize_t = 0
        for i in range(self.n_slots):
            self.renumbered[i] = 2 + width
            width += self.sums[node, i] > 0
        entries: cython.pointer[Entry] = self.finder.entries
        for i in range(at.stop - at.start):
            row: int32_t = self.index[at.start + i]
            entries[i] = Entry(
                weight=self.weights[row],
                real=self.reals[row],
                amount=self.amounts[row],
                row=row,
                slot=self.renumbered[self.slots[row]],
            )
        self.finder.n_entries, self.finder.width = at.stop - at.start, max(width, 1)
        self.finder.routing, self.finder.low, self.finder.high = False, at.low, at.high
        self.finder.tolerance, self.finder.squares = TIE * at.squares, at.squares
        self.finder.a_bit, self.finder.a_bit_of_rest = 0, self.a_bit / at.weight
        self.finder.a_wide_bit = at.a_wide_bit
        self.finder.begin()

    def try_column(self, node: Py_ssize_t, column: Py_ssize_t) -> cython.bint:
        """Makes a column's best cut of the finder's rows the node's, if it scores more than that.

        False if the column does not vary there.
        """
        varies: cython.bint = self.finder.improve(
            column, cython.address(self.nodes[node].cut), cython.address(self.sides[node, 0])
        )
        self.work += self.finder.n_entries + (self.finder.n_present + 8) * (self.finder.width + 2)
        return varies

    def split(self, node: Py_ssize_t) -> cython.bint:
        """Makes a leaf's proposal its split, unless that would leave too few rows on a side."""
        at: cython.pointer[Vertex] = self.nodes + node
        at.left, at.right = self.new(), self.new()
        if not self.divide(node):
            self.recount(node)
            return False
        self.tally(at.left)
        self.tally(at.right)
        self.appraise_children(node)
        return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bits_of(arena: Arena, node: Py_ssize_t) -> double:
    """What it takes to say which of its column's cuts a split is."""
    i: Py_ssize_t
    at: cython.pointer[Vertex] = arena.nodes + node
    column: Py_ssize_t = at.cut.column
    if arena.finder.ordered[column]:
        return arena.finder.column_bits[column]
    n_codes: Py_ssize_t = arena.finder.n_codes[column]
    seen: cython.pointer[int32_t] = cython.address(arena.finder.order[0])
    memset(seen, 0, 4 * n_codes)
    for i in range(at.start, at.stop):
        seen[arena.finder.codes[column, arena.index[i]]] = 1
    n: Py_ssize_t = -1
    for i in range(n_codes):
        n += seen[i]
    return n
