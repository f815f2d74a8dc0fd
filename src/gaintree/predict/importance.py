"""How much each column does in a tree."""

import numpy as np

from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def importances(schema: Schema, tree: Tree) -> dict[str, float]:
    """Each column's share of the fall in impurity, largest first. All are 0 if nothing fell."""
    criterion = tree.method.criterion
    loss = (Criterion.ENTROPY if criterion is Criterion.ERRORS else criterion).loss(
        tree.counts.weighted
    )
    falls = tree.falls(loss)
    inner = ~tree.is_leaf
    falls = np.where(falls > TIE * loss, falls, 0.0)[inner]
    totals = np.bincount(tree.splits.column[inner], falls, len(schema.columns))
    shares = totals / (totals.sum() or 1.0)
    order = np.argsort(-shares.round(12), kind="stable")
    return {schema.columns[index].name: float(shares[index]) for index in order}
