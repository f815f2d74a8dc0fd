"""Which rows of a table reach each node of a tree."""

from typing import NamedTuple, Self

import numpy as np

from gaintree.predict.router import Parts, RoutedRows
from gaintree.support.arrays import Floats, Ints, offsets, sums
from gaintree.table.table import Table
from gaintree.tree.tree import Tree


class NodeMembers(NamedTuple):
    """The rows that reach a node."""

    rows: Ints  # ascending
    shares: Floats | None = None  # the part of each that comes; None if all come whole


class RowsByNode:
    """A table's rows, sorted by the node where each ends, so that any node's are a slice.

    A row that a blank shares among branches is listed once for each of its parts.
    """

    def __init__(self, routed: RoutedRows) -> None:
        tree, whole = routed.tree, np.flatnonzero(routed.ends >= 0)
        parts = [Parts(whole, routed.ends[whole], np.ones(len(whole))), *routed.parts()]
        which, nodes, shares = map(np.concatenate, zip(*parts, strict=True))
        # In preorder, a node's descendants come straight after it.
        numbers = tree.numbers[nodes].astype(np.min_scalar_type(len(tree)))
        order = np.argsort(numbers, kind="stable")
        self._rows = which[order]
        self._shares = shares[order] if len(routed.blended) else None
        before = offsets(np.bincount(numbers, minlength=len(tree) + 1))
        self._starts = before[tree.numbers]
        self._stops = before[tree.numbers + tree.subtree_sizes]

    @classmethod
    def of(cls, tree: Tree, table: Table) -> Self:
        return cls(RoutedRows.of(tree, table))

    def at(self, node: int) -> NodeMembers:
        here = slice(self._starts[node], self._stops[node])
        if self._shares is None:
            return NodeMembers(np.sort(self._rows[here]))
        rows, owners = np.unique(self._rows[here], return_inverse=True)
        return NodeMembers(rows, sums(owners, self._shares[here], len(rows)))
