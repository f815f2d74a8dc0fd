"""The amounts of the rows that end at each node: all of them, or a sketch that adds up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from gaintree.predict.ranks_kernel import rows_at_ranks
from gaintree.predict.router import RoutedRows
from gaintree.support.arrays import Floats, Ints, offsets, spans, sums
from gaintree.support.workers import Workers

EXACT_ENTRIES = 2**18  # a sketch of no more keeps every amount
THINNED_ENTRIES = 1000  # of a node. One thinning moves a rank by at most half of one of them
RANGE_ENTRIES = 2**17  # so many are sorted within the processor's cache
EDGE_STEP = 499  # one entry in so many helps to place the ranges
MOST_RANGES = 8  # as each takes a pass over all the entries


class Amounts(NamedTuple):
    """Entries that each have a node, an amount, a positive weight, and the rows that hold it."""

    nodes: Ints
    values: Floats
    weights: Floats
    rows: Floats

    @classmethod
    def of(cls, routed: RoutedRows, values: Floats, weightings: Sequence[Floats | None]) -> Self:
        """Some rows at the nodes where they end. The `weightings` are as in `population_sums`."""
        rows = np.ones(len(values)) if weightings[0] is None else weightings[0]
        weights = weightings[1] if len(weightings) > 1 else None
        all_rows = cls(
            routed.ends.astype(np.int32), values, rows if weights is None else weights, rows
        )
        is_whole = (all_rows.nodes >= 0) & (all_rows.weights > 0)
        if is_whole.all():
            return all_rows
        parts = [all_rows.take(np.flatnonzero(is_whole))]
        for at, nodes, shares in routed.parts():
            some = all_rows.take(at)
            part = cls(
                nodes.astype(np.int32), some.values, some.weights * shares, some.rows * shares
            )
            parts.append(part.take(np.flatnonzero(part.weights > 0)))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Amounts"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, entries: Ints) -> Self:
        rows = self.rows.take(entries)
        weights = rows if self.weights is self.rows else self.weights.take(entries)
        return type(self)(self.nodes.take(entries), self.values.take(entries), weights, rows)

    def ascending(self, workers: Workers) -> Self:
        """The entries in the order of their amounts. Many are sorted one range at a time."""
        values = self.values
        n_ranges = min(len(values) // RANGE_ENTRIES, MOST_RANGES)
        if n_ranges < 2:
            return self.take(np.argsort(values))
        some = np.sort(values[::EDGE_STEP])
        edges = [-np.inf, *some[np.arange(1, n_ranges) * len(some) // n_ranges], np.inf]

        def sorted_between(ends: tuple[float, float]) -> Amounts:
            part = self.take(np.flatnonzero((ends[0] < values) & (values <= ends[1])))
            return part.take(np.argsort(part.values))

        return self.joined(workers.map(sorted_between, list(pairwise(edges))))

    def at_ranks(self, parents: Ints, owners: Ints, ranks: Floats) -> tuple[Ints, Floats]:
        """Looks up ranks among entries that ascend. An entry also counts at the nodes above it.

        Args:
            parents: The parent of each node, or -1.
            owners: The node of each rank.
            ranks: Each is an amount of weight, below that of its node.

        Returns:
            The entry at each rank, and the rows of its node that lie below that rank.
        """
        # NumPy sorts complex numbers by their two parts in turn, and merges any ascending runs.
        order = np.argsort(owners + 1j * ranks, kind="stable")
        starts = offsets(np.bincount(owners, minlength=len(parents)))
        found = rows_at_ranks(parents, self.nodes, self.weights, self.rows, starts, ranks[order])
        entries, places = np.empty(len(ranks), np.int64), np.empty(len(ranks))
        entries[order], places[order] = found
        return entries, places

    def thinned(self) -> Self:
        """The amounts with at most `THINNED_ENTRIES` a node, evenly spaced in its weight."""
        is_crowded = np.bincount(self.nodes) > THINNED_ENTRIES
        totals = sums(self.nodes, self.weights, 0)
        ascending = self.ascending(Workers(1))
        owners, ranks = even_ranks(totals, is_crowded * THINNED_ENTRIES)
        found, _ = ascending.at_ranks(np.full(len(totals), -1, np.int64), owners, ranks)
        entries, repeats = np.unique(found, return_counts=True)
        kept = ascending.take(entries)
        kept = kept._replace(weights=repeats * totals[kept.nodes] / THINNED_ENTRIES)
        return self.joined([kept, self.take(np.flatnonzero(~is_crowded[self.nodes]))])


def even_ranks(totals: Floats, n_parts: Ints) -> tuple[Ints, Floats]:
    """The middles of equal parts of each node's total.

    Returns:
        The node of each middle, and its rank.
    """
    owners = np.repeat(np.arange(len(totals)), n_parts)
    middles = spans(np.zeros_like(n_parts), n_parts) + 0.5
    return owners, middles * totals[owners] / n_parts[owners]


@dataclass(frozen=True, eq=False)
class AmountSketch:
    """The amounts of any number of batches, in bounded memory. One batch alone is kept whole.

    Only amounts that have been thinned equally often are thinned again together, so that errors
    grow with the logarithm of the rows, whatever their order.
    """

    by_thinnings: Mapping[int, Amounts]

    @classmethod
    def of(cls, amounts: Amounts) -> Self:
        return cls({0: amounts})

    @property
    def amounts(self) -> Amounts:
        parts = list(self.by_thinnings.values())
        return parts[0] if len(parts) == 1 else Amounts.joined(parts)

    def __add__(self, other: Self) -> Self:
        merged = dict(self.by_thinnings)
        for thinnings, amounts in sorted(other.by_thinnings.items()):
            while thinnings in merged:
                amounts = Amounts.joined([merged.pop(thinnings), amounts])
                if not thinnings and len(amounts.values) <= EXACT_ENTRIES:
                    break
                thinnings, amounts = thinnings + 1, amounts.thinned()
            merged[thinnings] = amounts
        return type(self)(merged)
