"""CART's pruning: a price for each leaf, chosen by cross-validation."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.fitting.canonical import distinct_rows
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Recipe
from gaintree.predict.counting import count_table
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Floats, offsets
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.thresholds import significant
from gaintree.tree.tree import Tree

FOLDS = 10


def prune_by_cross_validation(
    tree: Tree, table: Table, recipe: Recipe, job: Job, workers: Workers
) -> Tree:
    """The smallest of the trees with the least cross-validated error."""
    collapse = collapse_prices(tree)
    steps = np.unique(np.append(0, collapse[np.isfinite(collapse)]))
    prices = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.finfo(float).max)
    losses = np.zeros(len(prices))
    for fold, (training, held_out) in enumerate(folds(table, FOLDS)):
        if job.progress:
            job.progress.update(fold / FOLDS, "Cross-validating")
        source = MemorySource.of(training, False, workers)
        grown = grow(source, recipe, replace(job, worksheet=False, progress=None))
        losses += held_out_losses(grown, held_out, prices * (grown.weight[0] / tree.weight[0]))
    best = np.flatnonzero(losses <= losses.min() + TIE * losses.max())[-1]
    return tree.pruned(collapse > prices[best])


def training_loss(tree: Tree) -> Floats:
    return tree.stats.squared_error if tree.regression else Criterion.ERRORS.loss(tree.stats)


def collapse_prices(tree: Tree) -> Floats:
    """The price of a leaf from which each node is no longer split. It is 0 for a leaf."""
    loss = training_loss(tree)
    saved = (loss - np.bincount(tree.parent[1:], loss[1:], len(tree))).tolist()
    prices = np.zeros(len(tree))
    # A subtree is a heap of groups of splits that collapse together: (-price, loss saved, splits).
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    first_child = tree.first_child.tolist()
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        left = first_child[node]
        smaller, heap = sorted((heaps.pop(left, []), heaps.pop(left + 1, [])), key=len)
        for group in smaller:
            heapq.heappush(heap, group)
        saving, n_splits = saved[node], 1
        while heap and -heap[0][0] >= saving / n_splits:
            _, more, splits = heapq.heappop(heap)
            saving, n_splits = saving + more, n_splits + splits
        prices[node] = saving / n_splits
        heapq.heappush(heap, (-saving / n_splits, saving, n_splits))
        heaps[node] = heap
    prices = np.where(prices > TIE * loss, significant(prices, 9), 0)
    prices[tree.reasons == Reason.FORCED] = np.inf
    for level in tree.levels[1:]:
        prices[level] = np.minimum(prices[level], prices[tree.parent[level]])
    return prices


def held_out_losses(tree: Tree, table: Table, prices: Floats) -> Floats:
    """The loss on a table of the tree as pruned at each of the ascending prices."""
    stats = count_table(tree, table).stats
    if tree.regression:
        loss = stats.squared_error + stats.total * (stats.mean - tree.answers) ** 2
    else:
        loss = stats.total - stats.of_class(tree.answers)
    # A node is a leaf from its own price up to its parent's.
    first = np.searchsorted(prices, collapse_prices(tree))
    stop = np.append(len(prices), first[tree.parent[1:]])
    size = len(prices) + 1
    return np.cumsum(np.bincount(first, loss, size) - np.bincount(stop, loss, size))[:-1]


def folds(table: Table, n_folds: int) -> Iterator[tuple[Table, Table]]:
    """Deals the rows out in the order of their targets, and the copies of a row one by one."""
    table = distinct_rows(table)
    shuffled = np.random.RandomState(0).permutation(len(table))
    table = table.take(shuffled[np.argsort(table.target[shuffled], kind="stable")])
    assert table.counts is not None and table.weights is not None
    dealt, each = offsets(table.counts.astype(np.int64)), table.weights / table.counts

    def with_counts(counts: Floats) -> Table:
        return replace(table, counts=counts, weights=counts * each).take(np.flatnonzero(counts))

    for fold in range(min(n_folds, dealt[-1]) if dealt[-1] > 1 else 0):
        held_out = np.diff((dealt - fold + n_folds - 1) // n_folds).astype(np.float64)
        yield with_counts(table.counts - held_out), with_counts(held_out)
