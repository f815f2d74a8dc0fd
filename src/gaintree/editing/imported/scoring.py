"""Scores the splits of an imported tree against the algorithm's own best at each node."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaintree.fitting.bounds import monotone_bounds
from gaintree.fitting.competitors import MOST_COMPETITORS, best_splits, put_candidates
from gaintree.fitting.recipe import Recipe
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Batch, with_stopping_branch
from gaintree.support.arrays import Floats, Ints, sums
from gaintree.tree.evidence import TIE, Competitors, Reason
from gaintree.tree.split import BLEND, STOP, Split
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit

MOST_CANDIDATES = 50_000  # nodes × columns; in a larger tree, the smaller nodes keep no scores


@dataclass(frozen=True)
class ScoredNode:
    """A node's own split, if it has one, beside each column's best split of its rows."""

    index: int
    own: Split | None
    gain: float
    candidates: list[CandidateSplit]  # the algorithm's choice first
    tolerance: float  # within which two scores tie

    @property
    def best(self) -> CandidateSplit | None:
        """The split that the algorithm would make, if any."""
        return next((each for each in self.candidates if each.eligible), None)

    @property
    def on_own_column(self) -> CandidateSplit | None:
        column = self.own and self.own.column
        return next((each for each in self.candidates if each.split.column == column), None)

    @property
    def is_best_on_its_column(self) -> bool:
        same = self.on_own_column
        return same is not None and abs(same.gain - self.gain) <= self.tolerance

    @property
    def is_best(self) -> bool:
        """Whether its split is the algorithm's choice, or ties with that."""
        same, best = self.on_own_column, self.best
        if same is None or best is None or not self.is_best_on_its_column:
            return False
        return same.eligible and same.score >= best.score - self.tolerance


def scored_nodes(
    tree: Tree, source: MemorySource, recipe: Recipe, nodes: Ints
) -> Iterator[ScoredNode]:
    """Scores some nodes, each of which must have rows, in no set order."""
    search = recipe.search
    bounds = monotone_bounds(tree, search) if search.bounded else None
    for batch, some in source.walk(search, tree, nodes):
        if bounds is not None:
            batch.nodes.bounds[:] = bounds[:, some]
        candidates = best_splits(batch, batch.score(), recipe)
        gains, tolerances = _gains(tree, batch, some, recipe), batch.nodes.tolerance
        for at, node in enumerate(some.tolist()):
            tolerance = tolerances.item(at) or TIE
            yield ScoredNode(node, tree.splits[node], gains.item(at), candidates[at], tolerance)


def _gains(tree: Tree, batch: Batch, nodes: Ints, recipe: Recipe) -> Floats:
    """The gain of each node's own split. Blanks that are shared are in no branch."""
    own = tree.splits.take(nodes, ~tree.is_leaf[nodes])
    if not own.n_branches.any():
        return np.zeros(len(nodes))
    wider, places = with_stopping_branch(
        replace(own, blank=np.where(own.blank == BLEND, np.int32(STOP), own.blank))
    )
    branches, loss = batch.divide(wider).take(places), recipe.search.criterion.loss
    owners = np.repeat(np.arange(len(nodes)), own.n_branches)
    fall = loss(branches.pooled(owners, len(nodes))) - sums(owners, loss(branches), len(nodes))
    return np.asarray((fall / batch.nodes.weight).clip(0))


def with_scores(tree: Tree, source: MemorySource, recipe: Recipe, is_by_hand: bool) -> Tree:
    """The tree with a reason for each split, and the competitors of its largest nodes."""
    weights, n_columns = tree.counts.weighted.total, len(source.schema.columns)
    splits = np.flatnonzero(~tree.is_leaf & (weights > 0))
    largest = splits[np.argsort(-weights[splits], kind="stable")]
    nodes = largest[: max(MOST_CANDIDATES // n_columns, 1)]
    reasons = (~tree.is_leaf * (Reason.BY_HAND if is_by_hand else Reason.SCORED)).astype(np.int8)
    competitors = Competitors.none(len(tree), min(n_columns + 1, MOST_COMPETITORS))
    for node in scored_nodes(tree, source, recipe, nodes):
        assert node.own
        listed = [CandidateSplit(node.own, node.gain, 0.0, 0.0, node.gain, True, None)]
        if is_by_hand:
            listed += node.candidates
        elif (same := node.on_own_column) and node.is_best:
            others = [each for each in node.candidates if each is not same]
            listed = [replace(same, split=node.own), *others]
        elif node.candidates:
            reasons[node.index] = Reason.CHOSEN
            listed += node.candidates
        put_candidates(competitors, node.index, listed[:MOST_COMPETITORS], source.schema)
    return replace(tree, reasons=reasons, competitors=competitors)
