"""The words for a route that a router has found. Nothing here chooses a branch."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.render.explanations.shown_cells import NAMED, ShownCell, derived_cells, lead
from gaintree.render.wording import wording_of
from gaintree.render.wording.conditions import clause, range_words, sentence_of
from gaintree.render.wording.sentences import as_weighted, decision_text, is_plain
from gaintree.tree.column import Value
from gaintree.tree.conditions import Condition, node_conditions
from gaintree.tree.formatting import (
    format_count,
    format_list,
    format_share,
)
from gaintree.tree.schema import Schema
from gaintree.tree.shown import shown_category, shown_member, shown_name
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree

PARTS_LISTED = 5  # of a blended row; the smaller parts are summed up
PATHS_KEPT = 1024
NEVER = "which was never seen here in training"


class Conclusion(NamedTuple):
    prediction: Value
    steps: tuple[str, ...]  # how a blended row was shared out
    text: str


class Narrator:
    """Words rows' ways through one tree. Each node is worded once, when a row first gets there."""

    def __init__(self, schema: Schema, tree: Tree) -> None:
        self.schema, self.tree = schema, tree
        self.words = wording_of(tree)
        self.parents: list[int] = tree.parent.tolist()
        self.columns: list[int] = tree.splits.column.tolist()
        self.derived = derived_cells(schema.columns, tree)
        self.path = lru_cache(PATHS_KEPT)(self._path)
        self.clause = cache(self._clause)
        self.conclusion = cache(self._conclusion)
        self._conditions = cache(lambda node: node_conditions(schema, tree, node))
        # A branch may have thousands of categories, and each has a clause.
        self._codes = cache(lambda node, branch: frozenset(self._conditions(node)[branch].codes))
        self._why = cache(lambda node, branch: _membership(self._conditions(node)[branch]))
        self._shared_out = lru_cache(PATHS_KEPT)(self._blend_conclusion)
        self._blending = set(np.flatnonzero(tree.splits.blank == BLEND).tolist())
        self._place = cache(self._place_below)

    def _path(self, end: int) -> tuple[int, ...]:
        """The nodes from the root to this one."""
        nodes = [end]
        while nodes[-1]:
            nodes.append(self.parents[nodes[-1]])
        return tuple(reversed(nodes))

    def sentence(self, node: int, reached: int, cells: Mapping[int, ShownCell]) -> str:
        cell = cells[self.columns[node]]
        return cell.opening + self.clause(node, reached, cell.code)

    def _clause(self, node: int, reached: int, code: int) -> str:
        """The words after a cell. `reached` is a child, or the node if the row took no branch."""
        branch = STOP if reached == node else reached - int(self.tree.first_child[node])
        if code == BLANK:
            return f"{self._blank_clause(node, branch)}."
        condition = self._conditions(node)[branch]
        if branch == STOP or not (condition.ranged or code in self._codes(node, branch)):
            seen = NEVER if code >= 0 else "which was never seen in training"
            if code >= 0 and self.tree.splits.saw_other[node]:
                seen = "which few or no training rows here had"
            return f", {seen}, so {self._outcome(node, branch)}."
        is_named = code == NAMED and (condition.bit is not None or condition.number_label)
        why = "" if is_named else self._why(node, branch)
        if not self.tree.counts.rows.total[reached]:
            return f"{why}, like no training row here." if why else f", {NEVER}."
        return f"{why}."

    def _blank_clause(self, node: int, branch: int) -> str:
        if self.tree.splits.blank[node] == BLEND:
            by = "weight in training" if self.tree.counts.is_weighted else "training rows"
            return f", so the row is shared among the branches in proportion to their {by}"
        if branch == STOP or not self.tree.splits.saw_blank[node]:
            return f", {NEVER}, so {self._outcome(node, branch)}"
        if (condition := self._conditions(node)[branch]).only_blank:
            return ", so the row takes the branch for blanks"
        return f", so the row takes the branch where {clause(condition)}, as blanks did in training"

    def _outcome(self, node: int, branch: int) -> str:
        if branch == STOP:
            return "the row stops here"
        children = self.tree.children(node)
        rows = self.tree.counts.rows.total[children.start : children.stop]
        size = ""
        if rows[branch] == rows.max() > rows.min():
            size = "larger " if len(rows) == 2 else "largest "
        where = f"where {clause(self._conditions(node)[branch])}"
        return f"the row takes the {size}branch{', ' if size else ' '}{where}"

    def blended(
        self, start: int, parts: Sequence[tuple[int, float]], cells: Mapping[int, ShownCell]
    ) -> Conclusion:
        """The conclusion for a row that `start` shares out. A part is a node and a share."""
        tree = self.tree
        blanks = {
            self.columns[node]: None
            for node in self.visited(start, [end for end, _ in parts])
            if node in self._blending and cells[self.columns[node]].code == BLANK
        }
        stops = [(end, self.sentence(end, end, cells)) for end, _ in parts if not tree.is_leaf[end]]
        return self._shared_out(start, tuple(parts), tuple(blanks), tuple(stops))

    def _blend_conclusion(
        self,
        start: int,
        parts: Sequence[tuple[int, float]],
        blanks: Sequence[int],
        stops: Sequence[tuple[int, str]],
    ) -> Conclusion:
        """The sentences on where the parts of a row end, and on the answer that they blend to.

        Args:
            blanks: The columns whose blanks shared the row out, from the first.
            stops: Each split at which a part stops, with the sentence on why.
        """
        schema, tree = self.schema, self.tree
        steps = []
        if further := [shown_name(schema.columns[at]) for at in blanks[1:]]:
            steps.append(f"Further down, the blank in {format_list(further)} is shared out too.")
        ranked = sorted(parts, key=lambda part: (-round(part[1], 12), tree.numbers[part[0]]))
        for end, share in ranked[:PARTS_LISTED]:
            stop = "" if tree.is_leaf[end] else f" There, {dict(stops)[end]}"
            steps.append(f"{format_share(share)} of it ends {self._place(start, end)}.{stop}")
        if rest := ranked[PARTS_LISTED:]:
            places = format_count(len(rest), "other place")
            remainder = format_share(sum(share for _, share in rest))
            steps.append(f"The other {remainder} ends in {places}.")
        ends, shares = map(np.array, zip(*ranked, strict=True))
        chances = tree.probabilities.mixed(np.zeros(len(ends), np.intp), ends, shares)
        code = int(tree.decision.choose(chances)[0])
        conclusion = (
            f"So {lead(schema.target)}{shown_category(schema.target, code)}, with a "
            f"{as_weighted(tree, 'probability')} of {format_share(chances[0, code])} "
            f"over all the parts. {decision_text(tree)}"
        )
        return Conclusion(schema.classes[code], tuple(steps), conclusion.rstrip())

    def visited(self, start: int, ends: Sequence[int]) -> list[int]:
        """The nodes from `start` down to each of the ends, in the order in which they print."""
        found = {start}
        for node in ends:
            while node not in found:
                found.add(node)
                node = self.parents[node]
        return sorted(found, key=self.tree.numbers.item)

    def _place_below(self, start: int, end: int) -> str:
        """Where a part of a row ends, by the conditions below the node that shared it out."""
        tree, nodes = self.tree, self.path(end)
        merged: dict[int, Condition] = {}
        for child in nodes[nodes.index(start) + 1 :]:
            parent = self.parents[child]
            column = self.columns[parent]
            condition = self._conditions(parent)[child - tree.first_child[parent]]
            merged[column] = merged[column] & condition if column in merged else condition
        at = "" if is_plain(tree) else f"at node {tree.numbers[end]}, "
        evidence = self.words.evidence(end)
        return f"{at}where {sentence_of(merged.values())} ({evidence})"

    def _conclusion(self, node: int) -> Conclusion:
        """The answer at a node, and a sentence that gives it with the rows behind it."""
        tree = self.tree
        source = int(tree.answering_node[node])
        if not is_plain(tree):
            place = f"at node {tree.numbers[source]}"
            if source != node:
                place += f", as node {tree.numbers[node]} has none"
        elif source == node:
            place = "here"
        else:
            place = "one step up" if source == self.parents[node] else "further up"
        rows = format_count(float(tree.counts.rows.total[source]), "training row")
        return Conclusion(tree.label(node), (), self.words.conclusion(node, f"{rows} {place}"))


def _membership(condition: Condition) -> str:
    """Why a cell that is not blank meets a condition. Empty if it is the only value that does."""
    column = condition.column
    if condition.any_value:
        return ", which is not blank"
    if words := range_words(condition):
        return f", which is {words}"
    if len(condition.codes) == 1:
        return ""
    codes = condition.named
    listed = format_list([shown_member(column, code) for code in codes])
    if not condition.negated:
        return f", which is one of {listed}"
    return f", which is {'not' if len(codes) == 1 else 'none of'} {listed}"
