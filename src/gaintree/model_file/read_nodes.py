"""Builds a tree from a file's nodes, refusing any that is not sound."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from gaintree import limits
from gaintree.errors import DamagedModel, require
from gaintree.model_file.layout import SavedBranch
from gaintree.model_file.node_distributions import read_distributions
from gaintree.model_file.node_fields import NodeFields, ascends
from gaintree.model_file.node_stats import StatsReader
from gaintree.model_file.write_nodes import BRANCH_WORDS, REASONS
from gaintree.support.arrays import Array, Floats, Ints, offsets, spans
from gaintree.tree.conditions import complete_paths
from gaintree.tree.evidence import TIE, CompetitorBranch, Competitors, Method, Reason
from gaintree.tree.names import is_name
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, LEAF, STOP, Splits
from gaintree.tree.tree import Tree

MAX_COMPETITORS = 32  # every node gets room for the most that any has
COMPETITOR_FIELDS = 5
ROUNDING = 1e-6  # of sums of shared rows


def read_tree(records: Any, schema: Schema, method: Method, has_estimates: bool) -> Tree:
    require(isinstance(records, list) and records, "it has no nodes")
    size = len(records)
    nodes = NodeFields(records, np.arange(size), "nodes").typed(dict)
    inner = nodes.select(np.array(["column" in record for record in records]))
    reasons = inner.field("reason", "scored").typed(str).decoded(_reverse(REASONS))
    reader = StatsReader(nodes, schema)
    counts = reader.counts()
    if schema.target.has_distributions:
        counts = replace(counts, distributions=read_distributions(nodes))
    tree = Tree(
        target=schema.target,
        splits=_splits(inner, size, schema),
        counts=counts,
        method=method,
        reasons=_at(inner, size, reasons.indices(len(Reason)).astype(np.int8), 0),
        competitors=_competitors(inner, size, len(schema.columns)),
        stored=reader.estimates() if has_estimates else None,
        names=_names(nodes),
    )
    for node in np.flatnonzero(nodes.lengths()):
        raise DamagedModel(f"node {node} has a field out of place, {min(records[node])[:40]!r}")
    too_deep = f"its tree is deeper than the limit of {limits.MAX_DEPTH:,}"
    require(tree.depth <= limits.MAX_DEPTH, too_deep)
    totals = [stats.total[0] for stats in (counts.weighted, *counts.population_sums)]
    totals += [each.by_group.total[0] for each in (counts, counts.scores) if each and each.by_group]
    require(all(totals), "node 0 has no weight")
    if counts.scores:
        agree = np.allclose(counts.scores.rows.total, counts.population.total, ROUNDING, ROUNDING)
        require(agree, "its nodes' scores are not of their rows")
    _check_sums(tree, schema)
    _check_second_branches(tree, schema)
    return tree


def _check_sums(tree: Tree, schema: Schema) -> None:
    """Checks that a node has its children's rows, and more only if a row can end at its split."""
    for counts in filter(None, [tree.counts, tree.counts.unshared]):
        rows = counts.rows.total
        excess = tree.falls(rows)  # over the rows of a node's children
        wrong = set(np.flatnonzero(excess < -ROUNDING * (rows - excess)).tolist())
        if ends := set(np.flatnonzero(excess > np.minimum(TIE * rows, 0.5)).tolist()):
            wrong |= ends - {node for node, _ in complete_paths(schema, tree)}
        require(
            not wrong, f"the rows of node {min(wrong, default=0)} are not those of its children"
        )


def _names(nodes: NodeFields) -> dict[int, str]:
    field = nodes.select(np.array(["name" in record for record in nodes.values])).field("name")
    field.require(np.array([*map(is_name, field.values)], bool), "is not one short line of text")
    return dict(zip(field.nodes.tolist(), field.values, strict=True))


def _reverse(words: dict[int, str]) -> dict[str, int]:
    return {word: code for code, word in words.items()}


def _at(some: NodeFields, size: int, values: Array, otherwise: int) -> Array:
    """A value for every node, from the values of some."""
    spread = np.full(size, otherwise, values.dtype)
    spread[some.nodes] = values
    return spread


