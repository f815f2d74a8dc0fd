"""A table too large for memory, and the stages that make a source of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from gaintree.cells.frame import Cells, Frame
from gaintree.columns.rules import least_rows
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.sources.large.bins import Bins
from gaintree.sources.large.coding import ChunkCoder, Encoder
from gaintree.sources.large.source import LargeSource
from gaintree.support.arrays import Flags
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.anonymity import anonymous_table, never_saved
from gaintree.table.chunked.chunk_typer import ChunkTyper
from gaintree.table.chunked.reading import large_plan
from gaintree.table.chunked.store import Store
from gaintree.table.chunked.value_counts import ValueCounts
from gaintree.table.interpretation import interpreted
from gaintree.table.plan import AlgorithmNeeds, Plan
from gaintree.table.table import Table
from gaintree.table.table_typer import type_table
from gaintree.tree.column import Kind

# The value counts for the hour of a date, which is the one part of a date that is a number.
HOURS = ValueCounts(24, numbers=np.arange(24.0), rows=np.ones(24))


@dataclass(frozen=True)
class Resources:
    """What a fit has to work with. Whatever is put on `cleanup` is released when it ends."""

    budget: int  # bytes of memory
    workers: Workers
    progress: Progress
    cleanup: ExitStack


class LargeTable(ABC):
    """A table that is read in batches, from a file or on Spark."""

    excess: str  # a clause that says why it is not read into memory
    cure: str  # a clause that says how it could be read into memory
    notices: Sequence[str] = ()  # about the table as a whole, once it is stored

    @abstractmethod
    def header(self) -> Frame:
        """A frame with the table's column names."""

    @abstractmethod
    def stored(self, plan: Plan, resources: Resources) -> Store:
        """Reads the table into a store of chunks."""

    @abstractmethod
    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        """Where the first cell of a column is that passes a test, for a message."""

    def refusal(self, what: str, instead: str) -> GaintreeError:
        """The error for `what` a large table cannot do, with what to do `instead`."""
        return GaintreeError(
            f"{what} needs all the rows in memory, and {self.excess}. {instead}, or {self.cure}."
        )

    def _summarized(self, plan: Plan, resources: Resources) -> ChunkTyper:
        """Stores the table, and summarizes each of its columns."""
        resources.progress.update(None, "Reading")
        cells = self.stored(plan, resources)
        resources.cleanup.callback(cells.release)
        return ChunkTyper(cells, plan, self.notices, self.locate)

    def prepared(
        self,
        options: TableOptions,
        needs: AlgorithmNeeds,
        exact: bool,
        few_rows: int,
        resources: Resources,
    ) -> Table | LargeSource:
        """Reads and types the table, and makes the source that a learner takes.

        That is a Table in memory if no more than `few_rows` turn out to count. An `exact` algorithm
        must tell all the numbers of a column apart.
        """
        if options.duration is not None:
            raise self.refusal("`duration`", "Learn from a sample")
        plan = large_plan(self.header(), options, needs)
        typer = self._summarized(plan, resources)
        if names := typer.columns_to_convert():  # which only the whole column could show
            plan = replace(plan, kinds={**plan.kinds, **dict.fromkeys(names, Kind.NUMBER)})
            typer = self._summarized(plan, resources)
        cells = typer.store
        found = type_table(typer, plan, typer.summary.tally)
        encoder = Encoder.of(found.schema, typer)
        least = least_rows(needs.min_leaf, typer.n_rows)
        if typer.n_rows <= few_rows:
            return anonymous_table(interpreted(encoder.table(cells, found.notices), plan), least)

        notices = found.notices
        if needs.interprets(None):
            encoder, scale_notices = encoder.interpreted(typer, least)
            notices = (*notices, *scale_notices)
        encoder = replace(encoder, schema=plan.codebook.labelled(encoder.schema))
        if least > 1:
            encoder, notices = encoder.anonymous(typer, least), never_saved(notices)
        bins = self._bins(encoder, typer, exact, resources.workers)

        def code() -> Store:
            resources.progress.update(None, "Encoding")
            coder = ChunkCoder(encoder, bins)
            codes = cells.mapped(coder, coder.fields)
            resources.cleanup.callback(codes.release)
            resources.progress.update(None, "Learning")
            return codes

        return LargeSource(
            cells, encoder, code, bins, typer.n_rows, notices, resources.budget, resources.workers
        )

    def _bins(
        self, encoder: Encoder, typer: ChunkTyper, exact: bool, workers: Workers
    ) -> list[Bins | None]:
        """The bins of each number column, and None for each column of categories."""
        columns = encoder.schema.columns
        summaries = [typer.summary.columns[field] for field in encoder.fields]
        for at in encoder.calendar_parts:
            summaries[at] = HOURS
        for column, summary in zip(columns, summaries, strict=True):
            if exact and column.numeric and not summary.complete:
                raise self.refusal(
                    f"To cut column {column.name!r}, which has more than "
                    f"{summary.max_values:,} values, {typer.plan.needs.name}",
                    "Use the compact algorithm, name the column in `ignore`",
                )
        return workers.map(
            lambda at: Bins.of(summaries[at], exact) if columns[at].numeric else None,
            range(len(summaries)),
        )
