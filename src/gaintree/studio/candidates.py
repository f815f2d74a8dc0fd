"""The list of each column's best split of a node, with the strongest evidence first."""

import math

import numpy as np

from gaintree.editing.by_hand import NodeSplitter
from gaintree.editing.subtrees import discarding
from gaintree.fitting.branches import SplitCounts
from gaintree.fitting.draft import in_subtree
from gaintree.learners.algorithms import Algorithm
from gaintree.studio.answers import Candidate, Group
from gaintree.studio.groups import GroupScale, summary_of
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.formatting import format_count, format_grouped, format_share
from gaintree.tree.shown import shown_title
from gaintree.tree.significance import log_tries
from gaintree.tree.split import Split
from gaintree.tree.tree import TEXTBOOK_ROWS
from gaintree.tree.worksheet import SMALL_TABLE, CandidateSplit

MOST_BRANCHES = 12  # that a candidate lists
NO_SPLIT = "No split: it does not vary here, or the algorithm's rules allow none."


class CandidateList:
    """The candidates of one node, drawn on one scale."""

    def __init__(self, node: NodeSplitter, algorithm: Algorithm, scale: GroupScale) -> None:
        self._node, self._algorithm, self._scale = node, algorithm, scale
        self._schema, self._tree = node.schema, node.counter.tree
        below = in_subtree(self._tree, node.counter.node)
        below[node.counter.node] = False
        self._warning = discarding(self._tree, below, "discards", " below this node")

    def candidates(self) -> list[Candidate]:
        """A record for each column. Those that have no split come last."""
        offered = self._node.offered
        merits, order = [each.score for each in offered], list(range(len(offered)))
        # A textbook's score favours a column of very many values, unless it is there to be taught.
        if self._algorithm.best_first and self._tree.counts.rows.total[0] > SMALL_TABLE:
            merits = [self._evidence(each.split) for each in offered]
            order.sort(key=lambda at: -merits[at])
        best = max(merits, default=0.0)
        listed = [
            self._candidate(offered[at], max(0.0, merits[at]) / best if best > 0 else 0.0, place)
            for place, at in enumerate(order)
        ]
        splittable = {each.split.column for each in offered}
        return listed + [
            Candidate(column.name, shown_title(column), NO_SPLIT, [], 0, "", self._uses(at), "")
            for at, column in enumerate(self._schema.columns)
            if at not in splittable
        ]

    def _evidence(self, split: Split) -> float:
        """Minus the log of a split's p-value, allowing for all that its column offers."""
        stump, column = self._node.counter.counts_of(split).tree, self._schema.columns[split.column]
        log_p = stump.log_p_alone + log_tries(stump, [column], stump.counts.rows.total)
        return max(0.0, -log_p.item(0))

    def _candidate(self, candidate: CandidateSplit, strength: float, place: int) -> Candidate:
        """A column's best split; or, for the column in use, the split that the node has."""
        node, column = self._node, candidate.split.column
        split = node.split if node.split and self._uses(column) else candidate.split
        counts = node.counter.counts_of(split)
        summary, scores = summary_of(counts), f"gain {self._score(candidate.gain)}"
        best_share = node.counter.counts_of(candidate.split).explained
        if round(best_share, 3) > round(counts.explained, 3):
            summary += f" The best split on this column explains {format_share(best_share)}."
        if not math.isclose(best_share, counts.explained):
            scores = f"the algorithm's split: {scores}"
        if not candidate.eligible and self._algorithm.best_first:
            summary += f" By its own rules, {self._algorithm.name} would not choose it."
        elif place and candidate is node.offered[0] and self._algorithm.best_first:
            summary += (
                f" It has {self._algorithm.name}'s best score, but the splits above it are less "
                "likely to be chance."
            )
        if (score := node.recipe.method.score) != "gain":
            scores += f", {score} {self._score(candidate.score)}"
        return Candidate(
            self._schema.columns[column].name,
            shown_title(self._schema.columns[column]),
            summary,
            self._branches(split, counts),
            strength,
            scores,
            self._uses(column),
            "" if self._uses(column) else self._warning,
        )

    def _branches(self, split: Split, counts: SplitCounts) -> list[Group]:
        """The largest branches, and then the rows that those leave out."""
        conditions = branch_conditions(self._schema, split)
        by_size = np.argsort(-counts.rows[1:], kind="stable").tolist()
        largest, others = sorted(by_size[:MOST_BRANCHES]), by_size[MOST_BRANCHES:]
        groups = [self._scale.group(counts, at, conditions[at].label) for at in largest]
        if others:
            label = format_count(len(others), "more branch", "more branches")
            groups.append(self._scale.together(counts, others, label))
        return groups + self._scale.stopped(counts)

    def _score(self, score: float) -> str:
        """A score as text: in full for a table that may be checked by hand, or to three digits."""
        if self._tree.counts.rows.total[0] <= TEXTBOOK_ROWS:
            return self._schema.target.format_score(score)
        return format_grouped(float(f"{score:.3g}"))

    def _uses(self, column: int) -> bool:
        return self._node.split is not None and self._node.split.column == column
