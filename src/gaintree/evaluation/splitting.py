"""Which rows each fold learns from and is tested on: shuffled, by group, or by time."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from gaintree.cells.conversion import as_categories, as_floats, first_row
from gaintree.cells.frame import Categories
from gaintree.cells.reader import read_categories
from gaintree.columns.roles import Role
from gaintree.columns.rules import is_identifier_name
from gaintree.errors import GaintreeError
from gaintree.evaluation.near_copies import MOST_ROWS_A_SET, near_copies
from gaintree.fitting.copies import copy_sets, count_copies
from gaintree.fitting.folds import held_out_counts
from gaintree.options import is_a
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.table.table import Table
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import format_list, format_rows

PERIODS = 5
FEWEST_GROUPS = 20
FIRST_TESTED = 0.5  # by time, the share of the rows that are only ever learned from


class RandomFolds:
    """Folds dealt at random. Iterating gives each fold's counts of training and test rows."""

    def __init__(self, table: Table, folds: int | None, groups: Role | None, usual: int) -> None:
        self.table, self.notices = table, []
        copies, near = copy_sets(table), near_copies(table)
        if copies is not None:
            self.notices.append(
                f"Kept {format_rows(count_copies(table, copies))} in the same fold as an equal "
                "row, as chance does not explain such copies. A join or oversampling can make them."
            )
        if near:
            copies = _merged(near.sets, copies)
            self.notices.append(
                f"Kept {format_rows(count_copies(table, near.sets))} in the same fold as a row "
                f"that is equal in all but {format_list(list(map(repr, near.differing)))}, "
                "as chance does not explain such near-copies. A join or oversampling can make them."
            )
        if not (groups or near):
            self.notices += _repeated_identifier_notices(table)
        self.together = _merged(_group_codes(groups, table), copies) if groups else copies
        most, what = round(table.n_rows), "rows"
        if self.together is not None:
            sizes = sums(self.together + 1, table.counts, 0)
            most = round(sizes[0] + np.count_nonzero(sizes[1:]))
            what = "groups" if groups else "rows that are not copies"
        if most < 2:
            raise GaintreeError(f"Cross-validation needs at least 2 {what}, and the table has 1.")
        self.n_folds = min(usual, most) if folds is None else _checked(folds, 2, most, what)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        counts = 1 if self.table.counts is None else self.table.counts
        for held_out in held_out_counts(self.table, self.n_folds, self.together):
            yield counts - held_out, held_out


class TimeFolds:
    """Later periods, each tested by a tree that learned from all the rows before it.

    Iterating gives each fold's counts of training and test rows.
    """

    def __init__(self, table: Table, folds: int | None, time: Role) -> None:
        self.table = table
        self.notices: list[str] = []
        times = _times(time, table)
        _refuse_blanks(times, time, table)
        moments, self.places = np.unique(times, return_inverse=True)
        if (most := len(moments) - 1) < 1:
            raise GaintreeError(
                f"`time` needs earlier and later rows, and {time.name!r} has only one value."
            )
        wanted = PERIODS if folds is None else _checked(folds, 1, most, "later times")
        sizes = sums(self.places, table.counts, 0)
        middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
        shares = np.linspace(FIRST_TESTED, 1, wanted, endpoint=False)
        starts = np.searchsorted(middles, shares).clip(1, most)
        if folds is not None:  # periods that would start at one time move apart
            steps = np.arange(wanted)
            starts = np.maximum.accumulate(starts - steps).clip(1, most - wanted + 1) + steps
        self.starts = np.unique(starts)
        self.n_folds = len(self.starts)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        counts = 1 if self.table.counts is None else self.table.counts
        periods = np.searchsorted(self.starts, self.places, side="right")
        for period in range(1, self.n_folds + 1):
            yield (periods < period) * counts, (periods == period) * counts


def _repeated_identifier_notices(table: Table) -> Iterator[str]:
    """A notice for each column that seems to name a person or a thing with a few rows."""
    for column, cells in zip(table.schema.columns, table.columns, strict=True):
        if is_identifier_name(column.name):
            n_values = len(np.unique(cells))
            if max(len(table) / MOST_ROWS_A_SET, FEWEST_GROUPS) <= n_values <= 0.8 * len(table):
                yield (
                    f"Rows that share a value of {column.name!r} were dealt to different folds. If "
                    "new rows will have new values there, these scores are too high: name it in "
                    "`groups`."
                )


def _checked(folds: int, least: int, most: int, what: str) -> int:
    if not is_a(folds, Integral) or not least <= folds <= most:
        raise GaintreeError(
            f"`folds` is a whole number from {least} to the number of {what} ({most:,}), "
            f"not {folds!r}."
        )
    return int(folds)


def _kept(values: Array, table: Table) -> Array:
    """The values of the rows that the table kept."""
    return values if table.positions is None else values[table.positions]


def _group_codes(groups: Role, table: Table) -> Ints:
    """Each row's group as a code. A row whose group is blank has -1, and so is in none."""
    return _kept(as_categories(groups.frame.read(groups.name)).codes, table).astype(np.int64)


def _merged(groups: Ints, copies: Ints | None) -> Ints:
    """Each row's group, after joining by union-find the groups that hold copies of one row."""
    if copies is None:
        return groups
    first_copy = groups.max() + 1
    names = np.where(groups >= 0, groups, np.where(copies >= 0, first_copy + copies, -1))
    ends = names[copies >= 0], first_copy + copies[copies >= 0]
    root = np.arange(first_copy + copies.max() + 1)
    while not np.array_equal(one := root[ends[0]], other := root[ends[1]]):
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(root, above := root[root]):
            root = above
    return np.where(names >= 0, root[names], -1)


def _times(time: Role, table: Table) -> Floats:
    """Each row's time as a number, from a column of numbers, dates or ordered levels."""
    for column, codes in zip(table.schema.columns, table.columns, strict=True):
        if column.name == time.name and column.ordinal:
            return np.where(codes >= 0, codes, np.nan)
    cells = time.frame.read(time.name)
    if not isinstance(cells, Categories):
        return _kept(as_floats(cells), table)
    if cells.ordered:
        return _kept(np.where(cells.codes >= 0, cells.codes, np.nan), table)
    dates, not_dates = read_categories(cells, Column(time.name, Kind.DATE), time.frame.place)
    if not_dates:
        raise GaintreeError(
            f"`time` needs dates or numbers, and {time.name!r} has {cells.values[not_dates[0]]!r}. "
            "Convert it, or give its levels from first to last in `ordered`."
        )
    return _kept(as_floats(dates), table)


def _refuse_blanks(times: Floats, time: Role, table: Table) -> None:
    if (blank := np.isnan(times)).any():
        row = int(_kept(np.arange(time.frame.n_rows), table)[first_row(blank)])
        raise GaintreeError(
            f"`time` cannot place {time.frame.place(row)}, where {time.name!r} is blank. "
            "Fill it in, or leave that row out."
        )
