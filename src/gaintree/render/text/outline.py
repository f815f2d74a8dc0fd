"""The tree as indented lines of text."""

from gaintree.support.arrays import Flags
from gaintree.tree.answers import (
    answer_text,
    decision_text,
    evidence_text,
    figures_text,
    is_plain,
    mean_text,
)
from gaintree.tree.conditions import node_conditions
from gaintree.tree.evidence import Reason
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

LEVELS_INDENTED = 20  # then the margin starts again, after a count of the levels left out


def to_text(
    schema: Schema, tree: Tree, unfolded: Flags | None = None, numbered: bool = False
) -> str:
    """A line for each node, which ends with a leaf's answer and its training rows.

    A split that is not `unfolded` is shown as a leaf, with the number of leaves that it hides.
    With `numbered`, a textbook's tree has its nodes' numbers too.
    """
    by_hand = tree.reasons == Reason.BY_HAND
    plain = is_plain(tree) and not numbered and not by_hand.any()
    unfolded = ~tree.is_leaf if unfolded is None else unfolded & ~tree.is_leaf
    leaves = tree.sum_upward(tree.is_leaf.astype(float))
    lines, pending = [], [(0, -plain, "all rows")]
    while pending:
        node, level, condition = pending.pop()
        if not unfolded[node]:
            hidden = "" if tree.is_leaf[node] else f" ... {leaves[node]:,.0f} leaves"
            evidence = evidence_text(schema, tree, node, brief=node > 0)
            outcome = f" -> {answer_text(schema, tree, node)}  ({evidence}){hidden}"
        else:
            branches = zip(tree.children(node), node_conditions(schema, tree, node), strict=True)
            pending += [(child, level + 1, str(each)) for child, each in branches][::-1]
            summary = "" if plain else _summary(schema, tree, node)
            outcome = (summary and f"  ({summary})") + "  split by hand" * bool(by_hand[node])
        if outcome or node:
            number = "" if plain else f"[{tree.numbers[node]}] "
            lines.append(f"{_margin(max(level, 0))}{number}{condition}{outcome}")
    return "\n\n".join(filter(None, ["\n".join(lines), decision_text(schema, tree)]))


def _margin(level: int) -> str:
    bars = level % LEVELS_INDENTED
    return (f"[+{level - bars}] " if level > bars else "") + "|   " * bars


def _summary(schema: Schema, tree: Tree, node: int) -> str:
    """Of a split. Only the root has its counts."""
    figures = figures_text(schema, tree, node, True) if node else evidence_text(schema, tree, node)
    if tree.regression and tree.weight[node]:
        mean = f"mean {mean_text(schema, tree, tree.stats.mean[node])}"
        return (
            figures.replace("mean", mean)
            if tree.weighted
            else f"{mean}; {figures}".removesuffix("; ")
        )
    return figures if tree.rows.total[node] else "no rows"
