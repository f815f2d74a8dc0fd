"""Finds the rows that are equal, and merges them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.support.arrays import Array, Ints, sums
from gaintree.table.table import Table


def ascending_codes(cells: Array) -> Ints:
    """Codes from 0 that sort as NumPy sorts the cells: NaN last, and a blank category first."""
    if cells.dtype.kind != "f":
        return cells.astype(np.int32) + 1
    column = ranked(cells)
    codes = column.codes.astype(np.int32) - 1
    codes[codes < 0] = column.n_codes - 1
    return codes


def row_numbers(columns: Iterable[Ints]) -> Ints:
    """Numbers rows of codes in sorted order, equal rows alike. It stops once all rows differ."""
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


def merged(table: Table, numbers: Ints) -> Table:
    """A row for each number from 0, with the `counts` and `weights` of all that have it."""
    counts, weights = (sums(numbers, each, 0) for each in (table.counts, table.weights))
    firsts = np.empty(len(counts), np.intp)
    firsts[numbers[::-1]] = np.arange(len(table))[::-1]
    return replace(table.take(firsts), counts=counts, weights=weights)
