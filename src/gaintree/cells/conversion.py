"""Makes cells from arrays and Python objects, and converts them from one kind to another."""

import datetime as dt
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import lt
from typing import Any

import numpy as np

from gaintree.cells import codes_kernel
from gaintree.cells.durations import seconds_in_unit
from gaintree.cells.frame import BLANK, Categories, Cells, Dates, Durations, Numbers
from gaintree.cells.objects_kernel import code_strings
from gaintree.cells.values import (
    as_float,
    category_of,
    datetime_at,
    duration_at,
    offset_of,
    plain,
    seconds_in,
    seconds_of,
    seconds_since_1970,
)
from gaintree.cells.zones import dates_in, local_dates, name_of_zone
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.tree.column import Notation, Value

NONE = type(None)
NARROW_RANGE = 2**15  # whole numbers this close together are coded by subtraction, not by sorting
EXACT_FLOATS = 2.0**53  # floats hold every whole number below this, and no fraction above it
HEAD = 256  # a look at so many rows usually settles a question about a whole column


def cells_of_array(
    array: Array, blank: Flags | None = None, zone: dt.tzinfo | str | None = None
) -> Cells:
    """The cells of a NumPy array. `blank` marks rows that are blank, whatever they hold.

    `zone` is that of any dates, which the array then has in UTC.
    """
    if type(array) is not np.ndarray and np.ma.isMaskedArray(array):
        array, blank = np.ma.getdata(array), np.ma.getmaskarray(array)
    if blank is not None and not blank.any():
        blank = None
    kind = array.dtype.kind
    if kind in "iu":
        return Numbers(array, blank)
    if kind == "b":
        return Categories(_blanked(array.astype(np.int8), blank, BLANK), (False, True))
    if kind == "f":
        return Numbers(_blanked(array, blank, np.nan))
    if kind == "M":
        return dates_in(zone, _blanked(seconds_since_1970(array), blank, np.nan))
    if kind == "m":
        return Durations(_blanked(seconds_in(array), blank, np.nan))
    array = _blanked(array, blank, None)
    texts = _strings(array) if kind == "O" else None
    return texts or cells_of_objects(array.tolist())


def _strings(array: Array) -> Categories | None:
    """The categories of an array of objects, or None unless all are text or blank."""
    codes = np.empty(len(array), np.int32)
    pandas = sys.modules.get("pandas")
    texts = code_strings(array, codes, (NONE, type(getattr(pandas, "NA", None))))
    if not texts:
        return None
    if len(texts) >= 2**15:  # most likely an identifier, which will never need sorting
        return Categories(codes, texts)
    code_of = {text: code for code, text in enumerate(sorted(texts))}
    return Categories(recoded(codes, [code_of[text] for text in texts]), list(code_of))


def _blanked(array: Array, blank: Flags | None, filler: Any) -> Array:
    return array if blank is None else np.where(blank, filler, array)


def cells_of_objects(cells: Sequence[Any]) -> Cells:
    """The cells of Python values: numbers, dates or durations if all are, or else categories."""
    is_long_text = len(cells) > HEAD and type(cells[0]) is str
    if is_long_text and (texts := _strings(np.fromiter(cells, object, len(cells)))):
        return texts
    given, types = cells, set(map(type, cells)) - {NONE}
    zones: list[dt.tzinfo] = []
    if types <= {float, np.float64}:
        return Numbers(np.array(cells, np.float64))
    if types == {str, float}:  # text with NaN for its blanks, as pandas has it
        cells = [None if cell != cell else cell for cell in cells]
        types = set(map(type, cells)) - {NONE}
    elif not types <= {str, int, bool}:
        zones = [cell.tzinfo for cell in cells if isinstance(cell, dt.datetime) and cell.tzinfo]
        cells = list(map(plain, cells))
        types = set(map(type, cells)) - {NONE}
    if types in ({dt.datetime}, {dt.timedelta}):
        seconds = np.array([math.nan if cell is None else seconds_of(cell) for cell in cells])
        if dt.datetime in types:
            return _zoned_dates(seconds, given, zones) if zones else Dates(seconds)
        is_clock = any(isinstance(cell, dt.time) for cell in given)
        return Durations(seconds, notation=Notation(clock=is_clock or None))
    if zones:  # among text, a date keeps its offset only as text
        texts_with_zones = (
            math.isfinite(offset_of(cell)) and cell.isoformat(" ") for cell in given
        )
        cells = [text or cell for text, cell in zip(texts_with_zones, cells, strict=True)]
    if types != {bool} and types <= {bool, int, float}:
        return _numbers(cells, whole=int in types and float not in types)
    return factorize(cells, mixed=len(types) > 1)


def _zoned_dates(instants: Floats, cells: Sequence[Any], zones: list[dt.tzinfo]) -> Dates:
    """Dates on their own clocks, from their seconds in UTC, their cells and the zones of those."""
    offsets, names = np.array(list(map(offset_of, cells))), set(map(str, zones))
    name = name_of_zone(names.pop()) if len(names) == 1 else None
    return local_dates(instants + np.nan_to_num(offsets), offsets, name)


