"""A file's cells as spans of one UTF-8 buffer, so that few of them become Python strings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from gaintree.read.files import grid_kernel
from gaintree.support.arrays import Array, Flags, Ints, offsets

Row = Sequence[str]


class Spans(NamedTuple):
    """Cells as ranges of one buffer: each is the bytes of `data` from its start to its end."""

    data: Array  # never empty
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        # The lone surrogate between the texts is encoded as 0xFF, which UTF-8 never uses.
        joined = "\udcff".join([*texts, ""]).encode(errors="surrogateescape")
        data = np.frombuffer(joined + b"\n", np.uint8)
        ends = np.flatnonzero(data == 0xFF).astype(np.intc)
        return cls(data, np.append(np.intc(0), ends + 1)[:-1], ends)

    def at(self, cells: object) -> "Spans":
        """The cells that a NumPy index picks."""
        return Spans(self.data, self.starts[cells], self.ends[cells])  # type: ignore[call-overload]

    def texts(self) -> list[str]:
        return grid_kernel.texts(*self)

    def without_bare_na(self) -> "Spans":
        """A column with an empty cell for each NA that is not in quotes, if all its words are."""
        data, starts, ends = self
        bare = np.flatnonzero((ends > starts) & (data[starts - 1] != ord('"')))
        is_na = ends[bare] - starts[bare] == 2
        if not len(bare) or not is_na.all() or set(self.at(bare).texts()) != {"NA"}:
            return self
        ends = ends.copy()
        ends[bare] = starts[bare]
        return self._replace(ends=ends)


@dataclass(frozen=True, eq=False)
class RaggedRows:
    """Rows as the file has them, of any length."""

    cells: Spans
    firsts: Ints  # each row's first cell, and then the number of cells
    lines: Ints  # where each row starts in the file
    progress: float = 1.0  # the share of the file that has been read

    @classmethod
    def of(cls, rows: Sequence[Row], lines: Sequence[int]) -> Self:
        firsts = offsets(np.array(list(map(len, rows)), np.int64))
        return cls(Spans.of(list(chain.from_iterable(rows))), firsts, np.array(lines, np.int64))

    def row(self, row: int) -> list[str]:
        return self.cells.at(slice(*self.firsts[row : row + 2])).texts()

    def column(self, place: int) -> list[str]:
        """The cells at one position, from the rows that reach it and have more than one cell."""
        reaching = np.diff(self.firsts) > max(place, 1)
        return self.cells.at(self.firsts[:-1][reaching] + place).texts()

    def from_line(self, line: int) -> Self:
        row = np.searchsorted(self.lines, line)
        return replace(self, firsts=self.firsts[row:], lines=self.lines[row:])


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Rows of a table, each with one cell for each column."""

    cells: Spans  # rows by columns
    lines: Ints
    progress: float = 1.0

    def row(self, row: int) -> list[str]:
        return self.cells.at(row).texts()

    def column(self, index: int) -> Spans:
        return self.cells.at(np.s_[:, index])

    def take(self, rows: Ints | Flags | slice) -> Self:
        return replace(self, cells=self.cells.at(rows), lines=self.lines[rows])
