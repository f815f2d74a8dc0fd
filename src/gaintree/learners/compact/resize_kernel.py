"""Grows and prunes the trees of the search, and starts them again from other splits."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.arena_kernel import Arena, Vertex
from cython.cimports.libc.math import INFINITY

from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)
REMEMBERED = cython.declare(Py_ssize_t, 2**14)


class Resizer:
    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.known_keys = np.zeros(REMEMBERED, np.uint64)
        self.known_columns = np.zeros(REMEMBERED, np.intp)
        self.open = np.zeros(arena.free.shape[0], np.intp)

    def grow(self, root: Py_ssize_t, n_leaves: Py_ssize_t) -> None:
        """Splits the leaf that gains most, up to `n_leaves`, while it gains more than the price."""
        i: Py_ssize_t
        nodes: cython.pointer[Vertex] = self.arena.nodes
        n: Py_ssize_t = 0
        with cython.nogil:
            for i in range(self.arena.list_below(root)):
                self.open[n] = self.arena.listed[i]
                n += nodes[self.open[n]].left < 0
            for i in range(n if n < n_leaves else 0):
                self.propose(self.open[i])
            while n < n_leaves:
                best: Py_ssize_t = -1
                most: double = self.arena.price
                for i in range(n):
                    gain: double = nodes[self.open[i]].cut.score - nodes[self.open[i]].purity
                    if gain > most + TIE * nodes[self.open[i]].squares:
                        best, most = i, gain
                if best < 0:
                    break
                node: Py_ssize_t = self.open[best]
                if not self.arena.split(node):
                    nodes[node].cut.score = -INFINITY
                    continue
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
        # From a node's place in `open`, by the splits kept: the best purity, and those on the left.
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
            own, b = self.open[root], 0
            for a in range(nodes[root].n_leaves):
                if best[own + a] > best[own + b] + TIE * nodes[root].squares:
                    b = a
            self.keep(root, b, cython.address(on_left[0]))

    def stumps(self, node: Py_ssize_t, most: Py_ssize_t) -> list:
        """Leaves over a node's rows, which propose the best cut of each of the best few columns."""
        column: Py_ssize_t
        stump: Py_ssize_t = self.bare(node)
        scores: double[::1] = np.empty(self.arena.n_columns)
        with cython.nogil:
            self.arena.present(node)
            for column in range(self.arena.n_columns):
                scores[column] = self.cut_of(stump, column)
            self.arena.release(stump)
        stumps = []
        for column in np.argsort(np.negative(scores), kind="stable")[:most]:
            if scores[column] > -INFINITY:
                stumps.append(stump := self.bare(node))
                self.cut_of(stump, column)
        return stumps

    def lifted(self, node: Py_ssize_t, lower: Py_ssize_t) -> int:
        """A leaf over a node's rows that proposes the split of a node below."""
        stump: Py_ssize_t = self.bare(node)
        self.arena.nodes[stump].cut = self.arena.nodes[lower].cut
        self.arena.sides[stump, :] = self.arena.sides[lower, :]
        return stump

    def complete(self, stump: Py_ssize_t, n_leaves: Py_ssize_t) -> None:
        """Makes a leaf's proposal its split, and grows on from there."""
        self.arena.split(stump)
        self.grow(stump, n_leaves)

    def bare(self, node: Py_ssize_t) -> Py_ssize_t:
        leaf: Py_ssize_t = self.arena.new()
        self.arena.move(node, leaf)
        self.arena.nodes[leaf].left = self.arena.nodes[leaf].right = -1
        return leaf

    def cut_of(self, node: Py_ssize_t, column: Py_ssize_t) -> double:
        """Makes one column's best cut of the finder's rows the node's, and returns its score."""
        self.arena.nodes[node].cut.score = -INFINITY
        self.arena.try_column(node, column)
        return self.arena.nodes[node].cut.score

    def propose(self, node: Py_ssize_t) -> cython.void:
        """Finds a leaf's best split. Trials often meet the same rows, so its column is kept."""
        column: Py_ssize_t
        at: cython.pointer[Vertex] = self.arena.nodes + node
        at.cut.column, at.cut.score = -1, -INFINITY
        if at.depth >= self.arena.max_depth or at.real < 2 * self.arena.finder.min_rows:
            return
        if at.squares - at.purity <= max(TIE * at.squares, self.arena.price):
            return
        self.arena.present(node)
        place: Py_ssize_t = at.key % REMEMBERED
        if self.known_keys[place] != at.key or self.arena.finder.monotone:
            for column in range(self.arena.n_columns):
                self.arena.try_column(node, column)
            self.known_keys[place], self.known_columns[place] = at.key, at.cut.column
        elif self.known_columns[place] >= 0:
            self.arena.try_column(node, self.known_columns[place])

    def keep(
        self, root: Py_ssize_t, splits: Py_ssize_t, on_left: cython.pointer[Py_ssize_t]
    ) -> cython.void:
        """Leaves so many splits in a tree, shared out among its subtrees as `prune` found best."""
        self.arena.pending[0, 0], self.arena.pending[0, 1] = root, splits
        n: Py_ssize_t = 1
        while n:
            n -= 1
            node: Py_ssize_t = self.arena.pending[n, 0]
            at: cython.pointer[Vertex] = self.arena.nodes + node
            splits = self.arena.pending[n, 1]
            if splits:
                left: Py_ssize_t = on_left[self.open[node] + splits]
                self.arena.pending[n, 0], self.arena.pending[n, 1] = at.left, left
                self.arena.pending[n + 1, 0] = at.right
                self.arena.pending[n + 1, 1] = splits - 1 - left
                n += 2
            elif at.left >= 0:
                self.arena.release(at.left)
                self.arena.release(at.right)
                at.left = at.right = -1
