"""Grows extremely randomised trees, one at a time, and adds up their answers."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.arena_kernel import Arena, Vertex
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint8_t, uint64_t

from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)


@cython.final
@cython.cclass
class RandomTrees:
    arena: Arena
    tries: Py_ssize_t
    columns: Py_ssize_t[::1]
    open: Py_ssize_t[::1]
    dropped: int32_t[::1]
    ends: int32_t[::1]

    def __init__(self, arena: Arena, columns: Py_ssize_t[::1], tries: Py_ssize_t) -> None:
        """A node tries so many of `columns` that vary in it, each with one random threshold."""
        self.arena, self.tries = arena, tries
        self.columns = columns
        self.open = np.zeros(arena.free.shape[0], np.intp)
        self.dropped = np.zeros(arena.index.shape[0], np.int32)
        self.ends = np.zeros(arena.index.shape[0], np.int32)
        arena.finder.at_random = True

    def grow(self, seed: uint64_t, taken: int32_t[::1]) -> int:
        """The root of a tree on these rows, whose leaves are pure."""
        root: Py_ssize_t = self.arena.new()
        self.arena.index[: taken.shape[0]] = taken
        self.arena.nodes[root].stop = taken.shape[0]
        self.arena.finder.random = seed
        self.open[0] = root
        n: Py_ssize_t = 1
        with cython.nogil:
            self.arena.recount(root)
            while n:
                n -= 1
                at: cython.pointer[Vertex] = self.arena.nodes + self.open[n]
                mixed: cython.bint = at.squares - at.purity > TIE * at.squares
                if mixed and self.choose(self.open[n]) and self.arena.split(self.open[n]):
                    self.open[n], self.open[n + 1] = at.left, at.right
                    n += 2
        return root

    def vote(
        self, root: Py_ssize_t, voters: cython.const[uint8_t][::1], votes: double[:, ::1]
    ) -> None:
        """Adds a tree's answer for each row that `voters` marks, and discards the tree."""
        i: Py_ssize_t
        slot: Py_ssize_t
        n: Py_ssize_t = 0
        with cython.nogil:
            for i in range(voters.shape[0]):
                self.dropped[n] = i
                n += voters[i]
            self.arena.drop(root, cython.address(self.dropped[0]), n, cython.address(self.ends[0]))
            for i in range(n):
                row: int32_t = self.dropped[i]
                share: double = 1 / self.arena.nodes[self.ends[row]].weight
                for slot in range(votes.shape[1]):
                    votes[row, slot] += self.arena.sums[self.ends[row], slot] * share
            self.arena.release(root)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose(self, node: Py_ssize_t) -> cython.bint:
        """Whether the leaf now has a proposal."""
        i: Py_ssize_t
        at: cython.pointer[Vertex] = self.arena.nodes + node
        self.arena.present(node)
        at.cut.score = -INFINITY
        tried: Py_ssize_t = 0
        for i in range(self.columns.shape[0]):
            pick: Py_ssize_t = i + self.arena.finder.below(self.columns.shape[0] - i)
            self.columns[i], self.columns[pick] = self.columns[pick], self.columns[i]
            tried += self.arena.try_column(node, self.columns[i])
            if tried >= min(self.tries, at.real) and at.cut.score > -INFINITY:
                break
        return at.cut.score > -INFINITY
