"""Every threshold or subset of one column at a node, as a textbook lists them."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.settings import SLACK, Blanks
from gaintree.editing.by_hand import OpenNode
from gaintree.editing.cuts import ParsedBranching
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_weight
from gaintree.tree.split import BLEND, Split

MOST_TRIALS = 40  # a longer list is no help in checking a tree by hand


class Trial(NamedTuple):
    split: Split
    rows: list[float]  # of each branch
    gain: float
    allowed: bool  # whether each branch has as many rows as the algorithm needs


def trials(node: OpenNode, column: int) -> list[Trial]:
    """The two-way splits among which the column's best was chosen.

    There are none for a column that has a branch for each value, or that has too many to list.
    """
    found = []
    for branching in _branchings(node, column):
        split, gain = node.completed(column, branching, None)
        rows = node.divider.divided(split).rows[1:].tolist()
        found.append(Trial(split, rows, gain, _is_allowed(node, split)))
    return found


def trial_table(node: OpenNode, column: int) -> tuple[list[list[str]], int | None]:
    """The trials in words, under a heading, and the row of the best. It is empty without trials."""
    tried = trials(node, column)
    if not tried:
        return [], None
    table = [["split", "rows", "gain", ""]]
    most = max((each.gain for each in tried if each.allowed), default=np.inf)
    chosen = [each.split for each in node.tried if each.split.column == column]
    best = None
    for split, rows, gain, allowed in tried:
        labels = " | ".join(each.label for each in branch_conditions(node.schema, split))
        note = "" if allowed else "too few rows"
        if allowed and gain >= most - TIE * float(node.batch.nodes.impurity[0]):
            note = "highest gain"
            if best is None or _sides(split) in map(_sides, chosen):
                best = len(table)
        sizes = " | ".join(map(format_weight, rows))
        table.append([labels, sizes, node.schema.target.format_score(gain), note])
    return table, best


def _sides(split: Split) -> tuple[object, ...]:
    return split.cuts, frozenset(filter(None, split.groups))


def _branchings(node: OpenNode, index: int) -> Iterator[ParsedBranching]:
    column, search = node.schema.columns[index], node.recipe.search
    cells = node.divider.training.cells(index)
    known = ~np.isnan(cells) if column.numeric else cells != BLANK
    values = np.unique(cells[known])
    if column.numeric or column.ordinal:
        if len(values) - 1 > MOST_TRIALS:
            return
        places = np.full(max(len(values) - 1, 0), index, np.int32)
        lows, highs = values[:-1].astype(np.float64), values[1:].astype(np.float64)
        levels = tuple(range(len(column.categories)))
        for cut in node.recipe.place(places, lows, highs).tolist():
            if column.ordinal:
                yield ParsedBranching(groups=(levels[: int(cut) + 1], levels[int(cut) + 1 :]))
            else:
                yield ParsedBranching(cuts=(cut,))
        everything = ParsedBranching(groups=(levels,) if levels else (), blank=1)
    elif search.subsets and 1 < len(values) <= MOST_TRIALS.bit_length():
        first, *others = values.tolist()
        for size in range(len(others)):
            for with_first in combinations(others, size):
                rest = tuple(code for code in others if code not in with_first)
                yield ParsedBranching(groups=((first, *with_first), rest))
        everything = ParsedBranching(groups=((first, *others),), blank=1)
    else:
        return
    if search.blanks is Blanks.LEARNED_SIDE and known.any() and not known.all():
        yield everything  # against the blanks


def _is_allowed(node: OpenNode, split: Split) -> bool:
    """Whether the branches are large enough, without the blanks that `c4.5` shares out."""
    search = node.recipe.search
    rows = node.divider.divided(split).rows[1:]
    if split.blank == BLEND:
        rows = node.divider.divided(Split(split.column, 2, split.cuts, split.groups)).rows[1:]
    least = max(search.min_leaf, min(search.side_share * float(rows.sum()), search.side_cap))
    return bool((rows[:2] >= least - SLACK).all())
