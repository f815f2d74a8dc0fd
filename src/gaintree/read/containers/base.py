"""A frame of typed columns that are already in memory."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from gaintree.cells.blanks import blank_values
from gaintree.cells.conversion import as_categories, as_floats, blanks, first_row, take
from gaintree.cells.frame import Categories, Cells, Dates, Durations, Frame, Numbers
from gaintree.cells.magnitudes import TrainingRange
from gaintree.cells.matcher import Matcher
from gaintree.cells.reader import cells_of_kind, read_categories, wrong_kind_error
from gaintree.cells.values import category_of
from gaintree.cells.zones import on_clock_of
from gaintree.errors import GaintreeError
from gaintree.read.text.frames import coerce_cells
from gaintree.tree.column import Column, Kind, Value


class MemoryFrame(Frame):
    """A frame whose columns keep their types. `cells_at` converts the column at a position."""

    def __init__(
        self,
        names: Sequence[Any],
        n_rows: int,
        cells_at: Callable[[int], Cells],
        named: bool = True,
    ) -> None:
        self.names = [name_of(name) for name in names]
        self.n_rows = n_rows
        self.named = named
        self.notices = []
        self.cells_at = cells_at
        self._positions = {name: position for position, name in enumerate(self.names)}
        if len(self._positions) < len(self.names):
            ((name, _),) = Counter(self.names).most_common(1)
            raise GaintreeError(f"Two columns are named {name!r}. Rename one of them.")

    def find(self, name: str) -> str | None:
        return name if name in self._positions else None

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        cells = self._cells(name, self.blanks.of(name))
        if kind is Kind.CATEGORY:
            return as_categories(cells)
        if kind is None or not isinstance(cells, Categories):
            return cells
        return blank_values(self.blanks.of(name)).removed(coerce_cells(self, name, cells))

    def read_as(self, name: str, column: Column) -> Cells:
        cells = self._cells(name, self.blanks.of(name) + column.blanks)
        if not column.numeric and isinstance(cells, Dates | Durations):
            return as_categories(cells, partial(_as_in_training, column, Matcher.of(column)))
        if not column.numeric:
            return as_categories(cells)
        if isinstance(cells, Numbers) and column.kind is not Kind.DATE:
            if column.notation.percent:
                TrainingRange.of(column).check_bare(as_floats(cells), self.place)
            return cells
        if isinstance(cells, Dates) and column.kind is Kind.DATE:
            moved = on_clock_of(column, cells)
            return moved if moved is cells else blank_values(column.blanks).removed(moved)
        if isinstance(cells, Categories):
            numbers, invalid = read_categories(cells, column, self.place)
            wrong = np.isin(cells.codes, invalid) if invalid else np.zeros(1, bool)
        else:  # dates for numbers, or numbers for dates, which will do only if all are blank
            numbers = cells_of_kind(column.kind, np.full(self.n_rows, np.nan))
            wrong = ~blanks(cells)
        if wrong.any():
            row = first_row(wrong)
            cell = as_categories(take(cells, slice(row, row + 1)))
            raise wrong_kind_error(column, f"{self.place(row)} has {cell.values[cell.codes[0]]!r}")
        return numbers

    def _cells(self, name: str, blanks: tuple[str, ...]) -> Cells:
        try:
            return blank_values(blanks).removed(self.cells_at(self._positions[name]))
        except GaintreeError as error:
            raise GaintreeError(
                f"In column {name!r}, {error}. Convert the column, or leave it out."
            ) from None


def _as_in_training(column: Column, matcher: Matcher, time: dt.datetime | dt.timedelta) -> Value:
    """The category of a date or a duration, spelled as the training file spelled it."""
    code = matcher.code(time)
    return column.categories[code] if code >= 0 else category_of(time)


def blank_frame(names: Sequence[str]) -> MemoryFrame:
    """A frame of one row of blanks, for code that needs only a table's names."""
    return MemoryFrame(names, 1, lambda _: Numbers(np.full(1, np.nan)))


def name_of(name: Any) -> str:
    """A column's label as text: 0 is "0", and ("a", "b") is "a b"."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def default_names(width: int) -> list[str]:
    return [f"x{position}" for position in range(width)]
