"""The open nodes of a large table: counted in passes, or read into memory once they fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.routing_kernel import branches_of_codes
from gaintree.counts.rows import NodeRows
from gaintree.counts.search import Candidates, Nodes, Search, SplitFinder
from gaintree.errors import GaintreeError
from gaintree.sources.large import passes
from gaintree.sources.large.frontier import Frontier
from gaintree.sources.large.passes import Windows
from gaintree.sources.memory import MemoryBatch
from gaintree.sources.source import Batch
from gaintree.support.arrays import Array, Flags, Floats, Ints, offsets, spans
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Store
from gaintree.tree.criterion import Criterion
from gaintree.tree.schema import Schema
from gaintree.tree.split import LEAF, Splits

# Bytes for the count tables of one pass. Less would save little beside the interpreter itself.
LEAST_ROOM = 16 * 2**20
MOST_ROOM = 256 * 2**20
MOST_ROOM_TO_SEND = 32 * 2**20
BYTES_A_CANDIDATE = 128  # with what ranking it takes
BYTES_A_HELD_ROW = 64  # besides its codes
MANY_NODES = 512  # past this, a level is quicker to grow from its rows than from dense tables


@dataclass(frozen=True, eq=False)
class Coded:
    store: Store
    schema: Schema
    columns: Sequence[CodedColumn]  # with no codes, and with steps for values
    budget: int
    workers: Workers

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def room(self) -> int:
        most = MOST_ROOM if self.store.local else MOST_ROOM_TO_SEND
        return min(max(self.budget // 4, LEAST_ROOM), most)

    @property
    def most_codes(self) -> int:
        """In all the tables of one pass."""
        return self.room // (8 * (self.n_classes or 2))

    @cached_property
    def n_codes(self) -> Ints:
        return np.array([column.n_codes for column in self.columns])

    def finder(
        self, search: Search, places: Sequence[int], columns: Sequence[CodedColumn] = ()
    ) -> SplitFinder:
        """For the columns at these places, or for others that stand for them."""
        tabled = CodedColumns(columns or [self.columns[at] for at in places], all_dense=True)
        if search.directions:
            search = replace(search, directions=tuple(search.directions[at] for at in places))
        return SplitFinder(search, tabled, self.n_classes, self.workers)

    def refuse_vast_table(self) -> None:
        """A pass may count as little as one column at one node, but no less."""
        widest = int(self.n_codes.argmax())
        size = int(self.n_codes[widest]) * 8 * (self.n_classes or 2)
        if size > max(min(self.budget // 4, MOST_ROOM), self.room):
            cure = ", or raise `memory_limit`" if size <= MOST_ROOM else ""
            raise GaintreeError(
                f"Counting the {self.n_codes[widest] - 1:,} values of column "
                f"{self.schema.columns[widest].name!r} in {self.n_classes:,} classes would take "
                f"{size / 1e6:,.0f} MB. Group the rare values, or name it in `ignore`{cure}."
            )


class _Unread:
    """Nodes that are known only by the way to them."""

    def __init__(self, coded: Coded, search: Search, frontier: Frontier, stats: Floats) -> None:
        self.coded, self.search, self.frontier = coded, search, frontier
        self.schema, self.nodes = coded.schema, _without_rows(search, stats)

    def follow(self, splits: Splits, wanted: Flags, stats: Floats) -> Sequence[Batch]:
        coded, search, frontier = self.coded, self.search, self.frontier.below(splits, wanted)
        most_nodes = max(coded.room // (BYTES_A_CANDIDATE * len(coded.columns)), 1)
        most_rows = HeldBatch.most_rows(coded)
        crowded = len(stats) > min(MANY_NODES, coded.most_codes / coded.n_codes.sum())
        few_rows = search.criterion.weight(stats).sum() <= most_rows
        if not (coded.store.local and (crowded or few_rows)):
            return [
                CountedBatch(coded, search, frontier.to(some), stats[some])
                for some in _runs(np.ones(len(stats)), most_nodes)
            ]
        sizes = np.maximum(passes.node_sizes(coded.store, frontier), most_rows / most_nodes)
        return [
            (HeldBatch if sizes[some].sum() <= most_rows else CountedBatch)(
                coded, search, frontier.to(some), stats[some]
            )
            for some in _runs(sizes, most_rows)
        ]


class CountedBatch(_Unread):
    """Keeps no count table. `score` counts every column, and `splits` the chosen ones again."""

    def score(self) -> Candidates:
        coded, nodes = self.coded, self.nodes
        out = np.empty((len(Candidates._fields), len(coded.columns), len(nodes)))
        for columns in _runs(coded.n_codes, coded.most_codes):
            n_codes = dict(list(enumerate(coded.n_codes.tolist()))[columns])
            finder = coded.finder(self.search, range(len(coded.columns))[columns])
            for some in _runs(np.full(len(nodes), sum(n_codes.values())), coded.most_codes):
                centres = nodes.centres[some]
                tables = passes.count_tables(
                    coded.store, self.frontier.to(some), n_codes, coded.n_classes, centres
                )
                counted = self._tabled(some, tables, np.arange(len(tables)))
                out[:, columns, some] = finder.score(counted)
                del tables, counted
        self._candidates = Candidates(*out)
        return self._candidates

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        inner = np.flatnonzero(chosen != LEAF)
        windows = self._windows(inner, chosen[inner].astype(np.int64))
        parts = [
            self._splits_within(inner[some], Windows(*(each[some] for each in windows)))
            for some in _runs(np.diff(windows.starts), self.coded.most_codes)
        ]
        leaf = (Splits.of([None]), np.empty(0), self.nodes.stats[:0])
        splits, highs, stats = zip(*parts, leaf, strict=True)
        places = np.full(len(chosen), len(inner))
        places[inner] = np.arange(len(inner))
        self._class_counts = np.concatenate(stats)
        return Splits.joined(splits).take(places, chosen != LEAF), np.concatenate(highs)

    def divide(self, splits: Splits) -> Floats:
        self._splits, self._stats = splits, self._class_counts
        n_children = int(splits.n_branches.sum())
        if self.coded.schema.regression and n_children:
            children = self.frontier.below(splits, np.ones(n_children, bool))
            self._stats = passes.node_stats(self.coded.store, children, 0)
        return self._stats

    def descend(self, wanted: Flags) -> Sequence[Batch]:
        return self.follow(self._splits, wanted, self._stats[wanted])

    def _tabled(self, some: Ints | slice, tables: Floats, slots: Ints) -> Nodes:
        nodes = _without_rows(self.search, self.nodes.stats[some])
        nodes.dense, nodes.slots, nodes.bounds[:] = tables, slots, self.nodes.bounds[:, some]
        return nodes

    def _windows(self, nodes: Ints, columns: Ints) -> Windows:
        """All of a column's categories, or the steps of the bins on each side of its best cut."""
        first, last = np.ones(len(nodes), np.int64), self.coded.n_codes[columns] - 1
        for at in np.unique(columns).tolist():
            column = self.coded.columns[at]
            if column.lows is None or column.highs is None:
                continue
            here = columns == at
            # With no cut, the split is on blanks, and any window will do.
            low = np.nan_to_num(self._candidates.low[at, nodes[here]], nan=1)
            high = np.nan_to_num(self._candidates.high[at, nodes[here]], nan=1)
            first[here] = np.maximum(column.lows[np.searchsorted(column.highs, low)] - 1, 1)
            last[here] = np.minimum(
                column.highs[np.searchsorted(column.highs, high)] + 1, column.highs[-1]
            )
        return Windows(columns, first, last)

    def _splits_within(self, nodes: Ints, windows: Windows) -> tuple[Splits, Floats, Floats]:
        """The search is shown each node's window as a column of its own."""
        coded, stats = self.coded, self.nodes.stats[nodes]
        table = passes.count_windows(
            coded.store,
            self.frontier.to(nodes),
            windows,
            coded.n_classes,
            self.nodes.centres[nodes],
        )
        sizes = np.diff(windows.starts)
        steps = np.arange(sizes.max(), dtype=np.float64)
        columns = [
            replace(column, n_codes=size, lows=steps, highs=steps)
            if (column := coded.columns[at]).lows is not None
            else column
            for at, size in zip(windows.column.tolist(), sizes.tolist(), strict=True)
        ]
        counted = self._tabled(nodes, table, np.zeros(len(nodes), np.int64))
        finder = coded.finder(self.search, windows.column.tolist(), columns)
        splits, highs = finder.splits(counted, np.arange(len(nodes)))
        children = (
            _class_counts(splits, table[0, :, : coded.n_classes], windows.starts)
            if coded.n_classes
            else stats[:0]
        )
        shift = np.repeat(windows.first - 1, np.diff(splits.cut_start))
        splits = replace(splits, column=windows.column.astype(np.int32), cuts=splits.cuts + shift)
        return splits, highs + shift, children


