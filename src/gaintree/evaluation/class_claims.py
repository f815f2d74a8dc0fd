"""What a headline may claim of a tree that answers with a class."""

import math

import numpy as np

from gaintree.evaluation.advantage import Advantage
from gaintree.evaluation.classification import only_answer, rare_class
from gaintree.evaluation.headline import Claim, Results, top_fifth_claim
from gaintree.evaluation.results import ROWS_FOR_BANDS
from gaintree.predict.ranking import Roc
from gaintree.predict.scores import ClassScores, Scores
from gaintree.render.wording.sentences import reads_as_figure
from gaintree.support.arrays import Floats, sums
from gaintree.tree.decision import Decision
from gaintree.tree.formatting import format_estimate, format_share
from gaintree.tree.shown import brief_name, shown_category

MOST_FOR_A_FIFTH = 0.25  # of the rows; even a perfect fifth would miss much of a larger class


def class_claim(scores: ClassScores, results: Results, decision: Decision) -> Claim:
    """The claim that suits the costs, the cut-off, a rare class, or one answer for all."""
    claim = _chosen_claim(scores, results, decision)
    positive, auc = scores.decision.positive, results.named.get("auc", math.nan)
    if claim.is_of_ranking or positive is None or math.isnan(auc):
        return claim
    words = f"it ranks the rows better than chance (AUC {auc:.2f})"
    return claim._replace(consolation=(words, _auc(results, positive).advantage))


def _chosen_claim(scores: ClassScores, results: Results, decision: Decision) -> Claim:
    if scores.decision.costs:
        return _cost(scores)
    positive, answer = scores.decision.positive, only_answer(scores.confusion)
    is_rare = rare_class(_shares(scores), scores.n_rows, positive is not None) is not None
    if positive is not None and not math.isnan(results.named["auc"]):
        if answer is None and (decision.cutoff is not None or decision.min_recall is not None):
            return _recall(scores, decision)
        if is_rare or answer is not None:
            return _ranking(results, positive)
    elif positive is None and answer is not None and _shares(scores)[answer] > 0:
        return _auc(results, answer)  # the rows are ranked by the probability of their answer
    return _balanced_accuracy(scores) if is_rare else _accuracy(scores)


def _ranking(results: Results, positive: int) -> Claim:
    """The claim on the highest fifth if the positive class is rare, and otherwise on the AUC."""
    scores = results.scores
    share = _shares(scores)[positive]
    if share >= MOST_FOR_A_FIFTH or scores.n_rows < ROWS_FOR_BANDS:
        return _auc(results, positive)
    assert results.top_fifth is not None
    hits = f"those with {_outcome(scores, positive)}"
    return top_fifth_claim(results.top_fifth, hits, "fifth", (1 - share) / share)


def _accuracy(scores: ClassScores) -> Claim:
    shares, (actual, predicted, weights) = _shares(scores), scores.confusion
    commonest = int(shares.argmax())
    return Claim(
        f"the tree is right {format_share(scores.named['accuracy'])} of the time",
        f"always answering {_answer(scores, commonest)}, "
        f"which is right {format_share(shares[commonest])} of the time",
        Advantage.paired(1.0 * (actual != predicted), 1.0 * (actual != commonest), weights),
    )


def _balanced_accuracy(scores: ClassScores) -> Claim:
    shares, (_, predicted, weights) = _shares(scores), scores.confusion
    is_present, score = shares > 0, scores.named["balanced_accuracy"]
    n_classes = np.count_nonzero(is_present)
    # By chance, a class's recall is the share of all the answers that name it.
    chances = (sums(predicted, weights, len(shares)) / weights.sum())[is_present]
    variance = float((chances * (1 - chances) / shares[is_present]).sum() / n_classes**2)
    return Claim(
        f"the tree finds {format_share(score)} of a class's rows, "
        f"on average over the {n_classes:,} classes",
        f"always answering {_answer(scores, int(shares.argmax()))}, "
        f"which averages {format_share(1 / n_classes)}",
        Advantage(score - 1 / n_classes, variance),
    )


def _cost(scores: ClassScores) -> Claim:
    costs, (actual, predicted, weights) = scores.decision.costs, scores.confusion
    assert costs
    single_costs = costs.expected(_shares(scores)[None])[0]
    cheapest = int(single_costs.argmin())
    own = np.array(list(map(costs.of, actual.tolist(), predicted.tolist())))
    single = np.array([costs.of(code, cheapest) for code in actual.tolist()])
    return Claim(
        f"the tree {_costs_or_earns(scores.named['cost'])} a row",
        f"the best single answer, {_answer(scores, cheapest)}, "
        f"which {_costs_or_earns(single_costs[cheapest])}",
        Advantage.paired(own, single, weights),
    )


def _costs_or_earns(cost: float) -> str:
    return f"{'earns' if cost < 0 else 'costs'} {format_estimate(abs(float(cost)))}"


def _recall(scores: ClassScores, decision: Decision) -> Claim:
    positive, (actual, predicted, weights) = scores.decision.positive, scores.confusion
    assert positive is not None
    is_flagged, is_positive = predicted == positive, actual == positive
    flagged = float(np.average(is_flagged, weights=weights))
    recall = float(np.average(is_flagged[is_positive], weights=weights[is_positive]))
    rate = float(np.average(is_positive, weights=weights))
    aim = ""
    if decision.min_recall is not None and decision.positive == positive:
        aim = f" (the aim is {format_share(decision.min_recall)})"
    return Claim(
        f"the tree finds {format_share(recall)} of those with {_outcome(scores, positive)}{aim} "
        f"by flagging {format_share(flagged)} of all",
        f"flagging as many at random, which finds {format_share(flagged)}",
        Advantage(recall - flagged, flagged * (1 - flagged) * (1 - rate) / rate),
    )


def _auc(results: Results, code: int) -> Claim:
    """The claim on how the rows of the class by which they are ranked stand against the rest."""
    scores, auc = results.scores, Roc.mean(results.rankings).auc
    rate = _shares(scores)[code]
    return Claim(
        f"the tree ranks one with {_outcome(scores, code)} above one without "
        f"{format_share(auc)} of the time (its AUC)",
        "a guess, which does so half the time",
        Advantage(auc - 0.5, 1 / (12 * rate * (1 - rate))),  # as in Mann and Whitney's test
        is_of_ranking=True,
    )


def _shares(scores: Scores) -> Floats:
    return scores.everyone[0] / scores.everyone.total[0]


def _outcome(scores: Scores, code: int) -> str:
    """A class with the target's name: `status = bad`."""
    return f"{brief_name(scores.target)} = {shown_category(scores.target, code)}"


def _answer(scores: Scores, code: int) -> str:
    """A class as an answer, with the target's name if it would be lost in a sentence."""
    label = shown_category(scores.target, code)
    is_unclear = " " in label or reads_as_figure(scores.target, code)
    return _outcome(scores, code) if is_unclear else label
