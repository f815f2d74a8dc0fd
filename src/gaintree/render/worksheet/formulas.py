"""Arithmetic that is written both as plain text and as TeX, and that knows its own result.

A formula holds only numbers and fixed words. No user's text is ever put into one.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from gaintree.support.arrays import Floats
from gaintree.tree.formatting import format_weight

TERMS_WRITTEN = 8  # a longer sum is given by its result alone


@dataclass(frozen=True)
class Formula:
    """An expression. The operators add no brackets, so use `bracketed` where one needs them."""

    text: str
    tex: str
    value: float

    def __add__(self, other: "Formula") -> "Formula":
        return self._joined(" + ", " + ", other, self.value + other.value)

    def __sub__(self, other: "Formula") -> "Formula":
        return self._joined(" - ", " - ", other, self.value - other.value)

    def __mul__(self, other: "Formula") -> "Formula":
        return self._joined(" * ", r" \times ", other, self.value * other.value)

    def __truediv__(self, other: "Formula") -> "Formula":
        is_sum = " + " in self.text or " - " in self.text
        text = f"{self.bracketed().text if is_sum else self.text} / {other.text}"
        return Formula(text, rf"\frac{{{self.tex}}}{{{other.tex}}}", self.value / other.value)

    def __neg__(self) -> "Formula":
        return Formula(f"-{self.text}", f"-{self.tex}", -self.value)

    def bracketed(self) -> "Formula":
        return Formula(f"({self.text})", rf"\left({self.tex}\right)", self.value)

    def squared(self) -> "Formula":
        base = self.bracketed()
        return Formula(f"{base.text}^2", f"{base.tex}^2", self.value**2)

    def log2(self) -> "Formula":
        return Formula(f"log2({self.text})", rf"\log_2 {self.tex}", math.log2(self.value))

    def times_its_log(self) -> "Formula":
        log = self.log2()
        return self._joined(" ", " ", log, self.value * log.value)

    def _joined(self, sign: str, tex_sign: str, other: "Formula", value: float) -> "Formula":
        return Formula(self.text + sign + other.text, self.tex + tex_sign + other.tex, value)


@dataclass(frozen=True)
class Equation:
    """A line `name = working = result`. Some have no working."""

    name: str
    working: Formula | None
    result: Formula

    def __str__(self) -> str:
        return " = ".join([self.name, *(each.text for each in self._sides)])

    @property
    def tex(self) -> str:
        return " = ".join([rf"\text{{{self.name}}}", *(each.tex for each in self._sides)])

    @property
    def _sides(self) -> list[Formula]:
        if self.working is None or self.working.text == self.result.text:
            return [self.result]
        return [self.working, self.result]


def number(value: float, text: str) -> Formula:
    """A number that is already written, as `1,200` or `3e-05`."""
    digits, _, exponent = text.replace(",", "{,}").partition("e")
    tex = rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
    return Formula(text, tex, float(value))


def count(weight: float) -> Formula:
    """Some rows or their weight. A fraction has enough digits for the sum to be checked."""
    return number(weight, format_weight(weight) if weight >= 10_000 else f"{weight:,.6g}")


def fraction(part: float, whole: float) -> Formula:
    above, below = count(part), count(whole)
    return Formula(f"{above.text}/{below.text}", (above / below).tex, part / whole)


def total(terms: Sequence[Formula]) -> Formula | None:
    """The sum of some terms, or None if there are too many to read."""
    return reduce(operator.add, terms) if 0 < len(terms) <= TERMS_WRITTEN else None


def entropy(counts: Floats) -> Formula | None:
    """The entropy of these counts, or None if it is plainly 0 or is too long to read."""
    present = counts[counts > 0]
    if not 1 < len(present) <= TERMS_WRITTEN:
        return None
    first, *others = (fraction(each, present.sum()).times_its_log() for each in present)
    return reduce(operator.sub, others, -first)


def gini_impurity(counts: Floats) -> Formula | None:
    """The Gini impurity of these counts, or None if it is plainly 0 or is too long to read."""
    present = counts[counts > 0]
    if not 1 < len(present) <= TERMS_WRITTEN:
        return None
    squares = (fraction(each, present.sum()).squared() for each in present)
    return reduce(operator.sub, squares, count(1))
