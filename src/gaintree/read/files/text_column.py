"""A column of a file's cells, with each distinct text held once and plain numbers parsed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Self

import numpy as np

from gaintree.cells.blanks import BlankValues
from gaintree.cells.conversion import recoded
from gaintree.cells.numerals import MARKS, number_form, shape_of
from gaintree.read.files.column_kernel import code_cells, read_numbers
from gaintree.read.files.grid import Spans
from gaintree.support.arrays import Array, Floats, Ints

NO_TEXT = -1
SAMPLE_TEXTS = 200
FEW_TEXTS = 100  # so few numerals stay texts, as they may be wanted as categories

_MARK_BYTES = {".": b".,", ",": b",.", None: b"\xff\xff"}  # as `read_numbers` takes them
# A number, with any sign before it and after it.
_SIGNED = re.compile(r"-?([$€£¥]?)([0-9.,]+)(?:[eE][-+][0-9]+)?( ?[%$€£¥]?)")


@dataclass(frozen=True, eq=False)
class TextColumn:
    codes: Ints  # into `texts`; NO_TEXT where the cell is empty, or is in `numbers`
    texts: list[str]
    numbers: Floats | None = None  # what the parser has read; NaN elsewhere
    mark: str | None = None  # the decimal mark with which it read them, if any
    respelled: bool = False  # whether `spelled` may differ from what was typed, as for 1.50
    all_parsed: bool = False  # whether it read every cell, but for one that proves the mark
    percent: bool = False  # whether the numbers that it read had a % sign

    @classmethod
    def of(cls, cells: Spans) -> Self:
        """The cells as texts, with no number parsed."""
        codes = np.empty(len(cells.starts), np.intc)
        return cls(codes, cells.at(code_cells(*cells, codes)).texts())

    @classmethod
    def beside_numbers(cls, numbers: Floats, cells: Spans, respelled: bool = False) -> Self:
        """A column whose format stores numbers as such. The cells where those are NaN are texts."""
        is_text = np.isnan(numbers)
        words = cls.of(cells._replace(ends=np.where(is_text, cells.ends, cells.starts)))
        return words if is_text.all() else cls(words.codes, words.texts, numbers, None, respelled)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The blocks of a column as one."""
        if len(parts) == 1:
            return parts[0]
        texts = list(dict.fromkeys(chain.from_iterable(part.texts for part in parts)))
        code_of = dict(zip(texts, range(len(texts)), strict=True)).__getitem__
        own = [recoded(p.codes, list(map(code_of, p.texts))) if p.texts else p.codes for p in parts]
        codes = np.concatenate(own)
        if all(part.numbers is None for part in parts):
            return cls(codes, texts)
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

    def spread(self, by_text: Array, otherwise: float) -> Array:
        """Each row's item, given each text's. A row with no text gets `otherwise`."""
        table = np.empty(len(by_text) + 1, by_text.dtype)
        table[:-1], table[-1] = by_text, otherwise
        return table.take(self.codes) if len(by_text) else np.full(len(self.codes), table[0])

    def values(self, by_text: Floats, with_numbers: bool = True) -> Floats:
        """Each row's value: that of its text, or else the number that was parsed."""
        if self.numbers is None or not with_numbers:
            return self.spread(by_text, np.nan)
        if np.isnan(by_text).all():
            return self.numbers
        return np.fmax(self.spread(by_text, np.nan), self.numbers)

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each text."""
        codes = self.codes + 1 if self.texts else self.codes[:0]
        return np.bincount(codes, minlength=len(self.texts) + 1)[1:]

    def text(self, row: int) -> str:
        if self.codes[row] != NO_TEXT:
            return self.texts[self.codes[row]]
        return "" if self.numbers is None else _spelled(float(self.numbers[row]))

    def spelled(self) -> "TextColumn":
        """The column with its parsed numbers as texts too, as a spreadsheet would save them."""
        if self.numbers is None:
            return self
        held = ~np.isnan(self.numbers)
        values, found = np.unique(self.numbers[held], return_inverse=True)
        codes = self.codes.astype(np.intc)
        codes[held] = found + len(self.texts)
        return TextColumn(codes, self.texts + list(map(_spelled, values.tolist())))


def _spelled(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


class ColumnParser:
    """Parses a column's numbers, block by block, once its cells have shown how they are written.

    A cell written in any other way stays a text, so a wrong guess costs only time. The cell that
    proves the decimal mark stays a text too, as does a block's first with a currency or % sign,
    since the survey must see those.
    """

    def __init__(self, decimal: str | None = None) -> None:
        self._allowed_marks = decimal or MARKS
        self._mark: str | None = None
        self._signs = b"", b""  # before and after each number
        self._is_text = False  # whether the column has shown that parsing it is a waste

    def parse(self, cells: Spans, proof: int | None = None) -> TextColumn:
        """One block. `proof` is the row that showed how the numbers are written, if it is here."""
        if self._is_text:
            return TextColumn.of(cells)
        n_rows, has_signs = len(cells.starts), any(self._signs)
        numbers = np.empty(n_rows)
        n_texts = read_numbers(*cells, _MARK_BYTES[self._mark], *self._signs, numbers)
        all_parsed = not n_texts and not has_signs
        respelled = has_signs or bool(self._mark)
        if all_parsed and proof is None:
            codes = np.full(n_rows, NO_TEXT, np.int8)
            return TextColumn(codes, [], numbers, self._mark, respelled, all_parsed)
        if has_signs and n_rows:
            numbers[np.isnan(numbers).argmin()] = np.nan
        if proof is not None:
            numbers[proof] = np.nan
        text_rows = np.flatnonzero(np.isnan(numbers))
        text_codes = np.empty(len(text_rows), np.intc)
        first_rows = text_rows[code_cells(*cells.at(text_rows), text_codes)]
        if not self._mark and len(first_rows) > min(FEW_TEXTS, n_rows // 20):
            proof = self._learn_notation(cells, first_rows)
            if proof is not None:
                return self.parse(cells, proof)
        self._is_text = n_rows > SAMPLE_TEXTS and 2 * n_texts > n_rows
        all_codes = np.full(n_rows, NO_TEXT, np.intc)
        all_codes[text_rows] = text_codes
        texts = cells.at(first_rows).texts()
        if n_texts and len(text_rows) == n_rows:
            return TextColumn(all_codes, texts)
        percent = b"%" in self._signs[1]
        return TextColumn(all_codes, texts, numbers, self._mark, respelled, all_parsed, percent)

    def _learn_notation(self, cells: Spans, rows: Ints) -> int | None:
        """Learns the decimal mark or the signs from one of these rows, and returns that row."""
        for row in rows[:SAMPLE_TEXTS].tolist():
            (text,) = cells.at(slice(row, row + 1)).texts()
            match = _SIGNED.fullmatch(text)
            form = number_form(shape_of(text)) if match else None
            if not (match and form):
                if len(text) > 4:  # too long for a word such as NA, so these are not numbers
                    break
                continue
            before, digits, after = match.groups()
            signs = before.encode(), after.encode()
            marks = digits[1] if digits.startswith(("0.", "0,")) else form.marks
            if len(marks) == 1 and marks[0] in self._allowed_marks:
                self._mark, self._signs = marks[0], signs
                return row
            if any(signs) and not any(self._signs):
                self._signs = signs
                return row
        return None
