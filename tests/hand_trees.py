"""Small trees written out by hand."""

import numpy as np

from gaintree.model import Model
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Column, Kind, Schema
from gaintree.tree.split import Split
from gaintree.tree.tree import Node, Tree

X = Column("x", Kind.NUMBER)


def category(name, *values, **more):
    return Column(name, Kind.CATEGORY, values, **more)


def leaf(*counts):
    return Node(np.array(counts, float))


def fork(split, *children):
    return Node(sum(child.stats for child in children), split, list(children))


def model_of(root, *columns, classes=("no", "yes")):
    target = Column("y", Kind.CATEGORY if classes else Kind.NUMBER, classes)
    schema = Schema(columns, target, tuple(column.name for column in columns))
    return Model(
        schema, Tree.from_root(root, not classes, Method(Criterion.ENTROPY, "gain", "")), "id3"
    )


def one_class_a_branch(column, split):
    """Branch `i` answers `i`, and a row that stops answers the last class."""
    size = split.n_branches + 1
    leaves = [leaf(*np.eye(size)[i] * 3) for i in range(split.n_branches)]
    root = Node(np.eye(size)[-1], split, leaves)
    return model_of(root, column, classes=tuple(range(size)))


def chain(depth, blank=-1):
    """x = 0, 1, 2, ... are "no" and "yes" in turn."""
    node = leaf(*np.eye(2)[depth % 2])
    for level in reversed(range(depth)):
        node = fork(Split(0, 2, (level + 0.5,), blank=blank), leaf(*np.eye(2)[level % 2]), node)
    return model_of(node, X)
