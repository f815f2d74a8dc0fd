"""A local search for the tree of least squared error at its size.

Polishing refits each split with its subtrees held (tree alternating optimisation), grows past the
size and prunes back. Then each node in turn tries other splits as its root, each completed
greedily to the same number of leaves, which is lookahead by rollout.
"""

from typing import NamedTuple

from gaintree.learners.compact import tuning
from gaintree.learners.compact.arena_kernel import Arena
from gaintree.learners.compact.refit_kernel import Refitter
from gaintree.learners.compact.resize_kernel import Resizer
from gaintree.learners.compact.rows import SearchRows
from gaintree.tree.evidence import TIE


class SplitCost(NamedTuple):
    """What a split must take off the squared error: price + (its bits + more_bits) × a_bit."""

    price: float
    a_bit: float = 0.0  # in units of the variance that the split leaves
    more_bits: float = 0.0


class TreeSearch:
    def __init__(
        self, rows: SearchRows, cost: SplitCost, most_leaves: int, min_rows: float, max_depth: int
    ) -> None:
        # The tree, a node's trials, and the copy that is being polished.
        room = 2 * _overgrown(most_leaves) * (2 * tuning.ROOTS + 2)
        self.arena, self.most_leaves = Arena(rows, min_rows, max_depth, room), most_leaves
        self.arena.price, self.arena.a_bit, self.arena.more_bits = cost
        self.resizer = Resizer(self.arena)
        self.refitter = Refitter(self.resizer)

    def improve(self, root: int, work: float) -> None:
        """`work` bounds the cells that lookahead reads, so that time does not change the tree."""
        arena, most = self.arena, self.most_leaves
        self.resizer.grow(root, _overgrown(most))
        self.resizer.prune(root, most)
        self._polish(root, most, tuning.ROUNDS if work else 1)
        stop, pending = arena.work + work, [root]
        if not work:
            return
        arena.resume(root)
        for node in pending:
            if arena.work < stop and arena.n_leaves(node) > 2 and not arena.is_fixed(node):
                self._try_roots(node)
            pending += arena.children(node)
        self._polish(root, most, tuning.ROUNDS)

    def _try_roots(self, node: int) -> None:
        arena, resizer = self.arena, self.resizer
        size, below = arena.n_leaves(node), list(arena.children(node))
        for each in below:
            below += arena.children(each)
        inner = [each for each in below if arena.children(each)][: tuning.ROOTS]
        trials = resizer.stumps(node, tuning.ROOTS) + [resizer.lifted(node, each) for each in inner]
        for trial in trials:
            resizer.complete(trial, size)
            resizer.prune(trial, size)
        trials.sort(key=arena.loss)
        for trial in trials[: tuning.ROUNDS]:
            self._polish(trial, size, tuning.ROUNDS)
        trials.sort(key=arena.loss)
        if trials and self._is_better(trials[0], node):
            arena.adopt(node, trials.pop(0))
        for trial in trials:
            arena.discard(trial)
        arena.resume(node)

    def _polish(self, root: int, most_leaves: int, rounds: int) -> None:
        arena = self.arena
        for _ in range(rounds):
            trial = arena.copy(root)
            self.refitter.refit(trial)
            self.resizer.grow(trial, _overgrown(arena.n_leaves(trial)))
            self.resizer.prune(trial, most_leaves)
            if not self._is_better(trial, root):
                arena.discard(trial)
                return
            arena.adopt(root, trial)

    def _is_better(self, trial: int, root: int) -> bool:
        return self.arena.loss(trial) < self.arena.loss(root) * (1 - TIE)


def _overgrown(n_leaves: int) -> int:
    return int(tuning.OVERGROWTH * n_leaves) + 1
