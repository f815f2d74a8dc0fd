"""Reads a large table once, and turns each batch into a chunk of the cells that count."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gaintree.cells.conversion import keep_categories, present
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.columns.levels import in_levels
from gaintree.columns.roles import is_name
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.read.text.typer import NoValidCell
from gaintree.read.view import FrameView
from gaintree.table.chunked.store import TALLY, Chunk, Field
from gaintree.table.plan import AMOUNTS, SPAN, TARGET, AlgorithmNeeds, Plan
from gaintree.table.rows import RowTally, kept_rows
from gaintree.tree.column import Kind


@dataclass
class ChunkTally(RowTally):
    """The row counts and the notices of reading some chunks. Both dicts are by column name."""

    notices: dict[str, list[str]] = field(default_factory=dict)
    # The error to raise if no batch has a number.
    no_number_errors: dict[str, str] = field(default_factory=dict)

    def add(self, other: Self) -> None:
        super().add(other)
        for name, notices in other.notices.items():
            # Each batch names its own first invalid cell, in sorted order.
            self.notices[name] = min(self.notices.get(name, notices), notices)
        self.no_number_errors = other.no_number_errors | self.no_number_errors


def large_plan(header: Frame, options: TableOptions, needs: AlgorithmNeeds) -> Plan:
    """The plan for a large table, beside which no values can be given."""
    for part in (TARGET, *AMOUNTS, "exposure"):
        if not is_name(getattr(options, part)):
            raise GaintreeError(
                f"This table is too large to hold in memory, so `{part}` must be the name "
                "of one of its columns. Add the values to the table as a column."
            )
    return Plan.of(header, options, needs)


def chunk_fields(plan: Plan) -> list[Field]:
    return [*range(len(plan.features)), TARGET, *AMOUNTS, SPAN, TALLY]


def read_chunk(plan: Plan, frame: Frame) -> Chunk:
    """The chunk of one batch: the cells of the rows that count, and its tally."""
    batch = _ChunkFrame(frame)
    kept = kept_rows(batch, plan)
    labels = kept.labels
    if kept.tally.kept:
        labels = plan.reader.to_store(kept.frame, plan.target, labels)
    chunk: Chunk = {part: kept.amounts.get(part) for part in (*AMOUNTS, SPAN)}
    chunk[TARGET] = _compacted(labels)
    for at, name in enumerate(plan.features):
        cells = kept.frame.read(name, plan.kinds.get(name))
        if name in plan.levels:
            assert isinstance(cells, Categories)
            cells = in_levels(name, cells, plan.levels[name], kept.frame.place)
        chunk[at] = _compacted(cells)
    chunk[TALLY] = ChunkTally(
        **vars(kept.tally), notices=batch.by_column, no_number_errors=batch.no_number_errors
    )
    return chunk


class _ChunkFrame(FrameView):
    """A batch that keeps each column's notices apart, and defers the error of having no numbers."""

    def __init__(self, whole: Frame) -> None:
        super().__init__(whole)
        self.by_column: dict[str, list[str]] = {}
        self.no_number_errors: dict[str, str] = {}

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        n_earlier = len(self.notices)
        try:
            cells = self.whole.read(name, kind)
        except NoValidCell as error:
            words = self.whole.read(name)
            if not isinstance(words, Categories):
                raise
            # This batch has only words, but another may have numbers.
            self.no_number_errors[name] = str(error)
            blanked_texts = [str(words.values[code]) for code in present(words)]
            cells = Numbers(np.full(self.n_rows, np.nan), blanked_texts=blanked_texts)
        if notices := self.notices[n_earlier:]:
            self.by_column[name] = notices
        return cells


def _compacted(cells: Cells) -> Cells:
    """The cells in the least memory. A batch may list a whole file's categories."""
    if isinstance(cells, Categories):
        return keep_categories(cells, range(len(cells.values)) if cells.ordered else present(cells))
    if isinstance(cells, Dates):
        return replace(cells, offsets=None)
    if cells.values.dtype.kind == "i":
        largest = max(int(cells.values.max(initial=0)), -int(cells.values.min(initial=0)))
        if largest < 2**31:
            return replace(cells, values=cells.values.astype(np.min_scalar_type(-largest - 1)))
    return cells
