"""What the studio shows of one node: its candidates, a column's histogram, a split's preview."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.editing import cuts
from gaintree.editing.by_hand import OpenNode, moves, split_by_hand
from gaintree.editing.history import Stage
from gaintree.editing.ranges import Histogram
from gaintree.editing.regrowth import held_by_hand
from gaintree.errors import GaintreeError
from gaintree.fitting.draft import below
from gaintree.learners.checks import column_named
from gaintree.studio import axis
from gaintree.studio.answers import Bar, Candidate, ColumnPanel, NodePanel, Preview
from gaintree.studio.groups import Ruler, summary_of
from gaintree.studio.requests import OTHER_CATEGORIES, Branching
from gaintree.studio.scores import effect_of
from gaintree.support.arrays import Flags
from gaintree.tree.column import Column
from gaintree.tree.conditions import branch_conditions, path_text
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count, format_grouped, format_share, format_value
from gaintree.tree.split import Split
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree
from gaintree.tree.worksheet import CandidateSplit

MOST_BARS = 300  # of categories; the rarer ones share one more
MOST_BRANCHES = 12  # that a candidate lists


class Panels:
    def __init__(self, stage: Stage, node: OpenNode) -> None:
        self._stage, self._node, self._schema = stage, node, node.schema
        self._tree, self._index = node.divider.tree, node.divider.node
        self._split = self._tree.splits[self._index]

    def node_panel(self) -> NodePanel:
        node, tree, index = self._node, self._tree, self._index
        divisions = node.divider.all_divided([each.split for each in node.tried], node.batch)
        whole = divisions[0] if divisions else node.histogram(0, MOST_BARS).division
        ruler = Ruler([whole, *divisions])
        best = max((each.score for each in node.tried), default=0.0)
        candidates = [self._candidate(tried, ruler, best) for tried in node.tried]
        splittable = {each.split.column for each in node.tried}
        summary = "No split: it does not vary here, or the algorithm's rules allow none."
        for at, column in enumerate(self._schema.columns):
            if at not in splittable:
                candidates.append(Candidate(column.name, summary, [], 0, "", self._uses(at), ""))
        return NodePanel(
            node.number,
            path_text(self._schema, tree, index) or "All rows",
            ruler.whole(whole),
            ruler.scale,
            candidates,
            bool(tree.is_leaf[index]),
            pruning_warning(tree, index),
            _discarding(tree, below(tree, index) & ~held_by_hand(tree), "learns again"),
        )

    def column_panel(self, name: str) -> ColumnPanel:
        place = column_named(self._schema, name, "The request")
        histogram = self._node.histogram(place, MOST_BARS)
        column, division, size = histogram.column, histogram.division, histogram.size
        ruler = Ruler([division])
        tallest = float(division.rows[1:].max())

        def bar(branch: int, code: int) -> Bar:
            group = ruler.group(division, branch, histogram.labels[branch])
            return Bar(code, float(division.rows[1 + branch]) / tallest, group)

        bars = [bar(branch, code) for branch, code in enumerate(_codes(histogram))]
        if not _is_cut(column):  # so that categories which could share a branch are neighbours
            bars[:size] = [
                bars[at] for at in np.argsort(division.values[1 : size + 1], kind="stable")
            ]
        return ColumnPanel(
            self._node.number,
            name,
            "cuts" if _is_cut(column) else "groups",
            bars,
            bar(size + 1, -1) if division.rows[size + 2] else None,
            ruler.scale,
            axis.ticks(histogram),
            axis.stops(histogram),
            self._first_preview(histogram),
        )

    def preview(self, name: str, asked: Branching) -> Preview:
        """What `Editor.split` would do, by the same arguments and the same code."""
        node, place = self._node, column_named(self._schema, name, "The request")
        at, blanks_to = arguments_of(node, name, asked)
        branches = cuts.branching(self._schema.columns[place], at)
        branches = cuts.with_blanks_to(branches, blanks_to, None)
        split, _ = node.completed(place, branches, self._split)
        histogram, division = node.histogram(place, MOST_BARS), node.divider.divided(split)
        ruler = Ruler([histogram.division])
        labels = [each.label for each in branch_conditions(self._schema, split)]
        understood = _branching_of(histogram, split)
        return Preview(
            understood,
            [axis.stop_at(histogram, float(cut)) for cut in understood.cuts],
            [ruler.group(division, branch, label) for branch, label in enumerate(labels)],
            summary_of(division),
            self._effect(place, branches),
            self._warning(split),
        )

    def _first_preview(self, histogram: Histogram) -> Preview | None:
        place = histogram.split.column
        for split in (self._split, *(each.split for each in self._node.tried)):
            if split and split.column == place:
                with suppress(GaintreeError):  # a loaded tree's split may leave a branch empty
                    return self.preview(histogram.column.name, _branching_of(histogram, split))
        return None

    def _candidate(self, tried: CandidateSplit, ruler: Ruler, best: float) -> Candidate:
        """A column's best split; or, for the column in use, the split that the node has."""
        divider, column = self._node.divider, tried.split.column
        split = self._split if self._split and self._uses(column) else tried.split
        division, conditions = divider.divided(split), branch_conditions(self._schema, split)
        largest = np.argsort(-division.rows[1:], kind="stable")[:MOST_BRANCHES].tolist()
        summary, scores = summary_of(division), f"gain {self._score(tried.gain)}"
        best_share = divider.divided(tried.split).explained
        if round(best_share, 3) > round(division.explained, 3):
            summary += f" The best split on this column explains {format_share(best_share)}."
        if not math.isclose(best_share, division.explained):
            scores = f"the algorithm's split: {scores}"
        if len(largest) < split.n_branches:
            summary += f" These are the largest of its {split.n_branches:,} branches."
        if not tried.eligible and self._stage.tables.task.algorithm.best_first:
            summary += f" By its own rules, {self._stage.model.algorithm} would not choose it."
        if (score := self._node.recipe.method.score) != "gain":
            scores += f", {score} {self._score(tried.score)}"
        return Candidate(
            self._schema.columns[split.column].name,
            summary,
            [ruler.group(division, at, conditions[at].label) for at in sorted(largest)],
            max(tried.score, 0.0) / best if best > 0 else 0.0,
            scores,
            self._uses(split.column),
            self._warning(split),
        )

    def _effect(self, column: int, branches: cuts.ParsedBranching) -> str:
        stage = self._stage
        try:
            tree = split_by_hand(stage.tables.source, self._node, column, branches)
        except GaintreeError as refusal:  # as a monotone tree may make
            return str(refusal)
        return effect_of(replace(stage, tree=tree), stage)

    def _score(self, score: float) -> str:
        """In full for a table that may be checked by hand, and otherwise to three digits."""
        if self._tree.counts.rows.total[0] <= TEXTBOOK_ROWS:
            return self._schema.target.format_score(score)
        return format_grouped(float(f"{score:.3g}"))

    def _uses(self, column: int) -> bool:
        return self._split is not None and self._split.column == column

    def _warning(self, split: Split) -> str:
        """What a split would discard, besides the one that it replaces."""
        if moves(self._split, split):
            return ""
        lower = below(self._tree, self._index)
        lower[self._index] = False
        return _discarding(self._tree, lower, "discards", " below this node")


def pruning_warning(tree: Tree, node: int) -> str:
    """What making a node a leaf would discard."""
    return _discarding(tree, below(tree, node), "discards")


def arguments_of(node: OpenNode, name: str, asked: Branching) -> tuple[list[Any], int | None]:
    """The `at` and `blanks_to` of `Editor.split`, for the branching that a page gave."""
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
    if not set(codes) <= set(_codes(histogram)):
        raise GaintreeError("A group names a category that this node does not show.")
    if OTHER_CATEGORIES in codes:
        codes = [code for code in (*codes, *histogram.others) if code != OTHER_CATEGORIES]
    return [histogram.column.categories[code] for code in codes]


def _branching_of(histogram: Histogram, split: Split) -> Branching:
    """A split as a page has it. The rarest categories all go where most of them do."""
    has_blanks = histogram.division.rows[histogram.size + 2] or split.saw_blank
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
