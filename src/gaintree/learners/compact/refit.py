"""Tree alternating optimisation: improves one split at a time, with the rest of the tree held."""

import numpy as np

from gaintree.counts.coded import CodedColumns
from gaintree.learners.compact.refit_kernel import Refitter
from gaintree.learners.compact.teacher import AugmentedTable
from gaintree.support.arrays import Flags, Ints
from gaintree.tree.split import LEAF, Split
from gaintree.tree.tree import Node, Tree

PASSES = 4


class CodedTree:
    """A two-way tree over coded columns, in arrays that can be changed."""

    def __init__(self, tree: Tree, columns: CodedColumns) -> None:
        self.columns = columns
        self.column = tree.splits.column.copy()
        self.children = (tree.first_child[:, None] + [0, 1]).astype(np.int32)
        self.answers = tree.answers.astype(np.int32)
        self.last_left = np.zeros(
            len(tree), np.int32
        )  # the highest code of a number that goes left
        self.sides = np.zeros((len(tree), columns.most_categories + 1), np.uint8)  # of other codes
        for node in range(len(tree)):
            if not (split := tree.splits[node]):
                continue
            self.sides[node] = split.unseen
            self.sides[node, 0] = split.blank
            for side, group in enumerate(split.groups):
                self.sides[node, np.array(group, int) + 1] = side
            if (values := columns.columns[split.column].highs) is not None:
                cut = split.cuts[0] if split.cuts else np.inf
                self.last_left[node] = np.searchsorted(values, cut, "right") - 1

    def n_leaves(self, node: int) -> int:
        nodes = [node]
        for each in nodes:
            if self.column[each] != LEAF:
                nodes.extend(self.children[each].tolist())
        return (len(nodes) + 1) // 2

    def linked(self, nodes: list[Node], root: int) -> Node:
        """Puts the tests and the shape as they now are on the original tree's nodes."""
        reached = [root]
        for index in reached:
            if self.column[index] != LEAF:
                reached.extend(children := self.children[index].tolist())
                nodes[index].children = [nodes[child] for child in children]
                nodes[index].split = self._split(index)
        return nodes[root]

    def _split(self, node: int) -> Split:
        index, blank = int(self.column[node]), int(self.sides[node, 0])
        column = self.columns.columns[index]
        if column.highs is not None:
            cut = column.highs[min(self.last_left[node], column.n_codes - 1)]
            return Split(index, 2, cuts=(float(cut),), blank=blank)
        sides = self.sides[node, 1 : column.n_codes]
        groups = tuple(tuple(np.flatnonzero(sides == side).tolist()) for side in (0, 1))
        return Split(index, 2, groups=groups, blank=blank)


def refit(tree: Tree, augmented: AugmentedTable, fixed: Flags, price: float) -> Node:
    """Each node that is not `fixed` takes its best test, or gives way to one of its subtrees.

    `price` is the weight of errors that a leaf must save. A leaf answers as its real rows do.
    """
    coded = CodedTree(tree, augmented.columns)
    labels, weights = augmented.table.target, augmented.table.weights
    assert weights is not None
    refitter = Refitter(coded, augmented.columns, labels, weights)
    root = np.zeros(1, np.int32)
    for _ in range(PASSES):
        changed = False
        # A node is reached through a one-item view of its parent's link, so it can be replaced.
        pending: list[tuple[Ints, Ints]] = [(root, np.arange(len(labels), dtype=np.int32))]
        while pending:
            link, rows = pending.pop()
            node = int(link[0])
            if coded.column[node] == LEAF:
                if len(real := rows[: np.searchsorted(rows, len(augmented.real))]):
                    coded.answers[node] = np.bincount(labels[real], weights[real]).argmax()
                continue
            if not fixed[node]:
                now, best, all_right = refitter.search(node, rows)
                left, right = coded.children[node].tolist()
                without = price * coded.n_leaves(right), all_right + price * coded.n_leaves(left)
                if max(without) > best:
                    link[0] = right if without[1] > without[0] else left
                    pending.append((link, rows))
                    changed = True
                    continue
                if best > now:
                    refitter.adopt(node)
                    changed = True
            links = coded.children[node, :1], coded.children[node, 1:]
            pending.extend(zip(links, refitter.divide(node, rows), strict=True))
        if not changed:
            break
    return coded.linked(list(tree.linked()), int(root[0]))
