"""Restates a tree that a teacher helped to shape in terms of the real rows alone."""

from dataclasses import replace

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.fitting.growth import SLACK
from gaintree.fitting.recipe import Place
from gaintree.fitting.routing import NodeMembers, branches_of
from gaintree.support.arrays import Array, Flags
from gaintree.table.table import Table
from gaintree.tree.evidence import Reason
from gaintree.tree.split import STOP, Split
from gaintree.tree.tree import Node, Tree


def grounded(root: Node, grown: Tree, table: Table, min_leaf: float, place: Place) -> Tree:
    """The counts, thresholds and lists of categories all come from the rows that reach a node.

    A split that leaves less than `min_leaf` on one side gives way to its other side. `root` came
    from `grown`, whose stats are of the real rows too.
    """
    top = [root]
    highs: dict[Node, float] = {}
    pending = [(top, 0, NodeMembers.whole(table))]
    while pending:
        siblings, position, part = pending.pop()
        node = siblings[position]
        node.stats = part.stats(table)
        if not node.split:
            continue
        cells = table.columns[node.split.column][part.rows]
        goes_right = branches_of(node.split, cells) == 1
        weights = np.bincount(goes_right, part.weights, 2)
        if weights.min() <= max(min_leaf - SLACK, 0):
            siblings[position] = node.children[int(weights.argmax())]
            pending.append((siblings, position, part))
            continue
        if node.reason is Reason.SCORED and not _as_grown(node, weights, grown):
            node.reason = Reason.REFITTED
        if _reads_backward(node.split, cells, goes_right):
            node.children.reverse()
            goes_right = ~goes_right
        node.split, highs[node] = _split_of(node.split, cells, goes_right)
        pending.append((node.children, 0, part.take(~goes_right)))
        pending.append((node.children, 1, part.take(goes_right)))

    nodes = list(top)
    for node in nodes:
        nodes.extend(node.children)
    tree = Tree.from_root(top[0], grown.regression, grown.method, grown.rivals)
    has_cut = np.diff(tree.splits.cut_start) > 0
    above = np.array([highs[node] for node in nodes if node.split and node.split.cuts])
    cuts = place(tree.splits.column[has_cut], tree.splits.cuts, above)
    tree.rivals.threshold[has_cut & (tree.reasons == Reason.SCORED), :1] = cuts[
        tree.reasons[has_cut] == Reason.SCORED, None
    ]
    return with_larger_branch_defaults(replace(tree, splits=replace(tree.splits, cuts=cuts)))


def _as_grown(node: Node, weights: Array, grown: Tree) -> bool:
    assert node.split
    first = grown.first_child[node.origin]
    moved = np.sort(weights) - np.sort(grown.weight[first : first + 2])
    return node.split.column == grown.splits.column[node.origin] and abs(moved).max() < SLACK


def _is_blank(split: Split, cells: Array) -> Flags:
    return cells == BLANK if split.groups else np.isnan(cells)


def _reads_backward(split: Split, cells: Array, goes_right: Flags) -> bool:
    """The first branch is to hold the first category or the lowest number, not only blanks."""
    known = ~_is_blank(split, cells)
    return bool(goes_right[known][cells[known].argmin()])


def _split_of(old: Split, cells: Array, goes_right: Flags) -> tuple[Split, float]:
    """Its cut is the greatest value on the left. Also returns the least on the right."""
    blanks = _is_blank(old, cells)
    left, right = cells[~goes_right & ~blanks], cells[goes_right & ~blanks]
    blank = int(goes_right[blanks][0]) if blanks.any() else STOP
    split = Split(old.column, 2, blank=blank, saw_blank=blank != STOP)
    if old.groups:
        groups = tuple(tuple(np.unique(side).tolist()) for side in (left, right))
        return replace(split, groups=groups), np.nan
    if not len(right):
        return split, np.nan
    return replace(split, cuts=(float(left.max()),)), float(right.min())
