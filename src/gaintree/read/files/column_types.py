"""Turns a column's text into numbers, dates or categories."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.cells.frame import Categories, Dates, Numbers
from gaintree.cells.numerals import MARKS, exact_value, number_form, shape_of
from gaintree.cells.spellings import folded, merge
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files.base import add_notice
from gaintree.read.files.blocks import TextColumn
from gaintree.read.files.matching import FileMatcher
from gaintree.read.files.readings import Sort, sort_of
from gaintree.read.files.source import TextSource
from gaintree.read.files.survey import Evidence, Examined, TextSurvey
from gaintree.support.arrays import Floats
from gaintree.tree.schema import Column, Kind, Notation, Value

EXACT_FLOATS = 2.0**53


@dataclass(frozen=True)
class Vocabulary:
    """The categories of a whole column."""

    values: list[Value]
    codes: dict[str, int]  # for each text that is not a blank
    spellings: dict[str, int]

    def encode(self, column: TextColumn) -> Categories:
        codes = np.array([self.codes.get(text, -1) for text in column.texts], np.int32)
        return Categories(column.spread(codes, -1), self.values, self.spellings, declared=True)


class ColumnTyper:
    """Reads columns to learn from, by what their surveys say."""

    def __init__(
        self, source: TextSource, options: FileOptions, surveys: Callable[[], Iterable[TextSurvey]]
    ) -> None:
        self._source, self._options, self._surveys = source, options, surveys

    def sort(self, name: str, survey: TextSurvey, kind: Kind | None) -> Sort:
        """NUMBER, DATE or WORD."""
        if kind is Kind.CATEGORY:
            return Sort.WORD
        if kind is None:
            is_blank = survey.filled == 0 and not survey.has_missing_words
            return Sort.NUMBER if is_blank else survey.own_sort(name)
        sort = Sort.DATE if kind is Kind.DATE else survey.likeliest
        tally = survey.tallies[sort]
        if tally.stray and not tally.cells:
            raise GaintreeError(
                f"Column {name!r} has no {sort.name.lower()}s, only text such as {tally.stray}. "
                "Take it out of --numeric (numeric= in Python)."
            )
        if tally.stray:
            count = survey.filled - tally.cells
            add_notice(
                self._source.notices,
                f"In column {name!r}, {count:,} cell{' is' if count == 1 else 's are'} not a "
                f"{sort.name.lower()} and read as blank, such as {tally.stray}.",
            )
        return sort

    def ordered(self, name: str, survey: TextSurvey, sort: Sort, part: Examined) -> Numbers | Dates:
        way, strays = self._way(name, survey, sort), sorted(survey.tallies[sort].stray_words)
        if sort is Sort.DATE:
            notation = Notation(day_first=None if way is None else way == 0)
            return Dates(_values(part, sort, way), notation, strays)
        notation = Notation(None if way is None else MARKS[way])
        numbers = _values(part, sort, way)
        if survey.fractional[way or 0] or not survey.tallies[sort].cells:
            return Numbers(numbers, None, notation, strays)
        blank = np.isnan(numbers)
        integers = np.where(blank, 0, numbers).astype(np.int64)
        column = part.column
        for row in np.flatnonzero((np.abs(numbers) >= EXACT_FLOATS) & (column.codes >= 0)).tolist():
            integers[row] = int(exact_value(column.text(row), MARKS[way or 0]))
        return Numbers(integers, blank if blank.any() else None, notation, strays)

    def _way(self, name: str, survey: TextSurvey, sort: Sort) -> int | None:
        given = _given_way(self._options, self._source, sort)
        evidence = survey.tallies[sort].evidence
        return evidence.settle(name, given, lambda: self._assume(survey, sort))

    def _assume(self, survey: TextSurvey, sort: Sort) -> int | None:
        """The way of the file's other columns, or else the custom for such a file."""
        ways = self._ways_in_file[sort]
        if sort is Sort.NUMBER and self._source.separator == ",":
            # Here `1,5` may as well be a list, so it speaks only for its own column.
            ways = {0, 1} if 1 in ways else ways
        if ways:
            return min(ways) if len(ways) == 1 else None
        evidence = survey.tallies[sort].evidence
        return None if survey.suggests_thousands else _customary_way(evidence, self._source)

    @cached_property
    def _ways_in_file(self) -> dict[Sort, set[int]]:
        ways: dict[Sort, set[int]] = {Sort.NUMBER: set(), Sort.DATE: set()}
        for survey in self._surveys():
            if survey.is_pure:
                ways[survey.likeliest] |= survey.tallies[survey.likeliest].evidence.ways
        return ways

    def vocabulary(self, name: str, survey: TextSurvey, counts: Mapping[str, int]) -> Vocabulary:
        if numbers := self._number_categories(name, survey, counts):
            values: list[Value] = [*sorted(set(numbers.values()))]
            code = {value: index for index, value in enumerate(values)}
            return Vocabulary(values, {text: code[each] for text, each in numbers.items()}, {})
        merged = merge(name, {text: count for text, count in counts.items() if not text.isspace()})
        for notice in merged.notices:
            add_notice(self._source.notices, notice)
        values = [*sorted(set(merged.values.values()))]
        code = {value: index for index, value in enumerate(values)}
        return Vocabulary(
            values,
            {text: code[value] for text, value in merged.values.items()},
            {text: code[value] for text, value in merged.values.items() if text != value},
        )

    def _number_categories(
        self, name: str, survey: TextSurvey, texts: Iterable[str]
    ) -> dict[str, int | float] | None:
        """Plain numbers are categories by value, unless that would join 1.1 and 1.10."""
        if not survey.is_pure or survey.likeliest is not Sort.NUMBER or survey.currencies:
            return None
        try:
            way = self._way(name, survey, Sort.NUMBER) or 0
        except GaintreeError:
            return None
        numerals = [text for text in texts if sort_of(text) is Sort.NUMBER]
        if any((form := number_form(shape_of(text))) and form.percent for text in numerals):
            return None
        if not survey.fractional[way]:
            return {text: int(exact_value(text, MARKS[way])) for text in numerals}
        values: dict[str, int | float] = {
            text: float(exact_value(text, MARKS[way])) for text in numerals
        }
        fractions = {text.strip(): value for text, value in values.items() if value % 1}
        return values if len(set(fractions.values())) == len(fractions) else None


