"""Finishes a tree that was grown on more rows than the sample holds: prunes it, and rounds it."""

from dataclasses import replace

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.draft import stump
from gaintree.fitting.job import Job
from gaintree.fitting.members import RowEnds
from gaintree.fitting.pruning import is_forced
from gaintree.fitting.recipe import Place
from gaintree.learners.compact import tuning
from gaintree.learners.compact.cuts_kernel import CutFinder
from gaintree.learners.compact.growing import Costs, Plan
from gaintree.learners.compact.nodes import NODE
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags, sums
from gaintree.table.table import Table
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree


def worth_keeping(tree: Tree, led: Flags, plan: Plan, costs: Costs, job: Job) -> Flags:
    """Marks the splits that earn these costs, and those that were `led` by the sample's."""
    splits, columns = tree.splits, plan.rows.columns
    nodes = np.zeros(len(tree), NODE)
    nodes["left"], nodes["column"] = np.where(tree.is_leaf, -1, tree.first_child), splits.column
    nodes["loss"], nodes["row_weight"] = tree.target.deviance(tree.stats), plan.rows.source_row
    n_sets = np.diff(splits.route_start) + splits.saw_blank - 1
    nodes["bits"] = np.where(columns.ordered[splits.column], columns.bits[splits.column], n_sets)
    nodes["fixed"] = led
    rules = plan.grower.rules._replace(window_toll=tuning.WINDOW_SHARE * nodes["loss"][0])
    CutFinder(plan.rows, rules).appraise_all(nodes, np.ascontiguousarray(tree.weight))
    return costs.kept(nodes, job.max_leaves)


def tidied(tree: Tree, source: Source, sample: Table, place: Place, least_rows: float) -> Tree:
    """The tree with round thresholds and no rare names, counted again. An exact one keeps both."""
    if tree.stats.mixed[tree.is_leaf].any():
        tree = _rounded(tree, sample, place)
        for column in tree.used_columns:
            tree = _without_rare_names(tree, column, source, sample)
    if len(tree.splits.cuts) or tree.splits.saw_other.any():
        tree = tree.recounted(*source.count(tree))
    is_small = tree.rows.total[1:] < least_rows - SLACK
    return tree.pruned(is_forced(tree) | (sums(tree.parent[1:], is_small * 1.0, len(tree)) == 0))


def _rounded(tree: Tree, sample: Table, place: Place) -> Tree:
    """Each threshold may pass so many of the sample's rows as would add a few rows' loss."""
    nodes = np.flatnonzero(np.diff(tree.splits.cut_start))
    if not len(nodes):
        return tree
    losses, ends = tree.target.deviance(tree.stats), RowEnds.of(tree, sample)
    left = tree.sum_upward(losses * tree.is_leaf)
    falls, gaps = tree.falls(losses), np.full((2, len(nodes)), np.nan)
    gaps[0] = tree.splits.cuts
    for at, node in enumerate(nodes.tolist()):
        share = tree.weight[tree.first_child[node]] / tree.weight[node]
        values = np.sort(sample.columns[tree.splits.column[node]][ends.at(node).rows])
        middle, n = values.searchsorted([gaps[0, at], np.inf], "right")
        # A row that crosses adds about the square of the gap between the two sides' means.
        reach = tuning.ROUNDING_ROWS * left[node] * share * (1 - share) / (falls[node] or np.inf)
        if reach := int(min(np.ceil(reach), min(middle, n - middle) / tuning.CROWD)):
            gaps[:, at] = values[middle - reach], values[middle + reach - 1]
    cuts = place(tree.splits.column[nodes], *gaps)
    tree.rivals.threshold[nodes, 0] = cuts
    return replace(tree, splits=replace(tree.splits, cuts=cuts))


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
