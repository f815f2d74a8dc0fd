"""What the learners ask of whoever holds the rows."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Search
from gaintree.predict.amounts import AmountSketch
from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.schema import Schema
from gaintree.tree.split import STOP, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class Batch(ABC):
    """Some open nodes of one depth. Growth calls `score`, `splits`, `divide` and then `descend`."""

    schema: Schema
    nodes: Nodes
    is_preset: Flags | bool = False  # the nodes that have a split, whichever column is chosen

    @abstractmethod
    def score(self) -> Candidates:
        """The scores of each column's best split of each node."""

    @abstractmethod
    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        """Each node's best split on its chosen column, or a leaf where that is LEAF.

        Returns:
            The splits, in which a cut is the greatest value on its left, and for each cut the
            least value on its right.
        """

    @abstractmethod
    def divide(self, splits: Splits) -> NodeStats:
        """Sends the rows down the splits, and returns the stats of all the children, in order."""

    @abstractmethod
    def descend(self, wanted: Flags) -> Sequence["Batch"]:
        """The wanted children of the last `divide`, in as many batches as suit the source."""

    @abstractmethod
    def follow(self, splits: Splits, wanted: Flags, stats: NodeStats) -> Sequence["Batch"]:
        """The batches of the wanted children of any splits, given those children's stats."""


class Source(ABC):
    """The training rows, wherever they are held."""

    schema: Schema
    stats: Floats  # those of the root, as one dense row
    n_rows: float  # real rows
    weighted: bool
    workers: Workers
    holds_rows = False  # whether a batch can `divide` by any splits, and not only by its own

    @abstractmethod
    def root(self, search: Search) -> Batch:
        """A batch of one node, which has all the rows."""

    @abstractmethod
    def count(self, tree: Tree) -> Counts:
        """The rows that reach each node of any tree of this schema."""

    @abstractmethod
    def with_population(self, tree: Tree) -> Tree:
        """A tree that was learned from these rows, with the counts for its rates and intervals."""

    @abstractmethod
    def amounts(self, tree: Tree) -> AmountSketch:
        """The amounts of the rows that end at each node of a tree that has their population."""

    @abstractmethod
    def unweighted(self) -> "Source":
        """A source of these rows without their weights. They keep their `counts`."""

    @abstractmethod
    def sample(self, size: int) -> Table:
        """A sample of about `size` rows, with repeats in `counts`; or all, if no more differ.

        Its rows and their order are the same for the same rows, from every source.
        """

    def preparing(self) -> AbstractContextManager[None]:
        """A block during which spare threads may get the rows ready for `root`."""
        return nullcontext()

    def recount(self, tree: Tree) -> Tree:
        """The tree's splits, with the counts of these rows."""
        return tree.recounted(self.count(tree))

    def with_real_rows(self, tree: Tree) -> Tree:
        """A tree that was grown from these rows, with their number beside their weight."""
        if not self.weighted or tree.counts.is_weighted:
            return tree
        return replace(tree, counts=tree.counts.with_real_rows(self.count(tree).rows))

    def walk(
        self, search: Search, tree: Tree, nodes: Sequence[int] | Ints
    ) -> Iterator[tuple[Batch, Ints]]:
        """Opens some nodes of a tree that has been counted on these rows. Each must have rows.

        Yields:
            Each batch, and the nodes of the tree that it holds.
        """
        sought = np.zeros(len(tree), bool)
        sought[nodes] = True
        is_ancestor = tree.sum_upward(sought.astype(float)) > sought
        pending = deque[tuple[Batch, Ints]]()
        if sought.any():
            pending.append((self.root(search), np.zeros(1, np.int64)))
        while pending:
            batch, ids = pending.popleft()
            if sought[ids[0]]:
                yield batch, ids
            if not is_ancestor[ids].any():
                continue
            own = tree.splits.take(ids, is_ancestor[ids])
            children = spans(tree.first_child[ids], own.n_branches)
            splits, places = with_stopping_branch(own)
            # The nodes that are sought get batches of their own.
            for going in (sought[children], is_ancestor[children] & ~sought[children]):
                if going.any():
                    wanted = np.zeros(splits.n_branches.sum(), bool)
                    wanted[places[going]] = True
                    stats = tree.counts.weighted.take(children[going])
                    pending += with_nodes(batch.follow(splits, wanted, stats), children[going])


def with_nodes(batches: Sequence[Batch], nodes: Ints) -> Iterator[tuple[Batch, Ints]]:
    """Each batch with its part of `nodes`, which has an entry for each node of them all."""
    for batch in batches:
        yield batch, nodes[: len(batch.nodes)]
        nodes = nodes[len(batch.nodes) :]


def with_stopping_branch(splits: Splits) -> tuple[Splits, Ints]:
    """Adds a last branch for the rows that would end at a split, as the kernels lose none.

    Returns:
        The wider splits, and the place of each of the old branches among all of theirs.
    """
    blanks_stop = (splits.blank == STOP) & (splits.n_branches > 0)
    unseen_stop = (splits.unseen == STOP) & (np.diff(splits.route_start) > 0)
    wider = replace(
        splits,
        n_branches=splits.n_branches + (blanks_stop | unseen_stop),
        blank=np.where(blanks_stop, splits.n_branches, splits.blank),
        unseen=np.where(unseen_stop, splits.n_branches, splits.unseen),
    )
    return wider, spans(offsets(wider.n_branches)[:-1], splits.n_branches)
