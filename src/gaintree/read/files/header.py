"""Finds the table among a file's first rows: past any title, with its header and used columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from gaintree.cells.spellings import folded, trimmed
from gaintree.errors import GaintreeError, Notice
from gaintree.read.containers.base import made_up_names
from gaintree.read.files.base import checked_names, refuse_width
from gaintree.read.files.formulas import unguard
from gaintree.read.files.grid import RaggedRows, Row
from gaintree.read.files.likeness import Likeness
from gaintree.read.files.separators import is_rule, usual_width
from gaintree.read.files.storage import Input

MOST_TITLE_ROWS = 50
SAMPLE_ROWS = 200
SAMPLE_CELLS = 10_000


@dataclass(frozen=True)
class TableLayout:
    names: list[str]
    positions: list[int]  # of the table's columns among a row's cells
    start: int  # the first line after the header
    label: str
    unit: str = "line"
    header: Row = ()  # the table's cells of it, as typed


def filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell and not cell.isspace()]


def is_empty(row: Row) -> bool:
    return not "".join(row).strip()


def _is_comment(row: Row) -> bool:
    return row[0].lstrip().startswith(("#", "//"))


def _is_prose(row: Row) -> bool:
    """Whether a space follows each separator, as in a sentence."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


class Head:
    """The first rows of a file that are not empty. `quoted` is whether it starts with a quote."""

    def __init__(
        self, rows: RaggedRows, file: Input, unit: str, separator: str = "", quoted: bool = False
    ) -> None:
        self._all, self._file, self._unit = rows, file, unit
        every = ((int(line), rows.row(index)) for index, line in enumerate(rows.lines))
        usual_cells = int(rows.firsts[-1]) // (len(rows.lines) + 1) + 1
        most = MOST_TITLE_ROWS + min(SAMPLE_ROWS, 10 + SAMPLE_CELLS // usual_cells)
        sample = dict(islice((each for each in every if not is_empty(each[1])), most))
        self._width = usual_width(list(sample.values()))
        self._drawn = {
            line
            for line, row in sample.items()
            if is_rule("".join(row)) and (separator in "| " or len(row) != self._width)
            and all(len(cell.strip()) != 1 for cell in row)
        }  # fmt: skip
        self._lines = [line for line in sample if line not in self._drawn]
        self._rows = [sample[line] for line in self._lines]
        if not self._rows:
            raise GaintreeError(f"There is no table in {file.label}: it is empty.")
        longest = max(self._rows, key=len)
        refuse_width(len(longest) - (not longest[-1]), file.label)
        self._has_row_names = self._is_from_r(quoted)
        regular = [row for row in self._rows if len(row) == self._width][: most - MOST_TITLE_ROWS]
        fill = Counter(place for row in regular for place in filled(row))
        self._usual = {place for place, count in fill.items() if 2 * count >= len(regular)}

    def _is_from_r(self, quoted: bool) -> bool:
        """R's `write.table` gives each row a name, and the header no cell for it."""
        header, *rows = self._rows
        names = [row[0] for row in rows if len(row) == len(header) + 1]
        counted = len(names) > 2 and names == [str(at + 1) for at in range(len(rows))]
        named = len(set(names)) == len(rows) and any(row[-1] for row in rows)
        return named and (any if len(header) > 1 else all)([counted, quoted])

    def layout(self) -> TableLayout:
        header, columns, schema = self._file.options.header, self._file.columns, self._file.schema
        if self._has_row_names and header is not False:
            self._rows[0].insert(0, "")
        titles = range(min(MOST_TITLE_ROWS, len(self._rows)))
        top = next((index for index in titles if not self._may_be_title(index)), 0)
        own = [folded(cell) for cell in self._rows[top] if cell.strip()]
        if header is None and columns is not None and own == [folded(str(c)) for c in columns]:
            header = True
        if header is False or (header is None and columns is not None):
            return self._without_header(top)
        known = {folded(name) for name in schema.inputs} if schema else set()
        if 2 * len(known.intersection(own)) < len(own):
            top = self._header_near(top, insist=bool(header))
        self._note_titles(top, least=2)
        positions = self._positions(top)
        row, start = self._rows[top], self._lines[top] + 1
        cells = [row[place] if place < len(row) else "" for place in positions]
        own = [trimmed(unguard(cell)) or f"Unnamed: {index}" for index, cell in enumerate(cells)]
        names = checked_names(own, self._file)
        start += start in self._drawn
        return TableLayout(names, positions, start, self._file.label, self._unit, cells)

    def _without_header(self, top: int) -> TableLayout:
        """Only a line of one cell, or a comment, is then a title."""
        titles = (len(row) == 1 or _is_comment(row) for row in self._rows[:top])
        top = [*titles, False].index(False)
        self._note_titles(top, least=1)
        if (
            self._file.options.header is None
            and (like := self._like(top)).is_header
            and not like.words
        ):
            self._file.note(
                f"{self._place(top)} was read as data. If it is a header, give --header "
                "(header=True in Python)."
            )
        positions = self._positions(top, keep_empty=True)
        names = checked_names(made_up_names(len(positions)), self._file)
        # With no header to mark the start, a first row of blanks may be a row that wants an answer.
        is_due = self._file.schema and self._unit == "line" and not (top or self._drawn)
        start = 1 if is_due else self._lines[top]
        return TableLayout(names, positions, start, self._file.label, self._unit)

    def _place(self, index: int) -> str:
        return f"{self._unit.capitalize()} {self._lines[index]}"

    def _like(self, index: int) -> Likeness:
        below = self._rows[index + 1 : index + 1 + SAMPLE_ROWS]
        return Likeness(self._rows[index], [row for row in below if len(row) >= self._width - 1])

    def _may_be_title(self, index: int) -> bool:
        row, below = self._rows[index], self._rows[index + 1 : index + 3]
        places = filled(row)
        if _is_prose(row) and not any(map(_is_prose, below)):
            return True
        # `# Name,city` is a header, unless the next row is plainly one.
        is_comment = row[0].startswith("# ") or (self._width == 1 and _is_comment(row))
        if is_comment and below:
            fits = len(row) == self._width > 1 and not _is_comment(below[0])
            if not fits or ((like := self._like(index + 1)).words and not like.is_data):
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

    def _header_near(self, top: int, insist: bool) -> int:
        """A row that passed for a title is the header after all, if the next one is none."""
        like, above = self._like(top), self._rows[top - 1]
        # Among words alone, only the user can tell a header that lacks one name from a title.
        lacks_one = len(above) == self._width and len(self._usual - {*filled(above)}) == 1
        if top and (not like.is_header or (insist and lacks_one and not like.words)):
            is_data = like.is_data and not insist
            apart = self._lines[top] - self._lines[top - 1] > 1 or _is_comment(above)
            cells = len(filled(above))
            if cells > 1 and (is_data or not apart) and 2 * cells >= len(self._usual) - is_data:
                top -= 1
                while top and len(self._rows[top - 1]) == len(above) != self._width:
                    top -= 1
                return top
        if like.is_data and not insist:
            shown = ", ".join(cell.strip()[:20] for cell in self._rows[top][:4])
            raise GaintreeError(
                f"{self._place(top)} of {self._file.label} looks like data ({shown}), not a "
                "header. If it is data, give --no-header, or name the columns with --columns; if "
                "not, give --header (header=False, columns= or header=True in Python)."
            )
        return top

    def _note_titles(self, top: int, least: int) -> None:
        """A title or comment goes without saying; a row of `least` cells might have mattered."""
        if any(len(filled(row)) >= least and not _is_comment(row) for row in self._rows[:top]):
            text = f"The table starts at {self._place(top).lower()}; what is above was left out."
            self._file.note(Notice(text, warns=True))

    def _positions(self, top: int, keep_empty: bool = False) -> list[int]:
        """Columns with neither a name nor a cell are no part of the table."""
        row, rows = self._rows[top], self._all.from_line(self._lines[top] + 1)
        used = set(filled(row))
        used.update(at for at in set(range(len(row))) - used if not is_empty(rows.column(at)))
        named = len(self._file.columns or ())
        if named != len(used) and max(used) < named <= len(row):
            return list(range(named))
        # Where names go by position, a column that is blank here must not shift the others.
        return list(range(max(used) + 1)) if keep_empty and not named else sorted(used)