class SchemaReader:
    """Reads columns to predict from, as a model's schema says."""

    def __init__(self, source: TextSource, options: FileOptions) -> None:
        self._source, self._options = source, options
        self._matchers: dict[str, FileMatcher] = {}
        # Kept from batch to batch, as a late cell may show that early ones were misread.
        self._evidence: dict[tuple[str, Sort], Evidence] = {}
        self._assumed: dict[tuple[str, Sort], int] = {}

    def ordered(self, name: str, column: Column, part: Examined) -> Numbers | Dates:
        sort = Sort.DATE if column.kind is Kind.DATE else Sort.NUMBER
        strays = part.strays(sort)
        if strays.any() and column.spellings:
            blanked = set(map(folded, column.spellings))
            strays &= np.array([folded(text) not in blanked for text in part.column.texts])
        if stray := part.first(strays) or (sort is Sort.DATE and part.first_parsed()):
            raise GaintreeError(
                f"The model reads column {name!r} as {sort.name.lower()}s, but it holds {stray}. "
                "Correct the cell, or leave it blank."
            )
        evidence = self._evidence.setdefault((name, sort), Evidence(sort))
        evidence.add(part)
        given = self._expected_way(sort, column.notation)
        given = self._assumed.get((name, sort)) if given is None else given
        way = evidence.settle(name, given, lambda: _customary_way(evidence, self._source))
        if evidence.ambiguous and way is not None:
            self._assumed[name, sort] = way
        values = _values(part, sort, way)
        return Dates(values) if sort is Sort.DATE else Numbers(values)

    def decimal(self, column: Column) -> str | None:
        return self._source.decimal or column.notation.decimal

    def _expected_way(self, sort: Sort, notation: Notation) -> int | None:
        given = _given_way(self._options, self._source, sort)
        return _way_of(notation.decimal, notation.day_first, sort) if given is None else given

    def categories(self, name: str, column: Column, cells: TextColumn) -> Categories:
        if name not in self._matchers or self._matchers[name].column is not column:
            self._matchers[name] = FileMatcher(column)
        mark = self.decimal(column) or "."
        return self._matchers[name].encode(cells, mark)


def _values(part: Examined, sort: Sort, way: int | None) -> Floats:
    column = part.column
    if column.numbers is not None and sort is Sort.NUMBER and not part.cells[sort]:
        return column.numbers
    values = column.spread(part.readings.read(sort, way or 0), np.nan)
    if column.numbers is None or sort is Sort.DATE:
        return values
    return np.fmax(values, column.numbers, out=values)


def _way_of(decimal: str | None, day_first: bool | None, sort: Sort) -> int | None:
    if sort is Sort.NUMBER:
        return None if decimal is None else MARKS.index(decimal)
    return None if day_first is None else int(not day_first)


def _given_way(options: FileOptions, source: TextSource, sort: Sort) -> int | None:
    return _way_of(source.decimal, options.day_first, sort)


def _customary_way(evidence: Evidence, source: TextSource) -> int | None:
    """`1.234` has a decimal point, except between semicolons. `1,234` has no custom."""
    cell = evidence.ambiguous
    dotted = evidence.sort is Sort.NUMBER and cell is not None and "," not in shape_of(cell.text)
    return 0 if dotted and source.separator != ";" else None
