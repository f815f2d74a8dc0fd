"""Puts categories in order if they are the steps of a common English scale, or are all ranges."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaintree.cells.blanks import blank_values
from gaintree.cells.frame import UNSEEN
from gaintree.cells.matcher import Matcher
from gaintree.support.arrays import Floats
from gaintree.tree.column import Column, Value
from gaintree.tree.privacy import RARE_VALUES

FEWEST_LEVELS = 3  # two values can be split in only one way
MOST_LEVELS = 100
JOINTS = (" ", "_", "-", ".", "")  # between the words of a step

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


def is_scale(column: Column) -> bool:
    """Whether a column that was given no order has categories that lie on one scale."""
    return not column.ordinal and in_order(column.categories) is not None


def as_scale(column: Column, rows: Floats, least_rows: float) -> Column | None:
    """A column that `is_scale`, with its categories in order. `rows` has the rows of each.

    A category of under `least_rows` is not named. The result is None if that leaves no order.
    """
    levels = in_order(column.categories) or []
    codes = list(map(column.categories.index, levels))
    named = [code for code in codes if rows[code] >= least_rows]
    if len(named) < 2:
        return None
    scale = replace(column.keeping(named), ordinal=True)
    if ranks := _scale_of(list(map(str, levels))):
        scale = _with_other_steps(scale, ranks, levels)
    is_unplaced = np.array(level_codes(scale, levels)) == UNSEEN
    if not is_unplaced.any():
        return scale
    # The rest are one level, which stands where the middle one of their rows does.
    so_far = (rows[codes] * is_unplaced).cumsum()
    before_middle = codes[: np.searchsorted(so_far, so_far[-1] / 2)]
    if profile := scale.profile:  # new rows will bring as many values that have no name
        share = float(so_far[-1] / rows.sum()) * (1 - profile.blank_share)
        scale = replace(scale, profile=replace(profile, unseen_share=share))
    return _with_rare_level(scale, sum(code in named for code in before_middle))


def level_codes(scale: Column, values: Iterable[Value]) -> list[int]:
    """The level of each value. One that has no place on the scale is among any rare values."""
    levels = scale.categories
    other = levels.index(RARE_VALUES) if RARE_VALUES in levels else UNSEEN
    return [other if code == UNSEEN else code for code in map(Matcher.of(scale).code, values)]


def _with_other_steps(scale: Column, ranks: dict[str, int], written: Sequence[Value]) -> Column:
    """The scale with each step that it lacks as a spelling of the next level up, or of the last.

    So a rule such as `x <= Low` or `x > Low` is true of those steps too. Their words are joined by
    a space, by an underscore, or as those of a `written` step are.
    """
    own = [ranks[_words(str(level))] for level in scale.categories]
    texts = {str(step).lower() for step in written}
    joints = [
        joint
        for joint in JOINTS
        if joint in (" ", "_") or any(" " in w and w.replace(" ", joint) in texts for w in ranks)
    ]
    others = {
        words.replace(" ", joint): min(bisect_left(own, rank), len(own) - 1)
        for words, rank in ranks.items()
        if rank not in own
        for joint in joints
    }
    blanks = blank_values(scale.blanks)
    spellings = {text: code for text, code in others.items() if text not in blanks}
    return replace(scale, spellings={**scale.spellings, **spellings})


def _with_rare_level(scale: Column, place: int) -> Column:
    last = len(scale.categories)
    pooled = replace(scale, categories=(*scale.categories, RARE_VALUES))
    return pooled.keeping([*range(place), last, *range(place, last)])


def in_order(categories: Sequence[Value]) -> list[Value] | None:
    """The categories from lowest to highest, or None unless they all lie on one scale."""
    if not FEWEST_LEVELS <= len(categories) <= MOST_LEVELS:
        return None
    texts = list(map(str, categories))
    ranks = _scale_of(texts)
    places = [ranks[_words(text)] for text in texts] if ranks else _ranges(texts)
    if not places or len(set(places)) < len(places):
        return None
    return [categories[code] for code in sorted(range(len(places)), key=places.__getitem__)]


def _scale_of(texts: Sequence[str]) -> dict[str, int] | None:
    """The ranks of the first scale that has all these texts."""
    if not any(_words(texts[0]) in ranks for ranks in RANKS):  # which settles most columns
        return None
    words = set(map(_words, texts))
    return next((ranks for ranks in RANKS if ranks.keys() >= words), None)


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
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
