"""What a column of text holds, added up block by block in bounded memory."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gaintree.cells.ambiguity import ExampleCell, NotationEvidence
from gaintree.cells.durations import is_duration, is_surely_duration
from gaintree.cells.numerals import INTEGER_LIMIT, shape_of
from gaintree.cells.parsing import TextType
from gaintree.cells.text_column import TextBlock
from gaintree.read.text.quantities import QuantitySummary
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.column import Kind

FEW_NUMBERS = 8  # distinct values; a column with no more may be categories, such as `2, 3, 5more`
SIGNS_WITH_POINT = {"$", "£", "¥", "₹"}  # currencies that are written with a decimal point


@dataclass(frozen=True)
class TextRules:
    """The ways in which a file's text and a frame's text are summarized and reported apart."""

    in_file: bool  # whether messages name the command's flags, and offer the options of a file
    reads_other_forms: bool  # whether `true` is a number, and `20240314` a date, as in prediction
    most_invalid_texts: int | None  # how many of the texts that it blanked a model remembers


FILE_RULES = TextRules(in_file=True, reads_other_forms=False, most_invalid_texts=10_000)
FRAME_RULES = TextRules(in_file=False, reads_other_forms=True, most_invalid_texts=None)


class KindSummary:
    """How well a column's cells read as one kind: numbers, dates or durations.

    A cell is invalid if it is neither of that kind nor a blank.
    """

    def __init__(self, kind: Kind, rules: TextRules) -> None:
        self.kind, self.rules = kind, rules
        self.evidence = NotationEvidence(TextType.of(kind), rules.in_file)
        self.n_valid = 0
        self.distinct: set[float] = set()  # no more values than it takes to pass FEW_NUMBERS
        self.first_invalid: ExampleCell | None = None
        self.invalid_texts: dict[str, None] = {}  # a set that keeps its order
        self.currencies: dict[str, ExampleCell] = {}  # the first cell with each
        self.is_measured = False  # whether the numbers have lost a unit
        self._has_round_thousand = False  # such as 12.500
        self._has_small_whole = False  # such as 850

    def add(self, block: TextBlock) -> None:
        text_type = self.evidence.text_type
        if block.has(text_type):
            own = block.of_kind(self.kind)
            self.evidence.add(block.parsed, own, block.first)
            self._add_distinct(block.parsed.read(text_type, 0)[own])
            if text_type is TextType.NUMBER:
                self._add_numerals(block, own)
        invalid = block.invalid(self.kind, self.rules.reads_other_forms)
        self.n_valid += block.n_filled - block.count(invalid)
        self._add_invalid(block, invalid)
        if block.column.numbers is not None:
            self._add_parsed(block, block.column.numbers)

    @property
    def suggests_thousands(self) -> bool:
        """Whether `12.500` likely has thousands: beside `850`, 12.5 would not be written so."""
        return self._has_round_thousand and self._has_small_whole

    def customary(self) -> int | None:
        """The usual convention for the column's ambiguous cells, if there is one.

        `$67,349` has thousands, and so has `67,349 €` or `67,349 km` beside a whole `950`.
        """
        cell, signs = self.evidence.ambiguous, self.currencies.keys()
        has_comma = cell is not None and "," in shape_of(cell.text)
        if signs and signs <= SIGNS_WITH_POINT:
            return 0
        if self._has_small_whole and (signs or (self.is_measured and has_comma)):
            return 0 if has_comma else 1
        return self.evidence.customary()

    def _add_numerals(self, block: TextBlock, own: Flags) -> None:
        """Adds the texts that are numbers."""
        parsed = block.parsed
        for currency, indices in parsed.currencies.items():
            texts = np.bincount(indices, minlength=len(own)) > 0
            if currency not in self.currencies and (cell := block.first(texts)):
                self.currencies[currency] = cell
        point, comma = parsed.values[:, own]
        self._has_round_thousand |= bool((comma[parsed.ambiguous[own]] % 10 == 0).any())
        self._has_small_whole |= _has_small(point[point == comma])

    def _add_invalid(self, block: TextBlock, invalid: Flags) -> None:
        self.first_invalid = self.first_invalid or block.first(invalid)
        # A column of only numbers is not worth listing as invalid dates, nor the reverse.
        if self.first_invalid and (self.n_valid or block.has(TextType.WORD)):
            most = self.rules.most_invalid_texts
            room = None if most is None else most - len(self.invalid_texts)
            codes = np.flatnonzero(invalid)[:room].tolist()
            texts = (str(block.objects.get(code, block.column.texts[code])) for code in codes)
            self.invalid_texts.update(dict.fromkeys(texts))

    def _add_parsed(self, block: TextBlock, by_row: Floats) -> None:
        """Adds the numbers that the parser read, which are not among the block's texts."""
        if self.kind is not Kind.NUMBER:
            self.first_invalid = self.first_invalid or block.first_row(~np.isnan(by_row))
            return
        if not (block.column.percent or self.evidence.bare):
            self.evidence.bare = block.first_row(abs(by_row) > 0)
        if not (block.column.mark or self._has_small_whole):
            self._has_small_whole = _has_small(block.numbers)
        self.n_valid += len(block.numbers)
        self._add_distinct(block.numbers)

    def _add_distinct(self, values: Floats) -> None:
        for some in (values[:100], values):  # the first few usually suffice
            if len(self.distinct) <= FEW_NUMBERS:
                self.distinct.update(np.unique(some)[: FEW_NUMBERS + 1].tolist())


