"""The one growth loop. A source counts the open nodes, and a recipe chooses among their splits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree import limits
from gaintree.counts.search import Candidates
from gaintree.counts.settings import SLACK
from gaintree.errors import GaintreeError
from gaintree.fitting.bounds import bounds_below, bounds_in
from gaintree.fitting.draft import one_leaf
from gaintree.fitting.grown import Grown
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe
from gaintree.sources.source import Batch, Source
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.evidence import Reason
from gaintree.tree.split import LEAF
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class Open(NamedTuple):
    batch: Batch
    depth: int
    ids: Ints
    next_forced: Ints  # how far through `split_first` each node's path has come
    priority: Floats  # the least weighted gain on each node's path


def grow(
    source: Source,
    recipe: Recipe,
    job: Job,
    start: Tree | None = None,
    leaves: Sequence[int] | Ints | None = None,
    stopping: Callable[[], bool] = lambda: False,
    lead: Callable[[Batch], Batch] = lambda batch: batch,
) -> Tree:
    """The tree before pruning, and before `max_leaves` picks among its splits.

    It grows from one leaf, or from these leaves of `start`, or all of them. The limits of the job
    are for the whole tree. It ends early once `stopping` says so. `lead` may wrap the first batch.
    """
    search, criterion = recipe.search, recipe.search.criterion
    if start:
        stem = source.recount(start)
    else:
        stem = one_leaf(source.stats, source.schema.target, recipe.method)
    grown = Grown(stem, recipe, source.schema, job.worksheet)
    max_depth = min(
        np.inf if job.max_depth is None else job.max_depth,
        np.inf if job.max_leaves is None else max(job.max_leaves - 1, len(job.split_first)),
    )
    best_first = job.max_leaves and search.subsets and not job.prune
    bar = _Bar(max((job.max_leaves or 0) - stem.n_leaves, 0) if best_first else 0)
    lightest = 0 if source.weighted else 2 * search.min_leaf - SLACK

    def can_split(stats: NodeStats, depth: int | Ints) -> Flags:
        mixed = stats.mixed
        return mixed & (stats.total >= lightest) & (depth < max_depth)

    tips = np.flatnonzero(stem.is_leaf) if leaves is None else np.asarray(leaves, np.int64)
    tips = tips[can_split(stem.counts.weighted, stem.depths)[tips]]
    pending = []
    for batch, ids in source.walk(search, stem, tips):
        depth = int(stem.depths[ids[0]])
        if search.bounded:
            batch.nodes.bounds[:] = bounds_in(stem, search)[:, ids]
        next_forced, priority = np.full(len(ids), depth), np.full(len(ids), np.inf)
        pending.append(Open(lead(batch), depth, ids, next_forced, priority))
    while pending and not stopping():
        batch, depth, ids, next_forced, priority = pending.pop()
        if depth >= limits.MAX_DEPTH:
            raise GaintreeError(
                f"The tree would be more than {depth:,} tests deep, which is the limit. "
                "Set `max_depth`, or use the compact algorithm."
            )
        candidates, nodes = batch.score(), batch.nodes
        if job.max_leaves is not None and depth >= len(job.split_first):
            candidates.gain[candidates.n_branches > job.max_leaves - depth] = -np.inf
        ranking = recipe.rank(candidates, nodes)
        chosen = _best(ranking, nodes.tolerance)
        forced, next_forced = _force(chosen, candidates, job.split_first, next_forced)
        is_led = getattr(batch, "is_led", False)  # where the batch has a split of its own
        reasons = np.where(is_led, Reason.SEARCHED, forced * Reason.FORCED).astype(np.int8)
        splits, highs = batch.splits(chosen)
        stats = batch.divide(splits)
        children = grown.add(ids, batch, candidates, ranking, splits, highs, reasons, stats)

        wanted = can_split(stats, depth + 1)
        parents = np.repeat(np.arange(len(ids)), splits.n_branches)
        if bar.n_splits:
            gain = candidates.gain[chosen, np.arange(len(ids))] * nodes.weight
            priority = np.where(forced | is_led, priority, np.minimum(priority, gain))
            bar.raise_by(priority[chosen != LEAF])
            most = np.minimum(priority[parents], criterion.loss(stats))
            wanted &= (most >= bar.height) | (next_forced[parents] < len(job.split_first))
        if wanted.any():
            if search.bounded:
                bounds = bounds_below(nodes.bounds, splits, stats, search)[:, wanted]
            children, parents, first = children[wanted], parents[wanted], 0
            for batch in batch.descend(wanted):  # noqa: B020
                some = slice(first, first := first + len(batch.nodes))
                above = parents[some]
                if search.bounded:
                    batch.nodes.bounds[:] = bounds[:, some]
                pending.append(
                    Open(batch, depth + 1, children[some], next_forced[above], priority[above])
                )
        if job.progress:
            job.progress.update(_done(pending, float(stem.counts.weighted.total[0]), max_depth))
    tree = grown.tree()
    # On a large table, a start's cuts may have been followed only to the nearest step. And of
    # events, growth keeps only what the search needs.
    if start or tree.target.span:
        return source.recount(tree)
    return source.with_real_rows(tree)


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
    """The priority below which a two-way split cannot be among the best `n_splits`."""

    def __init__(self, n_splits: int) -> None:
        self.n_splits = n_splits
        self.best = np.empty(0)
        self.height = -np.inf

    def raise_by(self, priorities: Floats) -> None:
        self.best = np.sort(np.append(self.best, priorities))[-self.n_splits :]
        if len(self.best) == self.n_splits:
            self.height = float(self.best[0]) * (1 - SLACK)


def _done(pending: list[Open], total: float, max_depth: float) -> float:
    """An estimate: the levels that rows still have to go down, against all of them."""
    deepest = min(max_depth, 2 * np.log2(total + 2))
    left = sum(each.batch.nodes.weight.sum() * max(deepest - each.depth, 1) for each in pending)
    return max(0.0, 1 - float(left) / (total * deepest))
