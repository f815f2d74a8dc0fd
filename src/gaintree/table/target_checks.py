"""Finds a target that is probably not what the user means: dates, names, counts or a code."""

import re

import numpy as np

from gaintree.cells.conversion import (
    HEAD,
    as_floats,
    blanks,
    count_distinct,
    first_row,
    is_whole,
    present,
)
from gaintree.cells.doubt import blank_cure
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.cells.values import category_of
from gaintree.errors import Cure, GaintreeError
from gaintree.read.text.frames import infer_cells
from gaintree.support.arrays import Flags, Floats
from gaintree.table import decisions
from gaintree.table.plan import Plan
from gaintree.table.target import FEWEST_FOR_OUTLIER, WILD, ClassReader, SettledReader

MANY_NAMES = 100  # with more classes, and few rows for each, a column only names the rows
ROWS_A_CLASS = 4
APART = 3  # a code that recurs lies this many times the range of the other values beyond them
FEWEST_OTHERS = 5  # distinct values, or their range says nothing
MOST_CODES = 4  # at one end, as 9996 to 9999 are
# What people type for a value that is not known: 99, -999, 9998, 999.9, 88888.
_CODE = re.compile(r"-?(9+[6-9]|9+\.9+|([1-8])\2{3,})")


def check_target(
    plan: Plan, reader: SettledReader, frame: Frame, cells: Cells, counts: Floats | None
) -> None:
    """Raises an error, or adds a notice to the frame. `reader` is that of the target's kind."""
    name = plan.target
    if name in plan.kinds:  # the user has said what it holds
        return
    if plan.is_target_guessed:
        _refuse_guess(plan, infer_cells(name, cells, frame.place) or cells, counts)
    if type(cells) is not Numbers:
        return
    if not isinstance(reader, ClassReader):
        _refuse_codes(frame, name, as_floats(cells), counts)
    elif not isinstance(plan.reader, SettledReader) and _looks_counted(cells, counts):
        frame.notices.append(
            f"The target {name!r} looks like a count, but was read as classes, so most leaves may "
            "just say 0. For the mean count, set `task` to regression. For a rate, name the time "
            "at risk in `exposure`."
        )


def _refuse_guess(plan: Plan, cells: Cells, counts: Floats | None) -> None:
    """Raises an error if the last column, which nothing named, is no target for a tree."""
    if isinstance(cells, Dates):
        fault = "holds dates, which a tree does not predict"
    elif _names_rows(plan.target, cells, counts):
        fault = "looks like an identifier"
    else:
        return
    raise GaintreeError(
        f"The last column, {plan.target!r}, {fault}. Name the column to predict with `target`.",
        cures=[Cure(f"Predict {name}", {"target": name}) for name in plan.inputs[:-4:-1]],
    )


def _names_rows(name: str, cells: Numbers | Categories, counts: Floats | None) -> bool:
    """Whether the cells are a great many rare labels, or distinct under an identifier's name."""
    rows = len(blanks(cells)) if counts is None else counts.sum()
    if isinstance(cells, Categories):
        return len(present(cells)) > max(MANY_NAMES, rows / ROWS_A_CLASS)
    is_named_so = decisions.is_identifier_name(name, rows=rows) and is_whole(cells)
    return is_named_so and decisions.is_number_identifier(count_distinct(cells, rows), rows)


def _looks_counted(cells: Numbers, counts: Floats | None) -> bool:
    """Whether whole numbers start 0, 1, 2, and grow rarer as counts of events do."""
    if cells.values.max() < 2 or cells.values.min() != 0 or not is_whole(cells):
        return False
    values = as_floats(cells)
    none, one, two, more = np.bincount(values.clip(max=3).astype(np.intp), counts, 4)
    return bool(none > one > two > 0 and none > more)


def _refuse_codes(frame: Frame, name: str, values: Floats, counts: Floats | None) -> None:
    """Raises an error if the highest or the lowest value is a code for a blank."""
    if (len(values) if counts is None else counts.sum()) < FEWEST_FOR_OUTLIER:
        return
    if not np.isfinite(values.sum()):  # which is an error of its own
        return
    for sign in (1, -1):
        is_code = _codes_on_top(sign * values, counts)
        if is_code is None:
            continue
        others, row = values[~is_code], first_row(is_code)
        codes = [str(category_of(each)) for each in np.unique(values[is_code]).tolist()]
        raise GaintreeError(
            f"In the target {name!r}, {frame.place(row)} has {category_of(float(values[row]))}, "
            f"though the usual values are from {others.min():g} to {others.max():g}. If "
            f"{' or '.join(codes)} means that the value is not known, name it in `blanks`. If it "
            "is real, name the target in `numeric`.",
            cures=[blank_cure(*codes), Cure("It is a real value", {"numeric": [name]})],
        )


def _codes_on_top(values: Floats, counts: Floats | None) -> Flags | None:
    """The rows of the highest values, if those are codes for a blank.

    They are if they look like codes, and recur far from the rest or alone on their side of zero.
    A value that only looks like one, or only recurs, must be wildly far.
    """
    top, head = values.max(), values[:HEAD]
    looks_coded = bool(_CODE.fullmatch(str(category_of(float(top)))))
    lower = head[head < top]
    if not looks_coded and len(lower) and top - lower.max() <= WILD * np.ptp(lower):
        return None  # as the first rows usually show
    is_code = values == top
    for _ in range(MOST_CODES):
        below = values.max(initial=-np.inf, where=~is_code)
        if not (looks_coded and top - below < MOST_CODES and _CODE.fullmatch(f"{below:.15g}")):
            break
        is_code |= values == below
    rows = np.ones(len(values)) if counts is None else counts
    recurs = rows[is_code].sum() > 1
    if not (looks_coded or recurs) or is_code.all():
        return None
    spread = below - values.min()
    if not spread:  # as in a target of 0 and 1
        return None
    is_apart = top - below > (APART if looks_coded and recurs else WILD) * spread
    is_alone = looks_coded and recurs and below <= 0 < top
    if not (is_apart or is_alone) or len(np.unique(values[~is_code])) < FEWEST_OTHERS:
        return None
    return is_code
