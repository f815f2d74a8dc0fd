"""Lines of CSV, with no cell that a spreadsheet would run."""

from collections.abc import Sequence

import numpy as np

from gaintree.read.files.formulas import needs_guard
from gaintree.read.files.grid import Spans
from gaintree.render.text.csv_kernel import join_rows
from gaintree.render.text.segments import Segments

NO_PHRASES = Spans.of([]), np.zeros(0, np.int64), np.zeros(0, np.int32)


def csv_line(cells: Sequence[str], separator: str) -> str:
    columns = columns_of(Spans.of(cells).at(np.newaxis))
    return join_rows(columns, ord(separator), needs_guard, *NO_PHRASES).tobytes().decode()


def segments_csv(segments: Segments, separator: str = ",") -> str:
    lines = [csv_line(list(segments.headings.values()), separator)]
    for segment in segments:
        values = (getattr(segment, name) for name in segments.headings)
        lines.append(csv_line(["" if each is None else str(each) for each in values], separator))
    return "".join(lines)


def columns_of(table: Spans) -> list[Spans]:
    """Each column of a table of cells, laid out as `join_rows` needs it."""
    starts, ends = table.starts, table.ends
    if starts.strides != ends.strides:
        starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
    return [Spans(table.data, *each) for each in zip(starts.T, ends.T, strict=True)]
