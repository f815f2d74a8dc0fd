"""The textbooks' pruning, against rows that were set aside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.fitting.pruning import cheapest_pruning, is_forced
from gaintree.fitting.verdicts import verdicts_downward, verdicts_upward
from gaintree.support.arrays import Floats, sums
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep, PruningWorksheet, RowList

ROUNDING = 1e-12  # of the largest loss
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
    when: str  # "pre" or "post"
    count: Callable[[Tree], HeldOut]

    def pruned(self, tree: Tree, worksheet: list[PruningWorksheet] | None) -> Tree:
        """The tree, pruned. Its arithmetic is added to the `worksheet`, if there is one."""
        held_out = self.count(tree)
        fitted = tree.target.fitted(tree)
        errors = tree.target.loss_on(held_out.stats, fitted)
        # A row with a value that a split has not seen gets that node's answer either way.
        parents = tree.parent[1:]
        passed_on = tree.target.loss_on(
            held_out.stats.take(np.arange(1, len(tree))), fitted[parents]
        )
        stopped = np.where(tree.is_leaf, 0, errors - sums(parents, passed_on, len(tree)))
        stopped_below = tree.sum_upward(stopped)
        margin = ROUNDING * max(
            errors.max(), held_out.stats.total[0] if tree.target.has_classes else 0
        )
        if self.when == "pre":
            kept = (tree.falls(errors) - stopped > margin) | is_forced(tree)
        else:
            kept = cheapest_pruning(tree, errors - stopped_below, margin)
        if worksheet is not None:
            if self.when == "pre":
                verdicts = _shifted(verdicts_downward(tree, kept, errors), 0 * stopped, stopped)
            else:
                verdicts = verdicts_upward(tree, kept, errors - stopped_below)
                verdicts = _shifted(verdicts, stopped_below, stopped_below)
            worksheet.append(self._working(tree, held_out, verdicts))
        return tree.pruned(kept)

    def _working(
        self, tree: Tree, held_out: HeldOut, verdicts: list[PruningStep]
    ) -> PruningWorksheet:
        measure = f"{'weighted ' * held_out.weighted}validation {tree.target.loss_name}"
        verdicts = [each._replace(rows=held_out.rows_at(each.node)) for each in verdicts]
        if verdicts and tree.target.has_classes:  # only classes have an accuracy
            verdicts = _with_accuracies(verdicts, self.when, float(held_out.stats.total[0]))
        return PruningWorksheet(tree, measure, RULES[self.when].format(measure=measure), verdicts)


def _shifted(verdicts: list[PruningStep], leaf: Floats, split: Floats) -> list[PruningStep]:
    """The verdicts, with an amount added to each node's loss as a leaf and as a split."""
    return [
        each._replace(
            as_leaf=each.as_leaf + leaf[each.node], as_split=each.as_split + split[each.node]
        )
        for each in verdicts
    ]


def _with_accuracies(verdicts: list[PruningStep], when: str, total: float) -> list[PruningStep]:
    """The verdicts, each with the whole tree's accuracy at that step, as textbooks show it."""
    if when == "pre":
        errors = verdicts[0].as_leaf
    else:
        cut = (each for each in verdicts[:-1] if each.fate is PruningOutcome.CUT)
        errors = verdicts[-1].as_split + sum(each.as_split - each.as_leaf for each in cut)
    result = []
    for each in verdicts:
        elsewhere = errors - (each.as_leaf if when == "pre" else each.as_split)
        as_leaf, as_split = elsewhere + each.as_leaf, elsewhere + each.as_split
        result.append(each._replace(whole=(1 - as_leaf / total, 1 - as_split / total)))
        errors = as_split if each.fate is PruningOutcome.KEPT else as_leaf
    return result
