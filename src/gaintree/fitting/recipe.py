"""What makes one greedy algorithm differ from another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Search
from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Schema
from gaintree.tree.split import LEAF, Splits
from gaintree.tree.thresholds import BETWEEN_TIMES


class Ranking(NamedTuple):
    """The scores of a batch, as columns × nodes. The highest of the eligible wins each node."""

    score: Floats
    eligible: Flags
    penalty: Floats  # taken off the gain, for the number of splits that were compared
    averaged: Flags | None = None  # the gains that make up `c4.5`'s average


Rank: TypeAlias = Callable[[Candidates, Nodes], Ranking]
# Gives the threshold in each gap, from its column and the values on its two sides.
Place: TypeAlias = Callable[[Ints, Floats, Floats], Floats]


@dataclass(frozen=True)
class Recipe:
    """Which splits to search, how to rank them, where to put a threshold, and that in words."""

    search: Search
    rank: Rank
    place: Place
    method: Method


def by_gain(candidates: Candidates, nodes: Nodes) -> Ranking:
    """The ranking in which a split's score is its gain."""
    return Ranking(candidates.gain, candidates.gain > -np.inf, np.zeros_like(candidates.gain))


def threshold_placer(schema: Schema, between_numbers: Callable[[Floats, Floats], Floats]) -> Place:
    """The function that places a threshold in a gap, for each kind of column."""
    is_of = {kind: np.array([c.kind is kind for c in schema.columns]) for kind in BETWEEN_TIMES}
    is_ordinal = np.array([column.ordinal for column in schema.columns])

    def place(columns: Ints, low: Floats, high: Floats) -> Floats:
        result = between_numbers(low, high)
        for kind, between in BETWEEN_TIMES.items():
            if (times := is_of[kind][columns]).any():
                result[times] = between(low[times], high[times])
        if (levels := is_ordinal[columns]).any():
            result[levels] = (low[levels] + high[levels]) // 2
        return result

    return place


def with_thresholds(splits: Splits, highs: Floats, place: Place, schema: Schema) -> Splits:
    """The search's splits, with a threshold in the gap between each cut and its one of `highs`."""
    columns = np.repeat(splits.column, np.diff(splits.cut_start))
    return with_ordinal_groups(replace(splits, cuts=place(columns, splits.cuts, highs)), schema)


def with_ordinal_groups(splits: Splits, schema: Schema) -> Splits:
    """The splits, with each cut of an ordinal column restated as two groups of its levels."""
    n_levels = np.zeros(len(splits), np.int64)
    for index in set(splits.column.tolist()) - {LEAF}:  # not all columns, which may be very many
        if schema.columns[index].ordinal:
            n_levels[splits.column == index] = len(schema.columns[index].categories)
    if not n_levels.any():
        return splits
    ordinal, n_cuts = n_levels > 0, np.diff(splits.cut_start)
    last_left = np.full(len(splits), np.inf)
    last_left[n_cuts > 0] = splits.cuts
    n_routes = np.diff(splits.route_start) + n_levels
    is_unordered = np.repeat(~ordinal, n_routes)
    codes = spans(np.zeros_like(n_routes), n_routes).astype(np.int32)
    branches = (codes > np.repeat(last_left, n_routes)).astype(np.int32)
    codes[is_unordered], branches[is_unordered] = splits.route_codes, splits.route_branches
    return replace(
        splits,
        cut_start=offsets(n_cuts * ~ordinal),
        cuts=splits.cuts[np.repeat(~ordinal, n_cuts)],
        route_start=offsets(n_routes),
        route_codes=codes,
        route_branches=branches,
    )
