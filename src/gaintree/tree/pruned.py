"""A top of a tree: its first splits, as a smaller tree."""

from typing import NamedTuple

from gaintree.support.arrays import Ints
from gaintree.tree.tree import Tree


class PrunedTree(NamedTuple):
    """Neighbouring branches of the whole tree may be one leaf of it."""

    tree: Tree
    origins: Ints  # each node's index in the whole tree; for a joined leaf, its first branch's
    homes: Ints  # for each node of the whole tree, the last node here that its rows reach
