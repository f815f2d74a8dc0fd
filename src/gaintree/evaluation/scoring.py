"""Turns a tree's answers, and the truth, into scores."""

import math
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
from gaintree.evaluation.results import Evaluation, Regression, mean_of
from gaintree.predict.batch import Predictor
from gaintree.predict.drift import CellTally
from gaintree.predict.scores import Ranked, Roc, log_loss
from gaintree.support.arrays import Array, Floats, sums
from gaintree.targets import Target
from gaintree.targets.base import NumberTarget
from gaintree.targets.classes import brier_errors
from gaintree.tree.decision import Costs, Decision

BY_CHANCE = {"auc": 0.5, "ks": 0.0, "concordance": 0.5}  # the scores of order, with no tree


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
    def guessed(self, answers: Answers, outcomes: Array, weights: Floats) -> Answers:
        """The same rows, answered with no tree: by the overall figure of these other rows."""

    @abstractmethod
    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        """A row's mean loss if all get these rows' own overall figure. Skill is a share of it."""

    @abstractmethod
    def scores(self, answers: Answers) -> dict[str, Any]:
        """The scores that suit this target, by name. One that these rows cannot give is NaN."""

    @abstractmethod
    def amounts(self, answers: Answers) -> tuple[Floats, Floats]:
        """What each row adds to the weight and to the hits of a Ranked."""

    @abstractmethod
    def _result(self, answers: Answers, fields: dict[str, Any]) -> Evaluation:
        """The result, from the fields that every kind has."""

    def skill(self, answers: Answers) -> float:
        loss = float(np.average(answers.losses, weights=answers.weights))
        return skill_of(loss, self.loss_without_tree(answers.actual, answers.weights))

    def ranked(self, answers: Answers) -> Ranked:
        """The rows in groups of one standing, highest first."""
        return Ranked.of(answers.standing, *self.amounts(answers))

    def rankings(self, folds: Sequence[Ranked], n_rows: float) -> tuple[Ranked, ...]:
        """Each fold's ranking by itself or, if the folds are too small for that, one of all."""
        apart = n_rows >= BANDS * len(folds)
        if apart and self.decision.positive is not None:
            sizes = np.array(
                [[fold.hits.sum(), (fold.weights - fold.hits).sum()] for fold in folds]
            )
            usable = [fold.has_both_classes for fold in folds]
            apart = 2 * sizes[usable].sum(axis=0).min() >= sizes.sum(axis=0).min()
        return tuple(folds) if apart else (Ranked.joined(folds),)

    def result(
        self, folds: Sequence[Answers], guesses: Sequence[Answers], about: dict[str, Any]
    ) -> Evaluation:
        """The evaluation of these folds.

        `guesses` are the baseline's answers in each fold. `about` has the result's fields that are
        not scores.
        """
        answers = Answers.joined(folds)
        rankings = self.rankings(list(map(self.ranked, folds)), answers.counts.sum())
        scores = self._pooled_scores(folds, rankings)
        by_fold = {}
        if len(folds) > 1:
            each_fold = list(map(self.scores, folds))
            by_fold = {name: tuple(fold[name] for fold in each_fold) for name in scores}
        baselines = self.scores(Answers.joined(guesses))
        fields = {
            "target_column": self.target,
            "rows": round(answers.counts.sum()),
            "ranked": Ranked.of(answers.ranking, *self.amounts(answers)),
            "ranked_folds": rankings,
            "baselines": {name: BY_CHANCE.get(name, score) for name, score in baselines.items()},
            "by_fold": by_fold,
        }
        return self._result(answers, about | fields | scores)

    def _pooled_scores(
        self, folds: Sequence[Answers], rankings: Sequence[Ranked]
    ) -> dict[str, Any]:
        """The scores of all the rows. Those of order compare rows only within a fold."""
        scores = self.scores(Answers.joined(folds))
        if "auc" in scores:
            roc = Roc.mean(rankings)
            scores |= {"auc": roc.auc, "ks": roc.ks}
        if "concordance" in scores and len(rankings) > 1:
            each_fold = [self.scores(fold)["concordance"] for fold in folds]
            scores["concordance"] = mean_of(each_fold)
        return scores


