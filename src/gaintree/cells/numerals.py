"""How numbers are written: `-1.5e3`, `1.234,5`, `12%`, `$5`, `(5)`.

A cell's shape is its text with every digit a 0. A column of a million numbers has a handful of
shapes, so patterns are matched against shapes, and the cells of one form are converted together.
"""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from gaintree.support.arrays import Floats

MARKS = (".", ",")
LONGEST_NUMERAL = 400
INTEGER_LIMIT = 2.0**63

# Full-width forms, and the spaces and minus signs of typeset text, as their plain selves.
PLAIN_CHARACTERS = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u00a0\u2009\u202f\u3000"), ord(" "))
    | {0x2212: ord("-"), 0x2013: ord("-"), 0x2019: ord("'")}
)
DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)

_CURRENCY = r"(?:[A-Z]{0,2}\$|[^\w\s\x00-\x7f]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
NUMERAL = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<before>{_CURRENCY}) ?(?P<inner_sign>[-+]?))?"
    r"(?P<digits>[.,]?0[0.,' ]*?)(?P<exponent>[eE][-+]?0{1,3})?"
    rf"(?: ?(?P<after>%|{_CURRENCY}))?"
)
DIGITS = {
    mark: re.compile(
        rf"(0*|0{{1,3}}(?P<gap>[{other}' ])000((?P=gap)000)*|0{{1,2}}({other}00)+{other}000)"
        rf"([{mark}]0*)?"
    )
    for mark, other in (MARKS, (",", r"\."))
}
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


@dataclass(frozen=True)
class NumberForm:
    """One way of writing a number, which all the cells of one shape share."""

    marks: tuple[str, ...]  # the decimal marks under which this is a number
    ignored: str = ""  # characters that are no part of the value, but for `.` and `,`
    negative: bool = False  # by its brackets
    percent: bool = False
    currency: str = ""
    grouped: tuple[str, ...] = ()  # the marks under which it has thousands
    bare_digits: int = 0  # how many, if it is nothing but digits

    @property
    def is_plain(self) -> bool:
        """Whether programs write numbers so: with a point, and no thousands, currency or %."""
        return "." in self.marks and "." not in self.grouped and not self.ignored.strip()

    def spell(self, texts: list[str], mark: str) -> list[str]:
        """The cells as Python writes numbers, given their decimal mark."""
        if mark == "." and self.is_plain and not self.ignored:
            return texts
        table = str.maketrans(mark, ".", self.ignored + other_mark(mark))
        before = "-" if self.negative else ""
        after = "e-2" if self.percent else ""
        # One translation of all the cells is much quicker than one for each.
        joined = "\0".join(texts).translate(table).replace("\0", f"{after}\0{before}")
        return f"{before}{joined}{after}".split("\0")

    def values(self, texts: list[str], mark: str) -> Floats:
        return np.fromiter(map(float, self.spell(texts, mark)), np.float64, len(texts))

    def lacks_thousands(self, value: Any, mark: str) -> Any:
        """Whether a number, or each of an array, is too small to have been written with thousands.

        So the `.` of `0.125` can only be a decimal point.
        """
        if mark not in self.grouped or len(self.marks) == 1:
            return False
        return abs(value) < (10 if self.percent else 1000)

    def is_code(self, value: Any) -> Any:
        """Whether a number, or each of an array, lost digits when it was read, as `007` does."""
        padded = value < 10.0 ** min(self.bare_digits - 1, 300)
        return (self.bare_digits > 1) & (padded | (value >= INTEGER_LIMIT))


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def shape_of(text: str) -> str:
    """The text with every digit a 0, and with typeset characters made plain."""
    return (text if text.isascii() else text.translate(PLAIN_CHARACTERS)).translate(DIGITS_TO_ZERO)


@lru_cache(maxsize=4096)
def number_form(shape: str) -> NumberForm | None:
    """How the cells of a shape are written as numbers, or None if they are not numbers."""
    text = shape.strip()
    if _INFINITY.fullmatch(text) and text.isascii():
        return NumberForm(MARKS, "".join(set(shape) - set(text)))
    bracketed = text.startswith("(") and text.endswith(")")
    match = len(text) <= LONGEST_NUMERAL and NUMERAL.fullmatch(text[1:-1] if bracketed else text)
    if not match:
        return None
    digits, after = match["digits"], match["after"] or ""
    sign = match["sign"] + (match["inner_sign"] or "")
    currency = match["before"] or after.strip("%")
    parsed = {mark: found for mark in MARKS if (found := DIGITS[mark].fullmatch(digits))}
    grouped = tuple(mark for mark, found in parsed.items() if found[1].strip("0"))
    marks = tuple(mark for mark in parsed if not (match["exponent"] and mark in grouped))
    if (
        not marks
        or len(sign) + bracketed > 1
        or (match["before"] and after)
        or (match["exponent"] and (after or currency or bracketed))
        or (not currency.isascii() and unicodedata.category(currency) != "Sc")
    ):
        return None
    kept = "0.,+-" + ("eE" if match["exponent"] else "")
    return NumberForm(
        marks=marks,
        ignored="".join(sorted(set(shape) - set(kept))),
        negative=bracketed,
        percent=after == "%",
        currency=currency,
        grouped=grouped,
        bare_digits=0 if text.strip("0") else len(text),
    )


def _form_of(text: str) -> NumberForm | None:
    return number_form(shape_of(text)) if len(text) <= LONGEST_NUMERAL else None


def is_number(text: str) -> bool:
    return _form_of(text) is not None


def is_code(text: str) -> bool:
    """Whether a text has digits that a number would not keep: leading zeros, or too many."""
    form = _form_of(text)
    return bool(form and form.bare_digits and form.is_code(float(exact_value(text, "."))))


def is_plain(text: str) -> bool:
    """Whether a text is a number as programs write them, with no thousands, currency or %."""
    form = _form_of(text) if text.isascii() else None
    return bool(form and form.is_plain)


def plain_number(text: str) -> float | None:
    """The value of a number as programs write them, or None for other text and for a code."""
    return float(text) if is_plain(text) and not is_code(text) else None


def exact_value(text: str, mark: str) -> Decimal:
    """The exact value of a text that is a number, read with this decimal mark if it can be."""
    form = number_form(shape_of(text))
    assert form is not None
    texts = [text.translate(PLAIN_CHARACTERS)]
    if mark not in form.marks:
        mark = form.marks[0]
    value = Decimal(form.spell(texts, mark)[0])
    if form.lacks_thousands(value, mark):
        return Decimal(form.spell(texts, other_mark(mark))[0])
    return value