class TextSummary:
    """All that decides the kind of a column of text. `kinds` are those that it is tried as."""

    def __init__(self, rules: TextRules, kinds: Iterable[Kind] = (Kind.NUMBER, Kind.DATE)) -> None:
        self.kinds = {kind: KindSummary(kind, rules) for kind in kinds}
        self.n_filled = 0  # cells that are neither blank nor a word for that
        self.has_missing_words = False  # such as NA
        self.fractional = [False, False]  # whether some number has a fraction, in each convention
        self.quantities = QuantitySummary()
        self.unitless: TextSummary | None = None  # if it has quantities: the same, of their numbers
        self._all_durations = True
        self._has_sure_duration = False
        self._has_codes = False  # digits that a number would not keep, such as 007
        self._has_decimals = False

    def add(self, block: TextBlock) -> None:
        numbers = self.quantities.add(block) if self.quantities.is_possible else {}
        if not self.quantities.is_possible:
            self.unitless = None
        elif numbers or self.unitless:
            self.unitless = self.unitless or deepcopy(self)  # until now, the two were the same
            self.unitless._add(block.with_texts(numbers))
            for summary in self.unitless.kinds.values():
                summary.is_measured = True
        self._add(block)

    def _add(self, block: TextBlock) -> None:
        self.n_filled += block.n_filled + len(block.numbers)
        self.has_missing_words |= block.has(TextType.MISSING)
        for summary in self.kinds.values():
            summary.add(block)
        if self._all_durations:
            self._add_durations(block)
        if block.has(TextType.NUMBER):
            self._add_numerals(block)
        if len(block.numbers):
            self._add_parsed(block.numbers)

    def _add_durations(self, block: TextBlock) -> None:
        texts, filled = block.column.texts, block.filled
        if len(block.numbers) or not all(map(is_duration, compress(texts, filled))):
            self._all_durations = False
        elif not self._has_sure_duration:
            self._has_sure_duration = any(map(is_surely_duration, compress(texts, filled)))

    def _add_numerals(self, block: TextBlock) -> None:
        """Adds the texts that are numbers."""
        parsed, own = block.parsed, block.of_kind(Kind.NUMBER)
        self._has_codes |= bool(parsed.is_code[own].any())
        for convention in (0, 1):
            numbers = parsed.read(TextType.NUMBER, convention)
            self.fractional[convention] |= not are_whole(numbers[own])
        self._has_decimals |= not are_whole(parsed.read(TextType.NUMBER, 0)[own & ~parsed.is_code])

    def _add_parsed(self, numbers: Floats) -> None:
        """Adds the numbers that the parser read."""
        is_settled = self._has_decimals and all(self.fractional)
        if not is_settled and not are_whole(numbers):
            self.fractional, self._has_decimals = [True, True], True

    @property
    def commonest(self) -> KindSummary:
        """The summary of the kind that the most cells have. Numbers win a tie."""
        return max(self.kinds.values(), key=lambda summary: summary.n_valid)

    @property
    def is_blank(self) -> bool:
        return not self.n_filled and not self.has_missing_words

    @property
    def is_uniform(self) -> bool:
        """Whether the filled cells are all numbers or all dates, and are not codes."""
        best = self.commonest
        all_valid = best.n_valid > 0 and not best.first_invalid
        return all_valid and best.kind is not Kind.DURATION and not self.holds_codes

    @property
    def holds_codes(self) -> bool:
        """Whether the numbers are labels: some are written as `007` is, and none has a fraction."""
        return self._has_codes and not self._has_decimals

    @property
    def holds_durations(self) -> bool:
        """Whether every filled cell is a duration, and one of them can be nothing else.

        Many that are written as `45 min` and `2 h` are so too.
        """
        found = self.quantities
        is_mixed = len(found.units) > 1 and found.is_sure and len(found.numbers) > FEW_NUMBERS
        return self._all_durations and (self._has_sure_duration or is_mixed)


def are_whole(numbers: Floats) -> bool:
    """Whether the numbers are all whole, and fit in 64 bits."""
    return bool(((np.floor(numbers) == numbers) & (np.abs(numbers) < INTEGER_LIMIT)).all())


def _has_small(numbers: Floats) -> bool:
    return bool(((numbers >= 1) & (numbers < 1000)).any())
