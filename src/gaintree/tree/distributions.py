"""How an amount is spread over the rows of each node."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans

PERCENTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}
LEVELS = np.array(list(PERCENTILES.values()))
MOST_POINTS = 100  # so that a node's points place any amount within 0.5% of its rank
LEAST_DRAWN_POINTS = 20  # fewer have no shape to draw


@dataclass(frozen=True, eq=False)
class Distributions:
    """Each node's percentiles, and some points from which those of joined nodes follow.

    Attributes:
        percentiles: Nodes × `PERCENTILES`, with NaN for one that is not known.
        starts: Node i owns the points from `starts[i]` to `starts[i + 1]`. It may have none.
        points: Amounts that ascend within a node. Each stands for an equal part of its weight.
    """

    percentiles: Floats
    starts: Ints
    points: Floats

    def points_of(self, node: int) -> Floats:
        return self.points[self.starts[node] : self.starts[node + 1]]

    def take(self, nodes: Ints) -> Self:
        lengths = np.diff(self.starts)[nodes]
        points = self.points[spans(self.starts[nodes], lengths)]
        return type(self)(self.percentiles[nodes], offsets(lengths), points)

    def known_at(self, is_known: Flags) -> Self:
        """The distributions with the percentiles of only some nodes."""
        return replace(self, percentiles=np.where(is_known[:, None], self.percentiles, np.nan))

    def pooled(self, groups: Ints, n_groups: int, weights: Floats) -> Self:
        """The rows of all the nodes in each group together. `weights` are those of the nodes."""
        filled = np.flatnonzero(weights > 0)
        parts = [self, self._of_one(np.full(len(LEVELS), np.nan), np.empty(0))]
        sources = np.full(n_groups, len(groups))  # places in `parts`; at first, the empty node's
        sources[groups[filled]] = filled
        for group in np.flatnonzero(np.bincount(groups[filled]) > 1).tolist():
            sources[group] = len(groups) + len(parts) - 1
            parts.append(self._mixture(filled[groups[filled] == group], weights))
        return self._joined(parts).take(sources)

    def _mixture(self, nodes: Ints, weights: Floats) -> Self:
        """One node of the rows of several. It lacks any percentile that one of them lacks."""
        some = self.take(nodes)
        lengths = np.diff(some.starts)
        if not lengths.all():
            return self._of_one(np.full(len(LEVELS), np.nan), np.empty(0))
        order = np.argsort(some.points, kind="stable")
        reached = np.repeat(weights[nodes] / lengths, lengths)[order].cumsum()

        def at(shares: Floats) -> Floats:
            return some.points[order[np.searchsorted(reached, shares * reached[-1])]]

        is_known = ~np.isnan(some.percentiles).any(axis=0)
        middles = (np.arange(MOST_POINTS) + 0.5) / MOST_POINTS
        return self._of_one(np.where(is_known, at(LEVELS), np.nan), at(middles))

    @classmethod
    def _of_one(cls, percentiles: Floats, points: Floats) -> Self:
        return cls(percentiles[None], np.array([0, len(points)]), points)

    @classmethod
    def _joined(cls, parts: list[Self]) -> Self:
        """One record with the nodes of all the parts, end to end."""
        return cls(
            np.concatenate([part.percentiles for part in parts]),
            offsets(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.points for part in parts]),
        )
