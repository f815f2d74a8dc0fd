"""The axis of a histogram whose bars are equally wide: its labels, and where a cut may snap."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.cells.reader import CellReader
from gaintree.editing.branching import plain_threshold, threshold_of
from gaintree.editing.histogram import Histogram
from gaintree.errors import GaintreeError
from gaintree.studio.answers import Stop
from gaintree.support.arrays import Floats
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import format_ordered, format_value
from gaintree.tree.ranges import round_values
from gaintree.tree.thresholds import round_dates

STOPS_A_BAR = 5
AXIS_CHARACTERS = 56  # that the labels may take in all


def stops(histogram: Histogram) -> list[Stop]:
    """The round values at which a cut leaves rows on both sides, ascending."""
    column, ends = histogram.column, histogram.ends
    values = _edges(histogram)
    if column.numeric and not histogram.single_values and len(ends):
        ranges = zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)
        finer = [round_values(column, low, high, STOPS_A_BAR) for low, high in ranges]
        values = np.unique(np.concatenate([values, *finer]))
        values = values[(ends[0] <= values) & (values < ends[-1])]
    return [stop_at(histogram, value) for value in values.tolist()]


def ticks(histogram: Histogram) -> list[Stop]:
    """The axis's labels: under the bars if each holds one value, or else between them."""
    size = histogram.size
    if histogram.column.ordinal or histogram.single_values:
        labels = enumerate(histogram.labels[:size])
        found = [Stop(float(at), label, (at + 0.5) / size) for at, label in labels]
    else:
        found = [
            Stop(cut, format_ordered(histogram.column, cut), stop_at(histogram, cut).position)
            for cut in _edges(histogram).tolist()
        ]
    width = sum(len(each.text) + 2 for each in found)
    return found[:: math.ceil(width / AXIS_CHARACTERS) or 1]


def stop_at(histogram: Histogram, value: float) -> Stop:
    """The place of a cut, which comes just after its value."""
    column, ends = histogram.column, histogram.ends
    if column.ordinal:
        bars = value + 1
    elif histogram.single_values:
        bars = float(np.searchsorted(ends[1:], value, "right"))
    else:
        bars = float(np.interp(value, ends, np.arange(len(ends)))) if len(ends) else 0.5
    write = plain_threshold if column.kind is Kind.DATE else format_ordered  # as it would be typed
    return Stop(value, str(write(column, value)), bars / histogram.size)


def threshold(column: Column, cut: float | str) -> Any:
    """A cut as `Editor.split` takes it, from a Stop's value or from what the user typed."""
    if column.ordinal:
        if isinstance(cut, str):
            levels = {format_value(level): level for level in column.categories}
            return levels.get(cut.strip(), cut)
        if not 0 <= cut < len(column.categories):
            raise GaintreeError(f"{format_value(column.name)} has no such level.")
        return column.categories[int(cut)]
    if not isinstance(cut, str):
        return plain_threshold(column, cut)
    # It is typed as the page writes it, whatever decimal mark the file had.
    reader = CellReader(replace(column, notation=replace(column.notation, decimal=".")))
    try:
        value = reader.read(cut)
    except GaintreeError:
        value = math.nan
    if math.isnan(value):
        last = column.profile.last if column.profile else None
        example = "" if last is None else f", such as {format_ordered(column, last)}"
        raise GaintreeError(f"A cut must be a {column.kind}{example}, and {cut!r} is not.")
    return plain_threshold(column, threshold_of(column, cut, value))


def _edges(histogram: Histogram) -> Floats:
    """The cuts that lie between the bars."""
    if histogram.column.ordinal:
        return np.arange(histogram.size - 1.0)
    if histogram.single_values and histogram.column.kind is Kind.DATE:
        return round_dates(histogram.ends[1:-1], histogram.ends[2:])
    return histogram.ends[1:-1]
