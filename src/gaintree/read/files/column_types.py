"""Types the columns of a text file, with what only a file has: options, and its other columns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, repeat

import numpy as np

from gaintree.cells.ambiguity import convention_of
from gaintree.cells.conversion import EXACT_FLOATS, recoded
from gaintree.cells.durations import parse_duration
from gaintree.cells.frame import Categories, Dates, Durations, Numbers
from gaintree.cells.numerals import MARKS, exact_value, is_plain
from gaintree.cells.parsing import TextType, text_type
from gaintree.cells.spellings import MergedSpellings, merge_spellings
from gaintree.cells.text_column import TextBlock, TextColumn
from gaintree.errors import GaintreeError
from gaintree.read.files.source import TextSource
from gaintree.read.text import typer
from gaintree.read.text.summary import TextSummary, are_whole
from gaintree.tree.column import Kind, Notation, Value


@dataclass(frozen=True)
class Vocabulary:
    """The categories of a whole column."""

    values: list[Value]
    codes: dict[str, int]  # for each text that is not a blank
    spellings: dict[str, int]

    def encode(self, column: TextColumn) -> Categories:
        codes = recoded(column.codes, list(map(self.codes.get, column.texts, repeat(-1))))
        return Categories(codes, self.values, self.spellings, declared=True)


class FileTyper:
    """Converts the columns of a training file, each as the summary of its whole text decides.

    `summaries` gives those of all the columns. It is called only if one is ambiguous by itself.
    """

    def __init__(self, source: TextSource, summaries: Callable[[], Iterable[TextSummary]]) -> None:
        self._source, self._summaries = source, summaries

    def kind(self, name: str, summary: TextSummary, asked: Kind | None) -> Kind:
        """The kind to read a column as. `asked` is the one that the user or the file names."""
        if asked is Kind.CATEGORY:
            return asked
        if asked is None or summary.holds_durations:
            return typer.infer_kind(name, summary)
        chosen = summary.kinds[asked] if asked is Kind.DATE else summary.commonest
        typer.refuse_all_invalid(name, chosen)
        if cell := chosen.first_invalid:
            n_invalid = summary.n_filled - chosen.n_valid
            self._source.file.note(typer.blanked_notice(name, chosen.kind, str(cell), n_invalid))
        return chosen.kind

    def numbers_or_dates(
        self, name: str, summary: TextSummary, kind: Kind, block: TextBlock
    ) -> Numbers | Dates:
        """A block of a column as this kind. If all the column's numbers are whole, as integers."""
        convention = self._convention(name, summary, kind)
        cells = typer.convert(name, block, summary.kinds[kind], convention)
        convention = convention or 0
        if isinstance(cells, Dates) or summary.fractional[convention] or not summary.n_filled:
            return cells
        column, whole = block.column, _as_integers(cells)
        rounded = (np.abs(cells.values) >= EXACT_FLOATS) & (column.codes >= 0)
        for row in np.flatnonzero(rounded).tolist():
            whole.values[row] = int(exact_value(column.text(row), MARKS[convention]))
        return whole

    def quantities(
        self, name: str, summary: TextSummary, asked: Kind | None, block: TextBlock
    ) -> Numbers:
        """A block of a column that holds numbers with a unit, or times of day."""
        assert summary.unitless
        kind = self.kind(name, summary.unitless, asked)
        numbers = self.numbers_or_dates(name, summary.unitless, kind, typer.without_units(block))
        return typer.with_units(numbers, summary.quantities)

    def parsed_numbers(self, column: TextColumn) -> Numbers:
        """The numbers of a column that the parser read in full, and so needs no summary."""
        numbers = column.numbers
        assert numbers is not None
        if column.texts:  # the one cell that proved the decimal mark
            numbers[(column.codes >= 0).argmax()] = exact_value(column.texts[0], column.mark or ".")
        is_formatted = not all(map(is_plain, column.texts))
        notation = Notation(self._source.decimal or column.mark, formatted=is_formatted or None)
        cells = Numbers(numbers, notation=notation, blanked_texts=[])
        # The first rows usually show that the numbers are not whole, which saves the full check.
        filled = (part[~np.isnan(part)] for part in (numbers[:100], numbers))
        if all(map(are_whole, filled)) and not np.isnan(numbers).all():
            return _as_integers(cells)
        return cells

    def durations(self, column: TextColumn) -> Durations:
        seconds = np.array(list(map(parse_duration, column.texts)), np.float64)
        return Durations(column.by_row(seconds, np.nan))

    def _convention(self, name: str, summary: TextSummary, kind: Kind) -> int | None:
        """The convention to read a column in (see `cells.ambiguity`), or None if either does."""
        evidence = summary.kinds[kind].evidence
        options = Notation(self._source.decimal, self._source.day_first)
        given = convention_of(options, evidence.text_type)
        return evidence.settle(name, given, lambda: self._assumed(summary, kind))

    def _assumed(self, summary: TextSummary, kind: Kind) -> int | None:
        """The convention of the file's other columns, or else the customary one, if any."""
        conventions = self._conventions_in_file[kind]
        if kind is Kind.NUMBER and self._source.separator == "," and 1 in conventions:
            return None  # between commas, `1,5` may be a list, so it settles no other column
        if conventions:
            return min(conventions) if len(conventions) == 1 else None
        own = summary.kinds[kind]
        if self._source.separator == ";":
            return None
        customary = own.customary()
        # `12.500` beside `850` is no decimal, but nor is it sure to have thousands.
        is_doubtful = own.suggests_thousands and customary == own.evidence.customary()
        return None if is_doubtful else customary

    @cached_property
    def _conventions_in_file(self) -> dict[Kind, set[int]]:
        """The conventions that the columns of numbers need, and those that the dates need."""
        conventions: dict[Kind, set[int]] = {Kind.NUMBER: set(), Kind.DATE: set()}
        for summary in self._summaries():
            if summary.is_uniform:
                conventions[summary.commonest.kind] |= summary.commonest.evidence.conventions
        return conventions

    def vocabulary(
        self, name: str, summary: TextSummary, counts: Mapping[str, int], verbatim: bool
    ) -> Vocabulary:
        """The categories of a column, given its texts' counts. `verbatim` merges no spellings."""
        if numbers := self._number_categories(name, summary, counts):
            values: list[Value] = [*sorted(set(numbers.values()))]
            code = {value: index for index, value in enumerate(values)}
            return Vocabulary(values, {text: code[each] for text, each in numbers.items()}, {})
        texts = list(filterfalse(str.isspace, counts))
        filled = counts if len(texts) == len(counts) else {text: counts[text] for text in texts}
        merged = MergedSpellings({}, []) if verbatim else merge_spellings(name, filled)
        for notice in merged.notices:
            self._source.file.note(notice)
        if merged.renamed:
            texts = list(dict.fromkeys(merged.renamed.get(text, text) for text in texts))
        codes = dict(zip(texts, range(len(texts)), strict=True))
        spellings = {text: codes[value] for text, value in merged.renamed.items()}
        codes.update(spellings)
        return Vocabulary([*texts], codes, spellings)

    def _number_categories(
        self, name: str, summary: TextSummary, texts: Iterable[str]
    ) -> dict[str, int | float] | None:
        """Each text's number, if the categories can be numbers.

        They can if all are plain numbers, and no two spell one value, as 250 and 250.0 do.
        """
        best = summary.commonest
        is_numbers = summary.is_uniform and best.kind is Kind.NUMBER
        if not is_numbers or best.currencies or best.evidence.percent:
            return None
        try:
            convention = self._convention(name, summary, Kind.NUMBER) or 0
        except GaintreeError:
            return None
        number = float if summary.fractional[convention] else int
        numerals = (text for text in texts if text_type(text) is TextType.NUMBER)
        values = {text: number(exact_value(text, MARKS[convention])) for text in numerals}
        return values if len({*values.values()}) == len({*map(str.strip, values)}) else None


def _as_integers(cells: Numbers) -> Numbers:
    blank = np.isnan(cells.values)
    integers = np.where(blank, 0, cells.values).astype(np.int64)
    return replace(cells, values=integers, blank=blank if blank.any() else None)
