"""A column of text, with each distinct text held once, and read once by the grammar."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Self

import numpy as np

from gaintree.cells.ambiguity import ExampleCell
from gaintree.cells.blanks import BlankValues
from gaintree.cells.conversion import first_row, present, recoded
from gaintree.cells.durations import parse_duration
from gaintree.cells.frame import Categories
from gaintree.cells.matcher import TRUTH
from gaintree.cells.parsing import ParsedTexts, TextType
from gaintree.cells.units import unit_pattern
from gaintree.cells.values import as_float, iso_offset, parse_iso_date, seconds_of
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.tree.column import Kind, Notation

NO_TEXT = -1
PLAIN = Notation()


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column's cells as codes into its distinct texts, beside any numbers already parsed."""

    codes: Ints  # into `texts`; NO_TEXT where the cell is empty, or is in `numbers`
    texts: list[str]
    numbers: Floats | None = None  # by row, what a file's parser has read; NaN elsewhere
    mark: str | None = None  # the decimal mark of the parsed numbers, if any
    respelled: bool = False  # whether a number's text may differ from what was typed, as 1.50 does
    all_parsed: bool = False  # whether the parser read every cell, but one that proves the mark
    percent: bool = False  # whether the parsed numbers had a % sign
    had_bare_na: bool = False  # whether some empty cells were an NA that was not in quotes

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The blocks of a column, concatenated."""
        if len(parts) == 1:
            return parts[0]
        texts = list(dict.fromkeys(chain.from_iterable(part.texts for part in parts)))
        code_of = dict(zip(texts, range(len(texts)), strict=True)).__getitem__
        own = [recoded(p.codes, list(map(code_of, p.texts))) if p.texts else p.codes for p in parts]
        codes = np.concatenate(own)
        if all(part.numbers is None for part in parts):
            return cls(codes, texts, had_bare_na=any(part.had_bare_na for part in parts))
        numbers = [np.full(len(p.codes), np.nan) if p.numbers is None else p.numbers for p in parts]
        mark = next((part.mark for part in parts if part.mark), None)
        respelled = any(part.respelled for part in parts)
        all_parsed = all(part.all_parsed for part in parts)
        percent = any(part.percent for part in parts) and all(
            part.percent or not part._has_parsed_amount() for part in parts
        )
        return cls(codes, texts, np.concatenate(numbers), mark, respelled, all_parsed, percent)

    def _has_parsed_amount(self) -> bool:
        return self.numbers is not None and bool((abs(self.numbers) > 0).any())

    def without(self, blanks: BlankValues) -> Self:
        """The column with an empty cell in place of each of these values."""
        if not blanks:
            return self
        is_kept = np.array([text not in blanks for text in self.texts], bool)
        codes = recoded(self.codes, np.where(is_kept, is_kept.cumsum() - 1, NO_TEXT))
        numbers = self.numbers
        if numbers is not None:
            numbers = np.where(np.isin(numbers, blanks.floats(of_dates=False)), np.nan, numbers)
        return replace(
            self, codes=codes, texts=list(compress(self.texts, is_kept)), numbers=numbers
        )

    def without_unit(self, unit: str | None) -> Self:
        """The column with each number that has this unit as the number alone."""
        if not unit:
            return self
        ending = re.compile(unit_pattern(unit), re.IGNORECASE)
        return replace(self, texts=[ending.sub("", text) for text in self.texts])

    def by_row(self, by_text: Array, otherwise: float) -> Array:
        """Expands an item for each text to one for each row. A row with none gets `otherwise`."""
        table = np.empty(len(by_text) + 1, by_text.dtype)
        table[:-1], table[-1] = by_text, otherwise
        return table.take(self.codes) if len(by_text) else np.full(len(self.codes), table[0])

    def values(self, by_text: Floats, with_numbers: bool = True) -> Floats:
        """Each row's value: the one that `by_text` has for its text, or else its parsed number."""
        if self.numbers is None or not with_numbers:
            return self.by_row(by_text, np.nan)
        if np.isnan(by_text).all():
            return self.numbers
        return np.fmax(self.by_row(by_text, np.nan), self.numbers)

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each text."""
        codes = np.add(self.codes, 1, dtype=np.intp) if self.texts else self.codes[:0]
        return np.bincount(codes, minlength=len(self.texts) + 1)[1:]

    def text(self, row: int) -> str:
        if self.codes[row] != NO_TEXT:
            return self.texts[self.codes[row]]
        return "" if self.numbers is None else _number_text(float(self.numbers[row]))

    def with_numbers_as_text(self) -> "TextColumn":
        """The column with its parsed numbers as texts too, as a spreadsheet would save them."""
        if self.numbers is None:
            return self
        held = ~np.isnan(self.numbers)
        values, found = np.unique(self.numbers[held], return_inverse=True)
        codes = self.codes.astype(np.intc)
        codes[held] = found + len(self.texts)
        return TextColumn(codes, self.texts + list(map(_number_text, values.tolist())))


def _number_text(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


class TextBlock:
    """Some rows of a column of text, with each distinct text parsed.

    Its flags and floats have an item for each distinct text, and not for each row, unless they say
    so. `place` says where a row is, for a message.
    """

    def __init__(
        self,
        column: TextColumn,
        place: Callable[[int], str],
        objects: dict[int, float] | None = None,
        first_year: int | None = None,
    ) -> None:
        """Parses the texts. `objects` are the values that are not text, by their codes.

        A year of two digits is in the century from `first_year`.
        """
        self.column, self.place, self.objects = column, place, objects or {}
        self.parsed = ParsedTexts(column.texts, first_year)
        self.filled = self.parsed.types > TextType.MISSING.value
        if objects:
            self.filled[list(objects)] = True
        self._n_of_type = np.bincount(self.parsed.types, minlength=len(TextType)).tolist()
        self._other_forms: dict[Kind, dict[int, float]] = {}

    @classmethod
    def of(cls, cells: Categories, place: Callable[[int], str], written: Notation = PLAIN) -> Self:
        """A frame's column. A value that no row has, or that is not text, has an empty text."""
        texts, objects = [""] * len(cells.values), {}
        for code in present(cells):
            if isinstance(value := cells.values[code], str):
                texts[code] = value
            else:
                objects[code] = value
        column = TextColumn(cells.codes, texts).without_unit(written.unit)
        return cls(column, place, objects, written.first_year)

    def with_texts(self, changed: Mapping[int, str]) -> "TextBlock":
        """The block with other texts for some of its codes."""
        texts = [changed.get(code, text) for code, text in enumerate(self.column.texts)]
        return TextBlock(replace(self.column, texts=texts), self.place, self.objects)

    @cached_property
    def numbers(self) -> Floats:
        """The numbers that a file's parser read, without the other rows."""
        by_row = self.column.numbers
        return np.empty(0) if by_row is None else by_row[~np.isnan(by_row)]

    @cached_property
    def n_filled(self) -> int:
        """How many rows have a text that is neither blank nor a word for that."""
        return self.count(self.filled)

    def has(self, text_type: TextType) -> bool:
        """Whether any text is of this type."""
        return self._n_of_type[text_type] > 0

    def count(self, texts: Flags) -> int:
        """How many rows have any of these texts."""
        return int(self.column.counts @ texts)

    def of_kind(self, kind: Kind) -> Flags:
        """Which texts the grammar reads as the numbers or dates of a column of this kind."""
        return self.parsed.types == TextType.of(kind).value

    def invalid(self, kind: Kind, other_forms: bool = True) -> Flags:
        """Which texts are filled, but to which `read` gives no value of this kind."""
        invalid = self.filled & ~self.of_kind(kind)
        if other_forms and (found := self._in_other_forms(kind)):
            invalid[list(found)] = False
        return invalid

    def read(self, kind: Kind, convention: int, other_forms: bool = True) -> Floats:
        """Each text's value as this kind, or NaN.

        `other_forms` adds those that would not make a column of the kind, but are valid in one.
        """
        values = self.parsed.read(TextType.of(kind), convention)
        if other_forms and (found := self._in_other_forms(kind)):
            values[list(found)] = list(found.values())
        return values

    def offsets(self) -> Floats | None:
        """How far each date's clock is ahead of UTC: NaN if it has no zone, or None if none has."""
        offsets = self.parsed.offsets
        for code in self._in_other_forms(Kind.DATE):
            offsets = np.full(len(self.filled), np.nan) if offsets is None else offsets
            offsets[code] = iso_offset(self.column.texts[code])
        return offsets

    def _in_other_forms(self, kind: Kind) -> dict[int, float]:
        """The values of this kind that the grammar does not give, by their codes."""
        if kind not in self._other_forms:
            found = self._other_forms[kind] = {}
            for code in (self.filled & ~self.of_kind(kind)).nonzero()[0].tolist():
                if (value := _other_form(self.column.texts[code], kind)) is not None:
                    found[code] = value
            if kind is not Kind.DATE:
                found.update((code, as_float(value)) for code, value in self.objects.items())
        return self._other_forms[kind]

    def first(self, texts: Flags) -> ExampleCell | None:
        """The first cell with any of these texts."""
        return self.first_row(self.column.by_row(texts, False)) if np.count_nonzero(texts) else None

    def first_row(self, rows: Flags) -> ExampleCell | None:
        """The first cell in any of these rows."""
        if not np.count_nonzero(rows):
            return None
        row = first_row(rows)
        value = self.objects.get(self.column.codes[row], self.column.text(row))
        return ExampleCell(self.place(row), str(value))


def _other_form(text: str, kind: Kind) -> float | None:
    """The value of any ISO date, a duration, `true` or `false`, if this kind takes it."""
    if kind is Kind.DATE:
        moment = parse_iso_date(text)
        return seconds_of(moment) + np.nan_to_num(iso_offset(text)) if moment else None
    seconds = parse_duration(text) if kind is Kind.DURATION else None
    return TRUTH.get(text.strip().lower(), seconds)
