"""The two statuses of a target of times: the event happened, or the row was censored."""

from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories, first_row
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, suggestion
from gaintree.support.arrays import Floats
from gaintree.targets.labels import classes_of, says_not_yet, says_yes
from gaintree.tree.column import Column
from gaintree.tree.formatting import format_list


def two_statuses(frame: Frame, name: str, cells: Cells) -> Categories:
    """The statuses, sorted. With more than two, the error names a row of the rarest."""
    found = classes_of(cells)
    if len(found.values) > 2:
        rarest = int(np.bincount(found.codes).argmin())
        raise GaintreeError(
            f"With `duration`, the target says whether the event happened, so it has two values. "
            f"But {name!r} has {format_list(list(map(repr, found.values)))}: "
            f"{frame.place(first_row(found.codes == rarest))} has {found.values[rarest]!r}. "
            "Recode it as 1 for the event, and 0 for a row that had not had it yet."
        )
    return found


def event_code(statuses: Column, rows: Floats, positive: Any) -> int:
    """The code of the status that marks the event. `rows` has the number of rows of each status."""
    labels = statuses.categories
    if positive is not None:
        code = Matcher.of(statuses).code(plain(positive))
        if code < 0:
            raise GaintreeError(
                f"`positive` names {positive!r}, which no row of {statuses.name!r} has. "
                f"{suggestion(positive, map(str, labels))}"
            )
        return code
    possible = [code for code, label in enumerate(labels) if not says_not_yet(label)]
    if not possible:
        raise GaintreeError(
            f"No row has the event: the target {statuses.name!r} is {labels[0]!r} in all of "
            "them. Name the column that says whether the event happened."
        )
    if not any(isinstance(label, str) for label in labels):
        return possible[-1]  # as in 0 and 1, or R's 1 and 2
    return min(possible, key=lambda code: (not says_yes(labels[code]), rows[code]))


def had_event(known: Column, event: int, frame: Frame, cells: Cells) -> Floats:
    """For each new row, 1 if it had the event. It is an error if a status is neither known one."""
    found, matcher = as_categories(cells), Matcher.of(known)
    codes = np.array([*map(matcher.code, found.values), -1])
    only_events = len(known.categories) == 1
    unknown = [
        code < -1 and not (only_events and says_not_yet(value))
        for code, value in zip(codes, found.values, strict=False)
    ]
    if (wrong := np.array([*unknown, False])[found.codes]).any():
        row = first_row(wrong)
        statuses = " or ".join(map(repr, known.categories))
        raise GaintreeError(
            f"The target {known.name!r} was {statuses} in training, but {frame.place(row)} has "
            f"{found.values[found.codes[row]]!r}. Respell it."
        )
    return (codes == event).astype(np.float64)[found.codes]
