"""What the studio shows of one node: its candidates, a column's histogram, a split's preview."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.editing.branching import ParsedBranching, parse_branching, with_blanks_to
from gaintree.editing.by_hand import NodeSplitter, split_by_hand
from gaintree.editing.histogram import Histogram, branches_of
from gaintree.editing.history import Snapshot
from gaintree.editing.regrowth import protected_splits
from gaintree.editing.subtrees import discarding
from gaintree.errors import GaintreeError
from gaintree.fitting.draft import in_subtree
from gaintree.learners.checks import column_named
from gaintree.options.doors import for_page
from gaintree.studio import axis
from gaintree.studio.answers import Bar, ColumnPanel, NodePanel, Preview
from gaintree.studio.candidates import CandidateList
from gaintree.studio.groups import GroupScale, summary_of
from gaintree.studio.requests import Branching
from gaintree.studio.scores import effect_of
from gaintree.tree.column import Column
from gaintree.tree.conditions import branch_conditions, path_text
from gaintree.tree.formatting import format_value
from gaintree.tree.shown import shown_title
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

MOST_BARS = 1000  # of categories; the rarer ones are pooled


class Panels:
    """The panels of one node of a snapshot's tree."""

    def __init__(self, snapshot: Snapshot, node: NodeSplitter) -> None:
        self._snapshot, self._node, self._schema = snapshot, node, node.schema
        self._tree, self._index = node.counter.tree, node.counter.node

    def node_panel(self) -> NodePanel:
        node, tree, index = self._node, self._tree, self._index
        all_counts = node.counts_of_offered()
        whole = all_counts[0] if all_counts else node.histogram(0, MOST_BARS).counts
        scale = GroupScale([whole, *all_counts])
        candidates = CandidateList(node, self._snapshot.tables.task.algorithm, scale).candidates()
        return NodePanel(
            node.number,
            tree.names.get(index, ""),
            path_text(self._schema, tree, index) or "All rows",
            scale.whole(whole),
            scale.record,
            candidates,
            bool(tree.is_leaf[index]),
            pruning_warning(tree, index),
            discarding(tree, in_subtree(tree, index) & ~protected_splits(tree), "learns again"),
        )

    def column_panel(self, name: str) -> ColumnPanel:
        place = column_named(self._schema, name, "The request")
        histogram = self._node.histogram(place, MOST_BARS)
        column, counts, size = histogram.column, histogram.counts, histogram.size
        scale = GroupScale([counts])
        tallest = float(counts.rows[1:].max())

        def bar(branch: int, code: int) -> Bar:
            group = scale.group(counts, branch, histogram.labels[branch])
            return Bar(code, float(counts.rows[1 + branch]) / tallest, group)

        bars = [bar(branch, code) for branch, code in enumerate(_codes(histogram))]
        if not _is_cut(column):  # so that categories which could share a branch are neighbours
            bars = [bars[at] for at in np.argsort(counts.values[1 : size + 1], kind="stable")]
        # Some held-out rows may be like no training row.
        unlisted = [(size, "values not in training"), (size + 1, "blank")]
        return ColumnPanel(
            self._node.number,
            name,
            shown_title(column),
            "cuts" if _is_cut(column) else "groups",
            bars,
            bar(size + 1, -1) if counts.rows[size + 2] else None,
            [
                scale.group(counts, branch, label)
                for branch, label in unlisted
                if histogram.has_rows(branch) and not counts.rows[1 + branch]
            ],
            scale.record,
            axis.ticks(histogram),
            axis.stops(histogram),
            self._first_preview(histogram),
        )

    def preview(self, name: str, asked: Branching) -> Preview:
        """What `Editor.split` would do with a branching, worked out by the same code."""
        node, place = self._node, column_named(self._schema, name, "The request")
        at, blanks_to = arguments_of(node, name, asked)
        branches = parse_branching(self._schema.columns[place], at)
        branches = with_blanks_to(branches, blanks_to, None)
        split, _ = node.complete_split(place, branches)
        histogram, counts = node.histogram(place, MOST_BARS), node.counter.counts_of(split)
        scale = GroupScale([histogram.counts])
        labels = [each.label for each in branch_conditions(self._schema, split)]
        understood = _branching_of(histogram, split)
        return Preview(
            understood,
            [axis.stop_at(histogram, float(cut)) for cut in understood.cuts],
            [scale.group(counts, branch, label) for branch, label in enumerate(labels)],
            scale.stopped(counts),
            summary_of(counts),
            *self._outcome(place, branches),
        )

    def _first_preview(self, histogram: Histogram) -> Preview | None:
        """The preview of the node's split if it is on this column, or else of the column's best."""
        place = histogram.split.column
        for find in (self._node.first_split, self._node.best_split):
            with suppress(GaintreeError):  # a loaded tree's split may leave a branch empty
                if split := find(place):
                    return self.preview(histogram.column.name, _branching_of(histogram, split))
        return None

    def _outcome(self, column: int, branches: ParsedBranching) -> tuple[str, str]:
        """What a split would do.

        Returns:
            A sentence on the first score, or on why it is refused; and any warning.
        """
        snapshot = self._snapshot
        try:
            tree, warning = split_by_hand(snapshot.tables.source, self._node, column, branches)
        except GaintreeError as refusal:  # as a monotone tree may make
            return for_page(str(refusal)), ""
        tree = snapshot.tables.source.with_population(tree)  # a score needs no percentiles
        return effect_of(replace(snapshot, tree=tree), snapshot), warning


