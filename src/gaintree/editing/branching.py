"""Parses the thresholds or groups that a user gives into the branches of a split."""

import math
import re
from collections.abc import Iterable
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.reader import CellReader
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, suggestion
from gaintree.options import is_a
from gaintree.tree.column import DAY, Column, Kind
from gaintree.tree.formatting import format_date, format_instant
from gaintree.tree.thresholds import just_before, midnight_after

HAS_TIME = re.compile(r":|\dT\d|am$", re.IGNORECASE)


class ParsedBranching(NamedTuple):
    """The branches that a column's values take."""

    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    blank: int | None = None  # the blanks' branch, if it was given; `size` for one of their own
    unnamed: tuple[int, ...] = ()  # the groups that the user left over, which may have no rows

    @property
    def size(self) -> int:
        return len(self.groups) or len(self.cuts) + 1


def parse_branching(column: Column, at: Any) -> ParsedBranching:
    """The branches that a user's `at` asks for."""
    items = _listed(at)
    if not items:
        raise GaintreeError("`at` is empty. Give a threshold or a group, or leave it out.")
    nested = any(map(_is_list, items))
    if column.numeric and nested:
        raise GaintreeError(
            f"Column {column.name!r} holds {column.kind}s, so it is cut at thresholds, not in "
            "groups. Give one, or a list of them; or name the column in `categorical`."
        )
    if column.numeric or (column.ordinal and not nested):
        values = zip(items, _read(column, items), strict=True)
        return _at_thresholds(column, [threshold_of(column, *each) for each in values])
    return _in_groups(
        column, [_read(column, _listed(each)) for each in (items if nested else [items])]
    )


def with_blanks_to(
    branches: ParsedBranching, number: Any, asked: ParsedBranching | None
) -> ParsedBranching:
    """The branching with blanks in the branch of this number, if one is given."""
    if number is None:
        return branches
    if not is_a(number, Integral) or not 1 <= number <= branches.size + 1:
        raise GaintreeError(
            f"`blanks_to` is a branch from 1 to {branches.size}, or {branches.size + 1} for a "
            f"branch of their own; not {number!r}."
        )
    if asked and asked.blank not in (None, number - 1):
        raise GaintreeError("Both `at` and `blanks_to` say where blanks go. Leave one out.")
    return branches._replace(blank=int(number) - 1)


def at_argument(column: Column, branches: ParsedBranching) -> list[Any]:
    """The `at` of `Editor.split` that gives these branches. It leaves blanks to `blanks_to`."""
    named = [group for at, group in enumerate(branches.groups) if at not in branches.unnamed]
    values: list[Any]
    if column.numeric:
        values = [plain_threshold(column, cut) for cut in branches.cuts]
    elif column.ordinal and not branches.unnamed:
        values = [column.categories[group[-1]] for group in named[:-1]]
    else:
        values = [[column.categories[code] for code in group] for group in named]
    return values or [None]


def threshold_of(column: Column, given: Any, value: float) -> float:
    """The threshold for a cell that was read as `value`. A date without a time is its whole day."""
    if column.kind is not Kind.DATE or value % DAY or HAS_TIME.search(str(given)):
        return value
    return float(just_before(np.array(value + DAY)))


def plain_threshold(column: Column, cut: float) -> str | float:
    """A threshold of a numeric column, as a person would write it in Python."""
    if column.kind is Kind.DATE:
        midnight = midnight_after(column, cut)
        return format_instant(cut) if midnight is None else format_date(midnight - DAY)
    return int(cut) if cut.is_integer() and abs(cut) < 1e15 else cut