def _numbers(cells: Sequence[Any], whole: bool) -> Numbers:
    """Python numbers as cells. Whole numbers stay exact, even those that a float would round."""
    if not whole:
        floats = np.array([math.nan if cell is None else as_float(cell) for cell in cells])
        if not (abs(floats) >= EXACT_FLOATS).any() or not is_whole(Numbers(floats)):
            return Numbers(floats)
    blank = np.array([cell is None for cell in cells]) if None in cells else None
    filled = cells if whole and blank is None else [int(cell or 0) for cell in cells]
    try:
        return Numbers(np.array(filled, np.int64), blank)
    except OverflowError:
        return Numbers(np.array([int(cell) for cell in filled], object), blank)


def factorize(cells: Sequence[Any], mixed: bool = False) -> Categories:
    """Plain values as categories. `mixed` is whether they are of several types."""
    if mixed:
        # Python holds that True is 1, so whichever came first would stand for both.
        numbered = any(type(cell) in (int, float) for cell in cells)
        cells = [int(cell) if numbered and type(cell) is bool else cell for cell in cells]
    values = [value for value in dict.fromkeys(cells) if value is not None]
    code_of = {None: BLANK, **dict(zip(values, range(len(values)), strict=True))}
    codes = np.fromiter(map(code_of.__getitem__, cells), code_type(len(values)), len(cells))
    return Categories(codes, list(map(category_of, values)) if mixed else values)


def declared_categories(codes: Ints, values: Sequence[Any], ordered: bool = False) -> Categories:
    """The categories of a dictionary-encoded column, whose dictionary may hold any values."""
    if set(map(type, values)) <= {str}:
        return Categories(codes, values, declared=True, ordered=ordered)
    entries = as_categories(cells_of_objects(values))
    if ordered:
        places = {code: None for code in entries.codes.tolist() if code >= 0}
        place_of = {BLANK: BLANK, **dict(zip(places, range(len(places)), strict=True))}
        new = recoded(codes, [place_of[code] for code in entries.codes.tolist()])
        levels = [entries.values[code] for code in places]
        return Categories(new, levels, declared=True, ordered=True)
    return Categories(recoded(codes, entries.codes), entries.values, declared=True)


def retyped(cells: Categories) -> Cells:
    """Infers the kind of a mixed column again, after some rows or values were taken out.

    Numbers that had text among them may now be all numbers.
    """
    if cells.declared or set(map(type, cells.values)) in ({str}, {bool}):
        return cells
    values = [*cells.values, None]
    return cells_of_objects([values[code] for code in cells.codes.tolist()])


def code_type(n_categories: int) -> type[np.signedinteger[Any]]:
    """The narrowest type that holds the codes of so many categories."""
    return np.int8 if n_categories < 2**7 else np.int16 if n_categories < 2**15 else np.int32


def recoded(codes: Ints, new: Sequence[int] | Ints) -> Ints:
    """The codes mapped to `new[code]`, in the narrowest type. A blank stays blank."""
    table = np.empty(len(new) + 1, code_type(int(max(new, default=0)) + 1))
    table[0], table[1:] = BLANK, new
    out = np.empty_like(table, shape=len(codes))
    codes_kernel.recode(np.ascontiguousarray(codes), table, out)
    return out


def blanks(cells: Cells) -> Flags:
    """Which rows are blank."""
    if isinstance(cells, Categories):
        return cells.codes < 0
    if isinstance(cells, Dates):
        return np.isnan(cells.seconds)
    if cells.values.dtype.kind == "f":
        return np.isnan(cells.values)
    return np.zeros(len(cells.values), bool) if cells.blank is None else cells.blank


def as_floats(cells: Numbers | Dates) -> Floats:
    """The values as floats, with NaN for a blank. A float64 column is not copied."""
    if isinstance(cells, Dates):
        return cells.seconds
    if cells.values.dtype == object:
        return _blanked(np.array(list(map(as_float, cells.values))), cells.blank, np.nan)
    return _blanked(np.asarray(cells.values, np.float64), cells.blank, np.nan)


def as_time_if_timed(cells: Numbers | Dates) -> Numbers | Dates:
    """The cells as durations if they are numbers in a unit of time, as `90 days` is."""
    if not (seconds := seconds_in_unit(cells.notation.unit)):
        return cells
    return Durations(as_floats(cells) * seconds, blanked_texts=cells.blanked_texts)


def is_whole(cells: Numbers) -> bool:
    """Whether each filled cell is a finite whole number."""
    if cells.values.dtype.kind != "f":
        return True
    parts = (cells.values[:HEAD], cells.values[HEAD:])
    return not any((np.floor(part) < part).any() or np.isinf(part).any() for part in parts)


def count_distinct(cells: Numbers, enough: float) -> int:
    """The number of distinct values, which may fall short once it is past `enough`."""
    in_head = len(set(_filled(take(cells, slice(HEAD))).tolist()))
    if in_head > enough or len(cells.values) <= HEAD:
        return in_head
    filled = _filled(cells)
    if span := _narrow_span(filled):
        return len(present(_coded_by_offset(span, filled)))
    in_order = np.sort(filled)
    return int(np.count_nonzero(in_order[1:] != in_order[:-1])) + bool(len(filled))


