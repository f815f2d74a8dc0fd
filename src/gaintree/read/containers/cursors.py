"""Fetches the rows of any DB-API cursor, which gives them only once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gaintree.errors import GaintreeError

BLOCK_CELLS = 200_000
GIVE_A_CURSOR = 'Give a cursor on which a query has run, as after execute("SELECT * FROM orders").'


def is_cursor(data: Any) -> bool:
    """Whether the data is a cursor. A DuckDB relation looks like one, but can be read again."""
    fetches = callable(getattr(data, "fetchmany", None))
    return fetches and hasattr(data, "description") and not hasattr(data, "project")


def is_connection(data: Any) -> bool:
    return callable(getattr(data, "cursor", None))


class Result:
    """The names and the rows of a cursor's query, of which only the first row has been fetched."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor
        # A cursor that is kept on a server may have no description until it has fetched.
        self._first = cursor.fetchmany(1)
        self.names = [str(column[0]) for column in cursor.description or ()]
        self.is_empty = not self._first

    def blocks(self) -> Iterator[Sequence[Sequence[Any]]]:
        """The rows, some at a time, each with its cells in the order of `names`."""
        size = max(BLOCK_CELLS // len(self.names), 100)
        rows = [*self._first, *self._cursor.fetchmany(size)]
        while rows:
            if isinstance(rows[0], Mapping):
                rows = [tuple(row.values()) for row in rows]
            if not hasattr(rows[0], "__len__") or len(rows[0]) != len(self.names):
                raise GaintreeError(
                    f"The cursor's rows are of type {type(rows[0]).__name__}, and do not have a "
                    "cell for each column. Use a cursor that gives tuples or dicts."
                )
            yield rows
            rows = self._cursor.fetchmany(size)


class UsersResult(Result):
    """The result of a cursor that the user gave. Its driver's errors become clear ones."""

    def __init__(self, cursor: Any) -> None:
        try:
            super().__init__(cursor)
        except Exception as error:  # the drivers' errors have no other class in common
            raise GaintreeError(f"The cursor gave no rows: {error}. {GIVE_A_CURSOR}") from error
        if not self.names:
            raise GaintreeError(f"This {type(cursor).__name__} has run no query. {GIVE_A_CURSOR}")
        # Only some drivers count a query's rows, which tells an empty result from a used one.
        if self.is_empty and getattr(cursor, "rowcount", -1) != 0:
            raise GaintreeError(
                "The cursor has no rows left. It can be read only once, so run its query again; "
                "or else the query found none."
            )

    def blocks(self) -> Iterator[Sequence[Sequence[Any]]]:
        try:
            yield from super().blocks()
        except (GaintreeError, MemoryError):
            raise
        except Exception as error:
            raise GaintreeError(f"The cursor could not give all its rows: {error}") from error
