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
from gaintree.read.files.source import TextSource
from gaintree.read.files.text_table import TextTable
from gaintree.sources.large.batches import LEAST_ROOM
from gaintree.sources.large.disk import DiskStore
from gaintree.sources.large.table import LargeTable, Resources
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

    def stored(self, reader: Reader, resources: Resources) -> Store:
        def chunks(file: TableFile) -> Iterator[Chunk]:
            for batch in file.batches():
                yield reader.chunk(batch)
                resources.progress.update(batch.progress, "Reading")

        with ExitStack() as cleanup:
            file = self.file
            if isinstance(file, TextTable):
                parsed = _Parsed(file.source, resources)
                cleanup.callback(parsed.store.release)
                file = TextTable(parsed, file.options)
            self.notices = list(file.notices)
            return _on_disk(chunks(file), reader.fields, resources)

    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        for batch in self.file.batches():
            if (passing := test(batch.read(name))).any():
                return batch.place(first_row(passing))
        return "a row"


class _Parsed(TextSource):
    """A text file is gone through to type its columns and again to read them, but parsed once."""

    def __init__(self, source: TextSource, resources: Resources) -> None:
        self.names, self.notices = source.names, source.notices
        self.estimated_rows, self.unit = source.estimated_rows, source.unit
        self.separator, self.decimal = source.separator, source.decimal
        self.native_numbers = source.native_numbers
        self._source, self._with_numbers = source, set[int]()
        self.store = _on_disk(self._chunks(resources), [BLOCK], resources)

    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        for done, chunk in enumerate(self.store.chunks([BLOCK])):
            if not self.native_numbers and not self._with_numbers.isdisjoint(as_text):
                yield from islice(self._source.blocks(as_text), done, None)
                return
            yield _with_codes(chunk[BLOCK], lambda _: np.int32)

    def _chunks(self, resources: Resources) -> Iterator[Chunk]:
        for block in self._source.blocks(()):
            self._with_numbers.update(
                at for at, column in enumerate(block.columns) if column.numbers is not None
            )
            yield {BLOCK: _with_codes(block, code_type)}
            resources.progress.update(block.progress, "Parsing")


def _with_codes(block: Block, type_for: Callable[[int], type]) -> Block:
    columns = [
        replace(column, codes=column.codes.astype(type_for(len(column.texts))))
        for column in block.columns
    ]
    return replace(block, columns=columns)


def _on_disk(chunks: Iterable[Chunk], fields: Sequence[Field], resources: Resources) -> DiskStore:
    room = max(resources.budget // 2, LEAST_ROOM)
    return DiskStore(chunks, fields, room, resources.workers, resources.progress)
