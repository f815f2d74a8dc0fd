"""Deals rows into stratified folds by what they hold, so that their order makes no difference."""

from collections.abc import Iterator

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.table.table import Table
from gaintree.tree.schema import Column

MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits evenly spread


def held_out_counts(table: Table, folds: int) -> Iterator[Ints]:
    """For each fold, how many copies of each row it holds.

    Rows are sorted by target, shuffled within it, and dealt round like cards. A row that `counts`
    repeats is dealt copy by copy, as repeated rows would be.
    """
    counts = (
        np.ones(len(table), np.int64) if table.counts is None else table.counts.astype(np.int64)
    )
    ties = [] if table.weights is None else [(table.weights / counts).astype(np.float32)]
    order = np.lexsort([*ties, _fingerprints(table), table.target])
    before = np.empty(len(table), np.int64)
    before[order] = offsets(counts[order])[:-1]
    for fold in range(folds):
        yield (before + counts - 1 - fold) // folds - (before - 1 - fold) // folds


def _fingerprints(table: Table) -> Array:
    mixed = np.zeros(len(table), np.uint64)
    for column, cells in zip(table.schema.columns, table.columns, strict=True):
        numbers = _numbers(column, cells)
        # Adding 0 makes one pattern of -0 and 0, as `where` does of all NaNs.
        mixed ^= np.where(np.isnan(numbers), np.nan, numbers + 0.0).view(np.uint64)
        for _ in range(2):
            mixed ^= mixed >> np.uint64(32)
            mixed *= MIXER
    return mixed


def _numbers(column: Column, cells: Array) -> Floats:
    """The same whether or not `id3` made categories of them, so all algorithms share folds."""
    if column.numeric:
        return cells
    values = [
        value if isinstance(value, int) and abs(value) < 2**63 else code
        for code, value in enumerate(column.categories)
    ]
    return np.array([*values, np.nan], np.float64)[cells]
