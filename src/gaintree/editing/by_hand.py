"""Completes a split that a user asked for, as the algorithm would have, and scores it."""

from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from gaintree.counts.settings import Blanks
from gaintree.editing.alignment import recounted
from gaintree.editing.branching import ParsedBranching, without_groups
from gaintree.editing.histogram import Histogram, histogram
from gaintree.editing.monotone import check_monotone, is_clipped
from gaintree.editing.subtrees import (
    NEW,
    ChangedTree,
    warnings_of,
    with_split,
    without_dead_branches,
)
from gaintree.errors import GaintreeError
from gaintree.fitting.branches import SplitCounter, SplitCounts
from gaintree.fitting.competitors import MOST_COMPETITORS, best_splits, put_candidates
from gaintree.fitting.draft import stump
from gaintree.fitting.recipe import Recipe
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Batch
from gaintree.support.arrays import Floats
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.evidence import TIE, Competitors, Reason
from gaintree.tree.split import BLEND, STOP, Split, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit


class NodeSplitter:
    """The rows at one node, on which splits can be tried out and scored."""

    def __init__(self, batch: Batch, recipe: Recipe, number: int, counter: SplitCounter) -> None:
        self.batch, self.recipe, self.number, self.counter = batch, recipe, number, counter
        self.schema, self.criterion = batch.schema, recipe.search.criterion
        self.split = counter.tree.splits[counter.node]  # the one that the node has now
        self._placed: dict[Split, NodeStats] = {}  # the branches of each split that was completed
        self._histograms: dict[tuple[int, Split | None, int | None], Histogram] = {}
        self._divided = cache(lambda split: batch.divide(Splits.of([split])))

    def in_tree(self, tree: Tree, index: int) -> "NodeSplitter | None":
        """This splitter, with all that it has counted, if a node of another tree has its rows."""
        old = self.counter.tree
        is_alike = tree.decision == old.decision and not self.recipe.search.bounded
        if not is_alike or _way_to(tree, index) != _way_to(old, self.counter.node):
            return None
        moved = copy(self)
        moved.counter = replace(self.counter, tree=tree, node=index)
        moved.number, moved.split = tree.numbers.item(index), tree.splits[index]
        vars(moved).pop("offered", None)  # which follow the node's own split
        return moved

    @cached_property
    def candidates(self) -> list[CandidateSplit]:
        """Each column's best split of these rows, with the algorithm's choice first."""
        return best_splits(self.batch, self.batch.score(), self.recipe)[0]

    @cached_property
    def offered(self) -> list[CandidateSplit]:
        """The candidates, each with the very split that the editor would make of it."""
        return [replace(each, split=self.best_split(each.split.column)) for each in self.candidates]

    def counts_of_offered(self) -> list[SplitCounts]:
        splits = [each.split for each in self.offered]
        return self.counter.counts_of_each(splits, self.batch, self._placed)

    def best_split(self, column: int) -> Split:
        return self.complete_split(column, self.best_branching(column))[0]

    def first_split(self, column: int) -> Split | None:
        """The node's split if it is on this column, or else the column's best, if it has one."""
        if self.split and self.split.column == column:
            return self.split
        return self.best_split(column) if column in self._by_column else None

    @cached_property
    def _by_column(self) -> dict[int, Split]:
        return {each.split.column: each.split for each in self.candidates}

    def histogram(self, column: int, most: int | None = None) -> Histogram:
        """A column's histogram, with a bar for up to `most` of its commonest categories."""
        has_many = most is not None and len(self.schema.columns[column].categories) > most
        split = self.first_split(column) if has_many else None
        if (key := (column, split, most)) not in self._histograms:
            self._histograms[key] = histogram(self.schema, self.counter, column, most, split)
        return self._histograms[key]

    def best_branching(self, column: int) -> ParsedBranching:
        """The branches of a column's best split. It is an error if the column has none."""
        if split := self._by_column.get(column):
            groups = tuple(filter(None, split.groups))
            blank = split.blank if split.saw_blank and split.blank >= 0 else None
            return ParsedBranching(split.cuts, groups, blank, unnamed=tuple(range(len(groups))))
        raise GaintreeError(
            f"The algorithm finds no split of node {self.number} on "
            f"{self.schema.columns[column].name!r}: it does not vary there, or `min_leaf` or "
            "`monotone` allows none. Choose another column, or say where with `at`."
        )

    def complete_split(self, column: int, branches: ParsedBranching) -> tuple[Split, float]:
        """Makes a split of some branches, by choosing where blanks and unseen values go.

        If the node's present split is only adjusted, blanks stay with their range or their group.

        Returns:
            The split, and its gain.
        """
        ordinal = self.schema.columns[column].ordinal
        old = self.split if self.split and self.split.column == column else None
        stats = self._branch_stats(column, branches)
        empty = [at for at in branches.unnamed if not stats.total[at]]
        if empty := empty[len(empty) == branches.size :]:  # one branch must stay
            stats = stats.take(np.delete(np.arange(len(stats)), empty))
            branches = without_groups(branches, empty, ordinal)

        blank = branches.blank
        if blank is None and stats.total[-1]:
            blank = self._branch_for_blanks(stats, branches, old)
        saw_blank = blank is not None
        split = _split(column, branches, STOP if blank is None else blank)
        stats = _with_blanks_in(stats, split)
        self._refuse_empty(split, stats, blank_named=branches.blank is not None)

        # What these rows lack goes where the algorithm would send it.
        rule, unseen = self.recipe.search.blanks, STOP
        if rule is Blanks.LEARNED_SIDE:  # to the largest branch
            unseen = int(np.argmax(stats.total >= stats.total.max() * (1 - TIE)))
        if blank is None:
            blank = BLEND if rule is Blanks.SHARED else unseen
        if len(branches.unnamed) == 1 < branches.size and not ordinal:
            unseen = branches.unnamed[0]
        elif old and old.saw_other and (rare := _branch_of_rare_values(old, branches)) is not None:
            unseen = rare
        split = replace(split, blank=blank, unseen=unseen, saw_blank=saw_blank)
        self._placed[split] = stats
        return split, self._gain(stats)

    def competitors(self, split: Split, gain: float) -> Competitors:
        """The competitors of a stump with this split: itself, and then each column's best."""
        own = CandidateSplit(split, gain, 0.0, 0.0, gain, True, None)
        listed = [own, *self.candidates][:MOST_COMPETITORS]
        competitors = Competitors.none(1 + split.n_branches, len(listed))
        put_candidates(competitors, 0, listed, self.schema)
        return competitors

    def _branch_stats(self, column: int, branches: ParsedBranching) -> NodeStats:
        """The stats of each branch's rows, followed by those of the blanks."""
        split = replace(_split(column, branches, branches.size), unseen=0)
        return self._divided(split)

    def _branch_for_blanks(
        self, stats: NodeStats, branches: ParsedBranching, old: Split | None
    ) -> int:
        """Where the algorithm sends the blanks, which are the last of `stats`."""
        size, rule = len(stats) - 1, self.recipe.search.blanks
        if old and old.saw_blank and old.n_value_branches == size:
            is_grouped = branches.groups and not self.schema.columns[old.column].ordinal
            if not (is_grouped and 0 <= old.blank < size):
                return old.blank
            beside = set(old.groups[old.blank])  # the groups may have changed places
            return int(np.argmax([len(beside.intersection(each)) for each in branches.groups]))
        if rule is Blanks.SHARED and size > 1:
            return BLEND
        if rule is not Blanks.LEARNED_SIDE or size == 1:
            return size  # a branch of their own
        known = stats.take(np.arange(size))
        with_blanks = known + stats.take(np.full(size, size))
        added_loss = self.criterion.loss(with_blanks) - self.criterion.loss(known)
        return int(np.argmax(added_loss <= added_loss.min() + TIE * abs(added_loss).max()))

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


