"""Finds text that was not meant as categories: numbers held as text, or a row of column names."""

from itertools import islice

import numpy as np

from gaintree.cells.conversion import first_row, present
from gaintree.cells.doubt import blank_cure, category_cure
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.numerals import is_code, is_number, is_plain
from gaintree.cells.readings import TextType, text_type
from gaintree.errors import Cure, GaintreeError, Notice
from gaintree.support.arrays import Flags, Floats
from gaintree.table import decisions
from gaintree.tree.schema import Value

NUMBER_STARTS = " +-.0123456789iI"  # text that starts otherwise need not be parsed
FEW_WORDS = 2


def _only_first_is_text(cells: Categories) -> bool:
    texts = [code for code, value in enumerate(cells.values) if isinstance(value, str)]
    return len(cells.values) > 2 and texts == [cells.codes[0]] and _starts_with_name(cells)


def _starts_with_name(cells: Cells) -> bool:
    """Whether a column's first cell is a word that is found nowhere else in it."""
    if not isinstance(cells, Categories) or cells.codes[0] < 0:
        return False
    first = cells.values[cells.codes[0]]
    is_word = isinstance(first, str) and text_type(first) >= TextType.DATE
    return is_word and cells.codes[0] not in cells.codes[1:]


def refuse_header(frame: Frame, cells: Categories) -> None:
    """Raises an error if the first row of data without names looks like the columns' names."""
    if frame.named or not _only_first_is_text(cells):
        return
    if len(frame.names) > 1 and all(_starts_with_name(frame.read(name)) for name in frame.names):
        raise GaintreeError(
            "The first row looks like the columns' names. Give it as `columns`, apart from the "
            "other rows: learn(rows[1:], columns=rows[0])."
        )


def refuse_numbers_as_text(
    frame: Frame, name: str, cells: Categories, counts: Floats | None
) -> None:
    """Raises an error if a column of text is nearly all numbers.

    One stray word turns a column of numbers into text, from which a tree learns nothing.
    """
    if cells.declared or len(cells.values) <= decisions.MANY_NUMBERS:
        return
    used = present(cells)
    numeric = np.zeros(len(cells.values) + 1, bool)
    most_words = all_rows(frame, counts) / 10
    words = 0
    for code in used:
        numeric[code] = found = _is_number(cells.values[code])
        words += not found
        if words > most_words:
            return
    distinct = len(used) - words
    if distinct <= decisions.MANY_NUMBERS:
        return
    filled, numbers = cells.codes >= 0, numeric[cells.codes]
    if not decisions.is_nearly_numbers(
        distinct, rows_among(numbers, counts), rows_among(filled, counts)
    ):
        return
    cures = [
        Cure("Read it as numbers", {"numeric": [name]}),
        category_cure(name),
    ]
    if words:
        row = first_row(filled & ~numbers)
        word = cells.values[cells.codes[row]]
        raise GaintreeError(
            f"Column {name!r} is nearly all numbers, but {frame.place(row)} has {word!r}. If that "
            "means a blank, name it in `blanks`. Or name the column in `numeric` to read all such "
            "cells as blanks, or in `categorical` to keep every value as a category.",
            cures=[blank_cure(str(word)), *cures],
        )
    if distinct > decisions.MANY_LABELS and any("." in str(cells.values[code]) for code in used):
        row = first_row(filled)
        raise GaintreeError(
            f"Column {name!r} holds numbers as text: {frame.place(row)} has "
            f"{cells.values[cells.codes[row]]!r}. Name the column in `numeric` to read them as "
            "numbers, or in `categorical` to keep every value as a category.",
            cures=cures,
        )
    if distinct > decisions.MANY_LABELS:
        frame.notices.append(
            f"Column {name!r} holds whole numbers as text, so they are categories. "
            "Name it in `numeric` if their order matters."
        )


def _is_number(value: Value) -> bool:
    if not isinstance(value, str):
        return True
    return value[:1] in NUMBER_STARTS and is_plain(value) and not is_code(value)


def rows_among(flags: Flags, counts: Floats | None) -> float:
    return float(np.count_nonzero(flags) if counts is None else counts[flags].sum())


def note_dressed_numbers(frame: Frame, name: str, cells: Categories) -> None:
    """Adds a notice if the text is all numbers, but for a word or two, or some are written as
    `$1,200` or `00202` is."""
    if len(cells.values) <= decisions.MANY_LABELS:
        return
    others = (
        each for each in cells.values if isinstance(each, str) and text_type(each) > TextType.NUMBER
    )
    words = list(islice(others, FEW_WORDS + 1))
    if len(words) > FEW_WORDS:
        return
    numerals = [text for text in cells.values if isinstance(text, str) and is_number(text)]
    if words:
        text = (
            f"Column {name!r} was read as categories, since it has {words[0]!r} among its numbers. "
            "If that means a blank, name it in `blanks`."
        )
        frame.notices.append(Notice(text, quotes=name, warns=True))
    elif any(text.startswith("0") and is_code(text) for text in numerals):
        frame.notices.append(
            f"Column {name!r} has digits with leading zeros, so it was read as codes. "
            "If it holds amounts, name it in `numeric`."
        )
    elif not cells.declared and not all(map(is_plain, numerals)):
        frame.notices.append(
            f"Column {name!r} holds numbers as text, with signs or separators. "
            "Name it in `numeric` to read them as numbers."
        )


def all_rows(frame: Frame, counts: Floats | None) -> float:
    return frame.n_rows if counts is None else float(counts.sum())
