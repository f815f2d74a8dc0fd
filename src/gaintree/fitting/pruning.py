"""The ways to prune a tree, given each node's loss as a leaf, and their steps for a worksheet.

Each says which splits to keep. A node whose loss is infinite is never made a leaf.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from gaintree.fitting.pruning_kernel import Knapsack
from gaintree.support.arrays import Flags, Floats, Ints, offsets, sums
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.thresholds_kernel import significant
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep

ROUNDING = 1e-12  # of the largest loss


@dataclass(frozen=True, eq=False)
class PruningPath:
    """The best subtree of each size. A larger one need not contain a smaller one."""

    losses: Floats  # the least with exactly `i + 1` leaves; infinite if no subtree has that many
    _inner: Flags
    _knapsack: Knapsack | None = None
    _tolerance: float = 0.0

    @property
    def sizes(self) -> Ints:
        """The numbers of leaves that have less loss than any smaller number."""
        before = np.append(np.inf, np.minimum.accumulate(self.losses)[:-1])
        return np.flatnonzero(self.losses < before - self._tolerance) + 1

    def kept(self, max_leaves: int) -> Flags:
        """Marks the splits of the subtree with the least loss, and of equals the fewest leaves."""
        kept, sizes = self._inner.copy(), self.sizes
        if self._knapsack:
            extra, marks = np.zeros(kept.sum(), np.int64), np.zeros(kept.sum(), np.uint8)
            extra[0] = sizes[sizes <= max_leaves][-1] - 1
            self._knapsack.keep(extra, self._tolerance, marks)
            kept[self._inner] = marks
        return kept


def pruning_path(tree: Tree, loss: Floats, most_leaves: int | None = None) -> PruningPath:
    """The best subtree of each size up to `most_leaves`, which is by default every size.

    It takes time in proportion to the nodes times `most_leaves`.
    """
    inner = ~tree.is_leaf
    if len(tree) == 1:
        return PruningPath(loss, inner)
    # The kernel sees only the splits, which are numbered in order.
    parents = (np.cumsum(inner) - 1)[tree.parent[inner][1:]]
    has_next_sibling = np.append(False, np.diff(parents, append=-1) == 0)
    is_last, splits = ~has_next_sibling, np.arange(len(has_next_sibling), dtype=np.int64)
    first_child = np.full(len(splits), -1, np.int64)
    first_child[parents[is_last[:-1]]] = splits[1:][is_last[:-1]]
    last_sibling = splits[is_last][np.cumsum(is_last) - is_last]

    # A split's table ends at the leaves that its subtree and those of its later siblings add.
    added_leaves = (tree.splits.n_branches - 1.0) * inner
    added_before = offsets(tree.sum_upward(added_leaves)[inner].astype(np.int64))
    lengths = added_before[last_sibling + 1] - added_before[:-1] + 1
    starts = offsets(np.minimum(lengths, most_leaves or len(tree)))
    tables = np.full(starts[-1], np.inf)
    knapsack = Knapsack(
        as_leaf=loss[inner].astype(np.float64),
        of_leaves=sums(tree.parent[1:], np.where(inner, 0, loss)[1:], len(tree))[inner],
        added=added_leaves[inner].astype(np.int64),
        first=first_child,
        later=np.where(has_next_sibling, splits + 1, -1),
        starts=starts,
        tables=tables,
    )
    tolerance = ROUNDING * float(np.abs(loss[np.isfinite(loss)]).max(initial=0))
    return PruningPath(tables[: starts[1]], inner, knapsack, tolerance)


def is_forced(tree: Tree) -> Flags:
    """Marks the splits that `split_first` asked for."""
    return tree.reasons == Reason.FORCED


def cheapest_pruning(tree: Tree, loss: Floats, margin: float = 0.0) -> Flags:
    """Marks the splits of the subtree with the least loss, which may include a cost for each leaf.

    Unless it was forced, a split must save more than `margin`.
    """
    least, kept, forced = loss.copy(), ~tree.is_leaf, is_forced(tree)
    for level in reversed(tree.levels[:-1]):
        below = tree.sum_of_children(least, level)
        kept[level] &= (below < loss[level] - margin) | forced[level]
        least[level] = np.where(kept[level], below, loss[level])
    return kept


def effective_alphas(tree: Tree, loss: Floats) -> Floats:
    """Weakest-link pruning: for each node, the cost of a leaf from which it is no longer split.

    It is 0 for a leaf, and infinite for a forced split. The loss must be finite.
    """
    saved, added = tree.falls(loss).tolist(), (tree.splits.n_branches - 1).tolist()
    alphas, parents = np.zeros(len(tree)), tree.parent.tolist()
    # Below a node is a heap of groups of splits that collapse together: (-alpha, saving, leaves).
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        heap, saving, n_leaves = heaps.pop(node, []), saved[node], added[node]
        while heap and -heap[0][0] >= saving / n_leaves:
            _, more, leaves = heapq.heappop(heap)
            saving, n_leaves = saving + more, n_leaves + leaves
        alphas[node] = saving / n_leaves
        heapq.heappush(heap, (-saving / n_leaves, saving, n_leaves))
        smaller, heaps[parents[node]] = sorted((heap, heaps.get(parents[node], [])), key=len)
        for group in smaller:
            heapq.heappush(heaps[parents[node]], group)
    alphas = np.where(alphas > TIE * loss, significant(alphas, 9), 0)
    alphas[is_forced(tree)] = np.inf
    for level in tree.levels[1:]:
        alphas[level] = np.minimum(alphas[level], alphas[tree.parent[level]])
    return alphas


def steps_bottom_up(
    tree: Tree, kept: Flags, loss: Floats, stopped: Floats | float = 0.0
) -> list[PruningStep]:
    """A step for each split, in postorder: its loss as a leaf, and that of what is left below it.

    `stopped` is each node's loss on the rows that take none of its branches.
    """
    kept = kept & ~tree.is_leaf
    after_pruning, as_split = loss.copy(), np.zeros(len(tree)) + stopped
    for level in reversed(tree.levels[:-1]):
        as_split[level] += tree.sum_of_children(after_pruning, level)
        after_pruning[level] = np.where(kept[level], as_split[level], loss[level])
    postorder = np.lexsort([-tree.depths, tree.numbers + tree.subtree_sizes])
    return _steps(postorder[~tree.is_leaf[postorder]], kept, loss, as_split)


def steps_top_down(
    tree: Tree, kept: Flags, loss: Floats, stopped: Floats | float = 0.0
) -> list[PruningStep]:
    """A step for each split that is reached, in preorder: its loss as a leaf, and as a stump.

    `stopped` is each node's loss on the rows that take none of its branches.
    """
    reached = np.ones(len(tree), bool)
    for level in tree.levels[1:]:
        reached[level] = (reached & kept)[tree.parent[level]]
    preorder = np.argsort(tree.numbers)
    as_split = loss - tree.falls(loss) + stopped
    return _steps(preorder[(reached & ~tree.is_leaf)[preorder]], kept, loss, as_split)


def _steps(nodes: Ints, kept: Flags, as_leaf: Floats, as_split: Floats) -> list[PruningStep]:
    outcomes = {True: PruningOutcome.KEPT, False: PruningOutcome.CUT}
    return [
        PruningStep(node, as_leaf[node], as_split[node], outcomes[kept[node]])
        for node in nodes.tolist()
    ]
