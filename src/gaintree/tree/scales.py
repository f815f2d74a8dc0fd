"""Finds the order of categories that are the steps of a common English scale, or are all ranges."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gaintree.tree.column import Value

FEWEST_LEVELS = 3  # two values can be split in only one way
MOST_LEVELS = 100

# Each scale's steps from the lowest. A bar parts the words for one step.
SCALES = (
    "none, very low, low, medium|med|moderate|middle|average|normal, high, very high|vhigh",
    "never, almost never|very rarely, rarely|seldom, occasionally, sometimes, often|frequently, "
    "very often|usually, almost always, always",
    "very poor|very bad, poor|bad|low, below average, fair, average, above average, good, "
    "very good|better, excellent, outstanding|best",
    "strongly disagree, disagree, somewhat disagree|slightly disagree, "
    "neutral|undecided|neither|neither agree nor disagree, "
    "somewhat agree|slightly agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, somewhat dissatisfied, "
    "neutral|neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
)
RANKS = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in SCALES
]

CALENDAR = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
)
SHORTEST_NAME = 3  # letters of a weekday or a month

_DIGITS = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]\d+)?k?|-?inf"
_LOW, _HIGH = (rf"[$£€]?(?P<{end}>{_DIGITS})%?" for end in ("low", "high"))
_UNIT = r"(?: ?(?P<unit>[a-z]+))??"  # as in `1-2 years`
RANGES = (
    rf"{_LOW} ?(?:-|–|to|\.\.\.?|…) ?{_HIGH}{_UNIT}",
    rf"[(\[]{_LOW}, ?{_HIGH}[)\]]",
    rf"(?:<=?|≤|under|below|less than|up to) ?{_HIGH}{_UNIT}",
    rf"{_HIGH}{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)",
    rf"(?:>=?|≥|over|above|more than) ?{_LOW}{_UNIT}",
    rf"{_LOW}{_UNIT} (?:or|and) (?:more|over|above|older|up)",
    rf"{_LOW} ?\+{_UNIT}",
    rf"(?={_LOW}){_HIGH}{_UNIT}",  # a range of one number, as in `0`, `1-2`, `3+`
)


class NumberRange(NamedTuple):
    low: float
    high: float
    unit: str


def in_order(categories: Sequence[Value]) -> list[Value] | None:
    """The categories from lowest to highest, or None unless they all lie on one scale."""
    if not FEWEST_LEVELS <= len(categories) <= MOST_LEVELS:
        return None
    texts = list(map(str, categories))
    ranks = ranks_of(texts)
    places = [ranks[step_words(text)] for text in texts] if ranks else _ranges(texts)
    if not places or len(set(places)) < len(places):
        return None
    return [categories[code] for code in sorted(range(len(places)), key=places.__getitem__)]


@lru_cache(maxsize=256)
def listing_places(categories: tuple[Value, ...]) -> list[int] | None:
    """The place of each category in a list, if they are weekdays, months or the steps of a scale.

    This changes only how they are written. Among weekdays or months, any other value comes last.
    """
    if levels := in_order(categories):
        return list(map(levels.index, categories))
    for names in map(str.split, CALENDAR):
        places = [_place_among(names, str(each).lower().rstrip(".")) for each in categories]
        if 2 * places.count(len(names)) < len(places):
            return places
    return None


def _place_among(names: Sequence[str], text: str) -> int:
    """The place of the name that starts with a text, or else the one after the last."""
    fitting = (at for at, name in enumerate(names) if name.startswith(text))
    return next(fitting, len(names)) if len(text) >= SHORTEST_NAME else len(names)


def are_other_steps(one: object, other: object) -> bool:
    """Whether two values are different steps of one scale."""
    if not (isinstance(one, str) and isinstance(other, str)):
        return False
    ranks = ranks_of([one, other])
    return ranks is not None and ranks[step_words(one)] != ranks[step_words(other)]


def ranks_of(texts: Sequence[str]) -> dict[str, int] | None:
    """The ranks of the first scale that has all these texts."""
    if not any(step_words(texts[0]) in ranks for ranks in RANKS):  # which settles most columns
        return None
    words = set(map(step_words, texts))
    return next((ranks for ranks in RANKS if ranks.keys() >= words), None)


@lru_cache(maxsize=1024)
def step_words(text: str) -> str:
    """A label in lower case with spaces: `Very_High` and `VeryHigh` give `very high`."""
    return " ".join(re.sub("(?<=[a-z])(?=[A-Z])|[-_.]", " ", text).lower().split())


def _ranges(texts: Sequence[str]) -> list[tuple[float, float]] | None:
    """Each text's bounds, if all are ranges in one unit and no two overlap."""
    ranges = []
    for text in texts:
        if not (found := _range(text)):
            return None
        ranges.append(found)
    in_turn = sorted(ranges)
    are_apart = all(one.high <= later.low for one, later in pairwise(in_turn))
    are_codes = all(each.low == each.high for each in ranges)
    has_one_unit = len({each.unit for each in ranges} - {""}) <= 1
    if are_codes or not are_apart or not has_one_unit:
        return None
    return [(each.low, each.high) for each in ranges]


def _range(text: str) -> NumberRange | None:
    if not re.search("[0-9]", text):
        return None
    text = " ".join(text.lower().split())
    if not (match := next(filter(None, (re.fullmatch(each, text) for each in RANGES)), None)):
        return None
    parts = match.groupdict()
    low, high = parts.get("low") or "-inf", parts.get("high") or "inf"
    if high.endswith("k") and not low.endswith("k") and 0 < _number(low) < _number(high[:-1]):
        low += "k"  # as in `10-20k`
    found = NumberRange(_number(low), _number(high), (parts.get("unit") or "").removesuffix("s"))
    return found if found.low <= found.high else None


def _number(text: str) -> float:
    return float(text.removesuffix("k").replace(",", "")) * (1_000 if text.endswith("k") else 1)
