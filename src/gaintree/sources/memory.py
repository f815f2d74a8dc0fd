"""A table in memory. Each split regroups its rows, so a node's rows lie together."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from gaintree.counts import dense
from gaintree.counts.binning import binned, ranked
from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.partition import Partition
from gaintree.counts.rows import NodeRows, even_ranges
from gaintree.counts.search import NO_TABLES, Blanks, Candidates, Nodes, Search, SplitFinder
from gaintree.counts.stats import root_stats
from gaintree.support.arrays import Flags, Floats, Ints, offsets
from gaintree.support.workers import WORTH_SHARING, Workers
from gaintree.table.table import Table
from gaintree.tree.split import Splits

# A node keeps a dense count table only if its own codes outweigh it, which bounds their memory.
CELLS_PER_COUNT = 8
BATCH_CELLS = 2**18  # nodes × (columns + classes)


class MemorySource:
    def __init__(
        self, table: Table, columns: CodedColumns, workers: Workers, index: Ints | None = None
    ) -> None:
        """`index` says which of the coded rows each row of the table is; by default its own."""
        self.table, self.columns, self.workers, self.index = table, columns, workers, index
        self.schema = table.schema
        self.stats = root_stats(table)

    @classmethod
    def of(cls, table: Table, in_bins: bool, workers: Workers) -> Self:
        def code(index: int) -> CodedColumn:
            column, cells = table.schema.columns[index], table.columns[index]
            if not column.numeric:
                return CodedColumn.of_categories(cells, len(column.categories))
            return binned(cells, table.counts) if in_bins else ranked(cells)

        indices = range(len(table.columns))
        shared = len(table) * len(indices) if len(table) > 2000 else 0  # else Python's time rules
        return cls(table, CodedColumns(workers.map(code, indices, shared)), workers)

    def root(self, search: Search) -> "MemoryBatch":
        weights = self.table.weights
        if weights is None and search.blanks is Blanks.SHARED and self.has_blanks():
            weights = np.ones(len(self.table))
        rows = NodeRows.at_root(self.table.target, weights, self.index)
        finder = SplitFinder(search, self.columns, len(self.schema.classes), self.workers)
        slots = np.where(_is_large(finder, rows), 0, -1)
        return MemoryBatch(
            finder, Nodes(search, self.stats, rows, _count(finder, rows, slots), slots)
        )

    def has_blanks(self) -> bool:
        return not all(column.codes.all() for column in self.columns.columns)


class MemoryBatch:
    def __init__(self, finder: SplitFinder, nodes: Nodes) -> None:
        self.finder, self.nodes = finder, nodes

    def score(self) -> Candidates:
        return self.finder.score(self.nodes)

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        return self.finder.splits(self.nodes, chosen)

    def divide(self, splits: Splits) -> Floats:
        finder, nodes = self.finder, self.nodes
        self._first_child = offsets(splits.n_branches)
        self._partition = Partition(
            finder.columns, nodes.rows, splits, nodes.stats.shape[1], finder.workers
        )
        self._stats, self._sizes = self._partition.stats, self._partition.sizes
        return self._stats

    def descend(self, wanted: Flags) -> Sequence["MemoryBatch"]:
        rows = self._partition.regrouped(wanted)
        del self._partition
        tables, slots = self._count_children(rows, wanted)
        stats, search = self._stats[wanted], self.finder.search
        step = max(BATCH_CELLS // (len(self.finder.columns) + stats.shape[1]), 1)
        # Shared blanks multiply rows, so then a level may be far larger than the table.
        most_rows = max(len(self.finder.columns.columns[0].codes), BATCH_CELLS)
        ranges = [
            (first, min(first + step, stop))
            for start, stop in even_ranges(rows.starts, rows.n_rows // most_rows)
            for first in range(start, stop, step)
        ]
        return [
            MemoryBatch(
                self.finder,
                Nodes(
                    search, stats[first:stop], rows.nodes(first, stop), tables, slots[first:stop]
                ),
            )
            for first, stop in ranges
        ]

    def _count_children(self, rows: NodeRows, wanted: Flags) -> tuple[Floats, Ints]:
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
    if rows.regression or rows.weights is not None or not len(columns.dense_columns):
        return np.zeros(len(rows.starts) - 1, bool)
    cells = np.diff(rows.starts) * len(columns.dense_columns)
    return cells >= max(CELLS_PER_COUNT * columns.n_dense_codes * finder.n_classes, WORTH_SHARING)


def _count(finder: SplitFinder, rows: NodeRows, slots: Ints, n_slots: int = 1) -> Floats:
    if slots.max() < 0:
        return NO_TABLES
    tables = dense.empty_tables(finder.columns, finder.n_classes, n_slots)
    dense.add_rows(tables, finder.columns, rows, slots, np.zeros(len(slots)), finder.workers)
    return tables
