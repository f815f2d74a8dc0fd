"""Finds the table among a file's first rows: past any title, with its header and used columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gaintree.cells.spellings import folded, trimmed
from gaintree.errors import GaintreeError
from gaintree.read.files.base import checked_names, refuse_width
from gaintree.read.files.formulas import unguard
from gaintree.read.files.likeness import Likeness, Row, compare
from gaintree.read.files.separators import is_rule, usual_width

MOST_TITLE_ROWS = 50
MOST_DETAILS = 8
MOST_EXTRA_HEADERS = 3
SAMPLE_ROWS = 200

_UNIT = re.compile(r"\(.*\)|\[.*\]|-+|units?|text|string|category|categorical")


@dataclass(frozen=True)
class TableLayout:
    names: list[str]
    positions: list[int]  # of the table's columns among a row's cells
    start: int  # the index of the first row after the header
    header: list[str]  # the table's cells of it, as typed; none if there is no header


def filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell and not cell.isspace()]


def is_empty(row: Row) -> bool:
    return not "".join(row).strip()


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].lstrip().startswith(("#", "//", "```"))


def _is_prose(row: Row) -> bool:
    """Whether a space follows each separator, as in a sentence."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


class Head:
    """The first rows of a file that are not empty."""

    def __init__(self, rows: list[list[str]], lines: Sequence[int], label: str, unit: str) -> None:
        self._all, self._lines, self._label, self._unit = rows, lines, label, unit
        self._indices = [index for index, row in enumerate(rows) if not is_empty(row)]
        self._indices[:MOST_TITLE_ROWS] = [
            index for index in self._indices[:MOST_TITLE_ROWS] if not self._is_drawn(index)
        ]
        self._rows = [rows[index] for index in self._indices]
        if not self._rows:
            raise GaintreeError(f"There is no table in {label}: it is empty.")
        sample = self._rows[: MOST_TITLE_ROWS + SAMPLE_ROWS]
        self._width = usual_width(sample)
        longest = max(sample, key=len)
        refuse_width(len(longest) - (not longest[-1]), label)
        regular = [row for row in sample if len(row) == self._width]
        fill = Counter(place for row in regular for place in filled(row))
        self._usual = {place for place, count in fill.items() if 2 * count >= len(regular)}

    def _is_drawn(self, index: int) -> bool:
        row = self._all[index]
        return all(is_rule(cell) for cell in row if cell.strip()) and len(row[0]) != 1

    def layout(self, columns: Sequence[str] | None, notices: list[str]) -> TableLayout:
        top = self._top()
        if columns is None:
            top = self._header_near(top)
        elif not self._is_named_row(top, columns):
            while top and len(self._rows[top - 1]) == self._width and self._like(top - 1).fits:
                top -= 1
            self._note_titles(top, notices, least=1)
            positions = self._positions(top, len(columns))
            names = checked_names([""] * len(positions), columns, self._label)
            return TableLayout(names, positions, self._indices[top], [])
        self._note_titles(top, notices, least=2)
        positions = self._positions(top, None if columns is None else len(columns))
        row = self._rows[top]
        header = [row[place] if place < len(row) else "" for place in positions]
        own = [trimmed(unguard(cell)) or f"Unnamed: {index}" for index, cell in enumerate(header)]
        names = checked_names(own, columns, self._label)
        if list(map(folded, names)) != list(map(folded, own)):
            notices.append(f"{self._place(top)} is a header; the names given were used instead.")
        start = top + 1
        while start <= top + MOST_EXTRA_HEADERS and self._is_extra_header(start, top):
            notices.append(f"{self._place(start)} holds units or a second header: left out.")
            start += 1
        first = self._indices[start] if start < len(self._rows) else len(self._all)
        return TableLayout(names, positions, first, header)

    def _place(self, index: int) -> str:
        return f"{self._unit.capitalize()} {self._lines[self._indices[index]]}"

    def _like(self, index: int) -> Likeness:
        below = self._rows[index + 1 : index + 1 + SAMPLE_ROWS]
        return compare(self._rows[index], [row for row in below if len(row) >= self._width - 1])

    def _top(self) -> int:
        """The first row that spans the table."""
        titles = range(min(MOST_TITLE_ROWS, len(self._rows)))
        top = next((index for index in titles if not self._may_be_title(index)), 0)
        return next(filter(self._starts_afresh, titles[top + 1 : top + MOST_DETAILS]), top)

    def _starts_afresh(self, index: int) -> bool:
        """Whether a header follows an empty row, under details that are as wide as the table."""
        row, indices = self._rows[index], self._indices[index - 1 : index + 2]
        if len(indices) < 3 or indices[1] - indices[0] == 1 or indices[2] - indices[1] > 1:
            return False
        if self._may_be_title(index) or any(_UNIT.fullmatch(folded(cell)) for cell in row):
            return False
        likeness = self._like(index)
        is_names = bool(likeness.words) and not (likeness.numbers or likeness.recurring)
        return (
            is_names
            and self._width > 1
            and not self._like(index - 1).fits
            and row not in self._rows[:index]
        )

    def _may_be_title(self, index: int) -> bool:
        row = self._rows[index]
        places = filled(row)
        if row[0].startswith("# ") or (self._width == 1 and is_comment(row)):
            return True
        if _is_prose(row) and not any(map(_is_prose, self._rows[index + 1 : index + 3])):
            return True
        if len(self._usual) < 2:
            return len(row) < self._width
        # An index column has no name.
        lacking = self._usual.difference(places, [min(self._usual)])
        return (
            max(self._usual) in lacking
            or 2 * len(lacking) >= len(self._usual) > 2
            or places[-1] >= self._width
            or (len(self._usual) == 2 and row[places[0]].rstrip().endswith(":"))
        )

    def _header_near(self, top: int) -> int:
        """A row that passed for a title is the header after all, if the next one is none."""
        likeness = self._like(top)
        is_data = likeness.is_data or self._is_common(top, likeness)
        if top and (is_data or not likeness.is_header):
            above = self._rows[top - 1]
            apart = self._indices[top] - self._indices[top - 1] > 1 or is_comment(above)
            cells = len(filled(above))
            if cells > 1 and (is_data or not apart) and 2 * cells >= len(self._usual) - is_data:
                top -= 1
                while top and len(self._rows[top - 1]) == len(above) != self._width:
                    top -= 1
                return top
        if is_data:
            shown = ", ".join(cell.strip()[:20] for cell in self._rows[top][:4])
            raise GaintreeError(
                f"{self._place(top)} of {self._label} looks like data ({shown}), not a header. "
                "Add a header row, or name the columns with --columns (columns= in Python)."
            )
        return top

    def _is_common(self, index: int, likeness: Likeness) -> bool:
        """Whether a row of words recurs too often to be a repeated header."""
        below = self._rows[index + 1 : index + 1 + SAMPLE_ROWS]
        repeats = below.count(self._rows[index])
        return not likeness.words and repeats >= max(2, len(below) / 4)

    def _is_named_row(self, index: int, columns: Sequence[str]) -> bool:
        row, likeness = self._rows[index], self._like(index)
        if [folded(row[place]) for place in filled(row)] == [folded(str(each)) for each in columns]:
            return True
        if likeness.recurring or likeness.numbers:
            return False
        return len(likeness.words) + likeness.odd > 1

    def _note_titles(self, top: int, notices: list[str], least: int) -> None:
        """A title or comment goes without saying; a row of `least` cells might have mattered."""
        if any(len(filled(row)) >= least and not is_comment(row) for row in self._rows[:top]):
            notices.append(
                f"The table starts at {self._place(top).lower()}; what is above was left out."
            )

    def _positions(self, top: int, named: int | None) -> list[int]:
        """Columns with neither a name nor a cell are no part of the table."""
        width = len(self._rows[top])
        used = set(filled(self._rows[top]))
        rows = [row for row in self._rows[top:] if len(row) > 1]
        for place in set(range(width)) - used:
            if any(place < len(row) and row[place].strip() for row in rows):
                used.add(place)
        if named is not None and named != len(used) and max(used) < named <= width:
            return list(range(named))
        return sorted(used)

    def _is_extra_header(self, index: int, top: int) -> bool:
        if index + 1 >= len(self._rows) or self._rows[index] == self._rows[top]:
            return False
        cells = [folded(cell) for cell in self._rows[index] if cell.strip()]
        likeness = self._like(index)
        if likeness.numbers or likeness.recurring:
            return False
        if all(map(_UNIT.fullmatch, cells)):
            return True
        plain = [word for word in likeness.new if not _UNIT.fullmatch(word)]
        if likeness.words:
            return self._width > 1 and (len(likeness.words) > 1 or not plain or likeness.odd > 0)
        enough = 2 if len(set(cells)) < len(cells) - 1 else 3  # units repeat
        return len(likeness.new) == len(cells) and likeness.odd >= max(enough, len(cells) / 2)
