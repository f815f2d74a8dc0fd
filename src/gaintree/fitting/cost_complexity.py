"""CART's cost-complexity pruning. Cross-validation chooses alpha, the price of each leaf."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.counts.equal_rows import by_frequency, distinct_rows, unspelled_hashes
from gaintree.fitting.folds import held_out_counts, with_counts
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import cheapest_pruning, effective_alphas, steps_bottom_up
from gaintree.fitting.recipe import Recipe
from gaintree.predict.counting import count_table
from gaintree.render.wording.sentences import as_weighted
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Floats
from gaintree.table.table import Table
from gaintree.tree.evidence import TIE
from gaintree.tree.significance import ALPHA
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree
from gaintree.tree.worksheet import PricedSubtree, PruningWorksheet

FOLDS = 10
RULE = (
    "Each leaf has a price. The tree was grown again without each of up to {folds} folds, cut at "
    "each price, and tested on that fold. Of the prices whose {loss} there is within one standard "
    "error of the least, the highest wins, unless its first split may be chance: {price:.6g}. "
    "From the bottom up, a split then stays only if it costs less than a leaf."
)


def prune_by_cross_validation(tree: Tree, source: MemorySource, recipe: Recipe, job: Job) -> Tree:
    """The smallest of the pruned trees whose cross-validated error is about the least.

    That is within one standard error, as the least of many noisy errors is mostly luck.
    """
    node_alphas = effective_alphas(tree, tree.target.loss(tree.counts.weighted))
    critical = np.unique(np.append(0, node_alphas[np.isfinite(node_alphas)]))
    # Between two critical values the tree stays the same, and their geometric mean stands for it.
    alphas = np.append(np.sqrt(critical[:-1]) * np.sqrt(critical[1:]), np.finfo(float).max)
    by_fold = []
    for fold, (training, held_out) in enumerate(_folds(source.table)):
        if job.progress:
            job.progress.update(fold / FOLDS, "Cross-validating")
        rest = MemorySource.of(training, False, source.workers)
        grown = grow(rest, recipe, replace(job, worksheet=False, progress=None))
        share = grown.counts.weighted.total[0] / tree.counts.weighted.total[0]
        by_fold.append(_held_out_losses(grown, held_out, alphas * share))
    losses = sum(by_fold, np.zeros(len(alphas)))
    best = _chosen(by_fold, losses)
    if _may_be_chance(tree.pruned(node_alphas > alphas[best]), source):
        best = len(alphas) - 1
    if job.worksheet:
        alphas[-1] = 2 * critical[-1] or 1  # any from the last critical one up gives the same tree
        job.prunings.append(_worksheet(tree, node_alphas, alphas, losses, alphas[best]))
    return tree.pruned(node_alphas > alphas[best])


def _chosen(by_fold: list[Floats], losses: Floats) -> int:
    """The place of the alpha to prune at, from each fold's loss at each, and their sums."""
    error = TIE * losses.max()
    if len(by_fold) > 1:  # the folds' own losses show how much their sum would vary
        unit = losses.max() or 1
        errors = np.std(np.divide(by_fold, unit), axis=0, ddof=1) * unit * len(by_fold) ** 0.5
        error += errors[losses.argmin()]
    return int(np.flatnonzero(losses <= losses.min() + error)[-1])


def _may_be_chance(tree: Tree, source: MemorySource) -> bool:
    """Whether a tree's first split is tentative, even with those below it. A textbook's is spared.

    The folds share the luck of their one table, so the best of many sizes may win by that alone.
    """
    if source.n_rows <= TEXTBOOK_ROWS:
        return False
    counted = source.with_population(source.with_real_rows(tree))
    return bool(counted.p_values(source.schema.columns)[0] > ALPHA)


def _folds(table: Table) -> Iterator[tuple[Table, Table]]:
    """The training rows and the held-out rows of each fold."""
    table = distinct_rows(table)
    assert table.counts is not None
    for held_out in held_out_counts(table, FOLDS, unspelled_hashes(by_frequency(table)[0])):
        yield with_counts(table, table.counts - held_out), with_counts(table, held_out)


def _held_out_losses(tree: Tree, table: Table, alphas: Floats) -> Floats:
    """The loss on a table of the tree as pruned at each of the ascending alphas."""
    loss = tree.target.loss_on(count_table(tree, table).weighted, tree.target.fitted(tree))
    node_alphas = effective_alphas(tree, tree.target.loss(tree.counts.weighted))
    return _sum_over_leaves(tree, node_alphas, alphas, loss)


def _sum_over_leaves(tree: Tree, node_alphas: Floats, alphas: Floats, amounts: Floats) -> Floats:
    """The sum of `amounts` over the leaves of the tree as pruned at each of the alphas.

    A node is a leaf from its own effective alpha up to its parent's.
    """
    first = np.searchsorted(alphas, node_alphas)
    stop = np.append(len(alphas), first[tree.parent[1:]])
    size = len(alphas) + 1
    return np.cumsum(np.bincount(first, amounts, size) - np.bincount(stop, amounts, size))[:-1]


def _worksheet(
    tree: Tree, node_alphas: Floats, alphas: Floats, losses: Floats, chosen: float
) -> PruningWorksheet:
    """Each alpha with its held-out loss, and what the chosen one does at each split."""
    loss_name = as_weighted(tree, tree.target.loss_name)
    cost = tree.target.loss(tree.counts.weighted) + chosen
    # Below a split that goes, the effective alphas do not say which would have stayed.
    worth_keeping = cheapest_pruning(tree, cost, TIE * cost[0])
    stays = node_alphas > chosen
    kept = np.where(np.append(True, stays[tree.parent[1:]]), stays, worth_keeping)
    leaves = _sum_over_leaves(tree, node_alphas, alphas, np.ones(len(tree))).astype(int)
    return PruningWorksheet(
        tree,
        f"{loss_name} + price",
        RULE.format(folds=FOLDS, loss=loss_name, price=chosen),
        steps_bottom_up(tree, kept, cost),
        list(map(PricedSubtree, alphas.tolist(), leaves.tolist(), losses.tolist())),
    )
