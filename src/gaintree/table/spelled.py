"""Reads a frame's column of text as the dates or durations that it spells, as a file's would be."""

from collections.abc import Callable, Iterator

from gaintree.cells.conversion import present
from gaintree.cells.durations import is_duration, is_surely_duration
from gaintree.cells.frame import Categories, Cells, Dates, Numbers
from gaintree.cells.numerals import plain_number
from gaintree.cells.reader import read_categories
from gaintree.cells.readings import TextType, text_type
from gaintree.errors import GaintreeError
from gaintree.tree.schema import Column, Kind


def spelled_cells(name: str, cells: Cells, place: Callable[[int], str]) -> Numbers | Dates | None:
    """What a column of text spells, or None if it is not text, or any cell leaves a doubt.

    Digits may be codes, so they are numbers only if one of the `blanks` is what made them text.
    """
    if not isinstance(cells, Categories) or cells.declared or not (kind := _kind_spelled(cells)):
        return None
    try:
        found, strays = read_categories(cells, Column(name, kind), place, learning=True)
    except GaintreeError:
        return None
    return None if strays else found


def _kind_spelled(cells: Categories) -> Kind | None:
    """The only kind that the text can be. Most columns are ruled out by their first value."""

    def texts() -> Iterator[str]:
        values = (str(cells.values[code]) for code in used)
        return (text for text in values if text_type(text) > TextType.MISSING)

    used = present(cells)
    first = next(texts(), "")
    if first.isalpha() and not first.lower().startswith("inf"):
        return None
    if text_type(first) is TextType.DATE:
        return Kind.DATE
    if all(map(is_duration, texts())) and any(map(is_surely_duration, texts())):
        return Kind.DURATION
    had_word = any(text_type(text) is not TextType.NUMBER for text in cells.strays)
    is_numbers = had_word and first and all(plain_number(text) is not None for text in texts())
    return Kind.NUMBER if is_numbers else None
