"""Collects what the growth loop decides, batch by batch, and makes a Tree of it."""

from dataclasses import replace

import numpy as np

from gaintree.counts.search import Candidates
from gaintree.counts.settings import Blanks
from gaintree.fitting.competitors import CompetitorLog
from gaintree.fitting.recipe import Ranking, Recipe, placed
from gaintree.sources.source import Batch
from gaintree.support.arrays import Flags, Floats, Ints, offsets
from gaintree.tree.counts import Counts
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.schema import Schema
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class TreeBuilder:
    """Nodes are numbered as they are made, after the stem's. Each that is scored has a record."""

    def __init__(self, stem: Tree, recipe: Recipe, schema: Schema, worksheet: bool) -> None:
        self.stem, self.recipe, self.schema = stem, recipe, schema
        self.log = CompetitorLog(recipe, schema, float(stem.counts.weighted.total[0]), worksheet)
        self.stats = [stem.counts.weighted]
        self.n_nodes = len(stem)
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
        """Returns the children's numbers."""
        self.ids.append(ids)
        self.splits.append(splits)
        self.highs.append(highs)
        self.reasons.append(reasons)
        self.log.add(batch, candidates, ranking, splits.column)
        self.stats.append(replace(child_stats))  # which leaves behind what it has cached
        self.n_nodes += len(child_stats)
        return np.arange(self.n_nodes - len(child_stats), self.n_nodes)

    def tree(self) -> Tree:
        stem = self.stem
        if not self.ids:
            return stem
        # In a deep tree of many classes or categories these are large, so no copy is kept.
        splits, self.splits = Splits.joined(self.splits), []
        splits = placed(splits, np.concatenate(self.highs), self.recipe.place, self.schema)
        splits = Splits.joined([stem.splits, splits])
        record = np.full(self.n_nodes, -1)
        record[: len(stem)] = np.arange(len(stem))
        record[np.concatenate(self.ids)] = np.arange(len(stem), len(splits))
        n_children = splits.n_branches[record] * (record >= 0)
        order = breadth_first(offsets(splits.n_branches)[record] + 1, n_children)
        record, inner = record[order], n_children[order] > 0
        reasons = np.concatenate([stem.reasons, *self.reasons])[record] * inner
        is_new = inner & (record >= len(stem))
        splits = splits.take(record, inner)
        stats, self.stats = NodeStats.joined(self.stats), []
        stats = stats.take(order)
        tree = Tree(
            splits,
            counts=Counts(stats),
            target=stem.target,
            method=self.recipe.method,
            reasons=reasons,
            competitors=self._competitors(record, inner, is_new),
            estimation=stem.estimation,
            decision=stem.decision,
        )
        _restate_winners(tree, is_new & (reasons != Reason.SEARCHED))
        learns_sides = self.recipe.search.blanks is Blanks.LEARNED_SIDE
        return with_larger_branch_defaults(tree, is_new) if learns_sides else tree

    def _competitors(self, record: Ints, inner: Flags, is_new: Flags) -> Competitors:
        old, nodes = self.stem.competitors, np.flatnonzero(inner & ~is_new)
        places = old.column.shape[1]
        competitors = self.log.competitors(record - len(self.stem), is_new, places)
        competitors.put(nodes, old, record[nodes])
        return competitors


def _restate_winners(tree: Tree, nodes: Flags) -> None:
    """A winner's cut has since been moved to the best place within its bins."""
    has_cut = np.flatnonzero(nodes & (np.diff(tree.splits.cut_start) > 0))
    tree.competitors.threshold[has_cut, 0] = tree.splits.cuts[tree.splits.cut_start[has_cut]]


def with_larger_branch_defaults(tree: Tree, nodes: Flags | None = None) -> Tree:
    """Sends unseen values, and blanks where none was seen, down the first largest branch.

    Where rare values went together, they follow those.
    """
    inner = np.flatnonzero(~tree.is_leaf)
    if not len(inner):
        return tree
    heaviest = np.maximum.reduceat(tree.counts.weighted.total, tree.first_child[inner])
    tied = tree.counts.weighted.total[1:] >= np.repeat(heaviest, tree.splits.n_branches[inner]) * (
        1 - 1e-12
    )
    children = np.where(tied, np.arange(1, len(tree)), len(tree))
    unseen = tree.splits.unseen.copy()
    starts = tree.first_child[inner]
    unseen[inner] = np.minimum.reduceat(children, starts - 1) - starts
    unseen = np.where(tree.splits.saw_other, tree.splits.unseen, unseen)
    blank = np.where(tree.splits.saw_blank, tree.splits.blank, unseen)
    if nodes is not None:
        blank = np.where(nodes, blank, tree.splits.blank)
        unseen = np.where(nodes, unseen, tree.splits.unseen)
    return replace(tree, splits=replace(tree.splits, blank=blank, unseen=unseen))
