"""What the learners ask of whoever holds the rows."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Search
from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.schema import Schema
from gaintree.tree.split import STOP, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class Batch(Protocol):
    """Some open nodes of one depth. The loop calls the first four methods in turn."""

    @property
    def schema(self) -> Schema: ...

    @property
    def nodes(self) -> Nodes: ...

    @property
    def is_preset(self) -> Flags | bool:
        """The nodes whose split the batch already has, whichever column the loop chooses."""

    def score(self) -> Candidates: ...

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        """As `SplitFinder.splits`."""

    def divide(self, splits: Splits) -> NodeStats:
        """The stats of all the children, in order."""

    def descend(self, wanted: Flags) -> Sequence["Batch"]:
        """The wanted children, in order, in as many batches as suit the source."""

    def follow(self, splits: Splits, wanted: Flags, stats: NodeStats) -> Sequence["Batch"]:
        """Descends by splits that it did not choose, to children that have these stats."""


class Source(ABC):
    schema: Schema
    stats: Floats  # those of the root, as one dense row
    n_rows: float  # real rows
    weighted: bool
    workers: Workers

    @abstractmethod
    def root(self, search: Search) -> Batch: ...

    @abstractmethod
    def count(self, tree: Tree) -> Counts:
        """The rows that reach each node of any tree of this schema."""

    @abstractmethod
    def with_population(self, tree: Tree) -> Tree:
        """A tree that was learned from these rows, with all that its figures need of them."""

    @abstractmethod
    def unweighted(self) -> "Source":
        """The same rows, each of which counts once."""

    @abstractmethod
    def sample(self, size: int) -> Table:
        """About so many rows, with repeats in `counts`; or all, if no more than that differ.

        They and their order are the same for the same rows, from every source.
        """

    def recount(self, tree: Tree) -> Tree:
        """The tree's splits, with the counts of these rows."""
        return tree.recounted(self.count(tree))

    def with_real_rows(self, tree: Tree) -> Tree:
        """A tree that was grown from these rows, with their number beside their weight."""
        if not self.weighted or tree.counts.is_weighted:
            return tree
        return replace(tree, counts=tree.counts.with_real_rows(self.count(tree).rows))

    def at(self, search: Search, tree: Tree, nodes: Sequence[int] | Ints) -> Sequence[Batch]:
        """Batches that hold these nodes, if none is above another, in ascending order."""
        found = self.walk(search, self.recount(tree), nodes)
        return [batch for batch, _ in sorted(found, key=lambda pair: pair[1][0])]

    def walk(
        self, search: Search, tree: Tree, nodes: Sequence[int] | Ints
    ) -> Iterator[tuple[Batch, Ints]]:
        """Batches of any nodes that have rows, each with its nodes. The tree's stats are ours."""
        sought = np.zeros(len(tree), bool)
        sought[nodes] = True
        leads_on = tree.sum_upward(sought.astype(float)) > sought
        pending = deque[tuple[Batch, Ints]]()
        if sought.any():
            pending.append((self.root(search), np.zeros(1, np.int64)))
        while pending:
            batch, ids = pending.popleft()
            if sought[ids[0]]:
                yield batch, ids
            if not leads_on[ids].any():
                continue
            own = tree.splits.take(ids, leads_on[ids])
            splits = with_branch_to_stop(own)
            children = spans(tree.first_child[ids], own.n_branches)
            places = spans(offsets(splits.n_branches)[:-1], own.n_branches)
            for going in (sought[children], leads_on[children] & ~sought[children]):
                if going.any():
                    wanted = np.zeros(splits.n_branches.sum(), bool)
                    wanted[places[going]] = True
                    left = children[going]
                    for below in batch.follow(splits, wanted, tree.counts.weighted.take(left)):
                        pending.append((below, left[: len(below.nodes)]))
                        left = left[len(below.nodes) :]


def with_branch_to_stop(splits: Splits) -> Splits:
    """The rows that would end at a split get a last branch, as the counting kernels lose none."""
    blanks_stop = (splits.blank == STOP) & (splits.n_branches > 0)
    unseen_stop = (splits.unseen == STOP) & (np.diff(splits.route_start) > 0)
    return replace(
        splits,
        n_branches=splits.n_branches + (blanks_stop | unseen_stop),
        blank=np.where(blanks_stop, splits.n_branches, splits.blank),
        unseen=np.where(unseen_stop, splits.n_branches, splits.unseen),
    )
