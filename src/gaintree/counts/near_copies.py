"""Finds rows that are copies but for a few columns, as after a one-to-many join.

A tree that is tested on such a copy of a training row seems better than it is. This file only
proposes which columns the copies share. `copy_sets` judges whether chance explains them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import chain, compress, islice
from typing import Any

import numpy as np

from gaintree.counts.copies import cell_hashes, copy_sets, count_copies
from gaintree.support.arrays import Array, Flags, Ints
from gaintree.support.workers import Workers
from gaintree.table.table import Table

LEAST_ROWS = 10
LEAST_SHARE = 0.2  # of the rows, or of the rarer of two classes, that must repeat another
MOST_CONFLICTS = 0.05  # of those repeats, the share that may differ in the target
CHANCE_CONFLICTS = 0.2  # and of those that would differ if the target were shuffled
# Sets of more rows than this on average, and with so few distinct cells in all, are kinds of row
# that new rows will repeat, such as the cities of a few regions.
FEW_ROWS_A_KEY, FEW_CELLS = 20, 200
FEW_COLUMNS = 2
JOINED_SHARE = 1 / 3  # of the rows, that must be near-copies if more columns than that differ
MOST_PROPOSALS = 3
SAMPLED_HASHES = 50_000
NARROWED_KEYS = 4  # the columns of the most values, whose keys are narrowed
SAMPLED_ROWS = 4_000
MOST_NARROWINGS = 4
STANDARD_ERRORS = 4  # by which a column must agree more often than by chance, to narrow a key
AGREEING = 0.9  # the share of pairs of rows that agree in a column which the copies share


def joined_columns(table: Table, share: float = 1.0, workers: Workers | None = None) -> list[int]:
    """The columns that a table's near-copies share, or none if it has too few to matter.

    The table may be a sample of this `share` of the rows, in which fewer of them meet.
    """
    for shared in islice(_proposals(table, share, workers or Workers(1)), MOST_PROPOSALS):
        columns = np.flatnonzero(shared).tolist()
        sets = None if shared.all() else copy_sets(table.select(columns))
        if sets is None:
            continue
        # Some of many columns go together in most tables, which gives a few such sets.
        is_few = len(shared) - len(columns) <= FEW_COLUMNS
        least = LEAST_ROWS if is_few else JOINED_SHARE * share * table.n_rows
        if count_copies(table, sets) >= least:
            return columns
    return []


def _proposals(table: Table, share: float, workers: Workers) -> Iterator[Flags]:
    """Sets of columns in which many more rows agree than agree in all, the widest first.

    A set of columns is hashed as the sum of its cells' hashes, so columns are added and taken out
    by arithmetic.
    """
    n_columns = len(table.columns)
    for_each = partial(workers.map, cells=len(table) * n_columns // 4)
    cells = for_each(partial(cell_hashes, table), range(n_columns))
    outcomes = np.zeros(len(table), np.uint64)
    for at in range(len(table.outcome_columns)):
        outcomes += cell_hashes(table, n_columns + at)
    rows = sum(cells, outcomes)
    n_distinct = _about_distinct(rows)
    # Oversampling repeats only the rarer class.
    classes, sizes = np.unique(outcomes, return_counts=True)
    rarer = outcomes == classes[sizes.argmin()] if len(classes) == 2 else slice(None)
    subsets = [(slice(None), n_distinct), (rarer, _about_distinct(rows[rarer]))]

    @cache
    def shuffled_outcomes() -> Array:
        """Each row's outcome replaced by that of a row far off in the order of the hashes."""
        order, shuffled = np.argsort(rows), np.empty_like(outcomes)
        shuffled[order] = np.roll(outcomes[order], len(order) // 2)
        return shuffled

    def are_many(n_rows: int, n_hashes: int) -> bool:
        return n_rows - n_hashes >= max(LEAST_SHARE * share * n_rows, LEAST_ROWS)

    def many_repeat(hashes: Array, among: Sequence[tuple[Any, int]] = subsets) -> bool:
        """Whether many distinct rows, of all or of the rarer class, share one of these hashes."""
        return any(are_many(n_rows, _about_distinct(hashes[subset])) for subset, n_rows in among)

    def may_be_copies(shared: Flags) -> bool:
        inputs = reduce(np.add, compress(cells, shared))
        n_sets = _count_distinct(inputs + outcomes)
        n_inputs = _count_distinct(inputs)
        # A rare class makes few conflicts among any rows, so they must be few beside chance's too.
        by_chance = _count_distinct(inputs + shuffled_outcomes()) - n_inputs
        most = min(MOST_CONFLICTS * (n_distinct - n_sets), CHANCE_CONFLICTS * by_chance)
        agree = n_sets - n_inputs <= most
        are_kinds = n_sets * FEW_ROWS_A_KEY < len(table) and n_sets * int(shared.sum()) < FEW_CELLS
        return not are_kinds and agree and many_repeat(inputs + outcomes)

    def as_a_key(column: Array) -> tuple[bool, int]:
        """Whether a column often repeats, with the target, and its distinct values then."""
        keys = column + outcomes
        n_keys = _about_distinct(keys)
        return are_many(n_distinct, n_keys) or many_repeat(keys, subsets[1:]), n_keys

    repeats, n_keys = map(np.array, zip(*for_each(as_a_key, cells), strict=True))
    candidates = np.unique(_candidates(cells, outcomes, rows, repeats, n_keys, for_each), axis=0)
    for shared in sorted(candidates, key=lambda flags: -flags.sum()):
        if shared.any() and may_be_copies(shared):
            yield shared


def _candidates(
    cells: list[Array],
    outcomes: Array,
    rows: Array,
    repeats: Flags,
    n_keys: Ints,
    for_each: Callable[..., list[Any]],
) -> list[Flags]:
    """Sets of columns that copies might share.

    Args:
        repeats: Flags the columns that often repeat.
        n_keys: The distinct values of each column, with the target.
        for_each: Maps a function over a list, on any spare threads.
    """
    # Rows agree in a set of columns only if they agree in each, so a column that seldom repeats
    # must be among those that differ.
    candidates = [repeats]
    if repeats.all():
        without_each = for_each(lambda each: _about_distinct(rows - each), cells)
        candidates = [np.arange(len(cells)) != np.argmin(without_each)]

    def found_by(task: tuple[int, int]) -> list[Flags]:
        place, key = task
        n_rounds = MOST_NARROWINGS if place < NARROWED_KEYS else 1
        if place >= NARROWED_KEYS and n_keys[key] * FEW_ROWS_A_KEY < len(rows):
            return []
        found = islice(_shared(cells, cells[key] + outcomes, rows), n_rounds)
        return [each for each in found if each.sum() > 1]

    # Each column that repeats is also tried as a key, from the one with the most values down.
    keys = sorted(np.flatnonzero(repeats).tolist(), key=lambda at: -n_keys[at])
    return [*candidates, *chain.from_iterable(for_each(found_by, list(enumerate(keys))))]


def _shared(cells: list[Array], keys: Array, rows: Array) -> Iterator[Flags]:
    """The columns in which different rows of one key nearly always agree, as the key narrows.

    One key, such as an age, may hold several people. Their own rows then agree more often than
    chance would have it in the other columns that are a person's, so the best joins the key.
    """
    last = min(SAMPLED_ROWS, len(keys)) - 1
    some = np.flatnonzero(keys <= np.partition(keys, last)[last])
    some = some[np.argsort(rows[some])][: 2 * SAMPLED_ROWS]  # so the table's order does not matter
    sample, keys, rows = np.array([each.take(some) for each in cells]), keys[some], rows[some]
    by_chance = _row_sums(sample == np.roll(sample, len(some) // 2, axis=1)) / len(some)
    while True:
        order = _grouping_order(keys)
        first, second = order[:-1], order[1:]
        pairs = (keys[first] == keys[second]) & (rows[first] != rows[second])
        if not pairs.any():
            return
        grouped = sample.take(order, axis=1)
        agreement = _row_sums((grouped[:, :-1] == grouped[:, 1:]) & pairs) / pairs.sum()
        shared = agreement >= AGREEING
        yield shared
        variance = (by_chance * (1 - by_chance) + 1 / len(some)) * (1 / pairs.sum() + 1 / len(some))
        excess = np.where(shared, 0, agreement - by_chance) / np.sqrt(variance)
        if excess.max() < STANDARD_ERRORS:
            return
        keys = keys + sample[excess.argmax()]


def _grouping_order(hashes: Array) -> Ints:
    """The order that brings equal hashes together, and otherwise leaves them as they are.

    Their places are sorted with them, in their lowest bits, as a stable sort is much slower.
    """
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    with_places = hashes & ~low_bits | np.arange(len(hashes), dtype=np.uint64)
    return (np.sort(with_places) & low_bits).view(np.int64)


def _row_sums(flags: Flags) -> Ints:
    """The flags that are set in each row. Given an axis, `count_nonzero` loses its quick loop."""
    return np.array(list(map(np.count_nonzero, flags)))


def _count_distinct(hashes: Array) -> int:
    ascending = np.sort(hashes)
    return 1 + int(np.count_nonzero(ascending[1:] != ascending[:-1]))


def _about_distinct(hashes: Array) -> int:
    """An estimate of the distinct hashes, from those in the lowest part of their range."""
    step = max(len(hashes) // SAMPLED_HASHES, 1)
    lowest = hashes if step == 1 else hashes[hashes <= np.uint64((2**64 - 1) // step)]
    return step * _count_distinct(lowest)
