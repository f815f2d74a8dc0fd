"""A sheet of a workbook: xlsx, xlsb, xls or ods."""

import datetime as dt
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gaintree.errors import GaintreeError, suggestion
from gaintree.read.files.body import Body
from gaintree.read.files.grid import Grid, RaggedRows
from gaintree.read.files.header import Head
from gaintree.read.files.source import TextSource
from gaintree.read.files.storage import Input
from gaintree.read.files.text_column import ColumnParser, TextColumn
from gaintree.read.files.workbook_archive import WorkbookArchive, not_a_workbook, refuse_extent


class Sheet(TextSource):
    unit = "row"

    def __init__(self, file: Input) -> None:
        super().__init__(file)
        cells, merged, hidden = _read_sheet(file)
        file.refuse_skipping_past(file.skipped, len(cells), self.unit)
        lines = sorted({*range(1, len(cells) + 1)} - {*file.skipped})
        rows = RaggedRows.of([list(map(_text, cells[line - 1])) for line in lines], lines)
        layout = Head(rows, file, self.unit).layout()
        # A cell merged downwards shows its value beside each of those rows.
        for (top, left), (bottom, right) in merged:
            if left == right < len(cells[0]) and top + 1 >= layout.start:
                for row in cells[top + 1 : bottom + 1]:
                    row[left] = cells[top][left]
        if merged:
            rows = RaggedRows.of([list(map(_text, cells[line - 1])) for line in lines], lines)
        (self._grid,) = Body(layout, file).data(lambda: [rows])
        self._cells, self._positions = cells, layout.positions
        self.names, self.estimated_rows = layout.names, len(self._grid.lines)
        named = zip(self.names, layout.positions, strict=True)
        self.never_target = tuple(name for name, at in named if any(at in run for run in hidden))
        if self.never_target:
            file.note(
                f"Hidden columns were read too: {', '.join(map(repr, self.never_target[:8]))}. "
                "To leave them out, name them in `ignore`."
            )

    def grids(self) -> Iterator[Grid]:
        yield self._grid

    def column(self, grid: Grid, index: int, parser: ColumnParser) -> TextColumn:
        cells = (self._cells[line - 1][self._positions[index]] for line in grid.lines.tolist())
        numbers = np.array([each if type(each) in (int, float) else None for each in cells], float)
        return TextColumn.beside_numbers(numbers, grid.column(index))


def _read_sheet(file: Input) -> tuple[list[list[Any]], list[Any], list[range]]:
    """Its cells, merged ranges and hidden columns. The file's label then names the sheet."""
    wanted = file.options.sheet
    with file.reading():
        content = file.path.read_bytes()
    try:
        archive = WorkbookArchive(content, file.label) if content.startswith(b"PK") else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        name = _choose([each.name for each in sheets], shown, wanted, file.label)
        hidden = archive.inspect(name, file.notices) if archive else []
        mergeable = archive is None or archive.is_xlsx
        sheet = book.get_sheet_by_name(name, load_merged_cells=mergeable)
        refuse_extent(sheet.total_height + 1, sheet.total_width + 1, file.label)
        cells = sheet.to_python(skip_empty_area=False)
    except PasswordError as error:
        raise GaintreeError(f"{file.label} has a password. Save it without one.") from error
    except (GaintreeError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine may panic on a damaged file, and that is no Exception
        raise not_a_workbook(file.label) from error
    if wanted is None and len(shown) > 1:
        others = f"{', '.join(map(repr, shown[1:6]))}{', ...' * (len(shown) > 6)}"
        cure = f"--sheet (sheet= in Python) picks another: {others}."
        if len(cells) < 2 or len(cells[0]) < 2:
            raise GaintreeError(f"The first sheet of {file.label}, {name!r}, has no table. {cure}")
        file.note(f"Read the first sheet, {name!r}. {cure}")
    file.label = f"sheet {name!r} of {file.label}"
    return cells, (mergeable and sheet.merged_cell_ranges) or [], hidden


def _choose(names: list[str], shown: list[str], wanted: str | int | None, label: str) -> str:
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
        f"{suggestion(wanted, names)}"
    )


def _text(cell: Any) -> str:
    """As a spreadsheet would write the cell in a CSV."""
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\0", "")
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00" if isinstance(cell, dt.datetime) else ".0")
