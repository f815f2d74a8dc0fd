"""How a number is written with its unit: `1248 CC`, `74bhp`, `23.4 km/l`, `1,200 sq ft`."""

import re
from typing import NamedTuple

from gaintree.cells.numerals import is_number

LONGEST_QUANTITY = 60
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
YEAR = re.compile("(?:1[89]|20)[0-9]{2}")

_UNIT_WORD = r"(?:°|[^\W\d_])(?:[^\W_]|[/.·^]){0,11}"
_QUANTITY = re.compile(rf"\s*([^A-Za-z]*?[0-9])(\s?)({_UNIT_WORD}(?: {_UNIT_WORD})?)\s*")


class Quantity(NamedTuple):
    """A cell's number, as text, and its unit."""

    number: str
    unit: str
    is_sure: bool  # False if it may as well be a code, as `12B`, `21st` and `1998 Q1` may


def parse_quantity(text: str) -> Quantity | None:
    """The number and the unit of a text, or None if it is not those."""
    match = len(text) <= LONGEST_QUANTITY and _QUANTITY.fullmatch(text)
    if not match or not is_number(match[1]):
        return None
    number, space, unit = match.groups()
    is_suffix = not space and (len(unit) == 1 or unit.lower() in ORDINAL_ENDINGS)
    may_be_code = (is_suffix and number.isdigit()) or YEAR.fullmatch(number)
    return Quantity(number, unit, not may_be_code)


def unit_spellings(unit: str) -> tuple[str, ...]:
    """A unit in lower case: its plural and its singular. `ms` is no plural of `m`."""
    lower = unit.lower()
    singular = lower.removesuffix("s") if len(lower) > 2 else lower
    return (f"{singular}s", singular) if len(singular) > 1 else (singular,)


def unit_pattern(unit: str) -> str:
    """The pattern of a unit at the end of a number. It is to be matched in any letter case."""
    return rf"(?<=[0-9])\s?(?:{'|'.join(map(re.escape, unit_spellings(unit)))})\s*$"
