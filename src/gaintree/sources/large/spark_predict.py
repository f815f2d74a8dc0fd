"""Sends a Spark frame's rows down a tree, on the executors.

Only the columns that are read go through Python, so the others may be of any type, and Spark can
leave them unread.
"""

import operator
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import functions
from pyspark.sql.pandas.functions import pandas_udf

from gaintree.cells.frame import Cells, Frame, Numbers
from gaintree.errors import GaintreeError
from gaintree.predict.batch import Output, Predictor
from gaintree.read.containers.base import MemoryFrame
from gaintree.sources.large.spark import RESULT, ArrowRows, by_position, pickled_row
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Result
from gaintree.tree.formatting import free_names

TYPES = {"b": "boolean", "i": "bigint", "f": "double"}
# On the way through pandas, whole numbers beside a blank are rounded, and timestamps lose their
# zone or overflow. So these types cross as whole numbers, with their blanks marked apart.
AS_WHOLE_NUMBER = {
    "bigint": "{0}",
    "date": "unix_date({0})",
    "timestamp": "unix_micros({0})",
    "timestamp_ntz": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', {0})",
    "int": "{0}",
    "smallint": "{0}",
    "tinyint": "{0}",
}


def with_answers(frame: Any, predictor: Predictor, output: Output, threads: int | None) -> Any:
    """The frame with more columns, for the `output`. Labels of mixed types are given as text."""
    names = frame.columns
    _, read = _dry_run(names, lambda rows: predictor.encoded(rows, Workers(1), slice(None)))
    kind = predictor.answer(_no_rows(names, []), [output], threads).arrays[0].dtype.kind
    wanted: list[str] = [output]
    if output == "probability":
        wanted = [f"p({label})" for label in predictor.schema.classes]
    fields = [f"a{at}" for at in range(len(wanted))]

    types = [frame.dtypes[at][1] for at in read]
    zone = frame.sparkSession.conf.get("spark.sql.session.timeZone")

    def answered(*parts: pd.Series) -> pd.DataFrame:
        arriving = iter(parts)
        columns = [_received(arriving, name, zone) for name in types] or [pa.array(parts[0])]
        table = pa.table(columns, list(map(str, read)) or ["none"])
        rows = ArrowRows([names[at] for at in read], table)
        (array,), _ = predictor.answer(rows, [output], threads or 1)
        answers = pd.DataFrame(array.reshape(rows.n_rows, len(fields)), columns=fields)
        return answers if kind in TYPES else answers.astype(str)

    struct = ", ".join(f"{field} {TYPES.get(kind, 'string')}" for field in fields)
    function = pandas_udf(answered, f"struct<{struct}>")  # type: ignore[call-overload]
    parts = [part for at, name in zip(read, types, strict=True) for part in _sent(f"c{at}", name)]
    rows = by_position(frame).withColumn("answer", function(*parts or _columns_at([])))
    return rows.select("*", "answer.*").drop("answer").toDF(*names, *free_names(wanted, names))


def _sent(column: str, type_name: str) -> list[Any]:
    """The one or two expressions in which a column crosses to Python."""
    if type_name not in AS_WHOLE_NUMBER:
        return [functions.col(column)]
    number = AS_WHOLE_NUMBER[type_name].format(column)
    return [functions.expr(f"coalesce({number}, 0)"), functions.isnull(column)]


def _received(parts: Iterator[pd.Series], type_name: str, zone: str) -> Any:
    """The next column that was `_sent`, as the Arrow array that learning would read."""
    if type_name not in AS_WHOLE_NUMBER:
        return pa.array(next(parts))
    numbers, blank = next(parts).to_numpy(), next(parts).to_numpy()
    arrow_types = {
        "date": pa.date32(),
        "timestamp": pa.timestamp("us", zone),
        "timestamp_ntz": pa.timestamp("us"),
    }
    return pa.array(numbers, arrow_types.get(type_name), mask=blank)


def summed_on_executors(frame: Any, work: Callable[[Frame], Result]) -> Result:
    """The sum of `work` over a frame's batches. One sum for each partition comes to the driver."""
    nothing, read = _dry_run(frame.columns, work)
    names = [frame.columns[at] for at in read]

    def summed(batches: Iterator[Any]) -> Iterator[Any]:
        result: Result | GaintreeError
        try:
            result = reduce(
                operator.add, (work(ArrowRows(names, each)) for each in batches), nothing
            )
        except GaintreeError as error:  # Spark would retry it, and then bury it
            result = error
        yield pickled_row(result=result)

    rows = by_position(frame).select(*_columns_at(read))
    total = nothing
    for (result,) in rows.mapInArrow(summed, RESULT).collect():
        if isinstance(part := pickle.loads(result), GaintreeError):
            raise part
        total += part
    return total


def _columns_at(places: list[int]) -> list[Any]:
    """The columns at these places, or a constant if there are none, to tell how many rows."""
    return [functions.col(f"c{at}") for at in places] or [functions.lit(0)]


def _dry_run(names: Sequence[str], work: Callable[[Frame], Result]) -> tuple[Result, list[int]]:
    """Runs `work` on no rows, on the driver, so that a missing column is refused there.

    Returns:
        Its result, and the ascending places of the columns that it read.
    """
    read: list[int] = []
    return work(_no_rows(names, read)), sorted(set(read))


def _no_rows(names: Sequence[str], read: list[int]) -> Frame:
    """An empty frame, which adds the place of each column that is read to `read`."""

    def cells_at(at: int) -> Cells:
        read.append(at)
        return Numbers(np.empty(0))

    return MemoryFrame(names, 0, cells_at)
