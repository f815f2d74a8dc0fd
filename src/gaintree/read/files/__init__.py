"""Reads a table from a file: text, a workbook, Parquet, a database, SPSS, Stata or SAS.

storage -> delimited, arff, json_records, workbook, sqlite -> header, data_rows -> text_table
 (text)                    (rows of cells)                        (the table)     (typed frames)
"""

import gzip
import os
import re
from collections.abc import Collection, Sequence
from numbers import Integral
from pathlib import Path

from gaintree.cells.frame import Frame
from gaintree.cells.numerals import MARKS
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files.arff import ArffText
from gaintree.read.files.base import NOT_RECORDS, FileBatch, TableFile
from gaintree.read.files.delimited import DelimitedText
from gaintree.read.files.packages import StatisticsTable, reader_for
from gaintree.read.files.storage import DUCKDB_MARK, SQLITE_MARK, START_SIZE, InputFile
from gaintree.read.files.text_table import TextTable
from gaintree.support.atomic import FilePath
from gaintree.tree.schema import Schema

__all__ = [
    "FileBatch",
    "TableFile",
    "check_values",
    "open_file",
    "open_table",
    "options_of_format",
    "tables_in",
]

PARQUET, WORKBOOK, ARFF, TEXT = "Parquet", "a workbook", "ARFF", "delimited text"
JSON_LINES, JSON_ARRAY = "JSON Lines", "a JSON array"
PACKAGE = "an SPSS, Stata or SAS file"
SQLITE, DUCKDB = "an SQLite database", "a DuckDB database"
DATABASE_MARKS = {SQLITE: SQLITE_MARK, DUCKDB: DUCKDB_MARK}
OPTIONS_OF = {
    SQLITE: ("query", "encoding", "decimal", "day_first"),
    DUCKDB: ("query",),
    PARQUET: (),
    PACKAGE: ("encoding",),
    WORKBOOK: ("sheet", "decimal", "day_first", "header", "skip_lines"),
    ARFF: ("encoding", "day_first", "skip_lines"),
    JSON_LINES: ("encoding", "decimal", "day_first", "skip_lines"),
    JSON_ARRAY: ("encoding", "decimal", "day_first"),
    TEXT: ("encoding", "separator", "decimal", "day_first", "header", "skip_lines"),
}
_R = "an R data file. Save the table as CSV in R, with write.csv"
# The first bytes of the formats that people bring and gaintree cannot read, and what to do.
UNREADABLE = {
    rb"\s*\[\s*\[": NOT_RECORDS,
    rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]": _R,
    rb"%PDF-": "a PDF. Save the table as CSV",
    SQLITE_MARK + b"|" + DUCKDB_MARK: "a database packed with gzip. Unpack it",
    rb"(?s).{40}ASCII SPSS PORT FILE": "an SPSS portable file. Save it as a .sav file",
    rb"\0{12}\xc2\xea\x81\x63": "a SAS catalog, which holds no rows. Give the .sas7bdat file",
    rb"ARROW1": "an Arrow file. Save it as Parquet",
    rb"BZh9": "packed with bzip2. Unpack it, or pack it with gzip",
    rb"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    rb"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
}
_COMMENTS = r"(?:\s|(?:%|//|#|```).*+)*+"
TEXT_STARTS = {
    ARFF: _COMMENTS + r"@(?i:relation)\s",
    JSON_ARRAY: _COMMENTS + r'\[\s*\{\s*(?:\}|".*?"\s*:)',
    JSON_LINES: _COMMENTS + r'\{\s*".*?"\s*:',
}
FORMAT_OF_SUFFIX = {".jsonl": JSON_LINES, ".ndjson": JSON_LINES, ".arff": ARFF}


def open_file(
    path: FilePath,
    options: FileOptions,
    columns: Sequence[str] | None = None,
    schema: Schema | None = None,
) -> Frame:
    """The whole table of a file, read into memory."""
    return open_table(path, options, columns, schema=schema).whole()


