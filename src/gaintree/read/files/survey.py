"""What a column holds, gathered block by block in bounded memory, and the kind that follows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from gaintree.cells.doubt import Cell, Evidence
from gaintree.cells.durations import is_clock
from gaintree.cells.numerals import INTEGER_LIMIT
from gaintree.cells.readings import Readings, Sort
from gaintree.errors import GaintreeError
from gaintree.read.files.text_column import TextColumn
from gaintree.support.arrays import Flags, Floats

# A word among more distinct numbers than this, which fill this share, is a mistake.
FEW_NUMBERS = 8
NEARLY_ALL = 0.9
MOST_STRAY_WORDS = 10_000


class Examined:
    """One block of one column, with its texts read."""

    def __init__(self, column: TextColumn, place: Callable[[int], str]) -> None:
        self.column, self.place, self.readings = column, place, Readings(column.texts)
        self.having = self.readings.sorts == np.arange(len(Sort))[:, None]  # each sort's texts
        self.cells: list[int] = (self.having @ column.counts).tolist()  # of each sort

    def first(self, texts: Flags) -> Cell | None:
        """The first cell with any of these texts."""
        return self._first_row(self.column.spread(texts, False)) if texts.any() else None

    def first_parsed(self) -> Cell | None:
        """The first cell that the parser has read as a number."""
        numbers = self.column.numbers
        return None if numbers is None else self._first_row(~np.isnan(numbers))

    def _first_row(self, rows: Flags) -> Cell | None:
        row = int(rows.argmax()) if rows.any() else None
        return None if row is None else Cell(self.place(row), self.column.text(row))


@dataclass
class Tally:
    """The cells of a column that are numbers, or those that are dates."""

    evidence: Evidence
    cells: int = 0
    distinct: set[float] = field(default_factory=set)  # no more than it takes to pass FEW_NUMBERS
    stray: Cell | None = None  # the first cell that is something else
    stray_words: set[str] = field(default_factory=set)  # the first MOST_STRAY_WORDS of them

    def add_strays(self, part: Examined) -> None:
        sorts = part.readings.sorts
        strays = (sorts > Sort.MISSING.value) & (sorts != self.evidence.sort.value)
        self.stray = self.stray or part.first(strays)
        if part.cells[Sort.WORD] or (self.cells and self.stray):
            some = np.flatnonzero(strays)[: MOST_STRAY_WORDS - len(self.stray_words)]
            self.stray_words.update(map(part.column.texts.__getitem__, some.tolist()))

    def count(self, cells: int, values: Floats) -> None:
        self.cells += cells
        for some in (values[:100], values):
            if len(self.distinct) <= FEW_NUMBERS:
                self.distinct.update(np.unique(some)[: FEW_NUMBERS + 1].tolist())


class TextSurvey:
    def __init__(self) -> None:
        self.tallies = {sort: Tally(Evidence(sort)) for sort in (Sort.NUMBER, Sort.DATE)}
        self.filled = 0  # cells that are neither blank nor a word for that
        self.coded = self.percent = self.has_missing_words = False
        self.fractional = [False, False]  # for each way of reading the numbers
        self.currencies: dict[str, Cell] = {}
        self._all_clocks = True
        self._has_decimals = self._round_thousand = self._small_whole = False

    def add(self, part: Examined) -> None:
        self.filled += sum(part.cells[sort] for sort in (Sort.NUMBER, Sort.DATE, Sort.WORD))
        self.has_missing_words |= part.cells[Sort.MISSING] > 0
        if self._all_clocks and part.cells[Sort.WORD]:
            words = compress(part.column.texts, part.having[Sort.WORD])
            self._all_clocks = all(map(is_clock, words))
        for sort, tally in self.tallies.items():
            if part.cells[sort]:
                own = part.having[sort]
                tally.evidence.add(part.readings, own, part.first)
                tally.count(part.cells[sort], part.readings.read(sort, 0)[own])
                if sort is Sort.NUMBER:
                    self._add_numerals(part, own)
            tally.add_strays(part)
        if part.column.numbers is not None:
            numbers = part.column.numbers[~np.isnan(part.column.numbers)]
            self.filled += len(numbers)
            if not (part.column.mark or self._small_whole):
                self._small_whole = bool(((numbers >= 1) & (numbers < 1000)).any())
            self.tallies[Sort.NUMBER].count(len(numbers), numbers)
            self.tallies[Sort.DATE].stray = self.tallies[Sort.DATE].stray or part.first_parsed()
            if not (self._has_decimals and all(self.fractional)) and not are_whole(numbers):
                self.fractional, self._has_decimals = [True, True], True

    def _add_numerals(self, part: Examined, own: Flags) -> None:
        readings = part.readings
        self.coded |= bool(readings.coded[own].any())
        self.percent |= bool(readings.percent[own].any())
        for way in (0, 1):
            self.fractional[way] |= not are_whole(readings.read(Sort.NUMBER, way)[own])
        self._has_decimals |= not are_whole(readings.read(Sort.NUMBER, 0)[own & ~readings.coded])
        for currency, indices in readings.currencies.items():
            texts = np.bincount(indices, minlength=len(own)) > 0
            if currency not in self.currencies and (cell := part.first(texts)):
                self.currencies[currency] = cell
        point, comma = readings.values[:, own]
        self._round_thousand |= bool((comma[readings.ambiguous[own]] % 10 == 0).any())
        self._small_whole |= bool(((point == comma) & (point >= 1) & (point < 1000)).any())

    @property
    def suggests_thousands(self) -> bool:
        """Whoever writes 850 without decimals does not write twelve and a half as 12.500."""
        return self._round_thousand and self._small_whole

    @property
    def holds_durations(self) -> bool:
        others = any(tally.cells for tally in self.tallies.values())
        return self._all_clocks and self.filled > 0 and not others

    @property
    def likeliest(self) -> Sort:
        return max(self.tallies, key=lambda sort: self.tallies[sort].cells)

    @property
    def is_pure(self) -> bool:
        """Whether all cells are numbers, or all are dates, and none is a code such as 007."""
        tally = self.tallies[self.likeliest]
        return tally.cells > 0 and not tally.stray and not self._holds_codes

    @property
    def _holds_codes(self) -> bool:
        return self.coded and not self._has_decimals

    def own_sort(self, name: str) -> Sort:
        """NUMBER, DATE or WORD, where the user has not said which."""
        sort = self.likeliest
        tally = self.tallies[sort]
        if self.is_pure and len(self.currencies) > 1:
            one, another, *_ = self.currencies.values()
            raise GaintreeError(
                f"Column {name!r} mixes currencies: {one} and {another}. Convert them, or give "
                "--numeric to disregard the signs or --categorical to read it as categories "
                "(numeric= or categorical= in Python)."
            )
        if self.is_pure:
            return sort
        many = len(tally.distinct) > FEW_NUMBERS and tally.cells >= NEARLY_ALL * self.filled
        if many and not self._holds_codes:
            raise GaintreeError(
                f"Column {name!r} holds {sort.name.lower()}s, but also {tally.stray}. Correct the "
                "cell, leave its line out with --skip-lines, or name the column in --numeric to "
                "read such cells as blank, or in --categorical to read it as categories "
                "(skip_lines=, numeric= or categorical= in Python)."
            )
        return Sort.WORD


def are_whole(numbers: Floats) -> bool:
    return bool(((np.floor(numbers) == numbers) & (np.abs(numbers) < INTEGER_LIMIT)).all())


def count_texts(column: TextColumn, counts: Counter[str]) -> Counter[str]:
    for text, count in zip(column.texts, column.counts.tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    return counts
