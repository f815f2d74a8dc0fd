"""The tree as indented lines of text."""

from gaintree.tree.answers import answer_text, counts_text
from gaintree.tree.conditions import edge_conditions
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

LEVELS_INDENTED = 20  # then the margin starts again, after a count of the levels left out


def to_text(schema: Schema, tree: Tree) -> str:
    """A line for each branch. A leaf's ends with its answer and its training rows."""
    if len(tree) == 1:
        return "all rows" + _outcome(schema, tree, 0)
    conditions = edge_conditions(schema, tree)
    return "\n".join(
        f"{_margin(int(tree.depths[node]) - 1)}{conditions[node]}{_outcome(schema, tree, node)}"
        for node in tree.preorder()
        if node
    )


def _margin(level: int) -> str:
    bars = level % LEVELS_INDENTED
    return (f"[+{level - bars}] " if level > bars else "") + "|   " * bars


def _outcome(schema: Schema, tree: Tree, node: int) -> str:
    if not tree.is_leaf[node]:
        return ""
    return f" -> {answer_text(schema, tree, node)}  ({counts_text(schema, tree, node)})"
