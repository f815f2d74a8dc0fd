"""Reads the rows under the header. A row is left out only on proof that it is not data."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from gaintree.cells.parsing import TextType, text_type
from gaintree.cells.reader import CellReader
from gaintree.cells.spellings import folded, normalized
from gaintree.cells.text_column import TextColumn
from gaintree.errors import GaintreeError, Notice
from gaintree.read.files.column_parser import ColumnParser, as_texts
from gaintree.read.files.grid import CellGrid, RaggedRows, Row, Spans
from gaintree.read.files.header import TableLayout, filled, is_empty
from gaintree.read.files.separators import is_rule
from gaintree.read.files.storage import SKIP_LINES, InputFile, skip_line_cure
from gaintree.read.files.totals import LABEL_COLUMNS, TotalsFinder
from gaintree.tree.column import inputs_of
from gaintree.tree.formatting import format_count

MOST_NAMED_LINES = 5


def as_grid(rows: RaggedRows, layout: TableLayout) -> CellGrid:
    """The rows under the header, with one cell for each column of the table.

    A row of only separators is a row of blanks, however many they are. A line of spaces or a drawn
    rule is no row. Any other row of the wrong length is an error.
    """
    rows = rows.from_line(layout.start)
    positions, n_columns = layout.positions, len(layout.positions)
    widths = np.diff(rows.firsts)
    data, starts, ends = rows.cells
    if positions == list(range(n_columns)) and (widths == n_columns).all():
        own = slice(rows.firsts[0], rows.firsts[-1])
        cells = Spans(data, starts[own].reshape(-1, n_columns), ends[own].reshape(-1, n_columns))
        return CellGrid(cells, rows.lines, rows.progress)

    long_enough = widths > positions[-1]
    in_table = rows.firsts[:-1][long_enough, None] + positions
    extra_cells = ends > starts
    extra_cells[in_table] = False
    extra_cells[: rows.firsts[0]] = False
    irregular = ~long_enough
    irregular[np.searchsorted(rows.firsts, np.flatnonzero(extra_cells), "right") - 1] = True
    kept = np.ones(len(widths), bool)
    for index in np.flatnonzero(irregular).tolist():
        row = rows.row(index)
        if is_empty(row):
            kept[index] = len(row) > 1
        elif not long_enough[index] and is_rule("".join(row)):
            kept[index] = False
        elif not long_enough[index] or not set(filled(row)) <= set(positions):
            raise _row_error(row, int(rows.lines[index]), layout)
    cells = Spans(data, *np.zeros((2, len(widths), n_columns), np.intc))
    cells.starts[long_enough] = starts[in_table]
    cells.ends[long_enough] = ends[in_table]
    grid = CellGrid(cells, rows.lines, rows.progress)
    return grid if kept.all() else grid.take(kept)


def _row_error(row: Row, line: int, layout: TableLayout) -> GaintreeError:
    """The error for a row whose cells do not fit the table's columns."""
    width, unit = layout.positions[-1] + 1, layout.unit
    place = f"{unit.capitalize()} {line} of {layout.label}"
    skip = f"leave the {unit} out with --skip-lines {line} (skip_lines=[{line}] in Python)"
    n_cells = max(filled(row)[-1] + 1, min(len(row), width))
    if n_cells == width or unit == "row":
        extra = min(set(filled(row)) - set(layout.positions))
        return GaintreeError(
            f"{place} has {row[extra][:40]!r} in column {extra + 1}, which has no name. "
            f"Name the column, clear the cell, or {skip}.",
            cures=[skip_line_cure(line, unit)],
        )
    cure = "Quote a cell that holds the separator" if n_cells > width else "Add the missing cells"
    return GaintreeError(
        f"{place} has {format_count(n_cells, 'cell')}, "
        f"but the table has {format_count(width, 'column')}. "
        f"{cure}, or {skip}. If the file was split in the wrong places, give --separator.",
        cures=[skip_line_cure(line, unit)],
    )


def _end_of_cells(grid: CellGrid) -> int:
    """The number of rows up to the last that is not all blanks."""
    n_rows = len(grid.lines)
    if not n_rows or not is_empty(grid.row(n_rows - 1)):
        return n_rows
    typed_in = np.flatnonzero((grid.cells.ends > grid.cells.starts).any(axis=1)).tolist()
    return next((row + 1 for row in reversed(typed_in) if not is_empty(grid.row(row))), 0)


