"""A large table's codes, and how much of them one pass may count."""

from collections.abc import Callable, Sequence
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
LEAST_PASS_BYTES = 16 * 2**20
MOST_PASS_BYTES = 256 * 2**20
MOST_PASS_BYTES_TO_SEND = 32 * 2**20


@dataclass(frozen=True, eq=False)
class CodedTable:
    """A large table as growth reads it. Its codes are made when they are first needed."""

    make_store: Callable[[], Store]
    is_local: bool  # whether the store is on this machine
    schema: Schema
    columns: Sequence[CodedColumn]  # with no codes, and with steps for values
    budget: int  # bytes of memory
    workers: Workers

    @cached_property
    def store(self) -> Store:
        return self.make_store()

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def table_width(self) -> int:
        """The amounts that a count table has for each code: one a class, or a weight and a sum."""
        return self.n_classes or 2

    @property
    def pass_bytes(self) -> int:
        """The memory that the count tables of one pass may take."""
        most = MOST_PASS_BYTES if self.is_local else MOST_PASS_BYTES_TO_SEND
        return min(max(self.budget // 4, LEAST_PASS_BYTES), most)

    @property
    def most_codes(self) -> int:
        """The number of codes that all the count tables of one pass may have together."""
        return self.pass_bytes // (8 * self.table_width)

    @cached_property
    def n_codes(self) -> Ints:
        return np.array([column.n_codes for column in self.columns], np.int64)

    @cached_property
    def coarse(self) -> Flags:
        """Marks the columns that have a bin of several steps."""
        return np.array([not np.array_equal(each.lows, each.highs) for each in self.columns])  # type: ignore[arg-type]

    def finder(
        self, search: Search, places: Sequence[int], columns: Sequence[CodedColumn] = ()
    ) -> SplitFinder:
        """A search of dense tables of the columns at these places, or of stand-ins for them."""
        dense = CodedColumns(columns or [self.columns[at] for at in places], all_dense=True)
        if search.directions:
            search = replace(search, directions=tuple(search.directions[at] for at in places))
        return SplitFinder(search, dense, self.n_classes, self.workers)

    def check_size(self) -> None:
        """Refuses a column whose count table at just one node is too large for a pass."""
        widest = int(self.n_codes.argmax())
        size = int(self.n_codes[widest]) * 8 * self.table_width
        if size > max(min(self.budget // 4, MOST_PASS_BYTES), self.pass_bytes):
            cure = ", or raise `memory_limit`" if size <= MOST_PASS_BYTES else ""
            raise GaintreeError(
                f"Counting the {self.n_codes[widest] - 1:,} values of column "
                f"{self.schema.columns[widest].name!r} in {self.n_classes:,} classes would take "
                f"{size / 1e6:,.0f} MB. Group the rare values, or name it in `ignore`{cure}."
            )
