"""Parses each distinct text of a column as a number, a date, a missing value or a word."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from gaintree.cells.centuries import USUAL_FIRST_YEAR
from gaintree.cells.dates import DateForm, date_form
from gaintree.cells.numerals import (
    DIGITS_TO_ZERO,
    MARKS,
    PLAIN_CHARACTERS,
    NumberForm,
    number_form,
    shape_of,
)
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.column import Kind

# Among numbers, dates or durations these are blanks, in any letter case.
BLANK_WORDS = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "\\n"}
    | {"?", "-", "--", "—", "."}
)
LONGEST_SHAPE = 500


class TextType(IntEnum):
    """What a text is, judged on its own."""

    BLANK = 0
    MISSING = 1  # a blank among numbers or dates, and a word among words
    NUMBER = 2
    DATE = 3
    WORD = 4

    @staticmethod
    def of(kind: Kind) -> "TextType":
        """The type of text that a column of this kind reads. A duration may be given in seconds."""
        return TextType.DATE if kind is Kind.DATE else TextType.NUMBER


@lru_cache(maxsize=4096)
def _short_form(shape: str) -> NumberForm | DateForm | TextType:
    text = shape.strip().lower()
    if not text or text in BLANK_WORDS:
        return TextType.MISSING if text else TextType.BLANK
    return number_form(shape) or date_form(shape) or TextType.WORD


def _form(shape: str) -> NumberForm | DateForm | TextType:
    if len(shape) > LONGEST_SHAPE:
        return TextType.BLANK if shape.isspace() else TextType.WORD
    return _short_form(shape)


def text_type(text: str) -> TextType:
    """The type of one text, by its shape alone: 31/31/2024 passes for a date."""
    form = _form(shape_of(text))
    if isinstance(form, TextType):
        return form
    return TextType.NUMBER if isinstance(form, NumberForm) else TextType.DATE


class ParsedTexts:
    """Distinct texts, each with its type and its value in both conventions.

    `values` has the shape (2, texts). Row 0 is read with a decimal point or the day first, and row
    1 with a decimal comma or the month first. A text that cannot be read so has NaN there.
    """

    def __init__(self, texts: list[str], first_year: int | None = None) -> None:
        """Parses the texts. A short year is in the century from `first_year`."""
        self._first_year = USUAL_FIRST_YEAR if first_year is None else first_year
        self.types = np.full(len(texts), TextType.WORD, np.int8)
        self.values = np.full((2, len(texts)), np.nan)
        self.is_code = np.zeros(len(texts), bool)  # digits that a number would not keep: 007
        self.percent = np.zeros(len(texts), bool)
        self.has_formatted = False  # whether some number is not plain, as $5 and 1,200 are not
        self.offsets: Floats | None = None  # of the dates' clocks from UTC; NaN for other texts
        self.short_years: set[int] = set()  # as the 55 of 3/14/55
        self.full_years: set[int] = set()
        self.currencies: dict[str, Ints] = {}
        for form, indices, cells in _by_form(texts):
            if isinstance(form, NumberForm):
                self._read_numbers(form, indices, cells)
            elif isinstance(form, DateForm):
                self._read_dates(form, indices, cells)
            else:
                self.types[indices] = form

    def _read_dates(self, form: DateForm, indices: Ints, cells: list[str]) -> None:
        found = form.values(cells, self._first_year)
        self.values[:, indices] = found.seconds
        valid = ~np.isnan(found.seconds).all(axis=0)
        self.types[indices[valid]] = TextType.DATE
        years = self.short_years if form.has_short_year else self.full_years
        years.update(np.bincount(found.years[valid]).nonzero()[0].tolist())
        if found.offsets is not None:
            if self.offsets is None:
                self.offsets = np.full(len(self.types), np.nan)
            self.offsets[indices[valid]] = found.offsets[valid]

    def _read_numbers(self, form: NumberForm, indices: Ints, cells: list[str]) -> None:
        self.types[indices] = TextType.NUMBER
        self.has_formatted |= not form.is_plain
        if len(form.marks) == 2 and len(form.grouped) != 1:
            self.values[:, indices] = values = form.values(cells, ".")
        else:
            for mark in form.marks:
                values = form.values(cells, mark)
                values[form.lacks_thousands(values, mark)] = np.nan
                self.values[MARKS.index(mark), indices] = values
        if form.bare_digits > 1:
            self.is_code[indices] = form.is_code(values)
        if form.percent:
            self.percent[indices] = True
        if form.currency:
            known = self.currencies.get(form.currency, indices[:0])
            self.currencies[form.currency] = np.concatenate([known, indices])

    @cached_property
    def only(self) -> Flags:
        """Flags of shape (2, texts): for each convention, the texts that need it."""
        absent = np.isnan(self.values)
        return absent[::-1] & ~absent

    @cached_property
    def ambiguous(self) -> Flags:
        """The texts that can be read in both conventions, with different values."""
        return (self.values[0] < self.values[1]) | (self.values[0] > self.values[1])

    @cached_property
    def _either(self) -> Floats:
        return np.where(np.isnan(self.values), self.values[::-1], self.values)

    def read(self, wanted: TextType, convention: int) -> Floats:
        """Each text's value in this convention, or else in the other; NaN for another type."""
        return np.where(self.types == wanted.value, self._either[convention], np.nan)


def _by_form(
    texts: list[str],
) -> Iterator[tuple[NumberForm | DateForm | TextType, Ints, list[str]]]:
    """Groups the texts that are written alike. Words are left out.

    Returns:
        For each group: its form, its indices among the texts, and its texts in plain characters.
    """
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):  # a frame's text may hold anything
        texts = [text.replace("\0", "?!") for text in texts]
        joined = "\0".join(texts)
    if not joined.isascii():
        joined = joined.translate(PLAIN_CHARACTERS)
        texts = joined.split("\0")
    if not texts:
        return
    shapes = joined.translate(DIGITS_TO_ZERO).split("\0")
    groups: dict[NumberForm | DateForm | TextType, int] = {}
    group_of = {
        shape: groups.setdefault(_form(shape), len(groups)) for shape in dict.fromkeys(shapes)
    }
    by_text = np.fromiter(map(group_of.__getitem__, shapes), np.int32, len(shapes))
    order = np.argsort(by_text, kind="stable")
    ends = np.cumsum(np.bincount(by_text, minlength=len(groups))).tolist()
    for form, start, end in zip(groups, [0, *ends], ends, strict=False):
        if end > start and form is not TextType.WORD:
            indices = order[start:end]
            yield form, indices, list(map(texts.__getitem__, indices.tolist()))
