"""Decides whether a table is read into memory, streamed, or left on Spark."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gaintree import limits
from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.containers import DEFAULT_FILE_OPTIONS, check_container_options, open_frame
from gaintree.read.containers.cursors import UsersResult, is_cursor
from gaintree.read.containers.libraries import library_of
from gaintree.support import memory
from gaintree.tree.schema import Schema

if TYPE_CHECKING:
    from gaintree.read.files import TableFile
    from gaintree.sources.large.table import LargeTable

# What reading a table whole and learning from it takes at its peak.
BYTES_A_CELL = 16
BYTES_A_ROW = 64
MOST_COLLECTED_ROWS = 100_000
SQLITE_CURSOR_OPTIONS = ("decimal", "day_first")  # since its text is typed as a file's is


def open_data(
    data: Any,
    columns: Sequence[str] | None,
    files: FileOptions,
    memory_limit: str | int | None,
    cleanup: ExitStack,
    threads: int | None = None,
    schema: Schema | None = None,
) -> "Frame | LargeTable":
    """The data as a frame in memory, or as a large table that lasts until `cleanup` is closed.

    `schema` is that of the model that will answer the rows, if any.
    """
    if is_spark_frame(data):
        from gaintree.sources.large.spark import SparkTable, collected

        check_container_options(columns, files)
        most_rows = memory.budget(memory_limit) // _bytes_needed(1, len(data.columns))
        small = collected(data, min(most_rows, MOST_COLLECTED_ROWS))
        return SparkTable(data, columns) if small is None else open_frame(small, columns)
    if isinstance(data, str | os.PathLike):
        from gaintree.read.files import open_table

        check_container_options(columns, DEFAULT_FILE_OPTIONS)
        file = open_table(data, files, columns, threads=threads, schema=schema)
        return _streamed(file, memory_limit) or file.whole()
    if _is_relation(data):
        from gaintree.read.files.relation import SavedRelation

        check_container_options(columns, files)
        saved = SavedRelation(data, columns, cleanup, threads)
        return _streamed(saved.file, memory_limit) or saved.whole()
    if is_cursor(data):
        file = _saved_cursor(data, columns, files, threads, schema)
        return _streamed(file, memory_limit) or file.whole()
    return open_frame(data, columns, files)


def options_for_each(files: FileOptions, *tables: Any) -> list[FileOptions]:
    """The options for reading each of the tables of one call, such as its data and its test rows.

    An option is for the tables whose format takes it. If none does, each gets it, and refuses it.
    """
    given = [name for name, value in vars(files).items() if value is not None]
    if not given or sum(table is not None for table in tables) < 2:
        return [files] * len(tables)
    taken = [_options_taken(table, files) for table in tables]
    _refuse_same_query(
        [table for table, own in zip(tables, taken, strict=True) if "query" in own], files
    )
    used = [name for name in given if any(name in own for own in taken)]
    return [replace(files, **{name: None for name in used if name not in own}) for own in taken]


def _options_taken(table: Any, files: FileOptions) -> Collection[str]:
    if isinstance(table, str | os.PathLike):
        from gaintree.read.files import options_of_format

        return options_of_format(table, files)
    return SQLITE_CURSOR_OPTIONS if _is_sqlite_cursor(table) else ()


def _refuse_same_query(databases: Sequence[Any], files: FileOptions) -> None:
    """Refuses to run `query` twice on one file, which would test a tree on its training rows."""
    paths = {os.path.realpath(os.path.expanduser(path)) for path in databases}
    if files.query is not None and len(paths) < len(databases):
        raise GaintreeError(
            "`query` is run on each database, so naming one twice would give the same rows twice. "
            "Put the second table in a file of its own or, in Python, give a cursor for it."
        )


def whole_frame(
    data: Any,
    columns: Sequence[str] | None,
    files: FileOptions,
    job: str,
    threads: int | None = None,
    schema: Schema | None = None,
) -> Frame:
    """The data as a frame in memory, for a job that cannot stream. `job` names it in an error."""
    with ExitStack() as cleanup:
        found = open_data(data, columns, files, None, cleanup, threads, schema)
    if not isinstance(found, Frame):
        raise GaintreeError(
            f"{job} needs all the rows in memory, and {found.excess}. Give it a sample of them."
        )
    return found


def iter_batches(
    data: Any,
    columns: Sequence[str] | None = None,
    files: FileOptions = DEFAULT_FILE_OPTIONS,
    threads: int | None = None,
    schema: Schema | None = None,
) -> Iterator[Any]:
    """The batches of a file or a query that is too large for memory, or else the whole table."""
    if not (isinstance(data, str | os.PathLike) or _is_relation(data) or is_cursor(data)):
        yield data
        return
    with ExitStack() as cleanup:
        found = open_data(data, columns, files, None, cleanup, threads, schema)
        yield from [found] if isinstance(found, Frame) else found.file.batches()  # type: ignore[attr-defined]


def is_spark_frame(data: Any) -> bool:
    return library_of(data) == "pyspark" and hasattr(type(data), "mapInArrow")


def _is_relation(data: Any) -> bool:
    return library_of(data) == "duckdb" and hasattr(data, "project")


def _is_sqlite_cursor(data: Any) -> bool:
    sqlite3 = sys.modules.get("sqlite3")
    return sqlite3 is not None and isinstance(data, sqlite3.Cursor)


def _saved_cursor(
    cursor: Any,
    columns: Sequence[str] | None,
    files: FileOptions,
    threads: int | None,
    schema: Schema | None,
) -> "TableFile":
    """All a cursor's rows. SQLite's are typed as those of its file are, and others keep theirs."""
    from gaintree.read.files import check_values
    from gaintree.read.files.storage import InputFile

    taken = _options_taken(cursor, files)
    check_container_options(columns, replace(files, **dict.fromkeys(taken)))
    check_values(files)
    source = InputFile(None, files, columns, threads, schema)
    if _is_sqlite_cursor(cursor):
        from gaintree.read.files.sqlite import SqliteRows
        from gaintree.read.files.text_table import TextTable

        return TextTable(SqliteRows(source, UsersResult(cursor)))
    from gaintree.sources.large.cursor import SavedCursor

    return SavedCursor(UsersResult(cursor), source)


def _streamed(file: "TableFile", memory_limit: str | int | None) -> "LargeTable | None":
    """The file as a table to stream, or None if it fits in memory."""
    needed = _bytes_needed(file.estimated_rows, len(file.names))
    if needed <= memory.LEAST:  # which saves a toy table the time that it takes to ask the system
        return None
    budget = memory.budget(memory_limit)
    if needed <= budget and file.estimated_rows <= limits.MAX_ROWS_IN_MEMORY:
        return None

    from gaintree.sources.large.streamed import StreamedTable

    excess = (
        f"this table would take about {_size_text(needed)}, where {_size_text(budget)} may be used"
    )
    return StreamedTable(file, excess)


def _bytes_needed(n_rows: int, n_columns: int) -> int:
    """An estimate of the memory that learning from a table of this size takes."""
    return n_rows * (BYTES_A_ROW + BYTES_A_CELL * n_columns)


def _size_text(n_bytes: int) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"
