"""Ways to build a Tree, which never changes, out of linked nodes or out of other trees.

A `DraftNode` holds no counts. It names the nodes of a finished tree whose rows and scores are its
own, so code that moves rows between nodes counts them again afterwards, with `Tree.recounted`.
A tree that is built here has no names, since its nodes' rules may have changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Competitors, Method, Reason
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import LEAF, Split, Splits
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

UNSCORED = Method(Criterion.ERRORS, "errors", "")


@dataclass(eq=False, slots=True)
class DraftNode:
    """A node that can be changed, with links to any number of children."""

    split: Split | None = None
    children: list[Self] = field(default_factory=list, repr=False)
    reason: Reason = Reason.SCORED
    origin: int | None = None  # the node, in the tree that it came from, that has its competitors
    rows_of: tuple[int, ...] = ()  # the nodes of that tree whose rows, together, are its rows

    def nodes(self) -> list[Self]:
        """This node and all its descendants, breadth first, as a Tree orders them."""
        nodes = [self]
        for node in nodes:
            if node.split:
                nodes.extend(node.children)
        return nodes


def draft_nodes(tree: Tree) -> list[DraftNode]:
    """A linked copy of each node of a tree, in its order."""
    nodes = [DraftNode(origin=index, rows_of=(index,)) for index in range(len(tree))]
    for index in np.flatnonzero(~tree.is_leaf).tolist():
        node, children = nodes[index], tree.children(index)
        node.split, node.reason = tree.splits[index], Reason(tree.reasons[index])
        node.children = nodes[children.start : children.stop]
    return nodes


def tree_of_draft(root: DraftNode, original: Tree) -> Tree:
    """The Tree of some linked nodes. The `original` that they came from gives all but the shape."""
    nodes = root.nodes()
    splits = Splits.of([node.split for node in nodes])
    inner = splits.column != LEAF
    origins = np.array([-1 if node.origin is None else node.origin for node in nodes])
    old_nodes = np.array([index for node in nodes for index in node.rows_of], np.int64)
    new_nodes = np.repeat(np.arange(len(nodes)), [len(node.rows_of) for node in nodes])
    return replace(
        original,
        splits=splits,
        counts=original.counts.take(old_nodes).pooled(new_nodes, len(nodes)),
        reasons=np.array([node.reason for node in nodes], np.int8) * inner,
        competitors=original.competitors.take(origins, inner & (origins >= 0)),
        stored=None,
        names={},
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
    """A tree of one split, yet to be counted, with the target and the settings of another."""
    return tree_of_draft(DraftNode(split, [DraftNode() for _ in range(split.n_branches)]), like)


class Grafted(NamedTuple):
    tree: Tree
    origins: Ints  # of each node, in the old tree followed by each of the subtrees


def grafted(tree: Tree, subtrees: Mapping[int, Tree]) -> Grafted:
    """The tree with each subtree, and its counts and scores, in place of the node of that key."""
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
        competitors=_concatenated([part.competitors for part in parts]).take(nodes, inner),
        stored=None,
        names={},
    )
    return Grafted(whole, nodes)


def subtree(tree: Tree, node: int) -> Tree:
    """A node and all its descendants, as a tree."""
    nodes = np.flatnonzero(in_subtree(tree, node))
    return tree.reordered(nodes, ~tree.is_leaf[nodes])


def in_subtree(tree: Tree, node: int) -> Flags:
    """Marks a node and all its descendants."""
    first = tree.numbers[node]  # in preorder, they follow it
    return (first <= tree.numbers) & (tree.numbers < first + tree.subtree_sizes[node])


def _concatenated(parts: Sequence[Competitors]) -> Competitors:
    n_nodes = sum(len(part.column) for part in parts)
    whole = Competitors.none(n_nodes, max(part.column.shape[1] for part in parts))
    start = 0
    for part in parts:
        whole.put(slice(start, start + len(part.column)), part, slice(None))
        start += len(part.column)
    return whole
