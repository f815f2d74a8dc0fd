"""A pruned subtree, with the map between its nodes and those of the whole tree."""

from typing import NamedTuple

from gaintree.support.arrays import Ints
from gaintree.tree.tree import Tree


class PrunedTree(NamedTuple):
    """A tree's first splits, as a smaller tree. Neighbouring branches may be one leaf of it."""

    tree: Tree
    origins: Ints  # each node's index in the whole tree; for a joined leaf, its first branch's
    homes: Ints  # for each node of the whole tree, the last node here that its rows reach
