"""Why a node was split, in words that need no statistics. `reasons.py` gives the scores."""

import math
from collections.abc import Sequence

from gaintree.render.view.lettering import clipped
from gaintree.render.wording import Wording
from gaintree.tree.conditions import Condition
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.formatting import format_share, format_value
from gaintree.tree.schema import Schema

LONGEST_CONDITION = 120  # characters, in a sentence
LEAST_LEAD = 0.001  # of the skill; a smaller one is not worth a figure
CHOSEN_OVER_THE_BEST = {
    Reason.AHEAD: "does better together with the splits below it",
    Reason.STEADIER: "is expected to hold up better on new rows",
    Reason.DECISIVE: "better serves the costs or the recall that were asked for",
}


def why_split(schema: Schema, words: Wording, node: int, branches: Sequence[Condition]) -> str:
    """What a split separates, and how it compares with the next best."""
    sentences = [_separation(words, node, branches), _Contest(schema, words, node).verdict()]
    return " ".join(filter(None, sentences))


def _separation(words: Wording, node: int, branches: Sequence[Condition]) -> str:
    """A sentence on the two branches that differ most."""
    children = words.tree.children(node)
    filled = [child for child in children if words.rows[child]]
    if len(filled) < 2:
        return "All its training rows take one branch." if filled else ""
    if words.tree.ranks:
        known = [child for child in filled if not math.isnan(words.values[child])]
        lowest, *_, highest = sorted(
            known if len(known) > 1 else filled, key=words.values.__getitem__
        )
        pair = highest, lowest
    else:
        largest, *others = sorted(filled, key=lambda child: -words.rows[child])
        answers = words.tree.answers
        pair = largest, next((x for x in others if answers[x] != answers[largest]), others[0])
    one, other = (
        f"{clipped(str(branches[child - children.start]), LONGEST_CONDITION)} "
        f"({words.branch_phrase(child)})"
        for child in pair
    )
    if len(filled) == 2:
        return f"It separates {one} from {other}."
    return f"Its {len(filled):,} branches run from {one} to {other}."


class _Contest:
    """The split that was made at a node, beside the others that were scored there."""

    def __init__(self, schema: Schema, words: Wording, node: int) -> None:
        self.schema, self.words, self.node = schema, words, node
        tree, competitors = words.tree, words.tree.competitors
        self.reason = Reason(tree.reasons[node])
        self.column = int(tree.splits.column[node])
        self.columns = competitors.column[node][competitors.column[node] >= 0].tolist()
        self.gains, self.eligible = (
            competitors.gain[node].tolist(),
            competitors.eligible[node].tolist(),
        )
        self.others = [at for at, each in enumerate(self.columns) if each != self.column]
        self.tolerance = TIE * words.score_unit(node)

    def verdict(self) -> str:
        if self.reason is Reason.FORCED:
            return f"{self._name(self.column)} is used because split_first names it."
        if self.reason is Reason.SEARCHED:
            return self._searched()
        if self.reason is Reason.BY_HAND:
            return f"This split was made by hand. {self._beside_the_best()}".rstrip()
        if not self.columns:
            return ""
        if self.reason not in CHOSEN_OVER_THE_BEST or len(self.columns) < 2:
            return self._against_other_columns()
        cause = CHOSEN_OVER_THE_BEST[self.reason]
        lead = self.words.tree.competitors.lead.item(self.node)
        if lead >= LEAST_LEAD:
            cause += (
                f", where the tree then explains {format_share(lead)} more of {self.words.name}"
            )
        if self.columns[1] != self.column:
            return f"By itself, {self._competitor(1)} scores better here, but this split {cause}."
        own = f"{self._competitor(1)} fits these rows better, but this one {cause}."
        return f"{self._against_other_columns()} {own[0].upper()}{own[1:]}"

    def _against_other_columns(self) -> str:
        kept = self.reason is Reason.KEPT
        no = "On the rows that it was first chosen on, no" if kept else "No"
        if not self.others:
            return f"{no} other column offered a split here."
        strongest, second = max(self.others, key=self.gains.__getitem__), self.others[0]
        if self.gains[strongest] > self.gains[0] + self.tolerance:
            return self._passed_over(strongest)
        opening = f"{no} other column tells more about {self.words.name} here."
        return f"{opening} The runner-up is {self._competitor(second)}, {self._compared(second)}."

    def _searched(self) -> str:
        text = "It was chosen with the splits below it, as together they make the fewest errors."
        if self.columns and self.columns[0] != self.column:
            text += f" By one split alone, {self._competitor(0)} would tell the most."
        return text

    def _beside_the_best(self) -> str:
        if len(self.columns) < 2:
            return ""
        return f"The algorithm would choose {self._competitor(1)}, {self._compared(1)}."

    def _passed_over(self, place: int) -> str:
        """For a competitor that lowers the impurity more, and yet lost."""
        if self.reason in CHOSEN_OVER_THE_BEST:
            return f"By itself, {self._competitor(place)} would tell more about {self.words.name}."
        if not self.eligible[place]:
            cause = "the algorithm's rule does not allow that split"
        elif "ratio" in self.words.tree.method.score:
            cause = "the algorithm favours splits with fewer or less even branches"
        else:
            cause = "it had more ways to do well by chance, and is marked down for that"
        competitor = self._competitor(place)
        return f"{competitor} tells more about {self.words.name} in these rows, but {cause}."

    def _compared(self, place: int) -> str:
        own, gain = self.gains[0], self.gains[place]
        if abs(gain - own) <= self.tolerance:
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
        """A competitor's column, with the figures of its branches if the model kept them."""
        name = self._name(self.columns[place])
        if place and self.columns[place] == self.column:
            name = f"another split on {name}"
        least, greatest = self.words.tree.competitors.second_means[self.node].tolist()
        is_known = self.others[:1] == [place] and not math.isnan(least)
        figures = self.words.contrast(least, greatest) if is_known else ""
        return f"{name} ({figures})" if figures else name

    def _name(self, column: int) -> str:
        return format_value(self.schema.columns[column].name)
