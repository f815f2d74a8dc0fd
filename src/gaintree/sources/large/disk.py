"""Chunks in a temporary file that has no name, so that it is private and can never be left."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from gaintree.support.arrays import Array, Ints
from gaintree.support.atomic import needing_disk
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Chunk, Field, Result, Store, Work
from gaintree.table.chunked.value_counts import hashes_of

BYTES_A_HASH = 24  # each is held, then joined to the others, then compared


class DiskStore(Store):
    """A store on this machine, which pickles each field of each chunk into one file."""

    local = True

    def __init__(
        self,
        chunks: Iterable[Chunk],
        fields: Sequence[Field],
        room: int,
        workers: Workers,
        progress: Progress,
    ) -> None:
        """Writes the chunks. `room` is the memory that a pass may take, in bytes."""
        self._room, self._workers, self._progress = room, workers, progress
        self._order = {field: at for at, field in enumerate(fields)}
        self._places: list[Ints] = []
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
        return work(self.chunks(fields), self._workers)

    def mapped(self, work: Work[Iterable[Chunk]], fields: Sequence[Field]) -> "DiskStore":
        def chunks() -> Iterator[Chunk]:
            for done, chunk in enumerate(self.chunks(list(self._order))):
                self._progress.update(done / len(self._places))
                yield chunk

        made = work(chunks(), self._workers)
        return DiskStore(made, fields, self._room, self._workers, self._progress)

    def count_distinct(
        self, values: Callable[[Chunk], Array | list[str]], field: Field, most: int
    ) -> int:
        """Counts distinct values by sorting their 64-bit hashes, a share of them on each pass.

        Only the hashes of texts can collide.
        """
        passes = most * BYTES_A_HASH // self._room + 1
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
