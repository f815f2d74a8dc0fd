"""Reads cells as a model's number, date or duration column: from a file, a frame or one row."""

import datetime as dt
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.cells.blanks import blank_floats, blank_values
from gaintree.cells.conversion import first_row, present
from gaintree.cells.doubt import ExampleCell, First, NotationEvidence, way_of
from gaintree.cells.durations import seconds_spelled
from gaintree.cells.frame import BLANK, Categories, Dates, Durations, Numbers
from gaintree.cells.matcher import TRUTH, Matcher
from gaintree.cells.numerals import number_form, shape_of
from gaintree.cells.readings import ParsedTexts, TextType
from gaintree.cells.sizes import UsualSize
from gaintree.cells.values import Plain, as_float, moment_spelled, seconds_of
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.schema import Column, Kind, Notation

WANTED = {
    Kind.NUMBER: "a number",
    Kind.DATE: "a date such as 2024-12-31",
    Kind.DURATION: "a duration such as 1:05:00, or its seconds",
}
NO_OPTIONS = Notation()


def wrong_kind_error(column: Column, cell: object) -> GaintreeError:
    """The error for a new cell that is not of its column's kind. `cell` says which and where."""
    return GaintreeError(
        f"Column {column.name!r} held {column.kind}s in training, but {cell}. "
        f"Give {WANTED[column.kind]}, or leave the cell blank."
    )


def cells_of_kind(kind: Kind, values: Floats) -> Numbers | Dates:
    return {Kind.DATE: Dates, Kind.DURATION: Durations}.get(kind, Numbers)(values)


def kind_of_cells(cells: Numbers | Dates) -> Kind:
    return {Dates: Kind.DATE, Durations: Kind.DURATION}.get(type(cells), Kind.NUMBER)


class TextReader:
    """Reads the texts of one column as a model's numbers, dates or durations.

    One reader takes all the batches of a file, since a late cell may put early ones in doubt.
    """

    def __init__(
        self, column: Column, options: Notation | None = None, custom: bool = True
    ) -> None:
        """Starts a column. `options` are the user's for a file, and None for a frame.

        `custom` lets `1.234` have a decimal point where nothing else settles it.
        """
        self.column, self._custom = column, custom
        self.sort = TextType.DATE if column.kind is Kind.DATE else TextType.NUMBER
        self.evidence = NotationEvidence(self.sort, in_file=options is not None)
        self._given = way_of(options or NO_OPTIONS, self.sort)
        self.way = way_of(column.notation, self.sort) if self._given is None else self._given
        self.size = UsualSize.of(column)

    def read(
        self, texts: list[str], readings: ParsedTexts, used: Flags, first: First
    ) -> tuple[Floats, Flags]:
        """Each text's value, and which of the `used` texts are neither blank nor readable."""
        own = used & (readings.sorts == self.sort.value)
        self.evidence.add(readings, own, first)
        assume = self.evidence.custom if self._custom else lambda: None
        way = self.evidence.settle(self.column.name, self.way, assume)
        if self.evidence.ambiguous:
            self.way = way
        values = readings.read(self.sort, way or 0)
        if not self.size.takes_either_century:
            self.evidence.refuse_either_century(self.column.name)
        if self.sort is TextType.NUMBER and own.any():
            self._check_size(readings, values, own, first)
        strays = used & ~own & (readings.sorts > TextType.MISSING.value)
        for at in np.flatnonzero(strays).tolist():
            if (value := self._other_form(texts[at])) is not None:
                values[at], strays[at] = value, False
        if self.column.blanks:
            values[np.isin(values, blank_floats(self.column))] = np.nan
        return values, strays

    @property
    def notation(self) -> Notation:
        """How the cells read so far were written."""
        way = min(self.evidence.ways, default=None) if self.way is None else self.way
        return self.evidence.notation(way)

    def _other_form(self, text: str) -> float | None:
        """The value of a text that would not make a column of this kind, but is valid in one."""
        if self.column.kind is Kind.DATE:
            moment = moment_spelled(text)
            return seconds_of(moment) if moment else None
        seconds = seconds_spelled(text) if self.column.kind is Kind.DURATION else None
        return TRUTH.get(text.strip().lower(), seconds)

    def _check_size(self, readings: ParsedTexts, values: Floats, own: Flags, first: First) -> None:
        """Refuses a cell that is unlike the training cells, but like them if read another way."""
        size = self.size
        too_large = own & ~readings.percent & (abs(values) > size.most_bare)
        if cell := first(too_large):
            raise size.lacks_percent(cell)
        if not size.takes_percent and (cell := first(own & readings.percent)):
            raise size.has_percent(cell)
        if self.evidence.ambiguous and self._given is None and not self.evidence.ways:
            usual, way = size.has(readings.values), self.way or 0
            if cell := first(own & readings.ambiguous & ~usual[way] & usual[1 - way]):
                raise self.evidence.doubt(self.column.name, cell)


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
    cells: Categories, column: Column, place: Callable[[int], str], learning: bool = False
) -> tuple[Numbers | Dates, list[int]]:
    """A frame's text read as the column's kind, and the codes of the cells that cannot be."""
    used = np.zeros(len(cells.values), bool)
    used[present(cells)] = True
    is_text = np.array([isinstance(value, str) for value in cells.values], bool)
    texts = [value if isinstance(value, str) else "" for value in cells.values]

    def first(some: Flags) -> ExampleCell | None:
        if not some.any():
            return None
        row = first_row(np.append(some, False)[cells.codes])
        return ExampleCell(place(row), str(cells.values[cells.codes[row]]))

    reader = TextReader(column)
    values, strays = reader.read(texts, ParsedTexts(texts), used & is_text, first)
    if learning:
        reader.evidence.refuse_two_scales(column.name)
        reader.evidence.refuse_either_century(column.name)
    for code in np.flatnonzero(used & ~is_text).tolist():
        value = typed_value(cells.values[code], column.kind)
        strays[code] = value is None
        values[code] = math.nan if value is None else value
    if cell := first(~is_text & (abs(values) > reader.size.most_bare)):
        raise reader.size.lacks_percent(cell)
    read = cells_of_kind(column.kind, np.append(values, np.nan)[cells.codes])
    return replace(read, notation=reader.notation), np.flatnonzero(strays).tolist()


