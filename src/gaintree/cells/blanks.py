"""The values that mean a blank in a column: those of the option `blanks`, such as -99 or "T"."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_floats, blanks, keep_categories, present, retyped
from gaintree.cells.frame import BlankTexts, Categories, Cells, Dates, Durations
from gaintree.cells.numerals import plain_number
from gaintree.cells.spellings import folded
from gaintree.cells.values import Plain, category_of, parse_iso_date, plain, seconds_of
from gaintree.errors import GaintreeError
from gaintree.tree.column import Column, Kind


def given_blanks(option: Any) -> BlankTexts:
    """The option `blanks`: a value, a dict of values by column, or a list of either."""
    items = _listed(option)
    found = BlankTexts(_texts([each for each in items if not isinstance(each, Mapping)]))
    for by_column in (each for each in items if isinstance(each, Mapping)):
        found += BlankTexts((), {str(name): _texts(each) for name, each in by_column.items()})
    return found


def _listed(given: Any) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if is_list else [given]


def _texts(given: Any) -> tuple[str, ...]:
    """One value or several as texts, which is how a frame and a model keep them."""
    try:
        values = list(map(plain, _listed(given)))
    except GaintreeError:
        raise GaintreeError(
            '`blanks` is a list of values that mean a blank in any column, such as [-99, "T"], or '
            'a dict of them by column, such as {"age": [998, 999]}.'
        ) from None
    texts = {str(category_of(value)) for value in values if value is not None}
    # The command gives -99.0 as text, and it stands for -99 too.
    numbers = {number for number in map(plain_number, texts) if number is not None}
    return tuple(sorted(texts | {str(category_of(number)) for number in numbers}))


class BlankValues:
    """The values that mean a blank, made from their texts.

    Each text stands for itself in any letter case, and for the number or date that it spells. A
    duration is matched only as text, since 99 does not mean 0:01:39.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = set(map(folded, texts))
        self.moments = set(filter(None, map(parse_iso_date, texts)))
        numbers = {number for number in map(plain_number, texts) if number is not None}
        # A column of 32-bit floats holds 999.9 as 999.9000244.
        self.numbers = numbers | {float(np.float32(each)) for each in numbers if each % 1 > 0}

    def __bool__(self) -> bool:
        return bool(self.texts)

    def __contains__(self, value: Plain) -> bool:
        if isinstance(value, str | bool):
            return folded(str(value)) in self.texts or plain_number(str(value)) in self.numbers
        return value in self.numbers or value in self.moments

    def floats(self, of_dates: bool) -> list[float]:
        """The values of a number column that are blanks, or the seconds of a date column."""
        return sorted(map(seconds_of, self.moments) if of_dates else self.numbers)

    def removed(self, cells: Any) -> Any:
        """The cells, with a blank in place of each of these values."""
        if not self or isinstance(cells, Durations):
            return cells
        if isinstance(cells, Categories):
            return self._removed_categories(cells)
        values = as_floats(cells)
        gone = np.isin(values, self.floats(isinstance(cells, Dates)))
        if not gone.any():
            return cells
        if isinstance(cells, Dates):
            return replace(cells, seconds=np.where(gone, np.nan, values))
        if cells.values.dtype.kind == "f":
            return replace(cells, values=np.where(gone, np.nan, cells.values))
        return replace(cells, blank=gone | blanks(cells))

    def _removed_categories(self, cells: Categories) -> Cells:
        kept = [code for code, value in enumerate(cells.values) if value not in self]
        if len(kept) == len(cells.values):
            return cells
        found = (cells.values[code] for code in present(cells))
        blanked_texts = [str(value) for value in found if value in self]
        return retyped(replace(keep_categories(cells, kept), blanked_texts=blanked_texts))


def blank_floats(column: Column) -> list[float]:
    """The values that are blanks in a model's column: numbers, or the seconds of dates."""
    if column.kind is Kind.DURATION:
        return []
    return blank_values(column.blanks).floats(column.kind is Kind.DATE)


@lru_cache(maxsize=1024)
def blank_values(texts: tuple[str, ...]) -> BlankValues:
    return BlankValues(texts)
