"""Whether a row is like the rows below it, and so is data, or unlike them, and so names them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gaintree.cells.numerals import exact_value
from gaintree.cells.readings import Sort, sort_of
from gaintree.cells.spellings import folded

SAMPLE_COLUMNS = 40  # from each end
YEARS = range(1900, 2101)

Row = Sequence[str]


@dataclass
class Likeness:
    words: list[str] = field(default_factory=list)  # above numbers or dates
    numbers: list[str] = field(default_factory=list)  # numbers or dates, above more of them
    unlike: int = 0  # how many of those are outside the range of their column
    recurring: int = 0  # words that their column has again
    new: list[str] = field(default_factory=list)  # words that it has not
    odd: int = 0  # how many of those are in a column whose words mostly recur

    @property
    def is_data(self) -> bool:
        if self.words:
            return self.recurring > 0 and len(self.numbers) + self.recurring > 2 * len(self.words)
        if self.numbers:
            return self.recurring > 0 or not self._numbers_are_names
        return self.recurring >= max(2, self.odd + 1)

    @property
    def is_header(self) -> bool:
        return not self.is_data and bool(self.words or (self.odd and not self.recurring))

    @property
    def fits(self) -> bool:
        """Whether something speaks for data, and nothing against it."""
        return bool(self.recurring or self.numbers) and not (self.words or self.odd)

    @property
    def _numbers_are_names(self) -> bool:
        """As 0, 1, 2 are, and years, and wavelengths."""
        if any(sort_of(cell) is Sort.DATE for cell in self.numbers):
            return False
        values = [float(exact_value(cell, ".")) for cell in self.numbers]
        steps = {after - before for before, after in pairwise(values)}
        if steps == {1} and values[0] in (0, 1):
            return len(values) > 3 or self.odd > 0 or self.unlike > 1
        if self.unlike < len(values) or (steps and min(steps) <= 0 <= max(steps)):
            return False
        years = all(value in YEARS for value in values)
        return len(values) > 4 or (years and len(values) + self.odd > 1)


def compare(row: Row, below: Sequence[Row]) -> Likeness:
    places = sorted({*range(len(row))[:SAMPLE_COLUMNS], *range(len(row))[-SAMPLE_COLUMNS:]})
    own = [folded(row[place]) for place in places]
    others = ([folded(other[at]) if at < len(other) else "" for at in places] for other in below)
    # A repeated header must not make the first one look like data.
    rows = [
        other
        for other in others
        if other != own and (len(own) < 3 or {*other} != {*own} or len({*own}) < len(own))
    ]
    likeness = Likeness()
    for index, cell in enumerate(own):
        column = [other[index] for other in rows if other[index]]
        _add(likeness, row[places[index]], cell, column)
    return likeness


def _add(likeness: Likeness, typed: str, cell: str, column: list[str]) -> None:
    sort, counts = sort_of(typed), Counter(column)
    sorts = Counter(sort_of(text.upper()) for text in column)
    usual = max((Sort.WORD, Sort.NUMBER, Sort.DATE), key=sorts.__getitem__)
    if sort is Sort.BLANK or (sort is Sort.MISSING and usual is not Sort.WORD):
        return
    if sort in (Sort.NUMBER, Sort.DATE) and (sort is usual or not column):
        likeness.numbers.append(typed)
        likeness.unlike += sort is Sort.NUMBER and _is_outside(typed, column)
    elif cell in counts:
        likeness.recurring += 1
    elif usual is not Sort.WORD:
        likeness.words.append(cell)
    elif column:
        likeness.new.append(cell)
        likeness.odd += min(counts.values()) > 1 or len(column) > 3 * len(counts)


def _is_outside(cell: str, column: list[str]) -> bool:
    values = [exact_value(text, ".") for text in column if sort_of(text) is Sort.NUMBER]
    return bool(values) and not min(values) <= exact_value(cell, ".") <= max(values)
