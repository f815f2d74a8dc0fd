"""Types a large table's columns by the code that types a small one's.

That code sees each column as a short frame: a row for each distinct value, with its count.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import as_floats, blanks, is_whole, take
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.columns import rules
from gaintree.columns.encoding import (
    Identifier,
    TypingOptions,
    check_categories,
    encode,
    encode_column,
)
from gaintree.errors import GaintreeError
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.text.frames import infer_cells, refuse_numbers_as_text
from gaintree.support.arrays import Array, Flags
from gaintree.table.chunked.store import TALLY, Chunk, Field, Store
from gaintree.table.chunked.value_counts import TableSummary, ValueCounts
from gaintree.table.plan import AMOUNTS, TARGET, Plan
from gaintree.table.table_typer import TableTyper
from gaintree.table.target_checks import check_target
from gaintree.table.weights import check_total_count
from gaintree.targets.spans import Span
from gaintree.tree.column import Column, Kind

# The values whose counts are kept: of all the columns together, and of each.
SURVEYED_VALUES = 2_000_000
MOST_VALUES = 2**15
LEAST_VALUES = 256

# Where the first row is whose cell, in the column of this name, passes a test.
Locate = Callable[[str, Callable[[Cells], Flags]], str]


class ChunkTyper(TableTyper):
    """Types each column from the summary of its chunks, with a further pass where it must."""

    def __init__(self, store: Store, plan: Plan, notices: Sequence[str], locate: Locate) -> None:
        """Summarizes the chunks. `notices` are those that the table gave as it was read."""
        self.store, self.plan, self.locate = store, plan, locate
        self.names: dict[Field, str] = {**dict(enumerate(plan.features)), TARGET: plan.target}
        self.fields = {name: field for field, name in self.names.items()}
        most = min(max(SURVEYED_VALUES // len(plan.features), LEAST_VALUES), MOST_VALUES)
        self.summary = self._summarized({**dict.fromkeys(self.names, most), TARGET: MOST_VALUES})
        self.n_rows = self.summary.columns[TARGET].filled

        tally = self.summary.tally
        for name, error in tally.no_number_errors.items():
            if not self.summary.columns[self.fields[name]].filled:
                raise GaintreeError(error)
        tally.check(plan)
        check_total_count(self.n_rows)
        # A file gathers what every batch said of a column. The tally has kept one batch's.
        self.notices = [
            each for each in notices if getattr(each, "quotes", None) not in tally.notices
        ]

    def columns_to_convert(self) -> list[str]:
        """The columns that were stored as text, but spell numbers, dates or durations."""
        return [name for at, name in self.names.items() if self._needs_converting(at, name)]

    def _needs_converting(self, at: Field, name: str) -> bool:
        if not self.summary.columns[at].categories or name in self.plan.kinds:
            return False
        frame, cells, counts = self._frame(at)
        if at == TARGET:
            return self.plan.reader.settled(frame, name, cells, counts).stores_numbers
        return infer_cells(name, cells, str) is not None

    def new_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices

    def target(self) -> tuple[Column, Sequence[str]]:
        name, summary = self.plan.target, self.summary.columns[TARGET]
        self.notices += self.summary.tally.notices.get(name, [])
        frame, cells, counts = self._frame(TARGET)
        span = self.summary.tally.span  # only its column matters here, as no outcome is kept
        reader = self.plan.reader.over(Span(span, np.ones(len(counts))) if span else None)
        reader = reader.settled(frame, name, cells, counts)
        check_target(self.plan, reader, frame, cells, summary.rows if len(summary.rows) else counts)
        if not summary.complete:
            reader.check_distinct(name, partial(self._count_distinct, TARGET))
        encoded = reader.encode(frame, name, cells, counts)
        rows = counts if summary.complete or summary.categories else summary.estimated_rows
        return encoded.column, reader.notices(frame, name, encoded.values, rows)

    def features(self, typing: TypingOptions) -> dict[str, Column | Identifier]:
        return {name: self._feature(name, typing) for name in self.plan.features}

    def _feature(self, name: str, typing: TypingOptions) -> Column | Identifier:
        self.notices += self.summary.tally.notices.get(name, [])
        at, kind = self.fields[name], self.plan.kinds.get(name)
        summary = self.summary.columns[at]
        if summary.categories and not summary.complete:
            distinct = self._count_distinct(at)
            if kind is None and not summary.levels and self._is_text_identifier(at, distinct):
                return Identifier(Kind.CATEGORY)
            self._list_categories(at, distinct)
        elif not summary.complete and typing.is_named_as_code(name) and _may_be_codes(summary):
            distinct, rows = self._count_distinct(at), summary.filled + summary.blank
            if rules.is_code_identifier(distinct, summary.filled, rows):
                return Identifier(Kind.NUMBER)
            self._list_categories(at, distinct)
        summary = self.summary.columns[at]
        frame, _, counts = self._frame(at)
        result = encode_column(frame, name, typing, counts)
        if not isinstance(result, Identifier):
            return self._with_blank_share(at, result.column)
        # A sample of numbers shows no repeats, but the whole column may have some.
        sampled = not summary.complete and not summary.categories
        if sampled and not rules.is_number_identifier(self._count_distinct(at), summary.filled):
            return self.keep_identifier(name)
        return result

    def keep_identifier(self, name: str) -> Column:
        at = self.fields[name]
        summary = self.summary.columns[at]
        if summary.categories and not summary.complete:
            self._list_categories(at, self._count_distinct(at))
        _, cells, counts = self._frame(at)
        return self._with_blank_share(at, encode(name, cells, counts).column)

    def _with_blank_share(self, at: Field, column: Column) -> Column:
        """The column with its share of blanks among all rows, and not among the sampled values."""
        summary = self.summary.columns[at]
        share = summary.blank / (summary.blank + summary.filled)
        return replace(
            column, profile=column.profile and replace(column.profile, blank_share=share)
        )

    def _is_text_identifier(self, at: Field, distinct: int) -> bool:
        name, summary = self.names[at], self.summary.columns[at]
        identifier = rules.is_text_identifier(
            distinct, summary.filled, summary.filled + summary.blank
        )
        unlisted = identifier or distinct > limits.MAX_CATEGORIES
        if unlisted and not (identifier and rules.is_identifier_name(name)):
            frame, cells, counts = self._frame(at)
            assert isinstance(cells, Categories)
            refuse_numbers_as_text(frame, name, cells, counts)
        return identifier

    def _list_categories(self, at: Field, distinct: int) -> None:
        """Summarizes a column again, with room for all its categories."""
        check_categories(self.names[at], distinct)
        self.summary.columns[at] = self._summarized({at: 2 * distinct}).columns[at]

    def _summarized(self, sizes: Mapping[Field, int]) -> TableSummary:
        fields = [*sizes, *AMOUNTS, TALLY]
        return self.store.fold(partial(TableSummary.of, sizes), TableSummary.merged, fields)

    def _count_distinct(self, column: Field) -> int:
        values = partial(_comparable, column)
        return self.store.count_distinct(values, column, self.summary.tally.kept)

    def _frame(self, column: Field) -> tuple[Frame, Cells, Array]:
        """A column's value counts, in the form that types a column in memory.

        Returns:
            A frame with a row for each value, its cells, and how many rows each stands for.
        """
        summary: ValueCounts = self.summary.columns[column]
        cells, counts = summary.as_cells()
        frame = _ValueCountsFrame(self.names[column], cells, len(counts), self.locate)
        frame.notices = self.notices
        return frame, cells, counts


class _ValueCountsFrame(MemoryFrame):
    """A frame of a column's distinct values. A value's place is the first row that has it."""

    def __init__(self, name: str, cells: Cells, n_rows: int, locate: Locate) -> None:
        super().__init__([name], n_rows, lambda _: cells)
        self._locate = locate

    def place(self, row: int) -> str:
        return self._locate(self.names[0], partial(_equal, take(self.cells_at(0), [row])))  # type: ignore[arg-type]


def _may_be_codes(summary: ValueCounts) -> bool:
    """Whether a column holds whole numbers that its file does not declare to be amounts."""
    is_numbers = summary.kind is Kind.NUMBER and not summary.declared
    return is_numbers and is_whole(Numbers(summary.numbers))


def _equal(cell: Cells, cells: Cells) -> Flags:
    """Which rows of `cells` have the value of the single `cell`."""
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
