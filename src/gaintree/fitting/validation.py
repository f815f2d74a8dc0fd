"""Reduced-error pruning, before or after growth, against rows that were set aside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.fitting.pruning import (
    ROUNDING,
    cheapest_pruning,
    is_forced,
    steps_bottom_up,
    steps_top_down,
)
from gaintree.support.arrays import sums
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep, PruningWorksheet, RowList

RULES = {
    "pre": "Pre-pruning: from the top down, a split is made only if its branches, as leaves, "
    "lower the {measure}. Every answer comes from the training rows.",
    "post": "Post-pruning: from the bottom up, a node becomes a leaf unless that raises the "
    "{measure}. Every answer comes from the training rows.",
}


class HeldOut(NamedTuple):
    """The validation rows that reach each node of a tree."""

    stats: NodeStats
    weighted: bool
    rows_at: Callable[[int], RowList]


@dataclass(frozen=True)
class Validation:
    """Prunes any tree of one table against the same validation rows."""

    when: str  # "pre" or "post"
    count: Callable[[Tree], HeldOut]

    def pruned(self, tree: Tree, worksheets: list[PruningWorksheet] | None) -> Tree:
        """The tree, pruned. Its arithmetic is added to the `worksheets`, if they are given."""
        held_out, target = self.count(tree), tree.target
        fitted = target.fitted(tree)
        errors = target.loss_on(held_out.stats, fitted)
        # A row with a value that a split has not seen stops there, and gets that node's answer.
        parents = tree.parent[1:]
        passed_on = target.loss_on(held_out.stats.take(np.arange(1, len(tree))), fitted[parents])
        stopped = np.where(tree.is_leaf, 0, errors - sums(parents, passed_on, len(tree)))
        margin = ROUNDING * max(errors.max(), held_out.stats.total[0] if target.has_classes else 0)
        if self.when == "pre":
            kept = (tree.falls(errors) - stopped > margin) | is_forced(tree)
        else:
            kept = cheapest_pruning(tree, errors - tree.sum_upward(stopped), margin)
        if worksheets is not None:
            list_steps = steps_top_down if self.when == "pre" else steps_bottom_up
            steps = list_steps(tree, kept, errors, stopped)
            worksheets.append(self._worksheet(tree, held_out, steps))
        return tree.pruned(kept)

    def _worksheet(
        self, tree: Tree, held_out: HeldOut, steps: list[PruningStep]
    ) -> PruningWorksheet:
        measure = f"{'weighted ' * held_out.weighted}validation {tree.target.loss_name}"
        steps = [each._replace(rows=held_out.rows_at(each.node)) for each in steps]
        if steps and tree.target.has_classes:  # only classes have an accuracy
            steps = _with_accuracies(steps, self.when, float(held_out.stats.total[0]))
        return PruningWorksheet(tree, measure, RULES[self.when].format(measure=measure), steps)


def _with_accuracies(steps: list[PruningStep], when: str, total: float) -> list[PruningStep]:
    """The steps, each with the whole tree's accuracy either way, as textbooks show it."""
    if when == "pre":
        errors = steps[0].as_leaf
    else:
        cut = (each for each in steps[:-1] if each.outcome is PruningOutcome.CUT)
        errors = steps[-1].as_split + sum(each.as_split - each.as_leaf for each in cut)
    result = []
    for each in steps:
        elsewhere = errors - (each.as_leaf if when == "pre" else each.as_split)
        as_leaf, as_split = elsewhere + each.as_leaf, elsewhere + each.as_split
        result.append(each._replace(whole=(1 - as_leaf / total, 1 - as_split / total)))
        errors = as_split if each.outcome is PruningOutcome.KEPT else as_leaf
    return result
