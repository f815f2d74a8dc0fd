"""Tells a row of totals from data.

`Total` and `average` may be ordinary categories, so the rest of the row must bear the word out.
"""

import re
from functools import cached_property

import numpy as np

from gaintree.cells.readings import Readings, Sort, sort_of
from gaintree.read.files.blocks import Block
from gaintree.support.arrays import Flags, Floats, Ints

LABEL_COLUMNS = 3  # a total's label is in one of the first few
MANY_ROWS = 8  # among which a last row is seldom the largest by chance
MOST_CHECKED = 20  # subtotals, whose sums are checked

_SURE = r"(?:grand|sub|overall)[ -]?totals?"
_LABEL = re.compile(
    rf"\W*(?:{_SURE}|totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt(?:summe)?|insgesamt"
    r"|итого|всего|[合总總小][计計]|합계|average|mean)(?: (?:général|general|geral|result))?\W*"
    r"|.{1,60} total|totals? (?:of |for |\().{1,60}",
    re.IGNORECASE,
)


class Totals:
    def __init__(self, block: Block) -> None:
        self._block, self._size = block, len(block.lines)

    def labelled(self) -> list[int]:
        if self._size < 3 or len(self._block.columns) < 2:
            return []
        totals: set[int] = set()
        for index, column in enumerate(self._block.columns[:LABEL_COLUMNS]):
            rows = np.flatnonzero(column.where(_LABEL.fullmatch))
            if 0 < 2 * len(rows) <= self._size:
                totals.update(self._borne_out(index, rows).tolist())
        return sorted(totals)

    def unlabelled(self) -> list[int]:
        """A last row of nothing but sums."""
        last = self._size - 1
        sorts = list(map(sort_of, self._block.row(last))) if last >= 4 else [Sort.WORD]
        if Sort.WORD in sorts or Sort.DATE in sorts or not self._may_be_sums(last):
            return []
        return [last] if self._sums(last, np.arange(last)) > (Sort.BLANK not in sorts) else []

    def _may_be_sums(self, row: int) -> bool:
        """A quick look, which spares a wide table from being read twice."""
        block = Block(self._block.columns[:MOST_CHECKED], self._block.lines)
        return Totals(block)._sums(row, np.arange(row)) > 0

    def _borne_out(self, label: int, rows: Ints) -> Ints:
        """All the rows, if all are totals; else the last row of the block, if that is one."""
        others = np.delete(np.arange(self._size), rows)
        at_end = rows[0] == len(others)
        labels = [self._block.columns[label].text(row) for row in rows[:MOST_CHECKED]]
        closing = at_end and len(set(labels)) == len(rows)
        sure = any(re.search(_SURE, text, re.IGNORECASE) for text in labels)
        bare = not self._has_words(label, rows[:MOST_CHECKED])
        if (closing or bare) and (sure or self._are_sums(rows, others)):
            return rows
        if closing and self._stand_out(label, rows, others, bare):
            return rows
        last = self._size - 1
        is_total = rows[-1] == last and not self._has_words(label, rows[-1:])
        return rows[-1:] if is_total and self._sums(last, np.arange(last)) else rows[:0]

    def _has_words(self, label: int, rows: Ints) -> bool:
        return any(
            sort_of(text) >= Sort.DATE
            for row in rows.tolist()
            for index, text in enumerate(self._block.row(row))
            if index != label
        )

    def _stand_out(self, label: int, rows: Ints, others: Ints, bare: bool) -> bool:
        """By a word among numbers or the reverse, a gap where others have none, or their size."""
        pairs = list(zip(self._words, self._numbers, strict=True))
        if not self._words[label][others].any() or any(
            words[others].all() and np.isfinite(numbers[rows]).any() for words, numbers in pairs
        ):
            return True
        held = [
            each
            for index, (words, numbers) in enumerate(pairs)
            for each in (words, np.isfinite(numbers))
            if index != label
        ]
        gap = any(each[others].mean() > 0.8 and not each[rows].any() for each in held)
        return bare and (gap or (len(others) >= MANY_ROWS and self._is_largest(rows[0], others)))

    def _is_largest(self, row: int, others: Ints) -> bool:
        larger = [
            abs(numbers[row]) > np.nanmax(abs(numbers[others]))
            for numbers in self._numbers
            if np.isfinite(numbers[row]) and np.isfinite(numbers[others]).any()
        ]
        return 2 * sum(larger) > len(larger)

    def _are_sums(self, rows: Ints, others: Ints) -> bool:
        """Whether most are the sum of the rows since the one before, or of all the rows above."""
        checked = rows[:MOST_CHECKED].tolist()
        hits = sum(
            any(self._sums(row, others[(others > start) & (others < row)]) for start in {after, -1})
            for after, row in zip([-1, *checked], checked, strict=False)
        )
        return 2 * hits > len(checked) - (rows[0] == len(others))

    def _sums(self, row: int, above: Ints) -> int:
        """How many of a row's numbers are sums of those above; 0 unless that is half or more."""
        hits = tried = 0
        for numbers in self._numbers:
            if np.isfinite(numbers[row]):
                terms = numbers[above][np.isfinite(numbers[above])]
                tried += 1
                if len(terms) > 1 and abs(numbers[row]) > abs(terms).max():
                    hits += bool(abs(terms.sum() - numbers[row]) < 1e-4 * abs(numbers[row]))
        return hits if 2 * hits >= tried else 0

    @cached_property
    def _readings(self) -> list[Readings]:
        return [Readings(column.texts) for column in self._block.columns]

    @cached_property
    def _numbers(self) -> list[Floats]:
        found = []
        for column, readings in zip(self._block.columns, self._readings, strict=True):
            way = int(readings.only[1].any())
            numbers = column.spread(readings.read(Sort.NUMBER, way), np.nan)
            found.append(numbers if column.numbers is None else np.fmax(numbers, column.numbers))
        return found

    @cached_property
    def _words(self) -> list[Flags]:
        """The cells that are words or dates."""
        return [
            column.spread(readings.sorts >= Sort.DATE, False)
            for column, readings in zip(self._block.columns, self._readings, strict=True)
        ]
