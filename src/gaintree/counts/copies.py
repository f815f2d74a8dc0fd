"""Finds equal rows that cannot be equal by chance, as after a bad join or oversampling.

A repeated row is suspect if it is far commoner than its columns' own frequencies would make it.
Columns that go together do that too, but they also give near misses: rows that are equal in all
but one cell. So the suspects are copies only if near misses are too few to account for them.
"""

import numpy as np

from gaintree.counts.equal_rows import cell_bits
from gaintree.support.arrays import Array, Flags, Floats, Ints, dot, sums
from gaintree.support.hashing import mix_bits
from gaintree.table.table import Table

EXCESS = 3  # times what chance gives, past which repeats are copies
COMMON = 0.01  # a row of this chance belongs to a table of a few categories
MOST_ODDS = 3  # that a cell agrees; a column of nearly one value would make too much of a near miss


def copy_sets(table: Table, least_share: float = 0.0) -> Ints | None:
    """Finds the sets of rows that are copies of each other.

    A row that `counts` repeats is treated as repeated rows would be.

    Args:
        least_share: There are taken to be none, unless more than this share of the rows, or of some
            class, repeat another.

    Returns:
        For each row, a number that it shares with its copies, or -1. None if there are no copies.
    """
    hashes = np.zeros(len(table), np.uint64)
    for index in range(len(table.columns) + len(table.outcome_columns)):
        hashes += cell_hashes(table, index)
    if table.counts is None and np.diff(np.sort(hashes)).all():
        return None
    hashes, firsts, sets = np.unique(hashes, return_index=True, return_inverse=True)
    distinct, sizes = table.take(firsts), sums(sets, table.counts, len(firsts))
    strata = table.schema.target.strata(distinct.target)
    if (sums(strata, sizes - 1, 0) <= least_share * sums(strata, sizes, 0)).all():
        return None
    chance = np.ones(len(distinct))  # of each row, if the columns were independent
    for cells in distinct.columns:
        chance *= _value_probabilities(cells, sizes)
    rare = (chance < COMMON) & (EXCESS * chance * sizes.sum() < np.maximum(sizes, 2))
    suspect = rare & (sizes > 1)
    if not suspect.any() or _near_misses_explain(distinct, hashes, sizes, rare):
        return None
    if 2 * sizes[suspect].sum() > sizes.sum():  # the table was copied, its commoner rows too
        suspect = (chance < COMMON) & (sizes > 1)
    return np.where(suspect[sets], sets, -1)


def count_copies(table: Table, sets: Ints) -> int:
    """The number of rows that repeat an earlier row."""
    sizes = sums(sets + 1, table.counts, 0)[1:]
    return round(sizes.sum() - np.count_nonzero(sizes))


def cell_hashes(table: Table, index: int) -> Array:
    """A hash of each cell of one column. The target's columns come last.

    A row's hash is the sum of its cells' hashes, so that one cell can be taken out again.
    """
    salt = mix_bits(np.full(1, index + 1, np.uint64))
    if index >= len(table.columns):
        outcomes = table.outcome_columns[index - len(table.columns)] + 0.0
        return mix_bits(outcomes.view(np.uint64) ^ salt)
    column, cells = table.schema.columns[index], table.columns[index]
    if column.numeric:
        return mix_bits(cell_bits(column, cells) ^ salt)
    codes = np.arange(len(column.categories) + 1)  # the last is a blank's
    return mix_bits(cell_bits(column, codes) ^ salt).take(cells)


def _value_probabilities(cells: Array, sizes: Floats) -> Floats:
    """The probability of each cell's value: its frequency, where rows have these `sizes`.

    A measurement that occurs once gets less, if its precision allows many more values.
    """
    values, value_of_row = np.unique(cells, return_inverse=True)
    shares = sums(value_of_row, sizes, 0)[value_of_row] / sizes.sum()
    gaps = np.diff(values[np.isfinite(values)] / 2)
    if cells.dtype.kind == "i" or len(gaps) < 1 / COMMON or not gaps.all():
        return shares
    return np.where(shares == sizes / sizes.sum(), shares * (gaps.min() / np.median(gaps)), shares)


def _near_misses_explain(distinct: Table, hashes: Array, sizes: Floats, rare: Flags) -> bool:
    """Whether chance accounts for the repeats, going by rows that differ in just one cell.

    Of the rows that agree in all other cells, chance makes some agree in this one too. Where all
    columns go together, no one of them shows that. But a typical row is then surrounded by rarer
    variants, while copying leaves a row's neighbours as common as it is, or absent.
    """
    pairs_to_explain = (sizes * (sizes - 1))[rare].sum() / EXCESS
    from_variants = 0.0  # the equal pairs that the variants in all columns account for
    for index, cells in enumerate([*distinct.columns, *distinct.outcome_columns]):
        other_cells = hashes - cell_hashes(distinct, index)
        if np.diff(np.sort(other_cells)).all():
            continue
        groups = np.unique(other_cells, return_inverse=True)[1]  # rows that agree elsewhere
        shares = _value_probabilities(cells, sizes)
        # The pairs of equal rows that chance gives for each near miss of a row.
        pairs = rare * sizes * shares / np.maximum(1 - shares, shares / MOST_ODDS)
        largest = np.zeros(len(sizes))
        np.maximum.at(largest, groups, sizes)
        is_typical = sizes == largest[groups]
        from_variants += dot(pairs * is_typical, sums(groups, sizes * ~is_typical, 0)[groups])
        from_column = dot(pairs, sums(groups, sizes, 0)[groups] - sizes)
        if max(from_variants, from_column) >= pairs_to_explain:
            return True
    return False
