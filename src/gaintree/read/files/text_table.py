"""The frames of a file whose cells are text: its batches, and the whole file in memory."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np

from gaintree import limits
from gaintree.cells.blanks import BlankValues, blank_values
from gaintree.cells.frame import NO_BLANKS, BlankTexts, Categories, Cells, Frame, Numbers
from gaintree.cells.reader import TextReader, wrong_kind_error
from gaintree.cells.text_column import TextBlock, TextColumn
from gaintree.read.files.base import FileBatch, TableFile
from gaintree.read.files.column_parser import ColumnParser, as_texts
from gaintree.read.files.column_types import FileTyper, Vocabulary
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.source import TextSource
from gaintree.read.text.summary import FILE_RULES, TextSummary
from gaintree.read.text.typer import holds_quantities
from gaintree.support.workers import Workers
from gaintree.tree.column import Column, Kind, Notation

# How many distinct texts the first pass over a streamed file counts, over all its columns.
# A column with more than its share gets a pass of its own, if it turns out to hold categories.
COUNTED_TEXTS = 1_000_000
ROWS_FOR_THREADS = 10_000  # a shorter column takes less time than handing it over


class TextTable(TableFile):
    """A file of text cells. Each batch is typed by the summaries of the whole file's columns."""

    def __init__(self, source: TextSource, blanks: BlankTexts = NO_BLANKS) -> None:
        self.blanks = blanks
        self.with_blanks = cache(partial(TextTable, source))  # which has summaries of its own
        self.source, self.names, self.notices = source, source.names, source.file.notices
        self.estimated_rows = source.estimated_rows
        self.typer = FileTyper(source, lambda: self.summaries)
        self.with_bare_na: set[int] = set()  # the columns whose `vocabulary` has met one
        self._counts: dict[int, Counter[str]] = {}
        self._vocabularies: dict[tuple[int, bool], Vocabulary | None] = {}

    def whole(self) -> Frame:
        return _WholeTextFile(self)

    def batches(self) -> Iterator["_TextBatch"]:
        readers, first_row = dict[str, TextReader](), 0
        parsers = [ColumnParser(self.source.decimal) for _ in self.names]
        for grid in self.source.grids():
            batch = _TextBatch(self, grid, parsers, readers)
            batch.first_row = first_row
            first_row += batch.n_rows
            yield batch

    def parsed(self) -> Iterator[tuple["_TextBatch", list[TextColumn]]]:
        """One pass over the file.

        Returns:
            Each batch, with all its columns parsed.
        """
        batches = self.batches()
        batch = next(batches, None)
        with Workers(self.source.file.threads) as workers:
            while batch is not None:
                cells = batch.n_rows * len(self.names) if batch.n_rows >= ROWS_FOR_THREADS else 0
                # Splitting the next block takes one thread, so the others parse this one meanwhile.
                tasks: list[Callable[[], Any]] = [partial(next, batches, None)]
                tasks += [partial(batch.column, index) for index in range(len(self.names))]
                following, *columns = workers.map(operator.call, tasks, cells)
                yield batch, columns
                batch = following

    @cached_property
    def summaries(self) -> list[TextSummary]:
        """The summary of each column. The same pass counts the texts of those that have few."""
        summaries = [TextSummary(FILE_RULES) for _ in self.names]
        counts = {index: Counter[str]() for index in range(len(summaries))}
        most_texts = COUNTED_TEXTS / len(self.names)
        for batch, columns in self.parsed():
            for index, column in enumerate(columns):
                summaries[index].add(TextBlock(column, batch.place))
                if index in counts:
                    _count_texts(column, counts[index])
                    may_have_bare_na = self.source.quotes_words and "NA" in counts[index]
                    is_partial = column.numbers is not None or may_have_bare_na
                    if is_partial or len(counts[index]) > most_texts:
                        del counts[index]
        self._counts = counts
        return summaries

    def blanks_at(self, index: int) -> BlankValues:
        return blank_values(self.blanks.of(self.names[index]))

    def texts(self, grid: CellGrid, index: int, keeps_na: bool = False) -> TextColumn:
        """A block's column with every cell as the text that was typed, and no number parsed."""
        typed = grid.column(index)
        cells = typed.without_bare_na() if self.source.quotes_words and not keeps_na else typed
        column = replace(as_texts(cells), had_bare_na=cells is not typed)
        return column.without(self.blanks_at(index))

    def vocabulary(self, index: int, verbatim: bool) -> Vocabulary | None:
        """The categories of a column in the whole file, or None if they pass the limit."""
        if (index, verbatim) not in self._vocabularies:
            self._vocabularies[index, verbatim] = self._find_vocabulary(index, verbatim)
        return self._vocabularies[index, verbatim]

    def _find_vocabulary(self, index: int, verbatim: bool) -> Vocabulary | None:
        summary = self.summaries[index]
        counts = self._counts.get(index, Counter())
        if not counts:
            for grid in self.source.grids():
                column = self.texts(grid, index)
                _count_texts(column, counts)
                if column.had_bare_na:
                    self.with_bare_na.add(index)
                if len(counts) > limits.MAX_CATEGORIES:
                    return None
        return self.typer.vocabulary(self.names[index], summary, counts, verbatim)


