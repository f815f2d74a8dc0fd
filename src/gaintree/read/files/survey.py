"""Surveys what a column of text holds, block by block in bounded memory, to decide its kind."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np

from gaintree.cells.doubt import ExampleCell, NotationEvidence, blank_cure, category_cure
from gaintree.cells.durations import is_duration, is_surely_duration
from gaintree.cells.numerals import INTEGER_LIMIT
from gaintree.cells.readings import ParsedTexts, TextType
from gaintree.errors import Cure, GaintreeError
from gaintree.read.files.text_column import TextColumn
from gaintree.support.arrays import Flags, Floats

# A word is a mistake in a column where more than so many distinct numbers fill this share.
FEW_NUMBERS = 8
NEARLY_ALL = 0.9
MOST_STRAY_WORDS = 10_000


class ColumnBlock:
    """One block of one column, with each of its distinct texts read by the grammar."""

    def __init__(self, column: TextColumn, place: Callable[[int], str]) -> None:
        self.column, self.place = column, place
        self.readings = ParsedTexts(column.texts)
        self.is_sort = self.readings.sorts == np.arange(len(TextType))[:, None]  # sorts by texts
        self.cells: list[int] = (self.is_sort @ column.counts).tolist()  # how many of each sort

    def first(self, texts: Flags) -> ExampleCell | None:
        """The first cell with any of these texts."""
        return self.first_row(self.column.spread(texts, False)) if texts.any() else None

    def first_row(self, rows: Flags) -> ExampleCell | None:
        if not rows.any():
            return None
        row = int(rows.argmax())
        return ExampleCell(self.place(row), self.column.text(row))


@dataclass
class Tally:
    """What a survey has seen of a column's numbers, or of its dates."""

    evidence: NotationEvidence
    cells: int = 0
    distinct: set[float] = field(default_factory=set)  # no more than it takes to pass FEW_NUMBERS
    stray: ExampleCell | None = None  # the first cell that is something else
    stray_words: set[str] = field(default_factory=set)  # the first MOST_STRAY_WORDS of them

    def add_strays(self, block: ColumnBlock) -> None:
        sorts = block.readings.sorts
        strays = (sorts > TextType.MISSING.value) & (sorts != self.evidence.sort.value)
        self.stray = self.stray or block.first(strays)
        if block.cells[TextType.WORD] or (self.cells and self.stray):
            room = MOST_STRAY_WORDS - len(self.stray_words)
            texts = block.column.texts
            self.stray_words.update(texts[at] for at in np.flatnonzero(strays)[:room].tolist())

    def count(self, cells: int, values: Floats) -> None:
        self.cells += cells
        for some in (values[:100], values):  # the first few usually suffice
            if len(self.distinct) <= FEW_NUMBERS:
                self.distinct.update(np.unique(some)[: FEW_NUMBERS + 1].tolist())


