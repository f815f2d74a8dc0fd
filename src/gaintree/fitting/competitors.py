"""Keeps what lost to each split: the best few scores, or for a worksheet every column's split."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from gaintree.counts.search import Candidates
from gaintree.fitting import competitors_kernel
from gaintree.fitting.recipe import Ranking, Recipe, with_thresholds
from gaintree.sources.source import Batch
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans
from gaintree.tree.evidence import COMPETITOR_TABLES, Competitors
from gaintree.tree.schema import Schema
from gaintree.tree.split import LEAF
from gaintree.tree.worksheet import CandidateSplit

MOST_COMPETITORS = 32  # the competitors that a node keeps, its winner included
# A large tree has very many nodes, so one with under SMALL_SHARE of the weight keeps only a few.
FEW_COMPETITORS = 4
SMALL_SHARE = 0.002


@dataclass(frozen=True, eq=False)
class AllCompetitors(Competitors):
    """Competitors that also keep every candidate of each node through pruning, for a worksheet."""

    candidates: Array  # of objects: a list of CandidateSplit for each split, and None for a leaf

    def take(self, nodes: Ints, kept: Flags) -> Self:
        candidates = self.candidates[nodes]
        candidates[~kept] = None
        return type(self)(**vars(self.best_few().take(nodes, kept)), candidates=candidates)

    def best_few(self) -> Competitors:
        """The plain Competitors, as a model keeps them."""
        return Competitors(*(getattr(self, each.name) for each in fields(Competitors)))


class CompetitorLog:
    """A record of the best candidates of each node that was scored, in the order of scoring."""

    def __init__(self, recipe: Recipe, schema: Schema, weight: float, worksheet: bool) -> None:
        self._recipe, self._worksheet, self._small = recipe, worksheet, SMALL_SHARE * weight
        self._width = min(len(schema.columns), MOST_COMPETITORS)
        self._sizes: list[Ints] = []  # how many candidates each record has
        self._rows: list[Floats] = []  # one for each of those, as the kernel gives them
        self._candidates: list[Array] = []

    def add(self, batch: Batch, candidates: Candidates, ranking: Ranking, chosen: Ints) -> None:
        nodes = batch.nodes
        sizes = np.where(nodes.weight < self._small, FEW_COMPETITORS, self._width)
        self._rows.append(
            competitors_kernel.best_few(
                candidates.gain,
                np.ascontiguousarray(ranking.score),
                np.ascontiguousarray(ranking.eligible).view(np.uint8),
                candidates.low,
                candidates.high,
                chosen.astype(np.int32, copy=False),
                nodes.tolerance,
                sizes,
            )
        )
        self._sizes.append(sizes)
        if self._worksheet:
            self._candidates.append(all_candidates(batch, candidates, ranking, self._recipe))

    def competitors(self, records: Ints, kept: Flags, least_width: int) -> Competitors:
        """The Competitors of nodes that have these records. A node that is not `kept` has none."""
        sizes, nodes = np.concatenate(self._sizes), np.flatnonzero(kept)
        starts, sizes = offsets(sizes)[records[nodes]], sizes[records[nodes]]
        rows = np.concatenate(self._rows).take(spans(starts, sizes), axis=0)
        column, gain, score, eligible, threshold, high = rows.T
        cut = np.flatnonzero(~np.isnan(threshold))
        threshold[cut] = self._recipe.place(column[cut].astype(np.int32), threshold[cut], high[cut])
        width = max(self._width, least_width)
        competitors, cells = Competitors.none(len(records), width), spans(nodes * width, sizes)
        for name, values in zip(
            COMPETITOR_TABLES, (column, threshold, gain, score, eligible), strict=True
        ):
            getattr(competitors, name).ravel()[cells] = values
        if not self._worksheet:
            return competitors
        candidates = np.full(len(records), None)
        candidates[nodes] = np.concatenate(self._candidates)[records[nodes]]
        return AllCompetitors(**vars(competitors), candidates=candidates)


def all_candidates(batch: Batch, candidates: Candidates, ranking: Ranking, recipe: Recipe) -> Array:
    """Every column's best split of each node, with its threshold in the gap where it was scored.

    In a binned column that is between two bins. Only a winner is placed exactly.

    Returns:
        An array of objects, with a list of CandidateSplit for each node, in column order.
    """
    by_node = np.fromiter(([] for _ in range(len(batch.nodes))), object)
    figures = (candidates.gain, ranking.penalty, candidates.split_info, ranking.score)
    for column, gains in enumerate(candidates.gain):
        splits, highs = batch.splits(np.where(gains > -np.inf, column, LEAF))
        has_cut = np.diff(splits.cut_start) > 0
        low, high = candidates.low[column, has_cut], candidates.high[column, has_cut]
        splits = replace(splits, cuts=np.where(np.isnan(low), splits.cuts, low))
        highs = np.where(np.isnan(low), highs, high)
        splits = with_thresholds(splits, highs, recipe.place, batch.schema)
        for node, listed in enumerate(by_node):
            if split := splits[node]:
                gain, penalty, split_info, score = (float(each[column, node]) for each in figures)
                eligible = bool(ranking.eligible[column, node])
                listed.append(CandidateSplit(split, gain, penalty, split_info, score, eligible))
    return by_node
