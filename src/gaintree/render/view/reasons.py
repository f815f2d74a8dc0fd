"""Why a node's split was chosen, in sentences that the worksheet and the report share."""

import math
from collections.abc import Sequence

from gaintree.render.view.why import CHOSEN_OVER_THE_BEST
from gaintree.render.wording import wording_of
from gaintree.render.wording.sentences import as_weighted
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.formatting import format_list, format_ordered, format_value
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

WIDEST = 1000  # times TIE is the widest gap that any learner calls a tie: that of `c4.5`
AFTERWARDS = {
    Reason.MERGED: "The scores are those of its first cut. Later cuts of that column were added.",
    Reason.REFITTED: "The scores are from when it was grown, and it was adjusted afterwards.",
    Reason.KEPT: "The scores are from other rows, those that the split was first chosen on.",
}


def why_chosen(schema: Schema, tree: Tree, node: int, tied: Sequence[int] = ()) -> str:
    """Empty at a leaf. `tied` adds columns that tied but are not among the competitors kept."""
    if tree.is_leaf[node]:
        return ""
    name = format_value(schema.columns[tree.splits.column[node]].name)
    reason = Reason(tree.reasons[node])
    if reason is Reason.FORCED:
        return f"{name} was named in split_first, so it is split on whatever its score."
    if reason is Reason.SEARCHED:
        found = f"The split on {name} is part of the best whole tree that the search found."
        return found + _alone(schema, tree, node)
    if reason is Reason.BY_HAND:
        return f"The split on {name} was made by hand.{_beside_the_best(schema, tree, node)}"
    if reason in CHOSEN_OVER_THE_BEST:
        why = CHOSEN_OVER_THE_BEST[reason]
        if reason is Reason.AHEAD:
            why += f", which adds {tree.competitors.lead[node]:.2g} to the tree's skill"
        return f"The split on {name} {why}.{_beside_the_best(schema, tree, node)}"
    sentences = _contest(schema, tree, node, tied)
    if reason in AFTERWARDS:
        sentences.append(AFTERWARDS[reason])
    return " ".join(sentences)


def _alone(schema: Schema, tree: Tree, node: int) -> str:
    """How the columns score by one split each, if that was worked out."""
    competitors, own = tree.competitors, int(tree.splits.column[node])
    listed = zip(competitors.column[node].tolist(), competitors.score[node].tolist(), strict=True)
    scores = {column: tree.target.format_score(score) for column, score in listed if column >= 0}
    if not scores:
        return ""
    best = next(iter(scores))
    name = format_value(schema.columns[best].name)
    text = f" By one split alone, {name} has the highest {tree.method.score}, {scores[best]}"
    if own != best and own in scores:
        text += f", and {format_value(schema.columns[own].name)} has {scores[own]}"
    return f"{text}."


def _beside_the_best(schema: Schema, tree: Tree, node: int) -> str:
    """Its own gain is first among the competitors, and the algorithm's choice is second."""
    columns, gains = tree.competitors.column[node], tree.competitors.gain[node]
    if not len(columns) or columns[0] < 0:
        return ""
    by_hand = tree.reasons[node] == Reason.BY_HAND
    its = "On the rows that it was made for, its" if by_hand else "Its"
    own = f" {its} {as_weighted(tree, 'gain')} is {tree.target.format_score(gains[0])}"
    if len(columns) < 2 or columns[1] < 0:
        return f"{own}."
    column, cut = schema.columns[columns[1]], tree.competitors.threshold[node, 1]
    place = "" if math.isnan(cut) else f" at {format_ordered(column, cut)}"
    return (
        f"{own}; the split that scored best, on {format_value(column.name)}{place}, "
        f"has {tree.target.format_score(gains[1])}."
    )


def _contest(schema: Schema, tree: Tree, node: int, tied: Sequence[int]) -> list[str]:
    competitors, measure = tree.competitors, tree.method.score
    filled = competitors.column[node] >= 0
    columns = competitors.column[node][filled].tolist()
    if not columns:
        return ["No scores were kept for this split."]
    scores = dict(zip(columns, competitors.score[node][filled].tolist(), strict=True))
    eligible = dict(zip(columns, competitors.eligible[node][filled].tolist(), strict=True))
    winner, *others = columns
    tolerance = TIE * wording_of(tree).score_unit(node)
    behind = [c for c in others if eligible[c] and scores[c] < scores[winner] - tolerance]
    ahead = [c for c in others if eligible[c] and scores[c] > scores[winner] + WIDEST * tolerance]
    level = sorted({*tied, *(c for c in others if eligible[c])}.difference(behind, ahead))
    passed_over = [c for c in others if not eligible[c] and scores[c] > scores[winner]]

    def name(column: int) -> str:
        return format_value(schema.columns[column].name)

    def score(column: int) -> str:
        return tree.target.format_score(scores[column])

    best = f"the highest {measure}{' of the eligible columns' if passed_over else ''}"
    if ahead:
        names = format_list([f"{name(column)} ({score(column)})" for column in ahead])
        sentences = [f"{name(winner)} has a {measure} of {score(winner)}, and won over {names}."]
    elif level:
        names = format_list([name(column) for column in (winner, *level)])
        why = " as the first column" if winner < level[0] else ""
        sentences = [f"{names} tie for {best}, {score(winner)}; {name(winner)} wins{why}."]
    elif behind:
        second = max(behind, key=scores.__getitem__)
        sentences = [
            f"{name(winner)} has {best}, {score(winner)}; next is {name(second)}, {score(second)}."
        ]
    else:
        sentences = [f"{name(winner)} has {best}, {score(winner)}."]
    if passed_over:
        names = format_list([f"{name(column)} ({score(column)})" for column in passed_over])
        verb = "is" if len(passed_over) == 1 else "are"
        sentences.append(f"{names} scored higher but {verb} not eligible.")
    return sentences
