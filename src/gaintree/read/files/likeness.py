"""Whether a file's first row is like the rows below it, and so may be data and not their names."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from gaintree.cells.numerals import exact_value
from gaintree.cells.readings import Sort, sort_of
from gaintree.cells.spellings import folded
from gaintree.read.files.grid import Row

SAMPLE_COLUMNS = 20  # from each end
YEARS = range(1900, 2101)


class Likeness:
    def __init__(self, row: Row, below: Sequence[Row]) -> None:
        self._numbers: list[str] = []  # numbers or dates, above more of them
        self._unlike = 0  # how many of those are outside the range of their column
        self.words = 0  # above numbers or dates
        self.recurring = 0  # words that their column has again
        self.odd = 0  # words that it has not, though its words mostly recur
        # A repeated header must not make the first one look like data.
        own = list(map(folded, row))
        order = sorted if len(set(own)) == len(own) > 2 else list
        others = [
            each
            for each in below
            if folded(each[0]) not in own or order(map(folded, each)) != order(own)
        ]
        self._is_common = len(below) - len(others) >= max(2, len(below) / 4)
        for at in sorted({*range(len(row))[:SAMPLE_COLUMNS], *range(len(row))[-SAMPLE_COLUMNS:]}):
            self._add(row[at], Counter(each[at].strip() for each in others if at < len(each)))

    def _add(self, cell: str, counts: Counter[str]) -> None:
        del counts[""]
        sort, sorts = sort_of(cell), Counter[Sort]()
        for text, count in counts.items():
            sorts[sort_of(text)] += count
        usual = max((Sort.WORD, Sort.NUMBER, Sort.DATE), key=sorts.__getitem__)
        if sort is Sort.BLANK or (sort is Sort.MISSING and usual is not Sort.WORD):
            return
        if sort in (Sort.NUMBER, Sort.DATE) and (sort is usual or not counts):
            self._numbers.append(cell)
            if sort is Sort.NUMBER and counts:
                values = [exact_value(text, ".") for text in counts if sort_of(text) is sort]
                self._unlike += not min(values) <= exact_value(cell, ".") <= max(values)
        elif folded(cell) in map(folded, counts):
            self.recurring += 1
        elif usual is not Sort.WORD:
            self.words += 1
        elif counts:
            self.odd += min(counts.values()) > 1 or counts.total() > 3 * len(counts)

    @property
    def is_data(self) -> bool:
        if self.words:
            return self.recurring > 0 and len(self._numbers) + self.recurring > 2 * self.words
        if self._numbers:
            return self._is_common or self.recurring > 0 or not self._numbers_are_names
        return self._is_common or self.recurring >= max(2, self.odd + 1)

    @property
    def is_header(self) -> bool:
        return not self.is_data and bool(self.words or (self.odd and not self.recurring))

    @property
    def _numbers_are_names(self) -> bool:
        """As 0, 1, 2 are, and years, and wavelengths."""
        if any(sort_of(cell) is Sort.DATE for cell in self._numbers):
            return False
        values = [float(exact_value(cell, ".")) for cell in self._numbers]
        steps = {after - before for before, after in pairwise(values)}
        if steps == {1} and values[0] in (0, 1):
            return len(values) > 3 or self.odd > 0 or self._unlike > 1
        if self._unlike < len(values) or (steps and min(steps) <= 0 <= max(steps)):
            return False
        years = all(value in YEARS for value in values)
        return len(values) > 4 or (years and len(values) + self.odd > 1)
