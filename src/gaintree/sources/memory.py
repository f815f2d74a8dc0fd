"""A table in memory. Each split regroups its rows, so a node's rows lie together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np

from gaintree.counts import dense
from gaintree.counts.binning import binned, ranked
from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.partition import Partition
from gaintree.counts.rows import NodeRows, even_ranges
from gaintree.counts.search import NO_TABLES, Candidates, Nodes, SplitFinder
from gaintree.counts.settings import Blanks, Search
from gaintree.predict.counting import count_table, with_population
from gaintree.sources.blending import count_sharing_blanks
from gaintree.sources.sampling import Drawn, Sampler
from gaintree.sources.source import Source
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

# A node keeps a dense count table only if its own codes outweigh it, which bounds their memory.
CELLS_PER_COUNT = 4
FEWEST_CELLS = 5_000  # under which a table is not worth the time that Python takes over it
BATCH_CELLS = 2**18  # nodes × columns


class MemorySource(Source):
    def __init__(self, table: Table, code: Callable[[], CodedColumns], workers: Workers) -> None:
        self.table, self._code, self.workers = table, code, workers
        self.schema, self.n_rows, self.weighted = table.schema, table.n_rows, table.weighted
        self.stats = table.schema.target.root_stats(table.target, table.weights)

    @classmethod
    def of(cls, table: Table, in_bins: bool, workers: Workers) -> Self:
        """The columns are coded once, when they are first needed."""

        def code(index: int) -> CodedColumn:
            column, cells = table.schema.columns[index], table.columns[index]
            if column.ordinal:
                return CodedColumn.of_levels(cells, len(column.categories))
            if not column.numeric:
                return CodedColumn.of_categories(cells, len(column.categories))
            return binned(cells, table.counts) if in_bins else ranked(cells)

        indices = range(len(table.columns))
        shared = len(table) * len(indices) if len(table) > 2000 else 0  # else Python's time rules
        return cls(table, cache(lambda: CodedColumns(workers.map(code, indices, shared))), workers)

    @property
    def columns(self) -> CodedColumns:
        return self._code()

    def root(self, search: Search) -> "MemoryBatch":
        table, weights = self.table, self.table.weights
        if weights is None and search.blanks is Blanks.SHARED and self.has_blanks():
            weights = np.ones(len(table))
        rows = NodeRows.at_root(table.target, weights)
        if search.min_leaf and (self.weighted or rows.exposures is not None):
            counts = np.ones(len(table)) if table.counts is None else table.counts
            rows = replace(rows, counts=counts)
        finder = SplitFinder(search, self.columns, len(self.schema.classes), self.workers)
        stats = self.schema.target.stats(self.stats)
        return MemoryBatch(self.schema, finder, Nodes(search, stats, rows))

    def count(self, tree: Tree) -> Counts:
        """Blanks are shared as in growth, whatever the tree's own stats."""
        blended = np.unique(tree.splits.column[tree.splits.blank == BLEND]).tolist()
        if all(self.columns.columns[column].codes.all() for column in blended):
            return count_table(tree, self.table)
        return count_sharing_blanks(tree, self.table, self.columns, self.workers)

    def with_population(self, tree: Tree) -> Tree:
        return with_population(tree, self.table)

    def part(self, rows: Ints, shares: Floats | None = None) -> "MemorySource":
        """Some of the rows, or a share of each of them, with the same codes."""
        table = self.table.take(rows, shares)

        def code() -> CodedColumns:
            return CodedColumns([column.take(rows) for column in self.columns.columns])

        return MemorySource(table, cache(code), self.workers)

    def widened(self, table: Table, in_bins: bool) -> "MemorySource":
        """The source of a table that is this one and one more column. Only that is coded anew."""
        last = self.of(table.select([-1]), in_bins, self.workers)

        def code() -> CodedColumns:
            return CodedColumns([*self.columns.columns, *last.columns.columns])

        return MemorySource(table, cache(code), self.workers)

    def unweighted(self) -> "MemorySource":
        if not self.weighted:
            return self
        table = replace(self.table, weights=self.table.counts)
        return MemorySource(table, self._code, self.workers)

    def sample(self, size: int) -> Table:
        drawn = Drawn.of(self.table, self.workers)
        sampler = Sampler(size, drawn.sketch() if len(self.table) > size else None)
        return sampler.sample(sampler.luckiest(drawn), self.weighted)

    def has_blanks(self) -> bool:
        return not all(column.codes.all() for column in self.columns.columns)


