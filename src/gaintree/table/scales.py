"""Makes a scale of a column, with a place for the steps that it lacks and for its rare levels."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gaintree.cells.blanks import blank_values
from gaintree.cells.frame import UNSEEN
from gaintree.cells.matcher import Matcher
from gaintree.support.arrays import Floats
from gaintree.tree.column import Column, Value
from gaintree.tree.privacy import RARE_VALUES
from gaintree.tree.scales import in_order, ranks_of, step_words

JOINTS = (" ", "_", "-", ".", "")  # between the words of a step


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
    if ranks := ranks_of(list(map(str, levels))):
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
    own = [ranks[step_words(str(level))] for level in scale.categories]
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