def pruning_warning(tree: Tree, node: int) -> str:
    """A sentence on what making a node a leaf would discard."""
    return discarding(tree, in_subtree(tree, node), "discards")


def arguments_of(node: NodeSplitter, name: str, asked: Branching) -> tuple[list[Any], int | None]:
    """Translates the branching that a page gave for `Editor.split`.

    Returns:
        That method's `at`, and its `blanks_to`.
    """
    place = column_named(node.schema, name, "The split")
    column, blank = node.schema.columns[place], asked.blank
    if asked.groups if _is_cut(column) else asked.cuts:
        way = "cuts" if _is_cut(column) else "groups of categories"
        raise GaintreeError(f"{format_value(name)} is divided by {way}.")
    at: list[Any] = [axis.threshold(column, cut) for cut in asked.cuts]
    if asked.groups:
        histogram = node.histogram(place, MOST_BARS)
        at = _categories(histogram, [group for group in asked.groups if group])
        if blank is not None and blank < len(asked.groups) and asked.groups[blank]:
            blank = sum(map(bool, asked.groups[:blank]))
        elif blank is not None:  # blanks that are alone in a group have a branch of their own
            return [*at, [None]], None
    if not at and not blank:
        raise GaintreeError("That leaves all the rows in one branch. Add a cut, or a branch.")
    return (at, None if blank is None else blank + 1) if at else ([None], None)


def _is_cut(column: Column) -> bool:
    return column.numeric or column.ordinal


def _codes(histogram: Histogram) -> list[int]:
    """The code of each bar but that of the blanks. A pool has that of its first category."""
    if histogram.column.numeric:
        return list(range(histogram.size))
    return [group[0] for group in histogram.split.groups[: histogram.size]]


def _categories(histogram: Histogram, groups: list[list[int]]) -> list[list[Any]]:
    """The categories that each group of bars stands for, given the bars' codes."""
    members = dict(zip(_codes(histogram), histogram.split.groups, strict=False))
    if not set().union(*groups) <= set(members):
        raise GaintreeError("A group names a category that this node does not show.")
    values = histogram.column.categories
    return [[values[code] for bar in group for code in members[bar]] for group in groups]


def _branching_of(histogram: Histogram, split: Split) -> Branching:
    """A split as a page has it."""
    has_blanks = histogram.counts.rows[histogram.size + 2] or split.saw_blank
    blank = split.blank if has_blanks and split.blank >= 0 else None
    groups = list(filter(None, split.groups))
    if histogram.column.ordinal:
        return Branching([float(group[-1]) for group in groups[:-1]], blank=blank)
    if histogram.column.numeric:
        # JSON has no -inf.
        return Branching(
            [cut if math.isfinite(cut) else str(cut) for cut in split.cuts], blank=blank
        )
    codes, shown = _codes(histogram), [list[int]() for _ in range(split.n_branches + 1)]
    for code, branch in zip(codes, branches_of(codes, split), strict=True):
        shown[branch].append(code)  # those that stop at the node make one more branch, the last
    while shown and not shown[-1]:
        shown.pop()
    return Branching(groups=shown, blank=blank)
