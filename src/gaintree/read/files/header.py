"""Finds the table among a file's first rows: its header, below any title, and its columns."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice

from gaintree.cells.frame import Hints
from gaintree.cells.spellings import folded, trimmed
from gaintree.errors import Cure, GaintreeError, Notice
from gaintree.read.containers.base import default_names
from gaintree.read.files import orange
from gaintree.read.files.base import checked_names, refuse_width
from gaintree.read.files.formulas import unguard
from gaintree.read.files.grid import RaggedRows, Row
from gaintree.read.files.row_comparison import RowComparison
from gaintree.read.files.separators import is_rule, usual_width
from gaintree.read.files.storage import InputFile
from gaintree.tree.column import Kind

MOST_TITLE_ROWS = 50
SAMPLE_ROWS = 200
SAMPLE_CELLS = 10_000


@dataclass(frozen=True)
class TableLayout:
    """Where a table is in its file."""

    names: list[str]
    positions: list[int]  # the place of each column among a row's cells
    start: int  # the first line after the header
    label: str  # what a message calls the file
    unit: str = "line"
    header: Row = ()  # each column's cell in the header, as typed
    kinds: dict[str, Kind] = field(default_factory=dict)  # those that the header declares
    hints: Hints = field(default_factory=Hints)


def filled(row: Row) -> list[int]:
    """The positions of a row's cells that are not blank."""
    return [place for place, cell in enumerate(row) if cell and not cell.isspace()]


def is_empty(row: Row) -> bool:
    return not "".join(row).strip()


def _is_comment(row: Row) -> bool:
    return row[0].lstrip().startswith(("#", "//"))