def open_table(
    path: FilePath,
    options: FileOptions,
    columns: Sequence[str] | None = None,
    threads: int | None = None,
    schema: Schema | None = None,
) -> TableFile:
    """Opens a file's table, which can then be read whole or in batches, many times.

    The path `-` is standard input. `schema` is that of the model for which the rows are read, if
    any: a row whose words that model knows is never left out.
    """
    check_values(options)
    if threads is not None and (not isinstance(threads, Integral) or threads < 1):
        raise GaintreeError(f"`threads` must be a whole number from 1 up, not {threads!r}.")
    file = InputFile(path, options, columns, threads, schema)
    kind = _format_of(file)
    for option, value in vars(options).items():
        if value is not None and option not in OPTIONS_OF[kind]:
            raise GaintreeError(
                f"--{option.replace('_', '-')} ({option}= in Python) does not apply to "
                f"{file.label}, which is {kind}."
            )
    if kind == PARQUET:
        from gaintree.read.files.parquet import ParquetTable

        return ParquetTable(file)
    if kind == DUCKDB:
        from gaintree.read.files.duckdb_file import duckdb_table

        return duckdb_table(file)
    if kind == SQLITE:
        from gaintree.read.files.sqlite import sqlite_rows

        return TextTable(sqlite_rows(file))
    if kind == PACKAGE:
        return StatisticsTable(file)
    if kind == WORKBOOK:
        from gaintree.read.files.workbook import WorkbookSheet

        return TextTable(WorkbookSheet(file))
    if kind in (TEXT, ARFF):
        return TextTable(DelimitedText(file) if kind == TEXT else ArffText(file))
    from gaintree.read.files.json_records import JsonRecords

    return TextTable(JsonRecords(file, kind == JSON_ARRAY))


def check_values(options: FileOptions) -> None:
    """Refuses a value that its option cannot have, whatever the format."""
    if options.decimal not in (None, *MARKS):
        raise GaintreeError(f"--decimal (decimal=) takes '.' or ',', not {options.decimal!r}.")
    for option in ("day_first", "header"):
        # pandas's header=0 means the opposite of False.
        if (value := getattr(options, option)) is not None and not isinstance(value, bool):
            raise GaintreeError(f"`{option}` takes True or False, not {value!r}.")


def options_of_format(path: FilePath, options: FileOptions) -> Collection[str]:
    """The names of the options that a file takes. A pipe is taken for text, and is not read."""
    found = Path(os.path.expanduser(path))
    if os.fspath(path) == "-" or (found.exists() and not found.is_file() and not found.is_dir()):
        return OPTIONS_OF[TEXT]
    return OPTIONS_OF[_format_of(InputFile(path, options))]


def tables_in(path: FilePath) -> list[str]:
    """The names of a workbook's sheets, or of a database's tables and views. Others have none."""
    file = InputFile(path, FileOptions())
    kind = _format_of(file)
    if kind == WORKBOOK:
        from gaintree.read.files.workbook import sheet_names

        return sheet_names(file)
    if kind == SQLITE:
        from gaintree.read.files.sqlite import sqlite_catalog

        return sqlite_catalog(file).names
    if kind == DUCKDB:
        from gaintree.read.files.duckdb_file import duckdb_catalog

        return duckdb_catalog(file).names
    return []


def _format_of(file: InputFile) -> str:
    """The file's format. Its content decides, as standard input has no name and names mislead."""
    if file.path.is_dir():
        return PARQUET
    start = file.first_bytes(START_SIZE)
    for kind, mark in DATABASE_MARKS.items():
        if re.match(mark, start):
            return kind
    if start.startswith(b"PAR1\x15") or (start and file.suffix == ".parquet"):
        return PARQUET
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return WORKBOOK
    if file.is_gzipped:
        with file.reading(), gzip.open(file.path) as unpacked:
            start = unpacked.read(START_SIZE)
    if reader_for(start):
        return PACKAGE
    for signature, what in UNREADABLE.items():
        if re.match(signature, start):
            is_r = file.suffix in (".rda", ".rdata", ".rds")  # which R packs in several ways
            raise GaintreeError(f"{file.label} is {_R if is_r else what}.")
    head, _ = next(file.pieces(), ("", 1))
    if file.skipped and not head.lstrip().startswith("["):
        head, _ = next(file.chunks(1))  # without the skipped lines
    for kind, pattern in TEXT_STARTS.items():
        if re.match(pattern, head):
            return kind
    return FORMAT_OF_SUFFIX.get(file.suffix, TEXT)
