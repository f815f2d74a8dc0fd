"""Adds a tree's answers to a Spark frame, on the executors."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import types

from gaintree.read.containers.base import blank_frame
from gaintree.sources.large.spark import ArrowRows, by_position
from gaintree.support.arrays import Array
from gaintree.tree.formatting import free_names

TYPES = {"b": types.BooleanType(), "i": types.LongType(), "f": types.DoubleType()}


def with_predictions(frame: Any, predict: Callable[[Any], Array]) -> Any:
    """`predict` must pickle. Labels that Spark has no one type for are given as text."""
    names = frame.columns
    # A missing column is refused here and now, and not in a task when the result is used.
    answer_type = TYPES.get(predict(blank_frame(names)).dtype.kind)

    def answered(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            answers = predict(ArrowRows(names, batch))
            column = pa.array(answers) if answer_type else pa.array(map(str, answers), pa.string())
            yield batch.append_column("answer", column)

    rows = by_position(frame)
    answer = types.StructField("answer", answer_type or types.StringType())
    result = rows.mapInArrow(answered, types.StructType([*rows.schema.fields, answer]))
    return result.toDF(*names, *free_names(["prediction"], names))
