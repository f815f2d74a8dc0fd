"""Checks `positive`, `costs` and `cutoff`, and makes a Decision of them."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, suggestion
from gaintree.options import is_a
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.stats import NodeStats


def decision_of(
    schema: Schema, rows: NodeStats, positive: Any = None, costs: Any = None, cutoff: Any = None
) -> Decision:
    """The Decision that these options ask for. The first node of `rows` is the whole table."""
    given = {"positive": positive, "costs": costs, "cutoff": cutoff}
    named = [name for name, value in given.items() if value is not None]
    if not schema.classes:
        if schema.target.span_option == "duration" and "positive" in named:
            named.remove("positive")  # it named the event
        if named and schema.target.span_option:
            raise GaintreeError(
                f"`{named[0]}` needs classes, and with `{schema.target.span_option}` there are "
                "none. Leave it out."
            )
        if named:
            raise GaintreeError(
                f"`{named[0]}` needs classes, and this is regression. "
                "Leave it out, or set `task` to classification."
            )
        return Decision()
    code = None if positive is None else class_code(schema, positive, "positive")
    if code is None and len(schema.classes) == 2:
        first, second = rows[0]
        code = int(second <= first + min(TIE * first, 0.5))
    if cutoff is not None:
        _check_cutoff(cutoff, costs, len(schema.classes))
    return Decision(
        code,
        None if costs is None else _costs(schema, costs),
        None if cutoff is None else float(cutoff),
        explicit=bool(named),
    )


def class_code(schema: Schema, label: Any, option: str) -> int:
    code = Matcher.of(schema.target).code(plain(label))
    if code < 0:
        raise GaintreeError(
            f"`{option}` names {label!r}, which is not a class of {schema.target.name!r}. "
            f"{suggestion(label, map(str, schema.classes))}"
        )
    return code


def _check_cutoff(cutoff: Any, costs: Any, n_classes: int) -> None:
    if costs is not None:
        raise GaintreeError("`costs` and `cutoff` each decide the answers. Give only one of them.")
    if not is_a(cutoff, Real) or not 0 <= cutoff <= 1:
        raise GaintreeError(f"`cutoff` is a probability, from 0 to 1, not {cutoff!r}.")
    if n_classes != 2:
        raise GaintreeError(f"`cutoff` is for two classes, and there are {n_classes}. Use `costs`.")


def _costs(schema: Schema, costs: Any) -> Costs:
    if not isinstance(costs, Mapping):
        raise GaintreeError(
            "`costs` is a dict such as {'bad': 18}, or {actual: {predicted: cost}}, "
            f"not {costs!r}."
        )
    missing, pairs = {}, {}
    for label, row in costs.items():
        actual = class_code(schema, label, "costs")
        if not isinstance(row, Mapping):
            missing[actual] = _cost(label, row)
            continue
        for predicted, cost in row.items():
            pairs[actual, class_code(schema, predicted, "costs")] = _cost(label, cost)
    return Costs(missing, pairs)


def _cost(label: Any, cost: Any) -> float:
    if not is_a(cost, Real) or not 0 <= cost < math.inf:
        raise GaintreeError(
            f"`costs` gives {label!r} the cost {cost!r}. Give a finite number that is not negative."
        )
    return float(cost)
