"""Finds the first node at which a student's tree departs from the algorithm, and says why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaintree.editing.imported.answers import answer_text, deciding_tally, wrong_leaves
from gaintree.editing.imported.scoring import ScoredNode, scored_nodes
from gaintree.editing.tables import EditorTables
from gaintree.predict.router import RoutedRows
from gaintree.render.wording.sentences import as_weighted
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.table.table import Table
from gaintree.tree.conditions import branch_conditions, path_text
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count
from gaintree.tree.shown import brief_name
from gaintree.tree.split import LEAF, Split
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit

FIRST_NODES = 256  # that are scored at once; each further round takes twice as many
SAME_ROWS = 1e-11  # how near the marks of two nodes' rows must be


@dataclass(frozen=True, repr=False)
class Departure:
    """Where a dict first departs from the algorithm. It is false if nowhere, and prints why.

    Attributes:
        node: The node's number, as the tree first printed, or None.
        gain: That of the dict's split there, or None at a leaf.
        best_gain: That of the algorithm's split there, or None if it makes none.
    """

    text: str
    node: int | None = None
    gain: float | None = None
    best_gain: float | None = None

    def __bool__(self) -> bool:
        return self.node is not None

    def __repr__(self) -> str:
        return self.text


def first_departure(tables: EditorTables, tree: Tree, given: Sequence[Any]) -> Departure:
    """Checks each node in the order of the numbers. `given` has the dict's own answers."""
    algorithm = tables.task.algorithm
    if not algorithm.best_first:
        return Departure(
            f"The dict was not checked node by node, since {algorithm.name} weighs whole trees. "
            "For that, choose id3, c4.5 or cart as the `algorithm`."
        )
    checker = _Checker(tables, tree)
    wrong = wrong_leaves(tree, given)
    last = tree.numbers[wrong[0]] if wrong else len(tree)
    nodes = np.flatnonzero(checker.in_doubt & (tree.numbers <= last))
    nodes, size = nodes[np.argsort(tree.numbers[nodes])], FIRST_NODES
    while len(nodes):
        scored = scored_nodes(tree, tables.source, tables.recipe, nodes[:size])
        for node in sorted(scored, key=lambda each: tree.numbers[each.index]):
            if departure := checker.departure_at(node):
                return departure
        nodes, size = nodes[size:], 2 * size
    if wrong:
        return checker.wrong_answer(wrong[0], given[wrong[0]])
    return Departure(f"The dict does not depart from {algorithm.name}: {checker.agreement}.")


