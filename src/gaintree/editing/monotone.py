"""Refuses an edit that would break a monotone constraint."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.fitting.draft import in_subtree
from gaintree.render.wording import wording_of
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.conditions import Condition, joined, node_conditions, path_conditions
from gaintree.tree.evidence import TIE
from gaintree.tree.monotone import ordered_children
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def _estimates(tree: Tree, clipped: bool) -> Floats:
    """Each node's mean or probability of class 1: as its rows give it, or `clipped` to fit."""
    if not clipped:
        tree = replace(tree, estimation=replace(tree.estimation, monotone=()), stored=None)
    return tree.target.monotone_estimates(tree)


def is_clipped(tree: Tree) -> Flags:
    """Marks the nodes whose estimates had to be clipped to keep the tree monotone."""
    return abs(_estimates(tree, clipped=True) - _estimates(tree, clipped=False)) > _tolerance(tree)


def check_monotone(schema: Schema, tree: Tree, node: int, already_clipped: Flags) -> None:
    """Refuses a tree in which the rows of a leaf below this node go against those of any leaf.

    The nodes that were `already_clipped` before the edit are taken at their clipped estimates.
    """
    checked = in_subtree(tree, node) & ~already_clipped
    suspects = np.flatnonzero(checked & tree.is_leaf & is_clipped(tree)).tolist()
    if not suspects:
        return
    values = np.where(checked, _estimates(tree, clipped=False), _estimates(tree, clipped=True))
    paths, words = dict(path_conditions(schema, tree)), wording_of(tree)

    def described(leaf: int) -> str:
        return f"{words.monotone_phrase(values[leaf])} where {joined(paths[leaf].values())}"

    for leaf, (column, direction) in product(suspects, tree.estimation.monotone):
        for other, side in _comparable_leaves(schema, tree, leaf, dict(paths[leaf]), column):
            if (values[leaf] - values[other]) * side * direction > _tolerance(tree):
                low, high = (leaf, other) if side > 0 else (other, leaf)
                raise GaintreeError(
                    f"That split would break `monotone` for {schema.columns[column].name!r}: "
                    f"the tree would give {described(low)}, and {described(high)}. Choose another."
                )


def _comparable_leaves(
    schema: Schema, tree: Tree, leaf: int, path: dict[int, Condition], column: int
) -> Iterator[tuple[int, int]]:
    """The other leaves that a row of this leaf can reach if only its cell in `column` changes.

    Yields:
        A leaf, and -1 if the cell must fall to reach it, or 1 if it must rise.
    """
    pending, node = [], leaf
    if column not in path or path[column].only_blank:
        return
    while node:  # up to the root, to find the other branches of each split on the column
        node, child = int(tree.parent[node]), node
        if tree.splits.column[node] == column:
            order = ordered_children(tree, node)
            place = order.index(child)
            pending += [
                (each, 1 if at > place else -1, path)
                for at, each in enumerate(order)
                if at != place
            ]
    while pending:  # and down those branches, as far as the row's other cells allow
        node, side, cells = pending.pop()
        if tree.is_leaf[node]:
            yield node, side
        elif (tested := int(tree.splits.column[node])) == column:
            pending += [(child, side, cells) for child in ordered_children(tree, node)]
        else:
            for child, taken in zip(
                tree.children(node), node_conditions(schema, tree, node), strict=True
            ):
                both = cells[tested] & taken if tested in cells else taken
                if both.possible:
                    pending.append((child, side, cells | {tested: both}))


def _tolerance(tree: Tree) -> float:
    """How far two estimates may differ by rounding alone."""
    return TIE * float(tree.counts.weighted.spread[0] + abs(tree.counts.weighted.mean[0]) / 1000)
