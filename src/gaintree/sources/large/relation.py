"""A DuckDB relation, saved as Parquet in a private folder.

Its query runs once, for a second run might give other rows, or none. DuckDB has no way to hand over
a result in batches without pandas or pyarrow.
"""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb

from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.containers import open_frame, renamed
from gaintree.read.containers.base import MemoryFrame, blank_frame
from gaintree.read.files import engine, open_table
from gaintree.sources.large.disk import needing_disk, no_room

# Parquet has no such types, and DuckDB would round the numbers to floats.
CASTS = {
    "hugeint": "::DECIMAL(38, 0)",
    "uhugeint": "::DECIMAL(38, 0)",
    "bignum": "::VARCHAR::DECIMAL(38, 0)",
    "bit": "::VARCHAR",
}


class SavedRelation:
    def __init__(
        self,
        relation: Any,
        columns: Sequence[str] | None,
        cleanup: ExitStack,
        threads: int | None = None,
    ) -> None:
        header = blank_frame(relation.columns)
        names = (header if columns is None else renamed(header, columns)).names
        with needing_disk():
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gaintree-"))
        self._path = Path(folder, "rows.parquet")
        selected = [
            f"#{at + 1}{CASTS.get(kind.id, '')} AS c{at}" for at, kind in enumerate(relation.types)
        ]
        try:
            relation.project(", ".join(selected)).write_parquet(str(self._path))
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException) and folder in str(error):
                raise no_room(str(error).rpartition(": ")[2].lower()) from error
            raise GaintreeError(f"DuckDB could not give the relation's rows. {error}") from error
        except RuntimeError as error:
            raise (
                error.__cause__ if isinstance(error.__cause__, KeyboardInterrupt) else error
            ) from None
        self.file = open_table(self._path, FileOptions(), names, threads=threads)

    def whole(self) -> Frame:
        saved = engine.connect().sql(f"FROM read_parquet({engine.path_literal(self._path)})")
        frame = open_frame(saved)
        assert isinstance(frame, MemoryFrame)
        return MemoryFrame(self.file.names, frame.n_rows, frame.cells_at)
