"""Reads a table from a file: delimited text, JSON Lines, xlsx, Parquet or a folder of Parquet.

storage -> delimited, json_lines, workbook -> header, body -> survey -> typer -> text_table
 (text)             (blocks of cells)          (the table)     (what a column is)    (frames)
"""

import os
from collections.abc import Sequence

from gaintree.cells.frame import Frame
from gaintree.cells.numerals import MARKS
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files.base import FileBatch, TableFile
from gaintree.read.files.delimited import Delimited
from gaintree.read.files.json_lines import JsonLines, looks_like_json
from gaintree.read.files.storage import Input
from gaintree.read.files.text_table import TextTable
from gaintree.tree.schema import Schema

__all__ = ["FileBatch", "TableFile", "open_file", "open_table"]

PARQUET, WORKBOOK, JSON_LINES, TEXT = "Parquet", "a workbook", "JSON Lines", "delimited text"
OPTIONS_OF = {
    PARQUET: (),
    WORKBOOK: ("sheet", "decimal", "day_first"),
    JSON_LINES: ("encoding", "decimal", "day_first"),
    TEXT: ("encoding", "separator", "decimal", "day_first"),
}
# The first bytes of files that are taken for tables, but cannot be read as they are.
UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or has a password. Save it as xlsx or CSV",
    b"%PDF-": "a PDF. Save the table as CSV",
    b"SQLite format": "an SQLite database. Export the table as CSV",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    b"BZh9": "packed with bzip2. Unpack it, or pack it with gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
}


def open_file(
    path: str | os.PathLike[str],
    options: FileOptions,
    columns: Sequence[str] | None = None,
    *,
    threads: int | None = None,
    schema: Schema | None = None,
) -> Frame:
    """The whole table, in memory. `-` is standard input."""
    return open_table(path, options, columns, threads=threads, schema=schema).whole()


def open_table(
    path: str | os.PathLike[str],
    options: FileOptions,
    columns: Sequence[str] | None = None,
    *,
    threads: int | None = None,
    schema: Schema | None = None,
) -> TableFile:
    """Finds the table, which can then be read whole or in batches, any number of times."""
    if options.decimal not in (None, *MARKS):
        raise GaintreeError(
            f"--decimal (decimal= in Python) takes '.' or ',', not {options.decimal!r}."
        )
    if options.day_first not in (None, True, False):
        raise GaintreeError(f"day_first takes True or False, not {options.day_first!r}.")
    file = Input(path)
    kind = _format_of(file, options)
    for option, value in vars(options).items():
        if value is not None and option not in OPTIONS_OF[kind]:
            raise GaintreeError(
                f"--{option.replace('_', '-')} ({option}= in Python) does not apply to "
                f"{file.label}, which is {kind}."
            )
    if kind == PARQUET:
        from gaintree.read.files.parquet import Parquet

        return Parquet(file, columns)
    if kind == WORKBOOK:
        from gaintree.read.files.workbook import Sheet

        return TextTable(Sheet(file, options, columns), options)
    return TextTable(
        (JsonLines if kind == JSON_LINES else Delimited)(file, options, columns), options
    )


def _format_of(file: Input, options: FileOptions) -> str:
    """By content, since standard input has no name, and names often lie."""
    if file.path.is_dir():
        return PARQUET
    start = file.start(16)
    if start.startswith(b"PAR1\x15") or (start and file.suffix == ".parquet"):
        return PARQUET
    if start.startswith(b"PK\x03\x04"):
        return WORKBOOK
    for mark, what in UNREADABLE.items():
        if start.startswith(mark):
            raise GaintreeError(f"{file.label} is {what}.")
    with file.lines(options.encoding) as lines:
        head = lines.peek(1_000)[:10_000]
    is_json = file.suffix in (".jsonl", ".ndjson") or looks_like_json(head)
    return JSON_LINES if is_json else TEXT
