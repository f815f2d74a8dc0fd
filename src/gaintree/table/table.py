"""A training table, typed and encoded: what every learner starts from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.cells.frame import Categories
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.schema import Schema


def no_identifier() -> None:
    return None


@dataclass(frozen=True, eq=False)
class Table:
    """Encoded rows under a schema. Its arrays are contiguous, and may be read-only views."""

    schema: Schema
    columns: tuple[Array, ...]  # float64 with NaN for blanks if ordered, else signed integer codes
    target: Array  # each row's outcome, in the form that `schema.target` gives
    weights: Floats | None = None  # positive: counts × rescaled weights; None if all are 1
    counts: Floats | None = None  # how many rows each row stands for; None if all are 1
    positions: Ints | None = None  # each row's place in the data as given; None if none was dropped
    notices: tuple[str, ...] = ()
    # Reads the name and the cells of the column that names the rows, in the data as given.
    read_identifier: Callable[[], tuple[str, Categories] | None] = no_identifier
    # The option `weights` for one copy of each row, at any scale, and without class weights.
    row_weights: Floats | None = None
    # Rows that share a number from 0 up are one piece of evidence. A row of -1 is in no group.
    groups: Ints | None = None
    grouped_by: str | None = None  # the name of the option `groups`, if it gave them
    file_weights: str | None = None  # the column of weights, if the file itself named it

    def __len__(self) -> int:
        return len(self.target)

    @property
    def outcome_columns(self) -> list[Array]:
        """The target as columns of single numbers, by which rows can be hashed or sorted."""
        recorded = self.schema.target.recorded(self.target)
        return list(np.ascontiguousarray(np.atleast_2d(recorded.T)))

    @property
    def response(self) -> Array:
        """The target as the kernels count it."""
        return self.schema.target.response(self.target)

    @property
    def n_rows(self) -> float:
        """Real rows, which `counts` may make more than its length."""
        return float(len(self) if self.counts is None else self.counts.sum())

    @property
    def weighted(self) -> bool:
        """Whether some rows matter more than others."""
        if self.weights is None or self.counts is None:
            return self.weights is not None
        return not np.array_equal(self.weights, self.counts)

    def category_rows(self, at: int) -> Floats:
        """The real rows of each category of the column at an index."""
        n_categories = len(self.schema.columns[at].categories)
        return sums(self.columns[at].astype(np.intp) + 1, self.counts, n_categories + 1)[1:]

    def group_totals(self, amounts: Floats) -> Floats:
        """For each row, the sum of an amount over its group's rows. It is given for one copy.

        A row in no group has its own amount, since each of its copies stands alone.
        """
        if self.groups is None:
            return amounts
        places = self.groups + 1
        totals = sums(places, amounts if self.counts is None else amounts * self.counts, 0)
        return np.where(places > 0, totals[places], amounts)

    @property
    def separate_rows(self) -> Floats:
        """How many rows of evidence each row is, where a group is one in all."""
        ones = np.ones(len(self))
        return (ones if self.counts is None else self.counts) / self.group_totals(ones)

    @property
    def identifier(self) -> str | None:
        return (self.read_identifier() or (None,))[0]

    def row_names(self, rows: Ints) -> list[str] | None:
        """What the table's identifier calls these rows, if it has one. A blank has no name."""
        _, cells = self.read_identifier() or (None, None)
        if cells is None:
            return None
        codes = cells.codes[rows if self.positions is None else self.positions[rows]]
        return ["" if code < 0 else str(cells.values[code]) for code in codes.tolist()]

    def without_class_weights(self) -> Self:
        """The table weighed by `counts` and `weights` alone, as every score is."""
        if self.row_weights is None:
            return replace(self, weights=self.counts)
        return replace(self, weights=self.row_weights * (1 if self.counts is None else self.counts))

    def select(self, places: Sequence[int]) -> Self:
        """All the rows, with only the columns at these places."""
        schema = replace(self.schema, columns=tuple(self.schema.columns[at] for at in places))
        return replace(self, schema=schema, columns=tuple(self.columns[at] for at in places))

    def take(self, rows: Ints | slice, shares: Floats | None = None) -> Self:
        """Some of the rows, or a share of each of them, under the same schema."""
        if self.positions is not None:
            positions = self.positions[rows]
        elif isinstance(rows, slice):
            positions = np.arange(*rows.indices(len(self)))
        else:
            positions = np.asarray(rows)
        # For many rows `take` is quicker than an index, but a slice needs no copy.
        columns = (
            each[rows] if isinstance(rows, slice) else each.take(rows) for each in self.columns
        )
        some = replace(
            self,
            columns=tuple(columns),
            target=self.target[rows],
            weights=None if self.weights is None else self.weights[rows],
            counts=None if self.counts is None else self.counts[rows],
            row_weights=None if self.row_weights is None else self.row_weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            positions=positions,
        )
        if shares is None:
            return some
        weights, counts = (
            shares if each is None else each * shares for each in (some.weights, some.counts)
        )
        return replace(some, weights=weights, counts=counts)