@dataclass(frozen=True)
class NumberScorer(Scorer):
    """For a tree that answers with a number. The kind of target brings its loss and its scores."""

    target: NumberTarget

    def answers(
        self, predictor: Predictor, tested: Tested, threads: int | None
    ) -> tuple[Answers, CellTally]:
        return number_answers(self.target, predictor, tested, threads)

    def guessed(self, answers: Answers, outcomes: Array, weights: Floats) -> Answers:
        guess = np.full(len(answers.actual), self.target.overall(outcomes, weights))
        losses = self.target.row_losses(answers.actual, guess)
        return answers._replace(predicted=guess, losses=losses)

    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        guess = np.full(len(actual), self.target.overall(actual, weights))
        return float(np.average(self.target.row_losses(actual, guess), weights=weights))

    def scores(self, answers: Answers) -> dict[str, Any]:
        own = self.target.scores(answers.actual, answers.predicted, answers.weights)
        return {"skill": self.skill(answers), **own}

    def amounts(self, answers: Answers) -> tuple[Floats, Floats]:
        return self.target.observed(answers.actual, answers.ranking, answers.weights)

    def _result(self, answers: Answers, fields: dict[str, Any]) -> Evaluation:
        return Regression(**fields)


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

    def guessed(self, answers: Answers, outcomes: Array, weights: Floats) -> Answers:
        totals = sums(outcomes, weights, len(self.target.categories))
        shares = totals / totals.sum()
        of_actual = shares[answers.actual]
        return answers._replace(
            predicted=np.full(len(of_actual), totals.argmax()),
            losses=brier_errors(of_actual, shares @ shares),
            of_actual=of_actual,
        )

    def loss_without_tree(self, actual: Array, weights: Floats) -> float:
        totals = np.bincount(actual, weights)
        return float(totals @ (totals.sum() - totals) / totals.sum() ** 2)

    def scores(self, answers: Answers) -> dict[str, Any]:
        scores = _accuracies(answers.actual, answers.predicted, answers.weights)
        scores["skill"] = self.skill(answers)
        scores["log_loss"] = log_loss(answers.of_actual, answers.weights)
        if self.decision.positive is not None:
            roc = self.ranked(answers).roc()
            scores |= {"auc": roc.auc, "ks": roc.ks}
            scores |= _scores_of_negatives(answers, self.decision.positive)
        if self.decision.costs:
            scores["cost"] = _mean_cost(self.decision.costs, answers)
        return scores

    def amounts(self, answers: Answers) -> tuple[Floats, Floats]:
        """A hit is a positive row or, with no positive class, a right answer."""
        positive = self.decision.positive
        is_hit = answers.actual == (answers.predicted if positive is None else positive)
        return answers.weights, answers.weights * is_hit

    def _result(self, answers: Answers, fields: dict[str, Any]) -> Evaluation:
        classes, decision = list(self.target.categories), self.decision
        if decision.costs:  # the baseline is then the cheapest class, and not the commonest
            totals = sums(answers.actual, answers.weights, len(classes))
            cheapest = decision.costs.expected(totals[None]).min()
            fields["baselines"]["cost"] = float(cheapest / totals.sum())
        return Classification(
            classes=classes,
            positive=None if decision.positive is None else classes[decision.positive],
            class_rows=sums(answers.actual, answers.counts, len(classes)).round().astype(np.int64),
            cells=_confusion_cells(answers),
            **fields,
        )


def skill_of(loss: float, loss_without_tree: float) -> float:
    """The share of the loss that a tree removes. NaN if the rows' target does not vary."""
    return 1 - loss / loss_without_tree if loss_without_tree else math.nan


def _scores_of_negatives(answers: Answers, positive: int) -> dict[str, float]:
    """The specificity and the negative predictive value."""
    is_negative, called_negative = answers.actual != positive, answers.predicted != positive
    right = answers.weights[is_negative & called_negative].sum()
    return {
        "specificity": float(right / (answers.weights[is_negative].sum() or math.nan)),
        "npv": float(right / (answers.weights[called_negative].sum() or math.nan)),
    }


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
