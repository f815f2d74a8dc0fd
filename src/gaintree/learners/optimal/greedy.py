"""The search's first answer: a greedy tree, pruned to the limit on leaves."""

import time

import numpy as np

from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import cheapest_pruning, pruning_path
from gaintree.fitting.recipe import Recipe, by_gain
from gaintree.learners.optimal.budget import SearchBudget
from gaintree.learners.optimal.draft import METHOD, SearchNode, TreeDrafter
from gaintree.sources.memory import MemorySource
from gaintree.support.workers import Workers
from gaintree.tree.criterion import Criterion
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

OVERGROWTH = 4  # a split that gains little may lead to one that gains much
GROWTH_SHARE = 0.5  # of the time; the rest is for drafting what has grown
NODE_BYTES = 1_000
CATEGORY_BYTES = 40  # for each category that a split lists


def greedy_tree(
    drafter: TreeDrafter,
    max_depth: int,
    max_leaves: int,
    min_leaf: float,
    workers: Workers,
    budget: SearchBudget,
) -> tuple[Tree, list[int]]:
    """Grows a tree of the search's own tests by Gini impurity, and prunes it by its errors.

    Returns:
        The tree, and the indices of all the columns, the most promising first.
    """
    table, now = drafter.table, time.monotonic()
    deadline = now + GROWTH_SHARE * (budget.deadline - now)
    search = Search(Criterion.GINI, Blanks.RIGHT, subsets=True, min_leaf=min_leaf, singles=True)
    most_leaves = OVERGROWTH * max_leaves
    tree = grow(
        MemorySource.of(table, True, workers),
        Recipe(search, by_gain, lambda columns, low, high: low, METHOD),
        Job(max_depth=max_depth, max_leaves=most_leaves if most_leaves < len(table) else None),
        should_stop=lambda: time.monotonic() >= deadline,
    )
    best_columns = [column for column in tree.competitors.column[0].tolist() if column >= 0]
    errors = Criterion.ERRORS.loss(tree.counts.weighted)
    kept = cheapest_pruning(tree, errors)
    if kept.sum() >= max_leaves:
        kept = pruning_path(tree, errors, max_leaves).kept(max_leaves)
    return tree.pruned(kept), list(dict.fromkeys([*best_columns, *range(len(table.columns))]))


def copy_splits(tree: Tree, root: SearchNode, drafter: TreeDrafter, budget: SearchBudget) -> int:
    """Gives a draft the splits of a tree, from the top down. Returns the bytes that they take."""
    drafts, memory = {0: root}, 0
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        split = tree.splits[node]
        assert split
        code, passing = _test_of(split, drafter)
        sides = drafter.split(drafts.pop(node), split.column, code)
        drafts.update(zip(tree.children(node), sides[:: -1 if passing else 1], strict=True))
        memory += 2 * NODE_BYTES + CATEGORY_BYTES * sum(map(len, split.groups))
        budget.check(memory)
    return memory


def _test_of(split: Split, drafter: TreeDrafter) -> tuple[int, int]:
    """Restates a split as one of the search's tests.

    Returns:
        The code that it tests, and the branch of the rows that pass.
    """
    column = drafter.table.schema.columns[split.column]
    if column.ordinal:
        return split.groups[0][-1], 0
    if column.numeric:
        values = drafter.problem.values[split.column]
        return int(np.searchsorted(values, split.cuts[0] if split.cuts else np.inf, "right")) - 1, 0
    sides = [list(group) for group in split.groups]
    if split.saw_blank:
        sides[split.blank].append(len(column.categories))
    passing = int(len(sides[0]) > 1)
    return sides[passing][0], passing
