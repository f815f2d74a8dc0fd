"""Frames over lists, dicts and NumPy arrays."""

from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from gaintree.cells.conversion import cells_of_array, cells_of_objects
from gaintree.cells.frame import Cells
from gaintree.errors import GaintreeError
from gaintree.read.containers import libraries
from gaintree.read.containers.base import MemoryFrame, default_names
from gaintree.support.arrays import Array

ONE_ROW = "For one row, put it in a list, or use `predict_one`."


def is_sequence(values: Any) -> bool:
    """Whether an object is a sequence of cells, and not a single cell."""
    sized = isinstance(values, Sized) and not isinstance(values, str | bytes | Mapping | Set)
    return sized and getattr(values, "ndim", 1) > 0


def cells_of(values: Any) -> Cells:
    """The cells of a list, an array or any library's series."""
    if cells := libraries.cells_of(values):
        return cells
    if not hasattr(values, "__array__"):
        return cells_of_objects(list(values))
    return cells_of_array(values if np.ma.isMaskedArray(values) else np.asarray(values))


def column_frame(values: Any, name: str, what: str) -> MemoryFrame:
    """A frame of one column, from labels or weights that were given apart from their table."""
    if not is_sequence(values):
        if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping | Set):
            raise GaintreeError(f"{what} must be a list of values, not {type(values).__name__}.")
        values = list(values)
    if len(shape := getattr(values, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise GaintreeError(f"{what} must be one column, but its shape is {shape}.")
        table = libraries.frame_of(values) or array_frame(values, 1)
        return MemoryFrame([name], table.n_rows, table.cells_at)
    return columns_frame({name: values})


def array_frame(array: Array, width: int | None) -> MemoryFrame:
    if not np.ma.isMaskedArray(array):
        array = np.asarray(array)
    if array.ndim == 1 and array.dtype.names:
        return columns_frame({name: array[name] for name in array.dtype.names})
    if array.ndim == 1 and (array.dtype == object or not len(array)):
        return rows_frame(array.tolist(), width)
    if array.ndim != 2:
        raise GaintreeError(
            f"A table has rows and columns, but this array's shape is {array.shape}. {ONE_ROW}"
        )
    names = default_names(array.shape[1])
    frame = MemoryFrame(names, len(array), lambda at: cells_of_array(array[:, at]), named=False)
    frame.concurrent = True
    return frame


def columns_frame(columns: Mapping[Any, Any]) -> MemoryFrame:
    names, values = list(columns), list(columns.values())
    for name, column in columns.items():
        if not is_sequence(column) or getattr(column, "ndim", 1) > 1:
            raise GaintreeError(
                f"In a dict of columns, {name!r} must be a list of cells. {ONE_ROW}"
            )
        if len(column) != len(values[0]):
            raise GaintreeError(
                f"Column {name!r} has {len(column)} cells, but {names[0]!r} has {len(values[0])}. "
                "Give every column the same length, with None for a blank."
            )
    return MemoryFrame(names, len(values[0]) if values else 0, lambda at: cells_of(values[at]))


def rows_frame(rows: Sequence[Any], width: int | None) -> MemoryFrame:
    """The frame of a list of rows. `width` is the number of columns if there are no rows."""
    samples = dict(zip(map(type, rows), rows, strict=True)).values()  # a row of each type
    if rows and all(map(has_names, samples)):
        are_dicts = all(type(row) is dict for row in samples)
        return _records_frame(rows if are_dicts else list(map(as_dict, rows)))
    if not all(map(is_sequence, samples)):
        at = next(at for at, row in enumerate(rows) if not is_sequence(row))
        raise GaintreeError(
            f"Row {at + 1} is a {type(rows[at]).__name__}, but the rows must be all lists or all "
            f"dicts. {ONE_ROW}"
        )
    if len(set(map(len, rows))) > 1:
        at = next(at for at, row in enumerate(rows) if len(row) != len(rows[0]))
        raise GaintreeError(
            f"Row {at + 1} has {len(rows[at])} cells, but row 1 has {len(rows[0])}. "
            "Give every row the same length, with None for a blank."
        )
    if not all(isinstance(row, list | tuple | np.ndarray) for row in samples):
        rows = list(map(list, rows))
    return MemoryFrame(
        default_names(len(rows[0]) if rows else width or 0),
        len(rows),
        lambda at: cells_of_objects(list(map(itemgetter(at), rows))),
        named=False,
    )


def has_names(row: Any) -> bool:
    """Whether a row is a dict or like one: a named tuple, a pandas row, a database's record."""
    return hasattr(row, "keys") or hasattr(row, "_asdict") or hasattr(row, "asDict")


def as_dict(row: Any) -> dict[Any, Any]:
    if hasattr(row, "asDict"):
        return row.asDict()
    if hasattr(row, "_asdict"):
        return row._asdict()
    return dict(row.items() if hasattr(row, "items") else row)


def _records_frame(rows: Sequence[dict[Any, Any]]) -> MemoryFrame:
    """The frame of dicts. A missing key is a blank, and the fullest row orders the columns."""
    fullest = max(rows, key=len)
    names = list(dict.fromkeys(chain(fullest, chain.from_iterable(rows))))
    return MemoryFrame(
        names, len(rows), lambda at: cells_of_objects([row.get(names[at]) for row in rows])
    )
