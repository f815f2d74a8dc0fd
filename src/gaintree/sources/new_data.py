"""Sends new data down a learned tree, wherever it is held, and warns of what is amiss in it."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.errors import GaintreeError, warn_of
from gaintree.options import FileOptions, grouped
from gaintree.predict.batch import Output, Predictor
from gaintree.predict.drift import CellTally
from gaintree.predict.matching import frame_to_predict
from gaintree.sources.opening import in_parts, is_spark_frame, summed_over

if TYPE_CHECKING:
    from gaintree.predict.counting import NewRows

WEIGHING = ("counts", "weights")
COUNTING = [*WEIGHING, "columns", "threads", *(each.name for each in fields(FileOptions))]


def answers(predictor: Predictor, output: Output, data: Any, threads: int | None) -> Any:
    """An array or, for a Spark frame, that frame with more columns."""
    if is_spark_frame(data):
        from gaintree.sources.large.spark_predict import with_answers

        return with_answers(data, predictor, output, threads)
    arrays, tally, notices = [], CellTally(), []
    for part in in_parts(data, threads=threads, schema=predictor.schema):
        frame = frame_to_predict(part, predictor.schema)
        answered = predictor.answer(frame, [output], threads)
        arrays += answered.arrays
        tally += answered.tally
        notices += frame.notices
    warn_of([*notices, *predictor.drift(tally)])
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def counted(
    predictor: Predictor, caller: str, data: Any, target: Any, options: Mapping[str, Any]
) -> "NewRows":
    """`caller` names the method that was given the options."""
    from gaintree.predict.counting import count_frame

    table, tree, files = grouped(caller, options, COUNTING)
    work = partial(count_frame, predictor, replace(table, target=target), tree.threads)
    new = summed_over(data, table.columns, files, work, tree.threads, predictor.schema)
    warn_of([*new.notices, *predictor.drift(new.tally)])
    return new


def counted_if_given(
    predictor: Predictor, caller: str, data: Any, target: Any, options: Mapping[str, Any]
) -> "NewRows | None":
    if data is not None:
        return counted(predictor, caller, data, target, options)
    grouped(caller, options, COUNTING)
    for name, value in {**options, "target": target}.items():
        if value is not None:
            raise GaintreeError(f"`{name}` is for new rows. Give the data too, or leave it out.")
    return None
