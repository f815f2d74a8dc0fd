"""The frames of a file of text cells. The whole file is one batch, typed by the same rules."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from gaintree import limits
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.cells.readings import Sort
from gaintree.read.files.base import FileBatch, TableFile
from gaintree.read.files.column_types import ColumnTyper, Vocabulary
from gaintree.read.files.grid import Grid
from gaintree.read.files.matching import SchemaReader
from gaintree.read.files.source import TextSource
from gaintree.read.files.survey import Examined, TextSurvey, count_texts
from gaintree.read.files.text_column import ColumnParser, TextColumn
from gaintree.support.arrays import Ints
from gaintree.support.workers import Workers
from gaintree.tree.schema import Column, Kind

# How many distinct texts the survey of a streamed file keeps, over all its columns. A column with
# more than its share gets a pass of its own, if it turns out to hold categories.
SURVEYED_TEXTS = 1_000_000
ROWS_FOR_THREADS = 10_000  # a shorter column takes less time than handing it over


class TextTable(TableFile):
    def __init__(self, source: TextSource, threads: int | None) -> None:
        self.source, self._threads = source, threads
        self.names, self.notices = source.names, source.notices
        self.estimated_rows = source.estimated_rows
        self.typer = ColumnTyper(source, lambda: self.surveys)
        self._counts: dict[int, Counter[str]] = {}
        self._vocabularies: dict[tuple[int, bool], Vocabulary | None] = {}

    def whole(self) -> Frame:
        return _WholeText(self)

    def batches(self) -> Iterator[FileBatch]:
        reader, parsers, first_row = SchemaReader(self.source), self._parsers(), 0
        for grid in self.source.grids():
            batch = _TextBatch(self, grid, parsers, reader)
            batch.first_row, batch.progress = first_row, grid.progress
            first_row += batch.n_rows
            yield batch

    def _parsers(self) -> list[ColumnParser]:
        return [ColumnParser(self.source.decimal) for _ in self.names]

    def parsed(self) -> Iterator[tuple[Grid, list[TextColumn]]]:
        parsers = self._parsers()

        def parse(index: int) -> TextColumn:
            return self.source.column(grid, index, parsers[index])

        with Workers(self._threads) as workers:
            for grid in self.source.grids():
                cells = grid.cells.starts.size * (len(grid.lines) >= ROWS_FOR_THREADS)
                yield grid, workers.map(parse, range(len(parsers)), cells)

    @cached_property
    def surveys(self) -> list[TextSurvey]:
        surveys = [TextSurvey() for _ in self.names]
        counts = {index: Counter[str]() for index in range(len(surveys))}
        for grid, columns in self.parsed():
            for index, column in enumerate(columns):
                surveys[index].add(Examined(column, _place(self.source, grid.lines)))
                if index in counts and column.numbers is None:
                    count_texts(column, counts[index])
                    if len(counts[index]) <= SURVEYED_TEXTS / len(surveys):
                        continue
                counts.pop(index, None)
        self._counts = counts
        return surveys

    def vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        """That of the whole file, unless it is too large."""
        if (index, as_typed) not in self._vocabularies:
            name, survey = self.names[index], self.surveys[index]
            counts = self._counts.get(index, Counter())
            for grid in () if counts else self.source.grids():
                count_texts(TextColumn.of(grid.column(index)), counts)
                if len(counts) > limits.MAX_CATEGORIES:
                    break
            too_many = len(counts) > limits.MAX_CATEGORIES
            self._vocabularies[index, as_typed] = (
                None if too_many else self.typer.vocabulary(name, survey, counts, as_typed)
            )
        return self._vocabularies[index, as_typed]


class _TextRows(FileBatch):
    """What is common to a part of the file and the whole of it."""

    def __init__(
        self, source: TextSource, lines: Ints, typer: ColumnTyper, reader: SchemaReader
    ) -> None:
        self._source, self._typer, self._reader = source, typer, reader
        self.names, self.notices, self.n_rows = source.names, source.notices, len(lines)
        self.never_target, self._lines = source.never_target, lines

    def place(self, row: int) -> str:
        return _place(self._source, self._lines)(row)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        declared = self._source.kinds.get(name)
        cells = self._read(name, self.index(name), kind or declared)
        return replace(cells, declared=True) if declared and isinstance(cells, Numbers) else cells

    def _read(self, name: str, index: int, kind: Kind | None) -> Cells:
        survey = self._survey(index)
        if kind is not Kind.CATEGORY and survey.holds_durations:
            return self._typer.durations(self._column(index))
        sort = self._typer.sort(name, survey, kind)
        if sort is not Sort.WORD:
            return self._typer.ordered(name, survey, sort, self._examined(index))
        column = self._as_typed(index)
        vocabulary = self._vocabulary(index, kind is Kind.CATEGORY)
        if vocabulary is None:
            counts: Counter[str] = Counter()
            count_texts(column, counts)
            vocabulary = self._typer.vocabulary(name, survey, counts, kind is Kind.CATEGORY)
        return vocabulary.encode(column)

    def read_as(self, name: str, column: Column) -> Cells:
        index = self.index(name)
        if column.kind is Kind.CATEGORY:
            typed = self._as_typed(index)
            return Categories(typed.codes, typed.texts)
        cells = self._column(index)
        if cells.mark and cells.mark != (self._reader.decimal(column) or cells.mark):
            cells = self._as_typed(index)
        return self._reader.ordered(name, column, Examined(cells, self.place))

    def _examined(self, index: int) -> Examined:
        return Examined(self._column(index), self.place)

    def _as_typed(self, index: int) -> TextColumn:
        return TextColumn.joined([TextColumn.of(grid.column(index)) for grid in self.grids()])

    @abstractmethod
    def _column(self, index: int) -> TextColumn: ...

    @abstractmethod
    def _survey(self, index: int) -> TextSurvey: ...

    def _vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        return None


class _WholeText(_TextRows):
    def __init__(self, table: TextTable) -> None:
        source, lines, parts = table.source, [], []
        for grid, columns in table.parsed():
            lines.append(grid.lines)
            parts.append(columns)
        # The parts are emptied on the way, so that the table is never held twice.
        self._columns = [TextColumn.joined([p.pop() for p in parts]) for _ in source.names][::-1]
        self._only = [grid] if len(parts) == 1 else None
        typer = ColumnTyper(source, lambda: map(self._survey, range(len(self.names))))
        super().__init__(source, np.concatenate(lines), typer, SchemaReader(source))
        self._surveys: dict[int, TextSurvey] = {}
        self._latest: tuple[int, Examined] | None = None

    def grids(self) -> Iterator[Grid]:
        return iter(self._only or self._source.grids())

    def _read(self, name: str, index: int, kind: Kind | None) -> Cells:
        if self._columns[index].plain and kind in (None, Kind.NUMBER):
            return self._typer.plain(self._columns[index])
        return super()._read(name, index, kind)

    def _column(self, index: int) -> TextColumn:
        return self._columns[index]

    def _as_typed(self, index: int) -> TextColumn:
        column = self._columns[index]
        return super()._as_typed(index) if column.respelled else column.spelled()

    def _examined(self, index: int) -> Examined:
        if self._latest is None or self._latest[0] != index:
            self._latest = index, super()._examined(index)
        return self._latest[1]

    def _survey(self, index: int) -> TextSurvey:
        if index not in self._surveys:
            self._surveys[index] = TextSurvey()
            self._surveys[index].add(self._examined(index))
        return self._surveys[index]


class _TextBatch(_TextRows):
    def __init__(
        self, table: TextTable, grid: Grid, parsers: list[ColumnParser], reader: SchemaReader
    ) -> None:
        super().__init__(table.source, grid.lines, table.typer, reader)
        self._table, self._grid, self._parsers = table, grid, parsers

    def grids(self) -> Iterator[Grid]:
        yield self._grid

    def _column(self, index: int) -> TextColumn:
        return self._source.column(self._grid, index, self._parsers[index])

    def _survey(self, index: int) -> TextSurvey:
        return self._table.surveys[index]

    def _vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        return self._table.vocabulary(index, as_typed)


def _place(source: TextSource, lines: Ints) -> Callable[[int], str]:
    return lambda row: f"{source.unit} {lines[row]}"
