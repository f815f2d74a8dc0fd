"""Opens whatever holds a table as a Frame, without importing a library that it is not from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.containers import libraries, python
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.containers.cursors import GIVE_A_CURSOR, UsersResult, is_connection, is_cursor
from gaintree.read.containers.libraries import library_of

DEFAULT_FILE_OPTIONS = FileOptions()


def open_frame(
    data: Any, columns: Sequence[str] | None = None, files: FileOptions = DEFAULT_FILE_OPTIONS
) -> Frame:
    """The frame of data that is in memory. Any `files` options are refused."""
    if isinstance(data, Frame):
        return data
    check_container_options(columns, files)
    frame = _in_memory(data, None if columns is None else len(columns))
    return frame if columns is None else renamed(frame, columns)


def check_container_options(columns: Sequence[str] | None, files: FileOptions) -> None:
    """Refuses options that data in memory cannot take."""
    if isinstance(columns, str):
        raise GaintreeError(f"`columns` is a list of names, such as [{columns!r}].")
    for option, value in vars(files).items():
        if value is not None:
            raise GaintreeError(
                f"`{option}` is for files, and this data is already in memory. Leave it out."
            )


def renamed(frame: MemoryFrame, names: Sequence[str]) -> MemoryFrame:
    """The frame under the names that the user gave in `columns`."""
    result = MemoryFrame(list(names), frame.n_rows, frame.cells_at)
    if frame.named and result.names != frame.names:
        raise GaintreeError(
            "`columns` gives names to data that has none, and this data has its own. "
            "To leave columns out, use `ignore`."
        )
    if len(result.names) != len(frame.names):
        raise GaintreeError(
            f"`columns` has {len(result.names)} names, but the rows have {len(frame.names)} cells. "
            "Give one name for each cell."
        )
    return result


def _in_memory(data: Any, width: int | None) -> MemoryFrame:
    if isinstance(data, np.ndarray):
        return python.array_frame(data, width)
    if isinstance(data, Mapping):
        return python.columns_frame(data)
    if isinstance(data, list | tuple):
        return python.rows_frame(data, width)
    if frame := libraries.frame_of(data):
        return frame
    if is_cursor(data):
        result = UsersResult(data)
        rows = [tuple(row) for block in result.blocks() for row in block]
        return renamed(python.rows_frame(rows, len(result.names)), result.names)
    if is_connection(data):
        raise GaintreeError(f"A connection is not a table. {GIVE_A_CURSOR}")
    if library_of(data) == "scipy":
        raise GaintreeError("A sparse matrix is not supported. Convert it with `.toarray()`.")
    if hasattr(data, "__array__"):
        return python.array_frame(np.asarray(data), width)
    if (
        isinstance(data, Iterable)
        and not isinstance(data, str | bytes)
        and not hasattr(data, "read")
    ):
        return python.rows_frame(list(data), width)
    raise GaintreeError(
        f"Cannot read a table from this {type(data).__name__}. Give a file's path, a dataframe, "
        "a 2-D array, a list of rows or a dict of columns."
    )
