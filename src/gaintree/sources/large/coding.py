"""Turns chunks of cells into chunks of codes, once the schema is known."""

import operator
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Self

import numpy as np

from gaintree.cells.conversion import as_categories, as_floats, blanks, present, recoded
from gaintree.cells.frame import Categories, Cells
from gaintree.counts.coded import CodedColumn
from gaintree.errors import GaintreeError
from gaintree.sources.large.bins import Bins
from gaintree.sources.sampling import concatenated
from gaintree.support.arrays import Array, Floats, sums
from gaintree.support.workers import Workers
from gaintree.table import weights as weighing
from gaintree.table.anonymity import anonymous_schema, pooled_codes
from gaintree.table.calendar import hours_in, part_values
from gaintree.table.chunked.chunk_typer import ChunkTyper
from gaintree.table.chunked.store import TALLY, Chunk, Field, Result, Store
from gaintree.table.interpretation import Interpretation
from gaintree.table.plan import COUNTS, SPAN, TARGET, WEIGHTS
from gaintree.table.scales import level_codes
from gaintree.table.table import Table
from gaintree.tree.column import Column, Value
from gaintree.tree.privacy import RARE_VALUES
from gaintree.tree.schema import Schema

OUTCOME_FIELDS: list[Field] = [TARGET, SPAN, COUNTS, WEIGHTS]


def steps_field(column: int) -> str:
    """The field of a coded chunk that has a number column's steps. Its index has its bins."""
    return f"steps {column}"


