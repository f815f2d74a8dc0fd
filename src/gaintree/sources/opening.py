"""Decides whether a table is read into memory, streamed, or left on Spark."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from gaintree import limits
from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.containers import DEFAULT_FILE_OPTIONS, check_container_options, open_frame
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
        from gaintree.sources.large.relation import SavedRelation

        check_container_options(columns, files)
        saved = SavedRelation(data, columns, cleanup, threads)
        return _streamed(saved.file, memory_limit) or saved.whole()
    return open_frame(data, columns, files)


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
    """The batches of a file or a relation that is too large for memory, or else the whole table."""
    if not isinstance(data, str | os.PathLike) and not _is_relation(data):
        yield data
        return
    with ExitStack() as cleanup:
        found = open_data(data, columns, files, None, cleanup, threads, schema)
        yield from [found] if isinstance(found, Frame) else found.file.batches()  # type: ignore[attr-defined]


def is_spark_frame(data: Any) -> bool:
    return library_of(data) == "pyspark" and hasattr(type(data), "mapInArrow")


def _is_relation(data: Any) -> bool:
    return library_of(data) == "duckdb" and hasattr(data, "project")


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
