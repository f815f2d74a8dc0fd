"""Types a large table's columns by the code that types a small one's.

That code sees each column as a short frame: a row for each distinct value, with its count.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import as_floats, blanks, take
from gaintree.cells.frame import Categories, Cells, Dates, Frame
from gaintree.errors import GaintreeError
from gaintree.read.containers.base import MemoryFrame
from gaintree.support.arrays import Array, Flags
from gaintree.table import decisions, training
from gaintree.table import weights as weighing
from gaintree.table.chunked.reading import Reader, Reading
from gaintree.table.chunked.store import COUNTS, READING, TARGET, WEIGHTS, Chunk, Field, Store
from gaintree.table.chunked.survey import Summary, Survey
from gaintree.table.columns import (
    Identifier,
    Typing,
    check_categories,
    encode,
    encode_column,
)
from gaintree.table.mistakes import refuse_numbers_as_text
from gaintree.table.target import check_classes, encode_target, looks_continuous, outlier_notice
from gaintree.tree.schema import Column, Kind, Schema

# The values that the survey keeps: of all the columns together, and of each.
SURVEYED_VALUES = 2_000_000
MOST_VALUES = 2**15
LEAST_VALUES = 256

# Where the first row is whose cell, in the column of this name, passes a test.
Locate = Callable[[str, Callable[[Cells], Flags]], str]


@dataclass(frozen=True)
class Typed:
    schema: Schema
    notices: tuple[str, ...]
    fields: list[int]  # where each of the schema's columns is in a chunk
    survey: Survey

    @property
    def total_count(self) -> float:
        return self.survey.columns[TARGET].filled


def typed(
    store: Store,
    reader: Reader,
    needs: decisions.Needs,
    earlier_notices: Sequence[str],
    locate: Locate,
) -> Typed:
    """The twin of `training_table`, up to the schema."""
    typist = _Typist(store, reader, locate)
    reading, name = typist.survey.reading, reader.names[TARGET]
    training.check_rows(reading.rows)
    for column, error in reading.wordy.items():
        if not typist.survey.columns[column].filled:
            raise GaintreeError(error)
    if isinstance(reader.class_weight, Mapping) and reading.classes:
        weighing.weights_of_classes(reader.class_weight, _all_classes(reading))
    training.check_some_count(name, reading.labelled > 0, reading.kept > 0)
    total = typist.survey.columns[TARGET].filled
    weighing.check_total_count(total)

    target = typist.target()
    weighing.check_class_weight(reader.class_weight, target.numeric)
    coded = needs.codes_are_categories(target.numeric, total)
    typing = Typing(reader.kinds, reader.levels, reader.first, coded)
    wild = typist.outlier_notice() if target.numeric else []
    # A file gathers what each batch said of a column, of which the reading has kept one batch's.
    noted = {reader.names[column] for column in reading.notices}
    general = [each for each in earlier_notices if getattr(each, "quotes", None) not in noted]
    notices = [*general, *reading.notices.get(TARGET, []), *typist.notices]
    typist.notices.clear()

    results = {at: typist.feature(at, typing) for at in reader.features}
    kept = {at: each for at, each in results.items() if isinstance(each, Column)}
    left_out = [
        training.identifier_notice(reader.names[at], each.kind)
        for at, each in results.items()
        if isinstance(each, Identifier) and kept
    ]
    kept = kept or {at: typist.as_it_is(at) for at in results}
    from_reading = [notice for at in results for notice in reading.notices.get(at, [])]
    notices += [*sorted([*from_reading, *typist.notices]), *left_out, *wild]
    notices += training.left_out_notice(name, reading.rows - reading.labelled)
    schema = Schema(tuple(kept.values()), target, reader.inputs)
    return Typed(schema, tuple(dict.fromkeys(notices)), list(kept), typist.survey)


def _all_classes(reading: Reading) -> Categories:
    code_of = {value: code for code, value in enumerate(sorted(reading.classes))}
    spellings = {text: code_of[value] for text, value in reading.spellings.items()}
    return Categories(np.arange(len(code_of)), list(code_of), spellings)


class _Typist:
    def __init__(self, store: Store, reader: Reader, locate: Locate) -> None:
        self.store, self.reader, self.locate = store, reader, locate
        self.notices: list[str] = []
        most = min(max(SURVEYED_VALUES // len(reader.features), LEAST_VALUES), MOST_VALUES)
        self.survey = self._surveyed({**dict.fromkeys(reader.features, most), TARGET: MOST_VALUES})

    def target(self) -> Column:
        name, task = self.reader.names[TARGET], self.reader.task
        frame, cells, counts = self._frame(TARGET)
        continuous = task == "regression" or (task is None and looks_continuous(cells, counts))
        if not continuous and not self.survey.columns[TARGET].complete:
            if task is None and isinstance(cells, Categories):
                refuse_numbers_as_text(frame, name, cells, counts)
            check_classes(name, self._count_distinct(TARGET))
        return encode_target(frame, name, cells, task, counts).column

    def outlier_notice(self) -> Sequence[str]:
        frame, cells, counts = self._frame(TARGET)
        summary = self.survey.columns[TARGET]
        values = encode_target(frame, frame.names[0], cells, "regression", counts).values
        rows = counts if summary.complete or summary.categories else summary.estimated_rows
        return outlier_notice(frame, frame.names[0], values, rows)

    def feature(self, at: int, typing: Typing) -> Column | Identifier:
        name, summary = self.reader.names[at], self.survey.columns[at]
        kind = self.reader.kinds.get(name)
        if summary.categories and not summary.complete:
            distinct = self._count_distinct(at)
            if kind is None and not summary.levels and self._is_text_identifier(at, distinct):
                return Identifier(Kind.CATEGORY)
            self._list_categories(at, distinct)
        frame, _, counts = self._frame(at)
        result = encode_column(frame, name, typing, counts)
        if not isinstance(result, Identifier):
            return self._with_true_blanks(at, result.column)
        # A sample of numbers shows no repeats, but the whole column may have some.
        sampled = not summary.complete and not summary.categories
        if sampled and not decisions.is_number_identifier(self._count_distinct(at), summary.filled):
            return self.as_it_is(at)
        return result

    def as_it_is(self, at: int) -> Column:
        """Whether or not it looks like an identifier."""
        summary = self.survey.columns[at]
        if summary.categories and not summary.complete:
            self._list_categories(at, self._count_distinct(at))
        _, cells, counts = self._frame(at)
        return self._with_true_blanks(at, encode(self.reader.names[at], cells, counts).column)

    def _with_true_blanks(self, at: int, column: Column) -> Column:
        """A sample of numbers stands for fewer rows than there are."""
        summary = self.survey.columns[at]
        share = summary.blank / (summary.blank + summary.filled)
        return replace(
            column, profile=column.profile and replace(column.profile, blank_share=share)
        )

    def _is_text_identifier(self, at: int, distinct: int) -> bool:
        name, summary = self.reader.names[at], self.survey.columns[at]
        identifier = decisions.is_text_identifier(
            distinct, summary.filled, summary.filled + summary.blank
        )
        unlisted = identifier or distinct > limits.MAX_CATEGORIES
        if unlisted and not (identifier and decisions.is_identifier_name(name)):
            frame, cells, counts = self._frame(at)
            assert isinstance(cells, Categories)
            refuse_numbers_as_text(frame, name, cells, counts)
        return identifier

    def _list_categories(self, at: int, distinct: int) -> None:
        check_categories(self.reader.names[at], distinct)
        self.survey.columns[at] = self._surveyed({at: 2 * distinct}).columns[at]

    def _surveyed(self, sizes: Mapping[Field, int]) -> Survey:
        fields = [*sizes, COUNTS, WEIGHTS, READING]
        return self.store.fold(partial(Survey.of, sizes), Survey.merged, fields)

    def _count_distinct(self, column: Field) -> int:
        values = partial(_comparable, column)
        return self.store.count_distinct(values, column, self.survey.reading.kept)

    def _frame(self, column: Field) -> tuple[Frame, Cells, Array]:
        summary: Summary = self.survey.columns[column]
        cells, counts = summary.as_cells()
        frame = _Distinct(self.reader.names[column], cells, len(counts), self.locate)
        frame.notices = self.notices
        return frame, cells, counts


class _Distinct(MemoryFrame):
    """A message that names one of these rows names the table's first row with that value."""

    def __init__(self, name: str, cells: Cells, n_rows: int, locate: Locate) -> None:
        super().__init__([name], n_rows, lambda _: cells)
        self._locate = locate

    def place(self, row: int) -> str:
        return self._locate(self.names[0], partial(_equal, take(self.cells_at(0), [row])))  # type: ignore[arg-type]


def _equal(cell: Cells, cells: Cells) -> Flags:
    if isinstance(cell, Categories) and isinstance(cells, Categories):
        wanted = cell.values[cell.codes[0]]
        return np.array([*(value == wanted for value in cells.values), False])[cells.codes]
    if isinstance(cell, Categories) or isinstance(cells, Categories):
        return np.zeros(1, bool)
    return as_floats(cells) == as_floats(cell)[0]


def _comparable(column: Field, chunk: Chunk) -> Array | list[str]:
    """A chunk's values as texts or as 64 bits each, which are equal where the values are."""
    cells = chunk[column]
    if isinstance(cells, Categories):
        return [value if isinstance(value, str) else repr(value) for value in cells.values]
    values = (cells.seconds if isinstance(cells, Dates) else cells.values)[~blanks(cells)]
    if values.dtype == object:
        return np.array([n if abs(n) < 2**63 else hash(str(n)) for n in values], np.int64)
    if values.dtype.kind == "f":
        return (values.astype(np.float64) + 0.0).view(np.int64)
    return values.astype(np.int64)
