"""Turns a tree's answers, and the truth, into scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.evaluation.answers import Answers, Tested, class_answers, number_answers
from gaintree.evaluation.bands import BANDS
from gaintree.evaluation.classification import Classification, ConfusionCells
from gaintree.evaluation.results import Evaluation, Regression
from gaintree.predict.batch import Predictor
from gaintree.predict.drift import CellTally
from gaintree.predict.scores import Ranked, log_loss, r_squared
from gaintree.support.arrays import Array, Floats, sums
from gaintree.targets import Target
from gaintree.targets.base import NumberTarget
from gaintree.tree.decision import Costs, Decision


def scorer_for(target: Target, decision: Decision) -> "Scorer":
    """The scorer for a tree that answers with a number, or else with a class."""
    if isinstance(target, NumberTarget):
        return NumberScorer(target, decision)
    return ClassScorer(target, decision)


@dataclass(frozen=True)
class Scorer(ABC):
    """Scores the trees of one target, under one decision."""

    target: Target
    decision: Decision

    @abstractmethod
    def answers(
        self, predictor: Predictor, tested: Tested, threads: int | None
    ) -> tuple[Answers, CellTally]:
        """A tree's answers for these rows, and a tally of their unusual cells."""

    @abstractmethod
    def best_guess(self, actual: Array, weights: Floats) -> float:
        """The one answer that suits these rows best."""

    @abstractmethod
    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        """A row's mean loss if all get these rows' own overall figure. Skill is a share of it."""

    @abstractmethod
    def scores(self, answers: Answers) -> dict[str, Any]:
        """The scores that suit this target, by name. One that these rows cannot give is NaN."""

    @abstractmethod
    def ranked(self, answers: Answers) -> Ranked:
        """The rows in groups of one prediction, highest first."""

    @abstractmethod
    def _result(self, answers: Answers, guessed: Array, fields: dict[str, Any]) -> Evaluation:
        """The result, from the fields that every kind has and each row's baseline answer."""

    def skill(self, answers: Answers) -> float:
        loss = float(np.average(answers.losses, weights=answers.weights))
        return r_squared(loss, self.loss_without_tree(answers.actual, answers.weights))

    def result(
        self, folds: Sequence[Answers], guesses: Sequence[float], about: dict[str, Any]
    ) -> Evaluation:
        """The evaluation of these folds.

        `guesses` are the baseline's answers, one for each fold. `about` has the result's fields
        that are not scores.
        """
        answers = Answers.joined(folds)
        scores = self.scores(answers)
        by_fold = {}
        if len(folds) > 1:
            each_fold = list(map(self.scores, folds))
            by_fold = {name: tuple(fold[name] for fold in each_fold) for name in scores}
        ranked_apart = folds if answers.counts.sum() >= BANDS * len(folds) else [answers]
        fields = {
            "target_column": self.target,
            "rows": round(answers.counts.sum()),
            "ranked_folds": tuple(map(self.ranked, ranked_apart)),
            "by_fold": by_fold,
        }
        guessed = np.repeat(guesses, [len(fold.actual) for fold in folds])
        return self._result(answers, guessed, about | fields | scores)


@dataclass(frozen=True)
class NumberScorer(Scorer):
    """For a tree that answers with a number. The kind of target brings its loss and its scores."""

    target: NumberTarget

    def answers(
        self, predictor: Predictor, tested: Tested, threads: int | None
    ) -> tuple[Answers, CellTally]:
        return number_answers(self.target, predictor, tested, threads)

    def best_guess(self, actual: Array, weights: Floats) -> float:
        return self.target.overall(actual, weights)

    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        guessed = np.full(len(actual), self.best_guess(actual, weights))
        return float(np.average(self.target.row_losses(actual, guessed), weights=weights))

    def scores(self, answers: Answers) -> dict[str, Any]:
        own = self.target.scores(answers.actual, answers.predicted, answers.weights)
        return {"skill": self.skill(answers), **own}

    def ranked(self, answers: Answers) -> Ranked:
        amounts = self.target.observed(answers.actual, answers.ranking, answers.weights)
        return Ranked.of(answers.ranking, *amounts)

    def _result(self, answers: Answers, guessed: Array, fields: dict[str, Any]) -> Evaluation:
        losses = self.target.row_losses(answers.actual, guessed)
        baselines = self.scores(answers._replace(predicted=guessed, losses=losses))
        return Regression(baselines=baselines, **fields)


