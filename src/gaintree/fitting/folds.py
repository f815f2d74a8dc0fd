"""Deals rows into stratified folds by what they hold, so that their order makes no difference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.counts.equal_rows import row_hashes
from gaintree.support.arrays import Array, Floats, Ints, offsets, spans, sums
from gaintree.support.hashing import mix_bits
from gaintree.table.table import Table


@dataclass(frozen=True, eq=False)
class Deal:
    """The one way that rows get their folds: they are put in order, and dealt round like cards.

    A row may be several cards, which then go to consecutive folds. Rows may also share a card.
    """

    first: Ints  # the place in the pack of each row's first card
    n_cards: Ints  # of each row
    n_folds: int

    @classmethod
    def in_order(cls, order: Ints, n_cards: Ints, n_folds: int) -> Self:
        """The deal of a pack in which the rows lie in this order."""
        first = np.empty(len(order), np.int64)
        first[order] = offsets(n_cards[order])[:-1]
        return cls(first, n_cards, n_folds)

    def cards_in(self, fold: int | Ints, rows: Ints | slice = slice(None)) -> Ints:
        """How many of each row's cards go to a fold. `fold` may give one for each of the rows."""
        before = self.first[rows] - 1 - fold
        return (before + self.n_cards[rows]) // self.n_folds - before // self.n_folds

    def parts(self, rows: Ints) -> tuple[Ints, Ints]:
        """Lists, for each of these rows in turn, the folds that get any of its cards.

        Returns:
            Two arrays of one length: the row and the fold of each such pair.
        """
        n_parts = np.minimum(self.n_cards[rows], self.n_folds)
        return np.repeat(rows, n_parts), spans(self.first[rows], n_parts) % self.n_folds


def held_out_counts(
    table: Table, n_folds: int, together: Ints | None = None, shuffle: Array | None = None
) -> Iterator[Ints]:
    """For each fold, how many copies of each row it holds. A fold that would be empty is skipped.

    Rows are sorted by target, shuffled within it, and dealt. A row that `counts` repeats is dealt
    copy by copy, as repeated rows would be.

    Args:
        together: Rows that share a number from 0 up are one card. The others have -1.
        shuffle: A key for each row, in place of its hash.
    """
    counts = np.ones(len(table), int) if table.counts is None else table.counts.astype(np.int64)
    hashes = row_hashes(table) if shuffle is None else shuffle
    keys = [hashes, *reversed(table.outcome_columns)]
    if shuffle is None and table.weights is not None:
        keys.insert(0, (table.weights / counts).astype(np.float32))
    is_alone = np.ones(len(table), bool) if together is None else together < 0
    deal = Deal.in_order(np.lexsort(keys), np.where(is_alone, counts, 0), n_folds)
    pack_size = int(deal.n_cards.sum())
    if together is not None and len(rows := np.flatnonzero(~is_alone)):  # the sets are dealt last
        places = _places_of_sets(table, rows, together[rows], hashes[rows], counts)
        deal.first[rows], deal.n_cards[rows] = pack_size + places, 1
        pack_size += int(places.max()) + 1
    rows_per_card = counts // deal.n_cards
    for fold in range(min(n_folds, pack_size) if pack_size > 1 else 0):
        yield deal.cards_in(fold) * rows_per_card


def with_counts(table: Table, counts: Array) -> Table:
    """The table with that many copies of each row, each with the weight that it had."""
    rows = np.flatnonzero(counts)
    some = table.take(rows)
    if some.counts is None:
        return some
    kept: Floats = counts[rows].astype(np.float64)
    weights = kept if some.weights is None else kept * (some.weights / some.counts)
    return replace(some, counts=kept, weights=weights)


def _places_of_sets(table: Table, rows: Ints, set_ids: Ints, keys: Array, counts: Ints) -> Ints:
    """For each row, the place of its set in the order of dealing.

    Sets are sorted by their target, and then by their size. `counts` are the whole table's.
    """
    sets = np.unique(set_ids, return_inverse=True)[1]
    strata = table.schema.target.strata(table.target, counts.astype(np.float64), rows, sets)
    sizes = sums(sets, counts[rows].astype(np.float64), 0)
    shuffled = np.zeros(len(sizes), np.uint64)
    np.add.at(shuffled, sets, mix_bits(keys.astype(np.uint64)) * counts[rows].astype(np.uint64))
    return np.argsort(np.lexsort([shuffled, sizes, strata]))[sets]
