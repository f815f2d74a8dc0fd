"""A stretch of a file's cells as places in one buffer of UTF-8, so that few become strings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from gaintree.read.files import grid_kernel
from gaintree.support.arrays import Array, Flags, Ints, offsets

Row = Sequence[str]


class Spans(NamedTuple):
    data: Array  # never empty
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        # A lone surrogate is written as 0xFF, which no character has.
        joined = "\udcff".join([*texts, ""]).encode(errors="surrogateescape")
        data = np.frombuffer(joined + b"\n", np.uint8)
        ends = np.flatnonzero(data == 0xFF).astype(np.intc)
        return cls(data, np.append(np.intc(0), ends + 1)[:-1], ends)

    def at(self, cells: object) -> "Spans":
        return Spans(self.data, self.starts[cells], self.ends[cells])  # type: ignore[call-overload]

    def texts(self) -> list[str]:
        return grid_kernel.texts(*self)


@dataclass(frozen=True, eq=False)
class RaggedRows:
    """Rows as the file has them, of any length."""

    cells: Spans
    firsts: Ints  # each row's first cell, and then the number of cells
    lines: Ints  # where each row starts in the file
    progress: float = 1.0

    @classmethod
    def of(cls, rows: Sequence[Row], lines: Sequence[int]) -> Self:
        firsts = offsets(np.array(list(map(len, rows)), np.int64))
        return cls(Spans.of(list(chain.from_iterable(rows))), firsts, np.array(lines, np.int64))

    def row(self, row: int) -> list[str]:
        return self.cells.at(slice(*self.firsts[row : row + 2])).texts()

    def column(self, place: int) -> list[str]:
        """Of the rows that reach so far, and have more than one cell."""
        return self.cells.at(self.firsts[:-1][np.diff(self.firsts) > max(place, 1)] + place).texts()

    def from_line(self, line: int) -> Self:
        row = np.searchsorted(self.lines, line)
        return replace(self, firsts=self.firsts[row:], lines=self.lines[row:])


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows of a table."""

    cells: Spans  # rows by columns
    lines: Ints
    progress: float = 1.0

    def row(self, row: int) -> list[str]:
        return self.cells.at(row).texts()

    def column(self, index: int) -> Spans:
        return self.cells.at(np.s_[:, index])

    def take(self, rows: Ints | Flags | slice) -> Self:
        return replace(self, cells=self.cells.at(rows), lines=self.lines[rows])
