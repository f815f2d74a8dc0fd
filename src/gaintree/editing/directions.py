"""Finds where an edit would make a monotone tree go the wrong way."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.fitting.draft import below
from gaintree.render.wording import wording_of
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.conditions import Condition, joined, node_conditions, path_conditions
from gaintree.tree.evidence import TIE
from gaintree.tree.monotone import ordered_children
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def estimates(tree: Tree, held: bool) -> Floats:
    """Each node's mean or probability of class 1: as its rows give it, or `held` monotone."""
    if not held:
        tree = replace(tree, estimation=replace(tree.estimation, monotone=()), stored=None)
    return tree.target.monotone_estimates(tree)


def is_bent(tree: Tree) -> Flags:
    """The nodes whose estimates had to be moved to keep the tree monotone."""
    return abs(estimates(tree, True) - estimates(tree, False)) > _tolerance(tree)


def check_directions(schema: Schema, tree: Tree, node: int, excused: Flags) -> None:
    """Refuses a tree in which the rows of a leaf below this node go against those of any leaf.

    The `excused` nodes were bent before the edit, and are taken as they are held.
    """
    judged = below(tree, node) & ~excused
    if not (is_bent(tree) & judged).any():
        return
    values = np.where(judged, estimates(tree, False), estimates(tree, True))
    paths, words = dict(path_conditions(schema, tree)), wording_of(tree)
    for leaf in np.flatnonzero(judged & tree.is_leaf & is_bent(tree)).tolist():
        for column, direction in tree.estimation.monotone:
            for other, side in _in_line(schema, tree, leaf, dict(paths[leaf]), column):
                if (values[leaf] - values[other]) * side * direction > _tolerance(tree):
                    low, high = (leaf, other)[::side]
                    first, second = (
                        f"{words.monotone_phrase(values[at])} where {joined(paths[at].values())}"
                        for at in (low, high)
                    )
                    raise GaintreeError(
                        f"That split would break `monotone` for {schema.columns[column].name!r}: "
                        f"the tree would give {first}, and {second}. Choose another."
                    )


def _in_line(
    schema: Schema, tree: Tree, leaf: int, path: dict[int, Condition], column: int
) -> Iterator[tuple[int, int]]:
    """The leaves that a row of this one reaches if only that cell falls (-1) or rises (1)."""
    pending, node = [], leaf
    if column not in path or path[column].only_blank:
        return
    while node:
        node, child = int(tree.parent[node]), node
        if tree.splits.column[node] == column:
            order = ordered_children(tree, node)
            place = order.index(child)
            pending += [
                (each, 1 if at > place else -1, path)
                for at, each in enumerate(order)
                if at != place
            ]
    while pending:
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
