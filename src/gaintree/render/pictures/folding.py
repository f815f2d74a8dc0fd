"""Chooses the part of a tree to show, and says what that hides."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.render.view.strength import split_strengths
from gaintree.tree.tree import Tree


class ShownNode(NamedTuple):
    """One box of a picture: a node, or the smallest branches of a wide node gathered into one."""

    node: int  # for gathered branches, the node that they leave
    above: int  # the place of its parent among the boxes; -1 for the root
    depth: int
    folded: bool = False  # it has branches that are not shown
    gathered: tuple[int, ...] = ()

    @property
    def nodes(self) -> tuple[int, ...]:
        """The nodes that it stands for."""
        return self.gathered or (self.node,)


def fold(
    tree: Tree, depth: int, max_branches: int, opened: Collection[int] = ()
) -> Iterator[ShownNode]:
    """The boxes down to a depth, level by level. The `opened` nodes are open at any depth."""

    def shown(node: int, above: int, level: int) -> ShownNode:
        return ShownNode(
            node, above, level, not (level < depth or node in opened or tree.is_leaf[node])
        )

    boxes = [shown(0, -1, 0)]
    for place, box in enumerate(boxes):
        yield box
        if box.folded or box.gathered:
            continue
        kept, gathered = _largest(tree, box.node, max_branches, opened)
        boxes += [shown(child, place, box.depth + 1) for child in kept]
        if gathered:
            boxes.append(ShownNode(box.node, place, box.depth + 1, True, tuple(gathered)))


def strongest_splits(tree: Tree, max_boxes: int, max_branches: int) -> list[int]:
    """The splits to open, strongest first, until one more would show too many boxes.

    Each comes after its parent, so any first part of the list can be opened by itself.
    """
    strengths, rows = split_strengths(tree), tree.counts.rows.total
    order, n_boxes = [], 1
    pending = [] if tree.is_leaf[0] else [(0.0, 0.0, 0)]
    while pending:
        node = heapq.heappop(pending)[-1]
        kept, gathered = _largest(tree, node, max_branches, ())
        n_boxes += len(kept) + bool(gathered)
        if n_boxes > max_boxes:
            break
        order.append(node)
        for child in kept:
            if not tree.is_leaf[child]:
                heapq.heappush(pending, (-strengths.item(child), -rows.item(child), child))
    return order


def what_is_hidden(tree: Tree, boxes: Sequence[ShownNode]) -> str:
    """A sentence on how many leaves are hidden. Empty if the whole tree is shown."""
    hidden = tree.n_leaves - sum(bool(tree.is_leaf[box.node]) for box in boxes)
    if not hidden:
        return ""
    return f"{hidden:,} of {tree.n_leaves:,} leaves are hidden in the dashed cards."


def _largest(
    tree: Tree, node: int, max_branches: int, opened: Collection[int]
) -> tuple[Sequence[int], Sequence[int]]:
    """Chooses which of a node's branches get a box of their own.

    Returns:
        The children that do, and the smaller ones that are gathered into one.
    """
    children = tree.children(node)
    if len(children) <= max_branches:
        return children, ()
    by_size = np.argsort(-tree.counts.rows.total[children.start : children.stop], kind="stable")
    kept = set((by_size[: max_branches - 1] + children.start).tolist())
    kept.update(child for child in children if child in opened)
    gathered = [child for child in children if child not in kept]
    return (sorted(kept), gathered) if len(gathered) > 1 else (children, ())
