"""Tree alternating optimisation: improves one split at a time, with the rest of the tree held."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.arena_kernel import Arena, Vertex
from cython.cimports.gaintree.learners.compact.cuts_kernel import NARROW_BITS, Cut, Entry, is_right
from cython.cimports.gaintree.learners.compact.resize_kernel import Resizer
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcpy

from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)


@cython.final
@cython.cclass
class Refitter:
    resizer: Resizer
    arena: Arena
    open: Py_ssize_t[::1]
    dropped: int32_t[::1]
    ends: int32_t[:, ::1]  # the leaf that each row would reach on the left, and on the right
    answers: double[:, ::1]
    lengths: double[::1]  # the sum of the squares of each leaf's answers

    def __init__(self, resizer: Resizer) -> None:
        self.resizer, self.arena = resizer, resizer.arena
        self.open = np.zeros(self.arena.free.shape[0], np.intp)
        self.answers = np.zeros(np.shape(self.arena.sums))
        self.lengths = np.zeros(self.arena.free.shape[0])
        self.dropped = np.zeros(self.arena.index.shape[0], np.int32)
        self.ends = np.zeros((2, self.dropped.shape[0]), np.int32)

    def refit(self, root: Py_ssize_t) -> None:
        """From the top, gives each node the split that best sorts its rows between its subtrees."""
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
                if not at.fixed and nodes[at.left].left < 0 and nodes[at.right].left < 0:
                    self.split_afresh(node)
                elif not at.fixed:
                    self.reroute(node)
                if self.arena.divide(node):
                    self.open[n], self.open[n + 1] = at.left, at.right
                    i, n = i + 1, n + 2
            self.arena.recount(root)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def split_afresh(self, node: Py_ssize_t) -> cython.void:
        """Above two leaves, the best split can be found without holding their answers."""
        before: Cut = self.arena.nodes[node].cut
        self.arena.tally(node)
        self.arena.appraise(node)
        self.resizer.propose(node)
        if self.arena.nodes[node].cut.column < 0:
            self.arena.nodes[node].cut = before

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reroute(self, node: Py_ssize_t) -> cython.void:
        """A row's amount is the squared error that it saves by going right."""
        i: Py_ssize_t
        slot: Py_ssize_t
        at: cython.pointer[Vertex] = self.arena.nodes + node
        n: Py_ssize_t = at.stop - at.start
        rows: cython.pointer[int32_t] = cython.address(self.arena.index[0]) + at.start
        dropped: cython.pointer[int32_t] = cython.address(self.dropped[0])
        for i in range(2):
            memcpy(dropped, rows, 4 * n)
            self.arena.drop(at.right if i else at.left, dropped, n, cython.address(self.ends[i, 0]))
        for i in range(self.arena.list_below(node)):
            leaf: Py_ssize_t = self.arena.listed[i]
            length: double = 0
            for slot in range(self.arena.n_slots):
                answer: double = self.arena.answer(leaf, slot)
                self.answers[leaf, slot] = answer
                length += answer * answer
            self.lengths[leaf] = length
        now: double = 0
        for i in range(n):
            row: int32_t = rows[i]
            left: Py_ssize_t = self.ends[0, row]
            right: Py_ssize_t = self.ends[1, row]
            weight: double = self.arena.weights[row]
            slot = self.arena.slots[row]
            saved: double = self.answers[right, slot] - self.answers[left, slot]
            saved *= 2 * self.arena.amounts[row]
            saved -= weight * (self.lengths[right] - self.lengths[left])
            self.arena.finder.entries[i] = Entry(
                weight=weight, real=self.arena.reals[row], amount=saved, row=row, slot=2
            )
            code: Py_ssize_t = self.arena.finder.codes[at.cut.column, row]
            now += saved * is_right(cython.address(self.arena.sides[node, 0]), code)
        self.arena.work = self.arena.work + 4 * n
        self.arena.finder.n_entries, self.arena.finder.width = n, 1
        self.arena.finder.routing, self.arena.finder.tolerance = True, TIE * at.squares
        self.arena.finder.a_bit, self.arena.finder.a_bit_of_rest = at.a_bit, 0
        self.arena.finder.a_wide_bit = at.a_wide_bit
        self.arena.finder.begin()
        at.cut.score, at.cut.swapped = now - at.a_bit * at.cut.bits, False
        at.cut.score -= max(at.cut.bits - NARROW_BITS, 0) * at.a_wide_bit
        for i in range(self.arena.n_columns):
            self.arena.try_column(node, i)
        if at.cut.swapped:
            at.left, at.right = at.right, at.left
