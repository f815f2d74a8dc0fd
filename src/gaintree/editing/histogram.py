"""Cuts a column at a node into the round ranges, or the categories, of a histogram."""

import math
from dataclasses import dataclass

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.fitting.branches import Branches, SplitCounter, SplitCounts
from gaintree.support.arrays import Array, Floats
from gaintree.tree.column import DAY, HOUR, Column, Kind
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.formatting import LARGEST_DATE, equals
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, shown_category, shown_cell
from gaintree.tree.split import Split
from gaintree.tree.thresholds import just_before, round_above

MOST_RANGES = 24
TAIL = 0.01  # of the rows at each end, which may lie beyond the evenly spaced ranges
CROWDED = 0.5  # if one even range has this share of the rows, ranges grow as 1, 2, 5, 10, ...
CLOCK_STEPS = (1, 5, 15, 60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR)  # in seconds
MONTH = 365.25 * DAY / 12
MONTH_STEPS = (1, 3, 6, 12, 24, 60, 120, 240, 600, 1_200)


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
        ends, single_values = _ends(column, cells[np.isfinite(cells)])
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


def _ends(column: Column, values: Floats) -> tuple[Floats, bool]:
    """Chooses the ranges for some finite values.

    Returns:
        The least value, each cut and the greatest value; and whether each value has its own range.
    """
    if not len(values):
        return np.empty(0), False
    values = np.sort(values)
    changes = np.flatnonzero(values[1:] != values[:-1])
    if len(changes) < MOST_RANGES:
        return np.concatenate([values[:1], values[changes], values[-1:]]) + 0.0, True

    least, greatest = float(values[0]), float(values[-1])
    n_tail = int(TAIL * len(values))
    low, high = float(values[n_tail]), float(values[-1 - n_tail])
    if low == high:
        low, high = least, greatest
    cuts = round_values(column, low, high, MOST_RANGES - 2)
    sizes = np.diff(np.searchsorted(values, cuts, "right"), prepend=0, append=len(values))
    if column.kind is Kind.NUMBER and low >= 0 and sizes.max() > CROWDED * len(values):
        logarithmic = _logarithmic_cuts(values, low, high)
        cuts = logarithmic if len(logarithmic) > MOST_RANGES // 3 else cuts
    return np.array([least, *cuts[(least <= cuts) & (cuts < greatest)], greatest]), False


def _logarithmic_cuts(values: Floats, low: float, high: float) -> Floats:
    """0 if it occurs, and then the numbers 1, 2, 5, 10, ... that lie among some sorted values."""
    first = max(low, float(values[np.searchsorted(values, 0, "right")]))
    powers = range(math.floor(math.log10(first)), math.floor(math.log10(high)) + 1)
    cuts = np.array([float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)])
    cuts = cuts[(first <= cuts) & (cuts <= high)][2 - MOST_RANGES :]
    return np.append(0.0, cuts) if low == 0 else cuts


def round_values(column: Column, low: float, high: float, most: int) -> Floats:
    """Evenly spaced cuts from `low` to `high` that people would say, with at most `most` gaps."""
    cuts = _round_values(column, low, high, most)
    return np.where(cuts % DAY, cuts, just_before(cuts)) if column.kind is Kind.DATE else cuts


def _round_values(column: Column, low: float, high: float, most: int) -> Floats:
    least_step = high / most - low / most
    if not least_step > 1e-12 * max(abs(low), abs(high), 1e-280):
        return np.empty(0)
    step = round_above(least_step)
    if column.kind is Kind.NUMBER:
        step = max(step, 1) if column.profile and column.profile.whole else step
    elif column.kind is Kind.DATE and least_step > 14 * DAY and max(-low, high) < LARGEST_DATE:
        return _month_starts(low, high, least_step / MONTH)
    elif least_step > CLOCK_STEPS[-1]:
        step = DAY * max(round_above(least_step / DAY), 1)
    elif least_step > 1:
        step = next(each for each in CLOCK_STEPS if each >= least_step)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return np.array([float(f"{each * step:.15g}") for each in multiples])  # 0.3, not 3 * 0.1


def _month_starts(low: float, high: float, least_months: float) -> Floats:
    fitting = (each for each in MONTH_STEPS if each >= least_months)
    step = next(fitting, math.ceil(least_months))
    instants = np.array([math.ceil(low), math.floor(high)], "datetime64[s]")
    first, last = instants.astype("datetime64[M]").astype(np.int64).tolist()
    months = np.arange(first - first % step, last + 1, step).astype("datetime64[M]")
    seconds = months.astype("datetime64[s]").astype(np.float64)
    return seconds[seconds >= low]
