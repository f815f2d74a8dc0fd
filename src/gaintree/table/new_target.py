"""Reads the target of new rows as a model's training rows were read."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaintree.cells.conversion import as_categories, as_floats, blanks, first_row
from gaintree.cells.frame import BLANK, UNSEEN, Categories, Cells, Frame
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.support.arrays import Array, Flags, Floats
from gaintree.table.events import says_not_yet
from gaintree.table.listed import two_classes
from gaintree.table.roles import Role, Roles
from gaintree.table.spans import event_counts, exposed, read_span
from gaintree.targets import Means, Rates, Times
from gaintree.tree.target import Target


class Labels(NamedTuple):
    """The target of new rows."""

    outcomes: Array  # a stand-in where it is not known
    known: Flags
    blank: Flags
    unknown: Categories | None = None  # each row's label if that is not a class, and else a blank
    n_unexposed: int = 0  # the rows that have a label, but no exposure


def span_options(
    target: Target, frame: Frame, options: TableOptions, needed: bool = True
) -> dict[str, Any]:
    """The `exposure` or `duration` of new rows: as given, or else the column of the model's."""
    for option in ("exposure", "duration"):
        if getattr(options, option) is not None and option != target.span_option:
            raise GaintreeError(f"The model was not learned with `{option}`. Leave it out.")
    if not (target.span and target.span_option):
        return {}
    given = getattr(options, target.span_option)
    if given is None and frame.named:
        given = frame.find(target.span.name)
    if given is None and needed:
        raise GaintreeError(
            f"The table has {target.name!r}, but no column {target.span.name!r} to go with it. "
            f"Name that column, or give its values, in `{target.span_option}`."
        )
    return {target.span_option: given}


def relearning_options(target: Target, frame: Frame, options: TableOptions) -> dict[str, Any]:
    """The options that make a table's target the same kind as a model's."""
    found = span_options(target, frame, options) | target.learning_options
    if options.horizon is not None:
        found["horizon"] = options.horizon
    return found


def labels_in(target: Target, roles: Roles) -> Labels:
    """The target of new rows."""
    if isinstance(target, Times):
        return _times(target, *_event_roles(target, roles))
    if isinstance(target, Rates):
        return _rates(target, *_event_roles(target, roles))
    if isinstance(target, Means):
        return _amounts(target, roles.target)
    return _classes(target, roles.target)


def _classes(target: Target, role: Role) -> Labels:
    cells = role.frame.read_as(role.name, target)
    found = two_classes(cells, target.listed) if target.listed else as_categories(cells)
    codes = np.array([BLANK, *map(Matcher.of(target).code, found.values)])
    own = codes[found.codes.astype(np.intp) + 1]
    unknown = replace(found, codes=np.where(own == UNSEEN, found.codes, BLANK))
    return Labels(np.maximum(own, 0), own >= 0, blanks(cells), unknown)


def _amounts(target: Means, role: Role) -> Labels:
    cells = role.frame.read_as(role.name, target)
    assert not isinstance(cells, Categories)
    values, blank = as_floats(cells), blanks(cells)
    if (infinite := np.isinf(values)).any():
        raise GaintreeError(
            f"The target {target.name!r} is infinite in {role.frame.place(first_row(infinite))}. "
            "Leave that row out, or make its target blank."
        )
    return Labels(np.where(blank, 0.0, values), ~blank, blank)


def _event_roles(target: Target, roles: Roles) -> list[Role]:
    """The columns of the events and of their span, read with the model's `blanks`."""
    assert roles.span
    both = [roles.target, roles.span]
    if not target.blanks:
        return both
    return [Role(role.frame.with_blanks(target.blanks), role.name) for role in both]


def _rates(target: Rates, role: Role, exposure: Role) -> Labels:
    cells = role.frame.read(role.name)
    blank = blanks(cells)
    span = read_span(exposure, "exposure", ~blank, target.span)
    events = event_counts(role.frame, role.name, cells)
    known = exposed(role.frame, events, span)
    outcomes = np.column_stack([events, np.where(known, span.values, 1)])
    return Labels(outcomes, known, blank, n_unexposed=int(np.count_nonzero(~blank & ~known)))


def _times(target: Times, role: Role, duration: Role) -> Labels:
    cells = role.frame.read_as(role.name, target.statuses)
    blank = blanks(cells)
    span = read_span(duration, "duration", ~blank, target.span)
    outcomes = target.outcomes(_happened(target, role.frame, cells), span.values)
    return Labels(outcomes, ~blank, blank)


def _happened(target: Times, frame: Frame, cells: Cells) -> Floats:
    """For each new row, 1 if it had the event. It is an error if a status is neither known one."""
    found, matcher = as_categories(cells), Matcher.of(target.statuses)
    codes = np.array([*map(matcher.code, found.values), -1])
    only_events = len(target.statuses.categories) == 1
    unknown = [
        code < -1 and not (only_events and says_not_yet(value))
        for code, value in zip(codes, found.values, strict=False)
    ]
    if (wrong := np.array([*unknown, False])[found.codes]).any():
        row = first_row(wrong)
        statuses = " or ".join(map(repr, target.statuses.categories))
        raise GaintreeError(
            f"The target {target.name!r} was {statuses} in training, but {frame.place(row)} has "
            f"{found.values[found.codes[row]]!r}. Respell it."
        )
    return (codes == target.event).astype(np.float64)[found.codes]
