"""The rows under the header. One is left out only on proof, and a misfit is an error."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from gaintree.cells.reader import CellReader
from gaintree.cells.readings import Sort, sort_of
from gaintree.cells.spellings import evened, folded
from gaintree.errors import GaintreeError, Notice
from gaintree.read.files.grid import Grid, RaggedRows, Row, Spans
from gaintree.read.files.header import TableLayout, filled, is_empty
from gaintree.read.files.separators import is_rule
from gaintree.read.files.storage import SKIP_LINES, Input
from gaintree.read.files.text_column import ColumnParser, TextColumn
from gaintree.read.files.totals import LABEL_COLUMNS, Totals

MOST_NAMED_LINES = 5


def regular(rows: RaggedRows, layout: TableLayout) -> Grid:
    """A row of only separators is a row of blanks, however many they are."""
    rows, positions = rows.from_line(layout.start), layout.positions
    widths, (data, starts, ends) = np.diff(rows.firsts), rows.cells
    if len(positions) > positions[-1] and (widths == len(positions)).all():
        own = slice(rows.firsts[0], rows.firsts[-1])
        spans = (each[own].reshape(-1, len(positions)) for each in (starts, ends))
        return Grid(Spans(data, *spans), rows.lines, rows.progress)
    long = widths > positions[-1]
    inside = rows.firsts[:-1][long, None] + positions
    outside = ends > starts
    outside[inside], outside[: rows.firsts[0]] = False, False
    odd, kept = ~long, np.ones(len(long), bool)
    odd[np.searchsorted(rows.firsts, np.flatnonzero(outside), "right") - 1] = True
    for index in np.flatnonzero(odd).tolist():
        row = rows.row(index)
        if (len(row) == 1 and is_empty(row)) or (not long[index] and is_rule("".join(row))):
            kept[index] = False
        elif not is_empty(row) and not (long[index] and {*filled(row)} <= {*positions}):
            raise _misfit(row, rows.lines[index], layout)
    cells = Spans(data, *np.zeros((2, len(long), len(positions)), np.intc))
    cells.starts[long], cells.ends[long] = starts[inside], ends[inside]
    return Grid(cells, rows.lines, rows.progress).take(slice(None) if kept.all() else kept)


def _misfit(row: Row, line: int, layout: TableLayout) -> GaintreeError:
    width, unit = layout.positions[-1] + 1, layout.unit
    start = f"{unit.capitalize()} {line} of {layout.label}"
    skip = f"leave the {unit} out with --skip-lines {line} (skip_lines=[{line}] in Python)"
    cells = max(filled(row)[-1] + 1, min(len(row), width))
    if cells == width or unit == "row":
        place = min({*filled(row)} - {*layout.positions})
        return GaintreeError(
            f"{start} has {row[place][:40]!r} in column {place + 1}, which has no name. "
            f"Name the column, clear the cell, or {skip}."
        )
    cure = "Quote a cell that holds the separator" if cells > width else "Add the missing cells"
    return GaintreeError(
        f"{start} has {cells} cell{'s' * (cells > 1)}, but the table has {width} "
        f"column{'s' * (width > 1)}. {cure}, or {skip}. If the file was split in the wrong "
        "places, give --separator."
    )


class Body:
    """A row whose words the model knows is data, whatever else it may be."""

    def __init__(self, layout: TableLayout, file: Input) -> None:
        self._layout, self._file, schema = layout, file, file.schema
        self._header = list(map(evened, layout.header))
        self._columns = {folded(each.name): each for each in schema.columns} if schema else {}

    def data(self, source: Callable[[], Iterable[RaggedRows]]) -> Iterator[Grid]:
        """One pass. Rows of blanks are held back until data follows them."""
        totals = Totals(regular(rows, self._layout) for rows in source())
        left_out: dict[str, list[int]] = {}
        held, last_line = list[Grid](), 0
        parsers = [ColumnParser() for _ in self._layout.names[:LABEL_COLUMNS]]
        for rows in source():
            grid = regular(rows, self._layout)
            leading = [each.parse(grid.column(at)) for at, each in enumerate(parsers)]
            repeats = self._repeats(grid, leading)
            repeats = [at for at in repeats if not self._is_known(grid, at, all)]
            sums = [at for at in totals.among(grid, leading) if not self._is_known(grid, at)]
            units = [] if last_line or 0 in repeats else self._names(grid)
            proven = {"names or units": units, "a repeated header": repeats, "a total": sums}
            for what, some in proven.items():
                left_out.setdefault(what, []).extend(grid.lines[some].tolist())
            if gone := units + repeats + sums:
                grid = grid.take(np.delete(np.arange(len(grid.lines)), gone))
            end = len(grid.lines)
            while end and len(self._layout.names) > 1 and is_empty(grid.row(end - 1)):
                end -= 1
            if end:
                yield from held
                yield grid.take(slice(end))
                held, last_line = [], grid.lines[end - 1]
            blank = np.zeros((2, *grid.cells.starts[end:].shape), np.intc)
            rest = replace(grid.take(slice(end, None)), cells=Spans(np.zeros(1, np.uint8), *blank))
            held += [rest] if len(rest.lines) else []
        self._note(left_out, last_line if last_line == totals.doubtful else None)
        if not last_line:
            yield rest.take(slice(0))

    def _note(self, left_out: dict[str, list[int]], doubtful: int | None) -> None:
        unit = self._layout.unit.capitalize()
        for what, lines in left_out.items():
            shown = ", ".join(map(str, lines[:MOST_NAMED_LINES]))
            if len(lines) > MOST_NAMED_LINES:
                shown += f" and {len(lines) - MOST_NAMED_LINES:,} more"
            if lines:
                text = f"{unit}{'s' * (len(lines) > 1)} {shown} held {what}: left out."
                self._file.note(Notice(text, warns=True))
        if doubtful:
            self._file.note(
                f"{unit} {doubtful} is labelled as a total, but does not hold the sums of the rows "
                f"above, so it was read as data. {SKIP_LINES} leaves it out."
            )

    def _is_known(self, grid: Grid, row: int, enough: Callable[[list[bool]], bool] = any) -> bool:
        known = [
            CellReader(column).knows(cell)
            for name, cell in zip(self._layout.names, grid.row(row), strict=True)
            if (column := self._columns.get(folded(name))) and sort_of(cell) is Sort.WORD
            if column.numeric or column.categories  # a model keeps none of an unused column's
        ]
        return bool(known) and enough(known)

    def _names(self, grid: Grid) -> list[int]:
        """The first row, if it has a word in every number column and no value of the rows below."""
        if len(grid.lines) < 2 or len(self._layout.names) < 2 or self._file.options.header is False:
            return []
        first, below, words = grid.row(0), grid.take(slice(1, None)), 0
        sorts = set(map(sort_of, first))
        if Sort.NUMBER in sorts or Sort.DATE in sorts or Sort.WORD not in sorts:
            return []
        for index, cell in enumerate(first):
            texts = TextColumn.of(below.column(index)).texts
            others = (sort for sort in map(sort_of, texts) if sort > Sort.MISSING)
            if next(others, None) is Sort.NUMBER and all(sort is Sort.NUMBER for sort in others):
                words += 1
                if sort_of(cell) is not Sort.WORD:
                    return []
            elif cell.strip() and folded(cell) in map(folded, texts):
                return []
        return [0] if words and not self._is_known(grid, 0) else []

    def _repeats(self, grid: Grid, leading: list[TextColumn]) -> list[int]:
        header = self._header
        at = next((at for at, name in enumerate(header) if sort_of(name) is Sort.WORD), None)
        if at is None:
            return []
        column = leading[at] if at < len(leading) else TextColumn.of(grid.column(at))
        names = {*header, *self._layout.header, f"\ufeff{header[at]}"}
        if names.isdisjoint(column.texts):
            return []
        rows = np.flatnonzero(column.spread(np.array([t in names for t in column.texts]), False))
        lengths = (grid.cells.ends[rows] - grid.cells.starts[rows]).sum(axis=1)
        repeats = []
        for row in rows[lengths >= len("".join(header))].tolist():
            cells = list(map(evened, grid.row(row)))
            if cells == header:
                repeats.append(row)
            elif sorted(cells) == sorted(header) and len(cells) > 2:
                raise GaintreeError(
                    f"{self._layout.unit.capitalize()} {grid.lines[row]} of {self._layout.label} "
                    "repeats the header in another order. Put the columns below it in the order "
                    f"of the rest, or leave those rows out with {SKIP_LINES}."
                )
        return repeats
