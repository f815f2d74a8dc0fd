"""The frames of a file of text cells. The whole file is one batch, typed by the same rules."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from gaintree import limits
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.readings import Sort
from gaintree.options import FileOptions
from gaintree.read.files.base import FileBatch, TableFile
from gaintree.read.files.blocks import Block, TextColumn
from gaintree.read.files.column_types import ColumnTyper, Vocabulary
from gaintree.read.files.matching import SchemaReader
from gaintree.read.files.source import TextSource
from gaintree.read.files.survey import Examined, TextSurvey, count_texts
from gaintree.tree.schema import Column, Kind

# How many distinct texts the survey of a streamed file keeps, over all its columns. A column with
# more than its share gets a pass of its own, if it turns out to hold categories.
SURVEYED_TEXTS = 1_000_000


class TextTable(TableFile):
    def __init__(self, source: TextSource, options: FileOptions) -> None:
        self.source, self.options = source, options
        self.names, self.notices = source.names, source.notices
        self.estimated_rows = source.estimated_rows
        self._streamed = _StreamedColumns(source, options)

    def whole(self) -> Frame:
        return _Whole(self.source, self.options)

    def batches(self, *, as_typed: bool = False) -> Iterator[FileBatch]:
        as_text = set(range(len(self.names))) if as_typed else self._streamed.as_text
        reader = SchemaReader(self.source, self.options)
        first_row = 0
        for number, block in enumerate(self.source.blocks(as_text)):
            batch = _Part(self.source, block, reader, self._streamed, number)
            batch.first_row, batch.progress = first_row, block.progress
            first_row += batch.n_rows
            yield batch


class _Rows(FileBatch):
    """What is common to a part of the file and the whole of it."""

    _typer: ColumnTyper

    def __init__(self, source: TextSource, block: Block, reader: SchemaReader) -> None:
        self._source, self._block, self._reader = source, block, reader
        self.names, self.notices, self.n_rows = source.names, source.notices, len(block.lines)

    def place(self, row: int) -> str:
        return _place(self._source, self._block)(row)

    def as_typed(self, name: str) -> TextColumn:
        index = self.index(name)
        column = self._block.columns[index]
        if column.typed or column.numbers is None or self._source.native_numbers:
            return column.spelled()
        return self._read_again(index)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        index = self.index(name)
        survey = self._survey(index)
        if kind is not Kind.CATEGORY and survey.holds_durations:
            return self._typer.durations(self._block.columns[index])
        sort = self._typer.sort(name, survey, kind)
        if sort is not Sort.WORD:
            return self._typer.ordered(name, survey, sort, self._examined(index))
        column = self.as_typed(name)
        vocabulary = self._vocabulary(index, kind is Kind.CATEGORY)
        if vocabulary is None:
            counts: Counter[str] = Counter()
            count_texts(column, counts)
            vocabulary = self._typer.vocabulary(name, survey, counts, kind is Kind.CATEGORY)
        return vocabulary.encode(column)

    def read_as(self, name: str, column: Column) -> Cells:
        if column.kind is Kind.CATEGORY:
            typed = self.as_typed(name)
            return Categories(typed.codes, typed.texts)
        cells = self._block.columns[self.index(name)]
        if cells.mark and cells.mark != (self._reader.decimal(column) or cells.mark):
            cells = self.as_typed(name)
        return self._reader.ordered(name, column, Examined(cells, self.place))

    def _examined(self, index: int) -> Examined:
        return Examined(self._block.columns[index], self.place)

    @abstractmethod
    def _read_again(self, index: int) -> TextColumn:
        """A column that was parsed as numbers, as text."""

    @abstractmethod
    def _survey(self, index: int) -> TextSurvey: ...

    def _vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        """That of the whole file, if these rows are only some of it and it is not too large."""
        return None


class _Whole(_Rows):
    def __init__(self, source: TextSource, options: FileOptions) -> None:
        block = Block.joined(list(source.blocks(())))
        super().__init__(source, block, SchemaReader(source, options))
        self._typer = ColumnTyper(
            source, options, lambda: map(self._survey, range(len(self.names)))
        )
        self._surveys: dict[int, TextSurvey] = {}
        self._latest: tuple[int, Examined] | None = None

    def _read_again(self, index: int) -> TextColumn:
        return TextColumn.joined(
            [block.columns[index].spelled() for block in self._source.blocks({index})]
        )

    def _examined(self, index: int) -> Examined:
        if self._latest is None or self._latest[0] != index:
            self._latest = index, super()._examined(index)
        return self._latest[1]

    def _survey(self, index: int) -> TextSurvey:
        if index not in self._surveys:
            self._surveys[index] = TextSurvey()
            self._surveys[index].add(self._examined(index))
        return self._surveys[index]


class _StreamedColumns:
    """What passes over the whole file have found out about its columns."""

    def __init__(self, source: TextSource, options: FileOptions) -> None:
        self._source = source
        self.typer = ColumnTyper(source, options, lambda: self.surveys)
        self.as_text: set[int] = set()  # columns of numbers that have been wanted as text
        self._counts: dict[int, Counter[str]] = {}
        self._vocabularies: dict[tuple[int, bool], Vocabulary | None] = {}

    @cached_property
    def surveys(self) -> list[TextSurvey]:
        surveys = [TextSurvey() for _ in self._source.names]
        counts = {index: Counter[str]() for index in range(len(surveys))}
        for block in self._source.blocks(()):
            for index, column in enumerate(block.columns):
                surveys[index].add(Examined(column, _place(self._source, block)))
                if index in counts and column.numbers is None:
                    count_texts(column, counts[index])
                    if len(counts[index]) <= SURVEYED_TEXTS / len(surveys):
                        continue
                counts.pop(index, None)
        self._counts = counts
        return surveys

    def vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        if (index, as_typed) not in self._vocabularies:
            name, survey = self._source.names[index], self.surveys[index]
            counts = self._counts.pop(index, None) or self._count(index)
            too_many = len(counts) > limits.MAX_CATEGORIES
            self._vocabularies[index, as_typed] = (
                None if too_many else self.typer.vocabulary(name, survey, counts, as_typed)
            )
        return self._vocabularies[index, as_typed]

    def _count(self, index: int) -> Counter[str]:
        counts: Counter[str] = Counter()
        for block in self._source.blocks({index}):
            count_texts(block.columns[index].spelled(), counts)
            if len(counts) > limits.MAX_CATEGORIES:
                break
        return counts


class _Part(_Rows):
    def __init__(
        self,
        source: TextSource,
        block: Block,
        reader: SchemaReader,
        streamed: _StreamedColumns,
        number: int,
    ) -> None:
        super().__init__(source, block, reader)
        self._streamed, self._number, self._typer = streamed, number, streamed.typer

    def as_typed(self, name: str) -> TextColumn:
        self._streamed.as_text.add(self.index(name))
        return super().as_typed(name)

    def _read_again(self, index: int) -> TextColumn:
        return (
            next(islice(self._source.blocks({index}), self._number, None)).columns[index].spelled()
        )

    def _survey(self, index: int) -> TextSurvey:
        return self._streamed.surveys[index]

    def _vocabulary(self, index: int, as_typed: bool) -> Vocabulary | None:
        return self._streamed.vocabulary(index, as_typed)


def _place(source: TextSource, block: Block) -> Callable[[int], str]:
    return lambda row: f"{source.unit} {block.lines[row]}"
