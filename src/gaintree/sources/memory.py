"""A table in memory. Each split regroups its rows, so a node's rows lie together."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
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
from gaintree.limits import SAMPLE_ROWS
from gaintree.predict.amounts import AmountSketch
from gaintree.predict.counting import count_amounts, count_table, with_population
from gaintree.sources.sampling import sample_of
from gaintree.sources.source import Batch, Source, with_stopping_branch
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets
from gaintree.support.workers import TaskQueue, Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

# A node keeps a dense count table only if its own codes outweigh it, which bounds their memory.
CELLS_PER_COUNT = 4
FEWEST_CELLS = 5_000  # under which a table is not worth the time that Python takes over it
# Of its parent's squared error. A child with less is counted, or rounding would drown its sums.
LEAST_ERROR_LEFT = 0.1
DOUBLE_COUNTS = 2  # a table of doubles takes the room of so many tables of whole counts
BATCH_CELLS = 2**18  # nodes × columns
ROWS_FOR_THREADS = 2000  # with fewer, the time to code is Python's, which threads cannot share


class MemorySource(Source):
    """A table, and a function that gives its columns as codes and remembers them."""

    holds_rows = True

    def __init__(self, table: Table, code: Callable[[], CodedColumns], workers: Workers) -> None:
        self.table, self._code, self.workers = table, code, workers
        self.schema, self.n_rows, self.weighted = table.schema, table.n_rows, table.weighted
        self.stats = table.schema.target.root_stats(table.target, table.weights)
        self._coding: TaskQueue[int, CodedColumn] | None = None
        self._sample: Table | None = None  # of SAMPLE_ROWS, if it has been drawn

    @classmethod
    def of(cls, table: Table, in_bins: bool, workers: Workers, sample: Table | None = None) -> Self:
        """The source of a table. Its numbers are coded, in bins or by rank, when first needed."""

        def code(index: int) -> CodedColumn:
            column, cells = table.schema.columns[index], table.columns[index]
            if column.ordinal:
                return CodedColumn.of_levels(cells, len(column.categories))
            if not column.numeric:
                return CodedColumn.of_categories(cells, len(column.categories))
            return binned(cells, table.counts) if in_bins else ranked(cells)

        indices = range(len(table.columns))
        cells = len(table) * len(indices) if len(table) > ROWS_FOR_THREADS else 0
        coding = workers.queued(code, indices, cells)
        source = cls(table, cache(lambda: CodedColumns(coding.results())), workers)
        source._coding, source._sample = coding, sample
        return source

    def preparing(self) -> AbstractContextManager[None]:
        return self._coding.in_background() if self._coding else nullcontext()

    @property
    def columns(self) -> CodedColumns:
        return self._code()

    def root(self, search: Search) -> "MemoryBatch":
        table, weights = self.table, self.table.weights
        if weights is None and search.blanks is Blanks.SHARED and self.has_blanks():
            weights = np.ones(len(table))
        rows = NodeRows.at_root(table.response, weights)
        if search.min_leaf and (self.weighted or rows.exposures is not None):
            counts = np.ones(len(table)) if table.counts is None else table.counts
            rows = replace(rows, counts=counts)
        finder = SplitFinder(search, self.columns, len(self.schema.classes), self.workers)
        stats = self.schema.target.stats(self.stats)
        return MemoryBatch(self.schema, finder, Nodes(search, stats, rows))

    def count(self, tree: Tree) -> Counts:
        blended = np.unique(tree.splits.column[tree.splits.blank == BLEND]).tolist()
        if all(self.columns.columns[column].codes.all() for column in blended):
            return count_table(tree, self.table, self.workers)
        return self._count_sharing_blanks(tree)

    def _count_sharing_blanks(self, tree: Tree) -> Counts:
        """Counts level by level, to share blanks as growth does and not by the tree's old stats."""
        table, target, ones = self.table, self.schema.target, np.ones(len(self.table))
        rows = NodeRows.at_root(table.target, ones if table.weights is None else table.weights)
        if self.weighted:
            rows = replace(rows, counts=ones if table.counts is None else table.counts)
        weighted, real = [], []
        for level in tree.levels:
            ids, owners = np.arange(level.start, level.stop), rows.owners
            weighted.append(target.count(owners, rows.target, rows.weights, len(ids)))
            if self.weighted:
                real.append(target.count(owners, rows.target, rows.counts, len(ids)))
            splits, children = with_stopping_branch(tree.splits.take(ids, ~tree.is_leaf[ids]))
            criterion = tree.method.criterion
            partition = Partition(self.columns, rows, splits, criterion, 1, self.workers)
            wanted = np.zeros(len(partition.sizes), bool)
            wanted[children] = partition.stats.total[children] > 0
            starts = offsets((partition.sizes * wanted)[children])
            rows = replace(partition.regrouped(wanted), starts=starts)
        counts = Counts(NodeStats.joined(weighted))
        return counts.with_real_rows(NodeStats.joined(real)) if self.weighted else counts

    def with_population(self, tree: Tree) -> Tree:
        return with_population(tree, self.table, self.workers)

    def amounts(self, tree: Tree) -> AmountSketch:
        return count_amounts(tree, self.table)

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
        if self._sample is not None and size == SAMPLE_ROWS:
            return self._sample
        return sample_of(self.table, size, self.workers)

    def has_blanks(self) -> bool:
        return not all(column.codes.all() for column in self.columns.columns)


