"""How durations are written: `1:05:00`, `-1 days +23:00:00`, `2 days`, `1 h 5 min`, `PT1H5M`."""

import re

_AMOUNT = r"([-+]?\d{1,12}(?:\.\d{1,9})?) ?"
UNITS = {
    "d(?:ays?)?": 86_400,
    "h(?:ours?|rs?)?": 3_600,
    "m(?:in(?:ute)?s?)?": 60,
    "s(?:ec(?:ond)?s?)?": 1,
}
# The groups are a sign for the whole, an amount of each unit, and a clock with a sign of its own.
DURATION = (
    r"(?=.*\d)(-?p)?"
    + "".join(rf"t?(?:{_AMOUNT}{unit},? ?)?" for unit in UNITS)
    + r"(?:([-+]?)(\d{1,9}):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?)?"
)
# The one sign of `-1 min 30 s` is for the whole, as in `-PT1M30S`. That of `-1 day 23:00` is not.
NEGATIVE = r"^-(?=\d[^-+:]*$)"
_PATTERN = re.compile(DURATION, re.ASCII)
_CLOCK = re.compile(
    r"\s*(-?\d{1,9} days?,? )?[-+]?\d{1,9}:[0-5]\d:[0-5]\d(\.\d{1,9})?\s*", re.ASCII
)


def is_surely_duration(text: str) -> bool:
    """Whether a text can only be a duration. `1:10` may be a ratio, and `5 m` a length."""
    match = _PATTERN.fullmatch(text.strip().lower())
    n_units = sum(map(bool, match.groups()[1 : 1 + len(UNITS)])) if match else 0
    return n_units > 1 or _CLOCK.fullmatch(text) is not None


def is_duration(text: str) -> bool:
    """Whether a text is a duration, as `45m` is, if another cell of its column surely is one.

    `1:10` is not, since it could be hours and minutes, or minutes and seconds.
    """
    return bool(_CLOCK.fullmatch(text)) or (":" not in text and parse_duration(text) is not None)


def parse_duration(text: str) -> float | None:
    """The seconds of a duration or a time of day, to the microsecond; None for other text."""
    match = _PATTERN.fullmatch(re.sub(NEGATIVE, "-p", text.strip().lower()))
    if not match:
        return None
    start, *amounts, sign, hours, minutes, seconds = match.groups("")
    total = sum(float(n or 0) * unit for n, unit in zip(amounts, UNITS.values(), strict=True))
    clock = 3600 * float(hours or 0) + 60 * float(minutes or 0) + float(seconds or 0)
    total += -clock if sign == "-" else clock
    return round((-total if start == "-p" else total) * 1e6) / 1e6
