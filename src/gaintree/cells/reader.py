"""Reads cells as a model's number, date or duration column: from a file, a frame or one row."""

import datetime as dt
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.cells.ambiguity import ExampleCell, NotationEvidence, convention_of
from gaintree.cells.blanks import blank_floats, blank_values
from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import BLANK, Categories, Dates, Durations, Numbers
from gaintree.cells.magnitudes import TrainingRange
from gaintree.cells.matcher import Matcher
from gaintree.cells.numerals import number_form, shape_of
from gaintree.cells.parsing import TextType
from gaintree.cells.text_column import PLAIN, TextBlock, TextColumn
from gaintree.cells.values import Plain, as_float, iso_offset, parse_iso_date, seconds_of
from gaintree.cells.zones import on_clock_of
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.column import Column, Kind, Notation

WANTED = {
    Kind.NUMBER: "a number",
    Kind.DATE: "a date such as 2024-12-31",
    Kind.DURATION: "a duration such as 1:05:00, or its seconds",
}


def wanted_cell(column: Column) -> str:
    """What a new cell of a numeric column should be, in words."""
    if column.notation.clock:
        return "a time such as 17:30 or 5:30 PM"
    unit = column.notation.unit
    return f"{WANTED[column.kind]} in {unit}" if unit else WANTED[column.kind]


def wrong_kind_error(column: Column, cell: object) -> GaintreeError:
    """The error for a new cell that is not of its column's kind. `cell` says which and where."""
    held = "times of day" if column.notation.clock else f"{column.kind}s"
    return GaintreeError(
        f"Column {column.name!r} held {held} in training, but {cell}. "
        f"Give {wanted_cell(column)}, or leave the cell blank."
    )


def cells_of_kind(kind: Kind, values: Floats) -> Numbers | Dates:
    """Floats as the cells of a number, date or duration column."""
    return {Kind.DATE: Dates, Kind.DURATION: Durations}.get(kind, Numbers)(values)


def kind_of_cells(cells: Numbers | Dates) -> Kind:
    return {Dates: Kind.DATE, Durations: Kind.DURATION}.get(type(cells), Kind.NUMBER)


def cells_by_row(
    block: TextBlock, kind: Kind, values: Floats, offsets: Floats | None, notation: Notation
) -> Numbers | Dates:
    """A block's cells, from the value of each distinct text and the offset of any date's clock."""
    by_row = block.column.values(values, with_numbers=kind is not Kind.DATE)
    if offsets is None:
        return replace(cells_of_kind(kind, by_row), notation=notation)
    return Dates(by_row, notation, offsets=block.column.by_row(offsets, np.nan))


class TextReader:
    """Reads the texts of one column as a model's numbers, dates or durations.

    One reader takes all the batches of a file, since a late cell may put early ones in doubt.
    """

    def __init__(
        self, column: Column, options: Notation | None = None, assumes_point: bool = True
    ) -> None:
        """Starts a column. `options` are the user's for a file, and None for a frame.

        `assumes_point` lets `1.234` have a decimal point where nothing else settles it.
        """
        self.column, self._assumes_point = column, assumes_point
        text_type = TextType.of(column.kind)
        self.evidence = NotationEvidence(text_type, in_file=options is not None)
        self._given = convention_of(options or PLAIN, text_type)
        in_training = convention_of(column.notation, text_type)
        self.convention = in_training if self._given is None else self._given
        self.size = TrainingRange.of(column)

    def block(self, texts: TextColumn, place: Callable[[int], str]) -> TextBlock:
        """Some texts, parsed with the column's unit and in its century."""
        written = self.column.notation
        return TextBlock(texts.without_unit(written.unit), place, first_year=written.first_year)

    def read(self, block: TextBlock) -> Numbers | Dates:
        """The cells of a block, with a blank for each that is invalid."""
        column, evidence = self.column, self.evidence
        own = block.of_kind(column.kind)
        evidence.add(block.parsed, own, block.first)
        assume = evidence.customary if self._assumes_point else lambda: None
        convention = evidence.settle(column.name, self.convention, assume)
        if evidence.ambiguous:
            self.convention = convention
        values = block.read(column.kind, convention or 0)
        offsets = None
        if column.kind is Kind.DATE:
            dates = on_clock_of(column, Dates(values, offsets=block.offsets()))
            values, offsets = dates.seconds, dates.offsets
        elif own.any() or block.objects:
            self._check_size(block, values, own)
        if column.blanks:
            is_blank = np.isin(values, blank_floats(column))
            is_blank[list(block.objects)] = False  # the frame has blanked those, and 0 is not False
            values[is_blank] = np.nan
        return cells_by_row(block, column.kind, values, offsets, self.notation)

    @property
    def notation(self) -> Notation:
        """How the cells read so far were written."""
        shown = min(self.evidence.conventions, default=None)
        return self.evidence.notation(shown if self.convention is None else self.convention)

    def _check_size(self, block: TextBlock, values: Floats, own: Flags) -> None:
        """Refuses a cell that is unlike the training cells, but like them if read another way."""
        size, parsed, evidence = self.size, block.parsed, self.evidence
        is_bare = own & ~parsed.percent
        is_bare[list(block.objects)] = True
        if cell := block.first(is_bare & (abs(values) > size.most_bare)):
            raise size.lacks_percent(cell)
        if not size.takes_percent and (cell := block.first(own & parsed.percent)):
            raise size.has_percent(cell)
        if evidence.ambiguous and self._given is None and not evidence.conventions:
            usual, convention = size.has(parsed.values), self.convention or 0
            fits_only_other = usual[1 - convention] & ~usual[convention]
            if cell := block.first(own & parsed.ambiguous & fits_only_other):
                raise evidence.ambiguity_error(self.column.name, cell)


