"""The way from the root to some open nodes. No row remembers its node: each pass finds it anew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from gaintree.counts.coded import address
from gaintree.counts.rows import NodeRows
from gaintree.sources.large import rows_kernel
from gaintree.support.arrays import Flags, Ints
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Chunk, Field
from gaintree.table.plan import COUNTS, TARGET
from gaintree.tree.split import Splits

CHUNKS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Frontier:
    """Some open nodes of one depth, as the splits that lead to them. It can be sent to Spark."""

    exact_fields: Sequence[Field]  # for each column, its categories' codes or its steps
    n_codes: Ints  # of each of those
    weights: Field  # the field that weighs the rows
    with_counts: bool  # whether the real rows are wanted too
    levels: tuple[tuple[Splits, Flags], ...] = ()  # the splits, and which of their children go on

    def __len__(self) -> int:
        return int(self.levels[-1][1].sum()) if self.levels else 1

    def below(self, splits: Splits, wanted: Flags) -> Self:
        """The frontier of some children of these nodes, with only the splits that lead there."""
        levels = [*self.levels, (splits, wanted)]
        for depth in reversed(range(len(levels))):
            splits, wanted = levels[depth]
            parents = np.repeat(np.arange(len(splits)), splits.n_branches)
            leading = np.bincount(parents[wanted], minlength=len(splits)) > 0
            if leading.all():
                break
            nodes = np.flatnonzero(leading)
            levels[depth] = splits.take(nodes, leading[nodes]), wanted[leading[parents]]
            if depth:
                levels[depth - 1] = levels[depth - 1][0], _only(levels[depth - 1][1], nodes)
        return replace(self, levels=tuple(levels))

    def to(self, nodes: Ints | slice) -> Self:
        """The frontier of some of these nodes, which are given in ascending order."""
        if not self.levels:
            return self
        splits, wanted = self.levels[-1]
        return replace(self, levels=self.levels[:-1]).below(splits, _only(wanted, nodes))

    @property
    def fields(self) -> list[Field]:
        """The fields of a chunk that routing reads."""
        return [TARGET, self.weights, *[COUNTS] * self.with_counts, *self._tested.values()]

    def routed(self, chunks: Iterator[Chunk], workers: Workers) -> Iterator[tuple[Chunk, NodeRows]]:
        """Each chunk with its rows at these nodes."""
        while some := list(islice(chunks, min(workers.threads, CHUNKS_AT_ONCE))):
            yield from zip(some, workers.map(self._rows, some), strict=True)

    @cached_property
    def _tested(self) -> dict[int, Field]:
        """The field of each column that a split on the way tests."""
        columns = {column for splits, _ in self.levels for column in splits.column.tolist()}
        return {column: self.exact_fields[column] for column in columns}

    def _rows(self, chunk: Chunk) -> NodeRows:
        layout = code_layout(chunk, self._tested)
        router = rows_kernel.ChunkRouter(layout, self.n_codes, len(chunk[TARGET]))
        for splits, wanted in self.levels:
            router.descend(splits, wanted.view(np.uint8))
        index = router.index[: router.starts[-1]]
        weights = None if chunk[self.weights] is None else chunk[self.weights].take(index)
        counts = None
        if self.with_counts:
            counts = np.ones(len(index)) if chunk[COUNTS] is None else chunk[COUNTS].take(index)
        rows = NodeRows.of(router.starts, index, chunk[TARGET].take(index, axis=0), weights)
        return replace(rows, counts=counts)


def code_layout(chunk: Chunk, fields: dict[int, Field]) -> Ints:
    """For the kernel, an array of columns × 2: the address and the item size of their codes."""
    layout = np.zeros((max(fields, default=0) + 1, 2), np.intp)
    for column, field in fields.items():
        layout[column] = address(chunk[field]), chunk[field].itemsize
    return layout


def _only(wanted: Flags, nodes: Ints | slice) -> Flags:
    """Marks only these of the `wanted`, which are numbered from 0."""
    fewer = np.zeros_like(wanted)
    fewer[np.flatnonzero(wanted)[nodes]] = True
    return fewer
