"""Decides whether a file's first row is data or names, by comparing it with the rows below."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from gaintree.cells.numerals import exact_value
from gaintree.cells.parsing import TextType, text_type
from gaintree.cells.spellings import folded
from gaintree.read.files.grid import Row

SAMPLE_COLUMNS = 20  # from each end
YEARS = range(1900, 2101)


class RowComparison:
    """How the cells of one row compare with the cells below them."""

    def __init__(self, row: Row, below: Sequence[Row]) -> None:
        self._numbers: list[str] = []  # its numbers or dates that stand over more of them
        self._out_of_range = 0  # how many of those are outside the range of their column
        self.words_over_numbers = 0  # its words that stand over numbers or dates
        self._recurring_words = 0  # its words that their column has again
        self._lone_words = 0  # its words that do not recur, in a column whose other words mostly do
        # A repeated header must not make the first one look like data.
        names = list(map(folded, row))
        others = [each for each in below if not _is_copy(each, names)]
        self._is_common_row = len(below) - len(others) >= max(2, len(below) / 4)
        places = range(len(row))
        for at in sorted({*places[:SAMPLE_COLUMNS], *places[-SAMPLE_COLUMNS:]}):
            column = (each[at].strip() for each in others if at < len(each))
            self._compare(row[at], Counter(filter(None, column)))

    def _compare(self, cell: str, below: Counter[str]) -> None:
        own, types = text_type(cell), Counter[TextType]()
        for text, count in below.items():
            types[text_type(text)] += count
        usual = max((TextType.WORD, TextType.NUMBER, TextType.DATE), key=types.__getitem__)
        if own is TextType.BLANK or (own is TextType.MISSING and usual is not TextType.WORD):
            return
        if own in (TextType.NUMBER, TextType.DATE) and (own is usual or not below):
            self._numbers.append(cell)
            if own is TextType.NUMBER and below:
                values = [exact_value(text, ".") for text in below if text_type(text) is own]
                self._out_of_range += not min(values) <= exact_value(cell, ".") <= max(values)
        elif folded(cell) in map(folded, below):
            self._recurring_words += 1
        elif usual is not TextType.WORD:
            self.words_over_numbers += 1
        elif below:
            self._lone_words += min(below.values()) > 1 or below.total() > 3 * len(below)

    @property
    def is_data(self) -> bool:
        recurring = self._recurring_words
        if self.words_over_numbers:
            return recurring > 0 and len(self._numbers) + recurring > 2 * self.words_over_numbers
        if self._is_common_row:
            return True
        if self._numbers:
            return recurring > 0 or not self._numbers_are_names
        return recurring >= max(2, self._lone_words + 1)

    @property
    def is_header(self) -> bool:
        """Whether the row is plainly names. A row can be neither that nor plainly data."""
        only_lone_words = self._lone_words > 0 and not self._recurring_words
        return not self.is_data and (self.words_over_numbers > 0 or only_lone_words)

    @property
    def _numbers_are_names(self) -> bool:
        """Whether the numbers run in order as names do: 0, 1, 2, or years, or wavelengths."""
        if any(text_type(cell) is TextType.DATE for cell in self._numbers):
            return False
        values = [float(exact_value(cell, ".")) for cell in self._numbers]
        steps = {after - before for before, after in pairwise(values)}
        if steps == {1} and values[0] in (0, 1):
            return len(values) > 3 or self._lone_words > 0 or self._out_of_range > 1
        is_in_order = not steps or min(steps) > 0 or max(steps) < 0
        if self._out_of_range < len(values) or not is_in_order:
            return False
        are_years = all(value in YEARS for value in values)
        return len(values) > 4 or (are_years and len(values) + self._lone_words > 1)


def _is_copy(row: Row, names: list[str]) -> bool:
    """Whether a row repeats the folded names: in any order, if they are three or more."""
    if folded(row[0]) not in names:
        return False
    cells = list(map(folded, row))
    return sorted(cells) == sorted(names) if len(set(names)) == len(names) > 2 else cells == names
