"""Words and measures groups of a node's rows, on the one scale that a panel has."""

import math
from collections.abc import Sequence

import numpy as np

from gaintree.fitting.branches import SplitCounts
from gaintree.render.view.palette import MUTED, Palette
from gaintree.studio.answers import ClassKey, Group, Scale
from gaintree.tree.formatting import format_list, format_rows, format_share, format_value
from gaintree.tree.stats import NodeStats

TELLING_SHARE = 0.005  # of the node's rows; a smaller group does not stretch the scale
FAR = 1 / 3  # figures are far from 0 if the nearest is this share of the farthest
MOST_CLASSES = 8  # in a mix; the rest are drawn as one


class Ruler:
    def __init__(self, divisions: Sequence[SplitCounts]) -> None:
        """A scale that holds the figures of these divisions."""
        first = divisions[0]
        values = np.concatenate(
            [each.values[each.rows >= TELLING_SHARE * each.rows[0]] for each in divisions]
        )
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        # Figures that are all far from 0, as temperatures may be, would draw as equal bars.
        near_zero = min(abs(low), abs(high)) < FAR * max(-low, high)
        from_zero = near_zero or first.tree.target.number_style == "share"
        self._low, self._high = (min(low, 0.0), max(high, 0.0)) if from_zero else (low, high)
        node_bar = self._bar(first.values[0]) or 0.0
        self._classes, keys = _classes_of(first)
        self.scale = Scale(
            "commonest class" if _shows_commonest(first) else first.figure_name,
            first.text(self._low),
            first.text(self._high),
            node_bar,
            (self._bar(0.0) or 0.0) if self._low <= 0 <= self._high else node_bar,
            keys,
        )

    def whole(self, division: SplitCounts) -> Group:
        return self.group(division, -1, "All")

    def group(self, division: SplitCounts, branch: int, label: str) -> Group:
        at = 1 + branch
        rows, value = float(division.rows[at]), float(division.values[at])
        held_out, new_value = "", math.nan
        if division.held_out:
            new_rows, new_value = float(division.held_out.rows.total[at]), division.new_values[at]
            held_out = "no rows"
            if new_rows:
                new_figure = _figure(division, division.held_out.population, at)
                joint = "of" if new_figure.endswith("%") else "in"
                held_out = f"{new_figure} {joint} {format_rows(new_rows)}"
        mix = []
        if self._classes and rows:
            counts = division.shown[at]
            mix = (counts[self._classes] / counts.sum()).tolist()
            mix += [max(1 - sum(mix), 0.0)] * (len(self.scale.classes) - len(mix))
        return Group(
            label,
            format_rows(rows),
            rows / float(division.rows[0]),
            _figure(division, division.shown, at),
            self._bar(value),
            held_out,
            self._bar(new_value),
            mix or [0.0] * len(self.scale.classes),
        )

    def _bar(self, value: float) -> float | None:
        if math.isnan(value):
            return None
        span = self._high - self._low
        return float(min(max((value - self._low) / span, 0), 1)) if span else 0.0


def summary_of(division: SplitCounts) -> str:
    """Sentences on how far a split parts the rows."""
    branches = 1 + np.flatnonzero(division.rows[1:])
    values = np.sort(division.values[branches][~np.isnan(division.values[branches])])
    explained = f"That explains {format_share(division.explained)} of the variation here."
    if _shows_commonest(division):
        labels = list(dict.fromkeys(_commonest(division, at)[1] for at in branches.tolist()))
        if len(labels) == 1:
            return f"The commonest class is {labels[0]} in every branch. {explained}"
        return f"The branches' commonest classes are {format_list(labels)}. {explained}"
    if len(values) < 2:
        return explained
    low, high = division.text(values[0]), division.text(values[-1])
    spread = f"is {low} in every branch" if low == high else f"runs from {low} to {high}"
    return f"The {division.figure_name} {spread}. {explained}"


def _figure(division: SplitCounts, stats: NodeStats, at: int) -> str:
    """The rate or mean of some rows in a branch; or their share of its commonest class."""
    if not stats.total[at]:
        return ""
    if _shows_commonest(division) and division.rows[at]:
        code, label = _commonest(division, at)
        return f"{format_share(float(stats[at][code] / stats.total[at]))} are {label}"
    values = division.values if stats is division.shown else division.new_values
    return division.text(values[at]) or "not known"


def _shows_commonest(division: SplitCounts) -> bool:
    """Whether there are many classes, and the user has not named the one whose rate matters."""
    return len(division.tree.target.categories) > 2 and not division.tree.decision.explicit


def _commonest(division: SplitCounts, at: int) -> tuple[int, str]:
    code = int(division.shown[at].argmax())
    return code, format_value(division.tree.target.categories[code])


def _classes_of(division: SplitCounts) -> tuple[list[int], list[ClassKey]]:
    """The codes of the node's largest classes, and their legend. Two classes need none."""
    categories = division.tree.target.categories
    if len(categories) <= 2:
        return [], []
    present, counts = division.shown.present(0)
    codes = sorted(present[np.argsort(-counts, kind="stable")[:MOST_CLASSES]].tolist())
    palette = Palette(division.tree, None)
    keys = [ClassKey(format_value(categories[code]), palette.of_class(code)) for code in codes]
    if len(codes) < len(present):
        keys.append(ClassKey("other classes", MUTED))
    return codes, keys