@dataclass(frozen=True)
class ClassScorer(Scorer):
    """For a tree that answers with a class. Its loss is the squared error of its probabilities."""

    def __post_init__(self) -> None:
        if (size := len(self.target.categories)) > limits.MAX_CLASSES:
            raise GaintreeError(
                f"The target has {size:,} classes, and the limit is {limits.MAX_CLASSES:,}. "
                "Check that it is the right column."
            )

    def answers(
        self, predictor: Predictor, tested: Tested, threads: int | None
    ) -> tuple[Answers, CellTally]:
        return class_answers(predictor, tested, threads)

    def best_guess(self, actual: Array, weights: Floats) -> float:
        return int(np.bincount(actual, weights).argmax())

    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        totals = np.bincount(actual, weights)
        return float(totals @ (totals.sum() - totals) / totals.sum() ** 2)

    def scores(self, answers: Answers) -> dict[str, Any]:
        scores = _accuracies(answers.actual, answers.predicted, answers.weights)
        scores["skill"] = self.skill(answers)
        scores["log_loss"] = log_loss(answers.of_actual, answers.weights)
        if self.decision.positive is not None:
            ranked = self.ranked(answers)
            scores |= {"auc": ranked.auc, "ks": ranked.ks}
        if self.decision.costs:
            scores["cost"] = _mean_cost(self.decision.costs, answers)
        return scores

    def ranked(self, answers: Answers) -> Ranked:
        """With no positive class, rows rank by how sure the answer is, and a hit is a right one."""
        positive = self.decision.positive
        is_hit = answers.actual == (answers.predicted if positive is None else positive)
        return Ranked.of(answers.ranking, answers.weights, answers.weights * is_hit)

    def _result(self, answers: Answers, guessed: Array, fields: dict[str, Any]) -> Evaluation:
        classes, decision = list(self.target.categories), self.decision
        totals = sums(answers.actual, answers.weights, len(classes))
        baselines = _accuracies(answers.actual, guessed, answers.weights)
        baselines |= {"skill": 0.0, "log_loss": log_loss(totals / totals.sum(), totals)}
        if decision.positive is not None:
            baselines |= {"auc": 0.5, "ks": 0.0}
        if decision.costs:
            baselines["cost"] = float(decision.costs.expected(totals[None]).min() / totals.sum())
        return Classification(
            baselines=baselines,
            classes=classes,
            positive=None if decision.positive is None else classes[decision.positive],
            class_rows=sums(answers.actual, answers.counts, len(classes)).round().astype(np.int64),
            cells=_confusion_cells(answers),
            **fields,
        )


def _accuracies(actual: Array, predicted: Array, weights: Floats) -> dict[str, float]:
    right = np.bincount(actual, weights * (actual == predicted))
    totals = np.bincount(actual, weights)
    present = totals > 0
    return {
        "accuracy": float(right.sum() / totals.sum()),
        "balanced_accuracy": float(np.mean(right[present] / totals[present])),
    }


def _mean_cost(costs: Costs, answers: Answers) -> float:
    actual, predicted, weights = _confusion_cells(answers)
    each = np.fromiter(map(costs.of, actual.tolist(), predicted.tolist()), float)
    return float(each @ weights / weights.sum())


def _confusion_cells(answers: Answers) -> ConfusionCells:
    width = int(answers.predicted.max()) + 1
    cell_of_row = answers.actual.astype(np.int64) * width + answers.predicted
    cells, which = np.unique(cell_of_row, return_inverse=True)
    return ConfusionCells(cells // width, cells % width, sums(which, answers.weights, 0))
