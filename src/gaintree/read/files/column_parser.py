"""Parses the plain numbers of a file's column in a kernel, and holds each other text once."""

import re
from dataclasses import replace

import numpy as np

from gaintree.cells.numerals import MARKS, number_form, shape_of
from gaintree.cells.text_column import NO_TEXT, TextColumn
from gaintree.read.files.column_kernel import code_cells, read_numbers
from gaintree.read.files.grid import Spans
from gaintree.support.arrays import Floats, Ints

SAMPLE_TEXTS = 200
FEW_TEXTS = 100  # so few numerals stay texts, as they may be wanted as categories

_MARK_BYTES = {".": b".,", ",": b",.", None: b"\xff\xff"}  # as `read_numbers` takes them
# A number, with any sign before it and after it.
_SIGNED = re.compile(r"-?([$€£¥]?)([0-9.,]+)(?:[eE][-+][0-9]+)?( ?[%$€£¥]?)")


def as_texts(cells: Spans) -> TextColumn:
    """The cells as texts, with no number parsed."""
    codes = np.empty(len(cells.starts), np.intc)
    return TextColumn(codes, cells.at(code_cells(*cells, codes)).texts())


def with_stored_numbers(numbers: Floats, cells: Spans, respelled: bool = False) -> TextColumn:
    """A column whose format stores numbers as such. The cells where those are NaN are texts."""
    is_text = np.isnan(numbers)
    words = as_texts(cells._replace(ends=np.where(is_text, cells.ends, cells.starts)))
    return words if is_text.all() else replace(words, numbers=numbers, respelled=respelled)


def with_unquoted_numbers(cells: Spans) -> TextColumn:
    """A column of a temporary file in which text is quoted, and stored numbers are not."""
    numbers = np.empty(len(cells.starts))
    read_numbers(*cells, _MARK_BYTES["."], b"", b"", numbers)
    numbers[cells.data[cells.starts - 1] == ord('"')] = np.nan
    return with_stored_numbers(numbers, cells, respelled=True)


class ColumnParser:
    """Parses a column's numbers, block by block, once its cells have shown how they are written.

    A cell written in any other way stays a text, so a wrong guess costs only time. The cell that
    proves the decimal mark stays a text too, as does a block's first with a currency or % sign,
    since the summary must see those.
    """

    def __init__(self, decimal: str | None = None) -> None:
        self._allowed_marks = decimal or MARKS
        self._mark: str | None = None
        self._signs = b"", b""  # before and after each number
        self._is_text = False  # whether the column has shown that parsing it is a waste

    def parse(self, cells: Spans, proof: int | None = None) -> TextColumn:
        """Parses one block. `proof` is the row of it that showed how the numbers are written."""
        if self._is_text:
            return as_texts(cells)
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
