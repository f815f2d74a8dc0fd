"""Finishes a tree that was grown on more rows than the sample holds: prunes it, and rounds it."""

from dataclasses import replace

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.draft import stump
from gaintree.fitting.members import RowsByNode
from gaintree.fitting.pruning import is_forced
from gaintree.fitting.recipe import Place
from gaintree.learners.compact import tuning
from gaintree.learners.compact.cuts_kernel import CutFinder
from gaintree.learners.compact.growing import GrowthPlan
from gaintree.learners.compact.nodes import NODE
from gaintree.sources.source import Source
from gaintree.support.arrays import Array, Flags, Floats, Ints, sums
from gaintree.table.table import Table
from gaintree.tree.event_stats import EventSums
from gaintree.tree.schema import Schema
from gaintree.tree.significance import log_tries
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree

STEPS = np.array([-1024, -256, -64, -16, -4, 0, 4, 16, 64, 256, 1024])  # rows that a cut may pass


def appraised(tree: Tree, led: Flags, plan: GrowthPlan, schema: Schema, row_weight: float) -> Array:
    """A two-way tree as NODE records, in which the splits that were `led` are fixed."""
    stats, nodes = tree.counts.weighted, np.zeros(len(tree), NODE)
    nodes["left"], nodes["column"] = (
        np.where(tree.is_leaf, -1, tree.first_child),
        tree.splits.column,
    )
    nodes["loss"], nodes["row_weight"], nodes["fixed"] = stats.deviance, row_weight, led
    nodes["bits"] = log_tries(tree, schema.columns, tree.counts.rows.total) / np.log(2)
    if isinstance(stats, EventSums):
        nodes["dispersion"] = stats.dispersion
    rules = plan.grower.rules._replace(window_toll=tuning.WINDOW_SHARE * nodes["loss"][0])
    CutFinder(plan.rows, rules).appraise_all(nodes, np.ascontiguousarray(stats.total))
    return nodes


def tidied(
    tree: Tree, led: Flags, source: Source, sample: Table, place: Place, least_rows: float
) -> Tree:
    """The tree with round thresholds and no rare names, counted again. An exact one keeps both.

    The splits that were `led` are round already.
    """
    grown = tree
    if tree.counts.weighted.mixed[tree.is_leaf].any():
        tree = _rounded(tree, ~led, sample, place)
        for column in tree.used_columns:
            tree = _without_rare_names(tree, column, source, sample)
    is_counted = tree is grown and source.holds_rows
    if not is_counted and (len(tree.splits.cuts) or tree.splits.saw_other.any()):
        tree = source.recount(tree)
    is_small = tree.counts.rows.total[1:] < least_rows - SLACK
    return tree.pruned(
        is_forced(tree) | (sums(tree.parent[1:], is_small.astype(float), len(tree)) == 0)
    )


def _rounded(tree: Tree, free: Flags, sample: Table, place: Place) -> Tree:
    """Each `free` threshold, moved as far as adds a few sample rows' loss."""
    nodes = np.flatnonzero((np.diff(tree.splits.cut_start) > 0) & free)
    if not len(nodes):
        return tree
    cuts, ends = tree.splits.cuts.copy(), RowsByNode.of(tree, sample)
    places, n_marks = tree.splits.cut_start[nodes], len(STEPS)
    bounds, rows, bands = np.empty((2, len(nodes), n_marks)), [], []
    for at, node in enumerate(nodes.tolist()):
        members = ends.at(node).rows
        cells = sample.columns[tree.splits.column[node]][members]
        values = np.sort(cells)
        middle, n = values.searchsorted([cuts[places[at]], np.inf], "right")
        reach = min(middle, n - middle) // tuning.CROWD
        marks = middle + STEPS.clip(-reach, reach)
        bounds[:, at] = values[[marks - 1, marks]] if reach else [[cuts[places[at]]], [np.nan]]
        # Blanks stay on their side, in the first band or the last.
        band = np.where(
            np.isnan(cells), tree.splits.blank[node] * n_marks, bounds[0, at].searchsorted(cells)
        )
        rows.append(members)
        bands.append(at * (n_marks + 1) + band)
    losses = _losses_at_marks(
        tree, sample.take(np.concatenate(rows)), np.concatenate(bands), len(nodes)
    )
    left = tree.sum_upward(tree.counts.weighted.deviance * tree.is_leaf)[nodes]
    n_rows = np.array([len(members) for members in rows]).clip(1)
    shares = np.clip(tuning.ROUNDING_ROWS / n_rows, tuning.LEAST_ROUNDING, tuning.MOST_ROUNDING)
    allowances = shares * left * sample.n_rows / tree.counts.rows.total[0]
    middle = n_marks // 2
    is_cheap = losses <= (losses[:, middle] + allowances)[:, None]
    down, up = (
        side.cumprod(axis=1).sum(axis=1) - 1
        for side in (is_cheap[:, middle::-1], is_cheap[:, middle:])
    )
    each = np.arange(len(nodes))
    low, high = bounds[0, each, middle - down], bounds[1, each, middle + up]
    high[down + up == 0] = np.nan  # a sharp step stays just where all the rows put it
    cuts[places] = place(
        tree.splits.column[nodes], np.where(np.isnan(high), cuts[places], low), high
    )
    tree.competitors.threshold[nodes, 0] = cuts[places]
    return replace(tree, splits=replace(tree.splits, cuts=cuts))


def _losses_at_marks(tree: Tree, rows: Table, bands: Ints, n_nodes: int) -> Floats:
    """The loss of a cut at each mark of each node. Each row is in one band between marks."""
    n_marks, n_bands = len(STEPS), len(STEPS) + 1
    stats = tree.target.count(bands, rows.target, rows.weights, n_nodes * n_bands)
    node, mark, band = np.indices((n_nodes, n_marks, n_bands)).reshape(3, -1)
    sides = 2 * (node * n_marks + mark) + (band > mark)
    pooled = stats.take(node * n_bands + band).pooled(sides, 2 * n_nodes * n_marks)
    return pooled.deviance.reshape(n_nodes, n_marks, 2).sum(axis=2)


def _without_rare_names(tree: Tree, index: int, source: Source, sample: Table) -> Tree:
    """A column's categories that too few of the source's rows hold go where unseen ones do."""
    column = source.schema.columns[index]
    if column.numeric or column.ordinal:
        return tree
    n_values = len(column.categories)
    in_sample = np.bincount(sample.columns[index] + np.intp(1), minlength=n_values + 1)[1:]
    if in_sample.min() >= tuning.LEAST_ROWS:
        return tree
    by_value = Split(index, n_values, groups=tuple((code,) for code in range(n_values)))
    is_named = source.count(stump(by_value, tree)).rows.total[1:] >= tuning.LEAST_ROWS
    splits = [tree.splits[node] for node in range(len(tree))]
    for node, split in enumerate(splits):
        if split and split.column == index:
            named = (tuple(code for code in group if is_named[code]) for group in split.groups)
            # A branch of only rare values keeps their names.
            groups = tuple(new or old for new, old in zip(named, split.groups, strict=True))
            saw_other = split.saw_other or groups != split.groups
            splits[node] = replace(split, groups=groups, saw_other=saw_other)
    return replace(tree, splits=Splits.of(splits))
