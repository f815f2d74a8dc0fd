"""Completes a split that a user asked for, as the algorithm would have, and scores it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gaintree.counts.settings import Blanks
from gaintree.editing.cuts import ParsedBranching, without
from gaintree.editing.directions import check_directions, is_bent
from gaintree.editing.ranges import Histogram, histogram
from gaintree.editing.restating import differ, with_old_scores_marked
from gaintree.errors import GaintreeError
from gaintree.fitting.branches import SplitCounter
from gaintree.fitting.competitors import MOST_PLACES
from gaintree.fitting.draft import grafted, stump, subtree
from gaintree.fitting.recipe import Recipe
from gaintree.learners.information import best_splits
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Batch
from gaintree.support.arrays import Floats
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.evidence import TIE, Competitors, Reason
from gaintree.tree.split import BLEND, STOP, Split, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit


class OpenNode:
    """The rows at one node, on which splits can be tried."""

    def __init__(self, batch: Batch, recipe: Recipe, number: int, divider: SplitCounter) -> None:
        self.batch, self.recipe, self.number, self.divider = batch, recipe, number, divider
        self.schema, self.criterion = batch.schema, recipe.search.criterion
        self._histograms: dict[tuple[int, int | None], Histogram] = {}

    @cached_property
    def tried(self) -> list[CandidateSplit]:
        return best_splits(self.batch, self.recipe)

    def histogram(self, column: int, most: int | None = None) -> Histogram:
        """With `most`, only so many of the column's commonest categories are listed."""
        if (column, most) not in self._histograms:
            self._histograms[column, most] = histogram(self.schema, self.divider, column, most)
        return self._histograms[column, most]

    def best_branching(self, column: int) -> ParsedBranching:
        for each in self.tried:
            if (split := each.split).column == column:
                groups = tuple(filter(None, split.groups))
                blank = split.blank if split.saw_blank and split.blank >= 0 else None
                return ParsedBranching(split.cuts, groups, blank, unnamed=tuple(range(len(groups))))
        raise GaintreeError(
            f"The algorithm finds no split of node {self.number} on "
            f"{self.schema.columns[column].name!r}: it does not vary there, or `min_leaf` or "
            "`monotone` allows none. Choose another column, or say where with `at`."
        )

    def completed(
        self, column: int, branches: ParsedBranching, old: Split | None
    ) -> tuple[Split, float]:
        """The split, with ways for blanks and unseen values, and its gain.

        Where it moves the `old` split, blanks keep their branch.
        """
        ordinal = self.schema.columns[column].ordinal
        stats = self._counted(column, branches)
        for at in reversed(branches.unnamed):
            if not stats.total[at] and branches.size > 1:
                stats = stats.take(np.delete(np.arange(len(stats)), at))
                branches = without(branches, at, ordinal)
        size, rule = branches.size, self.recipe.search.blanks
        has_blanks = bool(stats.total[size])
        blank = branches.blank
        if blank is None and has_blanks:
            if old and old.column == column and old.saw_blank and old.n_value_branches == size:
                blank = old.blank
            elif rule is Blanks.LEARNED_SIDE and size > 1:
                blank = self._best_side(stats)
            else:
                blank = BLEND if rule is Blanks.SHARED and size > 1 else size
        split = _split(column, branches, STOP if blank is None else blank)
        stats = _with_blanks_in(stats, split)
        self._refuse_empty(split, stats, blank_named=branches.blank is not None)

        unseen = STOP
        if rule is Blanks.LEARNED_SIDE:
            unseen = int(np.argmax(stats.total >= stats.total.max() * (1 - TIE)))
        if blank is None:
            blank = BLEND if rule is Blanks.SHARED else unseen
        if len(branches.unnamed) == 1 < size and not ordinal:
            unseen = branches.unnamed[0]
        saw_blank = has_blanks or branches.blank is not None
        return replace(split, blank=blank, unseen=unseen, saw_blank=saw_blank), self._gain(stats)

    def competitors(self, split: Split, gain: float) -> Competitors:
        """The Competitors of a node with this split: its own gain, and then each column's best."""
        own = CandidateSplit(split, gain, 0.0, 0.0, gain, True)
        listed = [own, *self.tried][:MOST_PLACES]
        competitors = Competitors.none(1 + split.n_branches, len(listed))
        for place, each in enumerate(listed):
            competitors.column[0, place], competitors.eligible[0, place] = (
                each.split.column,
                each.eligible,
            )
            competitors.gain[0, place], competitors.score[0, place] = each.gain, each.score
            competitors.threshold[0, place] = self._threshold(each.split)
        return competitors

    def _threshold(self, split: Split) -> float:
        if split.n_value_branches != 2:
            return np.nan
        if self.schema.columns[split.column].ordinal:
            return split.groups[0][-1]
        return split.cuts[0] if split.cuts else np.nan

    def _counted(self, column: int, branches: ParsedBranching) -> NodeStats:
        """The rows of each branch, and last the blanks."""
        split = replace(_split(column, branches, branches.size), unseen=0)
        return self.batch.divide(Splits.of([split]))

    def _best_side(self, stats: NodeStats) -> int:
        size = len(stats) - 1
        branches = stats.take(np.arange(size))
        added = self.criterion.loss(branches + stats.take(np.full(size, size)))
        added = added - self.criterion.loss(branches)
        return int(np.argmax(added <= added.min() + TIE * abs(added).max()))

    def _gain(self, stats: NodeStats) -> float:
        """The fall in impurity. Blanks that are shared out are in no branch, and gain nothing."""
        fall: Floats = self.criterion.loss(stats.together()) - self.criterion.loss(stats).sum()
        return max(float(fall[0] / self.batch.nodes.weight[0]), 0.0)

    def _refuse_empty(self, split: Split, stats: NodeStats, blank_named: bool) -> None:
        name = self.schema.columns[split.column].name
        if split.n_branches == 1:
            raise GaintreeError(
                f"All the rows of node {self.number} would take one branch of {name!r}, "
                "and leave the other empty. Give values that divide them."
            )
        if not stats.total.all():
            shown = replace(split, saw_blank=blank_named)
            condition = branch_conditions(self.schema, shown)[int(np.argmin(stats.total))]
            raise GaintreeError(
                f"No row of node {self.number} has {condition}, so that branch would be empty. "
                "Give values that divide its rows; its candidates show where."
            )


