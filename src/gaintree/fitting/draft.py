"""The one tree that can change: linked nodes with any number of branches.

A node holds no counts. It names the nodes of finished trees whose rows and scores are its own, so
those who move rows between nodes count them again afterwards, with `Tree.recounted`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Competitors, Method, Reason
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import LEAF, Split, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

UNSCORED = Method(Criterion.ERRORS, "errors", "")


@dataclass(eq=False, slots=True)
class DraftNode:
    split: Split | None = None
    children: list["DraftNode"] = field(default_factory=list, repr=False)
    reason: Reason = Reason.SCORED
    origin: int | None = None  # the node, in the tree that it came from, that has its competitors
    holds: tuple[int, ...] = ()  # the nodes of that tree whose rows, together, are its rows

    def nodes(self) -> list["DraftNode"]:
        """This and all below it, in the order of a Tree."""
        nodes = [self]
        for node in nodes:
            if node.split:
                nodes.extend(node.children)
        return nodes


def linked(tree: Tree) -> list[DraftNode]:
    """Every node of a tree, in its order."""
    nodes = [DraftNode(origin=index, holds=(index,)) for index in range(len(tree))]
    for index in np.flatnonzero(~tree.is_leaf).tolist():
        node, children = nodes[index], tree.children(index)
        node.split, node.reason = tree.splits[index], Reason(tree.reasons[index])
        node.children = nodes[children.start : children.stop]
    return nodes


def finished(root: DraftNode, tree: Tree) -> Tree:
    """The Tree of these nodes. `tree` is where they came from, and gives all but the shape."""
    nodes = root.nodes()
    splits = Splits.of([node.split for node in nodes])
    inner = splits.column != LEAF
    origins = np.array([-1 if node.origin is None else node.origin for node in nodes])
    held = np.array([index for node in nodes for index in node.holds], np.int64)
    holders = np.repeat(np.arange(len(nodes)), [len(node.holds) for node in nodes])

    def pooled(stats: NodeStats) -> NodeStats:
        return stats.take(held).pooled(holders, len(nodes))

    return replace(
        tree,
        splits=splits,
        counts=tree.counts.each(pooled),
        reasons=np.array([node.reason for node in nodes], np.int8) * inner,
        competitors=tree.competitors.take(origins, inner & (origins >= 0)),
        stored=None,
    )


def one_leaf(stats: Floats, target: Target, method: Method = UNSCORED) -> Tree:
    """A tree with no split, whose rows add up to this one dense row of `stats`."""
    return Tree(
        Splits.of([None]),
        counts=Counts(target.stats(stats)),
        target=target,
        method=method,
        reasons=np.zeros(1, np.int8),
        competitors=Competitors.none(1),
    )


def stump(split: Split, like: Tree) -> Tree:
    """One split with its leaves, yet to be counted."""
    return finished(DraftNode(split, [DraftNode() for _ in range(split.n_branches)]), like)


class Grafted(NamedTuple):
    tree: Tree
    origins: Ints  # of each node, in the old tree followed by each of the subtrees


def grafted(tree: Tree, subtrees: Mapping[int, Tree]) -> Grafted:
    """The tree with each subtree, and its counts and scores, in place of that node."""
    parts = [tree, *subtrees.values()]
    roots = np.cumsum([0, *map(len, parts)])
    splits = Splits.joined([part.splits for part in parts])
    first_child = np.concatenate(
        [part.first_child + root for part, root in zip(parts, roots, strict=False)]
    )
    stand_in = np.arange(len(splits))
    stand_in[list(subtrees)] = roots[1:-1]
    nodes = stand_in[breadth_first(first_child[stand_in], splits.n_branches[stand_in])]
    inner = splits.column[nodes] != LEAF
    counts = Counts.joined([part.counts.without_population() for part in parts])
    whole = replace(
        tree,
        splits=splits.take(nodes, inner),
        counts=counts.take(nodes),
        reasons=np.concatenate([part.reasons for part in parts])[nodes],
        competitors=_joined([part.competitors for part in parts]).take(nodes, inner),
        stored=None,
    )
    return Grafted(whole, nodes)


def subtree(tree: Tree, node: int) -> Tree:
    """A node and all below it, as a tree."""
    nodes = np.flatnonzero(below(tree, node))
    return tree.reordered(nodes, ~tree.is_leaf[nodes])


def below(tree: Tree, node: int) -> Flags:
    """Marks a node and all below it."""
    marked = np.arange(len(tree)) == node
    for level in tree.levels[tree.depths[node] + 1 :]:
        marked[level] = marked[tree.parent[level]]
    return marked


def _joined(parts: Sequence[Competitors]) -> Competitors:
    whole = Competitors.none(
        sum(len(part.column) for part in parts), max(part.column.shape[1] for part in parts)
    )
    start = 0
    for part in parts:
        whole.put(slice(start, start + len(part.column)), part, slice(None))
        start += len(part.column)
    return whole
