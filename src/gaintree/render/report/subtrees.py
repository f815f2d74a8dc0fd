"""The subtrees at which the size slider stops, each with the rows that end at its nodes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.predict.counting import NewRows
from gaintree.predict.scores import Ranked, skill
from gaintree.support.arrays import Ints
from gaintree.targets.wording import FIFTH, Performance, Wording
from gaintree.tree.counts import Counts
from gaintree.tree.stats import NodeStats
from gaintree.tree.top import Top
from gaintree.tree.tree import Tree

MOST_PRUNED_LEAVES = 1024
EVERY_SIZE_UP_TO, GROWTH = 50, 1.25  # and then each stop is this many times the last


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree on one table."""

    name: str
    tree: Tree
    census: Counts  # of the rows that end at each node

    @cached_property
    def words(self) -> Wording:
        return self.tree.target.wording(self.tree)

    @property
    def ended(self) -> NodeStats:
        return self.census.population

    @cached_property
    def rows(self) -> float:
        return float(self.census.rows.total.sum())

    @cached_property
    def everyone(self) -> NodeStats:
        return self.ended.together()

    @cached_property
    def ranked(self) -> Ranked:
        """With no positive class, by how sure each answer is, and a hit is a right answer."""
        tree, ended = self.tree, self.ended
        if self.words.ranks:
            return Ranked.of_nodes(tree, ended, tree.decision.positive)
        sureness = tree.probabilities.of_class(tree.answers)
        return Ranked.of(sureness, ended.total, ended.of_class(tree.answers))

    @cached_property
    def skill(self) -> float:
        return skill(self.tree, self.ended)

    @cached_property
    def performance(self) -> Performance:
        ranked = self.ranked
        auc = math.nan if self.tree.decision.positive is None else ranked.auc
        whole = float(ranked.weights.sum())
        overall = float(ranked.hits.sum()) / whole
        if self.words.ranks:  # a survival rate is not the mean of those of the segments
            overall = self.tree.target.values(self.tree, self.everyone).item(0)
        top = float(ranked.hits_in_top(np.array([FIFTH]))[0]) / (FIFTH * whole)
        return Performance(self.name, self.ended, self.everyone, self.skill, auc, overall, top)


@dataclass(frozen=True, eq=False)
class Subtree:
    tree: Tree
    origins: Ints  # each node's index in the whole tree
    new: NewRows | None

    @property
    def words(self) -> Wording:
        return self.trials[0].words

    @property
    def tested(self) -> bool:
        return len(self.trials) > 1

    @cached_property
    def trials(self) -> list[Trial]:
        """On the training rows, and then on the test rows if they have labels."""
        trials = [Trial("training", self.tree, self.tree.ending_counts)]
        new = self.new
        if new and new.labelled and new.labelled.rows.total.any():
            if new.blends and len(new.blends.groups):
                trials.append(Trial("test", *new.blends.as_leaves(self.tree)))
            else:
                trials.append(Trial("test", self.tree, new.labelled))
        return trials


def subtrees_of(tree: Tree, tops: Callable[[int], Top], new: NewRows | None) -> list[Subtree]:
    """From one leaf to the whole tree. `tops` gives the best top of up to so many leaves."""
    found: dict[int, Subtree] = {}
    for size in _sizes(tree.n_leaves):
        top = tops(size)
        if top.tree.n_leaves not in found:
            cut = new and new.pooled(top.homes, len(top.origins))
            found[top.tree.n_leaves] = Subtree(top.tree, top.origins, cut)
    return [*found.values(), Subtree(tree, np.arange(len(tree)), new)]


def _sizes(n_leaves: int) -> Iterator[int]:
    size = 1
    while size < min(n_leaves, MOST_PRUNED_LEAVES):
        yield size
        size = size + 1 if size < EVERY_SIZE_UP_TO else round(size * GROWTH / 10) * 10
