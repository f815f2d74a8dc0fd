"""A table as the search sees it: cells as codes, whole weights, and identical rows merged."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.learners.optimal.allowance import Allowance
from gaintree.learners.optimal.weights import ROUNDING, whole_weights
from gaintree.support.arrays import Array, Flags, Ints
from gaintree.support.workers import Workers
from gaintree.table.table import Table

CELLS_A_TASK = 500_000


@dataclass(frozen=True)
class Techniques:
    """The ways to save work. None changes the answer, which tests check by switching each off."""

    cache: bool = True
    class_bound: bool = True
    contradiction_bound: bool = True
    similarity_bound: bool = True
    interval_bound: bool = True
    few_leaves_bound: bool = True
    stump_solver: bool = True
    pair_solver: bool = True
    sweep_solver: bool = True


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are sorted by class, then weight, then cells, whatever their order in the table.

    A tree costs `scale` for each unit of weight that it gets wrong, and `price` for each leaf.
    """

    codes: Ints  # int32, columns × rows; in the order of the values, with blanks last
    ordered: Flags  # for each column
    labels: Ints  # int32
    n_classes: int
    weights: Ints  # int64
    outvoted: Flags  # rows that every tree gets wrong, or else gets as heavy a twin wrong
    origins: Ints  # a row of the table that each row stands for
    unit: Fraction
    noise: int
    min_leaf: int
    scale: int
    price: int
    techniques: Techniques

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def weight(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def floor(self) -> int:
        """The errors that no tree can avoid. Costs leave them out."""
        return int(self.weights[self.outvoted].sum())

    @cached_property
    def least_error(self) -> int:
        """What it costs to get the lightest row wrong. Lower costs are, as a rule, just leaves."""
        return self.scale * int(self.weights.min())

    def cost(self, errors: int, leaves: int) -> int:
        return self.scale * (errors - self.floor) + self.price * leaves

    def class_weights(self, rows: Ints) -> Ints:
        totals = np.zeros(self.n_classes, np.int64)
        np.add.at(totals, self.labels[rows], self.weights[rows])
        return totals

    def passes(self, rows: Ints, column: int, code: int) -> Flags:
        codes = self.codes[column][rows]
        return codes <= code if self.ordered[column] else codes == code

    def part(self, rows: Ints) -> Self:
        """The problem for some ascending rows."""
        if len(rows) == len(self):
            return self
        classes, labels = np.unique(self.labels[rows], return_inverse=True)
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            labels=labels.astype(np.int32),
            n_classes=len(classes),
            weights=self.weights[rows],
            outvoted=self.outvoted[rows],
            origins=self.origins[rows],
        )

    def rules(self) -> dict[str, Any]:
        """The fields of the kernels' Rules."""
        return {
            "scale": self.scale,
            "price": self.price,
            "least_error": self.least_error,
            "min_leaf": self.min_leaf,
            "use": asdict(self.techniques),
        }


def encode(
    table: Table,
    min_leaf: float | None,
    techniques: Techniques,
    workers: Workers,
    allowance: Allowance,
) -> Problem:
    whole = whole_weights(table)
    codes = _codes(table, workers, allowance)
    twins = _twins(codes, allowance)
    n_classes = len(table.schema.classes)
    pairs, merged = np.unique(twins * n_classes + table.target, return_inverse=True)
    twins, labels = np.divmod(pairs, n_classes)
    origins, weights = np.zeros((2, len(pairs)), np.int64)
    origins[merged] = np.arange(len(table))
    np.add.at(weights, merged, whole.weights)
    outvoted = _outvoted(twins, weights) & techniques.contradiction_bound
    order = np.lexsort((weights, labels.astype(np.int16)))
    least = math.ceil(
        Fraction(min(min_leaf or 0, 2 * table.total_weight) * (1 - ROUNDING)) / whole.unit
    )
    least = min(least - whole.noise, int(weights.sum()))
    return Problem(
        codes=codes.take(origins[order], axis=1),
        ordered=np.array([column.numeric for column in table.schema.columns], bool),
        labels=labels[order].astype(np.int32),
        n_classes=n_classes,
        weights=weights[order],
        outvoted=outvoted[order],
        origins=origins[order],
        unit=whole.unit,
        noise=whole.noise,
        min_leaf=least if least > weights.min() else 0,
        # With rounded weights, a leaf must cost more than rounding could seem to save.
        scale=1 if whole.noise else len(pairs) + 1,
        price=1 + 2 * whole.noise,
        techniques=techniques,
    )


def column_batches(columns: Sequence[int], n_rows: int) -> list[Sequence[int]]:
    """Runs of columns that each take a small part of a second to sort."""
    step = max(1, CELLS_A_TASK // n_rows)
    return [columns[start : start + step] for start in range(0, len(columns), step)]


def _codes(table: Table, workers: Workers, allowance: Allowance) -> Ints:
    codes = np.empty((len(table.columns), len(table)), np.int32)

    def fill(columns: Sequence[int]) -> None:
        allowance.check()
        for index in columns:
            cells, column = table.columns[index], table.schema.columns[index]
            if column.numeric:
                codes[index] = np.unique(cells, return_inverse=True)[1]
            else:
                codes[index] = cells
                codes[index, cells == BLANK] = len(column.categories)

    workers.map(fill, column_batches(range(len(codes)), len(table)), codes.size)
    return codes


def _twins(codes: Array, allowance: Allowance) -> Ints:
    """Numbers the rows in the order of their cells, giving equal rows the same number."""
    numbers, size = np.zeros(codes.shape[1], np.int64), 1
    for column in codes:
        n_codes = int(column.max()) + 1
        if size * n_codes >= 2**63:
            allowance.check()
            distinct, numbers = np.unique(numbers, return_inverse=True)
            size = len(distinct)
            if size == len(numbers):
                return numbers
        numbers, size = numbers * n_codes + column, size * n_codes
    return np.unique(numbers, return_inverse=True)[1]


def _outvoted(twins: Ints, weights: Ints) -> Flags:
    """All but the heaviest class among each set of rows with equal cells."""
    order = np.lexsort((-weights, twins))
    outvoted = np.zeros(len(twins), bool)
    outvoted[order[1:]] = twins[order[1:]] == twins[order[:-1]]
    return outvoted
