"""The arithmetic of segments, as arrays over all the nodes of a tree."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.predict import intervals
from gaintree.predict.counting import NewRows
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.tree.evidence import TIE
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class NodeFigures(NamedTuple):
    """NaN stands for a figure that has no meaning, as at a node of no rows."""

    rows: Floats
    share: Floats
    value: Floats  # the mean, or the rate of the positive class, or else of the node's own answer
    low: Floats
    high: Floats
    lift: Floats


def segment_figures(tree: Tree, new: NewRows | None) -> tuple[Ints, dict[str, Array]]:
    """The segments' nodes, ranked, and each figure that they have, by its name in a Segment."""
    old = ended_at(tree, tree.unshared or tree.rows)
    figures = figures_of(tree, old, tree.rows)
    listed = tree.is_leaf | (old.total > 0) | (False if new is None else new.rows > 0)
    nodes = ranked_nodes(tree, figures, np.flatnonzero(listed))
    rows, share, values, low, high, lift = (each[nodes] for each in figures)
    value = "mean" if tree.regression else "rate"
    columns = {"rows": _whole(rows), "share": share, value: values}
    if not tree.only_weights:
        columns |= {"low": low, "high": high}
    columns |= {"lift": lift, "cumulative_share": _running(rows)}
    if tree.regression or tree.decision.positive is not None:
        columns["cumulative_capture"] = _running(rows * lift)
    if tree.unweighted:
        columns[f"weighted_{value}"] = values_of(tree, ended_at(tree, tree.stats))[nodes]
    return nodes, columns if new is None else columns | _beside(tree, old, new, nodes, value)


def figures_of(tree: Tree, rows: NodeStats, everyone: NodeStats | None = None) -> NodeFigures:
    """The first node of `everyone`, by default of `rows`, has the whole table."""
    everyone = everyone or rows
    value = values_of(tree, rows)
    if tree.regression:
        low, high = intervals.mean_interval(value, rows.total, rows.squared_error)
        usual = np.full(len(tree), np.nan if (value < 0).any() else everyone.mean[0])
    else:
        low, high = intervals.rate_interval(value, rows.total)
        usual = _ratio(everyone[0][_rated(tree)], everyone.total[:1])
    if tree.only_weights:  # weight is no evidence
        low = high = np.full(len(tree), np.nan)
    share = _ratio(rows.total, everyone.total[:1])
    return NodeFigures(rows.total, share, value, low, high, _ratio(value, usual))


def values_of(tree: Tree, rows: NodeStats) -> Floats:
    if tree.regression:
        return np.where(rows.total > 0, rows.mean, np.nan)
    return _ratio(rows.of_class(_rated(tree)), rows.total)


def ranked_nodes(tree: Tree, figures: NodeFigures, nodes: Ints) -> Ints:
    """Highest rate or mean first, and those with no rows last. Of equals, the larger."""
    return nodes[np.lexsort([tree.numbers[nodes], -figures.rows[nodes], -figures.value[nodes]])]


def moved_shares(old_rows: Floats, new_rows: Floats) -> Flags:
    """For segments that hold each row once: whether their share moved more than chance allows."""
    old_total, new_total = (np.full(len(each), each.sum()) for each in (old_rows, new_rows))
    return intervals.rates_differ(old_rows, old_total, new_rows, new_total, 2 * len(old_rows))


def moved_values(tree: Tree, old: NodeStats, new: NodeStats, nodes: Ints) -> Flags:
    """Whether the rate or the mean of each of these nodes did."""
    if tree.regression:
        return intervals.means_differ(old[nodes], new[nodes], 2 * len(nodes))
    old_hits, new_hits = (each.of_class(_rated(tree))[nodes] for each in (old, new))
    return intervals.rates_differ(
        old_hits, old.total[nodes], new_hits, new.total[nodes], 2 * len(nodes)
    )


def ended_at(tree: Tree, reached: NodeStats) -> NodeStats:
    """The rows that end at each node, from those that reach it: `Tree.pool_upward` undone."""
    below = reached.take(np.arange(1, len(tree))).pooled(tree.parent[1:], len(tree))
    rows = reached.total - below.total
    some = rows > np.minimum(TIE * reached.total, 0.5)
    if not tree.regression:
        left = reached + replace(below, amounts=-below.amounts)
        amounts = left.amounts.clip(min=0) * some[left.owners]
        return NodeStats.of_rows(left.owners, left.places, amounts, len(tree), left.width)
    rows = np.where(some, rows, 1)
    mean = reached.mean + below.total * (reached.mean - below.mean) / rows
    between = below.total * (reached.mean - below.mean) ** 2 * reached.total / rows
    error = (reached.squared_error - below.squared_error - between).clip(min=0)
    return NodeStats.of(np.column_stack([rows, mean, error]) * some[:, None], True)


def _beside(tree: Tree, old: NodeStats, new: NewRows, nodes: Ints, value: str) -> dict[str, Array]:
    rows = new.rows[nodes]
    if not rows.any():
        raise GaintreeError("The table has no rows to set beside the training rows.")
    columns = {"new_rows": _whole(rows), "new_share": rows / rows.sum()}
    moves = moved_shares(old.total[nodes], rows).astype(int)
    if new.labelled:
        columns[f"new_{value}"] = values_of(tree, new.labelled.rows)[nodes]
        if new.labelled.unweighted:
            columns[f"new_weighted_{value}"] = values_of(tree, new.labelled.stats)[nodes]
        moves += 2 * moved_values(tree, old, new.labelled.rows, nodes)
    if tree.only_weights:  # chance cannot be judged without the rows
        return columns
    words = np.array(["", "share", value, f"share, {value}"])
    return columns | {"moved": moves > 0, "what_moved": words[moves]}


def _running(amounts: Floats) -> Floats:
    running = np.nancumsum(amounts)
    return running / (running[-1] or np.nan)


def _whole(rows: Floats) -> Array:
    return rows.round().astype(np.int64) if np.allclose(rows, rows.round(), 0, 1e-6) else rows


def _rated(tree: Tree) -> Ints:
    positive = tree.decision.positive
    return tree.answers if positive is None else np.full(len(tree), positive)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)
