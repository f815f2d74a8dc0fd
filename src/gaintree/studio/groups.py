"""Words and measures groups of a node's rows, on the one scale that a panel has."""

import math
from collections.abc import Sequence

import numpy as np

from gaintree.fitting.branches import Division
from gaintree.render.view.palette import MUTED, class_colour
from gaintree.studio.answers import ClassKey, Group, Scale
from gaintree.tree.formatting import format_rows, format_value

TELLING_SHARE = 0.005  # of the node's rows; a smaller group does not stretch the scale
MOST_CLASSES = 8  # in a mix; the rest are drawn as one


class Ruler:
    def __init__(self, divisions: Sequence[Division]) -> None:
        """A scale that starts at 0 unless a figure is negative, and holds these divisions."""
        first = divisions[0]
        values = np.concatenate(
            [each.values[each.rows >= TELLING_SHARE * each.rows[0]] for each in divisions]
        )
        values = values[np.isfinite(values)]
        self._low, self._high = float(values.min(initial=0)), float(values.max(initial=0))
        self._classes, keys = _classes_of(first)
        self.scale = Scale(
            first.figure_name,
            first.text(self._low),
            first.text(self._high),
            self._bar(first.values[0]) or 0.0,
            keys,
        )

    def whole(self, division: Division) -> Group:
        return self.group(division, -1, "All")

    def group(self, division: Division, branch: int, label: str) -> Group:
        at = 1 + branch
        rows, value = float(division.rows[at]), float(division.values[at])
        held_out, new_value = "", math.nan
        if division.held_out:
            new_rows, new_value = float(division.held_out.rows.total[at]), division.new_values[at]
            held_out = "no rows"
            if new_rows:
                held_out = f"{division.text(new_value)} of {format_rows(new_rows)}"
        mix = []
        if self._classes and rows:
            counts = division.shown[at]
            mix = (counts[self._classes] / counts.sum()).tolist()
            mix += [max(1 - sum(mix), 0.0)] * (len(self.scale.classes) - len(mix))
        return Group(
            label,
            format_rows(rows),
            rows / float(division.rows[0]),
            division.text(value),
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


def _classes_of(division: Division) -> tuple[list[int], list[ClassKey]]:
    """The codes of the node's largest classes, and their legend. Two classes need none."""
    categories = division.tree.target.categories
    if len(categories) <= 2:
        return [], []
    present, counts = division.shown.present(0)
    codes = sorted(present[np.argsort(-counts, kind="stable")[:MOST_CLASSES]].tolist())
    keys = [ClassKey(format_value(categories[code]), class_colour(code)) for code in codes]
    return codes, keys + [ClassKey("other classes", MUTED)] * (len(codes) < len(present))
