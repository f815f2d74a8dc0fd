"""Turns the cuts of a sketch into Splits, with round thresholds and the names of categories."""

from dataclasses import replace

import numpy as np

from gaintree.fitting.recipe import Place
from gaintree.learners.compact import tuning
from gaintree.learners.compact.growing import GrowthPlan
from gaintree.learners.compact.nodes import REAL, WEIGHT
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.tree.split import STOP, Split, Splits


def placed(sketch: Sketch, kept: Flags, plan: GrowthPlan, place: Place) -> tuple[Splits, Ints]:
    """The kept splits in the order of a Tree, and each node's number in the sketch.

    The sketch is used up. It goes a level at a time, as a cut that moves changes the rows below.
    """
    nodes = sketch.used
    nodes["left"][~kept] = -1
    answers, allowances = sketch.answers(sketch.totals, 0), _allowances(sketch, plan)
    splits: list[Split | None] = []
    order = [0]
    while level := order[len(splits) :]:
        on_numbers = [node for node in level if kept[node] and nodes["threshold"][node] > 0]
        gaps = [_gap(sketch, node, plan, answers, allowances[node]) for node in on_numbers]
        rounded = place(nodes["column"][on_numbers], *np.reshape(gaps, (-1, 2)).T)
        thresholds = dict(zip(on_numbers, rounded.tolist(), strict=True))
        for node in level:
            split, backward = _split(sketch, node, plan, thresholds) if kept[node] else (None, 0)
            splits.append(split)
            if split:
                order += [nodes["left"][node] + backward, nodes["left"][node] + 1 - backward]
    return Splits.of(splits), np.array(order)


def _allowances(sketch: Sketch, plan: GrowthPlan) -> Floats:
    """How far rounding may raise the loss at each node: by a few rows' worth of what it leaves."""
    nodes = sketch.used
    left = nodes["loss"].copy()
    for node in np.flatnonzero(nodes["left"] >= 0)[::-1].tolist():
        left[node] = left[nodes["left"][node]] + left[nodes["left"][node] + 1]
    one_row = nodes["row_weight"] / sketch.totals[: len(nodes), WEIGHT]
    if plan.rows.poisson:
        one_row = nodes["dispersion"] * nodes["row_weight"] / left.clip(1e-300)
    if plan.pruning.by_test:
        return left * np.minimum(tuning.TESTED_ROUNDING * one_row, tuning.MOST_ROUNDING)
    return left * np.clip(
        tuning.ROUNDING_ROWS * one_row, tuning.LEAST_ROUNDING, tuning.MOST_ROUNDING
    )


def _gap(sketch: Sketch, node: int, plan: GrowthPlan, answers: Floats, allowance: float) -> Floats:
    """The two values between which a threshold may be put."""
    cut, columns = sketch.cut_at(node), plan.rows.columns
    low, high = sketch.leeway(node, answers, allowance)
    ranks = (
        np.array([low or cut.threshold, high or cut.threshold + 1])
        - 2 ** columns.shifts[cut.column]
    )
    return columns.values[cut.column].take(ranks, mode="clip").astype(np.float64)


def _split(
    sketch: Sketch, node: int, plan: GrowthPlan, thresholds: dict[int, float]
) -> tuple[Split, int]:
    """A node's Split, and 1 if its sides change places. Its rows then go to its children."""
    cut, rows = sketch.cut_at(node), plan.rows
    values, members = rows.columns.values[cut.column], sketch.rows_at(node)
    codes, code = rows.codes[cut.column].take(members), cut.threshold
    if cut.threshold < 0:
        sides = np.unpackbits(np.frombuffer(cut.side, np.uint8), bitorder="little")
        reals = sums(codes, rows.records[members, REAL], 0)
        is_rare = reals <= plan.grower.rules.least_named
        n_named = rows.columns.n_named if plan.grower.rules.names_rare else rows.columns.n_common
        is_rare[n_named[cut.column] + 1 :] = True
        split, backward = _by_names(sides[: len(reals)], reals, is_rare, values)
        groups = tuple(
            tuple(sorted(values[np.array(group, int) - 1].tolist())) for group in split.groups
        )
        split = replace(split, column=cut.column, groups=groups)
    elif cut.threshold == 0:  # blanks alone go last
        split, backward = Split(cut.column, 2, blank=1, saw_blank=True), 1
    else:
        saw_blank = bool(rows.records[members[codes == 0], REAL].any())
        blank = cut.blank_right if saw_blank else STOP
        split, backward = Split(cut.column, 2, (thresholds[node],), (), blank, STOP, saw_blank), 0
        code = (
            values.searchsorted(thresholds[node], "right")
            - 1
            + 2 ** rows.columns.shifts[cut.column]
        )
    sketch.move(node, code)
    return split, backward


def _by_names(sides: Ints, reals: Floats, is_rare: Flags, values: Ints) -> tuple[Split, int]:
    """A split of codes that have these sides and real rows, and 1 if the sides change places.

    Rare codes go unnamed, if they are beside one that is named. The first branch is that of the
    first of the named `values`.
    """
    is_named = reals > 0
    is_named[0] = False
    is_rare = is_named & is_rare
    other = sides[is_rare.argmax()]
    is_other = is_rare & (sides == other) & (is_named & ~is_rare)[sides == other].any()
    is_named &= ~is_other
    named = np.flatnonzero(is_named)
    backward = int(sides[named[values[named - 1].argmin()]])
    groups = tuple(
        tuple(np.flatnonzero(is_named & (sides == at ^ backward)).tolist()) for at in (0, 1)
    )
    saw_blank, saw_other = bool(reals[0]), bool(is_other.any())
    blank = int(sides[0]) ^ backward if saw_blank else STOP
    unseen = int(other) ^ backward if saw_other else STOP
    return Split(0, 2, (), groups, blank, unseen, saw_blank, saw_other), backward
