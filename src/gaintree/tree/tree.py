"""The tree that every algorithm learns, as flat arrays with the nodes in breadth-first order."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans, sums
from gaintree.tree.census import Census
from gaintree.tree.decision import Decision, cutoff_for_recall
from gaintree.tree.estimates import Estimates, Estimation, Probabilities
from gaintree.tree.evidence import Method, Rivals
from gaintree.tree.split import BLEND, LEAF, Splits
from gaintree.tree.stats import NodeStats

if TYPE_CHECKING:
    from gaintree.targets import Target

TEXTBOOK_ROWS = 25  # a tree of no more is shown without rates, unless they were asked for


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. Siblings are adjacent, so the branch counts alone give the shape."""

    target: "Target"
    splits: Splits
    stats: NodeStats  # weighted, as the learner saw them
    method: Method
    reasons: Ints  # int8 values of Reason
    rivals: Rivals
    unweighted: NodeStats | None = None  # where they differ from `stats`; read them as `rows`
    weighed: Census | None = None  # where `weights` were given; read it as `census`
    unshared: Census | None = None  # the rows that come whole, if blanks shared any out
    searched: int = 0  # the columns among which these rows chose the splits; 0 for fresh rows
    estimation: Estimation = field(default_factory=Estimation)
    decision: Decision = field(default_factory=Decision)
    stored: Estimates | None = None  # as a file gave them; read them as `estimates`

    def __len__(self) -> int:
        return len(self.splits)

    @cached_property
    def first_child(self) -> Ints:
        return offsets(self.splits.n_branches)[:-1] + 1

    @cached_property
    def parent(self) -> Ints:
        """The root's is -1."""
        return np.append(-1, np.repeat(np.arange(len(self)), self.splits.n_branches))

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.splits.n_branches[node]))

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, self.children(start - 1).stop))
        return levels

    @cached_property
    def depths(self) -> Ints:
        sizes = [level.stop - level.start for level in self.levels]
        return np.repeat(np.arange(len(sizes)), sizes)

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def is_leaf(self) -> Flags:
        return self.splits.column == LEAF

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def leaves_below(self) -> Ints:
        """The number of leaves that each node leads to, which is 1 for a leaf."""
        return self.sum_upward(self.is_leaf.astype(np.float64)).astype(np.int64)

    def preorder(self) -> Iterator[int]:
        pending = [0]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(self.children(node)))

    @cached_property
    def numbers(self) -> Ints:
        """What every output calls each node: its place from 1 in the order in which they print."""
        sizes = self.sum_upward(np.ones(len(self))).astype(np.int64)
        before = offsets(sizes)
        numbers = np.ones(len(self), np.int64)
        for level in self.levels[1:]:
            parents = self.parent[level]
            numbers[level] = (
                numbers[parents] + 1 + before[level] - before[self.first_child[parents]]
            )
        return numbers

    @cached_property
    def blends(self) -> bool:
        """Whether some split shares a row with a blank among its branches."""
        return bool((self.splits.blank[~self.is_leaf] == BLEND).any())

    @cached_property
    def used_columns(self) -> list[int]:
        return np.unique(self.splits.column[~self.is_leaf]).tolist()

    @property
    def weight(self) -> Floats:
        return self.stats.total

    @property
    def rows(self) -> NodeStats:
        """The real rows, whatever their weights."""
        return self.unweighted or self.stats

    @property
    def census(self) -> Census:
        """The training rows that reach each node, as every figure that people read counts them."""
        return self.weighed or Census(self.rows)

    @property
    def weighted(self) -> bool:
        return self.unweighted is not None

    @cached_property
    def has_class_weights(self) -> bool:
        """Whether the learner weighed the classes otherwise than the census does."""
        return self.weighted and not np.allclose(self.stats[0], self.census.population[0])

    @property
    def shows_rate(self) -> bool:
        """Whether text and pictures give each node's rate of the positive class."""
        asked = self.decision.explicit or self.rows.total[0] > TEXTBOOK_ROWS
        return self.decision.positive is not None and bool(asked)

    @cached_property
    def answering_node(self) -> Ints:
        """The node whose counts give each node's answer: the nearest, upward, that has rows."""
        nodes = np.arange(len(self))
        while (empty := (self.weight[nodes] == 0) & (nodes > 0)).any():
            nodes[empty] = nodes[self.parent[nodes[empty]]]
        return nodes

    @cached_property
    def estimates(self) -> Estimates:
        return self.stored or self.target.estimates(self)

    @property
    def answers(self) -> Array:
        """What each node predicts: a class's code, or a mean."""
        return self.estimates.answers

    @property
    def probabilities(self) -> Probabilities:
        assert self.estimates.probabilities
        return self.estimates.probabilities

    @cached_property
    def shares(self) -> Floats:
        """The part of a blended row that each node gets from its parent."""
        parents = self.parent[1:]
        weights = self.weight[1:] + (sums(parents, self.weight[1:], len(self))[parents] == 0)
        return np.append(1.0, weights / sums(parents, weights, len(self))[parents])

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of the target at each node of a regression tree."""
        weight = np.where(self.weight > 0, self.weight, 1)
        return np.sqrt(self.stats.squared_error) / np.sqrt(weight)  # the variance may overflow

    def falls(self, loss: Floats) -> Floats:
        """How much each split lowers a loss that adds up over leaves. It is 0 at a leaf."""
        return np.where(self.is_leaf, 0, loss - sums(self.parent[1:], loss[1:], len(self)))

    def sum_upward(self, values: Floats) -> Floats:
        """Each node's value plus those of all the nodes below it."""
        totals = values.copy()
        for level in reversed(self.levels[:-1]):
            totals[level] += self.sum_of_children(totals, level)
        return totals

    def pool_upward(self, ended: NodeStats) -> NodeStats:
        """The rows that reach each node, from those that end there."""
        done = [ended.take(np.arange(self.levels[-1].start, len(self)))]
        for level, below in zip(self.levels[-2::-1], self.levels[:0:-1], strict=True):
            nodes = np.arange(level.start, level.stop)
            groups = np.append(nodes, self.parent[below]) - level.start
            done.append(NodeStats.joined([ended.take(nodes), done[-1]]).pooled(groups, len(nodes)))
        return NodeStats.joined(done[::-1])

    def recounted(self, stats: NodeStats, unweighted: NodeStats | None = None) -> Self:
        """The same splits with other rows, from which the answers follow."""
        return replace(
            self,
            stats=stats,
            unweighted=unweighted,
            weighed=None,
            unshared=None,
            stored=None,
        )

    def with_census(self, census: Census, unshared: Census | None, searched: int) -> Self:
        """The tree with these counts of its own rows, whose weights may be at any scale."""
        weighed = None
        if census.is_uneven:
            factor = self.rows.total[0] / census.population.total[0]
            weighed = census.scaled(factor)._replace(rows=self.rows)
            unshared = unshared and unshared.scaled(factor)
        elif unshared:
            unshared = Census(unshared.rows)
        tree = replace(self, weighed=weighed, unshared=unshared, searched=searched)
        return tree if self.decision.min_recall is None else tree.decided(self.decision)

    def decided(self, decision: Decision) -> Self:
        """The same probabilities, with the answers that this decision makes of them."""
        if decision.min_recall is not None and decision.positive is not None:
            hits = self.census.population.of_class(decision.positive)
            ended = np.where(self.is_leaf, hits, self.falls(hits))
            chances = self.probabilities.of_class(decision.positive)
            decision = replace(
                decision, cutoff=cutoff_for_recall(chances, ended, decision.min_recall)
            )
        return self.with_cutoff(decision)

    def with_cutoff(self, decision: Decision) -> Self:
        """As `decided`, for a decision whose cut-off is already worked out."""
        stored = self.stored and Estimates(self.probabilities.answers(decision), self.probabilities)
        return replace(self, decision=decision, stored=stored)

    def sum_of_children(self, values: Floats, level: slice) -> Floats:
        """For each node of a level, its children's values added up."""
        below = slice(level.stop, self.children(level.stop - 1).stop)
        parents = self.parent[below] - level.start
        return sums(parents, values[below], level.stop - level.start)

    def pruned(self, kept: Flags) -> Self:
        """The tree with a leaf in place of each split that is not `kept`."""
        kept = kept & ~self.is_leaf
        nodes = breadth_first(self.first_child, self.splits.n_branches * kept)
        tree = self.reordered(nodes, kept[nodes])
        return tree.cut_back() if len(tree) < len(self) else tree

    def cut_back(self) -> Self:
        """The tree with what follows from its having lost some splits.

        Even fresh rows have now had a say in which are left, and a recall needs another cut-off.
        """
        tree = replace(self, searched=self.searched or 1)
        return tree if self.decision.min_recall is None else tree.decided(self.decision)

    def reordered(self, nodes: Ints, kept: Flags) -> Self:
        return replace(
            self,
            splits=self.splits.take(nodes, kept),
            stats=self.stats.take(nodes),
            unweighted=self.unweighted and self.unweighted.take(nodes),
            weighed=self.weighed and self.weighed.each(lambda stats: stats.take(nodes)),
            unshared=self.unshared and self.unshared.each(lambda stats: stats.take(nodes)),
            stored=self.stored and self.stored.take(nodes),
            reasons=self.reasons[nodes] * kept,
            rivals=self.rivals.take(nodes, kept),
        )


def breadth_first(first_child: Ints, n_children: Ints) -> Ints:
    """The nodes that can be reached from node 0, level by level."""
    levels: list[Ints] = [np.zeros(1, np.int64)]
    while len(levels[-1]):
        levels.append(spans(first_child[levels[-1]], n_children[levels[-1]]))
    return np.concatenate(levels)
