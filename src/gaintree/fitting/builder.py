"""Collects what the growth loop decides, batch by batch, and makes a Tree of it."""

from dataclasses import replace

import numpy as np

from gaintree.counts.search import Candidates
from gaintree.counts.settings import Blanks
from gaintree.fitting.competitors import CompetitorLog
from gaintree.fitting.recipe import Ranking, Recipe, with_thresholds
from gaintree.sources.source import Batch
from gaintree.support.arrays import Flags, Floats, Ints, offsets
from gaintree.tree.counts import Counts
from gaintree.tree.evidence import Reason
from gaintree.tree.schema import Schema
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class TreeBuilder:
    """The splits and nodes that growth has added to the tree that it started from.

    Nodes are numbered as they are made, after those of `start`. Each node of `start` has a record
    of its split, and each node that growth scores gets a further one.
    """

    def __init__(self, start: Tree, recipe: Recipe, schema: Schema) -> None:
        self.start, self.recipe, self.schema = start, recipe, schema
        self.log = CompetitorLog(recipe, schema, float(start.counts.weighted.total[0]))
        self.stats = [start.counts.weighted]
        self.n_nodes = len(start)
        self.ids: list[Ints] = []
        self.splits: list[Splits] = []
        self.highs: list[Floats] = []
        self.reasons: list[Ints] = []

    def add(
        self,
        ids: Ints,
        batch: Batch,
        candidates: Candidates,
        ranking: Ranking,
        splits: Splits,
        highs: Floats,
        reasons: Ints,
        child_stats: NodeStats,
    ) -> Ints:
        """Records the splits of a batch of nodes, and returns the numbers of their children."""
        self.ids.append(ids)
        self.splits.append(splits)
        self.highs.append(highs)
        self.reasons.append(reasons)
        self.log.add(batch, candidates, ranking, splits.column)
        self.stats.append(replace(child_stats))  # which leaves behind what it has cached
        self.n_nodes += len(child_stats)
        return np.arange(self.n_nodes - len(child_stats), self.n_nodes)

    def tree(self) -> Tree:
        """The grown tree, in breadth-first order. It can be asked for only once."""
        start = self.start
        if not self.ids:
            return start
        # In a deep tree of many classes or categories these are large, so no copy is kept.
        splits, self.splits = Splits.joined(self.splits), []
        splits = with_thresholds(splits, np.concatenate(self.highs), self.recipe.place, self.schema)
        splits = Splits.joined([start.splits, splits])

        record = np.full(self.n_nodes, -1)  # each node's latest, or -1 if it was never scored
        record[: len(start)] = np.arange(len(start))
        record[np.concatenate(self.ids)] = np.arange(len(start), len(splits))
        n_children = splits.n_branches[record] * (record >= 0)
        order = breadth_first(offsets(splits.n_branches)[record] + 1, n_children)
        record, inner = record[order], n_children[order] > 0
        is_new = inner & (record >= len(start))

        splits = splits.take(record, inner)
        stats, self.stats = NodeStats.joined(self.stats), []
        stats = stats.take(order)
        reasons = np.concatenate([start.reasons, *self.reasons])[record] * inner
        old_width = start.competitors.column.shape[1]
        competitors = self.log.competitors(record - len(start), is_new, old_width)
        competitors.put(inner & ~is_new, start.competitors, record[inner & ~is_new])
        # A winner's cut has been moved to the best place within its bins since it was scored.
        moved = is_new & (reasons != Reason.SEARCHED) & (np.diff(splits.cut_start) > 0)
        competitors.threshold[moved, 0] = splits.cuts[splits.cut_start[:-1][moved]]
        tree = Tree(
            splits,
            counts=Counts(stats),
            target=start.target,
            method=self.recipe.method,
            reasons=reasons,
            competitors=competitors,
            estimation=start.estimation,
            decision=start.decision,
        )
        learns_sides = self.recipe.search.blanks is Blanks.LEARNED_SIDE
        return with_larger_branch_defaults(tree, is_new) if learns_sides else tree


def with_larger_branch_defaults(tree: Tree, nodes: Flags | bool = True) -> Tree:
    """Sends unseen values, and blanks where none was seen, down the first largest branch.

    Where rare values went together, they follow those. Only the marked `nodes` are changed.
    """
    splits, weights, inner = tree.splits, tree.counts.weighted.total, np.flatnonzero(~tree.is_leaf)
    if not len(inner):
        return tree
    starts = tree.first_child[inner]
    heaviest = np.repeat(np.maximum.reduceat(weights, starts), splits.n_branches[inner])
    is_heaviest = weights[1:] >= heaviest * (1 - 1e-12)
    heaviest_children = np.where(is_heaviest, np.arange(1, len(tree)), len(tree))
    largest = splits.unseen.copy()
    largest[inner] = np.minimum.reduceat(heaviest_children, starts - 1) - starts
    unseen = np.where(nodes & ~splits.saw_other, largest, splits.unseen)
    blank = np.where(nodes & ~splits.saw_blank, unseen, splits.blank)
    return replace(tree, splits=replace(splits, blank=blank, unseen=unseen))
