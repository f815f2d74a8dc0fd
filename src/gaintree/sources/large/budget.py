"""A large table's codes, and how much of them one pass may count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.search import SplitFinder
from gaintree.counts.settings import Search
from gaintree.errors import GaintreeError
from gaintree.support.arrays import Flags, Ints
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Store
from gaintree.tree.schema import Schema

# Bytes for the count tables of one pass. Less would save little beside the interpreter itself.
LEAST_ROOM = 16 * 2**20
MOST_ROOM = 256 * 2**20
MOST_ROOM_TO_SEND = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Coded:
    store: Store
    schema: Schema
    columns: Sequence[CodedColumn]  # with no codes, and with steps for values
    budget: int
    workers: Workers

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def table_width(self) -> int:
        """The amounts that a count table has for each code: one a class, or a weight and a sum."""
        return self.n_classes or 2

    @property
    def room(self) -> int:
        most = MOST_ROOM if self.store.local else MOST_ROOM_TO_SEND
        return min(max(self.budget // 4, LEAST_ROOM), most)

    @property
    def most_codes(self) -> int:
        """In all the tables of one pass."""
        return self.room // (8 * self.table_width)

    @cached_property
    def n_codes(self) -> Ints:
        return np.array([column.n_codes for column in self.columns])

    @cached_property
    def coarse(self) -> Flags:
        """Which columns have a bin of several steps."""
        return np.array([not np.array_equal(each.lows, each.highs) for each in self.columns])  # type: ignore[arg-type]

    def finder(
        self, search: Search, places: Sequence[int], columns: Sequence[CodedColumn] = ()
    ) -> SplitFinder:
        """For the columns at these places, or for others that stand for them."""
        tabled = CodedColumns(columns or [self.columns[at] for at in places], all_dense=True)
        if search.directions:
            search = replace(search, directions=tuple(search.directions[at] for at in places))
        return SplitFinder(search, tabled, self.n_classes, self.workers)

    def refuse_vast_table(self) -> None:
        """A pass may count as little as one column at one node, but no less."""
        widest = int(self.n_codes.argmax())
        size = int(self.n_codes[widest]) * 8 * self.table_width
        if size > max(min(self.budget // 4, MOST_ROOM), self.room):
            cure = ", or raise `memory_limit`" if size <= MOST_ROOM else ""
            raise GaintreeError(
                f"Counting the {self.n_codes[widest] - 1:,} values of column "
                f"{self.schema.columns[widest].name!r} in {self.n_classes:,} classes would take "
                f"{size / 1e6:,.0f} MB. Group the rare values, or name it in `ignore`{cure}."
            )