class _TextBatch(FileBatch):
    """One block of a text file's rows."""

    def __init__(
        self,
        table: TextTable,
        grid: CellGrid,
        parsers: list[ColumnParser],
        readers: dict[str, TextReader],
    ) -> None:
        self._table, self._source, self._typer = table, table.source, table.typer
        self.grid, self._parsers, self._readers, self.lines = grid, parsers, readers, grid.lines
        self.names, self.notices, self.n_rows = table.names, table.notices, len(grid.lines)
        self.hints, self.progress = table.source.hints, grid.progress
        self._matched: dict[str, tuple[Column, Cells]] = {}  # explanations ask a second time
        self.blanks, self.separator = table.blanks, table.source.separator

    def with_blanks(self, blanks: BlankTexts) -> Self:
        batch = super().with_blanks(blanks)
        batch._table, batch._matched = self._table.with_blanks(blanks), {}
        batch._typer = batch._new_typer()
        return batch

    def _new_typer(self) -> FileTyper:
        return self._table.typer

    def place(self, row: int) -> str:
        return f"{self._source.unit} {self.lines[row]}"

    def grids(self) -> Iterator[CellGrid]:
        yield self.grid

    def stored_type(self, index: int) -> str | None:
        return self._source.stored_type(index)

    def column(self, index: int) -> TextColumn:
        """One column, with its plain numbers parsed."""
        return self._parsed(index).without(self._table.blanks_at(index))

    def _parsed(self, index: int) -> TextColumn:
        return self._source.column(self.grid, index, self._parsers[index])

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        declared = self._source.kinds.get(name)
        cells = self._read(name, self.index(name), kind or declared)
        # A blank that is written in another way, as 9,999 is, shows only once it is read.
        cells = blank_values(self.blanks.of(name)).removed(cells)
        return replace(cells, declared=True) if declared and isinstance(cells, Numbers) else cells

    def _read(self, name: str, index: int, asked: Kind | None) -> Cells:
        summary, whole_column = self._summarized(index)
        if asked in (None, Kind.NUMBER) and holds_quantities(name, summary, asked is not None):
            block = whole_column or TextBlock(self.column(index), self.place)
            return self._typer.quantities(name, summary, asked, block)
        kind = self._typer.kind(name, summary, asked)
        if kind is Kind.DURATION:
            return self._typer.durations(self.column(index))
        if kind is not Kind.CATEGORY:
            block = whole_column or TextBlock(self.column(index), self.place)
            return self._typer.numbers_or_dates(name, summary, kind, block)
        column, verbatim = self._verbatim(index), asked is Kind.CATEGORY
        vocabulary = None if whole_column else self._table.vocabulary(index, verbatim)
        if vocabulary is None:
            counts = _count_texts(column, Counter())
            vocabulary = self._typer.vocabulary(name, summary, counts, verbatim)
        had_bare_na = column.had_bare_na or index in self._table.with_bare_na
        return replace(vocabulary.encode(column), notation=Notation(bare_na=had_bare_na or None))

    def read_as(self, name: str, column: Column) -> Cells:
        if name not in self._matched or self._matched[name][0] is not column:
            self._matched[name] = column, self._read_as(name, column)
        return self._matched[name][1]

    def _read_as(self, name: str, column: Column) -> Cells:
        blanks = blank_values(column.blanks)
        if column.kind is Kind.CATEGORY:
            keeps_na = "NA" in column.categories and not column.notation.bare_na
            verbatim = self._verbatim(self.index(name), keeps_na).without(blanks)
            return Categories(verbatim.codes, verbatim.texts)
        source, cells = self._source, self.column(self.index(name))
        mark = source.decimal or column.notation.decimal or cells.mark
        # The parser knows nothing of the model, so the grammar reads what it may have misread.
        dates_as_numbers = column.kind is Kind.DATE and cells.numbers is not None  # 20240314
        if dates_as_numbers or column.notation.percent or cells.mark not in (None, mark):
            cells = self._verbatim(self.index(name))
        cells = cells.without(blanks)
        # A reader lasts from batch to batch, as a late cell may put early ones in doubt.
        if name not in self._readers or self._readers[name].column is not column:
            given = Notation(source.decimal, source.day_first)
            self._readers[name] = TextReader(column, given, assumes_point=source.separator != ";")
        reader = self._readers[name]
        block = reader.block(cells, self.place)
        found = reader.read(block)
        if invalid := block.first(block.invalid(column.kind)):
            raise wrong_kind_error(column, f"it has {invalid}")
        return found

    def _verbatim(self, index: int, keeps_na: bool = False) -> TextColumn:
        """A column with every cell as the text that was typed, and no number parsed."""
        parts = [self._table.texts(grid, index, keeps_na) for grid in self.grids()]
        return TextColumn.joined(parts)

    def _summarized(self, index: int) -> tuple[TextSummary, TextBlock | None]:
        """Summarizes a column's text.

        Returns:
            The summary of the whole column, and its cells if this batch has all of them.
        """
        return self._table.summaries[index], None


