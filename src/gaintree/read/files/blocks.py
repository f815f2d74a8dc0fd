"""A stretch of a file's rows, held by column, with cells as they were typed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets

NO_TEXT = -1


@dataclass(frozen=True, eq=False)
class TextColumn:
    codes: Ints  # into `texts`; NO_TEXT where the cell is empty, or is in `numbers`
    texts: list[str]  # may repeat, and some may be unused
    numbers: Floats | None = None  # what the parser has read as plain numbers; NaN elsewhere
    mark: str | None = None  # the decimal mark with which it read them, if any
    typed: "TextColumn | None" = None  # every cell as text, beside `numbers`, if that was asked

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        seen = {"": NO_TEXT}
        first_rows = np.fromiter(map(seen.setdefault, cells, count()), np.int32, len(cells))
        code_at = np.full(len(cells) + 1, NO_TEXT, np.int32)
        code_at[first_rows[first_rows == np.arange(len(cells))]] = np.arange(len(seen) - 1)
        return cls(code_at[first_rows], list(seen)[1:])

    @classmethod
    def unshared(cls, cells: Array) -> Self:
        """A text for each row, which is quicker where few cells are alike."""
        filled = cells != ""
        return cls(np.where(filled, filled.cumsum() - 1, NO_TEXT), cells[filled].tolist())

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        starts = offsets(np.array([len(part.texts) for part in parts])).tolist()
        codes = [
            np.where(part.codes == NO_TEXT, NO_TEXT, part.codes + start)
            if part.texts
            else part.codes
            for part, start in zip(parts, starts, strict=False)
        ]
        texts = list(chain.from_iterable(part.texts for part in parts))
        if all(part.numbers is None for part in parts):
            return cls(np.concatenate(codes), texts)
        numbers = [
            np.full(len(part.codes), np.nan) if part.numbers is None else part.numbers
            for part in parts
        ]
        mark = next((part.mark for part in parts if part.mark), None)
        return cls(np.concatenate(codes), texts, np.concatenate(numbers), mark)

    def take(self, rows: Ints | Flags) -> Self:
        numbers = None if self.numbers is None else self.numbers[rows]
        typed = self.typed and self.typed.take(rows)
        return replace(self, codes=self.codes[rows], numbers=numbers, typed=typed)

    def spread(self, by_text: Array, otherwise: float) -> Array:
        """One item a row, from one item a text."""
        table = np.empty(len(by_text) + 1, by_text.dtype)
        table[:-1], table[-1] = by_text, otherwise
        return table.take(self.codes) if len(by_text) else np.full(len(self.codes), table[0])

    def counts(self) -> Ints:
        """How many rows have each text."""
        codes = self.codes + 1 if self.texts else self.codes[:0]
        return np.bincount(codes, minlength=len(self.texts) + 1)[1:]

    def where(self, test: Callable[[str], object]) -> Flags:
        return self.spread(np.fromiter(map(bool, map(test, self.texts)), bool), False)

    def text(self, row: int) -> str:
        if self.codes[row] != NO_TEXT:
            return self.texts[self.codes[row]]
        return "" if self.numbers is None else _spelled(float(self.numbers[row]))

    def spelled(self) -> "TextColumn":
        """With the numbers as text too: as typed, or else as a spreadsheet would save them."""
        if self.typed or self.numbers is None:
            return self.typed or self
        held = ~np.isnan(self.numbers)
        values, found = np.unique(self.numbers[held], return_inverse=True)
        codes = self.codes.copy()
        codes[held] = found + len(self.texts)
        return TextColumn(codes, self.texts + list(map(_spelled, values.tolist())))


def _spelled(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Block:
    columns: list[TextColumn]
    lines: Ints  # where each row starts in the file
    progress: float = 1.0

    @classmethod
    def of(cls, columns: Iterable[Sequence[str]], lines: Sequence[int], progress: float) -> Self:
        return cls(list(map(TextColumn.of, columns)), np.array(lines, np.int64), progress)

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        """Empties the blocks as it goes, so that the table is never held twice."""
        if len(blocks) == 1:
            return blocks[0]
        columns = [
            TextColumn.joined([block.columns.pop() for block in blocks])
            for _ in range(len(blocks[0].columns))
        ]
        return cls(columns[::-1], np.concatenate([block.lines for block in blocks]))

    def without(self, rows: Sequence[int] | Ints) -> Self:
        if not len(rows):
            return self
        kept = np.ones(len(self.lines), bool)
        kept[rows] = False
        columns = [column.take(kept) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[kept])

    def row(self, row: int) -> list[str]:
        return [column.text(row) for column in self.columns]
