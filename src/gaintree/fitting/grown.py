"""Collects what the growth loop decides, batch by batch, and makes a Tree of it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from gaintree.counts.search import Blanks, Candidates
from gaintree.fitting.recipe import Ranking, Recipe
from gaintree.sources.source import Batch
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets
from gaintree.tree.evidence import Reason, Rivals
from gaintree.tree.split import LEAF, Split, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree, breadth_first

PLACES = 4


class Tried(NamedTuple):
    split: Split
    gain: float
    charge: float
    split_info: float
    score: float
    eligible: bool


@dataclass(frozen=True, eq=False)
class AllRivals(Rivals):
    """For a worksheet: each node's list of Tried rides along through pruning."""

    tried: Array | None = None

    def take(self, nodes: Ints, kept: Flags) -> Self:
        assert self.tried is not None
        tried = self.tried[nodes]
        tried[~kept] = None
        return type(self)(**vars(self.best().take(nodes, kept)), tried=tried)

    def best(self) -> Rivals:
        return Rivals(self.column, self.threshold, self.gain, self.score, self.eligible)


class Grown:
    """Nodes are numbered as they are made. Those that were scored also have a record."""

    def __init__(self, stats: Floats, recipe: Recipe, regression: bool, worksheet: bool) -> None:
        self.recipe, self.regression, self.worksheet = recipe, regression, worksheet
        self.stats = [NodeStats.of(stats, regression)]
        self.n_nodes = 1
        self.ids: list[Ints] = []
        self.first_child: list[Ints] = []
        self.splits: list[Splits] = []
        self.highs: list[Floats] = []
        self.forced: list[Flags] = []
        self.rivals: list[Floats] = []
        self.tried: list[Array] = []

    def add(
        self,
        ids: Ints,
        batch: Batch,
        candidates: Candidates,
        ranking: Ranking,
        splits: Splits,
        highs: Floats,
        forced: Flags,
        child_stats: Floats,
    ) -> Ints:
        """Returns the children's numbers."""
        self.ids.append(ids)
        self.first_child.append(self.n_nodes + offsets(splits.n_branches)[:-1])
        self.splits.append(splits)
        self.highs.append(highs)
        self.forced.append(forced)
        self.rivals.append(_best_few(candidates, ranking, splits.column, batch.nodes.tolerance))
        if self.worksheet:
            self.tried.append(all_tried(batch, candidates, ranking, self.recipe))
        self.stats.append(NodeStats.of(child_stats, self.regression))
        self.n_nodes += len(child_stats)
        return np.arange(self.n_nodes - len(child_stats), self.n_nodes)

    def tree(self) -> Tree:
        method = self.recipe.method
        stats = NodeStats.joined(self.stats)
        self.stats.clear()
        if not self.ids:
            leaf = Splits.of([None])
            return Tree(leaf, stats, method, np.zeros(1, np.int8), Rivals.none(1))

        splits = Splits.joined(self.splits)
        cut_columns = np.repeat(splits.column, np.diff(splits.cut_start))
        cuts = self.recipe.place(cut_columns, splits.cuts, np.concatenate(self.highs))
        splits = replace(splits, cuts=cuts)
        record = np.full(self.n_nodes, -1)
        record[np.concatenate(self.ids)] = np.arange(len(splits))
        n_children = splits.n_branches[record] * (record >= 0)
        order = breadth_first(np.concatenate(self.first_child)[record], n_children)
        record, inner = record[order], n_children[order] > 0
        reasons = (np.concatenate(self.forced)[record] & inner) * np.int8(Reason.FORCED)
        rivals = self._rivals(splits).take(record, inner)
        tree = Tree(splits.take(record, inner), stats.take(order), method, reasons, rivals)
        learns_sides = self.recipe.search.blanks is Blanks.LEARNED_SIDE
        return with_larger_branch_defaults(tree) if learns_sides else tree

    def _rivals(self, splits: Splits) -> Rivals:
        column, gain, score, eligible, low, high = np.concatenate(self.rivals, axis=2).swapaxes(
            1, 2
        )
        columns = column.astype(np.int32)
        threshold = np.full(low.shape, np.nan)
        cut = ~np.isnan(low)
        cut[:, 0] = False
        threshold[cut] = self.recipe.place(columns[cut], low[cut], high[cut])
        threshold[np.diff(splits.cut_start) > 0, 0] = splits.cuts
        rivals = Rivals(columns, threshold, gain, score, eligible > 0)
        return AllRivals(**vars(rivals), tried=np.concatenate(self.tried)) if self.tried else rivals


def with_larger_branch_defaults(tree: Tree) -> Tree:
    """Sends unseen values, and blanks where none was seen, down the first largest branch."""
    inner = np.flatnonzero(~tree.is_leaf)
    if not len(inner):
        return tree
    heaviest = np.maximum.reduceat(tree.weight, tree.first_child[inner])
    tied = tree.weight[1:] >= np.repeat(heaviest, tree.splits.n_branches[inner]) * (1 - 1e-12)
    children = np.where(tied, np.arange(1, len(tree)), len(tree))
    unseen = tree.splits.unseen.copy()
    starts = tree.first_child[inner]
    unseen[inner] = np.minimum.reduceat(children, starts - 1) - starts
    blank = np.where(tree.splits.saw_blank, tree.splits.blank, unseen)
    return replace(tree, splits=replace(tree.splits, blank=blank, unseen=unseen))


def all_tried(batch: Batch, candidates: Candidates, ranking: Ranking, recipe: Recipe) -> Array:
    """For each node, a list with every column's best split."""
    tried = np.fromiter(([] for _ in range(len(batch.nodes))), object)
    for column, gains in enumerate(candidates.gain):
        splits, highs = batch.splits(np.where(gains > -np.inf, column, LEAF))
        cuts = recipe.place(np.full(len(highs), column), splits.cuts, highs)
        splits = replace(splits, cuts=cuts)
        numbers = (candidates.gain, ranking.charge, candidates.split_info, ranking.score)
        for node in range(len(splits)):
            if split := splits[node]:
                gain, charge, split_info, score = (float(each[column, node]) for each in numbers)
                eligible = bool(ranking.eligible[column, node])
                tried[node].append(Tried(split, gain, charge, split_info, score, eligible))
    return tried


def _best_few(candidates: Candidates, ranking: Ranking, chosen: Ints, tolerance: Floats) -> Floats:
    """Facts × places × nodes, with the winner first and then the eligible, best first."""
    nodes = np.arange(len(chosen))
    exists = candidates.gain > -np.inf
    scores = np.where(exists, ranking.score, 0)
    # In whole steps of the tolerance, so that rounding does not order ties.
    behind = np.rint((scores.max(axis=0) - scores) / np.maximum(tolerance, 1e-300))
    behind[chosen, nodes] = -1
    tier = 2 - exists.view(np.int8) - ranking.eligible.view(np.int8)
    tier[chosen, nodes] = 0
    columns = np.lexsort((behind, tier), axis=0)[:PLACES]
    facts = (candidates.gain, scores, ranking.eligible, candidates.low, candidates.high)
    flat = columns * len(nodes) + nodes
    best = np.array([columns, *(fact.take(flat) for fact in facts)], np.float64)
    best[:, ~exists.take(flat)] = np.array([[-1], [0], [0], [0], [np.nan], [np.nan]])
    return best
