"""Sends a batch's rows down its splits, on several threads."""

import numpy as np

from gaintree.counts.coded import CodedColumns
from gaintree.counts.partition_kernel import Partitioner
from gaintree.counts.rows import NodeRows, even_ranges
from gaintree.support.arrays import Flags, Ints, offsets, spans
from gaintree.support.workers import MIN_PARALLEL_CELLS, Workers
from gaintree.tree.criterion import Criterion
from gaintree.tree.event_stats import N_SUMS
from gaintree.tree.split import BLEND, Splits
from gaintree.tree.stats import N_MOMENTS, ClassCounts

PIECES = 8  # about so many to a batch, whatever the threads, so that sums always round alike
# Past both of these, the children's classes are counted by sorting, in no more room than the rows.
FEW_CLASSES, CELLS_A_ROW = 64, 16


class Partition:
    """The rows of a batch, each with the child that its node's split sends it to.

    A large node is cut into pieces, which are routed like nodes and whose stats are pooled.

        rows of a node   [ piece 0 ][ piece 1 ]
        its children     [ left of 0, left of 1 ][ right of 0, right of 1 ]

    Attributes:
        stats: Each child's stats, of the given `width`.
        sizes: The number of rows that each child holds, whatever their weights.
    """

    def __init__(
        self,
        columns: CodedColumns,
        rows: NodeRows,
        splits: Splits,
        criterion: Criterion,
        width: int,
        workers: Workers,
    ) -> None:
        self._rows, self._workers = rows, workers
        starts, splits, self._children = _in_pieces(rows, splits)
        first_child = offsets(splits.n_branches)
        self._router = Partitioner(columns, rows, starts, splits, first_child)
        n_tasks = min(4 * rows.n_rows // MIN_PARALLEL_CELLS, PIECES * workers.threads)
        self._ranges = list(even_ranges(starts, n_tasks))
        self.sizes = self._piece_sizes = np.zeros(first_child[-1], np.int64)
        # The search needs no more than the first sums, and `grow` counts the rest at its end.
        n_uncounted = 0
        if rows.exposures is not None:
            width = N_SUMS
        elif not rows.labelled:
            width, n_uncounted = N_MOMENTS, width - N_MOMENTS
        sparse = width > FEW_CLASSES and len(self.sizes) * width > CELLS_A_ROW * rows.n_rows
        dense = np.zeros((len(self.sizes), 1 if sparse else width))
        workers.map(lambda some: self._router.count(*some, dense, self.sizes), self._ranges)
        if self._children is not None:  # the pieces of each child are added up
            self._order = np.argsort(self._children, kind="stable")
            firsts = offsets(np.bincount(self._children))[:-1]
            self.sizes = np.add.reduceat(self.sizes[self._order], firsts)
            pieces = criterion.stats_type.from_dense(dense)
            dense = pieces.pooled(self._children, len(self.sizes))[:]
        if n_uncounted:
            dense = np.pad(dense, [(0, 0), (0, n_uncounted)])
        self.stats = criterion.stats_type.from_dense(dense)
        if sparse:
            has_rows = dense[:, 0] > 0
            own = self.regrouped(has_rows)
            children = np.flatnonzero(has_rows).repeat(self.sizes[has_rows])
            self.stats = ClassCounts.count(children, own.target, own.weights, len(dense), width)

    def regrouped(self, wanted: Flags) -> NodeRows:
        """The rows of the wanted children."""
        rows = self._rows.empty_like(offsets(self.sizes[wanted]))
        if self._children is None:
            sizes = self.sizes * wanted
            places = offsets(sizes)[:-1]
        else:
            sizes = self._piece_sizes * wanted[self._children]
            places = np.empty_like(sizes)
            places[self._order] = offsets(sizes[self._order])[:-1]
        self._workers.map(
            lambda some: self._router.regroup(*some, places, sizes, rows.layout), self._ranges
        )
        return rows


def _in_pieces(rows: NodeRows, splits: Splits) -> tuple[Ints, Splits, Ints | None]:
    """Cuts each large node that has a two-way split into pieces.

    Returns:
        Where each piece starts among the rows, each piece's split, and for each branch of those
        splits the child that it is part of. That is None if no node is large.
    """
    piece_size = max(rows.n_rows // PIECES, MIN_PARALLEL_CELLS)
    if rows.sizes.max() < 2 * piece_size:
        return rows.starts, splits, None
    n_pieces = rows.sizes // piece_size
    n_pieces[(n_pieces == 0) | (splits.n_branches != 2) | (splits.blank == BLEND)] = 1
    nodes = np.repeat(np.arange(len(splits)), n_pieces)
    before = spans(np.zeros_like(n_pieces), n_pieces) * piece_size
    starts = np.append(rows.starts[nodes] + before, rows.starts[-1])
    children = spans(offsets(splits.n_branches)[nodes], splits.n_branches[nodes])
    return starts, splits.take(nodes, np.ones(len(nodes), bool)), children