def typed_value(value: Plain, kind: Kind) -> float | None:
    """The float of a cell that is not text: NaN for a blank, and None if it is of another kind."""
    if value is None:
        return math.nan
    if isinstance(value, dt.datetime):
        return seconds_of(value) if kind is Kind.DATE else None
    if kind is Kind.DATE or isinstance(value, str):
        return None
    return seconds_of(value) if isinstance(value, dt.timedelta) else as_float(value)


def read_categories(
    cells: Categories, column: Column, place: Callable[[int], str]
) -> tuple[Numbers | Dates, list[int]]:
    """Reads a frame's text as the kind of a model's column.

    Returns:
        The converted cells, and the codes of the values that are invalid, and so became blanks.
    """
    block = TextBlock.of(cells, place, column.notation)
    return TextReader(column).read(block), np.flatnonzero(block.invalid(column.kind)).tolist()


class CellReader:
    """Reads single cells as a model's column of any kind, each without regard to the others."""

    def __init__(self, column: Column, matcher: Matcher | None = None) -> None:
        self.column, self._matcher = column, matcher or Matcher.of(column)
        self._size, self._blanks = TrainingRange.of(column), blank_values(column.blanks)

    def read(self, value: Plain) -> float:
        """The cell's category code, or else its number, which is NaN for a blank."""
        column = self.column
        if not column.numeric:
            return self._matcher.code(value)
        if column.blanks and value in self._blanks:
            return math.nan
        if isinstance(value, str):
            number = self._read_plain(value)
            # The grammar makes its own check of the size.
            if number is None and (parsed := self._read_any(value)) is not None:
                return parsed
        else:
            number = typed_value(value, column.kind)
        if number is None:
            raise wrong_kind_error(column, f"this row has {value!r}")
        if abs(number) > self._size.most_bare:
            raise self._size.lacks_percent(ExampleCell("this row", str(value)))
        return number

    def knows(self, text: str) -> bool:
        """Whether the text is a blank, or a value of the column's kind or among its categories."""
        if not self.column.numeric:
            return self._matcher.code(text) >= BLANK
        try:
            return text in self._blanks or self._read_any(text) is not None
        except GaintreeError:  # it is of the right kind, but in doubt
            return True

    def _read_plain(self, text: str) -> float | None:
        """The value of a plain number or an ISO date, without the cost of NumPy; else None."""
        if not text:
            return math.nan
        if self.column.kind is Kind.DATE:
            moment = parse_iso_date(text) if text[4:5] == "-" else None
            if not moment or moment in self._blanks:
                return None
            needs_zone = self.column.notation.zone and math.isfinite(iso_offset(text))
            return None if needs_zone else seconds_of(moment)
        form = number_form(shape_of(text)) if len(text) < 40 and text.isascii() else None
        if form is None or form.ignored or "." not in form.marks or "." in form.grouped:
            return None
        number = float(text)
        if not form.grouped or abs(number) < 1:
            return number
        return number if self.column.notation.decimal != "," and self._size.has(number) else None

    def _read_any(self, text: str) -> float | None:
        """The value of any text: NaN for a blank, and None if it is invalid."""
        reader = TextReader(self.column)
        block = reader.block(TextColumn(np.zeros(1, np.intp), [text]), lambda _: "this row")
        value = float(as_floats(reader.read(block))[0])
        return None if math.isnan(value) and block.invalid(self.column.kind)[0] else value
