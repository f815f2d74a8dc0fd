"""A table as the search sees it: cells as codes, whole weights, and identical rows merged."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.counts.coded import CodedColumn
from gaintree.counts.equal_rows import row_numbers
from gaintree.learners.optimal.allowance import Allowance
from gaintree.learners.optimal.weights import ROUNDING, whole_weights
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table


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
class SearchProblem:
    """Rows are sorted by class, then weight, then cells, whatever their order in the table.

    A tree costs `scale` for each unit of weight that it gets wrong, and `price` for each leaf.
    """

    codes: Ints  # int32, columns × rows; in the order of the values, with blanks last
    values: Sequence[Floats]  # of each column's codes, but for the blanks'
    ordered: Flags  # for each column
    labels: Ints  # int32
    n_classes: int
    weights: Ints  # int64
    sizes: Ints  # int64; what `min_leaf` counts
    outvoted: Flags  # rows that every tree gets wrong, or else gets as heavy a twin wrong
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
            sizes=self.sizes[rows],
            outvoted=self.outvoted[rows],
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
) -> SearchProblem:
    whole = whole_weights(table)
    codes, values = _codes(table, workers, allowance)
    twins = row_numbers(_checking(codes, allowance))
    n_classes = len(table.schema.classes)
    pairs, merged = np.unique(twins * n_classes + table.target, return_inverse=True)
    twins, labels = np.divmod(pairs, n_classes)
    origins, weights = np.zeros((2, len(pairs)), np.int64)
    origins[merged] = np.arange(len(table))
    np.add.at(weights, merged, whole.weights)
    outvoted = _outvoted(twins, weights) & techniques.contradiction_bound
    order = np.lexsort((weights, labels.astype(np.int16)))
    sizes, unit = weights, whole.unit  # without weights they are the real rows, in this unit
    if table.weighted:
        sizes, unit = sums(merged, table.counts, len(pairs)).astype(np.int64), Fraction(1)
    least = math.ceil(Fraction(min(min_leaf or 0, 2 * table.n_rows) * (1 - ROUNDING)) / unit)
    least = min(least - (0 if table.weighted else whole.noise), int(sizes.sum()))
    least = least if least > sizes.min() else 0
    uneven = table.weighted and least > 0
    return SearchProblem(
        codes=codes.take(origins[order], axis=1),
        values=values,
        ordered=np.array([each.numeric or each.ordinal for each in table.schema.columns], bool),
        labels=labels[order].astype(np.int32),
        n_classes=n_classes,
        weights=weights[order],
        sizes=(sizes if uneven else weights)[order],
        outvoted=outvoted[order],
        unit=whole.unit,
        noise=whole.noise,
        min_leaf=least,
        # With rounded weights, a leaf must cost more than rounding could seem to save.
        scale=1 if whole.noise else len(pairs) + 1,
        price=1 + 2 * whole.noise,
        # The bitsets of the pair solver add up only weights.
        techniques=replace(techniques, pair_solver=False) if uneven else techniques,
    )


def _codes(table: Table, workers: Workers, allowance: Allowance) -> tuple[Ints, list[Floats]]:
    codes = np.empty((len(table.columns), len(table)), np.int32)

    def fill(index: int) -> Floats:
        allowance.check()
        cells, column = table.columns[index], table.schema.columns[index]
        coded = (
            ranked(cells)
            if column.numeric
            else CodedColumn.of_levels(cells, len(column.categories))
        )
        assert coded.highs is not None
        codes[index] = coded.codes
        codes[index, coded.codes == 0] = coded.n_codes
        codes[index] -= 1
        return coded.highs[1:]

    return codes, workers.map(fill, range(len(codes)), codes.size)


def _checking(columns: Ints, allowance: Allowance) -> Iterator[Ints]:
    for column in columns:
        allowance.check()
        yield column


def _outvoted(twins: Ints, weights: Ints) -> Flags:
    """All but the heaviest class among each set of rows with equal cells."""
    order = np.lexsort((-weights, twins))
    outvoted = np.zeros(len(twins), bool)
    outvoted[order[1:]] = twins[order[1:]] == twins[order[:-1]]
    return outvoted
