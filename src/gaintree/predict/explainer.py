"""One row's way through the tree, in plain sentences."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.tree.answers import answer, answer_text, counts_text
from gaintree.tree.conditions import Condition, branch_conditions, joined
from gaintree.tree.formatting import (
    format_estimate,
    format_list,
    format_member,
    format_ordered,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Kind, Schema, Value
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree

PARTS_TOLD = 5  # of a blended row; the smaller parts are summed up


@dataclass(frozen=True)
class Explanation:
    prediction: Value
    steps: tuple[str, ...]  # a sentence for each test on the way
    conclusion: str  # the answer, with the training rows behind it
    nodes: tuple[int, ...]  # every node that the row, or a part of it, visits

    def __str__(self) -> str:
        return "\n".join((*self.steps, self.conclusion))

    @property
    def line(self) -> str:
        return " ".join((*self.steps, self.conclusion))


class Explainer:
    """Explains many rows. The wording of each node is worked out once, when first reached."""

    def __init__(self, schema: Schema, tree: Tree) -> None:
        self.schema, self.tree = schema, tree
        self._question = cache(partial(_Question, schema, tree))
        self._verdict = cache(partial(_verdict, schema, tree))

    def explain(self, values: Mapping[int, float], given: Mapping[int, Any]) -> Explanation:
        steps, nodes, node = [], [0], 0
        while not self.tree.is_leaf[node]:
            question = self._question(node)
            branch = question.branch(values[question.column])
            steps.append(question.sentence(branch, values[question.column], given))
            if branch == STOP:
                break
            if branch == BLEND:
                return self._blended(steps, nodes, values, given)
            node = question.children[branch]
            nodes.append(node)
        prediction, conclusion = self._verdict(node)
        return Explanation(prediction, tuple(steps), conclusion, tuple(nodes))

    def _blended(
        self,
        steps: list[str],
        nodes: list[int],
        values: Mapping[int, float],
        given: Mapping[int, Any],
    ) -> Explanation:
        schema, tree, top = self.schema, self.tree, nodes.pop()
        ends: dict[int, float] = {}
        blanks: dict[str, None] = {}
        pending = [(top, 1.0)]
        while pending:
            node, share = pending.pop()
            nodes.append(node)
            question = None if tree.is_leaf[node] else self._question(node)
            if not question or (branch := question.branch(values[question.column])) == STOP:
                ends[node] = share
            elif branch == BLEND:
                blanks[question.name] = None
                pending += [(child, share * part) for child, part in reversed(question.parts)]
            else:
                pending.append((question.children[branch], share))
        if further := list(blanks)[1:]:
            steps.append(f"Further down, the blank in {format_list(further)} is shared out too.")
        ranked = sorted(ends, key=lambda end: -ends[end])
        steps += [self._part(top, end, ends[end], values, given) for end in ranked[:PARTS_TOLD]]
        if rest := ranked[PARTS_TOLD:]:
            places = "1 other place" if len(rest) == 1 else f"{len(rest)} other places"
            remainder = format_share(sum(ends[end] for end in rest))
            steps.append(f"The other {remainder} ends in {places}.")
        chances = np.array(list(ends.values())) @ tree.probabilities[list(ends)]
        code = int(tree.decision.choose(chances[None])[0])
        conclusion = (
            f"So {format_value(schema.target.name)} is {format_value(schema.classes[code])}, "
            f"with a probability of {format_share(chances[code])} over all the parts."
        )
        return Explanation(schema.classes[code], tuple(steps), conclusion, tuple(nodes))

    def _part(
        self,
        top: int,
        end: int,
        share: float,
        values: Mapping[int, float],
        given: Mapping[int, Any],
    ) -> str:
        edges, node = [], end
        while node != top:
            question = self._question(parent := int(self.tree.parent[node]))
            edges.append((question.column, question.conditions[node - question.children.start]))
            node = parent
        path: dict[int, Condition] = {}
        for column, condition in reversed(edges):
            path[column] = path[column] & condition if column in path else condition
        counts = counts_text(self.schema, self.tree, int(self.tree.answering_node[end]))
        sentence = f"{format_share(share)} of it ends where {joined(path.values())} ({counts})."
        if self.tree.is_leaf[end]:
            return sentence
        question = self._question(end)
        return f"{sentence} There, {question.sentence(STOP, values[question.column], given)}"


class _Question:
    """A node's split, ready to route a cell and to say how."""

    def __init__(self, schema: Schema, tree: Tree, node: int) -> None:
        split = tree.splits[node]
        assert split
        self.split, self.column, self.children = split, split.column, tree.children(node)
        self.about = schema.columns[split.column]
        self.name, self.numeric = format_value(self.about.name), self.about.numeric
        self.conditions = branch_conditions(schema, split)
        self.routes = {code: i for i, branch in enumerate(self.conditions) for code in branch.codes}
        self.weights = [float(tree.weight[child]) for child in self.children]
        self.parts = [(c, float(tree.shares[c])) for c in self.children if tree.weight[c]]
        self.clause = cache(self._clause)
        self.blank_sentence = cache(self._blank_sentence)

    def branch(self, cell: float) -> int:
        if self.numeric:
            return bisect_left(self.split.cuts, cell) if cell == cell else self.split.blank
        return self.split.blank if cell == BLANK else self.routes.get(int(cell), self.split.unseen)

    def sentence(self, branch: int, cell: float, given: Mapping[int, Any]) -> str:
        if cell != cell if self.numeric else cell == BLANK:
            return self.blank_sentence()
        if self.numeric:
            return f"{self.name} is {format_ordered(self.about, cell)}{self.clause(branch)}."
        value = format_value(self.about.categories[int(cell)] if cell >= 0 else given[self.column])
        if cell in self.routes:
            return f"{self.name} is {value}{self.clause(branch)}."
        seen = "never seen here in training" if cell >= 0 else "never seen in training"
        return f"{self.name} is {value}, which was {seen}, so {self._outcome(branch)}."

    def _clause(self, branch: int) -> str:
        condition, column = self.conditions[branch], self.about
        if not self.weights[branch]:
            return ", which was never seen here in training"
        if condition.any_value:
            return ", which is not blank"
        if self.numeric:
            words = ("after", "no later than") if column.kind is Kind.DATE else ("over", "at most")
            return ", which is " + " and ".join(
                f"{word} {format_ordered(column, bound)}"
                for word, bound in zip(words, (condition.low, condition.high), strict=True)
                if bound is not None
            )
        if len(condition.codes) == 1:
            return ""
        codes = condition.excluded if condition.negated else condition.codes
        listed = format_list([format_member(column.categories[code]) for code in codes])
        if not condition.negated:
            return f", which is one of {listed}"
        return f", which is {'not' if len(codes) == 1 else 'none of'} {listed}"

    def _blank_sentence(self) -> str:
        branch = self.split.blank
        if branch == BLEND:
            return (
                f"{self.name} is blank, so the row is shared among the branches "
                "in proportion to their training rows."
            )
        if branch == STOP or not self.split.saw_blank:
            outcome = self._outcome(branch)
            return f"{self.name} is blank, which was never seen here in training, so {outcome}."
        if self.conditions[branch].only_blank:
            return f"{self.name} is blank, so the row takes the branch for blanks."
        return (
            f"{self.name} is blank, so the row goes where blanks went in training: "
            f"{self.conditions[branch]}."
        )

    def _outcome(self, branch: int) -> str:
        if branch == STOP:
            return "the row stops here"
        size = "larger " if len(self.weights) == 2 else "largest "
        size *= self.weights[branch] == max(self.weights) > min(self.weights)
        return f"the row takes the {size}branch: {self.conditions[branch]}"


def _verdict(schema: Schema, tree: Tree, node: int) -> tuple[Value, str]:
    """The answer at a node, and a sentence that gives it with the rows behind it."""
    source = int(tree.answering_node[node])
    weight, counts = float(tree.weight[source]), tree.stats[source]
    rows = format_rows(weight).replace(" ", " training ")
    place = "here" if source == node else "one step up"
    start = f"So {format_value(schema.target.name)} is {answer_text(schema, tree, node)}"
    if tree.regression:
        spread = format_estimate(float(tree.spread[source]))
        sentence = f"{start}, the mean of the {rows} {place} (spread {spread})."
    elif np.count_nonzero(counts) == 1:
        sentence = f"{start}, as in {'the' if weight == 1 else 'all'} {rows} {place}."
    else:
        sentence = (
            f"{start}, as in {format_weight(counts.max())} of the {rows} {place} "
            f"({counts_text(schema, tree, source)})."
        )
        if np.count_nonzero(counts == counts.max()) > 1:
            sentence += " Classes tie, and the first in sorted order wins."
    return answer(schema, tree, node), sentence
