"""CART's pruning: a price for each leaf, chosen by cross-validation."""

from dataclasses import replace

import numpy as np

from gaintree.fitting.canonical import distinct_rows
from gaintree.fitting.copies import copy_sets, count_copies
from gaintree.fitting.folds import fold_tables
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import cheapest_pruning, collapse_prices
from gaintree.fitting.recipe import Recipe
from gaintree.fitting.verdicts import verdicts_upward
from gaintree.predict.counting import count_table
from gaintree.render.wording.sentences import as_weighted
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Floats
from gaintree.table.table import Table
from gaintree.tree.evidence import TIE
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PricedSubtree, PruningWorksheet

FOLDS = 10
FEW_COPIES = 0.25  # of the rows; more, in different folds, would pass off noise as a pattern
RULE = (
    "Each leaf has a price. The tree was grown again without each of up to {folds} folds, cut at "
    "each price, and tested on that fold. Of the prices with the least {loss} there, the highest "
    "wins: {price:.6g}. From the bottom up, a split then stays only if it costs less than a leaf."
)


def prune_by_cross_validation(tree: Tree, source: MemorySource, recipe: Recipe, job: Job) -> Tree:
    """The smallest of the trees with the least cross-validated error."""
    collapse = collapse_prices(tree, tree.target.loss(tree.counts.weighted))
    steps = np.unique(np.append(0, collapse[np.isfinite(collapse)]))
    prices = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.finfo(float).max)
    losses = np.zeros(len(prices))
    table = distinct_rows(source.table)
    shuffle = np.argsort(np.random.RandomState(0).permutation(len(table)))
    copies = copy_sets(table)
    if copies is not None and count_copies(table, copies) <= FEW_COPIES * table.n_rows:
        copies = None
    for fold, (training, held_out) in enumerate(fold_tables(table, FOLDS, copies, shuffle)):
        if job.progress:
            job.progress.update(fold / FOLDS, "Cross-validating")
        rest = MemorySource.of(training, False, source.workers)
        grown = grow(rest, recipe, replace(job, worksheet=False, progress=None))
        losses += _held_out_losses(
            grown,
            held_out,
            prices * (grown.counts.weighted.total[0] / tree.counts.weighted.total[0]),
        )
    best = np.flatnonzero(losses <= losses.min() + TIE * losses.max())[-1]
    if job.worksheet:
        prices[-1] = 2 * steps[-1] or 1  # as any price from the last step up gives the same tree
        job.prunings.append(_working(tree, collapse, prices, losses, prices[best]))
    return tree.pruned(collapse > prices[best])


def _held_out_losses(tree: Tree, table: Table, prices: Floats) -> Floats:
    """The loss on a table of the tree as pruned at each of the ascending prices."""
    loss = tree.target.loss_on(count_table(tree, table).weighted, tree.target.fitted(tree))
    return _over_leaves(
        tree, collapse_prices(tree, tree.target.loss(tree.counts.weighted)), prices, loss
    )


def _over_leaves(tree: Tree, collapse: Floats, prices: Floats, amounts: Floats) -> Floats:
    """The sum of `amounts` over the leaves of the tree as pruned at each price.

    A node is a leaf from its own price of collapse up to its parent's.
    """
    first = np.searchsorted(prices, collapse)
    stop = np.append(len(prices), first[tree.parent[1:]])
    size = len(prices) + 1
    return np.cumsum(np.bincount(first, amounts, size) - np.bincount(stop, amounts, size))[:-1]


def _working(
    tree: Tree, collapse: Floats, prices: Floats, losses: Floats, price: float
) -> PruningWorksheet:
    """The worksheet's account of the prices that were tried, and of each split's fate."""
    words = as_weighted(tree, tree.target.loss_name)
    cost = tree.target.loss(tree.counts.weighted) + price
    # Below a split that goes, `collapse` does not say which would have stayed.
    worth_keeping = cheapest_pruning(tree, cost, TIE * cost[0])
    stays = collapse > price
    kept = np.where(np.append(True, stays[tree.parent[1:]]), stays, worth_keeping)
    leaves = _over_leaves(tree, collapse, prices, np.ones(len(tree))).astype(int)
    return PruningWorksheet(
        tree,
        f"{words} + price",
        RULE.format(folds=FOLDS, loss=words, price=price),
        verdicts_upward(tree, kept, cost),
        list(map(PricedSubtree, prices.tolist(), leaves.tolist(), losses.tolist())),
    )
