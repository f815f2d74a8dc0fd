"""Finds a model's columns in new data, and encodes their cells as the schema says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import BLANK, Categories, Cells, Frame, Numbers
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError, first_few, nearest_name
from gaintree.predict.rows_kernel import NUMBER_TYPES
from gaintree.read.containers import open_frame, renamed
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.derived import with_derived
from gaintree.support.arrays import Array, Ints
from gaintree.support.workers import Workers
from gaintree.tree.column import Value, inputs_of
from gaintree.tree.schema import Schema


@dataclass(frozen=True, eq=False)
class Matched:
    """A column of new data, left where it is and at its own type if a kernel can read it so."""

    values: Array  # numbers with NaN for blanks, or the data's own codes
    schema_codes: Ints | None = None  # the schema's code for each of those, from -1
    categories: Sequence[Value] = ()  # the data's own


def frame_to_predict(data: Any, schema: Schema) -> Frame:
    """The data as a frame. If it has no names, its columns are taken for the training inputs."""
    frame = open_frame(data)
    if frame.named or not isinstance(frame, MemoryFrame):
        return frame
    if len(frame.names) == len(schema.inputs):
        return renamed(frame, schema.inputs)
    if frame is data or hasattr(data, "columns") or not frame.n_rows:
        return frame
    raise wrong_length(len(frame.names), schema)


def wrong_length(length: int, schema: Schema) -> GaintreeError:
    shown = first_few(schema.inputs)
    return GaintreeError(
        f"A row without names needs {len(schema.inputs)} cells ({shown}), but this has {length}. "
        "Give every training column but the target, or give the cells by name."
    )


def missing_columns(missing: Sequence[str], names: Sequence[str], schema: Schema) -> GaintreeError:
    inputs = set(schema.inputs)
    others = [name for name in names if name not in inputs]
    nearest = nearest_name(missing[0], others)
    hint = "" if nearest is None else f"Is it {nearest!r}?"
    columns, them = ("column", "it") if len(missing) == 1 else ("columns", "them")
    return GaintreeError(
        f"The tree uses the {columns} {first_few(missing)}, which the data does not have. "
        f"Add {them}, with blanks where a value is not known. {hint}".strip()
    )


def match(
    frame: Frame, schema: Schema, matchers: Mapping[int, Matcher], workers: Workers
) -> list[Matched]:
    """Finds and reads the columns for which there are matchers, in their order."""
    columns = [schema.columns[index] for index in matchers]
    frame = with_derived(frame, columns)
    inputs = inputs_of(column for column in columns if column.name not in frame.derived)
    if missing := [name for name in inputs if frame.find(name) is None]:
        raise frame.hints.elsewhere(str(missing_columns(missing, frame.names, schema)))
    names = [frame.find(column.name) for column in columns]
    return workers.map(
        lambda task: _matched(frame.read_as(task[0] or "", task[1]), task[2]),
        list(zip(names, columns, matchers.values(), strict=True)),
        frame.parallel_size(len(columns)),
    )


def _matched(cells: Cells, matcher: Matcher) -> Matched:
    if isinstance(cells, Categories):
        codes = cells.codes if cells.codes.itemsize < 8 else cells.codes.astype(np.int32)
        schema_codes = np.array([BLANK, *map(matcher.code, cells.values)], np.int32)
        return Matched(codes, schema_codes, cells.values)
    if isinstance(cells, Numbers) and cells.blank is None and cells.values.dtype in NUMBER_TYPES:
        values = cells.values
    else:
        values = as_floats(cells)
    return Matched(values if values.flags.aligned else values.copy())
