"""Types and encodes one column of a training table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree import limits
from gaintree.cells.blanks import blank_values
from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    blanks,
    count_distinct,
    present,
    recoded,
    sorted_categories,
)
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.cells.reader import kind_of_cells
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Floats
from gaintree.table import decisions
from gaintree.table.decisions import FEW_CODES
from gaintree.table.levels import in_levels
from gaintree.table.mistakes import (
    all_rows,
    note_dressed_numbers,
    refuse_header,
    refuse_numbers_as_text,
    rows_among,
)
from gaintree.table.profile import category_profile, number_profile
from gaintree.table.spelled import spelled_cells
from gaintree.tree.schema import Column, Kind, Value

EXACT_FLOATS = 2.0**53  # every float past this is whole, so being whole does not suggest a code


@dataclass(frozen=True, eq=False)
class Encoded:
    column: Column
    values: Array


@dataclass(frozen=True)
class Identifier:
    """A column that only names the rows, and is left out."""

    kind: Kind  # what it is if it is kept


@dataclass(frozen=True)
class Typing:
    """What decides a column's kind, besides its name and cells."""

    kinds: Mapping[str, Kind]  # as the user named them, which also keeps them from being left out
    levels: Mapping[str, Sequence[Value]]
    first: str  # the name of the table's first column
    codes_are_categories: bool = False


def encode_column(
    frame: Frame, name: str, typing: Typing, counts: Floats | None
) -> Encoded | Identifier:
    """Decides what kind of column this is, and encodes it as that kind."""
    kind = typing.kinds.get(name)
    cells = frame.read(name, kind)
    if isinstance(cells, Categories):
        if name in typing.levels:
            return _ordinal(name, in_levels(name, cells, typing.levels[name], frame.place), counts)
        if kind is None and cells.ordered:
            return _ordinal(name, cells, counts)
        if kind is None:
            return _encode_text(frame, name, cells, counts)
    encoded = encode(name, cells, counts)
    profile = encoded.column.profile
    if kind is not None or type(cells) is not Numbers or not (profile and profile.whole):
        return encoded
    largest = max(-(profile.first or 0), profile.last or 0)
    if largest >= EXACT_FLOATS and cells.values.dtype.kind == "f":
        return encoded
    coded = typing.codes_are_categories and not cells.declared
    if coded and count_distinct(cells, FEW_CODES) <= FEW_CODES:
        return encode(name, as_categories(cells), counts)
    first = name == typing.first
    if frame.named and (
        decisions.is_identifier_name(name, first, all_rows(frame, counts))
        or (first and decisions.counts_days(name, all_rows(frame, counts), largest))
    ):
        filled = rows_among(~blanks(cells), counts)
        if decisions.is_number_identifier(count_distinct(cells, filled), filled):
            return Identifier(Kind.NUMBER)
    return encoded


def encode(name: str, cells: Cells, counts: Floats | None) -> Encoded:
    """Encodes cells as the kind that they already are, with no guess about what they mean."""
    if isinstance(cells, Categories):
        if len(cells.values) > limits.MAX_CATEGORIES:  # refused before they are sorted
            check_categories(name, len(present(cells)))
        return _categories(name, sorted_categories(cells), counts)
    kind = kind_of_cells(cells)
    values = as_floats(cells)
    if not (values.flags.c_contiguous and values.flags.aligned):
        values = values.copy()
    profile = number_profile(values, kind, counts)
    column = Column(name, kind, notation=cells.notation, profile=profile, blanks=(*cells.strays,))
    return Encoded(column, values)


def _ordinal(name: str, cells: Categories, counts: Floats | None) -> Encoded:
    check_categories(name, len(cells.values))
    narrow = recoded(cells.codes, range(len(cells.values)))
    return _categories(name, replace(cells, codes=narrow), counts)


def _categories(name: str, cells: Categories, counts: Floats | None) -> Encoded:
    values = tuple(cells.values)
    profile = category_profile(cells.codes, len(values), counts)
    return Encoded(
        Column(
            name, Kind.CATEGORY, values, cells.spellings, cells.notation, cells.ordered, profile
        ),
        cells.codes,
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
    refuse_header(frame, cells)
    if spelled := spelled_cells(name, cells, frame.place):
        return encode(name, blank_values(frame.blanks).removed(spelled), counts)
    identifier = False
    if len(cells.values) >= max(decisions.IDENTIFIER_ROWS, frame.n_rows / 4):
        used = present(cells)
        rows = all_rows(frame, counts)
        identifier = decisions.is_text_identifier(
            len(used), rows_among(cells.codes >= 0, counts), rows
        ) and any(isinstance(cells.values[code], str) for code in used)
    if not (identifier and decisions.is_identifier_name(name, rows=all_rows(frame, counts))):
        refuse_numbers_as_text(frame, name, cells, counts)
        note_dressed_numbers(frame, name, cells)
    if identifier:
        return Identifier(Kind.CATEGORY)
    encoded = encode(name, cells, counts)
    if encoded.column.categories:
        return encoded
    # Containers differ on the type of a column of blanks, so it is always taken for numbers.
    return encode(name, Numbers(np.full(frame.n_rows, np.nan)), counts)