@dataclass(frozen=True, eq=False)
class Encoder:
    """Gives a chunk's cells the form that they would have in a `Table`."""

    schema: Schema
    fields: list[Field]  # where each of the schema's columns is in a chunk
    largest_weight: float
    class_scales: Floats | None = None  # of the weights, for each class; just one without classes
    calendar_parts: Collection[int] = ()  # the columns whose field is that of their date

    @classmethod
    def of(cls, schema: Schema, typer: ChunkTyper) -> Self:
        store, plan = typer.store, typer.plan
        fields = [typer.fields[column.name] for column in schema.columns]
        encoder = cls(schema, fields, typer.summary.largest_weight)
        if plan.class_weight is None and WEIGHTS not in plan.parts:
            return encoder
        # The weights are rescaled as in memory, with each class standing for all its rows.
        counts, weights = store.fold(encoder._class_totals, operator.add, OUTCOME_FIELDS)
        classes, means = np.arange(len(counts)), weights / counts
        scaled = weighing.learner_weights(schema.target, classes, counts, means, plan.class_weight)
        if (weights == counts).all() and scaled is counts:  # all the rows weigh the same
            return encoder
        return replace(encoder, class_scales=scaled / weights)

    def interpreted(self, typer: ChunkTyper, least_rows: float) -> tuple[Self, tuple[str, ...]]:
        """Puts scales in order and adds the parts of dates, as `table.interpretation` does.

        Returns:
            The encoder of the new schema, and the notices of what was done.
        """

        def hours_at(at: int) -> Floats:
            return self.fold(
                typer.store, lambda table: hours_in(table.columns[at]), np.union1d, [at]
            )

        typed, rows_at = self.schema.columns, partial(self._category_rows, typer)
        found = Interpretation.of(self.schema, typer.plan, least_rows, hours_at, rows_at)
        pairs = enumerate(zip(found.schema.columns, found.sources, strict=True))
        parts = {at for at, (column, source) in pairs if column.name != typed[source].name}
        fields = [self.fields[source] for source in found.sources]
        encoder = replace(self, schema=found.schema, fields=fields, calendar_parts=parts)
        return encoder, found.notices

    def anonymous(self, typer: ChunkTyper, least_rows: float) -> Self:
        """The encoder in whose schema the categories of too few rows are pooled, and unnamed."""

        def numbers_at(at: int) -> tuple[Array, Floats]:
            summary = typer.summary.columns[self.fields[at]]
            return summary.numbers, summary.rows

        rows_at = partial(self._category_rows, typer)
        return replace(self, schema=anonymous_schema(self.schema, least_rows, rows_at, numbers_at))

    def _category_rows(self, typer: ChunkTyper, at: int) -> Floats:
        column = self.schema.columns[at]
        cells, counts = typer.summary.columns[self.fields[at]].as_cells()
        codes = self._encoded(at, column, cells).astype(np.intp)
        return sums(codes + 1, counts, len(column.categories) + 1)[1:]

    def cells(self, at: int, chunk: Chunk) -> Array:
        column, cells = self.schema.columns[at], chunk[self.fields[at]]
        if at in self.calendar_parts:
            return part_values(column, self._encoded(at, column.inputs[0], cells))
        return self._encoded(at, column, cells)

    def target(self, chunk: Chunk) -> Array:
        values = self._encoded(TARGET, self.schema.target, chunk[TARGET])
        outcomes = self.schema.target.outcomes(values, chunk[SPAN])
        return np.ascontiguousarray(outcomes, np.int32 if outcomes.dtype.kind == "i" else None)

    def weights(self, chunk: Chunk, target: Array) -> Floats | None:
        if self.class_scales is None:
            return chunk[COUNTS]
        return self._unscaled(chunk, target) * self.class_scales[self._classes(target)]

    def fold(
        self,
        store: Store,
        work: Callable[[Table], Result],
        merge: Callable[[Result, Result], Result],
        columns: Collection[int] | None = None,
    ) -> Result:
        """Merges the results of `work` on each chunk as a Table, which has only these columns.

        By default that is all of them. Any other column is an empty array.
        """
        columns = range(len(self.fields)) if columns is None else columns

        # A result is held in a list, which is empty for a partition that has no rows.
        def merged(one: list[Result], other: list[Result]) -> list[Result]:
            return [merge(*one, *other)] if one and other else one or other

        def each(chunks: Iterator[Chunk], _: Workers) -> list[Result]:
            tables = (self._table(chunk, columns) for chunk in chunks if chunk[TALLY].kept)
            return reduce(merged, ([work(table)] for table in tables), [])

        fields = dict.fromkeys(self.fields[at] for at in columns)
        return store.fold(each, merged, [*fields, *OUTCOME_FIELDS, TALLY])[0]

    def table(self, store: Store, notices: tuple[str, ...]) -> Table:
        """All the rows, for a table that has turned out to be small."""
        tables = self.fold(store, lambda table: [table], operator.add)
        return replace(concatenated(tables), notices=notices)

    def _table(self, chunk: Chunk, columns: Collection[int]) -> Table:
        cells = [np.empty(0)] * len(self.fields)
        for at in columns:
            cells[at] = np.ascontiguousarray(self.cells(at, chunk))
        target = self.target(chunk)
        weights, row_weights = self.weights(chunk, target), self._row_weights(chunk)
        return Table(
            self.schema, tuple(cells), target, weights, chunk[COUNTS], row_weights=row_weights
        )

    def _encoded(self, key: Field, column: Column, cells: Cells) -> Array:
        if column.numeric:  # a batch of nothing but blanks may be of any kind
            is_blank = isinstance(cells, Categories)
            return np.full(len(blanks(cells)), np.nan) if is_blank else as_floats(cells)  # type: ignore[arg-type]
        found, code_of = as_categories(cells), self._codes[key]
        if column.categories[-1:] == (RARE_VALUES,) and not column.ordinal:
            return recoded(found.codes, pooled_codes(column, found.values))
        new = np.zeros(len(found.values), np.int32)
        used = present(found)
        if column.ordinal:  # a scale has a place for its rare levels, though it names none
            unnamed = [found.values[code] for code in used if found.values[code] not in code_of]
            places = zip(unnamed, level_codes(column, unnamed), strict=True)
            code_of = code_of | {value: code for value, code in places if code >= 0}
        try:
            new[used] = [code_of[found.values[code]] for code in used]
        except KeyError:
            raise GaintreeError(
                f"Column {column.name!r} changed while the tree was learned. "
                "Save the table, and learn from the saved one."
            ) from None
        return recoded(found.codes, new)

    @cached_property
    def _codes(self) -> dict[Field, dict[Value, int]]:
        columns: list[tuple[Field, Column]] = [*enumerate(self.schema.columns)]
        return {
            key: {value: code for code, value in enumerate(column.categories)}
            for key, column in [*columns, (TARGET, self.schema.target)]
        }

    def _classes(self, target: Array) -> Array:
        return target if self.schema.target.has_classes else np.zeros(len(target), np.intp)

    def _row_weights(self, chunk: Chunk) -> Floats | None:
        if chunk[WEIGHTS] is None:
            return None
        return np.maximum(chunk[WEIGHTS] / self.largest_weight, weighing.LEAST_WEIGHT)

    def _unscaled(self, chunk: Chunk, target: Array) -> Floats:
        weights = self._row_weights(chunk)
        weights = np.ones(len(target)) if weights is None else weights
        return weights if chunk[COUNTS] is None else weights * chunk[COUNTS]

    def _class_totals(self, chunks: Iterator[Chunk], _: Workers) -> Floats:
        """An array of 2 × classes: the real rows of each class, and then its unscaled weight."""
        totals = np.zeros((2, len(self.schema.classes) or 1))
        for chunk in chunks:
            target = self.target(chunk)
            amounts = (chunk[COUNTS], self._unscaled(chunk, target))
            totals += [
                np.bincount(self._classes(target), each, totals.shape[1]) for each in amounts
            ]
        return totals


@dataclass(frozen=True, eq=False)
class ChunkCoder:
    """Gives a chunk the codes that the counting kernels read."""

    encoder: Encoder
    bins: list[Bins | None]  # None for a category column

    @property
    def fields(self) -> list[Field]:
        stepped = [steps_field(at) for at, bins in enumerate(self.bins) if bins and bins.coarse]
        return [*range(len(self.bins)), *stepped, TARGET, WEIGHTS, COUNTS]

    def __call__(self, chunks: Iterator[Chunk], workers: Workers) -> Iterator[Chunk]:
        for chunk in chunks:
            if not chunk[TALLY].kept:
                continue
            target = self.encoder.target(chunk)
            coded: Chunk = {
                TARGET: target.astype(np.uint16) if target.dtype.kind == "i" else target,
                WEIGHTS: self.encoder.weights(chunk, target),
                COUNTS: chunk[COUNTS],
            }
            for some in workers.map(partial(self._code, chunk), range(len(self.bins)), len(target)):
                coded.update(some)
            yield coded

    def _code(self, chunk: Chunk, at: int) -> Chunk:
        cells, bins = self.encoder.cells(at, chunk), self.bins[at]
        if bins is None:
            n_categories = len(self.encoder.schema.columns[at].categories)
            return {at: CodedColumn.of_categories(cells, n_categories).codes}
        return dict(zip((at, steps_field(at)), bins.codes(cells), strict=True))
