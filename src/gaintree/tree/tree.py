"""The tree that every algorithm learns, as flat arrays with the nodes in breadth-first order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans, sums
from gaintree.tree.evidence import TIE, Method, Reason, Rivals
from gaintree.tree.split import LEAF, Split, Splits

WEIGHT, MEAN, SQUARED_ERROR = range(3)  # the columns of a regression tree's `stats`


@dataclass(eq=False)
class Node:
    """A linked node, for code that builds or reshapes a tree one node at a time."""

    stats: Floats
    split: Split | None = None
    children: list["Node"] = field(default_factory=list, repr=False)
    reason: Reason = Reason.SCORED
    origin: int = 0  # its row in the Rivals that go with it


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. Siblings are adjacent, so the branch counts alone give the shape."""

    splits: Splits
    stats: Floats  # nodes × classes of weights; for regression, nodes × 3
    regression: bool
    method: Method
    reasons: Ints  # int8 values of Reason
    rivals: Rivals
    smoothing: float = 0.0  # a weight spread evenly over the classes in `probabilities`

    @classmethod
    def from_root(
        cls, root: Node, regression: bool, method: Method, rivals: Rivals | None = None
    ) -> Self:
        nodes = [root]
        for node in nodes:
            nodes.extend(node.children)
        splits = Splits.of([node.split for node in nodes])
        inner = splits.column != LEAF
        origins = np.array([node.origin for node in nodes])
        return cls(
            splits,
            np.array([node.stats for node in nodes], np.float64),
            regression,
            method,
            np.array([node.reason for node in nodes], np.int8) * inner,
            rivals.take(origins, inner) if rivals else Rivals.none(len(nodes)),
        )

    def linked(self) -> Sequence[Node]:
        """Every node as a fresh Node, in this tree's order."""
        nodes = [
            Node(stats, self.splits[index], reason=Reason(self.reasons[index]), origin=index)
            for index, stats in enumerate(self.stats)
        ]
        for index, node in enumerate(nodes):
            node.children = [nodes[child] for child in self.children(index)]
        return nodes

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

    def preorder(self) -> Iterator[int]:
        pending = [0]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(self.children(node)))

    @cached_property
    def weight(self) -> Floats:
        return self.stats[:, WEIGHT] if self.regression else self.stats.sum(axis=1)

    @cached_property
    def answering_node(self) -> Ints:
        """The node whose counts give each node's answer: itself, or its parent if it is empty."""
        return np.where(self.weight > 0, np.arange(len(self)), self.parent)

    @cached_property
    def answers(self) -> Array:
        """What each node predicts: the code of its first largest class, or its mean."""
        own = self.stats[:, MEAN] if self.regression else self._largest.argmax(axis=1)
        return own[self.answering_node]

    @cached_property
    def probabilities(self) -> Floats:
        counts = np.where(self._largest, self.stats.max(axis=1, keepdims=True), self.stats)
        counts = counts[self.answering_node] + self.smoothing / self.stats.shape[1]
        return counts / counts.sum(axis=1, keepdims=True)

    @property
    def _largest(self) -> Flags:
        """Fractional weights that tie may differ by rounding, which must not pick the class."""
        most = self.stats.max(axis=1, keepdims=True)
        return self.stats >= most - np.minimum(TIE * most, 0.5)

    @cached_property
    def shares(self) -> Floats:
        """The part of a blended row that each node gets from its parent."""
        siblings = np.bincount(self.parent[1:], self.weight[1:], len(self))
        return np.append(1.0, self.weight[1:] / siblings[self.parent[1:]])

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of the target at each node of a regression tree."""
        return np.sqrt(self.stats[:, SQUARED_ERROR] / self.weight)

    def sum_of_children(self, values: Floats, level: slice) -> Floats:
        """For each node of a level, its children's values added up."""
        below = slice(level.stop, self.children(level.stop - 1).stop)
        parents = self.parent[below] - level.start
        return sums(parents, values[below], level.stop - level.start)

    def pruned(self, kept: Flags) -> Self:
        """The tree with a leaf in place of each split that is not `kept`."""
        kept = kept & ~self.is_leaf
        nodes = breadth_first(self.first_child, self.splits.n_branches * kept)
        return self.reordered(nodes, kept[nodes])

    def reordered(self, nodes: Ints, kept: Flags) -> Self:
        return replace(
            self,
            splits=self.splits.take(nodes, kept),
            stats=self.stats[nodes],
            reasons=self.reasons[nodes] * kept,
            rivals=self.rivals.take(nodes, kept),
        )


def breadth_first(first_child: Ints, n_children: Ints) -> Ints:
    """The nodes that can be reached from node 0, level by level."""
    levels: list[Ints] = [np.zeros(1, np.int64)]
    while len(levels[-1]):
        levels.append(spans(first_child[levels[-1]], n_children[levels[-1]]))
    return np.concatenate(levels)
