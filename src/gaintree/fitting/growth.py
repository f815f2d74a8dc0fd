"""The one growth loop. A source counts the open nodes, and a recipe chooses among their splits."""

from typing import NamedTuple

import numpy as np

from gaintree import limits
from gaintree.counts.search import Candidates
from gaintree.errors import GaintreeError
from gaintree.fitting.grown import Grown
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe
from gaintree.sources.source import Batch, Source
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.split import LEAF
from gaintree.tree.tree import Tree

SLACK = 1e-6  # so that rounding does not decide whether a node is too light to split


class Open(NamedTuple):
    batch: Batch
    depth: int
    ids: Ints
    next_forced: Ints  # how far through `split_first` each node's path has come
    priority: Floats  # the least weighted gain on each node's path


def grow(source: Source, recipe: Recipe, job: Job) -> Tree:
    """The tree before pruning, and before `max_leaves` picks among its splits."""
    grown = Grown(source.stats, recipe, source.schema.regression, job.worksheet)
    criterion = recipe.search.criterion
    max_depth = min(
        np.inf if job.max_depth is None else job.max_depth,
        np.inf if job.max_leaves is None else max(job.max_leaves - 1, len(job.split_first)),
    )
    bar = _Bar(job.max_leaves if recipe.search.subsets and not job.prune else None)

    def can_split(stats: Floats, depth: int) -> Flags:
        heavy = criterion.weight(stats) >= 2 * recipe.search.min_leaf - SLACK
        return heavy & criterion.is_mixed(stats) & (depth < max_depth)

    pending = []
    if can_split(source.stats, 0)[0]:
        zero = np.zeros(1, np.int64)
        pending.append(Open(source.root(recipe.search), 0, zero, zero, np.array([np.inf])))
    while pending:
        batch, depth, ids, next_forced, priority = pending.pop()
        if depth == limits.MAX_DEPTH:
            raise GaintreeError(
                f"The tree would be more than {depth:,} tests deep, which is the limit. "
                "Set `max_depth`, or use the compact algorithm."
            )
        candidates = batch.score()
        if job.max_leaves is not None and depth >= len(job.split_first):
            candidates.gain[candidates.n_branches > job.max_leaves - depth] = -np.inf
        ranking = recipe.rank(candidates, batch.nodes)
        chosen = _best(ranking, batch.nodes.tolerance)
        forced, next_forced = _force(chosen, candidates, job.split_first, next_forced)
        splits, highs = batch.splits(chosen)
        stats = batch.divide(splits)
        children = grown.add(ids, batch, candidates, ranking, splits, highs, forced, stats)

        wanted = can_split(stats, depth + 1)
        gain = candidates.gain[chosen, np.arange(len(ids))] * batch.nodes.weight
        priority = np.where(forced, priority, np.minimum(priority, gain))
        parents = np.repeat(np.arange(len(ids)), splits.n_branches)
        if bar.raised_by(priority[chosen != LEAF]):
            most = np.minimum(
                priority[parents], criterion.impurity(stats) * criterion.weight(stats)
            )
            wanted &= (most >= bar.height) | (next_forced[parents] < len(job.split_first))
        if wanted.any():
            children, parents, first = children[wanted], parents[wanted], 0
            for batch in batch.descend(wanted):  # noqa: B020
                some = slice(first, first := first + len(batch.nodes))
                above = parents[some]
                pending.append(
                    Open(batch, depth + 1, children[some], next_forced[above], priority[above])
                )
        if job.progress:
            job.progress.update(_done(pending, float(criterion.weight(source.stats)[0]), max_depth))
    return grown.tree()


def _best(ranking: Ranking, tolerance: Floats) -> Ints:
    """Each node's first column among those that tie for the best score, or LEAF."""
    scores = np.where(ranking.eligible, ranking.score, -np.inf)
    best = scores.max(axis=0)
    return np.where(best > -np.inf, (scores >= best - tolerance).argmax(axis=0), LEAF)


def _force(
    chosen: Ints, candidates: Candidates, split_first: tuple[int, ...], next_forced: Ints
) -> tuple[Flags, Ints]:
    """Overrules `chosen` with the next column of `split_first` that can split each node."""
    forced = np.zeros(len(chosen), bool)
    after = np.full(len(chosen), len(split_first))
    for place, column in reversed(list(enumerate(split_first))):
        here = (next_forced <= place) & (candidates.gain[column] > -np.inf)
        chosen[here], after[here], forced[here] = column, place + 1, True
    return forced, after


class _Bar:
    """The priority below which a two-way split cannot be among the best `max_leaves - 1`."""

    def __init__(self, max_leaves: int | None) -> None:
        self.n_splits = 0 if max_leaves is None else max_leaves - 1
        self.best = np.empty(0)
        self.height = 0.0

    def raised_by(self, priorities: Floats) -> bool:
        if self.n_splits:
            self.best = np.sort(np.append(self.best, priorities))[-self.n_splits :]
            if len(self.best) == self.n_splits:
                self.height = float(self.best[0]) * (1 - SLACK)
        return self.height > 0


def _done(pending: list[Open], total: float, max_depth: float) -> float:
    """An estimate: the levels that rows still have to go down, against all of them."""
    deepest = min(max_depth, 2 * np.log2(total + 2))
    left = sum(each.batch.nodes.weight.sum() * max(deepest - each.depth, 1) for each in pending)
    return max(0.0, 1 - float(left) / (total * deepest))
