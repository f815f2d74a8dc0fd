"""The statuses of a target of times: the event happened, or the row was censored."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories, first_row
from gaintree.cells.frame import Categories, Cells, Frame, Hints
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.columns.rules import name_words
from gaintree.errors import Cure, GaintreeError, suggestion
from gaintree.support.arrays import Floats
from gaintree.targets.labels import (
    NOT_YET,
    classes_of,
    listed_labels,
    says_no,
    says_not_yet,
    says_yes,
)
from gaintree.tree.column import Column, Value
from gaintree.tree.formatting import format_list

MOST_STATUSES = 20
# In the name or the labels of a 0/1 column, these words may mean that 1 is a row without the event.
NO_EVENT_WORDS = re.compile(
    rf"""(is|right)?({"|".join(NOT_YET)}|cens|cen|censor|censoring|cnsr|cnsor|surv|survive|survival
    |survivor|survives|stay|stays|running|working|live|free|still|not|no|non|never)""",
    re.VERBOSE,
)


def statuses_of(frame: Frame, name: str, cells: Cells, positive: Any) -> Categories:
    """The statuses, sorted. There may be more than two only if `positive` names the event."""
    found = classes_of(cells)
    n_statuses = len(found.values)
    if n_statuses <= (2 if positive is None else MOST_STATUSES):
        return found
    rarest = int(np.bincount(found.codes).argmin())
    cure = "Recode it as 1 for the event, and 0 for a row that had not had it yet."
    is_few = n_statuses <= MOST_STATUSES
    raise GaintreeError(
        f"With `duration`, the target says whether the event happened. But {name!r} has "
        f"{format_list(list(map(repr, found.values)))}: "
        f"{frame.place(first_row(found.codes == rarest))} has {found.values[rarest]!r}. {cure}"
        + (" Or name the event with `positive`, if all the others mean that." if is_few else ""),
        cures=_cures(name, found.values) if is_few else (),
    )


def event_code(statuses: Column, positive: Any, hints: Hints) -> int:
    """The code of the status that marks the event. Unless that is plain, `positive` must say."""
    name, values = statuses.name, statuses.categories
    if listed_labels(positive):
        raise GaintreeError(
            "With `duration`, `positive` names the one status that is the event, and not a list. "
            f"If there are several, recode them as one in {name!r}."
        )
    if positive is not None:
        code = Matcher.of(statuses).code(plain(positive))
        if code < 0:
            raise GaintreeError(
                f"`positive` names {positive!r}, which no row of {name!r} has. "
                f"{suggestion(positive, map(str, values))}"
            )
        return code
    possible = [code for code, value in enumerate(values) if not says_not_yet(value)]
    if _may_be_reversed(statuses, hints):
        doubt = f"in {name!r} a 1 or a yes may mean that it did not"
    elif not possible:
        raise GaintreeError(
            f"No row has the event: the target {name!r} is "
            f"{' or '.join(map(repr, values))} in all of them. Name the column that says whether "
            "the event happened, or name the event with `positive`."
        )
    elif len(possible) == 1 and (len(values) == 2 or says_yes(values[0])):
        return possible[0]
    else:
        doubt = f"the values of {name!r} do not say which is the event"
    labels = hints.value_labels(name)
    choices = [repr(value) + (f" ({labels[value]})" if value in labels else "") for value in values]
    raise GaintreeError(
        f"With `duration`, the target says whether the event happened, but {doubt}. "
        f"Name the event with `positive`: {' or '.join(choices)}.",
        cures=_cures(name, values),
    )


def _may_be_reversed(statuses: Column, hints: Hints) -> bool:
    """Whether a yes or a 1 may mark the rows without the event, as under the name `censored`."""
    values = statuses.categories
    if not any(says_yes(value) or says_no(value) for value in values):
        return False
    name = statuses.name
    keys: list[str | tuple[str, Value]] = [
        name,
        *((name, value) for value in values if not says_no(value)),
    ]
    words = name_words(" ".join([name, *(hints.labels.get(key, "") for key in keys)])).split()
    return any(map(NO_EVENT_WORDS.fullmatch, words))


def _cures(name: str, values: Sequence[Value]) -> list[Cure]:
    return [Cure(f"The event is {name} = {value}", {"positive": value}) for value in values]


def had_event(known: Column, event: int, frame: Frame, cells: Cells) -> Floats:
    """For each new row, 1 if it had the event. It is an error if a status is not a known one."""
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
