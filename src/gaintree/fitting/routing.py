"""Sends training rows down a split that already exists, one node at a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.stats import stats_of
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.table import Table
from gaintree.tree.split import BLEND, Split


class NodeMembers(NamedTuple):
    """Some rows of a table, each with the weight that reached a node."""

    rows: Ints
    weights: Floats

    @classmethod
    def whole(cls, table: Table) -> "NodeMembers":
        weights = np.ones(len(table)) if table.weights is None else table.weights
        return cls(np.arange(len(table)), weights)

    def stats(self, table: Table) -> Floats:
        return stats_of(table.target[self.rows], self.weights, len(table.schema.classes))

    def take(self, which: Array) -> "NodeMembers":
        return NodeMembers(self.rows[which], self.weights[which])


def branches_of(split: Split, cells: Array) -> Ints:
    """Each cell's branch, or STOP or BLEND."""
    if not split.groups:
        return np.where(np.isnan(cells), split.blank, np.searchsorted(split.cuts, cells))
    codes = np.array([BLANK, *(code for group in split.groups for code in group)])
    branches = np.repeat([split.blank, *range(split.n_branches)], [1, *map(len, split.groups)])
    order = np.argsort(codes)
    places = order[np.minimum(np.searchsorted(codes, cells, sorter=order), len(codes) - 1)]
    return np.where(codes[places] == cells, branches[places], split.unseen)


def divide(split: Split, table: Table, part: NodeMembers) -> tuple[list[NodeMembers], NodeMembers]:
    """The rows of each branch, and apart from them the blanks that are to be shared out."""
    branches = branches_of(split, table.columns[split.column][part.rows])
    order = np.argsort(
        branches.astype(np.int16 if split.n_branches < 2**15 else np.int64), kind="stable"
    )
    rows, weights = part.take(order)
    ends = np.searchsorted(branches[order], np.arange(BLEND, split.n_branches), "right").tolist()
    parts = [NodeMembers(rows[a:b], weights[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
    return parts[-BLEND:], parts[0]


def distribute(split: Split, table: Table, part: NodeMembers) -> list[NodeMembers]:
    """The rows of each branch, with blanks shared as the known rows are."""
    parts, blanks = divide(split, table, part)
    if not len(blanks.rows):
        return parts
    known = np.array([each.weights.sum() for each in parts])
    shares = known / known.sum() if known.any() else np.full(len(parts), 1 / len(parts))
    return [
        NodeMembers(
            np.append(each.rows, blanks.rows), np.append(each.weights, blanks.weights * share)
        )
        if share
        else each
        for each, share in zip(parts, shares, strict=True)
    ]


def with_branch_for_each_value(split: Split, cells: Array) -> tuple[Split, list[int]]:
    """Adds the branches that an `id3` split lacks for these cells.

    Also returns each branch's old number, or -1 if it is new.
    """
    blanks = cells == BLANK if split.groups else np.isnan(cells)
    has_blank = split.saw_blank or bool(blanks.any())
    old: list[int] = list(range(len(split.cuts) + 1))
    groups: tuple[tuple[int, ...], ...] = ()
    if split.groups:
        known = {group[0]: branch for branch, group in enumerate(split.groups) if group}
        codes = sorted({*known, *np.unique(cells[~blanks]).tolist()})
        old = [known.get(code, -1) for code in codes]
        groups = (*((code,) for code in codes), *[()] * has_blank)
    blank = len(old) if has_blank else split.blank
    old += [split.blank] * has_blank
    return replace(split, n_branches=len(old), groups=groups, blank=blank, saw_blank=has_blank), old