class _WholeTextFile(_TextBatch):
    """All the rows of a file as one batch. A column is summarized only when it is read."""

    def __init__(self, table: TextTable) -> None:
        lines = []
        self._parts: list[list[TextColumn]] = [[] for _ in table.names]  # of each column
        for batch, columns in table.parsed():
            lines.append(batch.lines)
            for parts, column in zip(self._parts, columns, strict=True):
                parts.append(column)
        super().__init__(table, batch.grid, [], {})
        self.lines, self.n_rows = np.concatenate(lines), sum(map(len, lines))
        self._typer = self._new_typer()

    def _new_typer(self) -> FileTyper:
        every = range(len(self.names))
        return FileTyper(self._source, lambda: (self._summarized(at)[0] for at in every))

    def grids(self) -> Iterator[CellGrid]:
        return super().grids() if self.n_rows == len(self.grid.lines) else self._source.grids()

    def _parsed(self, index: int) -> TextColumn:
        parts = self._parts[index]
        parts[:] = [TextColumn.joined(parts)]  # only now, as an unused column never needs it
        return parts[0]

    def _read(self, name: str, index: int, asked: Kind | None) -> Cells:
        if self._parsed(index).all_parsed and asked in (None, Kind.NUMBER):
            return self._typer.parsed_numbers(self.column(index))
        return super()._read(name, index, asked)

    def _verbatim(self, index: int, keeps_na: bool = False) -> TextColumn:
        column = self.column(index)
        if column.respelled or (self._source.quotes_words and "NA" in column.texts):
            return super()._verbatim(index, keeps_na)
        return column.with_numbers_as_text()

    def _summarized(self, index: int) -> tuple[TextSummary, TextBlock]:
        summary, block = TextSummary(FILE_RULES), TextBlock(self.column(index), self.place)
        summary.add(block)
        return summary, block


def _count_texts(column: TextColumn, counts: Counter[str]) -> Counter[str]:
    """Adds the rows of each of the column's texts to `counts`, and returns that."""
    for text, count in zip(column.texts, column.counts.tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    return counts
