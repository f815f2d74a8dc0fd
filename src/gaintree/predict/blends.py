"""Labelled rows that a blank shares among branches, kept so that they can be scored exactly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.support.arrays import Floats, Ints, sums
from gaintree.tree.counts import Counts

MOST_PARTS = 1_000_000  # with more, a blended row is scored at the node that first shares it
SHARE_PLACES = 13


@dataclass(frozen=True, eq=False)
class Blends:
    """Groups of blended rows, each with its parts, beside the rows that end whole at each node."""

    whole: Counts
    blended: Counts  # of each group
    groups: Ints  # of each part, ascending
    nodes: Ints
    shares: Floats

    def plus(self, other: Self) -> Self | None:
        """The two sets of rows together, or None if they have too many parts to keep."""
        if len(self.groups) + len(other.groups) > MOST_PARTS:
            return None
        return type(self)(
            self.whole + other.whole,
            Counts.joined([self.blended, other.blended]),
            np.append(self.groups, other.groups + len(self.blended.rows)),
            np.append(self.nodes, other.nodes),
            np.append(self.shares, other.shares),
        )

    def grouped(self) -> Self:
        """The rows with one group for all those that are shared out alike."""
        node_keys = np.random.default_rng(0).random(len(self.whole.rows))
        fingerprints = sums(
            self.groups, self.shares * node_keys[self.nodes], len(self.blended.rows)
        )
        _, firsts, places = np.unique(fingerprints, return_index=True, return_inverse=True)
        parts = np.flatnonzero(firsts[places[self.groups]] == self.groups)
        parts = parts[np.argsort(places[self.groups[parts]], kind="stable")]
        blended = self.blended.pooled(places, len(firsts))
        groups = places[self.groups[parts]]
        return type(self)(self.whole, blended, groups, self.nodes[parts], self.shares[parts])

    def pooled(self, new_nodes: Ints, n_nodes: int) -> Self:
        """The rows in a pruned subtree, in which those of node i end at `new_nodes[i]`."""
        parts, which = np.unique(self.groups * n_nodes + new_nodes[self.nodes], return_inverse=True)
        # The parts that now end together are one, or the rounding of their sum would rank the rows.
        shares = sums(which, self.shares, len(parts)).round(SHARE_PLACES)
        whole = self.whole.pooled(new_nodes, n_nodes)
        return type(self)(whole, self.blended, parts // n_nodes, parts % n_nodes, shares)
