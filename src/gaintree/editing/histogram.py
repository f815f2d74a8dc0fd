"""Cuts a column at a node into the round ranges, or the categories, of a histogram."""

from dataclasses import dataclass

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.fitting.branches import Branches, SplitCounter, SplitCounts
from gaintree.support.arrays import Array, Floats
from gaintree.tree.column import Column
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.formatting import equals
from gaintree.tree.ranges import range_ends
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, shown_category, shown_cell
from gaintree.tree.split import Split

MOST_RANGES = 24


@dataclass(frozen=True)
class Histogram:
    """A column's ranges or categories at a node, with the rows in each.

    They are the first branches of `split`. Two more follow: the categories that only test rows
    have, and the blanks.
    """

    column: Column
    split: Split
    counts: SplitCounts
    conditions: list[str]
    labels: list[str]  # each condition without the column's name
    ends: Floats  # for numbers: the least value, each cut, and the greatest value
    single_values: bool  # whether each range holds just one value

    @property
    def size(self) -> int:
        """The number of ranges, or of categories and pools of rare ones."""
        return len(self.conditions) - 2

    def has_rows(self, branch: int) -> bool:
        held_out = self.counts.held_out
        new_rows = held_out.rows.total[1 + branch] if held_out else 0
        return bool(self.counts.rows[1 + branch] or new_rows)

    def branches(self) -> Branches:
        """A record for each range or category, and for the others and the blanks if any."""
        extra = filter(self.has_rows, (self.size, self.size + 1))
        return self.counts.branches(self.conditions, self.labels, [*range(self.size), *extra])


def histogram(
    schema: Schema,
    counter: SplitCounter,
    index: int,
    most: int | None = None,
    apart: Split | None = None,
) -> Histogram:
    """The histogram of a column.

    Args:
        most: Only so many categories have bars of their own, and the rarer ones are pooled.
        apart: A split on the column, whose branches each have their own pool.
    """
    column, cells = schema.columns[index], counter.training.cells(index)
    ends, single_values = np.empty(0), False
    if column.numeric:
        ends, single_values = range_ends(column, cells[np.isfinite(cells)], MOST_RANGES)
        size = max(len(ends) - 1, 1)
        split = Split(index, size + 2, cuts=tuple(ends[1:-1].tolist()), blank=size + 1)
        labels = [shown_cell(column, value) for value in ends[1:].tolist() if single_values]
    else:
        listed, rare = _listed(column, cells, most)
        bars = [*((code,) for code in listed), *_pools(rare, apart)]
        size = len(bars)
        # A split on categories needs a route, and blanks never look at the one for code 0.
        spare = () if listed or not column.categories else (0,)
        groups = (*bars, spare, ())
        split = Split(index, size + 2, groups=groups, blank=size + 1, unseen=size)
        labels = [_label(column, codes) for codes in bars]

    name = brief_name(column)
    conditions = [f"{name} {equals(label)}" for label in labels]
    if column.numeric and not single_values:
        ranges = branch_conditions(schema, split)[:size]
        labels, conditions = [each.label for each in ranges], [each.brief for each in ranges]
    labels += ["other", "blank"]
    conditions += [f"{name} is another value", f"{name} is blank"]
    return Histogram(
        column, split, counter.counts_of(split), conditions, labels, ends, single_values
    )


def _listed(column: Column, codes: Array, most: int | None) -> tuple[list[int], list[int]]:
    """Chooses the categories that get a bar: the commonest, or every level of a scale.

    Returns:
        The codes of those categories, and the codes of the node's other ones.
    """
    if column.ordinal:
        return list(range(len(column.categories))), []
    rows = np.bincount(codes[codes != BLANK], minlength=len(column.categories))
    commonest = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
    n_listed = most or len(commonest)
    return sorted(commonest[:n_listed].tolist()), sorted(commonest[n_listed:].tolist())


def _pools(codes: list[int], apart: Split | None) -> list[tuple[int, ...]]:
    """Some categories, in a pool for each branch of a split that they take."""
    pools: dict[int, list[int]] = {}
    for code, branch in zip(codes, branches_of(codes, apart), strict=True):
        pools.setdefault(branch, []).append(code)
    return list(map(tuple, pools.values()))


def branches_of(codes: list[int], split: Split | None) -> list[int]:
    """The branch of a split that each of some categories takes. With no split, the first."""
    if split is None:
        return [0] * len(codes)
    routes = {code: branch for branch, group in enumerate(split.groups) for code in group}
    return [routes.get(code, split.unseen) for code in codes]


def _label(column: Column, codes: tuple[int, ...]) -> str:
    first = shown_category(column, codes[0])
    return first if len(codes) == 1 else f"{len(codes):,} rare values, such as {first}"
