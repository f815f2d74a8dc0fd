"""Sends a Spark frame's rows down a tree, on the executors."""

import operator
import pickle
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, TypeVar

import pyarrow as pa
from pyspark.sql import types

from gaintree.cells.frame import Frame
from gaintree.predict.batch import Output, Predictor
from gaintree.read.containers.base import blank_frame
from gaintree.sources.large.spark import ArrowRows, by_position
from gaintree.tree.formatting import free_names

TYPES = {"b": types.BooleanType(), "i": types.LongType(), "f": types.DoubleType()}

Sum = TypeVar("Sum")


def with_answers(frame: Any, predictor: Predictor, output: Output, threads: int | None) -> Any:
    """Labels that Spark has no one type for are given as text."""
    names = frame.columns
    wanted: list[str] = [output]
    if output == "probability":
        wanted = [f"p({label})" for label in predictor.schema.classes]
    # A missing column is refused here and now, and not in a task when the result is used.
    kind = TYPES.get(predictor.answer(blank_frame(names), [output], 1).arrays[0].dtype.kind)

    def answered(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            (array,), _ = predictor.answer(ArrowRows(names, batch), [output], threads or 1)
            for at, answers in enumerate(array.reshape(len(array), len(wanted)).T):
                column = pa.array(answers) if kind else pa.array(map(str, answers), pa.string())
                batch = batch.append_column(f"answer{at}", column)
            yield batch

    rows = by_position(frame)
    added = [
        types.StructField(f"answer{at}", kind or types.StringType()) for at in range(len(wanted))
    ]
    result = rows.mapInArrow(answered, types.StructType([*rows.schema.fields, *added]))
    return result.toDF(*names, *free_names(wanted, names))


def summed_on_executors(frame: Any, work: Callable[[Frame], Sum]) -> Sum:
    """Only one sum for each partition comes to the driver."""
    names = frame.columns

    def summed(batches: Iterator[Any]) -> Iterator[Any]:
        parts = (work(ArrowRows(names, batch)) for batch in batches)
        for first in parts:
            yield pa.record_batch({"result": [pickle.dumps(reduce(operator.add, parts, first))]})

    results = by_position(frame).mapInArrow(summed, "result binary").toLocalIterator()
    return reduce(operator.add, (pickle.loads(row[0]) for row in results))
