"""Types and encodes one column of a training table."""

from dataclasses import dataclass

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    blanks,
    count_distinct,
    first_row,
    is_whole,
    present,
    sorted_categories,
)
from gaintree.cells.frame import BLANK, Categories, Cells, Dates, Frame, Numbers
from gaintree.cells.numerals import is_code, is_plain
from gaintree.cells.readings import Sort, sort_of
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Flags, Floats
from gaintree.table import decisions
from gaintree.tree.schema import Column, Kind, Value


@dataclass(frozen=True, eq=False)
class Encoded:
    column: Column
    values: Array


@dataclass(frozen=True)
class Identifier:
    kind: Kind  # what it is if it is kept


def encode_column(
    frame: Frame, name: str, kind: Kind | None, algorithm: str, counts: Floats | None
) -> Encoded | Identifier:
    """`kind` is what the user named it as, which also keeps it from being an identifier."""
    cells = frame.read(name, kind)
    if kind is None and isinstance(cells, Categories):
        return _encode_text(frame, name, cells, counts)
    if kind is not None or not isinstance(cells, Numbers):
        return encode(name, cells)
    if algorithm == "id3":
        distinct = count_distinct(cells, decisions.FEW_CODES)
        if decisions.is_coded_category(algorithm, distinct) and is_whole(cells):
            return encode(name, as_categories(cells))
    if frame.named and decisions.is_identifier_name(name) and is_whole(cells):
        filled = rows_among(~blanks(cells), counts)
        if decisions.is_number_identifier(count_distinct(cells, filled), filled):
            return Identifier(Kind.NUMBER)
    return encode(name, cells)


def encode(name: str, cells: Cells) -> Encoded:
    """The cells as the kind that they are."""
    if isinstance(cells, Categories):
        cells = sorted_categories(cells)
        check_categories(name, len(cells.values))
        column = Column(name, Kind.CATEGORY, tuple(cells.values), cells.spellings, cells.notation)
        return Encoded(column, cells.codes)
    kind = Kind.DATE if isinstance(cells, Dates) else Kind.NUMBER
    column = Column(name, kind, (), dict.fromkeys(cells.strays, BLANK), cells.notation)
    values = as_floats(cells)
    return Encoded(
        column, values if values.flags.c_contiguous and values.flags.aligned else values.copy()
    )


def check_categories(name: str, count: int) -> None:
    if count > limits.MAX_CATEGORIES:
        raise GaintreeError(
            f"Column {name!r} has {count:,} categories, and the limit is "
            f"{limits.MAX_CATEGORIES:,}. Group the rare ones, or name it in `ignore`."
        )


def _encode_text(
    frame: Frame, name: str, cells: Categories, counts: Floats | None
) -> Encoded | Identifier:
    if not frame.named and _only_first_is_text(cells):
        _refuse_header(frame)
    identifier = False
    if len(cells.values) >= decisions.IDENTIFIER_ROWS:
        used = present(cells)
        rows = frame.n_rows if counts is None else counts.sum()
        identifier = decisions.is_text_identifier(
            len(used), rows_among(cells.codes >= 0, counts), rows
        ) and any(isinstance(cells.values[code], str) for code in used)
    if not (identifier and decisions.is_identifier_name(name)):
        refuse_numbers_as_text(frame, name, cells, counts)
    if identifier:
        return Identifier(Kind.CATEGORY)
    encoded = encode(name, cells)
    # Containers type a column of blanks in many ways, so all become one.
    return (
        encoded
        if encoded.column.categories
        else encode(name, Numbers(np.full(frame.n_rows, np.nan)))
    )


def _only_first_is_text(cells: Categories) -> bool:
    texts = [code for code, value in enumerate(cells.values) if isinstance(value, str)]
    return len(cells.values) > 2 and texts == [cells.codes[0]] and _starts_with_name(cells)


def _starts_with_name(cells: Cells) -> bool:
    """Whether a column's first cell is a word that is found nowhere else in it."""
    if not isinstance(cells, Categories) or cells.codes[0] < 0:
        return False
    first = cells.values[cells.codes[0]]
    is_word = isinstance(first, str) and sort_of(first) >= Sort.DATE
    return is_word and cells.codes[0] not in cells.codes[1:]


def _refuse_header(frame: Frame) -> None:
    if len(frame.names) > 1 and all(_starts_with_name(frame.read(name)) for name in frame.names):
        raise GaintreeError(
            "The first row looks like the columns' names. Give it as `columns`, apart from the "
            "other rows: learn(rows[1:], columns=rows[0])."
        )


def refuse_numbers_as_text(
    frame: Frame, name: str, cells: Categories, counts: Floats | None
) -> None:
    """One stray word turns a column of numbers into text, from which a tree learns nothing."""
    if cells.declared or len(cells.values) <= decisions.MANY_NUMBERS:
        return
    used = present(cells)
    numeric = np.zeros(len(cells.values) + 1, bool)
    most_words = (frame.n_rows if counts is None else counts.sum()) / 10
    words = 0
    for code in used:
        numeric[code] = is_number = _is_number(cells.values[code])
        words += not is_number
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
    if words:
        row = first_row(filled & ~numbers)
        raise GaintreeError(
            f"Column {name!r} is nearly all numbers, but {frame.place(row)} has "
            f"{cells.values[cells.codes[row]]!r}. Name the column in `numeric` to read such cells "
            "as blanks, or in `categorical` to keep every value as a category."
        )
    if distinct > decisions.MANY_LABELS and any("." in str(cells.values[code]) for code in used):
        row = first_row(filled)
        raise GaintreeError(
            f"Column {name!r} holds numbers as text: {frame.place(row)} has "
            f"{cells.values[cells.codes[row]]!r}. Name the column in `numeric` to read them as "
            "numbers, or in `categorical` to keep every value as a category."
        )
    if distinct > decisions.MANY_LABELS:
        frame.notices.append(
            f"Column {name!r} holds whole numbers as text, so they are categories. "
            "Name it in `numeric` if their order matters."
        )


def _is_number(value: Value) -> bool:
    if not isinstance(value, str):
        return True
    return is_plain(value) and not is_code(value)


def rows_among(flags: Flags, counts: Floats | None) -> float:
    return float(np.count_nonzero(flags) if counts is None else counts[flags].sum())
