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

    They are the first branches of `split`. Two more follow: the categories that are not listed,
    and the blanks.
    """

    column: Column
    split: Split
    counts: SplitCounts
    conditions: list[str]
    labels: list[str]  # each condition without the column's name
    ends: Floats  # for numbers: the least value, each cut, and the greatest value
    single_values: bool  # whether each range holds just one value
    others: list[int]  # the node's categories that are not listed

    @property
    def size(self) -> int:
        """The number of ranges, or of listed categories."""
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
    schema: Schema, counter: SplitCounter, index: int, most: int | None = None
) -> Histogram:
    """The histogram of a column. With `most`, only so many of its categories are listed."""
    column, cells = schema.columns[index], counter.training.cells(index)
    ends, single_values, others = np.empty(0), False, list[int]()
    if column.numeric:
        ends, single_values = range_ends(column, cells[np.isfinite(cells)], MOST_RANGES)
        size = max(len(ends) - 1, 1)
        split = Split(index, size + 2, cuts=tuple(ends[1:-1].tolist()), blank=size + 1)
        labels = [shown_cell(column, value) for value in ends[1:].tolist() if single_values]
    else:
        listed, others = _listed(column, cells, most)
        size = len(listed)
        # A split on categories needs a route, and blanks never look at the one for code 0.
        spare = () if listed or not column.categories else (0,)
        groups = (*((code,) for code in listed), spare, ())
        split = Split(index, size + 2, groups=groups, blank=size + 1, unseen=size)
        labels = [shown_category(column, code) for code in listed]

    name = brief_name(column)
    conditions = [f"{name} {equals(label)}" for label in labels]
    if column.numeric and not single_values:
        ranges = branch_conditions(schema, split)[:size]
        labels, conditions = [each.label for each in ranges], [each.brief for each in ranges]
    labels += ["other", "blank"]
    conditions += [f"{name} is another value", f"{name} is blank"]
    return Histogram(
        column, split, counter.counts_of(split), conditions, labels, ends, single_values, others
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