class _Checker:
    """Compares a tree's nodes with what the algorithm does with the same rows."""

    def __init__(self, tables: EditorTables, tree: Tree) -> None:
        self.schema, self.tree, self.job = tables.schema, tree, tables.task.job
        self.name, self.measure = tables.task.algorithm.name, tables.recipe.method.score
        job, stats = self.job, tree.counts.weighted
        self.is_too_deep = tree.depths >= (np.inf if job.max_depth is None else job.max_depth)
        self.prunes = bool(job.prune or job.validation or job.max_leaves)
        could_split = stats.mixed & ~self.is_too_deep
        self.in_doubt: Flags = (stats.total > 0) & (could_split | ~tree.is_leaf)
        self.forced = np.full(len(tree), LEAF)  # the column that `split_first` gives each node
        if self.prunes or job.split_first:
            # One node's scores cannot say what these do, so the algorithm's own tree must.
            learned = tables.task.learned().tree
            twins, is_alike = _compared(tree, learned, tables.source.table)
            is_split = (twins >= 0) & ~learned.is_leaf[twins]
            is_forced = is_split & (learned.reasons[twins] == Reason.FORCED)
            self.forced = np.where(is_forced, learned.splits.column[twins], LEAF)
            self.in_doubt &= ~is_alike & (~tree.is_leaf | is_split | (not self.prunes))

    @property
    def agreement(self) -> str:
        if self.prunes or self.job.split_first:
            return f"each split is one that {self.name} grows or ends with, or ties with that"
        return f"each node is as {self.name} would make it, or ties with that"

    def departure_at(self, node: ScoredNode) -> Departure | None:
        if (column := self.forced[node.index]) != LEAF:  # then no other column competes
            left = [each for each in node.candidates if each.split.column == column]
            node = replace(node, candidates=[replace(each, eligible=True) for each in left])
        best, name = node.best, self.name
        if node.own is None:
            if best is None or best.gain <= node.tolerance:
                return None
            why = f"It stops there, and {name} goes on: its best split is {self._scored(best)}."
            return self._at(node.index, why, None, best.gain)
        own = f"It splits {self._on(node.own, node)}, with {self._gain(node.gain)}"
        if reason := self._why_it_stops(node):
            return self._at(node.index, f"{own}, and {name} stops, as {reason}.", node.gain)
        if node.is_best:
            return None
        assert best
        same = node.on_own_column
        if same and node.is_best_on_its_column and self.measure != "gain":
            own = f"It splits {self._scored(same, node.own)}"
        why = f"{own}, and {name} splits {self._scored(best, node=node)}.{self._despite(node)}"
        return self._at(node.index, why, node.gain, best.gain)

    def wrong_answer(self, leaf: int, given: Any) -> Departure:
        tree, own = self.tree, self.tree.answers[leaf]
        why = f"It answers {answer_text(tree, given)}, and {self.name} {answer_text(tree, own)}"
        return self._at(leaf, f"{why}{deciding_tally(tree, leaf, given)}.")

    def _why_it_stops(self, node: ScoredNode) -> str:
        if not self.tree.counts.weighted.mixed[node.index]:
            return "its rows all have the same answer"
        if self.is_too_deep[node.index]:
            return "`max_depth` allows no more"
        return "" if node.best else "its rules allow no split of those rows"

    def _despite(self, node: ScoredNode) -> str:
        """A sentence on why a split that has no less gain is not the one made, if it has."""
        same, best = node.on_own_column, node.best
        assert best
        if self.forced[node.index] != LEAF and same is None:
            return " That column is named in `split_first`."
        if not node.is_best_on_its_column:
            if node.gain < best.gain - node.tolerance:
                return ""
            if same is None or node.gain > same.gain:
                return f" The dict's split is not among those that {self.name} tries."
            return f" It is not the split of that column that {self.name} puts forward."
        if same and not same.eligible and same.score >= best.score:
            return " A column must have at least the average gain, after any correction, to win."
        return f" The highest {self.measure} wins." if node.gain >= best.gain else ""

    def _at(
        self, index: int, why: str, gain: float | None = None, best: float | None = None
    ) -> Departure:
        number, rows = int(self.tree.numbers[index]), path_text(self.schema, self.tree, index)
        opening = (
            f"The dict first departs from {self.name} at node {number} ({rows or 'all rows'})."
        )
        return Departure(f"{opening} {why}", number, gain, best)

    def _scored(
        self, found: CandidateSplit, shown: Split | None = None, node: ScoredNode | None = None
    ) -> str:
        """A split, with its gain and any other score that ranks it."""
        text = f"{self._on(shown or found.split, node)}, with {self._gain(found.gain)}"
        if self.measure == "gain":
            return text
        return f"{text} and a {self.measure} of {self.tree.target.format_score(found.score)}"

    def _on(self, split: Split, node: ScoredNode | None) -> str:
        """A split's column, and its branches unless it has one for each of some categories."""
        text = f"on {brief_name(self.schema.columns[split.column])}"
        is_same_column = (
            node and node.own and node.best and node.best.split.column == node.own.column
        )
        if split.groups and max(map(len, split.groups)) == 1 and not is_same_column:
            return text
        labels = [each.label for each in branch_conditions(self.schema, split)]
        if len(labels) > 4:
            return f"{text} into {format_count(len(labels), 'branch', 'branches')}"
        return f"{text} ({' | '.join(labels)})"

    def _gain(self, gain: float) -> str:
        return f"a {as_weighted(self.tree, 'gain')} of {self.tree.target.format_score(gain)}"


def _compared(tree: Tree, learned: Tree, table: Table) -> tuple[Ints, Flags]:
    """Looks in the learned tree for a node with the rows of each of a tree's nodes.

    Returns:
        For each node, the index of that one or -1, and whether it divides the rows alike.
    """
    marks = np.random.default_rng(0).uniform(1, 2, len(table))
    (own, own_parts), (theirs, their_parts) = (
        _marks(each, table, marks) for each in (tree, learned)
    )
    order = np.argsort(theirs, kind="stable")
    places = np.searchsorted(theirs[order], own * (1 - SAME_ROWS)).clip(max=len(order) - 1)
    twins = order[places]
    has_twin = np.isclose(theirs[twins], own, SAME_ROWS, 0)
    is_alike = has_twin & np.isclose(their_parts[twins], own_parts, 4 * SAME_ROWS, 0)
    return np.where(has_twin, twins, -1), is_alike


def _marks(tree: Tree, table: Table, marks: Floats) -> tuple[Floats, Floats]:
    """Numbers that tell one set of rows from another, from a random mark for each row.

    Returns:
        For each node, the sum of its rows' marks, and the sum of its children's sums squared.
    """
    routed = RoutedRows.of(tree, table)
    is_whole = routed.ends >= 0
    ended = sums(routed.ends[is_whole], marks[is_whole], len(tree))
    for rows, nodes, shares in routed.parts():
        ended = ended + sums(nodes, marks[rows] * shares, len(tree))
    reached = tree.sum_upward(ended)
    return reached, sums(tree.parent[1:], reached[1:] ** 2, len(tree))
