"""Frames over pandas, Polars, Arrow and DuckDB tables, and through narwhals over any other.

Numbers and dictionary codes are read in place, and text is never made into a string for each cell.
"""

from decimal import Decimal
from typing import Any

import numpy as np

from gaintree.cells.conversion import cells_of_array, cells_of_objects, declared_categories
from gaintree.cells.frame import BLANK, Categories, Cells, Durations
from gaintree.cells.zones import dates_in
from gaintree.errors import GaintreeError
from gaintree.read import engine
from gaintree.read.containers.arrow import arrow_cells
from gaintree.read.containers.base import MemoryFrame
from gaintree.support.arrays import Array

MANY_COLUMNS = 200
# These come as text: DuckDB would round wide numbers to floats, and import pandas for an enum.
WIDE_NUMBERS = ("hugeint", "uhugeint", "bignum", "decimal")
DATES = ("date", "timestamp", "timestamp with time zone")
DUCKDB_READS = {
    **dict.fromkeys((*WIDE_NUMBERS, "enum", "bit"), "{0}::VARCHAR"),
    **dict.fromkeys(DATES, engine.DATE_SECONDS),
    "interval": engine.DURATION_SECONDS,
    "time with time zone": "{0}::TIME",
}


def library_of(data: Any) -> str:
    """The package that defines an object's class or, for a subclass, one that is known here."""
    packages = [cls.__module__.partition(".")[0].lstrip("_") for cls in type(data).__mro__]
    known = [name for name in packages if name in ("pandas", "polars", "pyarrow", "duckdb")]
    return (known or packages)[0]


def frame_of(data: Any) -> MemoryFrame | None:
    """The frame of a dataframe library's table, or None if the data is not one."""
    library = library_of(data)
    if library == "pandas" and hasattr(data, "iloc") and data.ndim == 2:
        return _pandas_frame(data)
    if library == "polars" and hasattr(data, "collect"):
        return frame_of(data.collect())
    if library == "polars" and hasattr(data, "get_columns"):
        return MemoryFrame(data.columns, len(data), lambda at: _polars(data.to_series(at)))
    if library == "pyarrow" and hasattr(data, "column_names"):
        return _concurrent(
            MemoryFrame(data.column_names, len(data), lambda at: arrow_cells(data.column(at)))
        )
    if library == "duckdb" and hasattr(data, "project"):
        return _duckdb_frame(data)
    return None if library in ("numpy", "pandas", "polars") else _other_frame(data)


def _concurrent(frame: MemoryFrame) -> MemoryFrame:
    frame.concurrent = True
    return frame


def cells_of(series: Any) -> Cells | None:
    """The cells of a dataframe library's series, or None if it is not one."""
    library = library_of(series)
    if library == "pandas":
        return _pandas(getattr(series, "array", series))
    if library == "polars":
        return _polars(series)
    return arrow_cells(series) if library == "pyarrow" else None


def _pandas_frame(data: Any) -> MemoryFrame:
    labels = data.columns.tolist()
    named = labels != list(range(len(labels)))
    # pandas is slow to hand over a column, so those of a short, wide table are taken in blocks.
    short = len(labels) > max(len(data), MANY_COLUMNS)
    blocks: dict[int, Array] = {}
    dtypes = data.dtypes.tolist() if short else []
    for dtype in {each for each in dtypes if isinstance(each, np.dtype)}:
        places = [at for at, each in enumerate(dtypes) if each is dtype]
        blocks.update(zip(places, data.iloc[:, places].to_numpy().T, strict=True))

    def cells_at(at: int) -> Cells:
        return cells_of_array(blocks[at]) if at in blocks else _pandas(data[labels[at]].array)

    return _concurrent(MemoryFrame(labels, len(data), cells_at, named))


def _pandas(array: Any) -> Cells:
    import pandas as pd

    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return declared_categories(array.codes, dtype.categories.tolist(), bool(dtype.ordered))
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return arrow_cells(array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return cells_of_array(np.asarray(array.tz_convert(None)), zone=dtype.tz)
    if isinstance(dtype, pd.PeriodDtype):
        return cells_of_array(np.asarray(array.to_timestamp()))
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return cells_of_array(
            array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0)), array.isna()
        )
    return cells_of_array(np.asarray(array))


def _polars(series: Any) -> Cells:
    import polars as pl

    dtype = series.dtype
    if dtype == pl.Enum:
        codes = series.to_physical().cast(pl.Int32).fill_null(BLANK)
        return declared_categories(codes.to_numpy(), dtype.categories.to_list(), ordered=True)
    if dtype in (pl.String, pl.Categorical):
        values = series.unique().drop_nulls().cast(pl.String).sort().to_list()
        codes = series.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(BLANK)
        return Categories(codes.to_numpy(), values, declared=dtype != pl.String)
    if dtype == pl.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
        if series.has_nulls():
            filled = series.fill_null(strategy="zero")
            return cells_of_array(filled.to_numpy(), series.is_null().to_numpy())
        return cells_of_array(series.to_numpy())
    if dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return cells_of_array(series.to_numpy(), zone=getattr(dtype, "time_zone", None))
    return cells_of_objects(series.to_list())


def _duckdb_frame(relation: Any, connection: Any = None, arrow_schema: Any = ()) -> MemoryFrame:
    """The frame of a relation. Its query runs once, as a second run may reorder the rows.

    DuckDB keeps no column's own zone, so that is UTC unless the rows came with an `arrow_schema`.
    """
    import duckdb

    kinds = [kind.id for kind in relation.types]
    zones = {at: each.type.tz for at, each in enumerate(arrow_schema) if hasattr(each.type, "tz")}
    selected = [
        DUCKDB_READS.get(kind, "{0}").format(f"#{at + 1}") + f" AS c{at}"
        for at, kind in enumerate(kinds)
    ]
    try:
        with engine.running(connection or duckdb.default_connection()):
            arrays = list(relation.project(", ".join(selected)).fetchnumpy().values())
    except duckdb.Error as error:
        raise GaintreeError(f"DuckDB could not give the relation's rows. {error}") from error

    def cells_at(at: int) -> Cells:
        if kinds[at] in (*DATES, "interval"):
            seconds = np.ma.filled(arrays[at], np.nan)
            zone = zones.get(at, "UTC") if "zone" in kinds[at] else None
            return Durations(seconds) if kinds[at] == "interval" else dates_in(zone, seconds)
        if kinds[at] not in WIDE_NUMBERS:
            return cells_of_array(arrays[at])
        return cells_of_objects([text and Decimal(text) for text in arrays[at].tolist()])

    return MemoryFrame(relation.columns, len(arrays[0]), cells_at)


def _other_frame(data: Any) -> MemoryFrame | None:
    if library_of(data) == "pyspark":
        raise GaintreeError(
            "Only `learn` and `predict` take a Spark DataFrame. If it fits in memory, "
            "collect it with `.toPandas()`."
        )
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        return frame_of(frame.to_arrow())
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        import duckdb

        with duckdb.connect() as connection:  # a relation does not keep its connection alive
            schema = data.schema if library_of(data) == "pyarrow" else ()
            return _duckdb_frame(connection.from_arrow(data), connection, schema)
    return None