class HandSplit(NamedTuple):
    """A tree with one split that was made by hand."""

    tree: Tree
    warning: str  # sentences on what that did to the splits below; or empty


def split_by_hand(
    source: MemorySource, node: NodeSplitter, column: int, branches: ParsedBranching
) -> HandSplit:
    """The node's tree with this split in place of its own, and counted again."""
    schema, old, index = source.schema, node.counter.tree, node.counter.node
    split, gain = node.complete_split(column, branches)
    made = stump(split, old)
    made.reasons[0] = Reason.BY_HAND
    made = replace(made, competitors=node.competitors(split, gain))
    tree, origins = with_split(schema, node.counter, made)
    changed = ChangedTree(recounted(tree, source), origins)
    changed, removed = without_dead_branches(schema, changed, index)
    if removed:
        changed = changed._replace(tree=recounted(changed.tree, source))
    if old.estimation.monotone:
        already_clipped = (changed.origins != NEW) & is_clipped(old)[changed.origins]
        check_monotone(schema, changed.tree, index, already_clipped)
    return HandSplit(changed.tree, " ".join(warnings_of(schema, old, index, changed, removed)))


def _way_to(tree: Tree, node: int) -> list[tuple[Split | None, int]]:
    """Each split above a node, with the branch that leads toward it."""
    way = []
    while (parent := tree.parent.item(node)) >= 0:
        way.append((tree.splits[parent], node - tree.first_child.item(parent)))
        node = parent
    return way


def _branch_of_rare_values(old: Split, branches: ParsedBranching) -> int | None:
    """The branch with most of the categories that the old split had as "other", if any has one."""
    named = set().union(*old.groups)
    n_rare = [len(set(group) - named) for group in branches.groups]
    return int(np.argmax(n_rare)) if any(n_rare) else None


def _split(column: int, branches: ParsedBranching, blank: int) -> Split:
    apart = blank == branches.size
    groups = branches.groups and (*branches.groups, *[()] * apart)
    return Split(column, branches.size + apart, branches.cuts, groups, blank)


def _with_blanks_in(stats: NodeStats, split: Split) -> NodeStats:
    """The stats of a split's branches, from stats that have the blanks apart and last."""
    size = len(stats) - 1
    if split.blank < 0:
        return stats.take(np.arange(size))
    return stats.pooled(np.append(np.arange(size), split.blank), split.n_branches)
