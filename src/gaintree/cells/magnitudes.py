"""Finds new cells that are written on another scale than their column was in training."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gaintree.cells.ambiguity import ExampleCell
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array
from gaintree.tree.column import Column, Kind


@dataclass(frozen=True)
class TrainingRange:
    """The magnitudes that a column held in training. With no range saved, any is usual."""

    name: str
    least: float = -math.inf  # magnitudes, with room to spare
    most: float = math.inf
    whole: bool = False
    most_bare: float = math.inf  # in a column of `10%`, the largest number that needs no % sign
    takes_percent: bool = True  # False if the training numbers were far from being fractions

    @classmethod
    def of(cls, column: Column) -> Self:
        profile = column.profile
        if profile is None or profile.first is None or profile.last is None:
            return cls(column.name)
        if column.kind is Kind.DATE:
            return cls(column.name)
        largest = max(-profile.first, profile.last)
        usual = cls(column.name, profile.first / 2, 2 * largest, profile.whole)
        if not column.notation.percent:
            return replace(usual, takes_percent=largest <= 2)
        # A bare fraction is fine up to 1, unless the percentages were all far smaller.
        largest_fraction = min(1, 10 * largest) if largest else 1
        return replace(usual, most_bare=max(usual.most, largest_fraction))

    def has(self, values: Any) -> Any:
        """Whether a number, or each of an array, is of a usual size."""
        within = (abs(values) >= self.least) & (abs(values) <= self.most)
        return within & (np.floor(values) == values) if self.whole else within

    def check_bare(self, values: Array, place: Callable[[int], str]) -> None:
        """Refuses a number that is too large for a column that held percentages."""
        if self.most_bare < math.inf and (wrong := abs(values) > self.most_bare).any():
            row = int(wrong.argmax())
            raise self.lacks_percent(ExampleCell(place(row), f"{values[row]:g}"))

    def lacks_percent(self, cell: ExampleCell) -> GaintreeError:
        """The error for a large number with no % sign, in a column that held percentages."""
        return GaintreeError(
            f"Column {self.name!r} held percentages in training, but {cell} has no % sign, and is "
            "too large for a fraction. Write ten percent as 10% or as 0.1."
        )

    def has_percent(self, cell: ExampleCell) -> GaintreeError:
        """The error for a percentage in a column that held large numbers."""
        return GaintreeError(
            f"Column {self.name!r} had no % signs in training, and its numbers were not fractions, "
            f"but it has {cell}. Write it as the training cells were written."
        )
