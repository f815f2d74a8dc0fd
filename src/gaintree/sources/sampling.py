"""A sample that depends on what the rows hold, and not on their order or on where they are kept.

This is priority sampling of the distinct rows, with a row's hash for its random number. Equal rows
are all in or all out, so a count-min sketch first finds those too common to be left to chance.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gaintree.counts import hash_kernel
from gaintree.counts.equal_rows import merge_rows
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.support.workers import Workers
from gaintree.table.table import Table, no_identifier
from gaintree.tree.thresholds_kernel import significant

BUCKET_BITS = 18
BUCKETS = 2**BUCKET_BITS  # in each of the sketch's two rows
FEWEST_COMMON = 16  # a row with fewer copies is never treated as common
BLOCK = 2**16  # rows, whose hashes stay in the processor's cache


class HashedRows(NamedTuple):
    """A table, and a uint64 hash of each row's inputs and target."""

    table: Table
    hashes: Array

    @classmethod
    def of(cls, table: Table, workers: Workers | None = None) -> "HashedRows":
        hashes = np.zeros(len(table), np.uint64)
        outcomes = table.outcome_columns

        def mix(start: int) -> None:
            some = slice(start, start + BLOCK)
            for cells in (*table.columns, *outcomes, outcomes[-1]):  # the last twice, to stir it
                hash_kernel.mix(cells[some], hashes[some])

        # Equal rows of different groups must stay apart.
        if table.grouped_by and table.groups is not None:
            hash_kernel.mix(table.groups, hashes)
        (workers or Workers(1)).map(mix, range(0, len(table), BLOCK))
        return cls(table, hashes)

    def sketch(self) -> Floats:
        """A count-min sketch of 2 × BUCKETS. The sketches of a table's parts add up to its own."""
        sketch = np.zeros((2, BUCKETS))
        for row, buckets in enumerate(sketch):
            hash_kernel.tally(self.hashes, self.table.counts, BUCKET_BITS * row, buckets)
        return sketch

    def buckets(self, row: int) -> Array:
        """The bucket of each hash in one row of the sketch."""
        return (self.hashes.view(np.int64) >> (BUCKET_BITS * row)) & (BUCKETS - 1)

    def take(self, rows: Array) -> "HashedRows":
        return HashedRows(self.table.take(rows), self.hashes[rows])

    def distinct(self) -> "HashedRows":
        """Each row once, in the order of the hashes."""
        hashes, numbers = np.unique(self.hashes, return_inverse=True)
        rows = merge_rows(self.table, numbers)
        # Only a table's arrays may travel between processes.
        arrays = replace(rows, positions=None, notices=(), read_identifier=no_identifier)
        return HashedRows(arrays, hashes)


Survey: TypeAlias = tuple[Floats, HashedRows]  # the sketch of some rows, and their shortlist


class Sampler:
    """Draws about `size` rows. A table of more than that needs its `sketch`, if rows repeat."""

    def __init__(self, size: int, sketch: Floats | None) -> None:
        self.size, self._common = size, None
        if sketch is not None:
            least = max(sketch[0].sum() / size, FEWEST_COMMON)
            if sketch.max(axis=1).min() >= least:
                self._common = np.where(sketch >= least, sketch, 1)

    @property
    def has_common_rows(self) -> bool:
        """If not, it draws what a sampler with no sketch would."""
        return self._common is not None

    def shortlist(self, *parts: HashedRows) -> HashedRows:
        """The distinct rows of these parts that may be in the sample, and the next after them."""
        hashed = parts[0]
        if len(parts) > 1:
            hashes = np.concatenate([part.hashes for part in parts])
            hashed = HashedRows(concatenated([part.table for part in parts]), hashes)
        if len(hashed.hashes) > self.size:
            # The first threshold will do, unless rows repeat.
            for threshold in (2 * self.size / len(hashed.hashes), 1):
                rows, priorities = self._below(hashed, threshold)
                ascending = np.sort(priorities)
                rises = np.flatnonzero(ascending[1:] != ascending[:-1])
                if len(rises) > self.size:
                    hashed = hashed.take(rows[priorities <= ascending[rises[self.size]]])
                    break
        return hashed.distinct()

    def sample(self, shortlist: HashedRows, weighted: bool) -> Table:
        """The final sample, in which each row's count stands for the rows that were passed over."""
        table = shortlist.table
        assert table.counts is not None and table.weights is not None
        counts = table.counts
        if len(table) > self.size:
            priorities = self._priorities(shortlist)
            threshold = priorities.max()
            chances = np.minimum(self._frequencies(shortlist) * threshold, 1)
            estimates = (priorities < threshold) * counts / chances
            jitter = (shortlist.buckets(0) + 0.5) / BUCKETS
            counts = np.minimum(np.floor(estimates * self.size / estimates.sum() + jitter), counts)
        repeats = counts if counts.max() > 1 else None
        # Rounded, or the order in which a row's copies were added up would show.
        weights = significant(table.weights / table.counts, 9) * counts if weighted else repeats
        table = replace(table, weights=weights, counts=repeats)
        return table if counts.all() else table.take(np.flatnonzero(counts))

    def _below(self, hashed: HashedRows, threshold: float) -> tuple[Ints, Floats]:
        """The rows whose priorities are below a threshold, and those priorities."""
        rows, priorities = [], []
        for start in range(0, len(hashed.hashes), BLOCK):
            own = self._priorities(hashed._replace(hashes=hashed.hashes[start : start + BLOCK]))
            below = np.flatnonzero(own < threshold)
            rows.append(start + below)
            priorities.append(own[below])
        return np.concatenate(rows), np.concatenate(priorities)

    def _priorities(self, hashed: HashedRows) -> Floats:
        """A number from 0 to 1 for each row. The rows with the lowest are drawn."""
        uniform: Floats = (hashed.hashes >> np.uint64(11)).view(np.int64) / np.float64(2**53)
        return uniform if self._common is None else uniform / self._frequencies(hashed)

    def _frequencies(self, hashed: HashedRows) -> Floats:
        """The sketch's estimate of the copies of each common row, and 1 for any other row."""
        if self._common is None:
            return np.ones(1)
        return np.minimum(self._common[0, hashed.buckets(0)], self._common[1, hashed.buckets(1)])


def concatenated(tables: Sequence[Table]) -> Table:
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


def sample_of(table: Table, size: int, workers: Workers) -> Table:
    """A sample of about `size` of the rows of a table in memory."""
    rows = HashedRows.of(table, workers)
    sampler = Sampler(size, rows.sketch() if len(table) > size else None)
    return sampler.sample(sampler.shortlist(rows), table.weighted)


def sample_in_passes(fold: Callable[..., Any], size: int, weighted: bool) -> Table:
    """The same sample, of a table in parts. `fold` merges the results of some work on each part.

    Few tables have common rows, so the pass that looks for them also draws as if there were none.
    """
    plain = Sampler(size, None)

    def surveyed(part: Table) -> Survey:
        rows = HashedRows.of(part)
        return rows.sketch(), plain.shortlist(rows)

    def merged(one: Survey, other: Survey) -> Survey:
        return one[0] + other[0], plain.shortlist(one[1], other[1])

    sketch, shortlist = fold(surveyed, merged)
    sampler = Sampler(size, sketch)
    if sampler.has_common_rows:
        shortlist = fold(lambda part: sampler.shortlist(HashedRows.of(part)), sampler.shortlist)
    return sampler.sample(shortlist, weighted)
