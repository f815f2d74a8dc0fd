"""`max_leaves`: keeps the splits that growing best-first would have made."""

import heapq

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.tree import Tree


def keep_best_splits(tree: Tree, criterion: Criterion, max_leaves: int | None) -> Tree:
    if max_leaves is None or tree.n_leaves <= max_leaves:
        return tree
    loss = criterion.impurity(tree.stats) * tree.weight
    gain = loss - np.bincount(tree.parent[1:], loss[1:], len(tree))
    gain = np.rint(gain / (TIE * loss[0]))  # so that ties go to the first node
    forced = tree.reasons == Reason.FORCED
    needed = 1 + int((tree.splits.n_branches[forced] - 1).sum())
    if needed > max_leaves:
        raise GaintreeError(
            f"The splits of `split_first` make {needed} leaves, and `max_leaves` is {max_leaves}. "
            "Raise it, or name fewer columns."
        )
    gain[forced] = np.inf

    kept = np.zeros(len(tree), bool)
    spare = max_leaves - 1
    offers = [(-gain[0], 0)]
    while offers and spare:
        _, node = heapq.heappop(offers)
        children = tree.children(node)
        if 0 < len(children) - 1 <= spare:
            kept[node] = True
            spare -= len(children) - 1
            for child in children:
                heapq.heappush(offers, (-gain[child], child))
    return tree.pruned(kept)
