"""The targets of the rows at each of many nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, offsets, spans, sums

WEIGHT, MEAN, SQUARED_ERROR = range(3)  # the amounts of a regression node


@dataclass(frozen=True, eq=False)
class NodeStats:
    """An amount for each class that a node holds, or for regression its three moments.

    Absent classes take no room, so memory follows the rows and not nodes × classes. Indexing gives
    dense rows: `stats[node]`, `stats[nodes]` or, where classes are known to be few, `stats[:]`.
    """

    starts: Ints  # node i owns the entries from starts[i] to starts[i + 1]
    places: Ints  # of each entry in a dense row, ascending within a node: a class's code
    amounts: Floats
    width: int  # of a dense row
    regression: bool

    @classmethod
    def of(cls, dense: Floats, regression: bool) -> Self:
        n_nodes, width = dense.shape
        entries = np.arange(dense.size) if regression else np.flatnonzero(dense)
        return cls._from_cells(entries, dense.ravel()[entries], n_nodes, width, regression)

    @classmethod
    def of_rows(
        cls, nodes: Ints, target: Array, weights: Floats | None, n_nodes: int, n_classes: int
    ) -> Self:
        """Adds each row to the node that `nodes` gives. `n_classes` is 0 for regression."""
        if not n_classes:
            return cls.of(_moments(nodes, target, weights, n_nodes), True)
        cells = nodes.astype(np.int64, copy=False) * n_classes + target
        if n_nodes * n_classes <= 4 * len(cells) + 1024:
            return cls.of(sums(cells, weights, n_nodes * n_classes).reshape(-1, n_classes), False)
        cells, inverse = np.unique(cells, return_inverse=True)
        amounts = sums(inverse, weights, len(cells))
        return cls._from_cells(cells[amounts > 0], amounts[amounts > 0], n_nodes, n_classes, False)

    @classmethod
    def _from_cells(
        cls, cells: Ints, amounts: Floats, n_nodes: int, width: int, regression: bool
    ) -> Self:
        starts = np.searchsorted(cells, np.arange(n_nodes + 1) * width)
        places = (cells % width).astype(np.int32)
        return cls(starts, places, amounts.astype(np.float64, copy=False), width, regression)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The nodes of each part in turn."""
        return replace(
            parts[0],
            starts=offsets(np.concatenate([part.n_present for part in parts])),
            places=np.concatenate([part.places for part in parts]),
            amounts=np.concatenate([part.amounts for part in parts]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out what is cached."""
        return type(self), (self.starts, self.places, self.amounts, self.width, self.regression)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, nodes: int | np.integer | slice | Array | list[int]) -> Floats:
        if isinstance(nodes, int | np.integer):
            row = np.zeros(self.width)
            places, amounts = self.present(range(len(self))[nodes])
            row[places] = amounts
            return row
        some = self.take(np.arange(len(self))[nodes])
        dense = np.zeros((len(some), self.width))
        dense[some.owners, some.places] = some.amounts
        return dense

    def __add__(self, other: Self) -> Self:
        """The rows of both at each node."""
        return self.joined([self, other]).pooled(np.tile(np.arange(len(self)), 2), len(self))

    def take(self, nodes: Ints) -> Self:
        lengths = self.n_present[nodes]
        entries = spans(self.starts[nodes], lengths)
        return replace(
            self,
            starts=offsets(lengths),
            places=self.places[entries],
            amounts=self.amounts[entries],
        )

    def pooled(self, groups: Ints, n_groups: int) -> Self:
        """The rows of all the nodes in each group together."""
        if not self.regression:
            return self.of_rows(
                groups[self.owners], self.places, self.amounts, n_groups, self.width
            )
        moments = _moments(groups, self.mean, self.total, n_groups)
        moments[:, SQUARED_ERROR] += sums(groups, self.squared_error, n_groups)
        return self.of(moments, True)

    def present(self, node: int) -> tuple[Ints, Floats]:
        """The classes at a node, and the amount of each."""
        entries = slice(self.starts[node], self.starts[node + 1])
        return self.places[entries], self.amounts[entries]

    @cached_property
    def n_present(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def owners(self) -> Ints:
        """The node of each entry."""
        return np.repeat(np.arange(len(self)), self.n_present)

    @cached_property
    def total(self) -> Floats:
        if self.regression:
            return self.amounts[WEIGHT::3]
        return sums(self.owners, self.amounts, len(self))

    @property
    def mean(self) -> Floats:
        return self.amounts[MEAN::3]

    @property
    def squared_error(self) -> Floats:
        """The sum, about the mean."""
        return self.amounts[SQUARED_ERROR::3]

    def of_class(self, codes: int | Ints) -> Floats:
        """Each node's amount of one class, or of the class that `codes` gives for that node."""
        chosen = self.places == (codes if isinstance(codes, int) else codes[self.owners])
        return sums(self.owners[chosen], self.amounts[chosen], len(self))

    @cached_property
    def largest(self) -> Floats:
        """The amount of each node's largest class."""
        largest = np.zeros(len(self))
        np.maximum.at(largest, self.owners, self.amounts)
        return largest


def _moments(groups: Ints, values: Floats, weights: Floats | None, n_groups: int) -> Floats:
    """Sums are taken about one of a group's values, so that a large offset costs no precision."""
    weights = np.ones(len(values)) if weights is None else weights
    origin = np.zeros(n_groups)
    origin[groups[weights > 0]] = values[weights > 0]
    apart = np.where(weights > 0, values - origin[groups], 0)
    weight = sums(groups, weights, n_groups)
    shift = sums(groups, weights * apart, n_groups) / np.where(weight > 0, weight, 1)
    error = sums(groups, weights * (apart - shift[groups]) ** 2, n_groups)
    return np.column_stack([weight, origin + shift, error])
