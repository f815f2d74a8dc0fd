"""Ordered categories: checks the levels that `ordered` gives, and codes a column by them."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from gaintree.cells.conversion import first_row, present, recoded
from gaintree.cells.frame import BLANK, UNSEEN, Categories
from gaintree.cells.matcher import Matcher, parse_scalar
from gaintree.cells.values import category_of, plain
from gaintree.errors import GaintreeError, suggestion
from gaintree.tree.column import Value

EXAMPLE = '{"grade": ["A", "B", "C"]}'


def checked_levels(name: str, given: Any) -> tuple[Value, ...]:
    """The levels that `ordered` gives for a column, as categories. Bad ones are an error."""
    if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable):
        raise GaintreeError(
            f"`ordered` gives column {name!r} a {type(given).__name__}. Give a list of its levels, "
            f"lowest first, such as {EXAMPLE}."
        )
    levels: dict[Value, None] = {}
    for value in map(plain, given):
        if value is None:
            raise GaintreeError(f"`ordered` has a blank among the levels of {name!r}. Remove it.")
        if (level := category_of(value)) in levels:
            raise GaintreeError(f"`ordered` has {level!r} twice among the levels of {name!r}.")
        levels[level] = None
    if len(levels) < 2:
        raise GaintreeError(f"`ordered` needs at least two levels for column {name!r}.")
    return tuple(levels)


def in_levels(
    name: str, cells: Categories, levels: Sequence[Value], place: Callable[[int], str]
) -> Categories:
    """The cells coded by their place among the levels. A value that is no level is an error."""
    used = present(cells)
    if not any(isinstance(cells.values[code], str) for code in used):
        # The command gives levels as text, and the exports must compare them as the table has them.
        numbers = [parse_scalar(level) if isinstance(level, str) else level for level in levels]
        if len(set(numbers) - {None}) == len(levels):
            levels = [number for number in numbers if number is not None]
    matcher = Matcher(levels, {}, cells.notation.decimal)
    new = np.full(len(cells.values), BLANK)
    new[used] = [matcher.code(cells.values[code]) for code in used]
    if UNSEEN in new:
        row = first_row(np.append(new == UNSEEN, False)[cells.codes])
        value = cells.values[cells.codes[row]]
        raise GaintreeError(
            f"In column {name!r}, {place(row)} has {value!r}, which is not one of its levels in "
            f"`ordered`. Add it to them, or correct the cell. {suggestion(value, map(str, levels))}"
        )
    texts = {cells.values[code]: code for code in used} | dict(cells.spellings.items())
    spellings = {
        text: int(new[code])
        for text, code in texts.items()
        if isinstance(text, str) and new[code] >= 0 and text not in matcher.exact
    }
    return Categories(recoded(cells.codes, new), levels, spellings, True, cells.notation, True)