class CellReader:
    """Reads single cells of any column, each on its own."""

    def __init__(self, column: Column, matcher: Matcher | None = None) -> None:
        self.column, self._matcher = column, matcher or Matcher.of(column)
        self._size, self._blanks = UsualSize.of(column), blank_values(column.blanks)

    def read(self, value: Plain) -> float:
        """A category's code, or else a number, which is NaN for a blank."""
        column = self.column
        if not column.numeric:
            return self._matcher.code(value)
        if column.blanks and value in self._blanks:
            return math.nan
        if isinstance(value, str):
            number = self._quickly(value)
            if number is None:
                return self._by_grammar(value)
        elif (number := typed_value(value, column.kind)) is None:
            raise wrong_kind_error(column, f"this row has {value!r}")
        if abs(number) > self._size.most_bare:
            raise self._size.lacks_percent(ExampleCell("this row", str(value)))
        return number

    def knows(self, text: str) -> bool:
        """Whether the text is a blank, or a value of the column's kind or among its categories."""
        if not self.column.numeric:
            return self._matcher.code(text) >= BLANK
        try:
            return text in self._blanks or not self._read_text(text)[1][0]
        except GaintreeError:  # it is of the right kind, but in doubt
            return True

    def _quickly(self, text: str) -> float | None:
        """The value of a plain number or an ISO date, without the cost of NumPy; else None."""
        if not text:
            return math.nan
        if self.column.kind is Kind.DATE:
            moment = moment_spelled(text) if text[4:5] == "-" else None
            return seconds_of(moment) if moment and moment not in self._blanks else None
        form = number_form(shape_of(text)) if len(text) < 40 and text.isascii() else None
        if form is None or form.noise or "." not in form.marks or "." in form.grouped:
            return None
        number = float(text)
        if not form.grouped or abs(number) < 1:
            return number
        return number if self.column.notation.decimal != "," and self._size.has(number) else None

    def _by_grammar(self, text: str) -> float:
        values, strays = self._read_text(text)
        if strays[0]:
            raise wrong_kind_error(self.column, f"this row has {text!r}")
        return float(values[0])

    def _read_text(self, text: str) -> tuple[Floats, Flags]:
        cell = ExampleCell("this row", text)
        return TextReader(self.column).read(
            [text], ParsedTexts([text]), np.ones(1, bool), lambda some: cell if some[0] else None
        )
