"""Leads the shared growth loop down splits that are already chosen, and lets it go on below them.

So one walk over the source scores the competitors of the sample's splits, and grows what the sample
was too small to show.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaintree.counts.search import Candidates
from gaintree.fitting.competitors import scored_splits
from gaintree.fitting.growth import best_columns, grow
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Recipe
from gaintree.learners.compact.reasons import is_another_cut, with_reasons
from gaintree.sources.source import Batch, Source, with_nodes
from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans
from gaintree.tree.evidence import CompetitorBranch, Reason
from gaintree.tree.split import LEAF, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class Guide:
    tree: Tree
    is_counted: bool  # whether that has the source's counts. If not, the loop's batches make them
    splits: Splits  # the same, as the loop takes them: an ordinal column has a threshold
    recipe: Recipe
    overtaken: Ints  # for each node, the column of the split over which its lead was measured
    otherwise: Reason  # that of a split which is not the best by itself, and has no lead
    counts_seconds: bool  # whether to count the branches of each node's runner-up

    def grown(self, source: Source, job: Job) -> tuple[Tree, Flags]:
        """The tree, with the reason for each split, and marks for the splits that were led."""
        lead = partial(_GuidedBatch, guide=self, origins=np.zeros(1, np.int64))
        tree = grow(source, self.recipe, replace(job, split_first=()), wrap=lead)
        origins = np.zeros(len(tree), np.int64)
        for level in tree.levels[1:]:
            parents = tree.parent[level]
            places = np.arange(level.start, level.stop) - tree.first_child[parents]
            is_led = (origins[parents] >= 0) & ~self.tree.is_leaf[origins[parents]]
            origins[level] = np.where(is_led, self.tree.first_child[origins[parents]] + places, -1)
        led = ~tree.is_leaf & (origins >= 0) & ~self.tree.is_leaf[origins]
        tree.reasons[led] = self.tree.reasons[origins[led]]
        found, known = tree.competitors, self.tree.competitors
        found.lead[led], found.second_means[led] = (
            known.lead[origins[led]],
            known.second_means[origins[led]],
        )
        found.second_branch[led] = known.second_branch[origins[led]]
        return with_reasons(tree, led, self.overtaken[origins], self.otherwise), led


class _GuidedBatch(Batch):
    """Open nodes, of which those that the guide splits are given its splits."""

    is_preset: Flags
    _splits: Splits  # those that the loop was given
    _free: Splits | None  # those of them that the guide did not give

    def __init__(self, batch: Batch, guide: Guide, origins: Ints) -> None:
        """`origins` has each node's number in the guide, or -1."""
        self._batch, self._guide, self._origins, self.schema = batch, guide, origins, batch.schema
        self.is_preset = (origins >= 0) & ~guide.tree.is_leaf[origins]
        self.nodes = batch.nodes

    def score(self) -> Candidates:
        candidates = self._batch.score()
        if self._guide.counts_seconds:
            self._count_seconds(candidates)
        return candidates

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        guide, is_led, n = self._guide, self.is_preset, len(chosen)
        both = guide.splits.take(self._origins, is_led)
        # A threshold that is placed already is given a gap in which it cannot move.
        highs = np.where(self._is_ordinal(both), both.cuts + 1, np.nan)
        self._children = np.where(is_led, guide.tree.first_child[self._origins], -2)
        self._free = None
        if (chosen[~is_led] != LEAF).any():
            self._free, free_highs = self._batch.splits(np.where(is_led, LEAF, chosen))
            places = np.arange(n) + n * ~is_led
            both = Splits.joined([both, self._free]).take(places, np.ones(n, bool))
            is_free_cut = np.repeat(~is_led, np.diff(both.cut_start))
            led_highs, highs = highs, np.empty(len(both.cuts))
            highs[~is_free_cut], highs[is_free_cut] = led_highs, free_highs
        return both, highs

    def divide(self, splits: Splits) -> NodeStats:
        self._splits = splits
        if not self._guide.is_counted:
            return self._batch.divide(splits)
        stats, firsts = self._guide.tree.counts.weighted, self._children
        if self._free is not None:
            free_firsts = len(stats) + offsets(self._free.n_branches)[:-1]
            firsts = np.where(self.is_preset, firsts, free_firsts)
            stats = NodeStats.joined([stats, self._batch.divide(self._free)])
        self._stats = stats.take(spans(firsts, splits.n_branches))
        return self._stats

    def descend(self, wanted: Flags) -> Sequence[Batch]:
        if self._guide.is_counted:
            return self.follow(self._splits, wanted, self._stats.take(np.flatnonzero(wanted)))
        return self._guided(self._batch.descend(wanted), self._splits, wanted)

    def follow(self, splits: Splits, wanted: Flags, stats: NodeStats) -> Sequence[Batch]:
        return self._guided(self._batch.follow(splits, wanted, stats), splits, wanted)

    def _guided(self, batches: Sequence[Batch], splits: Splits, wanted: Flags) -> list[Batch]:
        """The batches of the wanted children, of which any that the guide has are led on."""
        origins = spans(self._children, splits.n_branches)[wanted]
        return [
            _GuidedBatch(batch, self._guide, own) if own.max() >= 0 else batch
            for batch, own in with_nodes(batches, origins)
        ]

    def _is_ordinal(self, splits: Splits) -> Flags:
        columns = np.repeat(splits.column, np.diff(splits.cut_start)).tolist()
        return np.array([self.schema.columns[column].ordinal for column in columns], bool)

    def _count_seconds(self, candidates: Candidates) -> None:
        """Notes in the guide the branches of each node's runner-up.

        That is the best split on another column, unless a different cut of its own beats them all.
        """
        guide, nodes = self._guide, np.arange(len(self.nodes))
        ranking = guide.recipe.rank(candidates, self.nodes)
        own, scores = guide.splits.column[self._origins], ranking.score.copy()
        scores[own, nodes] = -np.inf
        columns = best_columns(
            ranking._replace(score=scores, eligible=scores > -np.inf), self.nodes.tolerance
        )
        is_another = is_another_cut(guide.tree.gains[self._origins], candidates.gain[own, nodes])
        is_best = ranking.score[own, nodes] >= scores.max(axis=0)
        columns = np.where(is_another & is_best, own, columns)
        has_one = self.is_preset & (columns != LEAF)
        if not has_one.any():
            return
        columns = np.where(has_one, columns, LEAF)
        splits = scored_splits(self._batch, candidates, columns, guide.recipe)
        stats = self._batch.divide(splits)
        sizes, means = stats.total.reshape(-1, 2), stats.mean.reshape(-1, 2)
        for node, size, mean in zip(np.flatnonzero(has_one).tolist(), sizes, means, strict=True):
            split, side, origin = splits[node], int(size[1] < size[0]), self._origins[node]
            assert split
            rows = np.nan if guide.tree.counts.is_weighted else float(size[side])
            blank = split.saw_blank and split.blank == side
            codes = split.groups[side] if split.groups else ()
            guide.tree.competitors.second_branch[origin] = CompetitorBranch(
                split.column, rows, bool(side), blank, codes
            )
            guide.tree.competitors.second_means[origin] = mean[side], mean[1 - side]
