"""Finds a table's equal rows, by sorting or by hashing, whatever order they come in."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.support.arrays import Array, Ints, sums
from gaintree.support.hashing import mix_bits
from gaintree.table.table import Table
from gaintree.tree.column import Column


def distinct_rows(table: Table) -> Table:
    """Each distinct row once, in sorted order, with its repeats in `counts` and `weights`."""
    columns = [*table.outcome_columns, *table.columns[::-1]]
    return merge_rows(table, row_numbers(map(_ascending_codes, columns)))


def _ascending_codes(cells: Array) -> Ints:
    """Codes from 0 that sort as NumPy sorts the cells: NaN last, and a blank category first."""
    if cells.dtype.kind != "f":
        return cells.astype(np.int32) + 1
    column = ranked(cells)
    codes = column.codes.astype(np.int32) - 1
    codes[codes < 0] = column.n_codes - 1
    return codes


def row_numbers(columns: Iterable[Ints]) -> Ints:
    """Each row's rank among the distinct rows of some columns of codes.

    Later columns may be left unread once all the rows differ.
    """
    numbers: Ints = np.zeros(1, np.int64)
    size = 1
    for codes in columns:
        n_codes = int(codes.max()) + 1
        if size * n_codes >= 2**63:
            distinct, numbers = np.unique(numbers, return_inverse=True)
            size = len(distinct)
            if size == len(numbers):
                return numbers
        numbers, size = numbers * n_codes + codes, size * n_codes
    return np.unique(numbers, return_inverse=True)[1]


def merge_rows(table: Table, numbers: Ints) -> Table:
    """The table with one row for each of the `numbers`, and their total count and weight."""
    counts, weights = (sums(numbers, each, 0) for each in (table.counts, table.weights))
    firsts = np.empty(len(counts), np.intp)
    firsts[numbers[::-1]] = np.arange(len(table))[::-1]
    return replace(table.take(firsts), counts=counts, weights=weights)


def row_hashes(table: Table) -> Array:
    """A uint64 hash of each row's inputs, without its target."""
    hashes = np.zeros(len(table), np.uint64)
    for column, cells in zip(table.schema.columns, table.columns, strict=True):
        hashes = mix_bits(hashes ^ cell_bits(column, cells))
    return hashes


def cell_bits(column: Column, cells: Array) -> Array:
    """Each cell as 64 bits, to be hashed.

    They are the same whether or not `id3` made categories of numbers, so that all algorithms share
    their folds.
    """
    if not column.numeric:
        values = [
            value if isinstance(value, int) and abs(value) < 2**63 else code
            for code, value in enumerate(column.categories)
        ]
        return np.array([*values, np.nan], np.float64).view(np.uint64)[cells]
    numbers = cells + 0.0  # which makes one pattern of -0 and 0
    numbers[np.isnan(numbers)] = np.nan
    return numbers.view(np.uint64)
