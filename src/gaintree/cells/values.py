"""What one cell means, whatever held it: its plain value, its number, its date, its category."""

import datetime as dt
import math
import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from enum import Enum
from numbers import Complex, Integral, Real
from typing import Any, TypeAlias

import numpy as np

from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.errors import GaintreeError
from gaintree.tree.schema import Column, Kind, Value

Plain: TypeAlias = Value | dt.datetime | None

NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"[+-]?\d{1,300}", re.ASCII)
TRUTH = {"true": True, "false": False}
BLANK_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "?", "-"})
EPOCH = dt.datetime(1970, 1, 1)
SECOND = dt.timedelta(seconds=1)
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
        return None if np.isnat(cell) else moment_at(float(seconds_since_1970(cell)))
    if isinstance(cell, np.timedelta64):
        return None if np.isnat(cell) else float(seconds_in(cell))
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
        return cell.total_seconds()
    if isinstance(cell, bytes | bytearray):
        return cell.decode(errors="backslashreplace")
    if hasattr(cell, "as_py"):
        return plain(cell.as_py())
    if isinstance(cell, Complex | Collection):
        raise GaintreeError(
            f"a cell holds a {type(cell).__name__}, which is not text, a real number or a date"
        )
    return str(cell)


def seconds_since_1970(moments: Any) -> Any:
    """Of NumPy dates, to the microsecond, so that their unit makes no difference."""
    micros = moments.astype("datetime64[us]")
    return np.where(np.isnat(micros), np.nan, micros.view(np.int64) / 1e6)


def seconds_in(durations: Any) -> Any:
    return durations.astype("timedelta64[us]") / np.timedelta64(1, "s")


def seconds_of(moment: dt.datetime) -> float:
    return (moment - EPOCH) // dt.timedelta.resolution / 1e6


def moment_at(seconds: float) -> dt.datetime:
    return EPOCH + min(max(seconds, FIRST_SECOND), LAST_SECOND) * SECOND


def category_of(value: Value | dt.datetime) -> Value:
    """Dates become ISO text, and whole floats become integers."""
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def reading(text: str) -> bool | int | float | None:
    """The number or truth value that some text spells, if it spells one."""
    text = text.strip()
    if WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return float(text) if NUMBER.fullmatch(text) else TRUTH.get(text.lower())


def moment_spelled(text: str) -> dt.datetime | None:
    try:
        return plain(dt.datetime.fromisoformat(text.strip()))  # type: ignore[return-value]
    except ValueError:
        return None


def as_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def ordered_value(value: Plain, kind: Kind) -> float | None:
    """A value of a number or date column: NaN for a blank, and None if it is no such thing."""
    found = value
    if isinstance(value, str):
        if value.strip().lower() in BLANK_WORDS:
            return math.nan
        found = moment_spelled(value) if kind is Kind.DATE else reading(value)
    if value is None:
        return math.nan
    if isinstance(found, dt.datetime):
        return seconds_of(found) if kind is Kind.DATE else None
    return as_float(found) if isinstance(found, int | float) and kind is Kind.NUMBER else None


def misfit(column: Column, value: object, place: str) -> GaintreeError:
    wanted = "a date such as 2024-12-31" if column.kind is Kind.DATE else "a number"
    return GaintreeError(
        f"Column {column.name!r} held {column.kind}s in training, but {place} has {value!r}. "
        f"Give {wanted}, or leave the cell blank."
    )


class Matcher:
    """Finds a cell's category by value, whatever a container made of it.

    Text matches text only as it was spelled in training. Across types, text stands for the
    number, truth value or date that it spells: `1`, `1.0` and `"1"` all match one another.
    """

    def __init__(self, categories: Iterable[Value], spellings: Mapping[str, int]) -> None:
        codes = {category: code for code, category in enumerate(categories)}
        self.exact: dict[Value, int] = {**spellings, **codes}  # type: ignore[dict-item]
        self._spelled: dict[Plain, int] | None = None

    def code(self, value: Plain) -> int:
        if value is None:
            return BLANK
        code = self.exact.get(category_of(value))
        if code is not None:
            return code
        if isinstance(value, str):
            number = reading(value)
            return UNSEEN if number is None else self.exact.get(number, UNSEEN)
        return self.spelled.get(value, UNSEEN)

    @property
    def spelled(self) -> Mapping[Plain, int]:
        """What the text categories spell. Where two spell one thing, the shorter has it."""
        if self._spelled is None:
            texts = sorted((len(text), text) for text in self.exact if isinstance(text, str))
            spelled: dict[Plain, int] = {}
            for _, text in texts:
                value = reading(text)
                spelled.setdefault(
                    moment_spelled(text) if value is None else value, self.exact[text]
                )
            self._spelled = spelled
        return self._spelled