def _filled(cells: Numbers) -> Array:
    blank = blanks(cells)
    return cells.values[~blank] if blank.any() else cells.values


def present(cells: Categories) -> list[int]:
    """The codes of the categories that some row has, in ascending order."""
    seen = np.zeros(len(cells.values) + 1, np.uint8)
    codes_kernel.mark_present(np.ascontiguousarray(cells.codes), seen)
    return seen[1:].nonzero()[0].tolist()


def as_categories(cells: Cells, name: Callable[[Any], Value] = category_of) -> Categories:
    """Any cells as categories. `name` gives the category of a number, a date or a duration."""
    if isinstance(cells, Categories):
        return cells
    numbers = Numbers(cells.instants) if isinstance(cells, Dates) else cells
    filled = _filled(numbers)
    if type(cells) is Numbers and (span := _narrow_span(filled)):
        coded = _coded_by_offset(span, filled)
    else:
        distinct, codes = np.unique(filled, return_inverse=True)
        found = distinct.tolist()
        if type(cells) is not Numbers:
            found = map(datetime_at if isinstance(cells, Dates) else duration_at, found)
        coded = Categories(codes, list(map(name, found)))
    if filled is numbers.values:
        return replace(coded, notation=cells.notation)
    all_codes = np.full(len(numbers.values), BLANK, coded.codes.dtype)
    all_codes[~blanks(numbers)] = coded.codes
    return Categories(all_codes, coded.values, notation=cells.notation)


def _coded_by_offset(span: range, filled: Array) -> Categories:
    """Whole numbers as categories, each coded by its place in the span."""
    codes = np.empty(len(filled), code_type(len(span)))
    wide = np.dtype(f"{filled.dtype.kind}8")  # in a narrow type, the difference could wrap
    np.subtract(filled, wide.type(span.start), out=codes, dtype=wide, casting="unsafe")
    return Categories(codes, span)


def _narrow_span(filled: Array) -> range | None:
    """The range of the numbers, if they are whole and close enough to code by subtraction."""
    if not len(filled) or filled.dtype == object or not is_whole(Numbers(filled)):
        return None
    low, high = int(filled.min()), int(filled.max())
    return range(low, high + 1) if high - low < min(NARROW_RANGE, 4 * len(filled)) else None


def sorted_categories(cells: Categories) -> Categories:
    """The cells with only the categories that occur, sorted. Numbers among text sort as text."""
    used = present(cells)
    values = [cells.values[code] for code in used]
    types = set(map(type, values))
    fits_kernels = cells.codes.itemsize < 8 and cells.codes.flags.c_contiguous
    all_used = len(used) == len(cells.values)
    if fits_kernels and all_used and types == {str} and all(map(lt, values, values[1:])):
        return replace(cells, ordered=False) if cells.ordered else cells
    if float in types:
        values = list(map(category_of, values))
    keys: list[Any] = list(map(str, values)) if str in types and len(types) > 1 else values
    # Where 1 and "1" are both there, they are one category, and the text names it.
    named = dict(zip(keys, values, strict=True))
    if len(named) < len(keys):
        named.update((value, value) for value in values if isinstance(value, str))
    order = sorted(named)
    code_of = dict(zip(order, range(len(order)), strict=True))
    new = [BLANK] * len(cells.values)
    for code, key in zip(used, keys, strict=True):
        new[code] = code_of[key]
    keeps_codes = fits_kernels and all(new[code] == code for code in used)
    return Categories(
        cells.codes if keeps_codes else recoded(cells.codes, new),
        tuple(named[key] for key in order),
        {text: new[code] for text, code in cells.spellings.items() if new[code] != BLANK},
        cells.declared,
        cells.notation,
    )


def keep_categories(cells: Categories, kept: Sequence[int]) -> Categories:
    """The cells with only these of their categories. A row with any other is blank."""
    new = np.full(len(cells.values), BLANK)
    new[kept] = np.arange(len(kept))
    return replace(
        cells,
        codes=recoded(cells.codes, new),
        values=[cells.values[code] for code in kept],
        spellings={text: int(new[at]) for text, at in cells.spellings.items() if new[at] >= 0},
    )


def take(cells: Any, rows: Ints | slice) -> Any:
    """Some of the rows of a column, as cells of the same kind."""
    if isinstance(cells, Categories):
        return replace(cells, codes=cells.codes[rows])
    if isinstance(cells, Dates):
        offsets = None if cells.offsets is None else cells.offsets[rows]
        return replace(cells, seconds=cells.seconds[rows], offsets=offsets)
    blank = None if cells.blank is None else cells.blank[rows]
    return replace(cells, values=cells.values[rows], blank=blank)


def count_rows(flags: Flags, counts: Floats | None) -> float:
    """How many rows are flagged, where each stands for as many as its count."""
    return float(np.count_nonzero(flags) if counts is None else counts[flags].sum())


def first_row(flags: Flags) -> int:
    """The index of the first flagged row, or 0 if there is none."""
    return int(flags.argmax())
