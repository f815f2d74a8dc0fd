"""Reads delimited text: CSV, TSV, and columns that are lined up with spaces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.read.files import source
from gaintree.read.files.data_rows import DataRows
from gaintree.read.files.formulas import unguard
from gaintree.read.files.grid import CellGrid, RaggedRows, Spans
from gaintree.read.files.header import TableFinder
from gaintree.read.files.separators import LineSplitter, find_splitter
from gaintree.read.files.storage import InputFile

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)


class DelimitedText(source.TextSource):
    """The cells of a text file, under the separator and the header that its start shows."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        chunks = file.chunks(source.BLOCK_SIZE)
        head, progress = next(chunks)
        given = file.options.separator
        if declared := _SEPARATOR_LINE.match(head):
            head = head[declared.end() :]
            given = declared[1] if given is None else given
        self._splitter = find_splitter(head, given)
        self.separator = self._splitter.separator
        rows = next(split_rows(chain([(head, progress)], chunks), self._splitter, file.label))
        self.estimated_rows = round(len(rows.lines) / rows.progress)
        self.quotes_words = head.startswith('"')
        layout = TableFinder(rows, file, self.unit, self.separator, self.quotes_words).layout()
        self.names, self._data_rows = layout.names, DataRows(layout, file)
        self._all_rows = [rows] if rows.progress == 1 else None  # a small file is split only once
        self.kinds, self.hints = layout.kinds, layout.hints
        if len(self.names) == 1:
            self._splitter, self._all_rows = replace(self._splitter, keeps_empty=True), None

    def grids(self) -> Iterator[CellGrid]:
        return map(_unguarded, self._data_rows.data(self._rows))

    def _rows(self) -> Iterable[RaggedRows]:
        size = source.block_size(len(self.names))
        # Memory follows the cells, so a larger block must not be one of very short cells.
        most_lines = source.BLOCK_SIZE // len(self.names) if size > source.BLOCK_SIZE else None
        chunks = self.file.chunks(size, most_lines)
        return self._all_rows or split_rows(chunks, self._splitter, self.file.label)


def split_rows(
    chunks: Iterable[tuple[str, float]], splitter: LineSplitter, label: str
) -> Iterator[RaggedRows]:
    """The rows of each chunk of text. A quoted cell may run on into the next chunk."""
    rest, line = "", 1
    for chunk, progress in chunks:
        rows, rest, n_lines = splitter.split(rest + chunk)
        if rest and (progress == 1 or len(rest) > limits.MAX_LINE_CHARACTERS):
            raise GaintreeError(
                f"Line {line + n_lines} of {label} opens a quote that is not closed where its "
                'cell ends. Close it, and write a quote inside a quoted cell twice: "5"" nail".'
            )
        if len(rows.lines) or progress == 1:
            yield replace(rows, lines=rows.lines + np.int64(line), progress=progress)
        line += n_lines


def _unguarded(grid: CellGrid) -> CellGrid:
    """The grid without the apostrophes that keep a spreadsheet from running its cells."""
    data, starts, ends = grid.cells
    if not (data == ord("'")).any():
        return grid
    marked = np.nonzero((data[starts] == ord("'")) & (ends > starts))
    is_guard = [unguard(text) != text for text in grid.cells.at(marked).texts()]
    starts = starts.copy()
    starts[marked] += np.array(is_guard, np.intc)
    return replace(grid, cells=grid.cells._replace(starts=starts))


def copied_grids(path: Path, width: int, label: str) -> Iterator[CellGrid]:
    """The cells of a temporary file that was written with tabs.

    Each of its rows ends in a spare cell, so that a row of one blank is not an empty line.
    """

    def chunks() -> Iterator[tuple[str, float]]:
        if not path.stat().st_size:
            yield "", 1.0
        with path.open("rb") as file:
            while chunk := file.read(source.block_size(width)) + file.readline():
                yield chunk.decode(), file.tell() / path.stat().st_size

    done = 0
    for rows in split_rows(chunks(), LineSplitter("\t"), label):
        spans = (each.reshape(-1, width + 1)[:, :width] for each in rows.cells[1:])
        lines = done + 1 + np.arange(len(rows.lines))
        done += len(lines)
        yield CellGrid(Spans(rows.cells.data, *spans), lines, rows.progress)
