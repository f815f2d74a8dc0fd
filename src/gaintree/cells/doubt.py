"""Settles cells that can be read in two ways, such as `1.234` and `01/02/2024`.

Way 0 is a decimal point or the day first, and way 1 a decimal comma or the month first.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from gaintree.cells.numerals import MARKS, shape_of
from gaintree.cells.readings import ParsedTexts, TextType
from gaintree.errors import Cure, GaintreeError
from gaintree.support.arrays import Flags
from gaintree.tree.schema import Notation


class ExampleCell(NamedTuple):
    """One cell that a message may name."""

    place: str
    text: str

    def __str__(self) -> str:
        shown = self.text if len(self.text) <= 60 else f"{self.text[:57]}..."
        return f"{shown!r} ({self.place})"


First: TypeAlias = Callable[
    [Flags], ExampleCell | None
]  # the first cell that has any of some texts


def way_of(notation: Notation, sort: TextType) -> int | None:
    """The way that a notation says to read numbers or dates, or None if it does not say."""
    if sort is TextType.NUMBER:
        return None if notation.decimal is None else MARKS.index(notation.decimal)
    return None if notation.day_first is None else int(not notation.day_first)


def blank_cure(*texts: str) -> Cure:
    return Cure(f"Read {' or '.join(texts)[:40]} as a blank", {"blanks": list(texts)})


def category_cure(name: str) -> Cure:
    return Cure("Keep every value as a category", {"categorical": [name]})


@dataclass
class NotationEvidence:
    """What a column's cells have shown so far of the way to read its numbers or dates."""

    sort: TextType
    # For each way, the first cell that can be read in no other.
    only: list[ExampleCell | None] = field(default_factory=lambda: [None, None])
    ambiguous: ExampleCell | None = None  # the first cell whose value depends on the way
    in_file: bool = True  # only a file has options that settle it
    percent: ExampleCell | None = None  # the first number with a % sign
    bare: ExampleCell | None = None  # the first with none, other than 0
    either_century: ExampleCell | None = None
    zoned: bool = False

    def add(self, readings: ParsedTexts, own: Flags, first: First) -> None:
        """Adds some texts. `own` marks those that occur and are of this sort."""
        for way in (0, 1):
            self.only[way] = self.only[way] or first(own & readings.only[way])
        self.ambiguous = self.ambiguous or first(own & readings.ambiguous)
        if self.sort is TextType.NUMBER:
            self.percent = self.percent or first(own & readings.percent)
            self.bare = self.bare or first(own & ~readings.percent & (readings.values != 0).all(0))
        else:
            self.either_century = self.either_century or first(own & readings.either_century)
            self.zoned |= bool(readings.zoned[own].any())

    def notation(self, way: int | None) -> Notation:
        """How the cells are written, if they are read in this way."""
        if self.sort is TextType.NUMBER:
            mark = None if way is None else MARKS[way]
            return Notation(mark, percent=bool(self.percent) or None)
        return Notation(day_first=None if way is None else way == 0, zoned=self.zoned or None)

    def refuse_two_scales(self, name: str) -> None:
        if self.percent and self.bare:
            raise GaintreeError(
                f"Column {name!r} mixes numbers with and without a % sign: {self.percent} and "
                f"{self.bare}. Write them all in one way. If one means a blank, name it in "
                "`blanks`; to read the column as categories, name that in `categorical`.",
                cures=[blank_cure(self.bare.text), category_cure(name)],
            )

    def refuse_either_century(self, name: str) -> None:
        if self.either_century:
            raise GaintreeError(
                f"In column {name!r}, {self.either_century} has a year of two digits, which could "
                "be in the 1900s or the 2000s. Write the years with four digits.",
                cures=[Cure(f"Leave out {name}", {"ignore": [name]})],
            )

    @property
    def ways(self) -> set[int]:
        """The ways that some cell needs."""
        return {way for way in (0, 1) if self.only[way]}

    def settle(self, name: str, given: int | None, assume: Callable[[], int | None]) -> int | None:
        """The way to read the column, or None if it makes no difference.

        `assume` is asked only when the column itself leaves the question open.
        """
        if given is not None:
            contrary = self.only[1 - given]
            if contrary and self.ambiguous and not self.only[given]:
                raise GaintreeError(
                    f"Column {name!r} is to be read with {self._way(given)}, but {contrary} has "
                    f"{self._way(1 - given)}, so {self.ambiguous} is in doubt. Correct the cell, "
                    f"or give {self._option(1 - given)}.",
                    cures=self._cures(1 - given),
                )
            return 1 - given if self.ways == {1 - given} else given
        if len(self.ways) == 2:
            raise GaintreeError(
                f"In column {name!r}, {self.only[0]} has {self._way(0)}, but {self.only[1]} has "
                f"{self._way(1)}. Make them agree, or give {self._either_option()}.",
                cures=self._cures(0, 1),
            )
        if self.ways or not self.ambiguous:
            return min(self.ways, default=None)
        if (way := assume()) is None:
            raise self.doubt(name, self.ambiguous)
        return way

    def doubt(self, name: str, cell: ExampleCell) -> GaintreeError:
        """The error for a cell that can be read both ways."""
        return GaintreeError(
            f"In column {name!r}, {cell} could have {self._way(0)} or {self._way(1)}, and no "
            f"other cell settles it. Give {self._either_option()}.",
            cures=self._cures(0, 1),
        )

    def _cures(self, *ways: int) -> list[Cure]:
        option = "decimal" if self.sort is TextType.NUMBER else "day_first"
        return [
            Cure(f"Read with {self._way(way)}", {option: getattr(self.notation(way), option)})
            for way in ways
            if self.in_file
        ]

    def _way(self, way: int) -> str:
        if self.sort is TextType.NUMBER:
            return ("a decimal point", "a decimal comma")[way]
        return ("the day first", "the month first")[way]

    def _option(self, way: int) -> str:
        if not self.in_file:
            return self._either_option()
        if self.sort is TextType.NUMBER:
            return f"--decimal '{MARKS[way]}' (decimal='{MARKS[way]}' in Python)"
        return f"{('--day-first', '--month-first')[way]} (day_first={way == 0} in Python)"

    def _either_option(self) -> str:
        if not self.in_file:
            return f"{self.sort.name.lower()}s in place of text"
        if self.sort is TextType.NUMBER:
            return "--decimal '.' or --decimal ',' (decimal= in Python)"
        return "--day-first or --month-first (day_first=True or False in Python)"

    def custom(self) -> int | None:
        """The customary way, if there is one: `1.234` has one, and `1,234` and dates have none."""
        cell = self.ambiguous
        return (
            0 if self.sort is TextType.NUMBER and cell and "," not in shape_of(cell.text) else None
        )
