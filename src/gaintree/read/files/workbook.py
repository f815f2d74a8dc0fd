"""A sheet of an xlsx workbook."""

import datetime
import io
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from gaintree.errors import GaintreeError, suggestion
from gaintree.options import FileOptions
from gaintree.read.files.blocks import Block, TextColumn
from gaintree.read.files.body import Body
from gaintree.read.files.header import Head
from gaintree.read.files.source import TextSource
from gaintree.read.files.storage import Input
from gaintree.read.files.workbook_archive import inspect_workbook, not_a_workbook

Range = tuple[tuple[int, int], tuple[int, int]]


class Sheet(TextSource):
    unit = "row"
    native_numbers = True

    def __init__(self, file: Input, options: FileOptions, columns: Sequence[str] | None) -> None:
        self.notices, self.decimal = [], options.decimal
        cells, merged, label = _read_sheet(file, options.sheet, self.notices)
        rows = [list(map(_text, row)) for row in cells]
        lines = range(1, len(rows) + 1)
        layout = Head(rows, lines, label, self.unit).layout(columns, self.notices)
        body = Body(layout, label, self.unit, self.notices)
        start = layout.start
        for (top, left), (bottom, right) in merged:
            # A cell merged downwards shows its value beside each of those rows.
            if left == right < len(rows[0]) and top >= start:
                for row in range(top + 1, min(bottom + 1, len(rows))):
                    cells[row][left], rows[row][left] = cells[top][left], rows[top][left]
        kept = [start + index for index in body.regular(rows[start:], lines[start:], is_last=True)]
        table = [
            _column([cells[row][place] for row in kept], [rows[row][place] for row in kept])
            for place in layout.positions
        ]
        self._block = body.tidy(Block(table, np.array(kept, np.int64) + 1), is_last=True)
        body.finish()
        self.names, self.estimated_rows = layout.names, len(self._block.lines)

    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        yield self._block


def _read_sheet(
    file: Input, wanted: str | int | None, notices: list[str]
) -> tuple[list[list[Any]], list[Range], str]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with file.reading():
        content = io.BytesIO(file.path.read_bytes())
    try:
        notices += inspect_workbook(content, file.label)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        name = _choose([each.name for each in sheets], shown, wanted, file.label)
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        cells = sheet.to_python(skip_empty_area=False)
    except (GaintreeError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine may panic on a damaged file, and that is no Exception
        raise not_a_workbook(file.label) from error
    if wanted is None and len(shown) > 1:
        others = f"{', '.join(map(repr, shown[1:6]))}{', ...' * (len(shown) > 6)}"
        cure = f"--sheet (sheet= in Python) picks another: {others}."
        if len(cells) < 2 or len(cells[0]) < 2:
            raise GaintreeError(f"The first sheet of {file.label}, {name!r}, has no table. {cure}")
        notices.append(f"Read the first sheet, {name!r}. {cure}")
    return cells, sheet.merged_cell_ranges or [], f"sheet {name!r} of {file.label}"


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
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).removesuffix(".0")


def _column(cells: list[Any], texts: list[str]) -> TextColumn:
    numbers = np.array([cell if type(cell) in (int, float) else np.nan for cell in cells], float)
    if np.isnan(numbers).all():
        return TextColumn.of(texts)
    words = TextColumn.of(np.where(np.isnan(numbers), np.array(texts, object), "").tolist())
    return TextColumn(words.codes, words.texts, numbers)
