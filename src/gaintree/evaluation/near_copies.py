"""Finds rows that are copies but for a few columns, as after a one-to-many join.

A tree that is tested on such a copy of a training row seems better than it is. This file only
proposes which columns the copies share. `copy_sets` judges whether chance explains them.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from gaintree.fitting.copies import cell_hashes, copy_sets, count_copies
from gaintree.support.arrays import Array, Flags, Ints
from gaintree.table.table import Table

LEAST_ROWS = 10
LEAST_SHARE = 0.2  # of the rows, or of the rarer of two classes, that must repeat another
MOST_CONFLICTS = 0.05  # of those repeats, the share that may differ in the target
MOST_ROWS_A_SET = 20  # on average; larger sets are kinds of row, which new rows will repeat
FEW_COLUMNS = 2
JOINED_SHARE = 1 / 3  # of the rows, that must be near-copies if more columns than that differ
MOST_PROPOSALS = 3
SAMPLED_HASHES = 50_000
FINEST_ANCHORS = 4  # the columns of the most values, whose keys are narrowed
SAMPLED_ROWS = 4_000
MOST_NARROWINGS = 4
STANDARD_ERRORS = 4  # by which a column must agree more often than by chance, to narrow a key
AGREEING = 0.9  # the share of pairs of rows that agree in a column which the copies share


class NearCopies(NamedTuple):
    """Sets of rows that are equal in the target, and in all but some columns."""

    sets: Ints  # for each row, a number that it shares with its near-copies, or -1
    differing: list[str]  # the names of those columns


def near_copies(table: Table) -> NearCopies | None:
    """The table's near-copies, or None if it has too few to matter."""
    for shared in islice(_proposals(table), MOST_PROPOSALS):
        sets = copy_sets(table.select(np.flatnonzero(shared).tolist()))
        if sets is None:
            continue
        differing = [table.schema.columns[at].name for at in np.flatnonzero(~shared)]
        # Some of many columns go together in most tables, which gives a few such sets.
        least = LEAST_ROWS if len(differing) <= FEW_COLUMNS else JOINED_SHARE * table.n_rows
        if count_copies(table, sets) >= least:
            return NearCopies(sets, differing)
    return None


def _proposals(table: Table) -> Iterator[Flags]:
    """Sets of columns in which many more rows agree than agree in all, the widest first."""
    n_columns = len(table.columns)
    cells = [cell_hashes(table, at) for at in range(n_columns)]
    outcomes = np.zeros(len(table), np.uint64)
    for at in range(len(table.outcome_columns)):
        outcomes += cell_hashes(table, n_columns + at)
    rows = sum(cells, outcomes)
    # Oversampling repeats only the rarer class.
    kinds, sizes = np.unique(outcomes, return_counts=True)
    rarer = outcomes == kinds[sizes.argmin()] if len(kinds) == 2 else slice(None)
    parts = [(part, _about_distinct(rows[part])) for part in (slice(None), rarer)]

    def many_repeat(hashes: Array) -> bool:
        """Whether many rows that differ have the same of these hashes."""
        return any(
            n_distinct - _about_distinct(hashes[part]) >= max(LEAST_SHARE * n_distinct, LEAST_ROWS)
            for part, n_distinct in parts
        )

    def may_be_copies(inputs: Array) -> bool:
        n_sets = _count_distinct(inputs + outcomes)
        conflicts = n_sets - _count_distinct(inputs)
        is_small = n_sets * MOST_ROWS_A_SET >= len(table)
        agree = conflicts <= MOST_CONFLICTS * (parts[0][1] - n_sets)
        return is_small and agree and many_repeat(inputs + outcomes)

    # Rows agree in a set of columns only if they agree in each, so a column that seldom repeats
    # must be among those that differ.
    repeats = np.array([many_repeat(each + outcomes) for each in cells])
    proposals = [repeats]
    if repeats.all():
        without_each = [_about_distinct(rows - each) for each in cells]
        proposals = [np.arange(n_columns) != np.argmin(without_each)]
    n_keys = {at: _about_distinct(cells[at] + outcomes) for at in np.flatnonzero(repeats)}
    for place, anchor in enumerate(sorted(n_keys, key=n_keys.__getitem__, reverse=True)):
        n_rounds = MOST_NARROWINGS if place < FINEST_ANCHORS else 1
        if place < FINEST_ANCHORS or n_keys[anchor] * MOST_ROWS_A_SET >= len(table):
            found = islice(_shared(cells, cells[anchor] + outcomes, rows), n_rounds)
            proposals += [each for each in found if each.sum() > 1]
    for shared in sorted(np.unique(proposals, axis=0), key=lambda flags: -flags.sum()):
        if shared.any() and may_be_copies(reduce(np.add, compress(cells, shared))):
            yield shared


def _shared(cells: list[Array], keys: Array, rows: Array) -> Iterator[Flags]:
    """The columns in which different rows of one key nearly always agree, as the key narrows.

    One key, such as an age, may hold several people. Their own rows then agree more often than
    chance would have it in the other columns that are a person's, so the best joins the key.
    """
    last = min(SAMPLED_ROWS, len(keys)) - 1
    some = np.flatnonzero(keys <= np.partition(keys, last)[last])
    some = some[np.argsort(rows[some])][: 2 * SAMPLED_ROWS]  # so the table's order does not matter
    sample, keys, rows = np.array([each[some] for each in cells]), keys[some], rows[some]
    by_chance = np.mean(sample == np.roll(sample, len(some) // 2, axis=1), axis=1)
    while True:
        order = np.argsort(keys, kind="stable")
        first, second = order[:-1], order[1:]
        pairs = (keys[first] == keys[second]) & (rows[first] != rows[second])
        if not pairs.any():
            return
        agreement = np.mean(sample[:, first[pairs]] == sample[:, second[pairs]], axis=1)
        shared = agreement >= AGREEING
        yield shared
        variance = (by_chance * (1 - by_chance) + 1 / len(some)) * (1 / pairs.sum() + 1 / len(some))
        excess = np.where(shared, 0, agreement - by_chance) / np.sqrt(variance)
        if excess.max() < STANDARD_ERRORS:
            return
        keys = keys + sample[excess.argmax()]


def _count_distinct(hashes: Array) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))


def _about_distinct(hashes: Array) -> int:
    """An estimate of the distinct hashes, from those in the lowest part of their range."""
    step = max(len(hashes) // SAMPLED_HASHES, 1)
    return step * _count_distinct(hashes[hashes <= np.uint64((2**64 - 1) // step)])