def split_by_hand(
    source: MemorySource, node: OpenNode, column: int, branches: ParsedBranching
) -> Tree:
    """The node's tree with this split in place of its own, and counted again."""
    tree, index = node.divider.tree, node.divider.node
    old = tree.splits[index]
    split, gain = node.completed(column, branches, old)
    made = stump(split, tree)
    made.reasons[0] = Reason.BY_HAND
    made = replace(made, competitors=node.competitors(split, gain))
    if moves(old, split):
        kept = {1 + at: subtree(tree, child) for at, child in enumerate(tree.children(index))}
        made = grafted(made, kept).tree
    changed = grafted(tree, {index: made}).tree
    counted = source.recount(changed)
    if tree.estimation.monotone:
        excused = is_bent(tree) if moves(old, split) else np.zeros(len(counted), bool)
        check_directions(source.schema, counted, index, excused)
    return with_old_scores_marked(counted, differ(counted.counts.weighted, changed.counts.weighted))


def moves(old: Split | None, new: Split) -> bool:
    """Whether a split is on the same column as another, into as many branches."""
    return old is not None and (old.column, old.n_branches) == (new.column, new.n_branches)


def _split(column: int, branches: ParsedBranching, blank: int) -> Split:
    apart = blank == branches.size
    groups = branches.groups and (*branches.groups, *[()] * apart)
    return Split(column, branches.size + apart, branches.cuts, groups, blank)


def _with_blanks_in(stats: NodeStats, split: Split) -> NodeStats:
    size = len(stats) - 1
    if split.blank < 0:
        return stats.take(np.arange(size))
    return stats.pooled(np.append(np.arange(size), split.blank), split.n_branches)