class TextSurvey:
    """What the cells of one column have been so far."""

    def __init__(self) -> None:
        self.tallies = {
            sort: Tally(NotationEvidence(sort)) for sort in (TextType.NUMBER, TextType.DATE)
        }
        self.filled = 0  # cells that are neither blank nor a word for that
        self.has_missing_words = False  # such as NA
        self.coded = False  # some cell has digits that a number would not keep, as 007 has
        self.fractional = [False, False]  # for each way of reading the numbers
        self.currencies: dict[str, ExampleCell] = {}  # the first cell of each
        self._all_durations = True  # of its words
        self._has_sure_duration = False
        self._has_decimals = False
        self._has_round_thousand = False  # such as 12.500
        self._has_small_whole = False  # such as 850

    def add(self, block: ColumnBlock) -> None:
        self.filled += sum(
            block.cells[sort] for sort in (TextType.NUMBER, TextType.DATE, TextType.WORD)
        )
        self.has_missing_words |= block.cells[TextType.MISSING] > 0
        if self._all_durations and block.cells[TextType.WORD]:
            words = partial(compress, block.column.texts, block.is_sort[TextType.WORD])
            self._all_durations = all(map(is_duration, words()))
            self._has_sure_duration |= self._all_durations and any(map(is_surely_duration, words()))
        for sort, tally in self.tallies.items():
            if block.cells[sort]:
                own = block.is_sort[sort]
                tally.evidence.add(block.readings, own, block.first)
                tally.count(block.cells[sort], block.readings.read(sort, 0)[own])
                if sort is TextType.NUMBER:
                    self._add_numerals(block, own)
            tally.add_strays(block)
        if (parsed := block.column.numbers) is not None:
            self._add_parsed(block, parsed)

    def _add_parsed(self, block: ColumnBlock, by_row: Floats) -> None:
        """Adds the numbers that the parser read, which are not among the block's texts."""
        is_parsed = ~np.isnan(by_row)
        numbers, evidence = by_row[is_parsed], self.tallies[TextType.NUMBER].evidence
        if not block.column.percent:
            evidence.bare = evidence.bare or block.first_row(is_parsed & (by_row != 0))
        self.filled += len(numbers)
        if not (block.column.mark or self._has_small_whole):
            self._has_small_whole = bool(((numbers >= 1) & (numbers < 1000)).any())
        self.tallies[TextType.NUMBER].count(len(numbers), numbers)
        dates = self.tallies[TextType.DATE]
        dates.stray = dates.stray or block.first_row(is_parsed)
        is_settled = self._has_decimals and all(self.fractional)
        if not is_settled and not are_whole(numbers):
            self.fractional, self._has_decimals = [True, True], True

    def _add_numerals(self, block: ColumnBlock, own: Flags) -> None:
        """Adds the texts that are numbers, which `own` marks."""
        readings = block.readings
        self.coded |= bool(readings.coded[own].any())
        for way in (0, 1):
            self.fractional[way] |= not are_whole(readings.read(TextType.NUMBER, way)[own])
        self._has_decimals |= not are_whole(
            readings.read(TextType.NUMBER, 0)[own & ~readings.coded]
        )
        for currency, indices in readings.currencies.items():
            texts = np.bincount(indices, minlength=len(own)) > 0
            if currency not in self.currencies and (cell := block.first(texts)):
                self.currencies[currency] = cell
        point, comma = readings.values[:, own]
        self._has_round_thousand |= bool((comma[readings.ambiguous[own]] % 10 == 0).any())
        self._has_small_whole |= bool(((point == comma) & (point >= 1) & (point < 1000)).any())

    @property
    def suggests_thousands(self) -> bool:
        """Whether `12.500` likely has thousands: beside `850`, 12.5 would not be written so."""
        return self._has_round_thousand and self._has_small_whole

    @property
    def holds_durations(self) -> bool:
        others = any(tally.cells for tally in self.tallies.values())
        return self._all_durations and self._has_sure_duration and not others

    @property
    def likeliest(self) -> TextType:
        return max(self.tallies, key=lambda sort: self.tallies[sort].cells)

    @property
    def is_pure(self) -> bool:
        """Whether all cells are numbers, or all are dates, and none is a code such as 007."""
        tally = self.tallies[self.likeliest]
        return tally.cells > 0 and not tally.stray and not self._holds_codes

    @property
    def _holds_codes(self) -> bool:
        return self.coded and not self._has_decimals

    def own_sort(self, name: str) -> TextType:
        """What the column is if the user has not said: NUMBER, DATE or WORD."""
        sort = self.likeliest
        tally = self.tallies[sort]
        cures = [Cure(f"Read it as {sort.name.lower()}s", {"numeric": [name]}), category_cure(name)]
        if self.is_pure and len(self.currencies) > 1:
            one, another, *_ = self.currencies.values()
            raise GaintreeError(
                f"Column {name!r} mixes currencies: {one} and {another}. Convert them, or give "
                "--numeric to disregard the signs or --categorical to read it as categories "
                "(numeric= or categorical= in Python).",
                cures=cures,
            )
        if self.is_pure:
            return sort
        many = len(tally.distinct) > FEW_NUMBERS and tally.cells >= NEARLY_ALL * self.filled
        if many and tally.stray and not self._holds_codes:
            raise GaintreeError(
                f"Column {name!r} holds {sort.name.lower()}s, but also {tally.stray}. Correct the "
                "cell, or leave its line out with --skip-lines. If it means a blank, give it to "
                "--blanks. Or name the column in --numeric to read all such cells as blanks, or in "
                "--categorical to read it as categories (skip_lines=, blanks=, numeric= or "
                "categorical= in Python).",
                cures=[blank_cure(tally.stray.text), *cures],
            )
        return TextType.WORD


def are_whole(numbers: Floats) -> bool:
    return bool(((np.floor(numbers) == numbers) & (np.abs(numbers) < INTEGER_LIMIT)).all())


def count_texts(column: TextColumn, counts: Counter[str]) -> Counter[str]:
    for text, count in zip(column.texts, column.counts.tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    return counts
