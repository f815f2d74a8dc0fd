"""What a node answers, and the training rows behind that answer, in words."""

import numpy as np

from gaintree.tree.formatting import (
    format_estimate,
    format_member,
    format_rows,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema, Value
from gaintree.tree.tree import Tree

CLASSES_NAMED = 4


def answer(schema: Schema, tree: Tree, node: int) -> Value:
    """The label, or the mean, that a row gets if it ends at this node."""
    found = tree.answers[node]
    return float(found) if tree.regression else schema.classes[int(found)]


def answer_text(schema: Schema, tree: Tree, node: int) -> str:
    if tree.regression:
        return format_estimate(float(tree.answers[node]), float(tree.spread[0]) / 10)
    return format_value(answer(schema, tree, node))


def counts_text(schema: Schema, tree: Tree, node: int) -> str:
    """`no: 9, yes: 5`, largest first, with small classes summed; or `14 rows, spread 2.5`."""
    weight = float(tree.weight[node])
    if not weight:
        return "no rows"
    if tree.regression:
        return f"{format_rows(weight)}, spread {format_estimate(float(tree.spread[node]))}"
    counts = tree.stats[node]
    present = np.flatnonzero(counts)
    ranked = present[np.argsort(-counts[present], kind="stable")]
    named = ranked if len(ranked) <= CLASSES_NAMED + 1 else ranked[:CLASSES_NAMED]
    parts = [f"{format_member(schema.classes[c])}: {format_weight(counts[c])}" for c in named]
    if len(rest := ranked[len(named) :]):
        parts.append(f"{len(rest)} other classes: {format_weight(counts[rest].sum())}")
    return ", ".join(parts)