def _splits(inner: NodeFields, size: int, schema: Schema) -> Splits:
    column = inner.field("column").indices(len(schema.columns))
    n_branches = _branch_counts(inner.field("children"), size)
    blank = _branches(inner.field("blank", "stop"), n_branches)
    unseen_field = inner.field("unseen", "stop")
    unseen = _branches(unseen_field, n_branches)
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
        saw_other=_at(inner, size, inner.field("saw_other", False).flags(), False),
        mostly_blank=_at(inner, size, inner.field("mostly_blank", False).flags(), False),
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


def _branches(field: NodeFields, n_branches: Ints) -> Ints:
    is_word = np.array([type(value) is str for value in field.values], bool)
    branches = field.decoded(_reverse(BRANCH_WORDS)).indices(n_branches, start=min(BRANCH_WORDS))
    field.require(is_word | (branches >= 0), "holds an index that is out of range")
    return branches


def _cuts(field: NodeFields, n_branches: Ints, blank: Ints) -> tuple[Floats, Ints]:
    """Reads the thresholds of the splits on numbers.

    Returns:
        All the thresholds end to end, and how many each node has.
    """
    items, lengths = field.flattened()
    cuts = items.numbers()
    items.require(cuts < np.inf, "holds null or an infinity")
    items.require(ascends(cuts, items.nodes), "does not ascend")
    blanks_alone = (n_branches == lengths + 2) & (blank == n_branches - 1)
    field.require((n_branches == lengths + 1) | blanks_alone, "does not match its children")
    return cuts, lengths


def _routes(
    field: NodeFields, n_branches: Ints, n_categories: Ints, blank: Ints, unseen: Ints
) -> tuple[Ints, Ints, Ints]:
    """Reads the groups of the splits on categories.

    Returns:
        All the codes, ascending within each node; the branch of each; and how many each node has.
    """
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
    items.require(ascends(codes[order], items.nodes), "names a category twice")
    return codes[order], np.repeat(branch, sizes)[order].astype(np.int32), n_routes


def _competitors(inner: NodeFields, size: int, n_columns: int) -> Competitors:
    field = inner.field("rivals", [])
    rows, lengths = field.flattened()
    field.require(lengths <= MAX_COMPETITORS, f"has more than {MAX_COMPETITORS} entries")
    cells, widths = rows.flattened()
    rows.require(
        widths == COMPETITOR_FIELDS, f"has an entry that is not of {COMPETITOR_FIELDS} items"
    )
    column, threshold, gain, score, eligible = (
        cells.every(index, COMPETITOR_FIELDS) for index in range(COMPETITOR_FIELDS)
    )
    competitors = Competitors.none(size, int(lengths.max(initial=0)))
    places = rows.nodes, spans(np.zeros_like(lengths), lengths)
    competitors.column[places] = column.indices(n_columns)
    competitors.threshold[places] = threshold.numbers()
    competitors.gain[places] = gain.numbers()
    competitors.score[places] = score.numbers()
    competitors.eligible[places] = eligible.flags()
    competitors.lead[inner.nodes] = inner.field("lead").numbers()
    field = inner.field("second_means", [None, None])
    means, lengths = field.flattened()
    field.require(lengths == 2, "is not of 2 items")
    competitors.second_means[inner.nodes] = means.numbers().reshape(-1, 2)
    field = inner.field("second")
    for node, saved in zip(field.nodes.tolist(), field.values, strict=True):
        if saved is not None:
            index, n_rows, *rest = msgspec.convert(saved, SavedBranch)
            competitors.second_branch[node] = CompetitorBranch(
                index, np.nan if n_rows is None else n_rows, *rest
            )
    return competitors


def _check_second_branches(tree: Tree, schema: Schema) -> None:
    """Checks that each competitor's branch names only categories that its column has."""
    for node, branch in enumerate(tree.competitors.second_branch.tolist()):
        if branch:
            known = [each.categories for each in schema.columns[branch.column : branch.column + 1]]
            is_known = known and max(branch.codes, default=-1) < len(known[0])
            require(is_known, f"at node {node}, 'second' holds an index that is out of range")
