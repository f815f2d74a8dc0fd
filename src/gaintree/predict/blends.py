"""Labelled rows that a blank shares among branches, kept so that they can be scored exactly."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.support.arrays import Floats, Ints, sums
from gaintree.tree.counts import Counts
from gaintree.tree.estimates import Estimates, Probabilities
from gaintree.tree.stats import ClassCounts, NodeStats
from gaintree.tree.tree import Tree

MOST_PARTS = 1_000_000  # with more, a blended row is scored at the node that first shares it


@dataclass(frozen=True, eq=False)
class Blends:
    """Groups of blended rows, each with its parts, beside the rows that end whole at each node."""

    whole: Counts
    blended: Counts  # of each group
    groups: Ints  # of each part, ascending
    nodes: Ints
    shares: Floats

    def plus(self, other: Self) -> Self | None:
        """The rows of both, or None if they are too many to keep."""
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
        """The same rows, with one group for all those that are shared out alike."""
        marks = np.random.default_rng(0).random(len(self.whole.rows))
        signs = sums(self.groups, self.shares * marks[self.nodes], len(self.blended.rows))
        _, firsts, places = np.unique(signs, return_index=True, return_inverse=True)
        parts = np.flatnonzero(firsts[places[self.groups]] == self.groups)
        parts = parts[np.argsort(places[self.groups[parts]], kind="stable")]
        blended = self.blended.each(lambda stats: stats.pooled(places, len(firsts)))
        groups = places[self.groups[parts]]
        return type(self)(self.whole, blended, groups, self.nodes[parts], self.shares[parts])

    def pooled(self, homes: Ints, n_nodes: int) -> Self:
        """The same rows in a top of the tree, where each node's rows end at its home."""
        whole = self.whole.each(lambda stats: stats.pooled(homes, n_nodes))
        return replace(self, whole=whole, nodes=homes[self.nodes])

    def as_leaves(self, tree: Tree) -> tuple[Tree, Counts]:
        """Bare leaves with the estimates that `predict` gives, and the rows of each.

        There is one for each node of the tree, and then one for each group.
        """
        own, n_groups = tree.probabilities, len(self.blended.rows)
        mixed = ClassCounts.from_dense(own.mixed(self.groups, self.nodes, self.shares))
        listed = NodeStats.joined([own.listed, mixed])
        chances = Probabilities(listed, np.append(own.floor, np.zeros(n_groups)))
        answers = np.append(tree.answers, tree.decision.choose(mixed[:]))
        nodes = np.append(np.arange(len(tree)), np.zeros(n_groups, np.intp))
        leaves = tree.reordered(nodes, np.zeros(len(nodes), bool))
        census = Counts.joined([self.whole, self.blended])
        return replace(leaves, stored=Estimates(answers, chances)), census
