"""Finds an outlier in the target that is probably a mistake, or a code for a blank."""

import math
import re

import numpy as np

from gaintree.cells.ambiguity import blank_cure
from gaintree.cells.conversion import HEAD, first_row
from gaintree.cells.frame import Frame
from gaintree.cells.values import category_of
from gaintree.errors import Cure, GaintreeError, Notice
from gaintree.support.arrays import Flags, Floats

OUTER_SHARE = 0.01  # the usual range of a target leaves out this share of the rows at each end
OUTLYING = 25  # an outlier lies this many usual ranges outside the usual range
FEWEST_FOR_OUTLIER = 10
APART = 3  # a code that recurs lies this many times the range of the other values beyond them
FEWEST_OTHERS = 5  # distinct values, or their range says nothing
MOST_CODES = 4  # at one end, as 9996 to 9999 are
# What people type for a value that is not known: 99, -999, 9998, 999.9, 88888.
_CODE = re.compile(r"-?(9+[6-9]|9+\.9+|([1-8])\2{3,})")


def outlier_notice(frame: Frame, name: str, values: Floats, counts: Floats | None) -> list[Notice]:
    """A notice that names the farthest row, if it is wildly far from the others."""
    rows = len(values) if counts is None else counts.sum()
    if rows < FEWEST_FOR_OUTLIER:
        return []
    end = math.ceil(rows * OUTER_SHARE)
    places = [end, int(rows) - 1 - end]
    if counts is None:
        # NumPy's quick selection takes only one place at a time.
        low, high = (np.partition(values, place)[place] for place in places)
    else:
        order = np.argsort(values)
        low, high = values[order[np.searchsorted(counts[order].cumsum(), places, "right")]]
    least, greatest = int(values.argmin()), int(values.argmax())
    row = greatest if values[greatest] - high >= low - values[least] else least
    if high == low or max(values[row] - high, low - values[row]) <= OUTLYING * (high - low):
        return []
    text = (
        f"In the target {name!r}, {frame.place(row)} has {values[row]:g}, though nearly all rows "
        f"are from {low:g} to {high:g}. If it is a mistake, correct it. If it is a code, "
        "name it in `blanks`."
    )
    return [Notice(text, quotes=name)]


def refuse_codes(frame: Frame, name: str, values: Floats, counts: Floats | None) -> None:
    """Raises an error if the highest or the lowest value is a code for a blank."""
    if (len(values) if counts is None else counts.sum()) < FEWEST_FOR_OUTLIER:
        return
    if not np.isfinite(values.sum()):  # which is an error of its own
        return
    for sign in (1, -1):
        is_code = _highest_codes(sign * values, counts)
        if is_code is None:
            continue
        others, row = values[~is_code], first_row(is_code)
        codes = [str(category_of(each)) for each in np.unique(values[is_code]).tolist()]
        raise GaintreeError(
            f"In the target {name!r}, {frame.place(row)} has {category_of(float(values[row]))}, "
            f"though the usual values are from {others.min():g} to {others.max():g}. If "
            f"{' or '.join(codes)} means that the value is not known, name it in `blanks`. If it "
            "is real, name the target in `numeric`.",
            cures=[blank_cure(name, *codes), Cure("It is a real value", {"numeric": [name]})],
        )


def _highest_codes(values: Floats, counts: Floats | None) -> Flags | None:
    """Flags the rows of the highest values if those are codes for a blank, or else gives None.

    They are if they look like codes, and recur far from the rest or alone on their side of zero.
    A value that only looks like one, or only recurs, must be an outlier.
    """
    highest, head = values.max(), values[:HEAD]
    looks_coded = bool(_CODE.fullmatch(str(category_of(float(highest)))))
    lower = head[head < highest]
    if not looks_coded and len(lower) and highest - lower.max() <= OUTLYING * np.ptp(lower):
        return None  # as the first rows usually show
    is_code = values == highest
    for _ in range(MOST_CODES):
        below = values.max(initial=-np.inf, where=~is_code)
        if not (looks_coded and highest - below < MOST_CODES and _CODE.fullmatch(f"{below:.15g}")):
            break
        is_code |= values == below
    rows = np.ones(len(values)) if counts is None else counts
    recurs = rows[is_code].sum() > 1
    if not (looks_coded or recurs) or is_code.all():
        return None
    spread = below - values.min()
    if not spread:  # as in a target of 0 and 1
        return None
    is_apart = highest - below > (APART if looks_coded and recurs else OUTLYING) * spread
    is_alone = looks_coded and recurs and below <= 0 < highest
    if not (is_apart or is_alone) or len(np.unique(values[~is_code])) < FEWEST_OTHERS:
        return None
    return is_code
