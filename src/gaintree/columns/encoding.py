"""Types and encodes one column of a training table."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree import limits
from gaintree.cells.blanks import blank_values
from gaintree.cells.centuries import first_year_around
from gaintree.cells.codes_kernel import count_rare
from gaintree.cells.conversion import (
    EXACT_FLOATS,
    as_categories,
    as_floats,
    blanks,
    count_distinct,
    count_rows,
    present,
    recoded,
    sorted_categories,
)
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.cells.parsing import TextType, text_type
from gaintree.cells.reader import kind_of_cells
from gaintree.cells.values import datetime_at
from gaintree.columns import rules
from gaintree.columns.levels import in_levels
from gaintree.columns.profile_kernel import extent
from gaintree.columns.rules import FEW_CODES
from gaintree.errors import GaintreeError, Notice
from gaintree.read.text.frames import (
    infer_cells,
    note_numbers_as_categories,
    refuse_numbers_as_text,
)
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.tree.column import Column, Kind, Notation, Profile, Value


@dataclass(frozen=True, eq=False)
class Encoded:
    """A typed column, with its cells as the learners take them: floats or category codes."""

    column: Column
    values: Array


@dataclass(frozen=True)
class Identifier:
    """A column that only names the rows, and is left out."""

    kind: Kind  # what it is if it is kept


@dataclass(frozen=True)
class TypingOptions:
    """What decides a column's kind, besides its name and cells."""

    kinds: Mapping[str, Kind]  # as the user named them, which also keeps them from being left out
    levels: Mapping[str, Sequence[Value]]
    first: str  # the name of the table's first column
    codes_are_categories: bool = False
    amounts: Collection[str] = ()  # columns that a formula or `monotone` uses as numbers

    def is_named_as_code(self, name: str) -> bool:
        """Whether whole numbers under this name are codes. Any use of it as a number says not."""
        return name not in self.kinds and name not in self.amounts and rules.is_code_name(name)


