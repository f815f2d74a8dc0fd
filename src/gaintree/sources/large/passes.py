"""What one pass over the coded chunks can find out about the nodes of a frontier."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gaintree.counts import dense
from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.rows import NodeRows
from gaintree.sources.large import rows_kernel
from gaintree.sources.large.frontier import Frontier, code_layout
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Chunk, Field, Result, Store
from gaintree.tree.stats import NodeStats
from gaintree.tree.target import Target

Routed = Iterator[tuple[Chunk, NodeRows]]


class Windows(NamedTuple):
    """For each node, a column and a range of its exact codes. Others count as the nearest."""

    column: Ints
    first: Ints
    last: Ints

    @property
    def starts(self) -> Ints:
        """Where each node's table starts. Its first row is for the blanks."""
        return offsets(self.last - self.first + 2)


def count_tables(
    store: Store, frontier: Frontier, n_codes: dict[int, int], width: int, centres: Floats
) -> Floats:
    """A dense table for each node, of the columns in `n_codes`."""
    work = partial(_count_tables, n_codes, width + frontier.with_counts, centres)
    return _fold(store, frontier, work, operator.add, list(n_codes))


def count_windows(
    store: Store, frontier: Frontier, windows: Windows, width: int, centres: Floats
) -> Floats:
    """The nodes' tables end to end, as one slot."""
    fields = {
        column: frontier.exact_fields[column] for column in np.unique(windows.column).tolist()
    }
    work = partial(_count_windows, windows, fields, width + frontier.with_counts, centres)
    return _fold(store, frontier, work, operator.add, list(fields.values()))


def node_stats(store: Store, frontier: Frontier, target: Target) -> NodeStats:
    return _fold(store, frontier, partial(_node_stats, len(frontier), target), operator.add, [])


def node_sizes(store: Store, frontier: Frontier) -> Ints:
    return _fold(store, frontier, partial(_node_sizes, len(frontier)), operator.add, [])


def gathered(
    store: Store, frontier: Frontier, fields: Sequence[Field]
) -> tuple[dict[Field, Array], NodeRows]:
    """The nodes' rows themselves, from a local store."""
    pieces = _fold(store, frontier, partial(_pieces, fields), operator.add, fields)
    nodes = np.concatenate([_nodes_of(rows) for _, rows in pieces])
    index = np.argsort(nodes, kind="stable").astype(np.int32)

    def joined(name: str) -> Any:
        parts = [getattr(rows, name) for _, rows in pieces]
        return None if parts[0] is None else np.concatenate(parts)[index]

    rows = NodeRows(
        offsets(np.bincount(nodes, minlength=len(frontier))),
        np.arange(len(index), dtype=np.int32),
        *map(joined, ("target", "weights", "counts", "exposures")),
    )
    codes = {
        field: np.concatenate([some.pop(field) for some, _ in pieces])[index] for field in fields
    }
    return codes, rows


def _fold(
    store: Store,
    frontier: Frontier,
    work: Callable[[Routed, Workers], Result],
    merge: Callable[[Result, Result], Result],
    fields: Sequence[Field],
) -> Result:
    def routed_work(chunks: Iterator[Chunk], workers: Workers) -> Result:
        return work(frontier.routed(chunks, workers), workers)

    return store.fold(routed_work, merge, list(dict.fromkeys([*frontier.fields, *fields])))


def _count_tables(
    n_codes: dict[int, int], width: int, centres: Floats, routed: Routed, workers: Workers
) -> Floats:
    tables = np.zeros((len(centres), sum(n_codes.values()), width))
    slots = np.arange(len(centres))
    for chunk, rows in routed:
        columns = [CodedColumn(chunk[column], size) for column, size in n_codes.items()]
        dense.add_rows(tables, CodedColumns(columns, all_dense=True), rows, slots, centres, workers)
    return tables


def _count_windows(
    windows: Windows,
    fields: dict[int, Field],
    width: int,
    centres: Floats,
    routed: Routed,
    workers: Workers,
) -> Floats:
    starts = windows.starts
    table = np.zeros((1, starts[-1], width))
    for chunk, rows in routed:
        layout = code_layout(chunk, fields)
        codes = np.empty(len(rows.index), np.uint32)
        rows_kernel.find_places(layout, rows.starts, rows.index, *windows, starts, codes)
        target = rows.target if rows.labelled else rows.target - centres[_nodes_of(rows)]
        columns = CodedColumns([CodedColumn(codes, int(starts[-1]))], all_dense=True)
        as_one = replace(NodeRows.at_root(target, rows.weights), counts=rows.counts)
        dense.add_rows(table, columns, as_one, np.zeros(1, np.int64), np.zeros(1), workers)
    return table


def _node_stats(n_nodes: int, target: Target, routed: Routed, _: Workers) -> NodeStats:
    stats = target.stats(np.zeros((n_nodes, target.width)))
    for _chunk, rows in routed:
        stats += target.count(_nodes_of(rows), *rows.as_given(), n_nodes)
    return stats


def _node_sizes(n_nodes: int, routed: Routed, _: Workers) -> Ints:
    return sum((rows.sizes for _, rows in routed), np.zeros(n_nodes, np.int64))


def _pieces(fields: Sequence[Field], routed: Routed, _: Workers) -> list[tuple[Chunk, NodeRows]]:
    return [
        ({field: chunk[field].take(rows.index) for field in fields}, rows) for chunk, rows in routed
    ]


def _nodes_of(rows: NodeRows) -> Ints:
    sizes = rows.sizes
    return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
