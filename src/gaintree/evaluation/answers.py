"""What a model says of rows whose labels are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.reader import cells_of_kind
from gaintree.predict.batch import Predictor
from gaintree.predict.drift import CellTally
from gaintree.predict.scores import brier_errors, probabilities_at, probability_squares
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.subset import Subset
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.table import Table
from gaintree.tree.estimates import DENSE_CELLS
from gaintree.tree.schema import Kind
from gaintree.tree.stats import NodeStats


class Answers(NamedTuple):
    """An entry for a tested row, or for some that are alike. Labels are codes among all classes."""

    actual: Array
    weights: Floats
    counts: Floats  # real rows
    predicted: Array
    ranking: Floats  # the mean, or the probability of the positive class or else of the answer
    squared_errors: Floats  # of the mean, or of the probabilities
    of_actual: Floats  # the probability of the row's own class; empty for regression

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Tested(NamedTuple):
    """Rows to try a model on."""

    frame: Frame
    actual: Array
    weights: Floats
    counts: Floats
    classes: Ints  # the code, among all the classes, of each that the model knows
    positive: int | None

    @classmethod
    def of(cls, table: Table, classes: Ints, positive: int | None) -> "Tested":
        def cells_at(at: int) -> Cells:
            column, values = table.schema.columns[at], table.columns[at]
            if column.kind is Kind.CATEGORY:
                return Categories(values, column.categories)
            return cells_of_kind(column.kind, values)

        frame = MemoryFrame([column.name for column in table.schema.columns], len(table), cells_at)
        weights, counts = (
            np.ones(len(table)) if each is None else each for each in (table.weights, table.counts)
        )
        return cls(frame, table.target, weights, counts, classes, positive)


def answered(
    predictor: Predictor, tested: Tested, threads: int | None
) -> tuple[Answers, CellTally]:
    tree, truth = predictor.tree, (tested.actual, tested.weights, tested.counts)
    if tree.regression:
        (means,), tally = predictor.answer(tested.frame, ["prediction"], threads)
        return Answers(*truth, means, means, (tested.actual - means) ** 2, np.empty(0)), tally

    (numbers,), tally = predictor.answer(tested.frame, ["node"], threads)
    nodes = np.argsort(tree.numbers)[numbers - 1]
    if not predictor.router.blends:
        nodes, truth = _grouped(nodes, len(tree), *truth)
    actual, knows_actual = _own_codes(tested.classes, truth[0])
    positive, knows_positive = _own_codes(tested.classes, np.array([tested.positive or 0]))
    predicted = tree.answers[nodes]
    ranked = predicted if tested.positive is None else np.full(len(nodes), positive[0])
    of_actual, ranking = (probabilities_at(tree, nodes, codes) for codes in (actual, ranked))
    squares = probability_squares(tree)[nodes]

    # Only a row that is shared among branches has probabilities that are no node's.
    shared = np.flatnonzero(~tree.is_leaf[nodes] & predictor.router.blends)
    step = max(8 * DENSE_CELLS // len(tested.classes), 1)
    for rows in (shared[start : start + step] for start in range(0, len(shared), step)):
        (mixed,), _ = predictor.answer(Subset(tested.frame, rows), ["probability"], threads)
        predicted[rows] = tree.decision.choose(mixed)  # which `ranked` may be
        each = np.arange(len(rows))
        of_actual[rows], ranking[rows] = mixed[each, actual[rows]], mixed[each, ranked[rows]]
        squares[rows] = (mixed**2).sum(axis=1)
    of_actual *= knows_actual
    ranking *= tested.positive is None or knows_positive[0]
    errors = brier_errors(of_actual, squares)
    return Answers(*truth, tested.classes[predicted], ranking, errors, of_actual), tally


def _grouped(
    nodes: Ints, n_nodes: int, actual: Array, weights: Floats, counts: Floats
) -> tuple[Ints, tuple[Array, Floats, Floats]]:
    """One entry for the rows of each class at each node."""
    shape = n_nodes, int(actual.max()) + 1
    weighed, real = (NodeStats.of_rows(nodes, actual, each, *shape) for each in (weights, counts))
    return real.owners, (real.places, weighed.amounts, real.amounts)


def _own_codes(classes: Ints, codes: Ints) -> tuple[Ints, Array]:
    """The model's codes for these, and whether it has them."""
    own = np.searchsorted(classes, codes).clip(max=len(classes) - 1)
    return own, classes[own] == codes
