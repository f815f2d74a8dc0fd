"""Small trees written out by hand."""

from dataclasses import dataclass

import numpy as np

from gaintree.fitting.draft import DraftNode
from gaintree.model import Model
from gaintree.targets.classes import Classes
from gaintree.targets.means import Means
from gaintree.tree.column import Column, Kind, inputs_of
from gaintree.tree.conditions import node_conditions
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Competitors, Method
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree

X = Column("x", Kind.NUMBER)
BY_ENTROPY = Method(Criterion.ENTROPY, "gain", "")


@dataclass(eq=False, slots=True)
class Counted(DraftNode):
    stats: np.ndarray | None = None  # a count for each class, or weight, mean and squared error


def node(stats, split=None, children=()):
    return Counted(split, list(children), stats=stats)


def target_named(name, classes=()):
    return Classes(name, Kind.CATEGORY, tuple(classes)) if classes else Means(name, Kind.NUMBER)


def tree_of(root, regression=False, method=BY_ENTROPY, target=None):
    nodes = root.nodes()
    target = target or target_named("y", () if regression else tuple(range(len(root.stats))))
    stats = target.stats(np.array([each.stats for each in nodes], float))
    reasons = np.array([each.reason if each.split else 0 for each in nodes], np.int8)
    splits = Splits.of([each.split for each in nodes])
    return Tree(
        splits,
        counts=Counts(stats),
        target=target,
        method=method,
        reasons=reasons,
        competitors=Competitors.none(len(nodes)),
    )


def category(name, *values, **more):
    return Column(name, Kind.CATEGORY, values, **more)


def leaf(*counts):
    return node(np.array(counts, float))


def fork(split, *children):
    return node(sum(child.stats for child in children), split, list(children))


def model_of(root, *columns, classes=("no", "yes")):
    target = target_named("y", classes)
    schema = Schema(columns, target, tuple(inputs_of(columns)))
    return Model(schema, tree_of(root, target=target), "id3")


def edge_conditions(schema, tree):
    """The condition on the edge into each node but the root."""
    return {
        child: condition
        for at in range(len(tree))
        for child, condition in enumerate(node_conditions(schema, tree, at), tree.first_child[at])
    }


def one_class_a_branch(column, split):
    """Branch `i` answers `i`, and a row that stops answers the last class."""
    size = split.n_branches + 1
    leaves = [leaf(*np.eye(size)[i] * 3) for i in range(split.n_branches)]
    root = node(np.eye(size)[-1], split, leaves)
    return model_of(root, column, classes=tuple(range(size)))


def chain(depth, blank=-1):
    """x = 0, 1, 2, ... are "no" and "yes" in turn."""
    rest = leaf(*np.eye(2)[depth % 2])
    for level in reversed(range(depth)):
        rest = fork(Split(0, 2, (level + 0.5,), blank=blank), leaf(*np.eye(2)[level % 2]), rest)
    return model_of(rest, X)


def with_learner_weights(tree, factors):
    """The tree whose learner weighed each place of a node's stats by its factor."""
    rows = tree.counts.rows
    return tree.recounted(Counts(rows, by_learner=tree.target.stats(rows[:] * factors)))
