"""DuckDB, kept off the network and the disk.

No query has bound parameters, since binding one makes DuckDB import pandas.
"""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array
from gaintree.support.workers import usable_cores

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect() -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "threads": usable_cores(),
        }
    )
    connection.execute("SET enable_progress_bar = false; SET enable_external_file_cache = false")
    return connection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """That very file: DuckDB would take `*` or `[1]` for a pattern."""
    return literal(glob.escape(str(path)))


def fetch(connection: "DuckDBPyConnection", query: str) -> list[Array]:
    try:
        return list(connection.execute(query).fetchnumpy().values())
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None
        raise


@contextmanager
def scratch_file(content: bytes) -> Iterator[str]:
    """The path of a private file, as a literal."""
    try:
        with tempfile.TemporaryDirectory(prefix="gaintree-") as folder:
            path = Path(folder, "block")
            path.write_bytes(content)
            yield path_literal(path)
    except OSError as error:
        raise GaintreeError(
            f"Cannot write a temporary file: {str(error.strerror).lower()}. Make room, or set "
            "TMPDIR to another folder."
        ) from error
