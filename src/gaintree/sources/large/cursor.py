"""The rows of a cursor whose cells have types, saved so that they can be read again."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from gaintree.cells.conversion import cells_of_objects, take
from gaintree.cells.frame import Cells
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.containers.cursors import Result
from gaintree.read.files import FileBatch, TableFile
from gaintree.read.files.base import checked_names
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.storage import InputFile
from gaintree.support.atomic import needing_disk

BYTES_IN_MEMORY = 2**24  # more go to a file that has no name


class SavedCursor(TableFile):
    """A cursor's rows, pickled by block and by column. Each column is typed as a list of it is."""

    def __init__(self, result: Result, source: InputFile) -> None:
        self.names, self.notices = checked_names(result.names, source), []
        self._file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        self._places: list[list[int]] = []  # for each block, where each column starts in the file
        self._samples: list[dict[type, Any]] = [{} for _ in self.names]  # a cell of each type
        for rows in result.blocks():
            self._sizes.append(len(rows))
            self._places.append([self._write(*each) for each in enumerate(zip(*rows, strict=True))])
        self.estimated_rows = sum(self._sizes)

    def _write(self, index: int, cells: Sequence[Any]) -> int:
        """Saves a block's cells of one column, and returns their place."""
        try:
            pickled = pickle.dumps(cells)
        except (TypeError, AttributeError, pickle.PicklingError):
            cells = list(map(_picklable, cells))
            pickled = pickle.dumps(cells)
        self._samples[index].update(zip(map(type, cells), cells, strict=True))
        place = self._file.tell()
        with needing_disk():
            self._file.write(pickled)
            self._file.flush()
        return place

    def _cells(self, blocks: Iterable[int], index: int) -> Cells:
        """A column in some blocks, of the kind that the types in all the blocks give it."""
        samples = list(self._samples[index].values())
        parts = []
        for block in blocks:
            self._file.seek(self._places[block][index])
            parts.append(pickle.load(self._file))
        return take(cells_of_objects(list(chain(samples, *parts))), slice(len(samples), None))

    def whole(self) -> FileBatch:
        every = range(len(self._sizes))
        return _Rows(self.names, self.estimated_rows, partial(self._cells, every))

    def batches(self) -> Iterator[FileBatch]:
        done = 0
        for block, size in enumerate(self._sizes):
            batch = _Rows(self.names, size, partial(self._cells, [block]))
            batch.first_row = done
            done += size
            batch.progress = done / self.estimated_rows
            yield batch
        if not done:
            yield self.whole()


class _Rows(MemoryFrame, FileBatch):
    find = FileBatch.find  # engines differ in the letter case that they give to names

    def place(self, row: int) -> str:
        return super().place(self.first_row + row)

    def grids(self) -> Iterator[CellGrid]:
        raise NotImplementedError("Only the command copies cells, and it takes no cursor.")


def _picklable(cell: Any) -> Any:
    """A cell of a driver's own class, such as a view of bytes, as bytes or as text."""
    if isinstance(cell, memoryview):
        return cell.tobytes()
    return None if cell is None else str(cell)
