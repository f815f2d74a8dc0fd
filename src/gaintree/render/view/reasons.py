"""Why a node's split was chosen: in words that need no statistics, and by its scores."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gaintree.render.view.fonts import clipped
from gaintree.render.wording import Wording
from gaintree.render.wording.sentences import as_weighted
from gaintree.tree.column import Column
from gaintree.tree.conditions import Condition
from gaintree.tree.evidence import OVER_THE_BEST, TIE, CompetitorBranch, Reason
from gaintree.tree.formatting import (
    format_list,
    format_rows,
    format_share,
)
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, shown_number

LONGEST_CONDITION = 120  # characters, in a sentence
LEAST_LEAD = 0.001  # of the skill; a smaller one is not worth a figure
WIDEST_TIE = 1000  # times TIE is the widest gap that any learner calls a tie: that of `c4.5`
# How a split that is not the best by itself was chosen. None says that it is the better for that.
HOW_CHOSEN = {
    Reason.DECISIVE: "was chosen with the classes weighed by the costs or the recall asked for",
    Reason.TAUGHT: "was chosen with the help of a smoother model of all the rows",
    Reason.RANKED: "was chosen on the ranks of the amounts, so that a few large ones cannot decide",
    Reason.SAMPLED: "was chosen on a sample of the rows",
}
OLDER_SCORES = {
    Reason.MERGED: "The scores are those of its first cut. Later cuts of that column were added.",
    Reason.REFITTED: "The scores are from when it was grown, and it was adjusted afterwards.",
    Reason.KEPT: "The scores are from other rows, those that the split was first chosen on.",
}


class SplitReason:
    """The split at one node, beside its competitors.

    The lists have an entry for each competitor that was kept, in the order of `Competitors`. A
    `place` is an index into them.
    """

    def __init__(self, schema: Schema, words: Wording, node: int) -> None:
        self.schema, self.words, self.tree, self.node = schema, words, words.tree, node
        self.reason = Reason(self.tree.reasons[node])
        self.column = int(self.tree.splits.column[node])
        competitors = self.tree.competitors
        kept = slice(int((competitors.column[node] >= 0).sum()))
        self.columns: list[int] = competitors.column[node, kept].tolist()
        self.thresholds: list[float] = competitors.threshold[node, kept].tolist()
        self.gains: list[float] = competitors.gain[node, kept].tolist()
        self.scores: list[float] = competitors.score[node, kept].tolist()
        self.eligible: list[bool] = competitors.eligible[node, kept].tolist()
        self._on_other_columns = [at for at, each in enumerate(self.columns) if each != self.column]
        self._tolerance = TIE * words.score_unit(node)

    def _name(self, column: int) -> str:
        return brief_name(self.schema.columns[column])

    # In plain words

    def in_plain_words(self, branches: Sequence[Condition]) -> str:
        """Sentences on what the split separates, and on how it compares with the next best."""
        return " ".join(filter(None, [self._separation(branches), self._choice()]))

    def _separation(self, branches: Sequence[Condition]) -> str:
        """A sentence on the two branches that differ most."""
        words, children = self.words, self.tree.children(self.node)
        filled = [child for child in children if words.rows[child]]
        if len(filled) < 2:
            return "All its training rows take one branch." if filled else ""
        if self.tree.ranks:
            known = [child for child in filled if not math.isnan(words.values[child])]
            ranked = sorted(known if len(known) > 1 else filled, key=words.values.__getitem__)
            pair = ranked[-1], ranked[0]
        else:
            largest, *others = sorted(filled, key=lambda child: -words.rows[child])
            answers = self.tree.answers
            pair = largest, next((x for x in others if answers[x] != answers[largest]), others[0])
        one, other = (
            f"{clipped(branches[child - children.start].brief, LONGEST_CONDITION)} "
            f"({words.branch_phrase(child)})"
            for child in pair
        )
        if len(filled) == 2:
            return f"It separates {one} from {other}."
        return f"Its {len(filled):,} branches run from {one} to {other}."

    def _choice(self) -> str:
        """Sentences on why this split was made, and not another."""
        if self.reason is Reason.FORCED:
            return f"{self._name(self.column)} is used because it was asked for first."
        if self.reason is Reason.SEARCHED:
            text = (
                "It was chosen with the splits below it, as together they make the fewest errors."
            )
            if self.columns and self.columns[0] != self.column:
                text += f" By one split alone, {self._competitor(0)} would tell the most."
            return text
        if self.reason is Reason.BY_HAND:
            text = "This split was made by hand."
            if len(self.columns) > 1:
                text += f" The algorithm would choose {self._competitor(1)}, {self._compared(1)}."
            return text
        if self.reason in OVER_THE_BEST and len(self.columns) > 1:
            return self._over_the_best()
        return self._against_other_columns() if self.columns else ""

    def _over_the_best(self) -> str:
        """Sentences on a split that was preferred to the one that scored best."""
        competitor = f"By itself, {self._competitor(1)} {self._compared(1).removeprefix('which ')}"
        if self.reason is not Reason.AHEAD:
            how = HOW_CHOSEN.get(self.reason)
            return f"{competitor} here." + (f" This split {how}." if how else "")
        text = f"{competitor} here, but this split does better together with the splits below it"
        if (lead := self.tree.competitors.lead.item(self.node)) >= LEAST_LEAD:
            text += f", where the tree then explains {format_share(lead)} more of {self.words.name}"
        return f"{text}."

    def _against_other_columns(self) -> str:
        others = self._on_other_columns
        no = "On the rows that it was first chosen on, no" if self.reason is Reason.KEPT else "No"
        if not others:
            return f"{no} other column offered a split here."
        strongest, second = max(others, key=self.gains.__getitem__), others[0]
        if self.gains[strongest] > self.gains[0] + self._tolerance:
            return self._passed_over(strongest)
        opening = f"{no} other column tells more about {self.words.name} here."
        return f"{opening} The runner-up is {self._competitor(second)}, {self._compared(second)}."

    def _passed_over(self, place: int) -> str:
        """A sentence on a competitor that lowers the impurity more, and yet lost."""
        competitor = self._competitor(place)
        if not self.eligible[place]:
            cause = "the algorithm's rule does not allow that split"
        elif "ratio" in self.tree.method.score:
            cause = "the algorithm favours splits with fewer or less even branches"
        else:
            cause = "it had more ways to do well by chance, and is marked down for that"
        return f"{competitor} tells more about {self.words.name} in these rows, but {cause}."

    def _compared(self, place: int) -> str:
        """A clause on a competitor's gain beside that of the split."""
        own, gain = self.gains[0], self.gains[place]
        if abs(gain - own) <= self._tolerance:
            return "which tells just as much"
        if abs(gain - own) < 0.05 * own:
            return "which tells about as much"
        if gain > own:
            times = f"{gain / own:.1f} times as much" if gain < 10 * own else "far more"
            return f"which tells {times}"
        share = max(gain, 0) / own if own > 0 else 0
        if share < 0.01:
            return "which tells next to nothing"
        return f"which tells {share:.0%} as much"

    def _competitor(self, place: int) -> str:
        """A competitor, with the condition, rows and figures of a branch if the model kept them."""
        column, threshold = self.schema.columns[self.columns[place]], self.thresholds[place]
        name, competitors = brief_name(column), self.tree.competitors
        if place and self.columns[place] == self.column:
            cut = "" if math.isnan(threshold) else f" at {shown_number(column, threshold)}"
            return f"another split on {name}{cut}"
        if self._on_other_columns[:1] != [place]:
            return name
        figures, means = [], competitors.second_means[self.node].tolist()
        branch = competitors.second_branch[self.node]
        if branch and branch.column != self.columns[place]:
            return name
        if branch and (condition := _condition(column, threshold, branch)):
            name = clipped(condition.brief, LONGEST_CONDITION)
            figures += [] if math.isnan(branch.rows) else [format_rows(branch.rows)]
        figures += [] if math.isnan(means[0]) else [self.words.contrast(*means)]
        return f"{name} ({', '.join(filter(None, figures))})" if any(figures) else name

    # By the scores

    def by_scores(self, tied: Sequence[int] = ()) -> str:
        """Sentences on what the scores say. `tied` adds columns that tied, but were not kept."""
        name = self._name(self.column)
        if self.reason is Reason.FORCED:
            return f"{name} was asked for first, so it is split on whatever its score."
        if self.reason is Reason.SEARCHED:
            found = f"The split on {name} is part of the best whole tree that the search found."
            return found + self._best_alone()
        if self.reason is Reason.BY_HAND:
            return f"The split on {name} was made by hand.{self._gain_beside_the_best()}"
        if self.reason is Reason.AHEAD:
            lead = self.tree.competitors.lead[self.node]
            why = f"does better together with the splits below it, which adds {lead:.2g}"
            return f"The split on {name} {why} to the tree's skill.{self._gain_beside_the_best()}"
        if self.reason in OVER_THE_BEST:
            how = HOW_CHOSEN.get(self.reason, "is not the one that scored best")
            return f"The split on {name} {how}.{self._gain_beside_the_best()}"
        ranking = self._ranking(tied) if self.columns else "No scores were kept for this split."
        return f"{ranking} {OLDER_SCORES[self.reason]}" if self.reason in OLDER_SCORES else ranking

    def _best_alone(self) -> str:
        """A sentence on how the columns score by one split each, if that was worked out."""
        if not self.columns:
            return ""
        scores = dict(
            zip(self.columns, map(self.tree.target.format_score, self.scores), strict=True)
        )
        best, measure = self.columns[0], self.tree.method.score
        text = f" By one split alone, {self._name(best)} has the highest {measure}, {scores[best]}"
        if self.column != best and self.column in scores:
            text += f", and {self._name(self.column)} has {scores[self.column]}"
        return f"{text}."

    def _gain_beside_the_best(self) -> str:
        """A sentence on the split's own gain, which is first, and on that of the best split."""
        if not self.columns:
            return ""
        write = self.tree.target.format_score
        its = "On the rows that it was made for, its" if self.reason is Reason.BY_HAND else "Its"
        own = f" {its} {as_weighted(self.tree, 'gain')} is {write(self.gains[0])}"
        if len(self.columns) < 2:
            return f"{own}."
        column, cut = self.schema.columns[self.columns[1]], self.thresholds[1]
        place = "" if math.isnan(cut) else f" at {shown_number(column, cut)}"
        best = f"{brief_name(column)}{place}"
        return f"{own}; the split that scored best, on {best}, has {write(self.gains[1])}."

    def _ranking(self, tied: Sequence[int]) -> str:
        """Sentences on the winner's score, and on the columns that beat it, tied or came next."""
        scores = dict(zip(self.columns, self.scores, strict=True))
        eligible = dict(zip(self.columns, self.eligible, strict=True))
        winner, *others = self.columns
        allowed = [each for each in others if eligible[each]]
        behind = [c for c in allowed if scores[c] < scores[winner] - self._tolerance]
        ahead = [c for c in allowed if scores[c] > scores[winner] + WIDEST_TIE * self._tolerance]
        level = sorted({*tied, *allowed}.difference(behind, ahead))
        passed_over = [c for c in others if not eligible[c] and scores[c] > scores[winner]]
        write, measure = self.tree.target.format_score, self.tree.method.score
        name, score = self._name(winner), write(scores[winner])

        def with_scores(columns: list[int]) -> str:
            return format_list([f"{self._name(each)} ({write(scores[each])})" for each in columns])

        best = f"the highest {measure}{' of the eligible columns' if passed_over else ''}"
        if ahead:
            text = f"{name} has a {measure} of {score}, and won over {with_scores(ahead)}."
        elif level:
            names = format_list([self._name(column) for column in (winner, *level)])
            why = " as the first column" if winner < level[0] else ""
            text = f"{names} tie for {best}, {score}; {name} wins{why}."
        elif behind:
            second = max(behind, key=scores.__getitem__)
            next_best = f"{self._name(second)}, {write(scores[second])}"
            text = f"{name} has {best}, {score}; next is {next_best}."
        else:
            text = f"{name} has {best}, {score}."
        if passed_over:
            verb = "is" if len(passed_over) == 1 else "are"
            text += f" {with_scores(passed_over)} scored higher but {verb} not eligible."
        return text


def _condition(column: Column, threshold: float, branch: CompetitorBranch) -> Condition | None:
    """The condition of a competitor's branch, or None if the model has not kept its values."""
    condition = Condition(column, codes=branch.codes, blank=branch.blank, saw_blank=branch.blank)
    if branch.codes:
        return condition
    if math.isnan(threshold) or not column.numeric:
        return None
    low, high = (threshold, None) if branch.is_second else (None, threshold)
    return replace(condition, ranged=True, low=low, high=high)
