"""Reads the result of a query on an SQLite file, or that of a cursor of `sqlite3`.

SQLite has no dates, and a column may hold text beside numbers. So the rows are copied into a
temporary file of cells, which is then typed as a CSV is.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from numbers import Number
from pathlib import Path
from typing import Any

import msgspec

from gaintree.cells.frame import Hints
from gaintree.cells.text_column import TextColumn
from gaintree.errors import GaintreeError, Notice, NoticeKind
from gaintree.read import engine
from gaintree.read.containers.cursors import Result
from gaintree.read.files.base import checked_names
from gaintree.read.files.column_parser import ColumnParser, with_unquoted_numbers
from gaintree.read.files.databases import Catalog
from gaintree.read.files.delimited import copied_grids
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.source import TextSource
from gaintree.read.files.storage import InputFile
from gaintree.support.atomic import needing_disk
from gaintree.support.progress import stopped_by

SECONDS_TO_WAIT = 5  # for a writer to finish
STEPS_BETWEEN_SIGNALS = 100_000  # of SQLite's virtual machine
WAL_VERSION_AT = 18  # the byte of the header that is 2 in WAL mode
SQL_TYPES = {
    frozenset([int]): "BIGINT",
    frozenset([float]): "DOUBLE",
    frozenset([int, float]): "DOUBLE",
    frozenset([str]): "VARCHAR",
    frozenset([bytes]): "VARCHAR",
}


class SqliteRows(TextSource):
    """The cells of a query's result. The query has run to its end once this is made."""

    unit = "row"

    def __init__(self, file: InputFile, result: Result) -> None:
        super().__init__(file)
        self.names, self.estimated_rows = checked_names(result.names, file), 0
        self._cells = file.scratch / "cells"
        self._types: list[set[type]] = [set() for _ in self.names]
        self._binary: set[int] = set()  # the columns that have a blob which is not text
        with needing_disk(), self._cells.open("w", encoding="utf-8", newline="") as cells:
            for rows in result.blocks():
                columns = [self._written(*each) for each in enumerate(zip(*rows, strict=True))]
                spare_cells = ["0\n"] * len(rows)  # see `copied_grids`
                cells.write("".join(map("\t".join, zip(*columns, spare_cells, strict=True))))
                self.estimated_rows += len(rows)
        self.hints = Hints(ignore=[self.names[index] for index in sorted(self._binary)])
        if file.schema is None:
            self._note_binary_columns()

    def _note_binary_columns(self) -> None:
        for name in self.hints.ignore:
            text = (
                f"Column {name!r} holds binary data, which is left out unless an option names "
                "it. To learn from it, select its hex() in the query."
            )
            self.file.note(Notice(text, kind=NoticeKind.LEFT_OUT_COLUMN))

    def _written(self, index: int, cells: Sequence[Any]) -> list[str]:
        """Some cells of a column as they are copied, once their types have been noted."""
        types = set(map(type, cells)) - {type(None)}
        self._types[index] |= types
        if types <= {int, float}:
            return _number_texts(cells)
        if bytes in types:
            cells = [self._text(index, cell) if type(cell) is bytes else cell for cell in cells]
        if types == {str}:  # whose values mostly repeat
            written = {cell: _cell_text(cell) for cell in set(cells)}
            return list(map(written.__getitem__, cells))
        return list(map(_cell_text, cells))

    def _text(self, index: int, blob: bytes) -> str:
        """The text that a blob holds, or else its bytes as SQLite's `hex` writes them."""
        text = blob.decode(errors="replace")
        if "\ufffd" not in text and "\0" not in text:
            return text
        self._binary.add(index)
        return blob.hex().upper()

    def grids(self) -> Iterator[CellGrid]:
        return copied_grids(self._cells, len(self.names), self.file.label)

    def column(self, grid: CellGrid, index: int, parser: ColumnParser) -> TextColumn:
        """One column. The stored number 1.234 is that, whatever the decimal mark of any text."""
        if float in self._types[index]:
            return with_unquoted_numbers(grid.column(index))
        return super().column(grid, index, parser)

    def stored_type(self, index: int) -> str | None:
        return SQL_TYPES.get(frozenset(self._types[index]))


def _cell_text(cell: Any) -> str:
    """A cell as the copy has it, in quotes unless it is a number."""
    if cell is None or type(cell) is float:
        return _number_texts([cell])[0]
    return str(cell) if isinstance(cell, Number) else '"' + str(cell).replace('"', '""') + '"'