class MemoryBatch(Batch):
    """Open nodes whose rows are in memory. The large ones keep dense count tables."""

    _has_tables = False  # whether the nodes have whatever dense tables they are to have

    def __init__(self, schema: Schema, finder: SplitFinder, nodes: Nodes) -> None:
        self.schema, self.finder, self.nodes = schema, finder, nodes

    def score(self) -> Candidates:
        nodes = self.nodes
        if not self._has_tables:
            is_large = self._is_worth_a_table(nodes.rows)
            nodes.slots = _slots(is_large)
            n_slots = int(is_large.sum())
            nodes.dense = self._count_tables(nodes.rows, nodes.slots, n_slots, nodes.centres)
            self._has_tables = True
        return self.finder.score(nodes)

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
        return self._partition.stats

    def descend(self, wanted: Flags) -> Sequence[Batch]:
        stats, sizes = self._partition.stats, self._partition.sizes
        rows = self._partition.regrouped(wanted)
        del self._partition
        # Weights would leave a residue in an empty cell, so their tables are counted when scored.
        subtracts = self._has_tables and rows.weights is None and rows.counts is None
        if subtracts and self._is_worth_a_table(rows).any():
            tables, slots = self._tables_of_children(rows, wanted, sizes, stats)
        else:
            tables, slots = NO_TABLES, np.full(len(rows.sizes), -1, np.int64)
        children, finder = np.flatnonzero(wanted), self.finder
        most_nodes = max(BATCH_CELLS // len(finder.columns), 1)
        # Shared blanks multiply rows, so then a level may be far larger than the table.
        most_rows = max(len(finder.columns.columns[0].codes), BATCH_CELLS)
        batches = []
        for start, end in even_ranges(rows.starts, rows.n_rows // most_rows):
            for first in range(start, end, most_nodes):
                stop = min(first + most_nodes, end)
                own_stats = stats.take(children[first:stop])
                nodes = Nodes(finder.search, own_stats, rows.nodes(first, stop))
                nodes.dense, nodes.slots = tables, slots[first:stop]
                batch = MemoryBatch(self.schema, finder, nodes)
                batch._has_tables = subtracts
                batches.append(batch)
        return batches

    def follow(self, splits: Splits, wanted: Flags, stats: NodeStats) -> Sequence[Batch]:
        self.divide(splits)
        return self.descend(wanted)

    def _tables_of_children(
        self, rows: NodeRows, wanted: Flags, sizes: Ints, stats: NodeStats
    ) -> tuple[Array, Ints]:
        """Counts the large children, by histogram subtraction where it can.

        The larger of two siblings is not counted: its table is their parent's less the smaller's.

        Returns:
            The dense tables, and the slot of each wanted child among them, or -1.
        """
        has_table = self._is_worth_a_table(rows)
        parents = np.flatnonzero((self.nodes.slots >= 0) & (np.diff(self._first_child) == 2))
        left = self._first_child[parents]
        larger = left + (sizes[left + 1] > sizes[left])
        smaller = 2 * left + 1 - larger
        place = np.cumsum(wanted) - 1  # of each child, among the wanted
        paired = wanted[larger] & wanted[smaller] & has_table[place[larger]]
        centres = np.zeros(len(has_table))
        if not rows.labelled:
            centres = stats.mean[wanted]
            errors = stats.squared_error[larger], self.nodes.stats.squared_error[parents]
            paired &= errors[0] >= LEAST_ERROR_LEFT * errors[1]
        parents, larger, smaller = parents[paired], place[larger[paired]], place[smaller[paired]]
        has_table[smaller] = True
        slots = _slots(has_table)
        to_count = slots.copy()
        to_count[larger] = -1
        tables = self._count_tables(rows, to_count, int(has_table.sum()), centres)
        for parent, large, small in zip(parents, larger, smaller, strict=True):
            own, other = tables[slots[large]], tables[slots[small]]
            np.subtract(self.nodes.dense[self.nodes.slots[parent]], other, out=own)
            if not rows.labelled:  # each table's sums are about its own node's mean
                shifts = centres[[large, small]] - self.nodes.centres[parent]
                own[:, 1] -= own[:, 0] * shifts[0] + other[:, 0] * shifts[1]
        return tables, slots

    def _is_worth_a_table(self, rows: NodeRows) -> Flags:
        """Marks the nodes to keep a dense table for."""
        columns = self.finder.columns
        cells = rows.sizes * len(columns.dense_columns)
        counts = columns.n_dense_codes * self._table_width(rows)
        if not rows.are_whole:
            counts *= DOUBLE_COUNTS
        return cells >= max(CELLS_PER_COUNT * counts, FEWEST_CELLS)

    def _table_width(self, rows: NodeRows) -> int:
        return (self.finder.n_classes or 2) + (rows.counts is not None)

    def _count_tables(self, rows: NodeRows, slots: Ints, n_slots: int, centres: Floats) -> Array:
        if slots.max() < 0:
            return NO_TABLES
        finder = self.finder
        shape = n_slots, finder.columns.n_dense_codes, self._table_width(rows)
        tables = np.zeros(shape, np.int32 if rows.are_whole else np.float64)
        dense.add_rows(tables, finder.columns, rows, slots, centres, finder.workers)
        return tables


def _slots(has_table: Flags) -> Ints:
    """Numbers the nodes that have a table from 0. The others get -1."""
    return np.where(has_table, np.cumsum(has_table, dtype=np.int64) - 1, -1)
