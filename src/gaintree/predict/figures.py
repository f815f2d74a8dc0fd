"""The arithmetic of segments, as arrays over all the nodes of a tree."""

from typing import NamedTuple

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.predict.counting import NewRows
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.targets.intervals import Proportions
from gaintree.tree.evidence import TIE
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class NodeFigures(NamedTuple):
    """Each node's figures. NaN stands for one that has no meaning, as at a node of no rows."""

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
    value = tree.target.value_name
    columns = {"rows": _whole(rows), "share": share}
    columns |= {name: each[nodes] for name, each in tree.target.more_figures(old).items()}
    columns |= {value: values, "low": low, "high": high}
    columns |= {"lift": lift, "cumulative_share": _running(rows)}
    if not tree.target.categories or tree.decision.positive is not None:
        columns["cumulative_capture"] = _running(tree.target.node_amounts(old)[0][nodes] * lift)
    if tree.unweighted:
        columns[f"weighted_{value}"] = values_of(tree, ended_at(tree, tree.stats))[nodes]
    return nodes, columns if new is None else columns | _beside(tree, old, new, nodes, value)


def figures_of(tree: Tree, rows: NodeStats, everyone: NodeStats | None = None) -> NodeFigures:
    """The figures of these rows at each node. The root of `everyone` has the whole table."""
    everyone = everyone or rows
    measured = tree.target.measured(tree, rows)
    share = rows.total / (everyone.total[0] or np.nan)
    lift = tree.target.lifts(tree, rows, everyone)
    return NodeFigures(rows.total, share, measured.value, *measured.interval(), lift)


def values_of(tree: Tree, rows: NodeStats) -> Floats:
    return tree.target.values(tree, rows)


def ranked_nodes(tree: Tree, figures: NodeFigures, nodes: Ints) -> Ints:
    """The nodes by falling rate or mean, then by falling size. Those with no rows are last."""
    return nodes[np.lexsort([tree.numbers[nodes], -figures.rows[nodes], -figures.value[nodes]])]


def moved_shares(old_rows: Floats, new_rows: Floats) -> Flags:
    """Whether each segment's share of the rows moved more than chance allows."""
    old, new = (
        Proportions(rows / rows.sum(), np.full(len(rows), rows.sum()))
        for rows in (old_rows, new_rows)
    )
    return old.differs(new, 2 * len(old_rows))


def ended_at(tree: Tree, reached: NodeStats) -> NodeStats:
    """The rows that end at each node, from those that reach it: `Tree.pool_upward` undone."""
    below = reached.take(np.arange(1, len(tree))).pooled(tree.parent[1:], len(tree))
    rows = reached.total - below.total
    some = rows > np.minimum(TIE * reached.total, 0.5)
    return reached.without(below, some)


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
        before, now = (tree.target.measured(tree, each) for each in (old, new.labelled.rows))
        moves += 2 * before.differs(now, 2 * len(nodes))[nodes]
    words = np.array(["", "share", value, f"share, {value}"])
    return columns | {"moved": moves > 0, "what_moved": words[moves]}


def _running(amounts: Floats) -> Floats:
    running = np.nancumsum(amounts)
    return running / (running[-1] or np.nan)


def _whole(rows: Floats) -> Array:
    return rows.round().astype(np.int64) if np.allclose(rows, rows.round(), 0, 1e-6) else rows
