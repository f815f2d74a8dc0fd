"""A table in a form that does not depend on the order of its rows, or on how repeats were given."""

import numpy as np

from gaintree.counts.equal_rows import ascending_codes, merged, row_numbers
from gaintree.support.arrays import Array
from gaintree.support.hashing import mix_bits
from gaintree.table.table import Table
from gaintree.tree.column import Column


def distinct_rows(table: Table) -> Table:
    """Each distinct row once, in sorted order, with its repeats in `counts` and `weights`."""
    columns = [*table.outcome_columns, *table.columns[::-1]]
    return merged(table, row_numbers(map(ascending_codes, columns)))


def row_hashes(table: Table) -> Array:
    """A number for each row that looks random, and is the same for rows of equal inputs."""
    prints = np.zeros(len(table), np.uint64)
    for column, cells in zip(table.schema.columns, table.columns, strict=True):
        prints = mix_bits(prints ^ cell_bits(column, cells))
    return prints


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
