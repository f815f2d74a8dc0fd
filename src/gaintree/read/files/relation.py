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
from gaintree.read import engine
from gaintree.read.containers import renamed
from gaintree.read.containers.base import blank_frame
from gaintree.read.files.parquet import ParquetTable
from gaintree.read.files.parquet_columns import SECONDS
from gaintree.read.files.storage import InputFile
from gaintree.support.atomic import needing_disk

# Parquet has no such types, or none that holds all their values exactly.
CASTS = {
    "hugeint": "{}::DECIMAL(38, 0)",
    "uhugeint": "{}::DECIMAL(38, 0)",
    "bignum": "{}::VARCHAR::DECIMAL(38, 0)",
    "bit": "{}::VARCHAR",
    "interval": engine.DURATION_SECONDS,
    "time with time zone": "{}::TIME",
}


def saved_relation(relation: Any, connection: Any, file: InputFile) -> ParquetTable:
    """Writes a relation's rows at the file's path, and opens them. `file.columns` names them."""
    kinds = [kind.id for kind in relation.types]
    selected = [
        CASTS.get(kind, "{}").format(f"#{at + 1}") + f" AS c{at}" for at, kind in enumerate(kinds)
    ]
    with engine.running(connection):
        relation.project(", ".join(selected)).write_parquet(str(file.path))
    table = ParquetTable(file)
    table.fields = [
        field._replace(type=SECONDS) if kind == "interval" else field
        for field, kind in zip(table.fields, kinds, strict=True)
    ]
    return table


class SavedRelation:
    """The rows of a DuckDB relation, in a Parquet file that lasts until `cleanup` is closed."""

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
        path = Path(folder, "rows.parquet")
        path.touch()
        file = InputFile(path, FileOptions(), names, threads)
        try:
            # A relation does not show its connection, but most are of the default one.
            self.file = saved_relation(relation, duckdb.default_connection(), file)
        except duckdb.Error as error:
            raise GaintreeError(f"DuckDB could not give the relation's rows. {error}") from error

    def whole(self) -> Frame:
        """All the rows, read at once, since the frame may outlast the temporary file."""
        rows = self.file.whole()
        for index in range(len(rows.names)):
            rows.fetch(index)
        return rows