def _number_texts(cells: Sequence[float | None]) -> list[str]:
    """Numbers and blanks as the copy has them. With `repr`, that would be half of the reading."""
    texts = msgspec.json.encode(cells).decode()[1:-1].split(",")
    for at in [at for at, text in enumerate(texts) if text == "null"]:  # as infinity is too
        texts[at] = '""' if cells[at] is None else repr(cells[at])
    return texts


def sqlite_rows(file: InputFile) -> SqliteRows:
    """Runs the query that the file's options ask for."""
    with file.reading(), _connected(file) as connection:
        catalog = _catalog(file, connection)
        statement = catalog.statement()
        if file.options.encoding:
            connection.text_factory = _decoder(file)
        connection.set_authorizer(_allowing_a_select())
        try:
            result = Result(connection.execute(statement))
            if not result.names:
                raise catalog.not_a_query()
            return SqliteRows(file, result)
        except sqlite3.ProgrammingError as error:  # several statements, or one with parameters
            raise catalog.not_a_query() from error
        except sqlite3.Error as error:
            if str(error).startswith("Could not decode"):
                raise UnicodeError from error
            if _code_of(error) == sqlite3.SQLITE_AUTH:
                raise catalog.not_a_query() from error
            if _code_of(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT):
                raise
            raise catalog.failed(error) from error


def sqlite_catalog(file: InputFile) -> Catalog:
    with file.reading(), _connected(file) as connection:
        return _catalog(file, connection)


def _catalog(file: InputFile, connection: sqlite3.Connection) -> Catalog:
    listed = connection.execute(
        "SELECT name, type FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    names = {name: engine.quoted(name) for name, _ in listed}
    return Catalog(file, names, [name for name, kind in listed if kind == "view"])


@contextmanager
def _connected(file: InputFile) -> Iterator[sqlite3.Connection]:
    """A connection that can write no file, and whose work a signal can stop."""
    path = file.path.resolve()
    # Even a reader leaves two files beside a database in WAL mode, unless it takes no locks. That
    # is safe if nothing else has it open, and it is the same afterwards.
    before = _version_of(path)
    is_wal = file.first_bytes(WAL_VERSION_AT + 1).endswith(b"\2")
    is_idle = is_wal and not Path(f"{path}-wal").exists()
    uri = f"{path.as_uri()}?mode=ro&immutable={int(is_idle)}"
    try:
        with (
            closing(sqlite3.connect(uri, timeout=SECONDS_TO_WAIT, uri=True)) as connection,
            engine.keeping_signals(connection),
            stopped_by(connection.interrupt),
        ):
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # VACUUM INTO attaches its copy
            # Python handles a signal only while it runs code of its own.
            connection.set_progress_handler(lambda: None, STEPS_BETWEEN_SIGNALS)
            yield connection
    except sqlite3.Error as error:
        if _code_of(error) == sqlite3.SQLITE_BUSY:
            raise GaintreeError(
                f"{file.label} is locked by a program that is writing to it. Try again once that "
                "has committed."
            ) from error
        if _code_of(error) == sqlite3.SQLITE_READONLY:
            raise GaintreeError(
                f"SQLite must write to {file.label} before it can be read, as after a program "
                "stopped in mid-write, and gaintree never does. Query it once in SQLite itself."
            ) from error
        raise GaintreeError(
            f"Cannot read {file.label} as SQLite; it may be damaged or cut short: {error}."
        ) from error
    if is_idle and _version_of(path) != before:
        raise GaintreeError(f"{file.label} changed while it was being read. Try again.")


def _version_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _code_of(error: sqlite3.Error) -> int:
    """SQLite's primary code for an error, or 0 if the error is Python's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _allowing_a_select() -> Callable[..., int]:
    """An authorizer that judges a statement by its first action.

    The later ones say little, since a virtual table prepares writes that a query never runs.
    """
    first_action = None

    def authorize(action: int, *_: object) -> int:
        nonlocal first_action
        first_action = first_action or action
        return sqlite3.SQLITE_OK if first_action == sqlite3.SQLITE_SELECT else sqlite3.SQLITE_DENY

    return authorize


def _decoder(file: InputFile) -> Callable[[bytes], str]:
    """Decodes text that was stored in another encoding than UTF-8, as `.import` lets it be."""
    try:
        b" ".decode(file.encoding, errors="ignore")
    except (LookupError, TypeError) as error:
        raise file.unknown_encoding() from error
    return lambda stored: stored.decode(file.encoding)
