"""Reads `counts` and `weights`, and combines them with any class weights into one for each row."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.cells.conversion import first_row
from gaintree.cells.frame import Dates
from gaintree.columns.roles import Role
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.targets.class_weights import class_labels, weights_of_classes_present
from gaintree.targets.spans import as_amounts, quoted_cell
from gaintree.tree.target import Target

EXACT_COUNT = 2**53  # past this, adding one row to a float changes nothing
LEAST_WEIGHT = 1e-100  # relative to the largest; products of lighter ones would round to 0


def read_weights(role: Role, option: str, labelled: Flags) -> Floats:
    """Each row's count or weight. A row with no label gets 0, whatever it holds."""
    wanted = "whole numbers" if option == "counts" else "finite numbers"
    cells = role.frame.read(role.name)
    if isinstance(cells, Dates):
        raise GaintreeError(f"`{option}` must be {wanted}, but {role.name!r} holds dates.")
    values = np.where(labelled, as_amounts(role.frame, role.name, cells), 0.0)
    if role.name == role.frame.hints.floored:
        values = np.fmax(values, 0)
    wrong = ~np.isfinite(values) | (values < 0)
    if option == "counts":
        wrong |= np.floor(values) < values
    if wrong.any():
        row = first_row(wrong)
        cure = " For fractions, use `weights`." if 0 < values[row] < math.inf else ""
        raise GaintreeError(
            f"`{option}` must be {wanted} that are not negative, but {role.frame.place(row)} "
            f"has {quoted_cell(cells, values, row)}.{cure}"
        )
    if option == "counts":
        check_total_count(values.max())  # first, as the sum of larger ones could overflow
        check_total_count(values.sum())
    return values


def check_total_count(total: float) -> None:
    if total > EXACT_COUNT:
        raise GaintreeError(f"`counts` adds up to more than {EXACT_COUNT:,}. Use `weights`.")


def learner_weights(
    target: Target,
    outcomes: Array,
    counts: Floats | None,
    weights: Floats | None,
    class_weight: Any,
) -> Floats | None:
    """Each row's count, times its weight and its class's, rescaled. None if all are 1."""
    factors = [] if weights is None else [weights]
    if isinstance(class_weight, Mapping):
        factors.append(weights_of_classes_present(class_weight, class_labels(target))[outcomes])
    elif class_weight is not None:
        factors.append(balancing(outcomes, counts, factors))
    return combined(counts, factors)


def balancing(classes: Ints, counts: Floats | None, factors: Sequence[Floats]) -> Floats:
    """A factor for each row that gives every class the same total weight."""
    weights = _product(factors, len(classes)) * (1.0 if counts is None else counts)
    order = np.argsort(weights)  # so that the totals do not depend on the order of the rows
    return 1 / np.bincount(classes[order], weights[order])[classes]


def combined(counts: Floats | None, factors: Sequence[Floats]) -> Floats | None:
    """The counts times the factors, which are rescaled to average 1. None if all are 1."""
    if not factors:
        return counts
    weights = _product(factors, len(factors[0]))
    if weights.min() > 1 - 1e-12:
        return counts
    rows = len(weights)
    if counts is not None:
        weights, rows = weights * counts, counts.sum()
    return weights * (rows / np.sort(weights).sum())


def relative(weights: Floats | None) -> Floats | None:
    """The weights, scaled so that the largest is 1."""
    return None if weights is None else _product([weights], len(weights))


def _product(factors: Sequence[Floats], n_rows: int) -> Floats:
    """The product of the factors for each row, scaled so that the largest is 1."""
    product = np.ones(n_rows)
    for factor in factors:
        product *= np.maximum(factor / factor.max(), LEAST_WEIGHT)
        product = np.maximum(product / product.max(), LEAST_WEIGHT)
    return product
