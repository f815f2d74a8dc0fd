"""A sheet of a workbook: xlsx, xlsb, xls or ods."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gaintree.cells.durations import parse_duration
from gaintree.cells.frame import Hints
from gaintree.cells.text_column import TextColumn
from gaintree.cells.values import category_of, duration_at, plain
from gaintree.errors import Cure, GaintreeError, suggestion
from gaintree.read.files.column_parser import ColumnParser, with_stored_numbers
from gaintree.read.files.data_rows import DataRows
from gaintree.read.files.grid import CellGrid, RaggedRows
from gaintree.read.files.header import TableFinder
from gaintree.read.files.hidden_columns import hidden_in_xls
from gaintree.read.files.source import TextSource
from gaintree.read.files.storage import InputFile
from gaintree.read.files.workbook_archive import WorkbookArchive, not_a_workbook, refuse_extent

MOST_NAMED_SHEETS = 12
_ODS_DURATION = re.compile(r"PT\d+H\d\dM[\d.]+S")  # which calamine leaves as text from 24 hours up


class WorkbookSheet(TextSource):
    """The cells of one sheet of a workbook, which is read whole."""

    unit = "row"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        cells, merged, hidden, self.hints = _read_sheet(file)
        try:
            self._find_table(cells, merged, hidden)
        except GaintreeError as error:
            raise self.hints.elsewhere(str(error), error.cures) from None

    def _find_table(self, cells: list[list[Any]], merged: list[Any], hidden: list[range]) -> None:
        file = self.file
        _restore_durations(cells)
        file.refuse_skipping_past(file.skipped, len(cells), self.unit)
        lines = sorted({*range(1, len(cells) + 1)} - {*file.skipped})
        rows = RaggedRows.of([list(map(_text, cells[line - 1])) for line in lines], lines)
        layout = TableFinder(rows, file, self.unit).layout()
        # A cell merged downwards shows its value beside each of those rows.
        for (top, left), (bottom, right) in merged:
            if left == right < len(cells[0]) and top + 1 >= layout.start:
                for row in cells[top + 1 : bottom + 1]:
                    row[left] = cells[top][left]
        if merged:
            rows = RaggedRows.of([list(map(_text, cells[line - 1])) for line in lines], lines)
        (self._grid,) = DataRows(layout, file).data(lambda: [rows])
        self._cells, self._positions = cells, layout.positions
        self.names, self.estimated_rows = layout.names, len(self._grid.lines)
        named = zip(self.names, layout.positions, strict=True)
        hidden_names = tuple(name for name, at in named if any(at in run for run in hidden))
        self.kinds = layout.kinds
        self.hints = replace(
            layout.hints, never_target=hidden_names, other_sheets=self.hints.other_sheets
        )
        if hidden_names:
            file.note(
                f"Hidden columns were read too: {', '.join(map(repr, hidden_names[:8]))}. "
                "To leave them out, name them in `ignore`."
            )

    def grids(self) -> Iterator[CellGrid]:
        yield self._grid

    def column(self, grid: CellGrid, index: int, parser: ColumnParser) -> TextColumn:
        cells = self._own_cells(index)
        numbers = np.array([each if type(each) in (int, float) else None for each in cells], float)
        return with_stored_numbers(numbers, grid.column(index))

    def stored_type(self, index: int) -> str | None:
        types = {type(cell) for cell in self._own_cells(index) if cell != ""}
        return "BOOLEAN" if types == {bool} else "VARCHAR" if types == {str} else None

    def _own_cells(self, index: int) -> Iterator[Any]:
        place = self._positions[index]
        return (self._cells[line - 1][place] for line in self._grid.lines.tolist())


def sheet_names(file: InputFile) -> list[str]:
    """The names of a workbook's sheets, but for any that are hidden."""
    with _opened(file) as (_, _, book):
        return _sheets_of(book)[1]


