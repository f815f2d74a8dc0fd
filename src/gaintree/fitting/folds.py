"""Deals rows into stratified folds by what they hold, so that their order makes no difference."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.fitting.canonical import fingerprints, scrambled
from gaintree.support.arrays import Array, Floats, Ints, offsets, sums
from gaintree.table.table import Table


def held_out_counts(
    table: Table, n_folds: int, together: Ints | None = None, shuffle: Array | None = None
) -> Iterator[Ints]:
    """For each fold, how many copies of each row it holds. A fold that would be empty is skipped.

    Rows are sorted by target, shuffled within it, and dealt round like cards. A row that `counts`
    repeats is dealt copy by copy, as repeated rows would be.

    Args:
        together: Rows that share a number from 0 up are one card. The others have -1.
        shuffle: A key for each row, in place of its fingerprint.
    """
    counts = np.ones(len(table), int) if table.counts is None else table.counts.astype(np.int64)
    luck = fingerprints(table) if shuffle is None else shuffle
    keys = [luck, *reversed(table.outcome_columns)]
    if shuffle is None and table.weights is not None:
        keys.insert(0, (table.weights / counts).astype(np.float32))
    bound = np.empty(0, int) if together is None else np.flatnonzero(together >= 0)
    cards = counts.copy()
    cards[bound] = 0
    order = np.lexsort(keys)
    before = np.empty(len(table), np.int64)
    before[order] = offsets(cards[order])[:-1]
    n_cards = int(cards.sum())
    if together is not None and len(bound):
        places = _places_of_sets(table, bound, together[bound], luck[bound], counts)
        before[bound], cards[bound] = n_cards + places, 1
        n_cards += int(places.max()) + 1
    rows_a_card = counts // cards
    for fold in range(min(n_folds, n_cards) if n_cards > 1 else 0):
        last = before - 1 - fold
        yield ((last + cards) // n_folds - last // n_folds) * rows_a_card


def fold_tables(
    table: Table, n_folds: int, together: Ints | None = None, shuffle: Array | None = None
) -> Iterator[tuple[Table, Table]]:
    """The training rows and the held-out rows of each fold, under the table's own schema."""
    counts = 1 if table.counts is None else table.counts
    for held_out in held_out_counts(table, n_folds, together, shuffle):
        yield with_counts(table, counts - held_out), with_counts(table, held_out)


def with_counts(table: Table, counts: Array) -> Table:
    """The table with that many copies of each row, each with the weight that it had."""
    rows = np.flatnonzero(counts)
    some = table.take(rows)
    if some.counts is None:
        return some
    kept: Floats = counts[rows].astype(np.float64)
    weights = kept if some.weights is None else kept * (some.weights / some.counts)
    return replace(some, counts=kept, weights=weights)


def _places_of_sets(table: Table, rows: Ints, names: Ints, keys: Array, counts: Ints) -> Ints:
    """For each row, the place of its set in the order of dealing.

    Sets are sorted by their target, and then by their size. `counts` are the whole table's.
    """
    sets = np.unique(names, return_inverse=True)[1]
    strata = table.schema.target.strata(table.target, counts.astype(np.float64), rows, sets)
    sizes = sums(sets, counts[rows].astype(np.float64), 0)
    shuffled = np.zeros(len(sizes), np.uint64)
    np.add.at(shuffled, sets, scrambled(keys.astype(np.uint64)) * counts[rows].astype(np.uint64))
    return np.argsort(np.lexsort([shuffled, sizes, strata]))[sets]