class HeldBatch(_Unread):
    """Nodes whose rows fit in memory. They are read when their turn comes, and grow from there."""

    _held: MemoryBatch

    @staticmethod
    def most_rows(coded: Coded) -> int:
        row = BYTES_A_HELD_ROW + sum(4 if each.lows is None else 11 for each in coded.columns)
        return max(max(coded.budget // 2, LEAST_ROOM) // row, 1)

    def score(self) -> Candidates:
        coded, exact = self.coded, self.frontier.exact_fields
        fields = list(dict.fromkeys([*range(len(exact)), *exact]))
        codes, rows = passes.gathered(coded.store, self.frontier, fields)
        columns = [
            replace(
                column,
                codes=codes[at],
                values=None if exact[at] == at else codes.pop(exact[at]).astype(np.float64),
            )
            for at, column in enumerate(coded.columns)
        ]
        finder = SplitFinder(self.search, CodedColumns(columns), coded.n_classes, coded.workers)
        nodes = Nodes(self.search, self.nodes.stats, rows)
        nodes.bounds[:] = self.nodes.bounds
        self._held = MemoryBatch(self.schema, finder, nodes)
        return self._held.score()

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        return self._held.splits(chosen)

    def divide(self, splits: Splits) -> Floats:
        return self._held.divide(splits)

    def descend(self, wanted: Flags) -> Sequence[Batch]:
        return self._held.descend(wanted)

    def follow(self, splits: Splits, wanted: Flags, stats: Floats) -> Sequence[Batch]:
        held = self._held if hasattr(self, "_held") else super()
        return held.follow(splits, wanted, stats)


def _without_rows(search: Search, stats: Floats) -> Nodes:
    target = np.empty(0, np.float64 if search.criterion is Criterion.VARIANCE else np.uint16)
    rows = NodeRows(np.zeros(len(stats) + 1, np.int64), np.empty(0, np.int32), target, None)
    return Nodes(search, stats, rows)


def _runs(sizes: Array, most: float) -> Iterator[slice]:
    """The longest runs of neighbours that add up to at most this, or else a single item."""
    ends = np.append(0, np.cumsum(sizes))
    start = 0
    while start < len(sizes):
        stop = max(int(np.searchsorted(ends, ends[start] + most, "right")) - 1, start + 1)
        yield slice(start, stop)
        start = stop


def _class_counts(splits: Splits, table: Floats, starts: Ints) -> Floats:
    """Those of the children, from their parents' tables of the split's column."""
    first_child, sizes = offsets(splits.n_branches), np.diff(starts)
    codes = spans(np.zeros_like(sizes), sizes).astype(np.int32)
    children = np.repeat(first_child[:-1], sizes) + branches_of_codes(splits, starts, codes)
    counts, present = np.zeros((first_child[-1], table.shape[1])), table.any(axis=1)
    np.add.at(counts, children[present], table[present])
    return counts