def _at_thresholds(column: Column, values: list[float]) -> ParsedBranching:
    """A branch up to each threshold, and one above. A blank among them adds one for blanks."""
    cuts = sorted(value + 0 for value in values if not _is_blank(column, value))
    blank = len(cuts) + 1 if len(cuts) < len(values) else None
    highest = math.inf if column.numeric else len(column.categories) - 1
    if len(set(cuts)) < len(cuts) or highest in cuts:
        raise GaintreeError(
            f"No value of {column.name!r} lies above one of these thresholds and up to the next, "
            "so a branch would be empty. A threshold is the highest value of its branch."
        )
    if column.numeric:
        return ParsedBranching(cuts=tuple(cuts), blank=blank)
    starts = [0, *(int(cut) + 1 for cut in cuts), len(column.categories)]
    return ParsedBranching(groups=tuple(map(tuple, map(range, starts, starts[1:]))), blank=blank)


def _in_groups(column: Column, given: list[list[float]]) -> ParsedBranching:
    """A branch for each group of codes, and for the categories that no group names."""
    owner: dict[int, int] = {}
    for place, group in enumerate(given):
        if not group:
            raise GaintreeError(f"A group for {column.name!r} is empty. Name a value in each.")
        for code in map(int, group):
            if owner.setdefault(code, place) != place:
                value = "a blank" if code == BLANK else repr(column.categories[code])
                raise GaintreeError(f"`at` puts {value} in two groups. Name each value once.")
    codes = range(len(column.categories))

    def place_of(code: int) -> int:
        return owner.get(code, len(given))

    ordered = codes if column.ordinal else sorted(codes, key=place_of)
    runs = [(place, tuple(run)) for place, run in groupby(ordered, place_of)]
    places = [place for place, _ in runs]
    if any(places.count(place) > 1 for place in range(len(given)) if column.ordinal):
        raise GaintreeError(
            f"Column {column.name!r} is ordered, so each group must be a run of its levels. "
            "Give the highest level of each branch as a threshold."
        )
    blank = owner.get(BLANK)
    if blank is not None:
        blank = places.index(blank) if blank in places else len(places)
    unnamed = tuple(at for at, place in enumerate(places) if place == len(given))
    return ParsedBranching(groups=tuple(run for _, run in runs), blank=blank, unnamed=unnamed)


def without_groups(branches: ParsedBranching, gone: list[int], ordinal: bool) -> ParsedBranching:
    """The branching without some of its unnamed groups, whose levels join their neighbours."""
    stays = np.ones(branches.size + 1, bool)  # the last is any branch that blanks have alone
    stays[gone] = False
    places: list[int] = (np.cumsum(stays) - 1).clip(0).tolist()
    groups: list[list[int]] = [[] for _ in range(places[-1])]
    for at, group in enumerate(branches.groups):
        if stays[at] or ordinal:
            groups[places[at]] += group
    # Blanks whose group is gone take the next branch, which may be one of their own.
    blank = branches.blank and int(stays[: branches.blank].sum())
    return ParsedBranching(
        groups=tuple(map(tuple, groups)),
        blank=blank,
        unnamed=tuple(places[at] for at in branches.unnamed if stays[at]),
    )


def _read(column: Column, cells: list[Any]) -> list[float]:
    """The cells as numbers or as codes of categories, read as in prediction."""
    reader, values = CellReader(column), []
    for cell in cells:
        try:
            values.append(reader.read(plain(cell)))
        except GaintreeError:
            held = f"{column.kind}s" if column.numeric else "categories"
            raise GaintreeError(
                f"Column {column.name!r} holds {held}, so it cannot be split at {cell!r}. "
                "Give a value like its cells."
            ) from None
        if not column.numeric and values[-1] == UNSEEN:
            raise GaintreeError(
                f"Column {column.name!r} has no category {cell!r}. "
                f"{suggestion(cell, map(str, column.categories))}"
            )
    return values


def _is_blank(column: Column, value: float) -> bool:
    return math.isnan(value) if column.numeric else value == BLANK


def _is_list(given: Any) -> bool:
    return (
        isinstance(given, Iterable)
        and not isinstance(given, str | bytes)
        and getattr(given, "ndim", 1) > 0
    )


def _listed(given: Any) -> list[Any]:
    return list(given) if _is_list(given) else [given]
