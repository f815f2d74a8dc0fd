"""A column of a file, with each distinct text once, and with plain numbers already parsed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from gaintree.cells.conversion import recoded
from gaintree.cells.numerals import MARKS, number_form, shape_of
from gaintree.read.files.column_kernel import code_cells, read_numbers
from gaintree.read.files.grid import Spans
from gaintree.support.arrays import Array, Floats, Ints

NO_TEXT = -1
SAMPLE_TEXTS = 200
FEW_TEXTS = 100  # so few numerals may well be wanted as categories, and so as they were typed

_DRESSED = re.compile(r"-?([$€£¥]?)([0-9.,]+)(?:[eE][-+][0-9]+)?( ?[%$€£¥]?)")


@dataclass(frozen=True, eq=False)
class TextColumn:
    codes: Ints  # into `texts`; NO_TEXT where the cell is empty, or is in `numbers`
    texts: list[str]
    numbers: Floats | None = None  # what the parser has read; NaN elsewhere
    mark: str | None = None  # the decimal mark with which it read them, if any
    respelled: bool = False  # whether `spelled` may not give them as they were typed
    plain: bool = False  # whether it read them all, but for a text that proves the mark

    @classmethod
    def of(cls, cells: Spans) -> Self:
        codes = np.empty(len(cells.starts), np.intc)
        return cls(codes, cells.at(code_cells(*cells, codes)).texts())

    @classmethod
    def around(cls, numbers: Floats, cells: Spans, respelled: bool = False) -> Self:
        """Of a format with numbers of its own, which were never text, and so are never in doubt."""
        absent = np.isnan(numbers)
        words = cls.of(cells._replace(ends=np.where(absent, cells.ends, cells.starts)))
        return words if absent.all() else cls(words.codes, words.texts, numbers, None, respelled)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        texts = list(dict.fromkeys(chain.from_iterable(part.texts for part in parts)))
        code_of = dict(zip(texts, range(len(texts)), strict=True)).__getitem__
        codes = np.concatenate([recoded(p.codes, list(map(code_of, p.texts))) for p in parts])
        if all(part.numbers is None for part in parts):
            return cls(codes, texts)
        numbers = [np.full(len(p.codes), np.nan) if p.numbers is None else p.numbers for p in parts]
        mark = next((part.mark for part in parts if part.mark), None)
        respelled, plain = any(part.respelled for part in parts), all(part.plain for part in parts)
        return cls(codes, texts, np.concatenate(numbers), mark, respelled, plain)

    def spread(self, by_text: Array, otherwise: float) -> Array:
        """One item a row, from one item a text."""
        table = np.empty(len(by_text) + 1, by_text.dtype)
        table[:-1], table[-1] = by_text, otherwise
        return table.take(self.codes) if len(by_text) else np.full(len(self.codes), table[0])

    def values(self, by_text: Floats, with_numbers: bool = True) -> Floats:
        """One a row: that of its text, or else the number that was parsed."""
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
        """With the numbers as text too, as a spreadsheet would save them."""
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

    Any other cell stays a text, so a wrong guess costs only time. So do the cell that proves the
    decimal mark and a block's first with a currency or %, which the grammar must see.
    """

    def __init__(self, decimal: str | None = None) -> None:
        self._allowed = decimal or MARKS
        self._mark: str | None = None
        self._signs = b"", b""
        self._is_text = False

    def parse(self, cells: Spans, proof: int | None = None) -> TextColumn:
        if self._is_text:
            return TextColumn.of(cells)
        numbers, dressed = np.empty(len(cells.starts)), any(self._signs)
        marks = {".": b".,", ",": b",.", None: b"\xff\xff"}[self._mark]
        left = read_numbers(*cells, marks, *self._signs, numbers)
        if dressed and len(numbers):
            numbers[np.isnan(numbers).argmin()] = np.nan
        if proof is not None:
            numbers[proof] = np.nan
        if not (left or dressed or proof is not None):
            blank = np.full(len(numbers), NO_TEXT, np.int8)
            return TextColumn(blank, [], numbers, self._mark, bool(self._mark), plain=True)
        rows, codes = np.flatnonzero(np.isnan(numbers)), np.full(len(numbers), NO_TEXT, np.intc)
        own = np.empty(len(rows), np.intc)
        firsts = rows[code_cells(*cells.at(rows), own)]
        codes[rows] = own
        many = len(firsts) > min(FEW_TEXTS, len(numbers) // 20)
        if many and not self._mark and (proof := self._learn(cells, firsts)) is not None:
            return self.parse(cells, proof)
        self._is_text = 2 * left > len(numbers) > SAMPLE_TEXTS
        texts = cells.at(firsts).texts()
        if left and np.isnan(numbers).all():
            return TextColumn(codes, texts)
        respelled = dressed or bool(self._mark)
        return TextColumn(codes, texts, numbers, self._mark, respelled, not (left or dressed))

    def _learn(self, cells: Spans, rows: Ints) -> int | None:
        """The row from which something new was learned."""
        for row in rows[:SAMPLE_TEXTS].tolist():
            (text,) = cells.at(slice(row, row + 1)).texts()
            if not (match := _DRESSED.fullmatch(text)) or not (form := number_form(shape_of(text))):
                if len(text) > 4:  # no word for a blank, and so this is no column of numbers
                    break
                continue
            signs = match[1].encode(), match[3].encode()
            marks = match[2][1] if match[2].startswith(("0.", "0,")) else form.marks
            if len(marks) == 1 and marks[0] in self._allowed:
                self._mark, self._signs = marks[0], signs
                return row
            if any(signs) and not any(self._signs):
                self._signs = signs
                return row
        return None
