"""A file, or a folder of Parquet, that is read in batches."""

from collections.abc import Callable, Iterator

from gaintree.cells.conversion import first_row
from gaintree.cells.frame import Cells, Frame
from gaintree.read.files import TableFile
from gaintree.sources.large.budget import LEAST_ROOM
from gaintree.sources.large.disk import DiskStore
from gaintree.sources.large.table import LargeTable, Resources
from gaintree.support.arrays import Flags
from gaintree.table.chunked.reading import chunk_fields, read_chunk
from gaintree.table.chunked.store import Chunk, Store
from gaintree.table.plan import Plan


class StreamedTable(LargeTable):
    cure = "raise `memory_limit`"

    def __init__(self, file: TableFile, excess: str) -> None:
        self.file, self.excess = file, excess

    def header(self) -> Frame:
        return next(self.file.batches())

    def stored(self, plan: Plan, resources: Resources) -> Store:
        def chunks() -> Iterator[Chunk]:
            for batch in self.file.batches():
                yield read_chunk(plan, batch)
                resources.progress.update(batch.progress, "Reading")

        self._blanks = plan.blanks
        room = max(resources.budget // 2, LEAST_ROOM)
        store = DiskStore(chunks(), chunk_fields(plan), room, resources.workers, resources.progress)
        self.notices = list(self.file.notices)
        return store

    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        for batch in self.file.batches():
            if (passing := test(batch.with_blanks(self._blanks).read(name))).any():
                return batch.place(first_row(passing))
        return "a row"
