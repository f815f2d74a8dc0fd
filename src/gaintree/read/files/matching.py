"""Finds a model's category for a file's cell, which may be spelled in a way it has not seen."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from gaintree.cells.frame import Categories
from gaintree.cells.numerals import MARKS, exact_value
from gaintree.cells.spellings import evened, folded, has_three_letters, is_mixed, trimmed
from gaintree.read.files.blocks import TextColumn
from gaintree.read.files.readings import Sort, sort_of
from gaintree.tree.schema import Column, Value

Key = TypeVar("Key")


class FileMatcher:
    def __init__(self, column: Column) -> None:
        self.column = column
        known = list(enumerate(column.categories))
        self._exact = dict(column.spellings) | {v: code for code, v in known if isinstance(v, str)}
        self._evened = _unique((evened(text), code) for text, code in self._exact.items())
        self._folded = _unique((folded(text), code) for text, code in self._exact.items())
        self._case_is_free = has_three_letters(self._exact)
        self._truths = {str(v).lower(): code for code, v in known if isinstance(v, bool)}
        # Among `2, 3, 5more`, a file's `2.0` is the text `2`; but `7` is not `007`.
        self._numbers: dict[int | float, int] = {
            int(text): code for text, code in self._exact.items() if _is_plain_integer(text)
        }
        self._numbers.update({v: code for code, v in known if not isinstance(v, str)})

    def encode(self, cells: TextColumn, mark: str = ".") -> Categories:
        """The values are the model's categories, then the texts that match none."""
        unseen: dict[Value, int] = {}
        codes = []
        for text in cells.texts:
            code = self._code(text, mark)
            if code is None:
                code = unseen.setdefault(trimmed(text), len(self.column.categories) + len(unseen))
            codes.append(code)
        return Categories(
            cells.spread(np.array(codes, np.int32), -1), [*self.column.categories, *unseen]
        )

    def _code(self, text: str, mark: str) -> int | None:
        if text in self._exact:
            return self._exact[text]
        key = evened(text)
        if not key:
            return -1
        if key in self._evened:
            return self._evened[key]
        code = self._folded.get(key.casefold())
        if code is not None:
            mixed = is_mixed(key) or is_mixed(str(self.column.categories[code]))
            return code if self._case_is_free and not mixed else None
        sort = sort_of(text)
        if sort is Sort.MISSING and not self._exact:
            return -1
        if sort is Sort.NUMBER and self._numbers and not (self._exact and _is_padded(key)):
            for each in (mark, *MARKS):
                exact = exact_value(text, each)
                whole = exact.is_finite() and exact == exact.to_integral_value()
                if (number := int(exact) if whole else float(exact)) in self._numbers:
                    return self._numbers[number]
        return self._truths.get(key.lower())


def _is_padded(text: str) -> bool:
    return text.isdigit() and len(text) > 1 and text[0] == "0"


def _is_plain_integer(text: str) -> bool:
    digits = text.removeprefix("-")
    return digits.isascii() and digits.isdigit() and len(digits) < 19 and not _is_padded(digits)


def _unique(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int | None]:
    """None for a key that two categories share."""
    found: dict[Key, int | None] = {}
    for key, code in pairs:
        found[key] = code if found.get(key, code) == code else None
    return found
