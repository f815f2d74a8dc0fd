"""Each split of a tree: where it sends a row, and why it was chosen."""

import math
from functools import cache

import numpy as np

from gaintree.render.view.labels import in_full, in_words
from gaintree.render.view.reasons import SplitReason
from gaintree.render.view.records import CandidateView, SplitView, Term, Why
from gaintree.render.view.strength import split_strengths
from gaintree.render.wording import Wording
from gaintree.render.wording.evidence import evidence_sentence
from gaintree.render.wording.sentences import is_plain
from gaintree.tree.conditions import Condition, up_to
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count
from gaintree.tree.schema import Schema
from gaintree.tree.shown import shown_name
from gaintree.tree.split import BLEND, STOP

SPLITS_IN_FULL = 1000  # those of the most rows list every competitor that was kept, with a sentence
FEW_COMPETITORS = 3  # and the rest this many
BLANKS_NOT_KEPT = "The model does not keep where the other candidates send blanks."
SCORE_MEANINGS = {
    "charged gain": " Its charged gain is what is left after an allowance for chance.",
    "gain ratio": " Its gain ratio sets that against how finely it divides the rows.",
}


class SplitViewer:
    """Makes the `SplitView` of each split of a tree."""

    def __init__(self, schema: Schema, words: Wording, with_prose: bool = True) -> None:
        self.schema, self.tree, self.words = schema, words.tree, words
        self._with_prose = with_prose
        tree = self.tree
        largest_first = np.argsort(-tree.counts.rows.total * ~tree.is_leaf, kind="stable")
        self.in_full = set(largest_first[:SPLITS_IN_FULL].tolist())
        self.ranks = np.argsort(np.lexsort([-tree.counts.rows.total, -split_strengths(tree)]))
        self._meaning = f"A split's gain is how far it lowers the {tree.method.impurity}."
        self._meaning += SCORE_MEANINGS.get(tree.method.score, "")
        self._with_blanks = {
            index
            for index, column in enumerate(schema.columns)
            if column.numeric and column.profile and column.profile.blank_share
        }
        self._p_values: list[float] = tree.p_values(schema.columns).tolist()
        self._name = cache(self._competitor_name)

    def split(self, node: int, branches: list[Condition], stop_term: Term | None) -> SplitView:
        """The view of a node's split. `branches` has the condition on each branch."""
        split = self.tree.splits[node]
        assert split
        routes = [(code, branch) for branch, group in enumerate(split.groups) for code in group]
        return SplitView(
            column=split.column,
            n_branches=split.n_branches,
            rank=self.ranks.item(node),
            cuts=[repr(float(cut)).replace("inf", "Infinity") for cut in split.cuts],
            routes=sorted(routes),
            blank=split.blank,
            unseen=split.unseen,
            why=self.why(node, branches) if self._with_prose else None,
            stop_term=stop_term,
        )

    def _routing(self, node: int, branches: list[Condition]) -> str:
        split = self.tree.splits[node]
        assert split
        text = f"A blank {_destination(split.blank, branches)}."
        if not self.schema.columns[split.column].numeric:
            text += f" Any other value {_destination(split.unseen, branches)}."
        return text

    def why(self, node: int, branches: list[Condition]) -> Why:
        """Why a node has its split, whose branches have these conditions."""
        routing = self._routing(node, branches)
        method, why = self.tree.method, SplitReason(self.schema, self.words, node)
        text = why.in_plain_words(branches)
        if not (is_plain(self.tree) or math.isnan(self._p_values[node])):
            text = f"{text} {evidence_sentence(self._p_values[node])}".lstrip()
        n_listed = None if node in self.in_full else FEW_COMPETITORS
        columns = why.columns[:n_listed]
        if not columns:
            return Why(text, "", [], [], "", routing)

        # A search for the fewest errors has no score of one split, so the editor gives gains.
        is_gain = why.reason is Reason.BY_HAND and method.criterion is Criterion.ERRORS
        with_gain = why.gains[:n_listed] != why.scores[:n_listed]
        headings = [
            "column alone" if why.reason is Reason.SEARCHED else "candidate",
            *["gain"] * with_gain,
            "gain" if is_gain else method.score,
        ]
        arithmetic, note = "", ""
        if n_left := len(self.schema.columns) - len(set(columns)):
            others = format_count(n_left, "other column is", "other columns are")
            note = f"{others} left out, with a lower score or no split to offer here."
        if node in self.in_full:
            arithmetic = why.by_scores() if is_gain else f"{why.by_scores()} {self._meaning}"
            if not self._with_blanks.isdisjoint(columns[1:]):
                note = f"{note} {BLANKS_NOT_KEPT}".lstrip()
        candidates = self._candidates(why, len(columns), with_gain, branches)
        return Why(text, arithmetic, headings, candidates, note, routing)

    def _candidates(
        self, why: SplitReason, n_listed: int, with_gain: bool, branches: list[Condition]
    ) -> list[CandidateView]:
        """A row of the table for each of a node's first `n_listed` competitors."""
        best, rows = max(why.scores[:n_listed]), []
        for place in range(n_listed):
            score, threshold = why.scores[place], why.thresholds[place]
            name = self._name(why.columns[place], None if math.isnan(threshold) else threshold)
            tag = "" if why.eligible[place] else "not eligible"
            if not place and why.reason is not Reason.SEARCHED:  # it is the node's own split
                tag = "by hand" if why.reason is Reason.BY_HAND else "chosen"
                if branches[0].ranged and len(branches) == 2:
                    name = in_full(branches[0])
            figures = [why.gains[place], score] if with_gain else [score]
            bar = round(max(score / best, 0), 3) if best > 0 else 0
            rows.append(
                CandidateView(name, tag, [*map(self.tree.target.format_score, figures)], bar)
            )
        return rows

    def _competitor_name(self, index: int, threshold: float | None) -> str:
        column = self.schema.columns[index]
        return shown_name(column) if threshold is None else up_to(column, threshold)


def _destination(branch: int, branches: list[Condition]) -> str:
    """The end of a sentence on where a blank or an unseen value goes."""
    if branch == STOP:
        return "stops here, and gets this node's answer"
    if branch == BLEND:
        return "is shared among the branches"
    return f"takes the branch where {in_words(branches[branch])}"
