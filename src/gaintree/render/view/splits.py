"""Each split of a tree: where it sends a row, and why it was chosen."""

import math
from functools import cache

import numpy as np

from gaintree.render.view.cards import Cards
from gaintree.render.view.labels import in_full
from gaintree.render.view.reasons import why_chosen
from gaintree.render.view.records import CandidateView, SplitView, Term, Why
from gaintree.render.view.strength import split_strengths
from gaintree.render.view.why import why_split
from gaintree.tree.conditions import Condition
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count, format_ordered, format_value
from gaintree.tree.split import BLEND, STOP

SPLITS_IN_FULL = 1000  # those of the most rows list every competitor that was kept, with a sentence
FEW_COMPETITORS = 3  # and the rest this many
BLANKS_NOT_KEPT = "To see where the other candidates send blanks, run gaintree gains."
SCORE_MEANINGS = {
    "charged gain": " Its charged gain is what is left after an allowance for chance.",
    "gain ratio": " Its gain ratio sets that against how finely it divides the rows.",
}


class SplitViewer:
    def __init__(self, cards: Cards) -> None:
        self.schema, self.tree, self.words = cards.schema, cards.tree, cards.words
        tree = self.tree
        largest_first = np.argsort(-tree.counts.rows.total * ~tree.is_leaf, kind="stable")
        self.listed = tree.competitors.column >= 0
        self.listed[largest_first[SPLITS_IN_FULL:], FEW_COMPETITORS:] = False
        self.in_full = set(largest_first[:SPLITS_IN_FULL].tolist())
        self.ranks = np.argsort(np.lexsort([-tree.counts.rows.total, -split_strengths(tree)]))
        self._meaning = f"A split's gain is how far it lowers the {tree.method.impurity}."
        self._meaning += SCORE_MEANINGS.get(tree.method.score, "")
        self._with_blanks = {
            index
            for index, column in enumerate(self.schema.columns)
            if column.numeric and column.profile and column.profile.blank_share
        }
        self._name = cache(self._competitor_name)

    def split(self, node: int, branches: list[Condition], stop_term: Term | None) -> SplitView:
        """`branches` has the condition on each branch."""
        split = self.tree.splits[node]
        assert split
        routes = [(code, branch) for branch, group in enumerate(split.groups) for code in group]
        note = f"A blank {_fate(split.blank, branches)}."
        if not self.schema.columns[split.column].numeric:
            note += f" Any other value {_fate(split.unseen, branches)}."
        return SplitView(
            column=split.column,
            n_branches=split.n_branches,
            rank=self.ranks.item(node),
            cuts=[repr(float(cut)).replace("inf", "Infinity") for cut in split.cuts],
            routes=sorted(routes),
            blank=split.blank,
            unseen=split.unseen,
            note=note,
            why=self._why(node, branches),
            stop_term=stop_term,
        )

    def _why(self, node: int, branches: list[Condition]) -> Why:
        tree, competitors = self.tree, self.tree.competitors
        text = why_split(self.schema, self.words, node, branches)
        listed = self.listed[node]
        columns, thresholds = (
            competitors.column[node, listed].tolist(),
            competitors.threshold[node].tolist(),
        )
        gains, scores = (
            competitors.gain[node, listed].tolist(),
            competitors.score[node, listed].tolist(),
        )
        if not columns:
            return Why(text, "", [], [], "")
        reason, best = tree.reasons[node], max(scores)
        searched, with_gain = reason == Reason.SEARCHED, gains != scores
        candidates = []
        for place, column in enumerate(columns):
            tag = "" if competitors.eligible[node, place] else "not eligible"
            if not place and not searched:
                tag = "by hand" if reason == Reason.BY_HAND else "chosen"
            figures = [gains[place], scores[place]] if with_gain else [scores[place]]
            name = self._name(column, None if math.isnan(thresholds[place]) else thresholds[place])
            if not place and not searched and branches[0].ranged:
                name = in_full(branches[0]) if len(branches) == 2 else name
            bar = round(max(scores[place] / best, 0), 3) if best > 0 else 0
            candidates.append(
                CandidateView(name, tag, [*map(tree.target.format_score, figures)], bar)
            )
        first_heading = "column alone" if searched else "candidate"
        # A search for the fewest errors has no score of one split, so the editor gives gains.
        is_gain = reason == Reason.BY_HAND and tree.method.criterion is Criterion.ERRORS
        headings = [first_heading, *["gain"] * with_gain, "gain" if is_gain else tree.method.score]
        note = ""
        if n_left := len(self.schema.columns) - len(set(columns)):
            others = format_count(n_left, "other column is", "other columns are")
            note = f"{others} left out, with a lower score or no split to offer here."
        if node in self.in_full and not self._with_blanks.isdisjoint(columns[1:]):
            note = f"{note} {BLANKS_NOT_KEPT}".lstrip()
        arithmetic = ""
        if node in self.in_full:
            arithmetic = why_chosen(self.schema, tree, node) + (
                "" if is_gain else f" {self._meaning}"
            )
        return Why(text, arithmetic, headings, candidates, note)

    def _competitor_name(self, index: int, threshold: float | None) -> str:
        column = self.schema.columns[index]
        name = format_value(column.name)
        return name if threshold is None else f"{name} <= {format_ordered(column, threshold)}"


def _fate(branch: int, branches: list[Condition]) -> str:
    if branch == STOP:
        return "stops here, and gets this node's answer"
    return (
        "is shared among the branches"
        if branch == BLEND
        else f"goes with {in_full(branches[branch])}"
    )
