"""Which rows each fold learns from and is tested on: shuffled, by group, or by time."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from gaintree.cells.conversion import as_floats, first_row
from gaintree.cells.frame import Categories, Dates
from gaintree.cells.reader import read_categories
from gaintree.columns.roles import Role
from gaintree.columns.rules import is_identifier_name
from gaintree.counts.near_copies import FEW_ROWS_A_KEY
from gaintree.errors import GaintreeError
from gaintree.fitting.folds import held_out_counts
from gaintree.options import is_a
from gaintree.support.arrays import Array, Floats, sums
from gaintree.table.table import Table
from gaintree.tree.column import Column, Kind

PERIODS = 5
FEWEST_GROUPS = 20
FIRST_TESTED = 0.5  # by time, the share of the rows that are only ever learned from


class RandomFolds:
    """Folds dealt at random. Iterating gives each fold's counts of training and test rows."""

    def __init__(self, table: Table, folds: int | None, usual: int) -> None:
        self.table = table
        self.notices = [] if table.groups is not None else list(_repeated_identifier_notices(table))
        most, what = round(table.n_rows), "rows"
        if table.groups is not None:
            sizes = sums(table.groups + 1, table.counts, 0)
            most = round(sizes[0] + np.count_nonzero(sizes[1:]))
            what = "groups" if table.grouped_by else "rows that are not copies"
        if most < 2:
            raise GaintreeError(f"Cross-validation needs at least 2 {what}, and the table has 1.")
        self.n_folds = min(usual, most) if folds is None else _checked(folds, 2, most, what)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        counts = 1 if self.table.counts is None else self.table.counts
        for held_out in held_out_counts(self.table, self.n_folds):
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
            if max(len(table) / FEW_ROWS_A_KEY, FEWEST_GROUPS) <= n_values <= 0.8 * len(table):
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


def _times(time: Role, table: Table) -> Floats:
    """Each row's time as a number, from a column of numbers, dates or ordered levels."""
    for column, codes in zip(table.schema.columns, table.columns, strict=True):
        if column.name == time.name and column.ordinal:
            return np.where(codes >= 0, codes, np.nan)
    cells = time.frame.read(time.name)
    if isinstance(cells, Dates):
        return _kept(cells.instants, table)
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
