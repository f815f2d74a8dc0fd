"""Keeps what lost to each split: the best few scores, or for a worksheet every column's split."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from gaintree.counts.search import Candidates
from gaintree.fitting import competitors_kernel
from gaintree.fitting.recipe import Ranking, Recipe, placed
from gaintree.sources.source import Batch
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans
from gaintree.tree.evidence import Competitors
from gaintree.tree.schema import Schema
from gaintree.tree.split import LEAF
from gaintree.tree.worksheet import CandidateSplit

MOST_PLACES = 32
FEW_PLACES = 4  # at a node with less than SMALL_SHARE of the weight, as a large tree has so many
SMALL_SHARE = 0.002


@dataclass(frozen=True, eq=False)
class AllCompetitors(Competitors):
    """Competitors that also keep every candidate of each node through pruning, for a worksheet."""

    tried: Array | None = None

    def take(self, nodes: Ints, kept: Flags) -> Self:
        assert self.tried is not None
        tried = self.tried[nodes]
        tried[~kept] = None
        return type(self)(**vars(self.best().take(nodes, kept)), tried=tried)

    def best(self) -> Competitors:
        return Competitors(*(getattr(self, each.name) for each in fields(Competitors)))


class CompetitorLog:
    """The best candidates of each node that was scored, in the order of scoring."""

    def __init__(self, recipe: Recipe, schema: Schema, weight: float, worksheet: bool) -> None:
        self._recipe, self._worksheet, self._small = recipe, worksheet, SMALL_SHARE * weight
        self._places = min(len(schema.columns), MOST_PLACES)
        self._sizes: list[Ints] = []
        self._facts: list[Floats] = []
        self._tried: list[Array] = []

    def __len__(self) -> int:
        return sum(map(len, self._sizes))

    def add(self, batch: Batch, candidates: Candidates, ranking: Ranking, chosen: Ints) -> None:
        nodes = batch.nodes
        sizes = np.where(nodes.weight < self._small, FEW_PLACES, self._places)
        self._facts.append(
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
            self._tried.append(all_candidates(batch, candidates, ranking, self._recipe))

    def competitors(self, records: Ints, kept: Flags, least_places: int = 0) -> Competitors:
        """The Competitors of nodes that have these records. A node that is not `kept` has none."""
        if not self._sizes:
            return Competitors.none(len(records), least_places)
        sizes, nodes = np.concatenate(self._sizes), np.flatnonzero(kept)
        starts, sizes = offsets(sizes)[records[nodes]], sizes[records[nodes]]
        facts = np.concatenate(self._facts).take(spans(starts, sizes), axis=0)
        column, gain, score, eligible, threshold, high = facts.T
        cut = np.flatnonzero(~np.isnan(threshold))
        threshold[cut] = self._recipe.place(column[cut].astype(np.int32), threshold[cut], high[cut])
        width = max(self._places, least_places)
        competitors, places = Competitors.none(len(records), width), spans(nodes * width, sizes)
        for array, values in zip(
            (
                competitors.column,
                competitors.threshold,
                competitors.gain,
                competitors.score,
                competitors.eligible,
            ),
            (column, threshold, gain, score, eligible),
            strict=True,
        ):
            array.ravel()[places] = values
        if not self._worksheet:
            return competitors
        tried = np.full(len(records), None)
        tried[nodes] = np.concatenate(self._tried)[records[nodes]]
        return AllCompetitors(**vars(competitors), tried=tried)


def all_candidates(batch: Batch, candidates: Candidates, ranking: Ranking, recipe: Recipe) -> Array:
    """For each node, a list with every column's best split, in the gap at which it was scored.

    In a binned column that is between two bins. Only a winner is placed exactly.
    """
    tried = np.fromiter(([] for _ in range(len(batch.nodes))), object)
    for column, gains in enumerate(candidates.gain):
        splits, highs = batch.splits(np.where(gains > -np.inf, column, LEAF))
        has_cut = np.diff(splits.cut_start) > 0
        low, high = candidates.low[column, has_cut], candidates.high[column, has_cut]
        splits = replace(splits, cuts=np.where(np.isnan(low), splits.cuts, low))
        splits = placed(splits, np.where(np.isnan(low), highs, high), recipe.place, batch.schema)
        numbers = (candidates.gain, ranking.charge, candidates.split_info, ranking.score)
        for node in range(len(splits)):
            if split := splits[node]:
                gain, charge, split_info, score = (float(each[column, node]) for each in numbers)
                eligible = bool(ranking.eligible[column, node])
                tried[node].append(CandidateSplit(split, gain, charge, split_info, score, eligible))
    return tried
