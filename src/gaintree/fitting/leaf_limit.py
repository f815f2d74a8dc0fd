"""`max_leaves`: keeps the splits that growing best-first would have made."""

import heapq

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import is_forced, steps_top_down
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.evidence import TIE
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningWorksheet

RULE = (
    "To keep to {max_leaves:,} leaves, the split that lowers the {measure} most is made first, "
    "for as long as there is room for its branches."
)


def within_leaf_limit(tree: Tree, job: Job) -> Tree:
    """The tree, cut to the job's `max_leaves`."""
    if job.max_leaves is None or tree.n_leaves <= job.max_leaves:
        return tree
    check_forced_leaves(tree, job.max_leaves)
    loss = tree.method.criterion.loss(tree.counts.weighted)
    kept = _best_first(tree, loss, job.max_leaves)
    if job.worksheet:
        measure = f"{tree.method.impurity} times {'weight' if tree.counts.is_weighted else 'rows'}"
        rule = RULE.format(max_leaves=job.max_leaves, measure=measure)
        job.prunings.append(PruningWorksheet(tree, measure, rule, steps_top_down(tree, kept, loss)))
    return tree.pruned(kept)


def cutting_equals_growing(tree: Tree, max_leaves: int) -> bool:
    """Whether cutting a full tree to `max_leaves` gives the tree that would grow under that limit.

    It does unless growth would meet a split of too many branches, and so choose another.
    """
    kept = _best_first(tree, tree.method.criterion.loss(tree.counts.weighted), max_leaves)
    room = max_leaves - tree.depths
    is_met = np.append(True, kept[tree.parent[1:]]) & (room > 1)
    return not (is_met & (tree.splits.n_branches > room)).any()


def forced_leaves(tree: Tree) -> int:
    """The number of leaves that the splits of `split_first` make by themselves."""
    return 1 + int((tree.splits.n_branches[is_forced(tree)] - 1).sum())


def check_forced_leaves(tree: Tree, max_leaves: int) -> None:
    if (needed := forced_leaves(tree)) > max_leaves:
        raise GaintreeError(
            f"The splits of `split_first` make {needed} leaves, and `max_leaves` is {max_leaves}. "
            "Raise it, or name fewer columns."
        )


def _best_first(tree: Tree, loss: Floats, max_leaves: int) -> Flags:
    """Marks the splits that growth makes if it always takes the largest gain, after any forced."""
    gains = np.rint(tree.falls(loss) / (TIE * loss[0] or 1))  # so that ties go to the first node
    gains[is_forced(tree)] = np.inf
    kept = np.zeros(len(tree), bool)
    spare_leaves = max_leaves - 1
    queue = [(-gains[0], 0)]
    while queue and spare_leaves:
        _, node = heapq.heappop(queue)
        children = tree.children(node)
        if 0 < len(children) - 1 <= spare_leaves:
            kept[node] = True
            spare_leaves -= len(children) - 1
            for child in children:
                heapq.heappush(queue, (-gains[child], child))
    return kept