def encode_column(
    frame: Frame, name: str, typing: TypingOptions, counts: Floats | None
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
            return _encode_untyped_text(frame, name, cells, counts)
    encoded = encode(name, cells, counts)
    profile = encoded.column.profile
    if kind is not None or type(cells) is not Numbers or not (profile and profile.whole):
        return encoded
    largest = max(-(profile.first or 0), profile.last or 0)
    if largest >= EXACT_FLOATS and cells.values.dtype.kind == "f":
        return encoded  # every float so large is whole, so that does not suggest a code
    coded = typing.codes_are_categories and not cells.declared
    if coded and count_distinct(cells, FEW_CODES) <= FEW_CODES:
        return encode(name, as_categories(cells), counts)
    first = name == typing.first
    if frame.named and (
        rules.is_identifier_name(name, first, frame.total_rows(counts))
        or (first and rules.counts_days(name, frame.total_rows(counts), largest))
    ):
        filled = count_rows(~blanks(cells), counts)
        if rules.is_number_identifier(count_distinct(cells, filled), filled):
            return Identifier(Kind.NUMBER)
    if frame.named and not cells.declared and typing.is_named_as_code(name):
        return _encode_codes(frame, name, cells, counts) or encoded
    return encoded


def _encode_codes(
    frame: Frame, name: str, cells: Numbers, counts: Floats | None
) -> Encoded | Identifier | None:
    """Encodes whole numbers that are named as codes. None if two values leave no order to lose."""
    filled = count_rows(~blanks(cells), counts)
    distinct = count_distinct(cells, filled)
    if distinct <= 2:
        return None
    if rules.is_code_identifier(distinct, filled, frame.total_rows(counts)):
        return Identifier(Kind.NUMBER)
    frame.notices.append(
        Notice(
            f"Column {name!r} is named as a code, so its numbers are categories. "
            "To cut it as a number, name it in `numeric`."
        )
    )
    return encode(name, as_categories(cells), counts)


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
    profile = _number_profile(values, kind, counts)
    notation = _with_century(cells.notation, profile) if kind is Kind.DATE else cells.notation
    column = Column(name, kind, notation=notation, profile=profile, blanks=(*cells.blanked_texts,))
    return Encoded(column, values)


def _with_century(notation: Notation, profile: Profile) -> Notation:
    """The notation of dates, by which a new year of two digits is the one nearest to them."""
    if notation.first_year is not None or profile.first is None or profile.last is None:
        return notation
    first, last = datetime_at(profile.first).year, datetime_at(profile.last).year
    return replace(notation, first_year=first_year_around(first, last))


def _ordinal(name: str, cells: Categories, counts: Floats | None) -> Encoded:
    check_categories(name, len(cells.values))
    narrow = recoded(cells.codes, range(len(cells.values)))
    return _categories(name, replace(cells, codes=narrow), counts)


def _categories(name: str, cells: Categories, counts: Floats | None) -> Encoded:
    values = tuple(cells.values)
    profile = _category_profile(cells.codes, len(values), counts)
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


def _encode_untyped_text(
    frame: Frame, name: str, cells: Categories, counts: Floats | None
) -> Encoded | Identifier:
    """Encodes text for which the user named no kind, or finds it to be an identifier."""
    _refuse_header(frame, cells)
    if inferred := infer_cells(name, cells, frame.place):
        return encode(name, blank_values(frame.blanks.of(name)).removed(inferred), counts)
    identifier = _is_text_identifier(frame, cells, counts)
    if not (identifier and rules.is_identifier_name(name, rows=frame.total_rows(counts))):
        refuse_numbers_as_text(frame, name, cells, counts)
        note_numbers_as_categories(frame, name, cells)
    if identifier:
        return Identifier(Kind.CATEGORY)
    encoded = encode(name, cells, counts)
    if encoded.column.categories:
        return encoded
    # Containers differ on the type of a column of blanks, so it is always taken for numbers.
    return encode(name, Numbers(np.full(frame.n_rows, np.nan)), counts)


def _is_text_identifier(frame: Frame, cells: Categories, counts: Floats | None) -> bool:
    if len(cells.values) < max(rules.IDENTIFIER_ROWS, frame.n_rows / 4):
        return False  # without a look at the rows
    used, filled = present(cells), count_rows(cells.codes >= 0, counts)
    is_distinct = rules.is_text_identifier(len(used), filled, frame.total_rows(counts))
    return is_distinct and any(isinstance(cells.values[code], str) for code in used)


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


def _refuse_header(frame: Frame, cells: Categories) -> None:
    """Raises an error if the first row of data without names looks like the columns' names."""
    if frame.named or not _only_first_is_text(cells):
        return
    if len(frame.names) > 1 and all(_starts_with_name(frame.read(name)) for name in frame.names):
        raise GaintreeError(
            "The first row looks like the columns' names. Give it as `columns`, apart from the "
            "other rows: learn(rows[1:], columns=rows[0])."
        )


def _category_profile(codes: Ints, n_categories: int, counts: Floats | None) -> Profile:
    """The shares of blanks and of unique categories, which new rows are checked against."""
    if counts is None:
        count_rare(codes, rows := np.zeros(n_categories + 1, np.int64))
    else:
        rows = np.bincount(codes.astype(np.intp) + 1, counts, n_categories + 1)
    blank, *by_category = rows.tolist()
    total = max(len(codes), 1) if counts is None else float(counts.sum())
    return Profile(blank / total, by_category.count(1) / total)


def _number_profile(values: Floats, kind: Kind, counts: Floats | None) -> Profile:
    """The share of blanks and the range of values, which new rows are checked against."""
    blanks, low, high, whole = extent(values)
    if counts is None or not blanks:
        blank_share = blanks / max(len(values), 1)
    else:
        blank_share = float(counts[np.isnan(values)].sum() / counts.sum())
    if not math.isfinite(low) or not math.isfinite(high):
        return Profile(blank_share)
    whole &= kind is Kind.NUMBER
    binary = whole and (low, high) == (0, 1)
    return Profile(blank_share, 0.0, low + 0.0, high + 0.0, binary, whole)
