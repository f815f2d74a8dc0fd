"""What the studio shows of one node: its candidates, a column's histogram, a split's preview."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.editing.branching import ParsedBranching, parse_branching, with_blanks_to
from gaintree.editing.by_hand import NodeSplitter, moves_cuts, split_by_hand
from gaintree.editing.histogram import Histogram
from gaintree.editing.history import Snapshot
from gaintree.editing.regrowth import protected_splits
from gaintree.errors import GaintreeError
from gaintree.fitting.draft import in_subtree
from gaintree.learners.checks import column_named
from gaintree.options.doors import for_page
from gaintree.studio import axis
from gaintree.studio.answers import Bar, Candidate, ColumnPanel, NodePanel, Preview
from gaintree.studio.groups import GroupScale, summary_of
from gaintree.studio.requests import OTHER_CATEGORIES, Branching
from gaintree.studio.scores import effect_of
from gaintree.support.arrays import Flags
from gaintree.tree.column import Column
from gaintree.tree.conditions import branch_conditions, path_text
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count, format_grouped, format_share, format_value
from gaintree.tree.shown import shown_title
from gaintree.tree.split import Split
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree
from gaintree.tree.worksheet import CandidateSplit

MOST_BARS = 300  # of categories; the rarer ones share one more
MOST_BRANCHES = 12  # that a candidate lists


class Panels:
    """The panels of one node of a snapshot's tree."""

    def __init__(self, snapshot: Snapshot, node: NodeSplitter) -> None:
        self._snapshot, self._node, self._schema = snapshot, node, node.schema
        self._tree, self._index = node.counter.tree, node.counter.node
        self._split = self._tree.splits[self._index]

    def node_panel(self) -> NodePanel:
        node, tree, index = self._node, self._tree, self._index
        all_counts = node.counter.counts_of_each(
            [each.split for each in node.candidates], node.batch
        )
        whole = all_counts[0] if all_counts else node.histogram(0, MOST_BARS).counts
        scale = GroupScale([whole, *all_counts])
        best = max((each.score for each in node.candidates), default=0.0)
        candidates = [self._candidate(candidate, scale, best) for candidate in node.candidates]
        splittable = {each.split.column for each in node.candidates}
        summary = "No split: it does not vary here, or the algorithm's rules allow none."
        for at, column in enumerate(self._schema.columns):
            if at not in splittable:
                label, in_use = shown_title(column), self._uses(at)
                candidates.append(Candidate(column.name, label, summary, [], 0, "", in_use, ""))
        return NodePanel(
            node.number,
            path_text(self._schema, tree, index) or "All rows",
            scale.whole(whole),
            scale.record,
            candidates,
            bool(tree.is_leaf[index]),
            pruning_warning(tree, index),
            _discarding(tree, in_subtree(tree, index) & ~protected_splits(tree), "learns again"),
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
            bars[:size] = [
                bars[at] for at in np.argsort(counts.values[1 : size + 1], kind="stable")
            ]
        return ColumnPanel(
            self._node.number,
            name,
            shown_title(column),
            "cuts" if _is_cut(column) else "groups",
            bars,
            bar(size + 1, -1) if counts.rows[size + 2] else None,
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
        split, _ = node.complete_split(place, branches, self._split)
        histogram, counts = node.histogram(place, MOST_BARS), node.counter.counts_of(split)
        scale = GroupScale([histogram.counts])
        labels = [each.label for each in branch_conditions(self._schema, split)]
        understood = _branching_of(histogram, split)
        return Preview(
            understood,
            [axis.stop_at(histogram, float(cut)) for cut in understood.cuts],
            [scale.group(counts, branch, label) for branch, label in enumerate(labels)],
            summary_of(counts),
            self._effect(place, branches),
            self._warning(split),
        )

    def _first_preview(self, histogram: Histogram) -> Preview | None:
        """The preview of the node's split if it is on this column, or else of the column's best."""
        place = histogram.split.column
        for split in (self._split, *(each.split for each in self._node.candidates)):
            if split and split.column == place:
                with suppress(GaintreeError):  # a loaded tree's split may leave a branch empty
                    return self.preview(histogram.column.name, _branching_of(histogram, split))
        return None

    def _candidate(self, candidate: CandidateSplit, scale: GroupScale, best: float) -> Candidate:
        """A column's best split; or, for the column in use, the split that the node has."""
        counter, column = self._node.counter, candidate.split.column
        split = self._split if self._split and self._uses(column) else candidate.split
        counts, conditions = counter.counts_of(split), branch_conditions(self._schema, split)
        largest = np.argsort(-counts.rows[1:], kind="stable")[:MOST_BRANCHES].tolist()
        summary, scores = summary_of(counts), f"gain {self._score(candidate.gain)}"
        best_share = counter.counts_of(candidate.split).explained
        if round(best_share, 3) > round(counts.explained, 3):
            summary += f" The best split on this column explains {format_share(best_share)}."
        if not math.isclose(best_share, counts.explained):
            scores = f"the algorithm's split: {scores}"
        if len(largest) < split.n_branches:
            summary += f" These are the largest of its {split.n_branches:,} branches."
        if not candidate.eligible and self._snapshot.tables.task.algorithm.best_first:
            summary += f" By its own rules, {self._snapshot.model.algorithm} would not choose it."
        if (score := self._node.recipe.method.score) != "gain":
            scores += f", {score} {self._score(candidate.score)}"
        return Candidate(
            self._schema.columns[column].name,
            shown_title(self._schema.columns[column]),
            summary,
            [scale.group(counts, at, conditions[at].label) for at in sorted(largest)],
            max(candidate.score, 0.0) / best if best > 0 else 0.0,
            scores,
            self._uses(split.column),
            self._warning(split),
        )

    def _effect(self, column: int, branches: ParsedBranching) -> str:
        """A sentence on what a split would do to the first score, or on why it is refused."""
        snapshot = self._snapshot
        try:
            tree = split_by_hand(snapshot.tables.source, self._node, column, branches)
        except GaintreeError as refusal:  # as a monotone tree may make
            return for_page(str(refusal))
        return effect_of(replace(snapshot, tree=tree), snapshot)

    def _score(self, score: float) -> str:
        """A score as text: in full for a table that may be checked by hand, or to three digits."""
        if self._tree.counts.rows.total[0] <= TEXTBOOK_ROWS:
            return self._schema.target.format_score(score)
        return format_grouped(float(f"{score:.3g}"))

    def _uses(self, column: int) -> bool:
        return self._split is not None and self._split.column == column

    def _warning(self, split: Split) -> str:
        """A sentence on what a split would discard, besides the one that it replaces."""
        if moves_cuts(self._split, split):
            return ""
        lower = in_subtree(self._tree, self._index)
        lower[self._index] = False
        return _discarding(self._tree, lower, "discards", " below this node")


def pruning_warning(tree: Tree, node: int) -> str:
    """A sentence on what making a node a leaf would discard."""
    return _discarding(tree, in_subtree(tree, node), "discards")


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
        at = [_categories(histogram, group) for group in asked.groups if group]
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
    """The code of each bar but that of the blanks."""
    if histogram.column.numeric:
        return list(range(histogram.size))
    codes = [code for (code,) in histogram.split.groups[: histogram.size]]
    return [*codes, OTHER_CATEGORIES] if histogram.others else codes


def _categories(histogram: Histogram, codes: list[int]) -> list[Any]:
    """The categories that some bars stand for, given the bars' codes."""
    if not set(codes) <= set(_codes(histogram)):
        raise GaintreeError("A group names a category that this node does not show.")
    if OTHER_CATEGORIES in codes:
        codes = [code for code in (*codes, *histogram.others) if code != OTHER_CATEGORIES]
    return [histogram.column.categories[code] for code in codes]


def _branching_of(histogram: Histogram, split: Split) -> Branching:
    """A split as a page has it. The rarest categories all go where most of them do."""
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
    listed, others = set(_codes(histogram)), set(histogram.others)
    shown = [[code for code in group if code in listed] for group in groups]
    if others:
        most = np.argmax([len(others.intersection(group)) for group in groups])
        shown[most].append(OTHER_CATEGORIES)
    return Branching(groups=shown, blank=blank)


def _discarding(tree: Tree, nodes: Flags, verb: str, place: str = "") -> str:
    """A sentence on what becomes of the splits among some nodes. Empty if there are none."""
    splits = nodes & ~tree.is_leaf
    count, by_hand = int(splits.sum()), int((tree.reasons[splits] == Reason.BY_HAND).sum())
    if not count:
        return ""
    own = f" ({by_hand:,} made by hand)" if by_hand else ""
    return f"This {verb} {format_count(count, 'split')}{place}{own}."
