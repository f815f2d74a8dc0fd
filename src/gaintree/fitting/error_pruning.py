"""C4.5's pruning: pessimistic estimates of the errors, with subtree raising."""

import numpy as np

from gaintree.fitting.routing import NodeMembers, distribute, with_branch_for_each_value
from gaintree.support.arrays import Flags, Floats
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.split import BLEND, Split
from gaintree.tree.tree import Node, Tree

CONFIDENCE = 0.25
Z = 0.6744897501960817  # the normal deviate that is passed with that chance
SIMPLER_WINS_WITHIN = 0.1
TOLERANCE = 1e-6


def training_errors(stats: Floats) -> Floats:
    return stats.sum(axis=1) - stats.max(axis=1)


def estimated_errors(weight: Floats, errors: Floats) -> Floats:
    """An upper bound on the errors that a leaf would make on as many new rows."""
    n = np.maximum(weight, TOLERANCE)
    at_least_one = np.maximum(errors, 1)
    rate = np.minimum((at_least_one + 0.5) / n, 1)
    spread = Z * np.sqrt(rate * (1 - rate) / n + Z * Z / (4 * n * n))
    wilson = n * (rate + Z * Z / (2 * n) + spread) / (1 + Z * Z / n)
    extra = np.where(
        at_least_one + 0.5 >= n, np.maximum(n - at_least_one, 0), wilson - at_least_one
    )
    flawless = n * (1 - CONFIDENCE ** (1 / n))
    extra = np.where(errors < 1, flawless + errors * (extra - flawless), extra)
    return np.where(weight > TOLERANCE, errors + extra, 0)


def cheapest_pruning(
    tree: Tree, leaf_cost: Floats, margin: float = 0.0, splittable: Flags | None = None
) -> Flags:
    """Which splits to keep so that the leaves cost least in all.

    Unless it was forced, a split must be `splittable` and save more than `margin`.
    """
    cost = leaf_cost.copy()
    forced = tree.reasons == Reason.FORCED
    kept = ~tree.is_leaf if splittable is None else ~tree.is_leaf & (splittable | forced)
    for level in reversed(tree.levels[:-1]):
        below = tree.sum_of_children(cost, level)
        kept[level] &= (below < cost[level] - margin) | forced[level]
        cost[level] = np.where(kept[level], below, cost[level])
    return kept


def prune_by_errors(tree: Tree, table: Table) -> Tree:
    tree = tree.pruned(cheapest_pruning(tree, Criterion.ERRORS.loss(tree.stats), margin=1e-3))
    nodes = tree.linked()
    _Raiser(table).prune(nodes[0])
    return Tree.from_root(nodes[0], False, tree.method, tree.rivals)


class _Raiser:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.estimates: dict[Node, float] = {}  # of finished subtrees whose parents are not

    def prune(self, root: Node) -> None:
        """Visits a node on the way down, to count it, and on the way up, to judge it."""
        pending = [(root, NodeMembers.whole(self.table), False, False)]
        while pending:
            node, part, moved, judged = pending.pop()
            if judged:
                if self._judge(node, part):
                    pending.append((node, part, True, False))
            elif node.split:
                node.split, node.children, parts = self._feed(node, node.split, part)
                if moved:
                    node.reason = Reason.REFITTED
                    for child, rows in zip(node.children, parts, strict=True):
                        child.stats = rows.stats(self.table)
                pending.append((node, part, moved, True))
                below = zip(node.children, parts, strict=True)
                pending.extend((child, rows, moved, False) for child, rows in below if child.split)

    def _judge(self, node: Node, part: NodeMembers) -> bool:
        """Makes a node a leaf, or keeps it, or (returning True) raises its largest branch."""
        stats = np.array([node.stats, *(child.stats for child in node.children)])
        weights = stats.sum(axis=1)
        as_leaf, *as_leaves = estimated_errors(weights, training_errors(stats)).tolist()
        as_subtree = sum(map(self.estimates.pop, node.children, as_leaves))
        if node.reason is Reason.FORCED:
            self.estimates[node] = as_subtree
            return False
        last_largest = np.flatnonzero(weights[1:] >= weights[1:].max() - TOLERANCE)[-1]
        largest = node.children[last_largest]
        as_branch = self._estimate_when_fed(largest, part) if largest.split else as_leaf
        within = SIMPLER_WINS_WITHIN + TOLERANCE
        if as_leaf <= min(as_subtree, as_branch) + within:
            node.split, node.children = None, []
        elif as_branch <= as_subtree + within:
            node.split, node.children, node.origin = largest.split, largest.children, largest.origin
            return True
        else:
            self.estimates[node] = as_subtree
        return False

    def _estimate_when_fed(self, top: Node, part: NodeMembers) -> float:
        leaves = []
        pending = [(top, part)]
        while pending:
            node, part = pending.pop()
            if node.split:
                _, children, parts = self._feed(node, node.split, part)
                pending.extend(zip(children, parts, strict=True))
            elif len(part.rows):
                leaves.append(part.stats(self.table))
        stats = np.array(leaves)
        return float(estimated_errors(stats.sum(axis=1), training_errors(stats)).sum())

    def _feed(
        self, node: Node, split: Split, part: NodeMembers
    ) -> tuple[Split, list[Node], list[NodeMembers]]:
        """Rows from higher up may hold values for which an `id3` split needs new branches."""
        children = node.children
        if split.blank != BLEND:
            cells = self.table.columns[split.column][part.rows]
            split, old = with_branch_for_each_value(split, cells)
            children = [children[at] if at >= 0 else Node(np.zeros_like(node.stats)) for at in old]
        return split, children, distribute(split, self.table, part)
