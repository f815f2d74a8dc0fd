"""A file, or a folder of Parquet, as a large table. Its chunks are kept in a temporary file."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from gaintree.cells.conversion import first_row
from gaintree.cells.frame import Cells, Frame
from gaintree.read.files import TableFile
from gaintree.sources.large.budget import LEAST_PASS_BYTES
from gaintree.sources.large.table import LargeTable, Resources
from gaintree.support.arrays import Array, Flags, Ints
from gaintree.support.atomic import needing_disk
from gaintree.support.hashing import hashes_of
from gaintree.table.chunked.reading import chunk_fields, read_chunk
from gaintree.table.chunked.store import Chunk, Field, Result, Store, Work
from gaintree.table.plan import Plan

BYTES_A_HASH = 24  # each is held, then joined to the others, then compared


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
        store = DiskStore(chunks(), chunk_fields(plan), resources)
        self.notices = list(self.file.notices)
        return store

    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        for batch in self.file.batches():
            if (passing := test(batch.with_blanks(self._blanks).read(name))).any():
                return batch.place(first_row(passing))
        return "a row"


class DiskStore(Store):
    """A store on this machine, which pickles each field of each chunk into one temporary file.

    That file has no name, so it is private and can never be left behind.
    """

    local = True

    def __init__(
        self, chunks: Iterable[Chunk], fields: Sequence[Field], resources: Resources
    ) -> None:
        self._resources = resources
        self._order = {field: at for at, field in enumerate(fields)}
        self._places: list[Ints] = []  # for each chunk, where each field starts in the file
        with ExitStack() as on_error:
            with needing_disk():
                # Unbuffered, or closing it on a full disk would fail as well.
                self._file = on_error.enter_context(tempfile.TemporaryFile(buffering=0))
            for chunk in chunks:
                with needing_disk():
                    self._places.append(np.array([self._write(chunk[each]) for each in fields]))
            on_error.pop_all()

    def fold(
        self, work: Work[Result], merge: Callable[[Result, Result], Result], fields: Sequence[Field]
    ) -> Result:
        return work(self.chunks(fields), self._resources.workers)

    def mapped(self, work: Work[Iterable[Chunk]], fields: Sequence[Field]) -> "DiskStore":
        def chunks() -> Iterator[Chunk]:
            for done, chunk in enumerate(self.chunks(list(self._order))):
                self._resources.progress.update(done / len(self._places))
                yield chunk

        return DiskStore(work(chunks(), self._resources.workers), fields, self._resources)

    def count_distinct(
        self, values: Callable[[Chunk], Array | list[str]], field: Field, most: int
    ) -> int:
        """Counts distinct values by sorting their 64-bit hashes, a share of them on each pass.

        Only the hashes of texts can collide.
        """
        pass_bytes = max(self._resources.budget // 2, LEAST_PASS_BYTES)
        passes = most * BYTES_A_HASH // pass_bytes + 1
        distinct = 0
        for share in range(passes):
            parts = [np.empty(0, np.uint64)]
            for cells in map(values, self.chunks([field])):
                if isinstance(cells, list):
                    cells = np.fromiter(map(hash, cells), np.int64, len(cells))
                hashes = hashes_of(cells)
                parts.append(hashes[hashes % np.uint64(passes) == share])
            hashes = np.concatenate(parts)
            hashes.sort()
            distinct += int(np.count_nonzero(hashes[1:] != hashes[:-1])) + bool(len(hashes))
        return distinct

    def chunks(self, fields: Sequence[Field]) -> Iterator[Chunk]:
        for places in self._places:
            chunk = {}
            for field in fields:
                self._file.seek(places[self._order[field]])
                chunk[field] = pickle.load(self._file)
            yield chunk

    def release(self) -> None:
        self._file.close()

    def _write(self, value: object) -> int:
        place = self._file.tell()
        unwritten = memoryview(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        return place
