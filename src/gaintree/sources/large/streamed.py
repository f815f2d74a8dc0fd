"""A file, or a folder of Parquet, that is read in batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

import numpy as np

from gaintree.cells.conversion import code_type, first_row
from gaintree.cells.frame import Cells, Frame
from gaintree.read.files import TableFile
from gaintree.read.files.blocks import Block
from gaintree.read.files.source import Source
from gaintree.read.files.text_table import TextTable
from gaintree.sources.large.batches import LEAST_ROOM
from gaintree.sources.large.disk import DiskStore
from gaintree.sources.large.table import LargeTable, Means
from gaintree.support.arrays import Flags
from gaintree.table.chunked.reading import Reader
from gaintree.table.chunked.store import Chunk, Field, Store

BLOCK = "block"


class StreamedTable(LargeTable):
    cure = "raise `memory_limit`"

    def __init__(self, file: TableFile, excess: str) -> None:
        self.file, self.excess = file, excess

    def header(self) -> Frame:
        return next(self.file.batches())

    def stored(self, reader: Reader, means: Means) -> Store:
        def chunks(file: TableFile) -> Iterator[Chunk]:
            for batch in file.batches():
                yield reader.chunk(batch)
                means.progress.update(batch.progress, "Reading")

        with ExitStack() as cleanup:
            file = self.file
            if isinstance(file, TextTable):
                parsed = _Parsed(file.source, means)
                cleanup.callback(parsed.store.release)
                file = TextTable(parsed, file.options)
            self.notices = list(file.notices)
            return _on_disk(chunks(file), reader.fields, means)

    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        for batch in self.file.batches():
            if (passing := test(batch.read(name))).any():
                return batch.place(first_row(passing))
        return "a row"


class _Parsed(Source):
    """A text file is gone through to type its columns and again to read them, but parsed once."""

    def __init__(self, source: Source, means: Means) -> None:
        self.names, self.notices = source.names, source.notices
        self.estimated_rows, self.unit = source.estimated_rows, source.unit
        self.separator, self.decimal = source.separator, source.decimal
        self.native_numbers = source.native_numbers
        self._source, self._with_numbers = source, set[int]()
        self.store = _on_disk(self._chunks(means), [BLOCK], means)

    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        for done, chunk in enumerate(self.store.chunks([BLOCK])):
            if not self.native_numbers and not self._with_numbers.isdisjoint(as_text):
                yield from islice(self._source.blocks(as_text), done, None)
                return
            yield _with_codes(chunk[BLOCK], lambda _: np.int32)

    def _chunks(self, means: Means) -> Iterator[Chunk]:
        for block in self._source.blocks(()):
            self._with_numbers.update(
                at for at, column in enumerate(block.columns) if column.numbers is not None
            )
            yield {BLOCK: _with_codes(block, code_type)}
            means.progress.update(block.progress, "Parsing")


def _with_codes(block: Block, type_for: Callable[[int], type]) -> Block:
    columns = [
        replace(column, codes=column.codes.astype(type_for(len(column.texts))))
        for column in block.columns
    ]
    return replace(block, columns=columns)


def _on_disk(chunks: Iterable[Chunk], fields: Sequence[Field], means: Means) -> DiskStore:
    room = max(means.budget // 2, LEAST_ROOM)
    return DiskStore(chunks, fields, room, means.workers, means.progress)
