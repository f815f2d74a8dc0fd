"""Finds a table's equal rows, by sorting or by hashing, whatever order they come in."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from hashlib import blake2b
from itertools import chain

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.support.hashing import MIXER, mix_bits
from gaintree.table.table import Table
from gaintree.tree.column import Column, Value


def distinct_rows(table: Table) -> Table:
    """Each distinct row once, in sorted order, with its repeats in `counts` and `weights`."""
    columns = [*table.outcome_columns, *table.columns[::-1]]
    if table.groups is not None:
        columns.append(table.groups)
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
    row_weights = table.row_weights
    if row_weights is not None:
        row_weights = sums(numbers, table.without_class_weights().weights, 0) / counts
    return replace(table.take(firsts), counts=counts, weights=weights, row_weights=row_weights)


def row_hashes(table: Table) -> Array:
    """A uint64 hash of each row, which no other row changes."""
    inputs = map(cell_bits, table.schema.columns, table.columns)
    return _hashes(len(table), chain(inputs, map(_number_bits, _numeric_outcomes(table))))


def labelled_hashes(table: Table) -> Array:
    """A uint64 hash of each row's inputs and target, even if that is a class."""
    hashes, target = row_hashes(table), table.schema.target
    if target.has_classes:
        hashes ^= cell_bits(target, table.target)
    return mix_bits(hashes)


def unspelled_hashes(table: Table) -> Array:
    """A uint64 hash of each row, which does not depend on how its categories are spelled.

    Nor does it depend on the origin of the target. The table's codes must be `by_frequency`.
    """
    outcomes = (each / 2 - each.min() / 2 for each in _numeric_outcomes(table))  # cannot overflow
    return _hashes(len(table), map(_number_bits, chain(table.columns, outcomes)))


def _numeric_outcomes(table: Table) -> list[Array]:
    """The target's columns, unless it has classes."""
    return [] if table.schema.target.has_classes else table.outcome_columns


def _hashes(n_rows: int, columns: Iterable[Array]) -> Array:
    """A hash of each row of some columns of uint64."""
    hashes = np.zeros(n_rows, np.uint64)
    for bits in columns:
        hashes = mix_bits((hashes ^ bits) + MIXER)
    return hashes


def cell_bits(column: Column, cells: Array) -> Array:
    """Each cell as 64 bits, to be hashed.

    They are the same whether or not `id3` made categories of numbers, so that all algorithms share
    their folds.
    """
    if column.numeric:
        return _number_bits(cells)
    values = [
        value if isinstance(value, int) and abs(value) < 2**63 else _checksum(value)
        for value in column.categories
    ]
    return np.array([*values, np.nan], np.float64).view(np.uint64)[cells]


def _checksum(value: Value) -> float:
    """A number of 48 bits that stands for a category's text."""
    digest = blake2b(str(value).encode(errors="surrogatepass"), digest_size=6).digest()
    return int.from_bytes(digest) + 0.5  # and so for no whole number


def _number_bits(cells: Array) -> Array:
    numbers = cells + 0.0  # which makes one pattern of -0 and 0
    numbers[np.isnan(numbers)] = np.nan
    return numbers.astype(np.float64, copy=False).view(np.uint64)


def by_frequency(table: Table) -> tuple[Table, list[Ints]]:
    """The table with its categories and classes coded from the commonest down.

    Those that tie are ordered by what else their rows hold. So no code depends on a spelling.

    Returns:
        The table, whose schema is the old one; and for each column, and last for the target, the
        old code of each new one. That is empty for a column that keeps its cells.
    """
    described = [*table.schema.columns, table.schema.target]
    columns = [*table.columns, table.target]
    unordered = [at for at, each in enumerate(described) if each.categories and not each.ordinal]
    n_rows = np.round(table.separate_rows * 1024) / 1024  # which add up exactly, in any order
    sizes = {at: sums(columns[at] + np.intp(1), n_rows, 1) for at in unordered}

    @cache
    def contents() -> Floats:
        """A random number for each row, from its numbers and the frequencies of its categories."""
        unspelled = [
            sizes[at][cells + np.intp(1)] if at in sizes else cells
            for at, cells in enumerate(columns)
        ]
        if not table.schema.target.has_classes:
            unspelled[-1] = unspelled_hashes(table.select([])) >> np.uint64(11)
        hashes = _hashes(len(table), map(_number_bits, unspelled))
        return (hashes >> np.uint64(44)) * n_rows

    orders: list[Ints] = [np.empty(0, np.intp)] * len(columns)
    for at in unordered:
        keys = [-sizes[at][1:]]
        if not np.diff(np.sort(keys[0])).all():
            keys.insert(0, sums(columns[at] + np.intp(1), contents(), 1)[1:])
        orders[at] = np.lexsort(keys)
    for at in unordered:
        columns[at] = np.append(np.argsort(orders[at]), -1).astype(columns[at].dtype)[columns[at]]
    return replace(table, columns=tuple(columns[:-1]), target=columns[-1]), orders
