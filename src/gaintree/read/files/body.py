"""Sorts the rows under the header into data, and what is not: totals, notes, repeated headers."""

import re
from collections.abc import Sequence

import numpy as np

from gaintree.cells.readings import Sort, sort_of
from gaintree.cells.spellings import folded
from gaintree.errors import GaintreeError
from gaintree.read.files.base import add_notice
from gaintree.read.files.blocks import Block, TextColumn
from gaintree.read.files.header import TableLayout, filled, is_comment, is_empty
from gaintree.read.files.separators import is_rule
from gaintree.read.files.totals import Totals
from gaintree.support.arrays import Ints

MOST_NOTES = 20  # under the table
MOST_NAMED_LINES = 5

_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


class Body:
    """One pass over a table's rows."""

    def __init__(self, layout: TableLayout, label: str, unit: str, notices: list[str]) -> None:
        self._layout, self._label, self._unit, self._notices = layout, label, unit, notices
        self._header = list(map(folded, layout.header))
        self._left_out: dict[str, list[int]] = {}

    def regular(self, rows: list[list[str]], lines: Sequence[int], is_last: bool) -> list[int]:
        """The indices of the rows that fit the table. Any other is empty, a note, or an error."""
        positions = self._layout.positions
        width = positions[-1] + 1
        gaps = sorted(set(range(width)) - set(positions))
        end = self._end_of_table(rows, lines) if is_last else len(rows)
        kept = []
        for index in range(end):
            row = rows[index]
            fits = len(row) == width or (len(row) > width and is_empty(row[width:]))
            if fits and not (gaps and any(row[gap].strip() for gap in gaps)):
                kept.append(index)
            elif is_comment(row) and (len(filled(row)) == 1 or row[0].startswith("# ")):
                self._leave_out("a comment", [lines[index]])
            elif not is_empty(row) and not is_rule("".join(row)):
                raise self._misfit(row, lines[index], gaps)
        return kept

    def _end_of_table(self, rows: list[list[str]], lines: Sequence[int]) -> int:
        """Notes are lone cells of prose at the end, set off from the table by an empty row."""
        end = len(rows)
        if len(self._layout.positions) < 2:
            return end
        first = self._layout.positions[0]
        for index in range(len(rows) - 1, max(len(rows) - MOST_NOTES, 0), -1):
            row = rows[index]
            if is_empty(row):
                continue
            cell = row[filled(row)[0]].strip()
            lone = len(filled(row)) == 1 and filled(row)[0] <= first
            if not lone or " " not in cell or sort_of(cell) is not Sort.WORD:
                break
            if any(other[first : first + 1] == [cell] for other in rows[:index]):
                break
            if is_empty(rows[index - 1]) or _ROW_COUNT.fullmatch(cell) or ": " in cell:
                end = index
        notes = [lines[index] for index in range(end, len(rows)) if not is_empty(rows[index])]
        self._leave_out("a note under the table", notes)
        return end

    def _misfit(self, row: list[str], line: int, gaps: list[int]) -> GaintreeError:
        width = self._layout.positions[-1] + 1
        start = f"{self._unit.capitalize()} {line} of {self._label}"
        cells = max(filled(row)[-1] + 1, min(len(row), width))
        if cells == width or self._unit == "row":
            place = next(place for place in filled(row) if place in gaps or place >= width)
            return GaintreeError(
                f"{start} has {row[place][:40]!r} in column {place + 1}, which has no name. "
                "Name the column, or clear the cell."
            )
        cure = (
            "Put quotes around a cell that holds the separator, or remove the extra cells"
            if cells > width
            else "Add the missing cells, or remove the line"
        )
        return GaintreeError(
            f"{start} has {cells} cell{'s' * (cells > 1)}, but the table has {width} "
            f"column{'s' * (width > 1)}. {cure}. If the file was split in the wrong places, give "
            "--separator (separator= in Python)."
        )

    def tidy(self, block: Block, is_last: bool) -> Block:
        if len(block.columns) > 1:
            block = block.without(_empty_rows(block.columns))
        block = self._drop(block, self._repeated_headers(block), "a repeated header")
        totals = Totals(block)
        rows = totals.labelled()
        if is_last and not rows:
            rows = totals.unlabelled()
        return self._drop(block, rows, "a total")

    def finish(self) -> None:
        for what, lines in self._left_out.items():
            shown = ", ".join(map(str, lines[:MOST_NAMED_LINES]))
            if len(lines) > MOST_NAMED_LINES:
                shown += f" and {len(lines) - MOST_NAMED_LINES:,} more"
            start = f"{self._unit.capitalize()}{'s' * (len(lines) > 1)} {shown}"
            add_notice(self._notices, f"{start} held {what}: left out.")

    def _leave_out(self, what: str, lines: list[int]) -> None:
        if lines:
            self._left_out.setdefault(what, []).extend(lines)

    def _drop(self, block: Block, rows: list[int], what: str) -> Block:
        self._leave_out(what, block.lines[rows].tolist())
        return block.without(rows)

    def _repeated_headers(self, block: Block) -> list[int]:
        if not any(sort_of(name) is Sort.WORD for name in self._header):
            return []
        names = set(self._header)
        rows = np.arange(len(block.lines))
        named = [
            column
            for column, name in zip(block.columns, self._header, strict=True)
            if sort_of(name) is Sort.WORD
        ]
        for column in sorted(named, key=lambda column: len(column.texts))[:3]:
            if len(rows):
                rows = rows[_some(column, rows).where(lambda text: folded(text) in names)]
        repeats = []
        for row in rows.tolist():
            cells = list(map(folded, block.row(row)))
            if cells == self._header:
                repeats.append(row)
            elif sorted(cells) == sorted(self._header) and len(cells) > 2:
                raise GaintreeError(
                    f"{self._unit.capitalize()} {block.lines[row]} of {self._label} repeats the "
                    "header in another order. Put the columns below it in the order of the rest."
                )
        return repeats


def _some(column: TextColumn, rows: Ints) -> TextColumn:
    """Those rows, without the texts of the others if they are many more."""
    if len(column.texts) <= len(rows):
        return column.take(rows)
    codes = column.codes[rows].tolist()
    return TextColumn.of([column.texts[code] if code >= 0 else "" for code in codes])


def _empty_rows(columns: Sequence[TextColumn]) -> Ints:
    rows = np.arange(len(columns[0].codes))
    for column in sorted(columns, key=lambda column: len(column.texts)):
        if not len(rows):
            break
        if column.numbers is not None:
            rows = rows[np.isnan(column.numbers[rows])]
        rows = rows[~_some(column, rows).where(str.strip)]
    return rows