@contextmanager
def _opened(file: InputFile) -> Iterator[tuple[bytes, WorkbookArchive | None, CalamineWorkbook]]:
    """A workbook's bytes, any archive that they are, and its sheets. Damage gets a clear error."""
    with file.reading():
        content = file.path.read_bytes()
    try:
        archive = WorkbookArchive(content, file.label) if content.startswith(b"PK") else None
        yield content, archive, CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise GaintreeError(f"{file.label} has a password. Save it without one.") from error
    except (GaintreeError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine may panic on a damaged file, and that is no Exception
        raise not_a_workbook(file.label) from error


def _sheets_of(book: CalamineWorkbook) -> tuple[list[str], list[str]]:
    """The names of all the sheets of cells, and of those that are not hidden."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    return [each.name for each in sheets], shown


def _read_sheet(file: InputFile) -> tuple[list[list[Any]], list[Any], list[range], Hints]:
    """Reads the chosen sheet, and makes the file's label name it.

    Returns:
        The rows of cells, the merged ranges, the ranges of hidden columns, and hints that name the
        other sheets.
    """
    wanted = file.options.sheet
    with _opened(file) as (content, archive, book):
        names, shown = _sheets_of(book)
        name = _choose(names, shown, wanted, file.label)
        if archive:
            hidden = archive.inspect(name, file.notices)
        else:
            hidden = hidden_in_xls(content, book.sheet_names.index(name))
        mergeable = archive is None or archive.is_xlsx
        sheet = book.get_sheet_by_name(name, load_merged_cells=mergeable)
        refuse_extent(sheet.total_height + 1, sheet.total_width + 1, file.label)
        cells = sheet.to_python(skip_empty_area=False)
    hints = Hints(other_sheets=shown[1 : 1 + MOST_NAMED_SHEETS] if wanted is None else ())
    if hints.other_sheets:
        if len(cells) < 2 or len(cells[0]) < 2:
            raise hints.elsewhere(f"There is no table in sheet {name!r} of {file.label}.")
        others = ", ".join(map(repr, hints.other_sheets))
        file.note(
            f"Read the first sheet, {name!r}. --sheet (sheet= in Python) picks another: {others}."
        )
    file.label = f"sheet {name!r} of {file.label}"
    return cells, (mergeable and sheet.merged_cell_ranges) or [], hidden, hints


def _restore_durations(cells: list[list[Any]]) -> None:
    """Makes durations of the cells of 24 hours or more that are shown under a format like `h:mm`.

    calamine gives them as dates early in 1900. They are durations if the column has no other date.
    """
    for place, column in enumerate(zip(*cells, strict=True)):
        types = set(map(type, column))
        if types.isdisjoint((dt.date, dt.datetime)):
            continue
        dated = {row: cell for row, cell in enumerate(column) if isinstance(cell, dt.date)}
        last_year = 1904 if dt.time in types else 1900
        if all(1900 <= cell.year <= last_year for cell in dated.values()):
            for row, cell in dated.items():
                cells[row][place] = _since_day_zero(plain(cell))


def _since_day_zero(moment: Any) -> dt.timedelta:
    """The duration that a spreadsheet shows as this date. Its 1900 has a 29 February."""
    if moment.year == 1904:  # as a Macintosh counted
        return moment - dt.datetime(1904, 1, 1)
    return moment - dt.datetime(1899, 12, 31 if moment < dt.datetime(1900, 3, 1) else 30)


def _choose(names: list[str], shown: list[str], wanted: str | int | None, label: str) -> str:
    """The name of the sheet that is `wanted` by name or by number, or else the first shown."""
    if not shown:
        raise not_a_workbook(label)
    if wanted is None:
        return shown[0]
    if isinstance(wanted, str):
        for name in [*(each for each in names if each == wanted), *names]:
            if name.strip().casefold() == wanted.strip().casefold():
                return name
    if str(wanted) in map(str, range(1, len(shown) + 1)):
        return shown[int(wanted) - 1]
    raise GaintreeError(
        f"There is no sheet {wanted!r} in {label}; a number counts from 1. "
        f"{suggestion(wanted, names)}",
        cures=[Cure(f"Read the sheet {name}", {"sheet": name}) for name in shown],
    )


def _text(cell: Any) -> str:
    """A cell's text, as a spreadsheet would write it in a CSV."""
    if isinstance(cell, str):
        if cell[:2] == "PT" and _ODS_DURATION.fullmatch(cell):
            return _text(duration_at(parse_duration(cell) or 0))
        return cell.replace("\r\n", "\n").replace("\0", "")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, dt.timedelta):
        return str(category_of(cell))
    return str(cell).removesuffix(" 00:00:00" if isinstance(cell, dt.datetime) else ".0")