class DataRows:
    """The data rows of a table: all but repeated headers, totals and a row of units.

    In prediction, a row whose words the model knows is data, whatever else it may be, and so are
    rows of blanks at the end.
    """

    def __init__(self, layout: TableLayout, file: InputFile) -> None:
        self._layout, self._file = layout, file
        self._header = list(map(normalized, layout.header))
        columns = file.schema.columns if file.schema else ()
        self._model_columns = {folded(name): each for name, each in inputs_of(columns).items()}

    def data(self, blocks: Callable[[], Iterable[RaggedRows]]) -> Iterator[CellGrid]:
        """One pass over the data rows. Each call of `blocks` starts the file again."""
        totals = TotalsFinder(as_grid(rows, self._layout) for rows in blocks())
        left_out: dict[str, list[int]] = {}
        held: list[CellGrid] = []  # rows of blanks; in training they are data only if data follows
        last_line = 0
        parsers = [ColumnParser() for _ in self._layout.names[:LABEL_COLUMNS]]
        for rows in blocks():
            grid = as_grid(rows, self._layout)
            if self._file.skipped and len(self._layout.names) == 1:  # they were made empty lines
                grid = grid.take(~np.isin(grid.lines, self._file.skipped))
            leading = [parser.parse(grid.column(at)) for at, parser in enumerate(parsers)]
            headers = self._repeated_headers(grid, leading)
            sums = [at for at in totals.among(grid, leading) if not any(self._known(grid, at))]
            is_start = not last_line and 0 not in headers
            units = [0] if is_start and self._starts_with_units(grid) else []
            proven = {"names or units": units, "a repeated header": headers, "a total": sums}
            for what, some in proven.items():
                left_out.setdefault(what, []).extend(grid.lines[some].tolist())
            if dropped := units + headers + sums:
                grid = grid.take(np.delete(np.arange(len(grid.lines)), dropped))
            keeps_blank_end = self._file.schema or len(self._layout.names) == 1
            end = len(grid.lines) if keeps_blank_end else _end_of_cells(grid)
            if end:
                yield from held
                yield grid.take(slice(end))
                held, last_line = [], grid.lines[end - 1]
            blank = grid.take(slice(end, None))
            if len(blank.lines):
                nothing = np.broadcast_to(np.intc(0), blank.cells.starts.shape)  # in no memory
                held.append(replace(blank, cells=Spans(np.zeros(1, np.uint8), nothing, nothing)))
        self._note_left_out(left_out)
        if not last_line:
            yield grid.take(slice(0))
        elif last_line == totals.unproven_line:
            self._file.note(
                f"{self._layout.unit.capitalize()} {last_line} is labelled as a total, but does "
                f"not hold the sums of the rows above, so it was read as data. {SKIP_LINES} "
                "leaves it out."
            )

    def _note_left_out(self, left_out: dict[str, list[int]]) -> None:
        for what, lines in left_out.items():
            if not lines:
                continue
            unit = self._layout.unit.capitalize() + ("s" if len(lines) > 1 else "")
            shown = ", ".join(map(str, lines[:MOST_NAMED_LINES]))
            if len(lines) > MOST_NAMED_LINES:
                shown += f" and {len(lines) - MOST_NAMED_LINES:,} more"
            self._file.note(Notice(f"{unit} {shown} held {what}: left out.", warns=True))

    def _known(self, grid: CellGrid, row: int) -> list[bool]:
        """Looks up a row's words in the model for which the file is read.

        Returns:
            For each word in a column that the tree uses, whether the model knows it.
        """
        known = []
        for name, cell in zip(self._layout.names, grid.row(row), strict=True):
            column = self._model_columns.get(folded(name))
            # A model keeps no categories of a column that it does not use.
            if (
                column
                and (column.numeric or column.categories)
                and text_type(cell) is TextType.WORD
            ):
                known.append(CellReader(column).knows(cell))
        return known

    def _starts_with_units(self, grid: CellGrid) -> bool:
        """Whether the first row has a word in every number column, and no value of later rows."""
        if len(grid.lines) < 2 or len(self._layout.names) < 2 or self._file.options.header is False:
            return False
        first, below = grid.row(0), grid.take(slice(1, None))
        types = set(map(text_type, first))
        if TextType.NUMBER in types or TextType.DATE in types or TextType.WORD not in types:
            return False
        has_number_column = False
        for index, cell in enumerate(first):
            texts = as_texts(below.column(index)).texts
            others = (each for each in map(text_type, texts) if each > TextType.MISSING)
            if next(others, None) is TextType.NUMBER and all(
                each is TextType.NUMBER for each in others
            ):
                has_number_column = True
                if text_type(cell) is not TextType.WORD:
                    return False
            elif cell.strip() and folded(cell) in map(folded, texts):
                return False
        return has_number_column and not any(self._known(grid, 0))

    def _repeated_headers(self, grid: CellGrid, leading: list[TextColumn]) -> list[int]:
        """The rows that repeat the header. `leading` are the grid's first few columns."""
        header = self._header
        # Only a row that has one of the names under the first word of the header can be one.
        at = next((at for at, name in enumerate(header) if text_type(name) is TextType.WORD), None)
        if at is None:
            return []
        column = leading[at] if at < len(leading) else as_texts(grid.column(at))
        names = {*header, *self._layout.header, f"\ufeff{header[at]}"}
        if names.isdisjoint(column.texts):
            return []
        is_name = np.array([text in names for text in column.texts])
        rows = np.flatnonzero(column.by_row(is_name, False))
        lengths = (grid.cells.ends[rows] - grid.cells.starts[rows]).sum(axis=1)
        repeats = []
        for row in rows[lengths >= len("".join(header))].tolist():
            cells = list(map(normalized, grid.row(row)))
            if cells == header:
                known = self._known(grid, row)
                if not (known and all(known)):
                    repeats.append(row)
            elif sorted(cells) == sorted(header) and len(cells) > 2:
                raise GaintreeError(
                    f"{self._layout.unit.capitalize()} {grid.lines[row]} of {self._layout.label} "
                    "repeats the header in another order. Put the columns below it in the order "
                    f"of the rest, or leave those rows out with {SKIP_LINES}."
                )
        return repeats
