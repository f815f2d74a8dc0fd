"""The SQL for a row that blanks share out among several leaves.

A class's probability at a node is the sum over its children of the part of the row that the child
gets times the probability there. Each node is written once for each class that is found below it.
"""

from collections.abc import Sequence

import numpy as np

from gaintree.render.exports.blending import class_scores, tie_tolerance
from gaintree.render.exports.cases import Case, Then, node_cases
from gaintree.render.exports.sql_writer import SqlWriter
from gaintree.support.arrays import Floats
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

TERMS_IN_A_ROW = 20  # engines nest `a + b + c` a level for each term, so long sums are bracketed
CLASSES_REPEATED = 3  # up to this many, repeating the sums costs less than naming them
MAX_CHARACTERS = 50_000_000
SMALLER = "Learn a smaller tree with `max_depth`, use another algorithm, or export to Python."


def blended_answer(schema: Schema, tree: Tree, writer: SqlWriter) -> str:
    """An expression for the class of a blended row."""
    dialect, sums = writer.dialect, _ScoreWriter(schema, tree, writer)
    scores, labels, size = [], [], 0
    for code, by_node in class_scores(tree):
        scores.append(sums.total(by_node))
        labels.append(writer.literal(schema.classes[code]))
        size += len(scores[-1]) * (1 if dialect.let else len(scores))
        if size > MAX_CHARACTERS:
            raise writer.refusal("take a query as long as blending blanks needs here", SMALLER)
    if dialect.let is None or len(scores) <= CLASSES_REPEATED:
        return _choice(scores, labels, tie_tolerance(tree), writer)
    places = range(1, len(scores) + 1)
    return dialect.let.format(
        choice=_choice(
            [dialect.score.format(i) for i in places], labels, tie_tolerance(tree), writer
        ),
        scores=",\n".join(scores),
        named=",\n".join(f"{text} AS p{i}" for i, text in zip(places, scores, strict=True)),
    )


def blended_probability(schema: Schema, tree: Tree, writer: SqlWriter, code: int) -> str:
    """An expression for a blended row's probability of one class."""
    return _ScoreWriter(schema, tree, writer).total(tree.probabilities.of_class(code))


def _choice(scores: Sequence[str], labels: Sequence[str], near: float, writer: SqlWriter) -> str:
    """The first class that is `near` the largest, which is the first so near to all later ones."""
    if len(labels) == 1:
        return labels[0]
    cases = [
        f"WHEN {scores[i]} + {near:.3e}\n  >= {_greatest(scores[i + 1 :], writer)}\n  THEN {label}"
        for i, label in enumerate(labels[:-1])
    ]
    return "\n".join(["CASE", *cases, f"ELSE {labels[-1]} END"])


def _greatest(scores: Sequence[str], writer: SqlWriter) -> str:
    while len(scores) > 1:
        scores = [writer.dialect.greatest(run) if len(run) > 1 else run[0] for run in _runs(scores)]
    return scores[0]


def _sum(parts: Sequence[str]) -> str:
    while len(parts) > 1:
        parts = ["(" + "\n+ ".join(run) + ")" for run in _runs(parts)]
    return parts[0]


def _runs(items: Sequence[str]) -> list[Sequence[str]]:
    return [items[i : i + TERMS_IN_A_ROW] for i in range(0, len(items), TERMS_IN_A_ROW)]


class _ScoreWriter:
    """Writes sums over the parts of a blended row."""

    def __init__(self, schema: Schema, tree: Tree, writer: SqlWriter) -> None:
        if tree.depth > (most := writer.dialect.max_blended_depth):
            what = f"blend blanks through more than {most} levels, and this tree has {tree.depth}"
            raise writer.refusal(what, SMALLER)
        self.tree, self.writer = tree, writer
        self.cases = {
            node: [(case, writer.holds(case.condition)) for case in node_cases(schema, tree, node)]
            for node in np.flatnonzero(~tree.is_leaf).tolist()
        }

    def total(self, by_node: Floats | float) -> str:
        """The sum over the nodes where a row's parts end, of that part times the node's value."""
        if isinstance(by_node, float):
            return self.writer.literal(by_node)
        found = self.tree.sum_upward(np.abs(by_node)) > 0
        below = {0: self.writer.literal(0.0)}
        for node in np.flatnonzero(found & ~self.tree.is_leaf)[::-1].tolist():
            cases = self.cases[node]
            blank = [test for case, test in cases if case.then is Then.BLEND]
            parts = [
                f"{below.pop(case.node)} * "
                + self._lookup([(test, 1.0), *((b, self.tree.shares[case.node]) for b in blank)])
                for case, test in cases
                if case.then is Then.ASK and found[case.node]
            ]
            parts.sort(key=len, reverse=True)
            parts.append(self._lookup([(t, self._ending(case, by_node)) for case, t in cases]))
            first, *rest = [part for part in parts if part] or ["0"]
            # The longest goes first and alone: only that position costs a parser almost nothing.
            below[node] = _sum([first, _sum(rest)]) if rest else first
        return below[0]

    def _ending(self, case: Case, by_node: Floats) -> float:
        """What a case adds to a class without asking anything further."""
        tree = self.tree
        if case.then is Then.BLEND:
            leaves = [child for child in tree.children(case.node) if tree.is_leaf[child]]
            return float(tree.shares[leaves] @ by_node[leaves])
        return float(by_node[case.node]) if case.then is Then.ANSWER else 0.0

    def _lookup(self, values: Sequence[tuple[str, float]]) -> str:
        """The value whose test holds, or else 0. Empty if that is always 0."""
        cases = " ".join(
            f"WHEN {test} THEN {self.writer.literal(float(value))}"
            for test, value in values
            if value
        )
        return cases and f"CASE {cases} ELSE 0 END"