def _is_prose(row: Row) -> bool:
    """Whether a space follows each separator, as in a sentence."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


class TableFinder:
    """Finds the header and the columns among the first rows of a file that are not empty.

    A row is given by its index among those rows. `quoted` is whether the file starts with a quote.
    """

    def __init__(
        self,
        rows: RaggedRows,
        file: InputFile,
        unit: str,
        separator: str = "",
        quoted: bool = False,
    ) -> None:
        self._all, self._file, self._unit = rows, file, unit
        cells_a_row = int(rows.firsts[-1]) // (len(rows.lines) + 1) + 1
        n_sampled = min(SAMPLE_ROWS, 10 + SAMPLE_CELLS // cells_a_row)
        numbered = ((int(line), rows.row(index)) for index, line in enumerate(rows.lines))
        not_empty = ((line, row) for line, row in numbered if not is_empty(row))
        sample = dict(islice(not_empty, MOST_TITLE_ROWS + n_sampled))
        self._width = usual_width(list(sample.values()))
        self._rules = {line for line, row in sample.items() if self._is_rule(row, separator)}
        self._lines = [line for line in sample if line not in self._rules]
        self._rows = [sample[line] for line in self._lines]
        if not self._rows:
            raise GaintreeError(f"There is no table in {file.label}: it is empty.")
        longest = max(self._rows, key=len)
        refuse_width(len(longest) if longest[-1] else len(longest) - 1, file.label)
        self._has_row_names = self._is_from_r(quoted)
        regular = [row for row in self._rows if len(row) == self._width][:n_sampled]
        fills = Counter(place for row in regular for place in filled(row))
        # The places that at least half of the rows fill.
        self._usual = {place for place, count in fills.items() if 2 * count >= len(regular)}

    def _is_rule(self, row: Row, separator: str) -> bool:
        """Whether a row is a drawn line, such as `---|---`, and not cells that say `-` or `---`."""
        if not is_rule("".join(row)):
            return False
        could_be_cells = separator not in "| " and len(row) == self._width
        return not could_be_cells and not any(len(cell.strip()) == 1 for cell in row)

    def _is_from_r(self, quoted: bool) -> bool:
        """Whether each row starts with a name that has no header, as R's `write.table` has it."""
        header, *rows = self._rows
        names = [row[0] for row in rows if len(row) == len(header) + 1]
        if len(set(names)) < len(rows) or not any(row[-1] for row in rows):
            return False
        numbered = len(names) > 2 and names == [str(at + 1) for at in range(len(rows))]
        return (numbered or quoted) if len(header) > 1 else (numbered and quoted)

    def layout(self) -> TableLayout:
        has_header, given = self._file.options.header, self._file.columns
        if has_header is not False and (declared := self._with_orange_header()):
            return declared
        if self._has_row_names and has_header is not False:
            self._rows[0].insert(0, "")
        candidates = range(min(MOST_TITLE_ROWS, len(self._rows)))
        top = next((index for index in candidates if not self._may_be_title(index)), 0)
        words = [folded(cell) for cell in self._rows[top] if cell.strip()]
        if has_header is None and given is not None:
            has_header = words == [folded(str(name)) for name in given]
        if has_header is False:
            return self._without_header(top)
        # A row that is mostly the model's own names is the header, however it looks.
        schema = self._file.schema
        known = {folded(name) for name in schema.inputs} if schema else set()
        if 2 * len(known.intersection(words)) < len(words):
            self._refuse_column_numbers(top)
            top = self._header_near(top, insist=bool(has_header))
        return self._with_header(top)

    def _refuse_column_numbers(self, top: int) -> None:
        """Refuses a row that only numbers the columns, if the next is plainly their names."""
        cells = [cell.strip() for cell in self._rows[top] if cell.strip()]
        counts = ([str(first + at) for at in range(len(cells))] for first in (0, 1))
        if self._file.options.header or len(cells) < 2 or cells not in counts:
            return
        if top + 2 < len(self._rows) and self._compare_row(top + 1).is_header:
            line = self._lines[top]
            raise GaintreeError(
                f"{self._place(top)} of {self._file.label} only numbers the columns, and the next "
                f"looks like their names. Leave it out with --skip-lines {line}, or give --header "
                f"to keep it (skip_lines=[{line}] or header=True in Python).",
                cures=[
                    Cure("Leave out the numbers", {"skip_lines": [line]}),
                    Cure("They are the header", {"header": True}),
                ],
            )

    def _with_header(self, top: int) -> TableLayout:
        self._note_rows_above(top, least_cells=2)
        positions, row = self._positions(top), self._rows[top]
        cells = [row[place] if place < len(row) else "" for place in positions]
        own = [trimmed(unguard(cell)) or f"Unnamed: {index}" for index, cell in enumerate(cells)]
        names = checked_names(own, self._file)
        start = self._lines[top] + 1
        if start in self._rules:
            start += 1
        return TableLayout(names, positions, start, self._file.label, self._unit, cells)

    def _with_orange_header(self) -> TableLayout | None:
        """The layout of a table that starts as Orange's do, or None if it does not."""
        row_at = dict(zip(self._lines, self._rows, strict=True))
        types, flags = (row_at.get(self._lines[0] + below, ()) for below in (1, 2))
        if not orange.is_orange_header(types, flags, self._file.suffix):
            return None
        layout = self._with_header(0)
        kinds, hints = orange.declarations(layout.names, types, flags)
        return replace(layout, start=layout.start + 2, kinds=kinds, hints=hints)

    def _without_header(self, top: int) -> TableLayout:
        """The layout of a table with no header. Only a lone cell or a comment is then a title."""
        is_title = [len(row) == 1 or _is_comment(row) for row in self._rows[:top]]
        top = [*is_title, False].index(False)
        self._note_rows_above(top, least_cells=1)
        if self._file.options.header is None:
            comparison = self._compare_row(top)
            if comparison.is_header and not comparison.words_over_numbers:
                self._file.note(
                    f"{self._place(top)} was read as data. If it is a header, give --header "
                    "(header=True in Python)."
                )
        positions = self._positions(top, keep_empty=True)
        names = checked_names(default_names(len(positions)), self._file)
        start = self._lines[top]
        if self._file.schema and self._unit == "line" and not top and not self._rules:
            start = 1  # no header marks the start, so a first row of blanks wants an answer too
        return TableLayout(names, positions, start, self._file.label, self._unit)

    def _place(self, index: int) -> str:
        return f"{self._unit.capitalize()} {self._lines[index]}"

    def _compare_row(self, index: int) -> RowComparison:
        below = self._rows[index + 1 : index + 1 + SAMPLE_ROWS]
        return RowComparison(
            self._rows[index], [row for row in below if len(row) >= self._width - 1]
        )

    def _may_be_title(self, index: int) -> bool:
        """Whether a row is a sentence or a comment, or does not fill the table's columns."""
        row, below = self._rows[index], self._rows[index + 1 : index + 3]
        if _is_prose(row) and not any(map(_is_prose, below)):
            return True
        if below and (row[0].startswith("# ") or (self._width == 1 and _is_comment(row))):
            # `# Name,city` is a header, unless the next row is plainly one.
            if not len(row) == self._width > 1 or _is_comment(below[0]):
                return True
            following = self._compare_row(index + 1)
            if following.words_over_numbers and not following.is_data:
                return True
        if len(self._usual) < 2:
            return len(row) < self._width
        places = filled(row)
        lacking = self._usual - set(places) - {min(self._usual)}  # an index column has no name
        lacks_last = max(self._usual) in lacking
        lacks_half = len(self._usual) > 2 and 2 * len(lacking) >= len(self._usual)
        is_too_wide = places[-1] >= self._width
        is_detail = len(self._usual) == 2 and row[places[0]].rstrip().endswith(":")  # `Date:,May`
        return lacks_last or lacks_half or is_too_wide or is_detail

    def _header_near(self, top: int, insist: bool) -> int:
        """The header: the row at `top`, or else one above it that passed for a title.

        `insist` is whether the user has said that there is a header.
        """
        comparison, above = self._compare_row(top), self._rows[top - 1]
        is_data = comparison.is_data and not insist
        # Among words alone, only the user can tell a header that lacks one name from a title.
        lacks_one = len(above) == self._width and len(self._usual - set(filled(above))) == 1
        prefers_above = insist and lacks_one and not comparison.words_over_numbers
        if top and (not comparison.is_header or prefers_above):
            is_apart = self._lines[top] - self._lines[top - 1] > 1 or _is_comment(above)
            n_names = len(filled(above))
            n_needed = len(self._usual) - 1 if is_data else len(self._usual)
            if n_names > 1 and 2 * n_names >= n_needed and (is_data or not is_apart):
                top -= 1
                while top and len(self._rows[top - 1]) == len(above) != self._width:
                    top -= 1
                return top
        if is_data:
            shown = ", ".join(cell.strip()[:20] for cell in self._rows[top][:4])
            raise GaintreeError(
                f"{self._place(top)} of {self._file.label} looks like data ({shown}), not a "
                "header. If it is data, give --no-header, or name the columns with --columns; if "
                "not, give --header (header=False, columns= or header=True in Python).",
                cures=[
                    Cure("It is data", {"header": False}),
                    Cure("It is the header", {"header": True}),
                ],
            )
        return top

    def _note_rows_above(self, top: int, least_cells: int) -> None:
        """Warns if a row above the table has so many cells that it may be more than a title."""
        above = (row for row in self._rows[:top] if not _is_comment(row))
        if any(len(filled(row)) >= least_cells for row in above):
            text = f"The table starts at {self._place(top).lower()}; what is above was left out."
            self._file.note(Notice(text, warns=True))

    def _positions(self, top: int, keep_empty: bool = False) -> list[int]:
        """The positions of the table's columns. One with neither a name nor a cell is left out."""
        row, below = self._rows[top], self._all.from_line(self._lines[top] + 1)
        used = set(filled(row))
        unnamed = set(range(len(row))) - used
        used.update(place for place in unnamed if not is_empty(below.column(place)))
        n_given = len(self._file.columns or ())
        if n_given != len(used) and max(used) < n_given <= len(row):
            return list(range(n_given))
        if keep_empty and not n_given:
            # Names go by position here, so a blank column must not shift the others.
            return list(range(max(used) + 1))
        return sorted(used)