class MemoryBatch:
    is_preset = False

    def __init__(
        self, schema: Schema, finder: SplitFinder, nodes: Nodes, tabled: bool = False
    ) -> None:
        """`tabled` says that the nodes have whatever dense tables they are to have."""
        self.schema, self.finder, self.nodes, self._tabled = schema, finder, nodes, tabled

    def score(self) -> Candidates:
        finder, nodes = self.finder, self.nodes
        if not self._tabled:
            large = _is_large(finder, nodes.rows)
            nodes.slots = np.where(large, np.cumsum(large) - 1, -1)
            nodes.dense = _count(finder, nodes.rows, nodes.slots, int(large.sum()))
            self._tabled = True
        return finder.score(nodes)

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        return self.finder.splits(self.nodes, chosen)

    def divide(self, splits: Splits) -> NodeStats:
        finder, nodes = self.finder, self.nodes
        self._first_child = offsets(splits.n_branches)
        self._partition = Partition(
            finder.columns,
            nodes.rows,
            splits,
            finder.search.criterion,
            nodes.stats.width,
            finder.workers,
        )
        self._stats, self._sizes = self._partition.stats, self._partition.sizes
        return self._stats

    def descend(self, wanted: Flags) -> Sequence["MemoryBatch"]:
        rows = self._partition.regrouped(wanted)
        del self._partition
        tables, slots = NO_TABLES, np.full(len(rows.starts) - 1, -1)
        if self._tabled:
            tables, slots = self._count_children(rows, wanted)
        children, search = np.flatnonzero(wanted), self.finder.search
        step = max(BATCH_CELLS // len(self.finder.columns), 1)
        # Shared blanks multiply rows, so then a level may be far larger than the table.
        most_rows = max(len(self.finder.columns.columns[0].codes), BATCH_CELLS)
        batches = []
        for start, end in even_ranges(rows.starts, rows.n_rows // most_rows):
            for first in range(start, end, step):
                stop = min(first + step, end)
                nodes = Nodes(
                    search, self._stats.take(children[first:stop]), rows.nodes(first, stop)
                )
                nodes.dense, nodes.slots = tables, slots[first:stop]
                batches.append(MemoryBatch(self.schema, self.finder, nodes, self._tabled))
        return batches

    def follow(self, splits: Splits, wanted: Flags, stats: NodeStats) -> Sequence["MemoryBatch"]:
        self.divide(splits)
        return self.descend(wanted)

    def _count_children(self, rows: NodeRows, wanted: Flags) -> tuple[Array, Ints]:
        """The larger of two siblings is not counted: it is their parent less the smaller."""
        kept = _is_large(self.finder, rows)
        if not kept.any():
            return NO_TABLES, np.full(len(kept), -1)
        parents = np.flatnonzero((self.nodes.slots >= 0) & (np.diff(self._first_child) == 2))
        left = self._first_child[parents]
        larger = left + (self._sizes[left + 1] > self._sizes[left])
        smaller = 2 * left + 1 - larger
        place = np.cumsum(wanted) - 1
        paired = wanted[larger] & wanted[smaller] & kept[place[larger]]
        parents, larger, smaller = parents[paired], place[larger[paired]], place[smaller[paired]]
        kept[smaller] = True
        slots = np.where(kept, np.cumsum(kept) - 1, -1)
        counted = slots.copy()
        counted[larger] = -1
        tables = _count(self.finder, rows, counted, int(kept.sum()))
        for parent, large, small in zip(
            self.nodes.slots[parents], slots[larger], slots[smaller], strict=True
        ):
            np.subtract(self.nodes.dense[parent], tables[small], out=tables[large])
        return tables, slots


def _is_large(finder: SplitFinder, rows: NodeRows) -> Flags:
    """Only whole counts subtract exactly, so only they are worth keeping."""
    columns = finder.columns
    whole_counts = finder.n_classes > 0 and rows.weights is None
    if not whole_counts or not len(columns.dense_columns):
        return np.zeros(len(rows.starts) - 1, bool)
    cells = rows.sizes * len(columns.dense_columns)
    return cells >= max(CELLS_PER_COUNT * columns.n_dense_codes * finder.n_classes, FEWEST_CELLS)


def _count(finder: SplitFinder, rows: NodeRows, slots: Ints, n_slots: int) -> Array:
    if slots.max() < 0:
        return NO_TABLES
    tables = np.zeros((n_slots, finder.columns.n_dense_codes, finder.n_classes), np.int32)
    dense.add_rows(tables, finder.columns, rows, slots, np.zeros(len(slots)), finder.workers)
    return tables
