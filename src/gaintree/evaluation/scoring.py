"""From answers and the truth to scores."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.evaluation.answers import Answers
from gaintree.evaluation.bands import BANDS
from gaintree.evaluation.results import Classification, ConfusionCells, Evaluation, Regression
from gaintree.predict.scores import Ranked, log_loss, r_squared
from gaintree.support.arrays import Array, Floats, sums
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.schema import Column


def best_guess(target: Column, actual: Array, weights: Floats) -> float:
    """The one answer that suits these rows best: their mean, or their first largest class."""
    return _mean(actual, weights) if target.numeric else int(np.bincount(actual, weights).argmax())


def score(
    target: Column,
    decision: Decision,
    folds: Sequence[Answers],
    guesses: Sequence[float],
    about: dict[str, Any],
) -> Evaluation:
    """`guesses` are the baseline's, a fold each. `about` has the fields that are not scores."""
    size = len(target.categories)
    if size > limits.MAX_CLASSES:
        raise GaintreeError(
            f"The target has {size:,} classes, and the limit is {limits.MAX_CLASSES:,}. "
            "Check that it is the right column."
        )
    answers = Answers.joined(folds)
    actual, weights = answers.actual, answers.weights
    guessed = np.repeat(guesses, [len(fold.actual) for fold in folds])
    scores = scores_of(target, decision, answers)
    each = [scores_of(target, decision, fold) for fold in folds] if len(folds) > 1 else []
    parts = folds if answers.counts.sum() >= BANDS * len(folds) else [answers]
    about = about | {
        "target_column": target,
        "rows": round(answers.counts.sum()),
        "ranked_folds": tuple(ranked(target, decision, part) for part in parts),
        "by_fold": {name: tuple(fold[name] for fold in each) for name in scores if each},
    }
    if target.numeric:
        guess = answers._replace(predicted=guessed, squared_errors=(actual - guessed) ** 2)
        return Regression(baselines=scores_of(target, decision, guess), **scores, **about)

    totals = sums(actual, weights, size)
    baselines = {
        "skill": 0.0,
        "log_loss": log_loss(totals / totals.sum(), totals),
        "auc": 0.5,
        "ks": 0.0,
        **_hit_rates(actual, guessed, weights),
    }
    if decision.costs:
        baselines["cost"] = float(decision.costs.expected(totals[None]).min() / totals.sum())
    return Classification(
        baselines={name: baselines[name] for name in scores},
        classes=list(target.categories),
        positive=None if decision.positive is None else target.categories[decision.positive],
        class_rows=sums(actual, answers.counts, size).round().astype(np.int64),
        cells=_cells(answers),
        **scores,
        **about,
    )


def scores_of(target: Column, decision: Decision, answers: Answers) -> dict[str, Any]:
    """Those that have a meaning for this target. One that these rows cannot give is NaN."""
    actual, weights = answers.actual, answers.weights
    error = _mean(answers.squared_errors, weights)
    skill = r_squared(error, variance(target, actual, weights))
    if target.numeric:
        return {
            "skill": skill,
            "rmse": math.sqrt(error),
            "mae": _mean(abs(actual - answers.predicted), weights),
        }
    scores = _hit_rates(actual, answers.predicted, weights) | {
        "skill": skill,
        "log_loss": log_loss(answers.of_actual, weights),
    }
    if decision.positive is not None:
        order = ranked(target, decision, answers)
        scores |= {"auc": order.auc, "ks": order.ks}
    if decision.costs:
        scores["cost"] = mean_cost(decision.costs, answers)
    return scores


def variance(target: Column, actual: Array, weights: Floats) -> float:
    """The squared error of always answering these rows' own mean, or their class shares."""
    if target.numeric:
        return _mean((actual - _mean(actual, weights)) ** 2, weights)
    totals = np.bincount(actual, weights)
    return float(totals @ (totals.sum() - totals) / totals.sum() ** 2)


def mean_cost(costs: Costs, answers: Answers) -> float:
    actual, predicted, weights = _cells(answers)
    each = np.fromiter(map(costs.of, actual.tolist(), predicted.tolist()), float)
    return float(each @ weights / weights.sum())


def ranked(target: Column, decision: Decision, answers: Answers) -> Ranked:
    hits = answers.actual
    if not target.numeric:
        hits = hits == (answers.predicted if decision.positive is None else decision.positive)
    return Ranked.of(answers.ranking, answers.weights, answers.weights * hits)


def _hit_rates(actual: Array, predicted: Array, weights: Floats) -> dict[str, float]:
    right, totals = (
        np.bincount(actual, weights * (actual == predicted)),
        np.bincount(actual, weights),
    )
    return {
        "accuracy": float(right.sum() / totals.sum()),
        "balanced_accuracy": float(np.mean(right[totals > 0] / totals[totals > 0])),
    }


def _cells(answers: Answers) -> ConfusionCells:
    width = int(answers.predicted.max()) + 1
    cells, which = np.unique(
        answers.actual.astype(np.int64) * width + answers.predicted, return_inverse=True
    )
    return ConfusionCells(cells // width, cells % width, sums(which, answers.weights, 0))


def _mean(values: Floats, weights: Floats) -> float:
    """Taken about one of the values, so that a large offset costs no precision."""
    origin = values[weights.argmax()]
    return float(origin + ((values - origin) * weights).sum() / weights.sum())
