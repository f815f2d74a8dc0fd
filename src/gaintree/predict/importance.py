"""How much each column does in a tree."""

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.tree import SQUARED_ERROR, Tree


def importances(schema: Schema, tree: Tree) -> dict[str, float]:
    """Each column's share of the fall in impurity, largest first. All are 0 if nothing fell."""
    impurity = _weighted_impurity(tree)
    after = np.bincount(tree.parent[1:], impurity[1:], len(tree))
    inner = ~tree.is_leaf
    falls = np.where(impurity - after > TIE * impurity, impurity - after, 0.0)[inner]
    totals = np.bincount(tree.splits.column[inner], falls, len(schema.columns))
    shares = totals / (totals.sum() or 1.0)
    order = np.argsort(-shares.round(12), kind="stable")
    return {schema.columns[index].name: float(shares[index]) for index in order}


def _weighted_impurity(tree: Tree) -> Floats:
    if tree.regression:
        return tree.stats[:, SQUARED_ERROR]
    nodes, classes = np.nonzero(tree.stats)
    weights = tree.stats[nodes, classes]
    shares = weights / tree.weight[nodes]
    surprise = 1 - shares if tree.method.impurity == "Gini impurity" else -np.log2(shares)
    return sums(nodes, weights * surprise, len(tree))
