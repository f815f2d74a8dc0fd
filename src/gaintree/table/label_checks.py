"""Refuses an option that gives a file's label of a value, where it takes the value's code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gaintree.cells.frame import Frame
from gaintree.cells.matcher import Matcher, parse_scalar
from gaintree.cells.spellings import folded
from gaintree.columns.roles import as_list
from gaintree.errors import GaintreeError, codes_not_labels
from gaintree.options import TableOptions
from gaintree.table.plan import Plan


def refuse_labels(frame: Frame, plan: Plan, options: TableOptions) -> None:
    """Raises an error that lists a column's codes, if an option names one of them by its label."""
    if not frame.hints.labels:
        return
    for option, name, value in _named_values(plan, options):
        labels = frame.hints.value_labels(name)
        is_label = isinstance(value, str) and folded(value) in map(folded, labels.values())
        if is_label and parse_scalar(value) is None and Matcher(labels, {}).code(value) < 0:
            raise GaintreeError(
                f"`{option}` names {value!r}, which is a label in column {name!r}. "
                f"{codes_not_labels(labels)}"
            )


def _named_values(plan: Plan, options: TableOptions) -> Iterator[tuple[str, str, Any]]:
    """Each value that an option names, after that option and the value's column."""
    weighted = options.class_weight if isinstance(options.class_weight, Mapping) else ()
    named: dict[str, Mapping[str, Iterable[Any]]] = {
        "positive": {plan.target: as_list(options.positive)},
        "class_weight": {plan.target: weighted},
        "ordered": plan.levels,
        "blanks": plan.blanks.by_column,
    }
    for option, by_column in named.items():
        for name, values in by_column.items():
            yield from ((option, name, value) for value in values)
