"""A tree of nested lists, and the slow, obvious way to send training rows down it."""

from dataclasses import dataclass, field

from random_trees import twin_branch

from gaintree.tree.evidence import Reason
from gaintree.tree.split import BLEND, Split


@dataclass
class Plain:
    split: Split | None = None
    children: list = field(default_factory=list)
    by_hand: bool = False

    def preorder(self):
        return [self, *(node for child in self.children for node in child.preorder())]


def plain_tree(tree, node=0):
    children = [plain_tree(tree, child) for child in tree.children(node)]
    return Plain(tree.splits[node], children, bool(tree.reasons[node] == Reason.BY_HAND))


def records(columns, target, weights=None):
    """Each row as its cells, its target and its weight."""
    cells = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return list(zip(cells, target, [1] * len(cells) if weights is None else weights, strict=True))


def divided(schema, split, rows):
    """The rows of each branch. Blanks that are blended are shared as the known rows are."""
    column = schema.columns[split.column]
    taken = [(twin_branch(column, split, row[0][column.name]), row) for row in rows]
    parts = [[row for at, row in taken if at == branch] for branch in range(split.n_branches)]
    known = [sum(row[2] for row in part) for part in parts]
    known = known if any(known) else [1] * len(parts)
    blanks = [row for at, row in taken if at == BLEND]
    return [
        part + [(cells, y, weight * share / sum(known)) for cells, y, weight in blanks if share]
        for part, share in zip(parts, known, strict=True)
    ]


def rows_by_node(schema, node, rows):
    """In the order in which the nodes print."""
    parts = divided(schema, node.split, rows) if node.split else []
    below = (rows_by_node(schema, *pair) for pair in zip(node.children, parts, strict=True))
    return [rows, *(each for nodes in below for each in nodes)]


def class_weights(schema, rows):
    return [sum(weight for _, y, weight in rows if y == label) for label in schema.classes]
