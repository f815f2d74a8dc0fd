"""What a headline may claim of a tree that answers with a number."""

import math

from gaintree.evaluation.advantage import Advantage
from gaintree.evaluation.headline import Claim, Results, top_fifth_claim
from gaintree.predict.scores import NumberScores
from gaintree.tree.formatting import format_share
from gaintree.tree.shown import brief_name


def number_claim(results: Results) -> Claim | None:
    """The claim for an answer that is a number. None if the rows can give no score."""
    scores, target = results.scores, results.scores.target
    if "mae" in results.named:
        return _mean_miss(results)
    if "concordance" in results.named:
        return _concordance(results)
    if results.top_fifth is None:
        return None
    total, weight = float(scores.ranked.hits.sum()), scores.everyone.total.item(0)
    variance = scores.everyone.squared_error.item(0) / total * (weight / total)
    fifth = f"fifth of the {target.span_option}" if target.span_option else "fifth"
    return top_fifth_claim(results.top_fifth, str(target.phrases.total_name), fifth, variance)


def _mean_miss(results: Results) -> Claim:
    scores, baseline, target = results.scores, results.baseline, results.scores.target
    assert isinstance(scores, NumberScores)
    assert isinstance(baseline, NumberScores)
    assert scores.each_row
    assert baseline.each_row
    outcomes, answers, weights = scores.each_row
    misses = abs(outcomes - answers), abs(outcomes - baseline.each_row.answers)
    advantage = Advantage.paired(*misses, weights)
    miss = target.figure_text(results.named["mae"])
    finding = f"the tree misses {brief_name(target)} by {miss} on average"
    if not math.isnan(skill := scores.skill):
        share = format_share(skill) if skill > 0 else "none"
        finding += f", and explains {share} of its variance ({target.skill_name})"
    return Claim(
        finding,
        f"always answering the {target.value_name}, "
        f"which misses by {target.figure_text(baseline.named['mae'])}",
        advantage,
        is_disputed=advantage.exists != Advantage(scores.skill - baseline.skill, 0).exists,
    )


def _concordance(results: Results) -> Claim | None:
    score, ranked = results.named["concordance"], results.scores.ranked
    if math.isnan(score):
        return None
    # As for Kendall's tau among the events. Those past the horizon are left out, which is cautious.
    variance = ranked.weights.sum() / (9 * ranked.hits.sum()) if ranked.hits.any() else math.inf
    return Claim(
        f"the tree picks which of two has the event first {format_share(score)} of the time "
        "(its concordance)",
        "a guess, which is right half the time",
        Advantage(score - 0.5, float(variance)),
        is_of_ranking=True,
    )
