"""Finds which of a model's categories a cell is, for files, frames and single rows alike.

The exports and the report's form each have a twin of these rules.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from gaintree.cells.blanks import blank_floats
from gaintree.cells.durations import parse_duration
from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.numerals import exact_value, is_code, is_number, is_plain, other_mark
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.cells.spellings import normalized
from gaintree.cells.values import Plain, category_of, duration_at, parse_iso_date, plain, seconds_of
from gaintree.tree.column import Column, Value

TRUTH = {"true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")


def parse_scalar(text: str, mark: str = ".") -> bool | int | float | None:
    """The number or truth value that some text spells, if it spells one."""
    if not is_number(text):
        return TRUTH.get(text.strip().lower())
    return plain(exact_value(text, mark))  # type: ignore[return-value]


class Folding:
    """Keys under which texts match whatever their letter case and the spaces around them.

    Where that would join two categories, the case is kept, and if need be the spaces too.
    """

    def __init__(
        self, texts: Mapping[str, int], trim: Callable[[str], str], lower: Callable[[str], str]
    ) -> None:
        self._trim, self._lower = trim, lower
        trimmed = list(map(trim, texts))
        lowered = list(map(lower, trimmed))
        self.keeps_case = _shared(lowered, texts.values())
        self.keeps_spaces = _shared(trimmed, texts.values()) if self.keeps_case else set()
        keys = map(self.key, texts) if self.keeps_case else lowered
        self.codes = dict(zip(keys, texts.values(), strict=True))
        self.empty_is_blank = "" not in trimmed

    def key(self, text: str) -> str:
        trimmed = self._trim(text)
        lowered = self._lower(trimmed)
        if lowered not in self.keeps_case:
            return lowered
        return text if trimmed in self.keeps_spaces else trimmed


def _shared(keys: list[str], codes: Iterable[int]) -> set[str]:
    """The keys that more than one category has."""
    first: dict[str, int] = {}
    return {
        key for key, code in zip(keys, codes, strict=True) if first.setdefault(key, code) != code
    }


class Matcher:
    """Finds a cell's category by value, whatever a container made of it.

    Text matches text as `Folding` says. Across types, text stands for the number, truth value or
    date that it spells: `1`, `1.0` and `"1"` all match one another.
    """

    def __init__(
        self, categories: Iterable[Value], spellings: Mapping[Any, int], mark: str | None = None
    ) -> None:
        codes = {category: code for code, category in enumerate(categories)}
        self.exact: dict[Value, int] = {**spellings, **codes}
        self.mark = mark or "."

    @classmethod
    def of(cls, column: Column) -> "Matcher":
        spellings: Mapping[Any, int] = column.spellings
        if column.blanks:
            # Among numbers, `NA` is a blank too. The text of a whole number stands for its value.
            words = () if str in map(type, column.categories) else sorted(BLANK_WORDS)
            numbers = [each for each in blank_floats(column) if each % 1]
            spellings = dict.fromkeys([*column.blanks, *words, *numbers], BLANK) | {**spellings}
        return cls(column.categories, spellings, column.notation.decimal)

    def code(self, value: Plain) -> int:
        """The code of a value's category, or BLANK or UNSEEN."""
        if isinstance(value, str):
            code = self.exact.get(value)
            return self._code_of_text(value) if code is None else code
        if value is None:
            return BLANK
        code = self.exact.get(category_of(value))
        if code is None and isinstance(value, dt.timedelta):
            code = self.exact.get(seconds_of(value))
        return self.spelled.get(value, UNSEEN) if code is None else code

    def _code_of_text(self, text: str) -> int:
        folding = self._folding
        key = folding.key(text)
        if key in folding.codes:
            return folding.codes[key]
        if (not key and folding.empty_is_blank) or (key in BLANK_WORDS and not self.texts):
            return BLANK
        if not self.numbers or (self.texts and is_code(text)):
            return UNSEEN
        for mark in (self.mark, other_mark(self.mark)):
            if (number := parse_scalar(text, mark)) is not None and number in self.numbers:
                return self.numbers[number]
        return UNSEEN

    def folding(
        self, trim: Callable[[str], str] = normalized, lower: Callable[[str], str] = str.lower
    ) -> Folding:
        """The keys of the text categories. An export passes its engine's `trim` and `lower`."""
        return Folding(self.texts, trim, lower)

    @cached_property
    def _folding(self) -> Folding:
        return self.folding()

    @cached_property
    def texts(self) -> dict[str, int]:
        """The categories that are text, and their other spellings."""
        return {text: code for text, code in self.exact.items() if isinstance(text, str)}

    @cached_property
    def numbers(self) -> dict[float, int]:
        """The code of each number that text may match by value.

        Among `2, 3, 5more`, the text `2.0` matches `2`. But `7` never matches `007`.
        """
        numbers: dict[float, int] = {}
        for text, code in self.texts.items():
            if _INTEGER.fullmatch(text):
                numbers[int(text)] = code
            elif text.lower() in TRUTH and text.lower() not in self._folding.keeps_case:
                numbers.setdefault(TRUTH[text.lower()], code)
        return numbers | {n: code for n, code in self.exact.items() if not isinstance(n, str)}

    @cached_property
    def spelled(self) -> Mapping[Plain, int]:
        """The code of each number, truth value, date or duration that a text category spells.

        Of two texts that spell one value, the shorter wins.
        """
        spelled: dict[Plain, int] = {}
        for _, text in sorted((len(text), text) for text in self.texts):
            spelled.setdefault(_parsed_value(text), self.texts[text])
        spelled.pop(None, None)
        return spelled


def _parsed_value(text: str) -> Plain:
    """The value that a program which loaded this text may have made of it, if any."""
    if is_plain(text) or text.strip().lower() in TRUTH:
        return parse_scalar(text)
    if (moment := parse_iso_date(text)) or ":" not in text:
        return moment
    seconds = parse_duration(text)
    return None if seconds is None else duration_at(seconds)
