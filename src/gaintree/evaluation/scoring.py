"""From answers and the truth to scores."""

import math
from typing import Any, NamedTuple

import numpy as np

from gaintree import limits
from gaintree.cells.values import Matcher
from gaintree.errors import GaintreeError
from gaintree.evaluation.results import Classification, Evaluation, Regression
from gaintree.support.arrays import Array, Floats
from gaintree.table.target import typed_labels
from gaintree.tree.schema import Column


class Answers(NamedTuple):
    """An entry for each tested row. Labels are class codes."""

    actual: Array
    predicted: Array
    guessed: Array  # by the baseline
    weights: Floats


def encoded_answers(target: Column, predicted: Array) -> Array:
    if target.numeric:
        return predicted
    labels, matcher = typed_labels(predicted), Matcher(target.categories, {})
    return np.array([matcher.code(label) for label in labels.values])[labels.codes]


def best_guess(target: Column, actual: Array, weights: Floats) -> float:
    """The one answer that suits these rows best: their mean, or their first largest class."""
    return _mean(actual, weights) if target.numeric else int(np.bincount(actual, weights).argmax())


def r_squared(squared_error: float, squared_deviation: float) -> float:
    """A constant target has no variance to explain, so it scores 1 if it is met, or else 0."""
    return 1 - squared_error / squared_deviation if squared_deviation else float(not squared_error)


def score(target: Column, answers: Answers, **about: Any) -> Evaluation:
    """`about` holds the fields of Evaluation that are not scores."""
    actual, predicted, guessed, weights = answers
    if target.numeric:
        variance, squared_error, baseline_error = (
            _mean((actual - answer) ** 2, weights)
            for answer in (_mean(actual, weights), predicted, guessed)
        )
        return Regression(
            target=target.name,
            r2=r_squared(squared_error, variance),
            rmse=math.sqrt(squared_error),
            mae=_mean(abs(actual - predicted), weights),
            baseline=r_squared(baseline_error, variance),
            baseline_rmse=math.sqrt(baseline_error),
            baseline_mae=_mean(abs(actual - guessed), weights),
            **about,
        )
    size = len(target.categories)
    if size > limits.MAX_CLASSES:
        raise GaintreeError(
            f"The target has {size:,} classes, and the limit is {limits.MAX_CLASSES:,}. "
            "Check that it is the right column."
        )
    cells = np.bincount(actual.astype(np.int64) * size + predicted, weights, size * size)
    return Classification(
        target=target.name,
        accuracy=float(weights[actual == predicted].sum() / weights.sum()),
        baseline=float(weights[actual == guessed].sum() / weights.sum()),
        classes=list(target.categories),
        confusion=(cells if about["weighted"] else cells.astype(np.int64)).reshape(size, size),
        **about,
    )


def _mean(values: Floats, weights: Floats) -> float:
    """Taken about one of the values, so that a large offset costs no precision."""
    origin = values[weights.argmax()]
    return float(origin + np.average(values - origin, weights=weights))
