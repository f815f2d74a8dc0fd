"""What every kind of file offers: its table whole, or in batches of bounded size."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from gaintree import limits
from gaintree.cells.frame import Frame
from gaintree.cells.spellings import folded
from gaintree.errors import GaintreeError
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.storage import InputFile
from gaintree.support.arrays import Ints

NOT_RECORDS = (
    'JSON, but not as records. Give a list of objects, such as [{"age": 30}, {"age": 41}], or one '
    'object on each line. In pandas, that is to_json(orient="records")'
)


class FileBatch(Frame):
    """Some rows of a file. `read` types each column as it is typed in the whole file."""

    named = True
    first_row = 0  # how many data rows come before
    progress = 1.0  # the share of the file that has been read
    separator: str | None = None  # None if the format has cells of its own

    @abstractmethod
    def grids(self) -> Iterator[CellGrid]:
        """The cells as the file has them, less any apostrophe that guards against a formula."""

    def first_rows(self, n_rows: int) -> CellGrid:
        """The cells of the first few rows, as the file has them."""
        return next(self.grids()).take(slice(n_rows))

    def rows_at(self, places: Ints) -> Iterator[CellGrid]:
        """The cells of the rows at some ascending places in this batch."""
        start = 0
        for grid in self.grids():
            stop = start + len(grid.lines)
            first, last = np.searchsorted(places, [start, stop])
            if last > first:
                yield grid.take(places[first:last] - start)
            start = stop

    def stored_type(self, index: int) -> str | None:
        """A column's type in SQL, if the format has one that `read` would not give."""
        return None

    def find(self, name: str) -> str | None:
        return name if name in self._exact_names else self._folded_names.get(folded(name))

    @cached_property
    def _exact_names(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _folded_names(self) -> dict[str, str]:
        counts = Counter(map(folded, self.names))
        return {folded(name): name for name in self.names if counts[folded(name)] == 1}

    def index(self, name: str) -> int:
        return self._exact_names[name]


class TableFile(ABC):
    """An open file, of which only the start has been read."""

    names: Sequence[str]
    notices: list[str]  # shared with its frames, and added to as they are read
    estimated_rows: int

    @abstractmethod
    def whole(self) -> Frame:
        """All the rows, in memory."""

    @abstractmethod
    def batches(self) -> Iterator[FileBatch]:
        """One pass over the rows. A table with no rows still gives one batch."""


def refuse_width(columns: int, label: str) -> None:
    if columns > limits.MAX_COLUMNS:
        raise GaintreeError(
            f"There are {columns:,} columns in {label}, and the limit is {limits.MAX_COLUMNS:,}. "
            "Remove some, or give --separator if the file was split in the wrong places."
        )


def refuse_sparseness(n_cells: int, n_characters: int, label: str, cure: str) -> None:
    """Refuses a file whose rows list only some of their cells, if the table would be vast."""
    most_a_character = limits.MAX_JSON_CELLS_A_CHARACTER
    if n_cells > max(limits.FREE_JSON_CELLS, most_a_character * n_characters):
        raise GaintreeError(
            f"The rows of {label} fill so few of its columns that the table passes the limit "
            f"of {most_a_character} cells for each character of the file. {cure}"
        )


def checked_names(own: Sequence[str], file: InputFile) -> list[str]:
    """The columns' names: those that the user gave, or else the file's `own`."""
    given, label = file.columns, file.label
    refuse_width(len(own), label)
    if given is not None and len(given) != len(own):
        raise GaintreeError(
            f"--columns (columns= in Python) has {len(given)} names, but there are {len(own)} "
            f"columns in {label}. Give one name for each column."
        )
    names = list(own if given is None else map(str, given))
    for name, count in Counter(names).most_common(1):
        if count > 1:
            first = names.index(name)
            raise GaintreeError(
                f"Two columns of {label} are named {name!r}: columns {first + 1} and "
                f"{names.index(name, first + 1) + 1}. Rename one of them."
            )
    return names
