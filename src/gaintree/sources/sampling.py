"""A sample that depends on what the rows hold, and not on their order or on where they are kept.

This is priority sampling of the distinct rows, with a row's hash for its luck. Equal rows share
their luck, so a count-min sketch first finds those that are too common to be left to it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.counts import hash_kernel
from gaintree.counts.equal_rows import merge_rows
from gaintree.support.arrays import Array, Floats
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.thresholds import significant

BUCKETS = 2**18  # in each of the sketch's two rows
FEWEST_COMMON = 16
BLOCK = 2**16  # rows, whose hashes stay in the processor's cache


class Drawn(NamedTuple):
    """Rows with their hashes."""

    table: Table
    hashes: Array

    @classmethod
    def of(cls, table: Table, workers: Workers | None = None) -> "Drawn":
        hashes = np.zeros(len(table), np.uint64)
        outcomes = table.outcome_columns

        def mix(start: int) -> None:
            some = slice(start, start + BLOCK)
            for cells in (*table.columns, *outcomes, outcomes[-1]):  # the last twice, to stir it
                hash_kernel.mix(cells[some], hashes[some])

        (workers or Workers(1)).map(mix, range(0, len(table), BLOCK))
        return cls(table, hashes)

    def sketch(self) -> Floats:
        """The rows in each bucket of hashes, as a count-min sketch. Those of parts add up."""
        sketch = np.zeros((2, BUCKETS))
        for row, buckets in enumerate(sketch):
            hash_kernel.tally(self.hashes, self.table.counts, 18 * row, buckets)
        return sketch

    def buckets(self, row: int) -> Array:
        return self.hashes.view(np.int64) >> 18 * row & BUCKETS - 1

    def take(self, rows: Array) -> "Drawn":
        return Drawn(self.table.take(rows), self.hashes[rows])

    def distinct(self) -> "Drawn":
        """Each row once, in the order of the hashes."""
        hashes, numbers = np.unique(self.hashes, return_inverse=True)
        rows = merge_rows(
            self.table, numbers
        )  # of which only the arrays may travel between processes
        return Drawn(
            Table(rows.schema, rows.columns, rows.target, rows.weights, rows.counts), hashes
        )


class Sampler:
    def __init__(self, size: int, sketch: Floats | None) -> None:
        """Prepares to draw `size` rows. Only a table with no more than that needs no sketch."""
        self.size, self._common = size, None
        if sketch is not None:
            least = max(sketch[0].sum() / size, FEWEST_COMMON)
            if sketch.max(axis=1).min() >= least:
                self._common = np.where(sketch >= least, sketch, 1)

    def luckiest(self, *parts: Drawn) -> Drawn:
        """The distinct rows that may yet be in the sample, and one more."""
        drawn = parts[0]
        if len(parts) > 1:
            hashes = np.concatenate([part.hashes for part in parts])
            drawn = Drawn(joined([part.table for part in parts]), hashes)
        if len(drawn.hashes) > self.size:
            priorities = self._priorities(drawn)
            for bar in (
                2 * self.size / len(priorities),
                1,
            ):  # the first will do, unless rows repeat
                rows = np.flatnonzero(priorities < bar)
                ascending = np.sort(priorities[rows])
                rises = np.flatnonzero(ascending[1:] != ascending[:-1])
                if len(rises) > self.size:
                    drawn = drawn.take(rows[priorities[rows] <= ascending[rises[self.size]]])
                    break
        return drawn.distinct()

    def sample(self, luckiest: Drawn, weighted: bool) -> Table:
        """The final sample, in which each row's count stands for the rows that were passed over."""
        table = luckiest.table
        assert table.counts is not None and table.weights is not None
        counts = table.counts
        if len(table) > self.size:
            priorities = self._priorities(luckiest)
            bar = priorities.max()
            chances = np.minimum(self._boosts(luckiest) * bar, 1)
            estimates = (priorities < bar) * counts / chances
            jitter = (luckiest.buckets(0) + 0.5) / BUCKETS
            counts = np.minimum(np.floor(estimates * self.size / estimates.sum() + jitter), counts)
        repeats = counts if counts.max() > 1 else None
        # Rounded, or the order in which a row's copies were added up would show.
        weights = significant(table.weights / table.counts, 9) * counts if weighted else repeats
        table = Table(table.schema, table.columns, table.target, weights, repeats)
        return table if counts.all() else table.take(np.flatnonzero(counts))

    def _priorities(self, drawn: Drawn) -> Floats:
        luck: Floats = (drawn.hashes >> np.uint64(11)).view(np.int64) / np.float64(2**53)
        return luck if self._common is None else luck / self._boosts(drawn)

    def _boosts(self, drawn: Drawn) -> Floats:
        """How many times likelier each row is to be drawn, for being a common one."""
        if self._common is None:
            return np.ones(1)
        return np.minimum(self._common[0, drawn.buckets(0)], self._common[1, drawn.buckets(1)])


def joined(tables: Sequence[Table]) -> Table:
    """One table with the rows of each in turn."""

    def amounts(parts: list[Floats | None]) -> Floats | None:
        if all(part is None for part in parts):
            return None
        pairs = zip(tables, parts, strict=True)
        return np.concatenate([np.ones(len(rows)) if own is None else own for rows, own in pairs])

    return Table(
        tables[0].schema,
        tuple(map(np.concatenate, zip(*(table.columns for table in tables), strict=True))),
        np.concatenate([table.target for table in tables]),
        amounts([table.weights for table in tables]),
        amounts([table.counts for table in tables]),
        row_weights=amounts([table.row_weights for table in tables]),
    )
