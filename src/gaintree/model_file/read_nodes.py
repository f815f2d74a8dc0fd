"""Builds a tree from a file's nodes, refusing any that is not sound."""

from typing import Any

import numpy as np

from gaintree import limits
from gaintree.model_file.batch import NodeFields
from gaintree.model_file.fields import Damage, require, shortened
from gaintree.model_file.write_nodes import REASONS, WAYS
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import Method, Reason, Rivals
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, LEAF, STOP, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

MAX_RIVALS = 16  # every node gets room for the most that any has
RIVAL_FIELDS = 5
MAX_WEIGHT = 1e300  # so that sums of weights stay finite


def read_tree(records: list[Any], schema: Schema, method: Method, smoothing: float) -> Tree:
    require(records, "it has no nodes")
    require(smoothing <= MAX_WEIGHT, "its smoothing is out of range")
    size = len(records)
    nodes = NodeFields(records, np.arange(size), "nodes")
    inner = nodes.select(np.array(["column" in record for record in records]))
    reasons = inner.field("reason", "scored").typed(str).decoded(_reverse(REASONS))
    tree = Tree(
        splits=_splits(inner, size, schema),
        stats=NodeStats.of(
            _moments(nodes) if schema.regression else _counts(nodes, len(schema.classes)),
            schema.regression,
        ),
        method=method,
        reasons=_at(inner, size, reasons.indices(len(Reason)).astype(np.int8), 0),
        rivals=_rivals(inner.field("rivals", []), size, len(schema.columns)),
        estimation=Estimation(float(smoothing)),
    )
    for node in np.flatnonzero(nodes.lengths()):
        raise Damage(f"node {node} has a field out of place, {shortened(min(records[node]))}")
    _check_depth(tree)
    _check_weights(tree)
    return tree


def _reverse(words: dict[int, str]) -> dict[str, int]:
    return {word: code for code, word in words.items()}


def _at(some: NodeFields, size: int, values: Array, otherwise: int) -> Array:
    """A value for every node, from the values of some."""
    spread = np.full(size, otherwise, values.dtype)
    spread[some.nodes] = values
    return spread


def _weights(field: NodeFields) -> Floats:
    weights = field.finite()
    field.require((weights >= 0) & (weights <= MAX_WEIGHT), "is negative or too large")
    return weights


def _counts(nodes: NodeFields, n_classes: int) -> Floats:
    field = nodes.field("counts")
    counts, lengths = field.flattened()
    field.require(lengths == n_classes, "does not have one number for each class")
    return _weights(counts).reshape(-1, n_classes)


def _moments(nodes: NodeFields) -> Floats:
    field = nodes.field("squared_error")
    squared_errors = field.numbers()
    field.require(squared_errors >= 0, "is missing or negative")
    weights, means = _weights(nodes.field("weight")), nodes.field("mean").finite()
    return np.column_stack([weights, means, squared_errors])


def _splits(inner: NodeFields, size: int, schema: Schema) -> Splits:
    column = inner.field("column").indices(len(schema.columns))
    n_branches = _branch_counts(inner.field("children"), size)
    blank = _ways(inner.field("blank", "stop"), n_branches)
    unseen_field = inner.field("unseen", "stop")
    unseen = _ways(unseen_field, n_branches)
    unseen_field.require(unseen != BLEND, "is 'blend', which only blanks do")
    n_categories = np.array([len(each.categories) for each in schema.columns], np.int64)[column]
    ordered = np.array([each.numeric for each in schema.columns], bool)[column]
    by_cuts, by_groups = inner.select(ordered), inner.select(~ordered)
    cuts, n_cuts = _cuts(by_cuts.field("cuts"), n_branches[ordered], blank[ordered])
    codes, branches, n_routes = _routes(
        by_groups.field("groups"),
        *(each[~ordered] for each in (n_branches, n_categories, blank, unseen)),
    )
    return Splits(
        column=_at(inner, size, column, LEAF),
        n_branches=_at(inner, size, n_branches, 0),
        blank=_at(inner, size, blank, STOP),
        unseen=_at(inner, size, unseen, STOP),
        saw_blank=_at(inner, size, inner.field("saw_blank", False).flags(), False),
        cut_start=offsets(_at(by_cuts, size, n_cuts, 0)),
        cuts=cuts,
        route_start=offsets(_at(by_groups, size, n_routes, 0)),
        route_codes=codes,
        route_branches=branches,
    )


