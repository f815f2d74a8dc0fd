"""Describes groups of a node's rows, in words and as bars on the one scale that a panel has."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gaintree.fitting.branches import SplitCounts
from gaintree.fitting.draft import stump
from gaintree.render.view.palette import MUTED, Palette
from gaintree.studio.answers import ClassKey, Group, Scale
from gaintree.tree.formatting import format_list, format_rows, format_share
from gaintree.tree.shown import shown_category
from gaintree.tree.split import Split
from gaintree.tree.stats import NodeStats

LARGE_SHARE = 0.005  # of the node's rows; a smaller group does not stretch the scale
FAR = 1 / 3  # figures are far from 0 if the nearest is this share of the farthest
MOST_CLASSES = 8  # in a mix; the rest are drawn as one
ROUNDING = 1e-6  # of sums of shared rows
NO_BRANCH = "no branch: they stop here"


class GroupScale:
    """A scale that holds the figures of the branches of some splits of one node."""

    def __init__(self, all_counts: Sequence[SplitCounts]) -> None:
        first = all_counts[0]
        values = np.concatenate(
            [each.values[each.rows >= LARGE_SHARE * each.rows[0]] for each in all_counts]
        )
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        # Figures that are all far from 0, as temperatures may be, would draw as equal bars.
        near_zero = min(abs(low), abs(high)) < FAR * max(-low, high)
        from_zero = near_zero or first.tree.target.number_style == "share"
        self._low, self._high = (min(low, 0.0), max(high, 0.0)) if from_zero else (low, high)
        node_bar = self._bar(first.values[0]) or 0.0
        self._classes, keys = _classes_of(first)
        self.record = Scale(
            "commonest class" if _shows_commonest(first) else first.figure_name,
            first.text(self._low),
            first.text(self._high),
            node_bar,
            (self._bar(0.0) or 0.0) if self._low <= 0 <= self._high else node_bar,
            keys,
        )

    def whole(self, counts: SplitCounts) -> Group:
        return self.group(counts, -1, "All")

    def group(self, counts: SplitCounts, branch: int, label: str) -> Group:
        """The record of one branch of a split. Branch -1 is the whole node."""
        at = 1 + branch
        rows, value = float(counts.rows[at]), float(counts.values[at])
        held_out, new_value = "", math.nan
        if counts.held_out:
            new_rows, new_value = float(counts.held_out.rows.total[at]), counts.new_values[at]
            held_out = "no rows"
            if new_rows:
                new_figure = _figure(counts, counts.held_out.population, at)
                joint = "of" if new_figure.endswith("%") else "in"
                held_out = f"{new_figure} {joint} {format_rows(new_rows)}"
        mix = []
        if self._classes and rows:
            by_class = counts.shown[at]
            mix = (by_class[self._classes] / by_class.sum()).tolist()
            mix += [max(1 - sum(mix), 0.0)] * (len(self.record.classes) - len(mix))
        return Group(
            label,
            format_rows(rows),
            rows / float(counts.rows[0]),
            _figure(counts, counts.shown, at),
            self._bar(value),
            held_out,
            self._bar(new_value),
            mix or [0.0] * len(self.record.classes),
        )

    def together(self, counts: SplitCounts, branches: list[int], label: str) -> Group:
        """The record of several branches of a split as one."""
        nodes = np.append(0, 1 + np.array(branches))
        owners = np.minimum(np.arange(len(nodes)), 1)
        pooled = _as_one_branch(counts, lambda stats: stats.take(nodes).pooled(owners, 2))
        return self.group(pooled, 0, label)

    def stopped(self, counts: SplitCounts) -> list[Group]:
        """The record of the rows that take no branch of a split, if there are any."""
        tree = counts.tree
        tables = filter(None, [tree.counts, counts.held_out])
        if not any(tree.falls(each.rows.total)[0] > ROUNDING for each in tables):
            return []
        root = np.array([0])
        ended = _as_one_branch(
            counts,
            lambda stats: NodeStats.joined([stats.take(root), tree.ended_at(stats).take(root)]),
        )
        return [self.group(ended, 0, NO_BRANCH)]

    def _bar(self, value: float) -> float | None:
        """A figure's place on the scale. That of a small group may be below 0 or above 1."""
        if math.isnan(value):
            return None
        span = self._high - self._low
        if not span:
            return 0.0 if math.isclose(value, self._low) else math.copysign(2, value - self._low)
        return round(float((value - self._low) / span), 9)


def _as_one_branch(counts: SplitCounts, pick: Callable[[NodeStats], NodeStats]) -> SplitCounts:
    """The counts of a node and one branch, whose stats `pick` makes from those of a whole split."""
    tree = stump(Split(0, 1), counts.tree).recounted(counts.tree.counts.each(pick))
    return SplitCounts(tree, counts.placed, counts.held_out and counts.held_out.each(pick))


def summary_of(counts: SplitCounts) -> str:
    """Sentences on how far a split parts the rows."""
    branches = 1 + np.flatnonzero(counts.rows[1:])
    values = np.sort(counts.values[branches][~np.isnan(counts.values[branches])])
    explained = f"That explains {format_share(counts.explained)} of the variation here."
    if _shows_commonest(counts):
        labels = list(dict.fromkeys(_commonest(counts, at)[1] for at in branches.tolist()))
        if len(labels) == 1:
            return f"The commonest class is {labels[0]} in every branch. {explained}"
        return f"The branches' commonest classes are {format_list(labels)}. {explained}"
    if len(values) < 2:
        return explained
    low, high = counts.text(values[0]), counts.text(values[-1])
    spread = f"is {low} in every branch" if low == high else f"runs from {low} to {high}"
    return f"The {counts.figure_name} {spread}. {explained}"


def _figure(counts: SplitCounts, stats: NodeStats, at: int) -> str:
    """The rate or mean of some rows in a branch; or their share of its commonest class."""
    if not stats.total[at]:
        return ""
    if _shows_commonest(counts) and counts.rows[at]:
        code, label = _commonest(counts, at)
        return f"{format_share(float(stats[at][code] / stats.total[at]))} are {label}"
    values = counts.values if stats is counts.shown else counts.new_values
    return counts.text(values[at]) or "not known"


def _shows_commonest(counts: SplitCounts) -> bool:
    """Whether there are many classes, and the user has not named the one whose rate matters."""
    return len(counts.tree.target.categories) > 2 and not counts.tree.decision.explicit


def _commonest(counts: SplitCounts, at: int) -> tuple[int, str]:
    """The code and the label of the commonest class in a branch."""
    code = int(counts.shown[at].argmax())
    return code, shown_category(counts.tree.target, code)


def _classes_of(counts: SplitCounts) -> tuple[list[int], list[ClassKey]]:
    """The classes that a mix shows, which are the node's largest. Two classes need no mix.

    Returns:
        Their codes, and the legend, which ends with an entry for any other classes.
    """
    target = counts.tree.target
    if len(target.categories) <= 2:
        return [], []
    present, sizes = counts.shown.present(0)
    codes = sorted(present[np.argsort(-sizes, kind="stable")[:MOST_CLASSES]].tolist())
    palette = Palette(counts.tree, None)
    keys = [ClassKey(shown_category(target, code), palette.of_class(code)) for code in codes]
    if len(codes) < len(present):
        keys.append(ClassKey("other classes", MUTED))
    return codes, keys
