"""What a column's words show of being numbers with a unit, or times of day."""

import numpy as np

from gaintree.cells.ambiguity import ExampleCell
from gaintree.cells.durations import parse_time_of_day
from gaintree.cells.parsing import TextType
from gaintree.cells.text_column import TextBlock
from gaintree.cells.units import Quantity, parse_quantity, unit_spellings
from gaintree.tree.column import Notation

MIDNIGHT = "seconds since midnight"  # the unit of a time of day
MOST_UNITS = 4  # with more, the cells are addresses, seats or codes
MOST_WORDS = 8  # distinct texts that are no quantity
MANY_QUANTITIES = 20  # distinct; with no more, a word such as `10+ years` may be meant


def quantity_of(text: str) -> Quantity | None:
    """The number and the unit of a text that has them, or of a time of day."""
    if time := parse_time_of_day(text):
        return Quantity(f"{time.seconds:.6f}", MIDNIGHT, time.is_sure)
    return parse_quantity(text)


class QuantitySummary:
    """The units in a column, added up block by block until it plainly holds something else."""

    def __init__(self) -> None:
        self.units: dict[tuple[str, ...], ExampleCell] = {}  # the first cell, by `unit_spellings`
        self.numbers: set[str] = set()  # no more than it takes to pass MANY_QUANTITIES
        self.words: set[str] = set()
        self.missing_words: set[str] = set()  # such as NA
        self.n_rows = 0
        self.n_bare = 0  # the rows that have a number other than 0, and no unit
        self.is_sure = False
        self._unit = ""
        self._has_half = False

    @property
    def is_possible(self) -> bool:
        return len(self.units) <= MOST_UNITS and len(self.words) <= MOST_WORDS

    @property
    def notation(self) -> Notation:
        """How the cells are written, if they have one unit."""
        if self._unit == MIDNIGHT:
            return Notation(clock=True, am_pm=self._has_half or None)
        return Notation(unit=self._unit)

    def add(self, block: TextBlock) -> dict[int, str]:
        """Adds a block.

        Returns:
            The number of each text that is a quantity, by its code.
        """
        texts, types = block.column.texts, block.parsed.types
        numbers: dict[int, str] = {}
        codes_by_unit: dict[str, list[int]] = {}
        for code in np.flatnonzero(types >= TextType.DATE.value).tolist():
            quantity = quantity_of(texts[code]) if types[code] == TextType.WORD else None
            if quantity:
                numbers[code] = quantity.number
                codes_by_unit.setdefault(quantity.unit, []).append(code)
                self._add_quantity(quantity, texts[code])
            else:
                self.words.add(texts[code])
            if len(self.words) > MOST_WORDS:
                return {}
        for unit, codes in codes_by_unit.items():
            if self.is_possible:
                self._add_unit(unit, codes, block)
        if block.has(TextType.NUMBER):
            self.n_bare += block.count((types == TextType.NUMBER) & block.parsed.values.all(axis=0))
        self.n_bare += int(np.count_nonzero(block.numbers)) + sum(map(bool, block.objects.values()))
        if block.has(TextType.MISSING):
            missing = np.flatnonzero(types == TextType.MISSING.value).tolist()
            self.missing_words.update(texts[code].strip() for code in missing)
        return numbers

    def _add_quantity(self, quantity: Quantity, text: str) -> None:
        self.is_sure |= quantity.is_sure
        self._has_half |= quantity.unit == MIDNIGHT and "m" in text.lower()
        if len(self.numbers) <= MANY_QUANTITIES:
            self.numbers.add(quantity.number)

    def _add_unit(self, unit: str, codes: list[int], block: TextBlock) -> None:
        has_unit = np.bincount(codes, minlength=len(block.filled)) > 0
        self.n_rows += block.count(has_unit)
        self._unit = max(self._unit, unit)  # of its spellings, the plural and the lower case
        if unit_spellings(unit) not in self.units and (cell := block.first(has_unit)):
            self.units[unit_spellings(unit)] = cell
