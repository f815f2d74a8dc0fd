"""The ways to cut a tree, given each node's loss as a leaf. Each says which splits to keep.

A node whose loss is infinite is never made a leaf.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from gaintree.fitting.pruning_kernel import Knapsack
from gaintree.support.arrays import Flags, Floats, Ints, offsets, sums
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.thresholds import significant
from gaintree.tree.tree import Tree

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
        """The splits of the subtree with the least loss, and of equals the fewest leaves."""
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
    added = (tree.splits.n_branches - 1.0) * inner
    parents = (np.cumsum(inner) - 1)[tree.parent[inner][1:]]
    follows = np.append(False, np.diff(parents, append=-1) == 0)
    places = np.arange(len(follows))
    first = np.full(len(places), -1)
    first[parents[~follows[:-1]]] = places[1:][~follows[:-1]]
    # A table ends at the leaves that its split's subtree and those of the later siblings add.
    before = offsets(tree.sum_upward(added)[inner].astype(np.int64))
    last = places[~follows][np.cumsum(~follows) - ~follows]
    starts = offsets(np.minimum(before[last + 1] - before[:-1] + 1, most_leaves or len(tree)))
    tables = np.full(starts[-1], np.inf)
    knapsack = Knapsack(
        loss[inner].astype(np.float64),
        sums(tree.parent[1:], np.where(inner, 0, loss)[1:], len(tree))[inner],
        added[inner].astype(np.int64),
        first,
        np.where(follows, places + 1, -1),
        starts,
        tables,
    )
    tolerance = ROUNDING * float(np.abs(loss[np.isfinite(loss)]).max(initial=0))
    return PruningPath(tables[: starts[1]], inner, knapsack, tolerance)


def is_forced(tree: Tree) -> Flags:
    return tree.reasons == Reason.FORCED


def cheapest_pruning(
    tree: Tree, loss: Floats, margin: float = 0.0, splittable: Flags | None = None
) -> Flags:
    """The splits of the subtree with the least loss, where the loss includes a leaf's price.

    Unless it was forced, a split must be `splittable` and save more than `margin`.
    """
    least, forced = loss.copy(), is_forced(tree)
    kept = ~tree.is_leaf if splittable is None else ~tree.is_leaf & (splittable | forced)
    for level in reversed(tree.levels[:-1]):
        below = tree.sum_of_children(least, level)
        kept[level] &= (below < loss[level] - margin) | forced[level]
        least[level] = np.where(kept[level], below, loss[level])
    return kept


def collapse_prices(tree: Tree, loss: Floats) -> Floats:
    """The price of a leaf from which each node is no longer split: weakest-link pruning.

    It is 0 for a leaf, and infinite for a forced split. The loss must be finite.
    """
    saved, added = tree.falls(loss).tolist(), (tree.splits.n_branches - 1).tolist()
    prices, parents = np.zeros(len(tree)), tree.parent.tolist()
    # Below a node is a heap of groups of splits that collapse together: (-price, saving, leaves).
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        heap, saving, n_leaves = heaps.pop(node, []), saved[node], added[node]
        while heap and -heap[0][0] >= saving / n_leaves:
            _, more, leaves = heapq.heappop(heap)
            saving, n_leaves = saving + more, n_leaves + leaves
        prices[node] = saving / n_leaves
        heapq.heappush(heap, (-saving / n_leaves, saving, n_leaves))
        smaller, heaps[parents[node]] = sorted((heap, heaps.get(parents[node], [])), key=len)
        for group in smaller:
            heapq.heappush(heaps[parents[node]], group)
    prices = np.where(prices > TIE * loss, significant(prices, 9), 0)
    prices[is_forced(tree)] = np.inf
    for level in tree.levels[1:]:
        prices[level] = np.minimum(prices[level], prices[tree.parent[level]])
    return prices


def best_first(tree: Tree, loss: Floats, max_leaves: int) -> Flags:
    """The splits that growth makes if it always takes the largest fall, after those forced."""
    falls = np.rint(tree.falls(loss) / (TIE * loss[0] or 1))  # so that ties go to the first node
    falls[is_forced(tree)] = np.inf
    kept = np.zeros(len(tree), bool)
    spare = max_leaves - 1
    offers = [(-falls[0], 0)]
    while offers and spare:
        _, node = heapq.heappop(offers)
        children = tree.children(node)
        if 0 < len(children) - 1 <= spare:
            kept[node] = True
            spare -= len(children) - 1
            for child in children:
                heapq.heappush(offers, (-falls[child], child))
    return kept
