"""Runs DuckDB, which reads JSON and Parquet, without letting it use the network or spill to disk.

No query has bound parameters, since binding one makes DuckDB import pandas.
"""

import glob
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

from gaintree.errors import GaintreeError
from gaintree.support.workers import usable_cores

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

AS_TABBED_TEXT = "FORMAT csv, HEADER false, DELIMITER '\t', NEW_LINE '\\n'"  # options of COPY


def connect(threads: int | None = None) -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "threads": int(threads or usable_cores()),
        }
    )
    connection.execute("SET enable_progress_bar = false; SET enable_external_file_cache = false")
    return connection


@contextmanager
def running(connection: "DuckDBPyConnection") -> Iterator[None]:
    """Lets a signal stop a query, and turns a lack of memory or of disk into a clear error."""
    import duckdb

    try:
        with _keeping_signals(connection):
            yield
    except duckdb.OutOfMemoryException as error:
        raise GaintreeError(
            "DuckDB ran out of memory. Give fewer `threads`, or use a smaller table."
        ) from error
    except duckdb.IOException as error:
        if "write" not in str(error):
            raise
        cause = str(error).partition("\n")[0].rpartition(": ")[2].lower()
        raise GaintreeError(
            f"Cannot write a temporary file: {cause}. Make room, or set TMPDIR to another folder."
        ) from error


@contextmanager
def _keeping_signals(connection: "DuckDBPyConnection") -> Iterator[None]:
    """Raises what a signal's handler raised, which DuckDB replaces by "Query interrupted"."""
    stops = []
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        stops = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    handlers = {stop: own for stop in stops if callable(own := signal.getsignal(stop))}
    raised: list[BaseException] = []

    def handle(number: int, frame: FrameType | None) -> None:
        try:
            handlers[signal.Signals(number)](number, frame)
        except BaseException as error:
            raised.append(error)
            connection.interrupt()  # or its other threads would run on, and be waited for
            raise

    try:
        for stop in handlers:
            signal.signal(stop, handle)
        yield
    finally:
        for stop, own in handlers.items():
            signal.signal(stop, own)
        if raised:
            raise raised[0] from None


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def path_literal(path: Path) -> str:
    """A path to read, as SQL. It is escaped, since DuckDB takes `*` or `[1]` for a pattern."""
    return literal(glob.escape(str(path)))
