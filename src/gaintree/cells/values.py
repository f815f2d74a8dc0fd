"""A cell's plain value, whatever type a container gave it."""

import datetime as dt
import math
from collections.abc import Collection
from decimal import Decimal
from enum import Enum
from numbers import Complex, Integral, Real
from typing import Any, TypeAlias

import numpy as np

from gaintree.cells.numerals import INTEGER_LIMIT
from gaintree.errors import GaintreeError
from gaintree.tree.column import Value

Plain: TypeAlias = Value | dt.datetime | dt.timedelta | None

EPOCH = dt.datetime(1970, 1, 1)
SECOND = dt.timedelta(seconds=1)
LONGEST_SECONDS = dt.timedelta.max.days * 86_400
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # of the years 1 and 9999


def plain(cell: Any) -> Plain:
    """A cell as a built-in value: None for any blank, a UTC datetime for any date."""
    if cell is None or type(cell) in (str, int, bool):
        return cell
    if isinstance(cell, float | np.floating):
        return None if cell != cell else float(cell)
    if isinstance(cell, Enum):
        return plain(cell.value)
    if isinstance(cell, str):
        return str(cell)
    if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, np.datetime64):
        return None if np.isnat(cell) else datetime_at(float(seconds_since_1970(cell)))
    if isinstance(cell, np.timedelta64):
        return None if np.isnat(cell) else plain(cell.astype("timedelta64[us]").item())
    if isinstance(cell, np.bool_):
        return bool(cell)
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Decimal):
        if cell.is_nan():
            return None
        whole = cell.adjusted() < 300 and cell.is_finite() and cell == cell.to_integral_value()
        return int(cell) if whole else float(cell)
    if isinstance(cell, Real):
        return float(cell)
    if isinstance(cell, dt.datetime):
        naive = dt.datetime.combine(cell.date(), cell.time())
        try:
            return naive - (cell.utcoffset() or dt.timedelta())
        except OverflowError:  # a sentinel at either end of the calendar
            return naive
    if isinstance(cell, dt.date):
        return dt.datetime.combine(cell, dt.time())
    if isinstance(cell, dt.timedelta):
        return dt.timedelta(cell.days, cell.seconds, cell.microseconds)
    if isinstance(cell, dt.time):
        return dt.datetime.combine(EPOCH, cell.replace(tzinfo=None)) - EPOCH
    if isinstance(cell, bytes | bytearray):
        return cell.decode(errors="backslashreplace")
    if hasattr(cell, "as_py"):
        return plain(cell.as_py())
    if isinstance(cell, Complex | Collection):
        raise GaintreeError(
            f"a cell holds a {type(cell).__name__}, which is not text, a real number or a date"
        )
    return str(cell)


def parse_iso_date(text: str) -> dt.datetime | None:
    """The date that ISO text spells, or None. For one cell this is far quicker than NumPy."""
    try:
        return plain(dt.datetime.fromisoformat(text.strip()))  # type: ignore[return-value]
    except ValueError:
        return None


def offset_of(cell: Any) -> float:
    """How many seconds a cell's clock is ahead of UTC, or NaN unless it is a date with a zone."""
    is_zoned = isinstance(cell, dt.datetime) and cell.tzinfo is not None
    offset = cell.utcoffset() if is_zoned else None
    return math.nan if offset is None else offset.total_seconds()


def iso_offset(text: str) -> float:
    """The `offset_of` a text that `parse_iso_date` reads."""
    return offset_of(dt.datetime.fromisoformat(text.strip()))


def seconds_since_1970(moments: Any) -> Any:
    """NumPy dates as seconds, to the microsecond, so that their unit makes no difference."""
    micros = moments.astype("datetime64[us]")
    return np.where(np.isnat(micros), np.nan, micros.view(np.int64) / 1e6)


def seconds_in(durations: Any) -> Any:
    return durations.astype("timedelta64[us]") / np.timedelta64(1, "s")


def seconds_of(time: dt.datetime | dt.timedelta) -> float:
    """The seconds of a duration, or of a date since 1970."""
    span = time - EPOCH if isinstance(time, dt.datetime) else time
    return span // dt.timedelta.resolution / 1e6


def datetime_at(seconds: float) -> dt.datetime:
    return EPOCH + min(max(seconds, FIRST_SECOND), LAST_SECOND) * SECOND


def duration_at(seconds: float) -> dt.timedelta:
    return min(max(seconds, -LONGEST_SECONDS), LONGEST_SECONDS) * SECOND


def category_of(value: Value | dt.datetime | dt.timedelta) -> Value:
    """A value as a category: dates and durations become text, and whole floats integers."""
    if isinstance(value, dt.timedelta):
        hours, rest = divmod(abs(value), dt.timedelta(hours=1))
        sign = "-" if value.days < 0 else ""
        return f"{sign}{hours:02}{str(rest).removeprefix('0')}"
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    whole = isinstance(value, float) and value.is_integer() and abs(value) < INTEGER_LIMIT
    return int(value) if whole else value


def as_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