def _branch_counts(field: NodeFields, size: int) -> Ints:
    children, lengths = field.flattened()
    field.require(lengths > 0, "is empty")
    indices = children.indices(size)
    children.require(indices > children.nodes, "points back, making a cycle")
    children.require(
        indices == np.arange(len(indices)) + 1, "shares a child or is not in breadth-first order"
    )
    require(len(indices) == size - 1, f"node {len(indices) + 1} has no parent")
    return lengths.astype(np.int32)


def _ways(field: NodeFields, n_branches: Ints) -> Ints:
    is_word = np.array([type(value) is str for value in field.values], bool)
    ways = field.decoded(_reverse(WAYS)).indices(n_branches, start=min(WAYS))
    field.require(is_word | (ways >= 0), "holds an index that is out of range")
    return ways


def _cuts(field: NodeFields, n_branches: Ints, blank: Ints) -> tuple[Floats, Ints]:
    items, lengths = field.flattened()
    cuts = items.numbers()
    items.require(cuts < np.inf, "holds null or an infinity")
    items.require(_ascends(cuts, items.nodes), "does not ascend")
    blanks_alone = (n_branches == lengths + 2) & (blank == n_branches - 1)
    field.require((n_branches == lengths + 1) | blanks_alone, "does not match its children")
    return cuts, lengths


def _routes(
    field: NodeFields, n_branches: Ints, n_categories: Ints, blank: Ints, unseen: Ints
) -> tuple[Ints, Ints, Ints]:
    """Each node's codes in ascending order, their branches, and how many each node has."""
    groups, n_groups = field.flattened()
    field.require(n_groups == n_branches, "does not match its children")
    items, sizes = groups.flattened()
    owner = np.repeat(np.arange(len(n_groups)), n_groups)
    branch = spans(np.zeros_like(n_groups), n_groups)
    reached = (sizes > 0) | (branch == blank[owner]) | (branch == unseen[owner])
    groups.require(reached, "has a branch that nothing takes")
    n_routes = np.bincount(np.repeat(owner, sizes), minlength=len(n_groups))
    field.require(n_routes > 0, "names no category")
    codes = items.indices(np.repeat(n_categories, n_routes))
    order = np.lexsort((codes, items.nodes))
    items.require(_ascends(codes[order], items.nodes), "names a category twice")
    return codes[order], np.repeat(branch, sizes)[order].astype(np.int32), n_routes


def _ascends(values: Array, nodes: Ints) -> Flags:
    """Whether each value is the first of its node, or above the one before."""
    fine = np.ones(len(values), bool)
    fine[1:] = (nodes[1:] != nodes[:-1]) | (values[1:] > values[:-1])
    return fine


def _rivals(field: NodeFields, size: int, n_columns: int) -> Rivals:
    rows, lengths = field.flattened()
    field.require(lengths <= MAX_RIVALS, f"has more than {MAX_RIVALS} entries")
    cells, widths = rows.flattened()
    rows.require(widths == RIVAL_FIELDS, f"has an entry that is not of {RIVAL_FIELDS} items")
    column, threshold, gain, score, eligible = (
        cells.every(index, RIVAL_FIELDS) for index in range(RIVAL_FIELDS)
    )
    rivals = Rivals.none(size, int(lengths.max(initial=0)))
    places = rows.nodes, spans(np.zeros_like(lengths), lengths)
    rivals.column[places] = column.indices(n_columns)
    rivals.threshold[places] = threshold.numbers()
    rivals.gain[places] = gain.numbers()
    rivals.score[places] = score.numbers()
    rivals.eligible[places] = eligible.flags()
    return rivals


def _check_depth(tree: Tree) -> None:
    node = len(tree) - 1  # none is deeper than the last
    for _ in range(limits.MAX_DEPTH):
        if node:
            node = tree.parent[node]
    require(node == 0, f"its tree is deeper than the limit of {limits.MAX_DEPTH:,}")


def _check_weights(tree: Tree) -> None:
    """Only a classification leaf may be empty, and it needs a parent to answer for it."""
    weight = tree.weight
    may_be_empty = tree.is_leaf & (tree.parent >= 0) & (not tree.regression)
    below = np.bincount(tree.parent[1:], weight[1:], len(tree))
    for node in np.flatnonzero((weight == 0) & ~may_be_empty):
        raise Damage(f"node {node} has no weight")
    for node in np.flatnonzero((below == 0) & ~tree.is_leaf):
        raise Damage(f"the children of node {node} have no weight")
