"""Grows on below the sample's tree, where all the rows can show more than the sample did."""

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.learners.compact.cuts_kernel import CutFinder
from gaintree.learners.compact.growing import Costs, Plan
from gaintree.learners.compact.nodes import NODE
from gaintree.sources.source import Source
from gaintree.support.arrays import Array, Flags, sums
from gaintree.tree.evidence import Reason
from gaintree.tree.tree import Tree


def growth_costs(top: Tree, costs: Costs, job: Job) -> Costs | None:
    """What a split must earn to be grown below the sample's tree, or None if there is no room."""
    losses, price = top.target.deviance(top.stats), costs.price
    if top.n_leaves >= (job.max_leaves or np.inf) or not losses[top.is_leaf].any():
        return None
    if job.max_leaves is not None and len(top) > 1:  # gains fall as the leaves grow in number
        usual = np.median(top.falls(losses)[~top.is_leaf]) / losses[0]
        price = max(price, usual * (top.n_leaves / job.max_leaves) ** 2 / tuning.OVERGROWTH)
    return Costs(max(costs.strictness, tuning.USUAL_STRICTNESS), price / tuning.OVERGROWTH)


def pruned_below(
    tree: Tree, led: Flags, source: Source, plan: Plan, costs: Costs, job: Job
) -> Tree:
    """The tree, with only those new splits that earn their costs.

    The splits that are `led` came from the sample, and stay unless they break `min_leaf`.
    """
    tree = tree.recounted(*source.count(tree))  # a large table follows cuts only to a step
    nodes = _appraised(tree, plan)
    is_small = tree.rows.total[1:] < (job.min_leaf or 0) - SLACK
    is_barred = sums(tree.parent[1:], is_small.astype(float), len(tree)) > 0
    nodes["fixed"] = (tree.reasons == Reason.FORCED) | (led & ~is_barred)
    nodes["toll"][is_barred] = np.inf
    if costs.strictness:
        costs = costs._replace(strictness=max(costs.strictness, tuning.USUAL_STRICTNESS))
    return tree.pruned(costs.kept(nodes, job.max_leaves))


def _appraised(tree: Tree, plan: Plan) -> Array:
    """A two-way Tree as NODE records, with the gain and the charges of each split."""
    splits, columns = tree.splits, plan.rows.columns
    nodes = np.zeros(len(tree), NODE)
    nodes["left"], nodes["column"] = np.where(tree.is_leaf, -1, tree.first_child), splits.column
    nodes["loss"], nodes["row_weight"] = tree.target.deviance(tree.stats), plan.rows.source_row
    n_sets = np.diff(splits.route_start) + splits.saw_blank - 1
    nodes["bits"] = np.where(columns.ordered[splits.column], columns.bits[splits.column], n_sets)
    rules = plan.grower.rules._replace(window_toll=tuning.WINDOW_SHARE * nodes["loss"][0])
    CutFinder(plan.rows, rules).appraise_all(nodes, np.ascontiguousarray(tree.weight))
    return nodes
