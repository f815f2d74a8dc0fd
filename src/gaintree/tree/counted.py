"""A tree as a kind of target sees it: its shape, its counts and its answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.counts import Counts
from gaintree.tree.decision import Decision
from gaintree.tree.estimates import Estimates, Estimation, Probabilities
from gaintree.tree.shape import Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class CountedTree(Shape, ABC):
    """A `Tree` without its target and evidence, so that a target can take one as an argument."""

    counts: Counts  # the training rows that reach each node
    estimation: Estimation = field(default_factory=Estimation)
    decision: Decision = field(default_factory=Decision)

    @property
    @abstractmethod
    def estimates(self) -> Estimates:
        """What each node answers, with its probabilities if it answers with a class."""

    @property
    def answers(self) -> Array:
        """What each node predicts: a class's code, or a number."""
        return self.estimates.answers

    @property
    def probabilities(self) -> Probabilities:
        assert self.estimates.probabilities
        return self.estimates.probabilities

    @cached_property
    def ending_counts(self) -> Counts:
        """The training rows that end at each node, with each row whole."""
        reached = self.counts.unshared or replace(self.counts, by_learner=None)
        of_leaves = reached.distributions and reached.distributions.known_at(self.is_leaf)
        ended = replace(reached, scores=None).each(self.ended_at)
        return replace(ended, distributions=of_leaves)

    @cached_property
    def answering_node(self) -> Ints:
        """The node whose counts give each node's answer: the nearest, upward, that has rows."""
        nodes = np.arange(len(self))
        while (empty := (self.counts.weighted.total[nodes] == 0) & (nodes > 0)).any():
            nodes[empty] = nodes[self.parent[nodes[empty]]]
        return nodes

    @cached_property
    def shares(self) -> Floats:
        """The part of a blended row that each node gets from its parent."""
        parents, weights = self.parent[1:], self.counts.weighted.total[1:]
        weights = weights + (sums(parents, weights, len(self))[parents] == 0)
        return np.append(1.0, weights / sums(parents, weights, len(self))[parents])
