"""A local search for the tree of least squared error at its size.

Polishing refits each split with its subtrees held (tree alternating optimisation), grows past the
size and prunes back. Then each node in turn tries other splits as its root, each completed
greedily to the same number of leaves, which is lookahead by rollout.
"""

from typing import NamedTuple

from gaintree.learners.compact.arena_kernel import Arena
from gaintree.learners.compact.moves_kernel import Mover
from gaintree.learners.compact.rows import SearchRows
from gaintree.tree.evidence import TIE

ROOTS = 3  # a node tries so many of its best columns, and so many of the splits just below it
FINALISTS = 2  # of those, so many are polished
ROUNDS = 2
OVERGROWTH = 1.5
LEAST = 0.5
LOOK_COST = 8


class Costs(NamedTuple):
    """What a split must take off the squared error."""

    price: float = 0.0
    a_bit: float = 0.0  # for each bit that it takes to state, times the variance that it leaves
    column_bits: float = 0.0


class TreeSearch:
    def __init__(
        self, rows: SearchRows, costs: Costs, most_leaves: int, min_rows: float, max_depth: int
    ) -> None:
        room = 2 * int(OVERGROWTH * most_leaves + 2) * (2 * ROOTS + 3)
        self.arena = Arena(rows, min_rows, max_depth, room)
        self.arena.price, self.arena.a_local_bit, self.arena.more_bits = costs
        self.mover = Mover(self.arena)

    def improve(self, root: int, most_leaves: int, work: float) -> None:
        """`work` bounds the cells that lookahead reads, so that time does not change the tree."""
        arena = self.arena
        self.mover.grow(root, int(OVERGROWTH * most_leaves) + 1, LEAST)
        self.mover.prune(root, most_leaves)
        if not work:
            return self._polish(root, most_leaves, 1)
        self._polish(root, most_leaves)
        stop, pending = arena.work + work, [root]
        arena.resume(root)
        for node in pending:
            if arena.work >= stop:
                break
            if arena.n_leaves(node) > 2 and not arena.is_fixed(node):
                self._try_roots(node)
            pending += arena.children(node)
        if len(pending) > 1:
            self._polish(root, most_leaves)

    def _try_roots(self, node: int) -> None:
        arena, mover = self.arena, self.mover
        size, below = arena.n_leaves(node), list(arena.children(node))
        for each in below:
            below += arena.children(each)
        inner = [each for each in below if arena.children(each)][:ROOTS]
        trials = mover.stumps(node, ROOTS) + [mover.lifted(node, each) for each in inner]
        for trial in trials:
            mover.plant(trial)
            mover.grow(trial, size, LEAST)
            mover.prune(trial, size)
        trials.sort(key=arena.loss)
        for trial in trials[:FINALISTS]:
            self._polish(trial, size)
        trials.sort(key=arena.loss)
        if trials and arena.loss(trials[0]) < arena.loss(node) * (1 - TIE):
            arena.adopt(node, trials.pop(0))
        for trial in trials:
            arena.discard(trial)
        arena.resume(node)

    def _polish(self, root: int, most_leaves: int, rounds=None) -> None:
        arena, mover = self.arena, self.mover
        for _ in range(rounds or ROUNDS):
            trial = arena.copy(root)
            mover.refit(trial)
            mover.grow(trial, int(OVERGROWTH * min(arena.n_leaves(trial), most_leaves)) + 1, LEAST)
            mover.prune(trial, most_leaves)
            if arena.loss(trial) >= arena.loss(root) * (1 - TIE):
                arena.discard(trial)
                return
            arena.adopt(root, trial)
