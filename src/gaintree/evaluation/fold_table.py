"""One fold's training rows, as `learn` would have them if it were given no others."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.cells.conversion import recoded
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.table import Table
from gaintree.table.weights import learner_weights
from gaintree.targets.class_weights import class_labels, weights_of_classes
from gaintree.tree.column import AnyColumn
from gaintree.tree.decision import Costs, Decision


def fold_table(whole: Table, counts: Array, class_weight: Any) -> tuple[Table, Ints]:
    """A fold's training rows, without the categories and classes that none of them has.

    Returns:
        A table with `counts` copies of each row, and the code in `whole` of each of its classes.
    """
    if isinstance(class_weight, Mapping):
        by_class = weights_of_classes(class_weight, class_labels(whole.schema.target))
        counts = counts * (by_class[whole.target] > 0)
    rows = np.flatnonzero(counts)
    if not len(rows):
        raise GaintreeError(
            "`class_weight` leaves a fold no rows to learn from. Weigh more classes."
        )
    copies = counts[rows].astype(np.float64) if counts.max() > 1 else None
    weights = weights_per_copy(whole)[rows] if whole.weighted else None
    outcomes = whole.target[rows]
    target, labels, classes = _narrowed(whole.schema.target, outcomes)
    narrowed = [
        _narrowed(column, cells[rows])
        for column, cells in zip(whole.schema.columns, whole.columns, strict=True)
    ]
    table = Table(
        replace(whole.schema, columns=tuple(column for column, _, _ in narrowed), target=target),
        tuple(cells for _, cells, _ in narrowed),
        labels.astype(outcomes.dtype, copy=False),
        learner_weights(whole.schema.target, outcomes, copies, weights, class_weight),
        copies,
        row_weights=None if whole.row_weights is None else whole.row_weights[rows],
    )
    return table, classes


def narrowed_decision(decision: Decision, classes: Ints) -> Decision:
    """The same decision, among only some of the classes."""
    own = {code: at for at, code in enumerate(classes.tolist())}
    costs = decision.costs and Costs(
        {own[code]: cost for code, cost in decision.costs.missing.items() if code in own},
        {
            (own[actual], own[predicted]): cost
            for (actual, predicted), cost in decision.costs.pairs.items()
            if actual in own and predicted in own
        },
    )
    positive = None if decision.positive is None else own.get(decision.positive)
    return Decision(positive, costs, decision.cutoff if len(own) == 2 else None, decision.explicit)


def weights_per_copy(table: Table) -> Floats:
    """The weight of one copy of each row."""
    if table.weights is None:
        return np.ones(len(table))
    return table.weights if table.counts is None else table.weights / table.counts


def _narrowed(column: AnyColumn, cells: Array) -> tuple[AnyColumn, Array, Ints]:
    """A column without the categories that do not occur, its cells, and the old codes it kept.

    Declared levels are all kept.
    """
    n_categories = len(column.categories)
    if column.numeric or column.ordinal:
        return column, cells, np.arange(n_categories)
    seen = np.zeros(n_categories + 1, bool)
    seen[cells] = True  # a blank marks the last
    used = np.flatnonzero(seen[:-1])
    if len(used) in (0, n_categories):
        return column, cells, used
    new = np.cumsum(seen[:-1]) - 1
    return column.keeping(used.tolist()), recoded(cells, new), used
