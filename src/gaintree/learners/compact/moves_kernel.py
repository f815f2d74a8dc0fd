"""The steps of the search: grow, prune, refit, and start again from another split."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.arena_kernel import Arena, Vertex
from cython.cimports.gaintree.learners.compact.cuts_kernel import Cut, Entry, is_right
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint64_t
from cython.cimports.libc.string import memcpy

from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)
REMEMBERED = cython.declare(Py_ssize_t, 2**14)


@cython.final
@cython.cclass
class Mover:
    arena: Arena
    known_keys: uint64_t[::1]
    known_columns: Py_ssize_t[::1]
    open: Py_ssize_t[::1]
    pending: Py_ssize_t[:, ::1]
    dropped: int32_t[::1]
    ends: int32_t[:, ::1]
    columns: Py_ssize_t[::1]

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.known_keys = np.zeros(REMEMBERED, np.uint64)
        self.known_columns = np.zeros(REMEMBERED, np.intp)
        self.open = np.zeros(arena.free.shape[0], np.intp)
        self.pending = np.zeros((arena.free.shape[0], 3), np.intp)
        self.dropped = np.zeros(arena.finder.codes.shape[1], np.int32)
        self.ends = np.zeros((2, self.dropped.shape[0]), np.int32)
        self.columns = np.arange(arena.n_columns)

    def grow(self, root: Py_ssize_t, n_leaves: Py_ssize_t, least: double) -> None:
        """Splits the leaf that gains most, up to `n_leaves`, while it gains `least` of its cost."""
        i: Py_ssize_t
        nodes: cython.pointer[Vertex] = self.arena.nodes
        n: Py_ssize_t = 0
        with cython.nogil:
            for i in range(self.arena.list_below(root)):
                self.open[n] = self.arena.listed[i]
                n += nodes[self.arena.listed[i]].left < 0
            if n < n_leaves:
                for i in range(n):
                    self.propose(self.open[i])
            while n < n_leaves:
                best: Py_ssize_t = -1
                most: double = least * self.arena.price
                for i in range(n):
                    gain: double = nodes[self.open[i]].cut.score - nodes[self.open[i]].purity
                    if gain > most + TIE * nodes[self.open[i]].squares:
                        best, most = i, gain
                if best < 0:
                    break
                node: Py_ssize_t = self.open[best]
                self.arena.split(node)
                self.open[best], self.open[n] = nodes[node].left, nodes[node].right
                n += 1
                if n < n_leaves:
                    self.propose(nodes[node].left)
                    self.propose(nodes[node].right)

    def prune(self, root: Py_ssize_t, n_leaves: Py_ssize_t) -> None:
        """Cuts a tree back to its subtree of least loss, of at most `n_leaves`."""
        i: Py_ssize_t
        a: Py_ssize_t
        b: Py_ssize_t
        nodes: cython.pointer[Vertex] = self.arena.nodes
        listed: Py_ssize_t[::1] = self.arena.listed
        n: Py_ssize_t = self.arena.list_below(root)
        room: Py_ssize_t = 0
        for i in range(n - 1, -1, -1):
            at: cython.pointer[Vertex] = nodes + listed[i]
            at.n_leaves = 1
            if at.left >= 0:
                at.n_leaves = min(nodes[at.left].n_leaves + nodes[at.right].n_leaves, n_leaves)
            self.open[listed[i]] = room
            room += at.n_leaves
        # For each node and each number of leaves less one: the best purity, and the left's share.
        best: double[::1] = np.full(room, -np.inf)
        on_left: Py_ssize_t[::1] = np.zeros(room, np.intp)
        with cython.nogil:
            for i in range(n - 1, -1, -1):
                at = nodes + listed[i]
                own: Py_ssize_t = self.open[listed[i]]
                if at.left < 0 or not at.fixed:
                    best[own] = at.purity
                if at.left < 0:
                    continue
                left: Py_ssize_t = self.open[at.left]
                right: Py_ssize_t = self.open[at.right]
                for a in range(nodes[at.left].n_leaves):
                    for b in range(min(nodes[at.right].n_leaves, at.n_leaves - a - 1)):
                        purity: double = best[left + a] + best[right + b] - at.cost
                        if purity > best[own + a + b + 1]:
                            best[own + a + b + 1], on_left[own + a + b + 1] = purity, a
            own = self.open[root]
            b = 0
            for a in range(nodes[root].n_leaves):
                if best[own + a] > best[own + b] + TIE * nodes[root].squares:
                    b = a
            self.pending[0, 0], self.pending[0, 1] = root, b
            n = 1
            while n:
                n -= 1
                at, b = nodes + self.pending[n, 0], self.pending[n, 1]
                if b:
                    a = on_left[self.open[self.pending[n, 0]] + b]
                    self.pending[n, 0], self.pending[n, 1] = at.left, a
                    self.pending[n + 1, 0], self.pending[n + 1, 1] = at.right, b - 1 - a
                    n += 2
                elif at.left >= 0:
                    self.arena.release(at.left)
                    self.arena.release(at.right)
                    at.left = at.right = -1

    def refit(self, root: Py_ssize_t) -> None:
        """Gives each node, from the top, the split that best sorts its rows between its subtrees."""
        nodes: cython.pointer[Vertex] = self.arena.nodes
        self.open[0] = root
        i: Py_ssize_t = 0
        n: Py_ssize_t = 1
        with cython.nogil:
            while i < n:
                node: Py_ssize_t = self.open[i]
                at: cython.pointer[Vertex] = nodes + node
                if at.left < 0:
                    i += 1
                    continue
                if at.fixed:
                    pass
                elif nodes[at.left].left < 0 and nodes[at.right].left < 0:
                    self.arena.tally(node)
                    self.arena.appraise(node)
                    before: Cut = at.cut
                    self.propose(node)
                    if at.cut.column < 0:
                        at.cut = before
                else:
                    self.reroute(node)
                if self.arena.divide(node):
                    self.open[n], self.open[n + 1] = at.left, at.right
                    i, n = i + 1, n + 2
            self.arena.recount(root)

    def stumps(self, node: Py_ssize_t, most: Py_ssize_t) -> list:
        """Trees of one split over a node's rows: the best of each of the best few columns."""
        column: Py_ssize_t
        arena: Arena = self.arena
        scores = []
        stump: Py_ssize_t = self.bare(node)
        arena.present(node)
        for column in range(arena.n_columns):
            scores.append(self.cut_of(stump, column))
        arena.release(stump)
        stumps = []
        for column in np.argsort(np.negative(scores), kind="stable")[:most]:
            if scores[column] > -INFINITY:
                stumps.append(self.bare(node))
                self.cut_of(stumps[len(stumps) - 1], column)
        return stumps

    def lifted(self, node: Py_ssize_t, lower: Py_ssize_t) -> int:
        """A leaf over a node's rows that proposes the split of a node below."""
        stump: Py_ssize_t = self.bare(node)
        self.arena.nodes[stump].cut = self.arena.nodes[lower].cut
        self.arena.sides[stump, :] = self.arena.sides[lower, :]
        return stump

    def plant(self, stump: Py_ssize_t) -> None:
        self.arena.split(stump)

    def random_tree(self, seed: uint64_t, taken: int32_t[::1], tries: Py_ssize_t) -> int:
        """Grows an extremely randomised tree on some rows, until its leaves are pure."""
        i: Py_ssize_t
        arena: Arena = self.arena
        root: Py_ssize_t = arena.new()
        arena.index[: taken.shape[0]] = taken
        arena.nodes[root].stop = taken.shape[0]
        arena.finder.random, arena.finder.at_random = seed, True
        n: Py_ssize_t = 1
        self.open[0] = root
        with cython.nogil:
            arena.recount(root)
            while n:
                n -= 1
                node: Py_ssize_t = self.open[n]
                at: cython.pointer[Vertex] = arena.nodes + node
                if (
                    at.squares - at.purity <= TIE * at.squares
                    or at.real < 2 * arena.finder.min_rows
                ):
                    continue
                arena.present(node)
                at.cut.score = -INFINITY
                tried: Py_ssize_t = 0
                for i in range(arena.n_columns):
                    pick: Py_ssize_t = i + arena.finder.below(arena.n_columns - i)
                    self.columns[i], self.columns[pick] = self.columns[pick], self.columns[i]
                    tried += arena.finder.improve(
                        self.columns[i],
                        cython.address(at.cut),
                        cython.address(arena.sides[node, 0]),
                    )
                    if tried >= tries and at.cut.score > -INFINITY:
                        break
                if at.cut.score > -INFINITY:
                    arena.split(node)
                    self.open[n], self.open[n + 1] = at.left, at.right
                    n += 2
        return root

    def answers(self, root: Py_ssize_t) -> np.ndarray:
        """A tree's answer in each slot, for every row, whichever rows it was grown on."""
        i: Py_ssize_t
        slot: Py_ssize_t
        result = np.empty((self.dropped.shape[0], self.arena.n_slots))
        out: double[:, ::1] = result
        with cython.nogil:
            for i in range(out.shape[0]):
                self.dropped[i] = i
            self.drop(root, out.shape[0], cython.address(self.ends[0, 0]))
            for i in range(out.shape[0]):
                leaf: Py_ssize_t = self.ends[0, i]
                share: double = 1 / self.arena.nodes[leaf].weight
                for slot in range(out.shape[1]):
                    out[i, slot] = self.arena.sums[leaf, slot] * share
        return result

    @cython.cfunc
    def bare(self, node: Py_ssize_t) -> Py_ssize_t:
        leaf: Py_ssize_t = self.arena.new()
        self.arena.move(node, leaf)
        self.arena.nodes[leaf].left = self.arena.nodes[leaf].right = -1
        return leaf

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cut_of(self, node: Py_ssize_t, column: Py_ssize_t) -> double:
        """Makes one column's best cut of the finder's rows the node's."""
        cut: cython.pointer[Cut] = cython.address(self.arena.nodes[node].cut)
        cut.score = -INFINITY
        self.try_column(node, column)
        return cut.score

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_column(self, node: Py_ssize_t, column: Py_ssize_t) -> cython.void:
        self.arena.finder.improve(
            column,
            cython.address(self.arena.nodes[node].cut),
            cython.address(self.arena.sides[node, 0]),
        )
        self.arena.work += (
            self.arena.finder.n_entries
            + self.arena.finder.n_present * (self.arena.finder.width + 2)
            + 30
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def propose(self, node: Py_ssize_t) -> cython.void:
        """Finds a leaf's best split. Trials meet the same rows often, so its column is remembered."""
        column: Py_ssize_t
        at: cython.pointer[Vertex] = self.arena.nodes + node
        at.cut.column, at.cut.score = -1, -INFINITY
        if at.depth >= self.arena.max_depth or at.real < 2 * self.arena.finder.min_rows:
            return
        if at.squares - at.purity <= max(TIE * at.squares, self.arena.price / 2):
            return
        self.arena.present(node)
        place: Py_ssize_t = at.key % REMEMBERED
        if self.known_keys[place] != at.key or self.arena.finder.monotone:
            for column in range(self.arena.n_columns):
                self.try_column(node, column)
            self.known_keys[place], self.known_columns[place] = at.key, at.cut.column
        elif self.known_columns[place] >= 0:
            self.try_column(node, self.known_columns[place])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def drop(
        self, root: Py_ssize_t, n_rows: Py_ssize_t, ends: cython.pointer[int32_t]
    ) -> cython.void:
        """Notes the leaf that each of the first rows of `dropped` reaches."""
        i: Py_ssize_t
        rows: cython.pointer[int32_t] = cython.address(self.dropped[0])
        self.pending[0, 0], self.pending[0, 1], self.pending[0, 2] = root, 0, n_rows
        n: Py_ssize_t = 1
        while n:
            n -= 1
            node: Py_ssize_t = self.pending[n, 0]
            start: Py_ssize_t = self.pending[n, 1]
            stop: Py_ssize_t = self.pending[n, 2]
            at: cython.pointer[Vertex] = self.arena.nodes + node
            if at.left < 0 or start == stop:
                for i in range(start, stop):
                    ends[rows[i]] = node
                continue
            middle: Py_ssize_t = start + self.arena.partition(node, rows + start, stop - start)
            self.pending[n, 0], self.pending[n, 2] = at.left, middle
            self.pending[n + 1, 0], self.pending[n + 1, 1], self.pending[n + 1, 2] = (
                at.right,
                middle,
                stop,
            )
            n += 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reroute(self, node: Py_ssize_t) -> cython.void:
        """A row's amount is the error that it saves by going right, with the leaves' answers held."""
        i: Py_ssize_t
        slot: Py_ssize_t
        column: Py_ssize_t
        at: cython.pointer[Vertex] = self.arena.nodes + node
        n: Py_ssize_t = at.stop - at.start
        rows: cython.pointer[int32_t] = cython.address(self.arena.index[0]) + at.start
        for i in range(2):
            memcpy(cython.address(self.dropped[0]), rows, 4 * n)
            self.drop(at.right if i else at.left, n, cython.address(self.ends[i, 0]))
        # A leaf's `cost` is free to hold the sum of its answers' squares.
        for i in range(self.arena.list_below(node)):
            leaf: Py_ssize_t = self.arena.listed[i]
            if self.arena.nodes[leaf].left < 0:
                self.arena.nodes[leaf].cost = 0
                for slot in range(self.arena.n_slots):
                    answer: double = self.arena.answer(leaf, slot)
                    self.arena.nodes[leaf].cost = self.arena.nodes[leaf].cost + answer * answer
        now: double = 0
        for i in range(n):
            row: int32_t = rows[i]
            left: Py_ssize_t = self.ends[0, row]
            right: Py_ssize_t = self.ends[1, row]
            slot = self.arena.slots[row]
            saved: double = 2 * self.arena.amounts[row] * (
                self.arena.answer(right, slot) - self.arena.answer(left, slot)
            ) - self.arena.weights[row] * (
                self.arena.nodes[right].cost - self.arena.nodes[left].cost
            )
            self.arena.finder.entries[i] = Entry(
                weight=self.arena.weights[row],
                real=self.arena.reals[row],
                amount=saved,
                row=row,
                slot=2,
            )
            now += saved * is_right(
                cython.address(self.arena.sides[node, 0]),
                self.arena.finder.codes[at.cut.column, row],
            )
        self.arena.work += 4 * n
        a_bit: double = (at.cost - self.arena.price) / (at.cut.bits + self.arena.more_bits + 1e-9)
        self.arena.finder.n_entries, self.arena.finder.width = n, 1
        self.arena.finder.routing, self.arena.finder.tolerance = True, TIE * at.squares
        self.arena.finder.a_bit, self.arena.finder.a_bit_of_rest = a_bit, 0
        self.arena.finder.begin()
        at.cut.score, at.cut.swapped = now - a_bit * at.cut.bits, False
        for column in range(self.arena.n_columns):
            self.try_column(node, column)
        if at.cut.swapped:
            at.left, at.right = at.right, at.left
