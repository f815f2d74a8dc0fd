"""Converts a column's text into numbers, dates, durations or categories."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, repeat

import numpy as np

from gaintree.cells.conversion import recoded
from gaintree.cells.doubt import way_of
from gaintree.cells.durations import seconds_spelled
from gaintree.cells.frame import Categories, Dates, Durations, Numbers
from gaintree.cells.numerals import MARKS, exact_value
from gaintree.cells.readings import TextType, text_type
from gaintree.cells.spellings import MergedSpellings, merge
from gaintree.errors import GaintreeError, Notice
from gaintree.read.files.source import TextSource
from gaintree.read.files.survey import ColumnBlock, TextSurvey, are_whole
from gaintree.read.files.text_column import TextColumn
from gaintree.support.arrays import Floats
from gaintree.tree.schema import Kind, Notation, Value

EXACT_FLOATS = 2.0**53


@dataclass(frozen=True)
class Vocabulary:
    """The categories of a whole column."""

    values: list[Value]
    codes: dict[str, int]  # for each text that is not a blank
    spellings: dict[str, int]

    def encode(self, column: TextColumn) -> Categories:
        codes = recoded(column.codes, list(map(self.codes.get, column.texts, repeat(-1))))
        return Categories(codes, self.values, self.spellings, declared=True)


class ColumnTyper:
    """Converts the columns of a training file, as the survey of each whole column decides."""

    def __init__(self, source: TextSource, surveys: Callable[[], Iterable[TextSurvey]]) -> None:
        self._source, self._surveys = source, surveys

    def sort(self, name: str, survey: TextSurvey, kind: Kind | None) -> TextType:
        """What to read the column as: NUMBER, DATE or WORD. `kind` is what the user asked for."""
        if kind is Kind.CATEGORY:
            return TextType.WORD
        if kind is None:
            is_blank = survey.filled == 0 and not survey.has_missing_words
            return TextType.NUMBER if is_blank else survey.own_sort(name)
        sort = TextType.DATE if kind is Kind.DATE else survey.likeliest
        tally, noun = survey.tallies[sort], sort.name.lower()
        if tally.stray and not tally.cells:
            raise GaintreeError(
                f"Column {name!r} has no {noun}s, only text such as {tally.stray}. "
                "Take it out of --numeric (numeric= in Python)."
            )
        if tally.stray:
            text = (
                f"In column {name!r}, cells that are not {noun}s, such as {tally.stray}, were "
                f"read as blanks: {survey.filled - tally.cells:,} in all."
            )
            self._source.file.note(Notice(text, quotes=name))
        return sort

    def numbers_or_dates(
        self, name: str, survey: TextSurvey, sort: TextType, block: ColumnBlock
    ) -> Numbers | Dates:
        found = self._way(name, survey, sort)
        column, tally = block.column, survey.tallies[sort]
        tally.evidence.refuse_two_scales(name)
        tally.evidence.refuse_either_century(name)
        notation, way = tally.evidence.notation(found), found or 0
        numbers = column.values(
            block.readings.read(sort, way), with_numbers=sort is TextType.NUMBER
        )
        strays = sorted(tally.stray_words)
        if sort is TextType.DATE:
            return Dates(numbers, notation, strays)
        if survey.fractional[way] or not tally.cells:
            return Numbers(numbers, None, notation, strays)
        whole = _as_integers(numbers, notation, strays)
        rounded = (np.abs(numbers) >= EXACT_FLOATS) & (column.codes >= 0)
        for row in np.flatnonzero(rounded).tolist():
            whole.values[row] = int(exact_value(column.text(row), MARKS[way]))
        return whole

    def parsed_numbers(self, column: TextColumn) -> Numbers:
        """The numbers of a column that the parser read in full, and so needs no survey."""
        numbers, notation = column.numbers, Notation(self._source.decimal or column.mark)
        assert numbers is not None
        if column.texts:  # the one cell that proved the decimal mark
            numbers[(column.codes >= 0).argmax()] = exact_value(column.texts[0], column.mark or ".")
        # The first rows usually show that the numbers are not whole, which saves the full check.
        filled = (part[~np.isnan(part)] for part in (numbers[:100], numbers))
        if all(map(are_whole, filled)) and not np.isnan(numbers).all():
            return _as_integers(numbers, notation, [])
        return Numbers(numbers, None, notation, [])

    def durations(self, column: TextColumn) -> Durations:
        seconds = np.array(list(map(seconds_spelled, column.texts)), np.float64)
        return Durations(column.spread(seconds, np.nan))

    def _way(self, name: str, survey: TextSurvey, sort: TextType) -> int | None:
        """Which of the two ways to read the column in (see `cells.doubt`), or None if either
        does."""
        given = way_of(Notation(self._source.decimal, self._source.day_first), sort)
        evidence = survey.tallies[sort].evidence
        return evidence.settle(name, given, lambda: self._assume(survey, sort))

    def _assume(self, survey: TextSurvey, sort: TextType) -> int | None:
        """The way of the file's other columns, or else the custom for such a file, if it has
        one."""
        ways = self._ways_in_file[sort]
        if sort is TextType.NUMBER and self._source.separator == "," and 1 in ways:
            return None  # between commas, `1,5` may be a list, so it settles no other column
        if ways:
            return min(ways) if len(ways) == 1 else None
        has_custom = self._source.separator != ";" and not survey.suggests_thousands
        return survey.tallies[sort].evidence.custom() if has_custom else None

    @cached_property
    def _ways_in_file(self) -> dict[TextType, set[int]]:
        ways: dict[TextType, set[int]] = {TextType.NUMBER: set(), TextType.DATE: set()}
        for survey in self._surveys():
            if survey.is_pure:
                ways[survey.likeliest] |= survey.tallies[survey.likeliest].evidence.ways
        return ways

    def vocabulary(
        self, name: str, survey: TextSurvey, counts: Mapping[str, int], as_typed: bool
    ) -> Vocabulary:
        """The categories of a column whose texts have these counts. `as_typed` merges none."""
        if numbers := self._number_categories(name, survey, counts):
            values: list[Value] = [*sorted(set(numbers.values()))]
            code = {value: index for index, value in enumerate(values)}
            return Vocabulary(values, {text: code[each] for text, each in numbers.items()}, {})
        texts = list(filterfalse(str.isspace, counts))
        filled = counts if len(texts) == len(counts) else {text: counts[text] for text in texts}
        merged = MergedSpellings({}, []) if as_typed else merge(name, filled)
        for notice in merged.notices:
            self._source.file.note(notice)
        if merged.renamed:
            texts = list(dict.fromkeys(merged.renamed.get(text, text) for text in texts))
        codes = dict(zip(texts, range(len(texts)), strict=True))
        spellings = {text: codes[value] for text, value in merged.renamed.items()}
        codes.update(spellings)
        return Vocabulary([*texts], codes, spellings)

    def _number_categories(
        self, name: str, survey: TextSurvey, texts: Iterable[str]
    ) -> dict[str, int | float] | None:
        """Each text's number, if all are plain numbers and no two spell one value, as 250 and 250.0
        do."""
        is_number = survey.is_pure and survey.likeliest is TextType.NUMBER
        if not is_number or survey.currencies or survey.tallies[TextType.NUMBER].evidence.percent:
            return None
        try:
            way = self._way(name, survey, TextType.NUMBER) or 0
        except GaintreeError:
            return None
        number = float if survey.fractional[way] else int
        numerals = (text for text in texts if text_type(text) is TextType.NUMBER)
        values = {text: number(exact_value(text, MARKS[way])) for text in numerals}
        return values if len({*values.values()}) == len({*map(str.strip, values)}) else None


def _as_integers(numbers: Floats, notation: Notation, strays: Sequence[str]) -> Numbers:
    blank = np.isnan(numbers)
    integers = np.where(blank, 0, numbers).astype(np.int64)
    return Numbers(integers, blank if blank.any() else None, notation, strays)
