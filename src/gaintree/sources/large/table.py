"""A table too large for memory, and the stages that make a source of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from gaintree.cells.frame import Cells, Frame
from gaintree.counts.binning import MAX_BINS
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.sources.large.bins import Bins
from gaintree.sources.large.coding import Coder, Encoder
from gaintree.sources.large.source import LargeSource
from gaintree.support.arrays import Flags
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.chunked.columns import typed
from gaintree.table.chunked.reading import Reader
from gaintree.table.chunked.store import Store
from gaintree.table.table import Table


@dataclass(frozen=True)
class Resources:
    """What a job has to work with. Whatever is put on `cleanup` is released when it ends."""

    budget: int
    workers: Workers
    progress: Progress
    cleanup: ExitStack


class LargeTable(ABC):
    excess: str  # a clause that says why it is not read into memory
    cure: str  # and one that says how it could be
    notices: Sequence[str] = ()  # about the table as a whole, once it is stored

    @abstractmethod
    def header(self) -> Frame:
        """For its names."""

    @abstractmethod
    def stored(self, reader: Reader, resources: Resources) -> Store:
        """Reads it, for the only time."""

    @abstractmethod
    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        """Where the first cell of a column is that passes a test, for a message."""

    def refusal(self, what: str, instead: str) -> GaintreeError:
        return GaintreeError(
            f"{what} needs all the rows in memory, and {self.excess}. {instead}, or {self.cure}."
        )

    def prepared(
        self, options: TableOptions, algorithm: str, few_rows: int, resources: Resources
    ) -> Table | LargeSource:
        """A Table if no more than `few_rows` turn out to count."""
        reader = Reader.of(self.header(), options, algorithm)
        resources.progress.update(None, "Reading")
        cells = self.stored(reader, resources)
        resources.cleanup.callback(cells.release)
        found = typed(cells, reader, algorithm, self.notices, self.locate)
        encoder = Encoder.of(cells, reader, found)
        if found.total_count <= few_rows:
            return encoder.table(cells, found.notices)

        bins = resources.workers.map(
            lambda at: (
                Bins.of(found.survey.columns[found.fields[at]])
                if found.schema.columns[at].numeric
                else None
            ),
            range(len(found.fields)),
        )
        for column, each in zip(found.schema.columns, bins, strict=True):
            if each and each.coarse and algorithm == "id3":
                raise self.refusal(
                    f"To cut column {column.name!r}, which has more than {MAX_BINS} values, id3",
                    "Use the compact algorithm, name the column in `ignore`",
                )
        resources.progress.update(None, "Encoding")
        coder = Coder(encoder, bins)
        codes = cells.mapped(coder, coder.fields)
        resources.cleanup.callback(codes.release)
        cells.release()
        return LargeSource(
            codes, found.schema, found.notices, bins, resources.budget, resources.workers
        )
