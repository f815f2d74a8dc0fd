"""What a model says of rows whose labels are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.reader import cells_of_kind
from gaintree.predict.batch import Predictor
from gaintree.predict.drift import CellTally
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.subset import Subset
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.table import Table
from gaintree.targets.base import NumberTarget
from gaintree.targets.classes import brier_errors
from gaintree.tree.estimates import DENSE_CELLS
from gaintree.tree.schema import Kind
from gaintree.tree.stats import ClassCounts

NO_CATEGORY = "\0 unseen"


class Answers(NamedTuple):
    """The truth and the answer for each tested row, or for each group of rows that are alike.

    A label is a code among all the table's classes, of which a fold's tree may know only some.
    """

    actual: Array
    weights: Floats
    counts: Floats  # real rows
    predicted: Array
    ranking: Floats  # the mean, or the probability of the positive class or else of the answer
    standing: Floats  # the same, set against what the tree's root says, so that folds compare
    losses: Floats  # of which skill is made: for classes, the probabilities' squared error
    of_actual: Floats  # the probability of the row's own class; empty if there are no classes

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
        """The rows of a table that is already encoded."""
        weights, counts = (
            np.ones(len(table)) if each is None else each for each in (table.weights, table.counts)
        )
        return cls(frame_of(table), table.target, weights, counts, classes, positive)


def frame_of(table: Table) -> Frame:
    """The columns of an encoded table, as a frame."""

    def cells_at(at: int) -> Cells:
        column, values = table.schema.columns[at], table.columns[at]
        if column.kind is Kind.CATEGORY:
            # In an editor's test rows, the code after the last stands for any unseen value.
            has_unseen = values.max(initial=0) == len(column.categories)
            return Categories(values, (*column.categories, *[NO_CATEGORY] * bool(has_unseen)))
        return cells_of_kind(column.kind, values)

    frame = MemoryFrame([column.name for column in table.schema.columns], len(table), cells_at)
    frame.derived = [column.name for column in table.schema.columns if column.derivation]
    return frame


def number_answers(
    target: NumberTarget, predictor: Predictor, tested: Tested, threads: int | None
) -> tuple[Answers, CellTally]:
    """The answers of a tree that gives each row a number."""
    tree = predictor.tree
    (predicted, numbers), tally = predictor.answer(tested.frame, ["prediction", "node"], threads)
    fitted = target.fitted(tree)
    # A row that is shared among branches has an answer that is no node's.
    by_row = predicted if fitted is tree.answers else fitted[np.argsort(tree.numbers)[numbers - 1]]
    losses = target.row_losses(tested.actual, by_row)
    truth = tested.actual, tested.weights, tested.counts
    standing = predicted - predictor.tree.answers[0]
    return Answers(*truth, predicted, predicted, standing, losses, np.empty(0)), tally


def class_answers(
    predictor: Predictor, tested: Tested, threads: int | None
) -> tuple[Answers, CellTally]:
    """The answers of a tree that gives each row a class, without a matrix of rows × classes."""
    tree, truth = predictor.tree, (tested.actual, tested.weights, tested.counts)
    (numbers,), tally = predictor.answer(tested.frame, ["node"], threads)
    nodes = np.argsort(tree.numbers)[numbers - 1]
    if not predictor.tree.shares_blanks:
        nodes, truth = _grouped(nodes, len(tree), *truth)
    actual, knows_actual = _own_codes(tested.classes, truth[0])
    positive, knows_positive = _own_codes(tested.classes, np.array([tested.positive or 0]))
    predicted = tree.answers[nodes]
    ranked_class = predicted if tested.positive is None else np.full(len(nodes), positive[0])
    of_actual = tree.probabilities.at(nodes, actual)
    ranking = tree.probabilities.at(nodes, ranked_class)
    squares = tree.probabilities.sums_of_squares()[nodes]

    # Only a row that is shared among branches has probabilities that are no node's.
    shared = np.flatnonzero(~tree.is_leaf[nodes] & predictor.tree.shares_blanks)
    step = max(8 * DENSE_CELLS // len(tested.classes), 1)
    for start in range(0, len(shared), step):
        rows = shared[start : start + step]
        (mixed,), _ = predictor.answer(Subset(tested.frame, rows), ["probability"], threads)
        predicted[rows] = tree.decision.choose(mixed)  # `ranked_class` may be this same array
        each = np.arange(len(rows))
        of_actual[rows] = mixed[each, actual[rows]]
        ranking[rows] = mixed[each, ranked_class[rows]]
        squares[rows] = (mixed**2).sum(axis=1)

    # A class that the tree has never seen has a probability of 0.
    of_actual *= knows_actual
    standing = ranking
    if tested.positive is not None:
        ranking *= knows_positive[0]
        standing = _at_even_odds(ranking, float(tree.probabilities[0][positive[0]]))
    losses = brier_errors(of_actual, squares)
    return Answers(*truth, tested.classes[predicted], ranking, standing, losses, of_actual), tally


def _at_even_odds(chances: Floats, overall: float) -> Floats:
    """What these probabilities would be if the overall one were a half."""
    if not 0 < overall < 1:
        return chances
    hits, misses = chances * (1 - overall), (1 - chances) * overall
    return hits / (hits + misses)


def _grouped(
    nodes: Ints, n_nodes: int, actual: Array, weights: Floats, counts: Floats
) -> tuple[Ints, tuple[Array, Floats, Floats]]:
    """The node, class, weight and count of one entry for the rows of each class at each node."""
    shape = n_nodes, int(actual.max()) + 1
    weighed, real = (ClassCounts.count(nodes, actual, each, *shape) for each in (weights, counts))
    return real.owners, (real.places, weighed.amounts, real.amounts)


def _own_codes(classes: Ints, codes: Ints) -> tuple[Ints, Array]:
    """The tree's own code for each of these classes, and whether it knows that class."""
    own = np.searchsorted(classes, codes).clip(max=len(classes) - 1)
    return own, classes[own] == codes
