"""A table as the search sees it: cells as codes, integer weights, and identical rows merged.

Integers are added and compared without rounding, which a proof needs.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.counts.coded import CodedColumn
from gaintree.counts.equal_rows import row_numbers
from gaintree.learners.optimal.budget import SearchBudget
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table

COST_LIMIT = 2**59  # leaves room in 64 bits to add a few costs together
ROUNDING = 2.0**-48  # how far rescaling may have moved a weight, relatively
MAX_DENOMINATOR = 1_000_000
KEPT_BITS = 44  # of a weight that must be rounded
MAX_REPEATS = 2**27  # past this, rounding each repeat of a row would add up to too much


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
    """The distinct rows, sorted by class, then weight, then cells, and what a tree of them costs.

    A tree costs `scale` for each unit of weight that it gets wrong, and `price` for each leaf.
    """

    codes: Ints  # int32, columns × rows; in the order of the values, with blanks last
    values: Sequence[Floats]  # of each column's codes, but for the blanks'
    ordered: Flags  # for each column
    labels: Ints  # int32
    n_classes: int
    weights: Ints  # int64
    sizes: Ints  # int64; what `min_leaf` counts
    outvoted: Flags  # rows that lose to an equal row of another class, which weighs no less
    unit: Fraction  # as in IntegerWeights, like the next
    rounding_error: int
    min_leaf: int  # in the unit of `sizes`; 0 if it rules out no tree
    scale: int
    price: int
    techniques: Techniques

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def weight(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def unavoidable_errors(self) -> int:
        """The weight that every tree gets wrong, as equal rows differ in class. No cost has it."""
        return int(self.weights[self.outvoted].sum())

    @cached_property
    def least_error(self) -> int:
        """What it costs to get the lightest row wrong. Lower costs are, as a rule, just leaves."""
        return self.scale * int(self.weights.min())

    def cost(self, errors: int, leaves: int) -> int:
        return self.scale * (errors - self.unavoidable_errors) + self.price * leaves

    def class_weights(self, rows: Ints) -> Ints:
        """The total weight of each class among some rows."""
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
    budget: SearchBudget,
) -> SearchProblem:
    """The search problem of a table. `min_leaf` is in real rows."""
    integers = _integer_weights(table)
    codes, values = _codes(table, workers, budget)

    # Rows of equal inputs and class become one.
    input_ids = row_numbers(_checking(codes, budget))
    n_classes = len(table.schema.classes)
    pairs, merged = np.unique(input_ids * n_classes + table.target, return_inverse=True)
    input_ids, labels = np.divmod(pairs, n_classes)
    origins, weights = np.zeros((2, len(pairs)), np.int64)
    origins[merged] = np.arange(len(table))
    np.add.at(weights, merged, integers.weights)
    outvoted = _outvoted(input_ids, weights) & techniques.contradiction_bound
    order = np.lexsort((weights, labels.astype(np.int16)))

    # `min_leaf` counts real rows. Without weights, the integer weights are those, in their unit.
    sizes, unit, slack = weights, integers.unit, integers.rounding_error
    if table.weighted:
        sizes, unit, slack = sums(merged, table.counts, len(pairs)).astype(np.int64), Fraction(1), 0
    least = math.ceil(Fraction(min(min_leaf or 0, 2 * table.n_rows) * (1 - ROUNDING)) / unit)
    least = min(least - slack, int(sizes.sum()))
    least = least if least > sizes.min() else 0
    needs_sizes = table.weighted and least > 0
    return SearchProblem(
        codes=codes.take(origins[order], axis=1),
        values=values,
        ordered=np.array([each.numeric or each.ordinal for each in table.schema.columns], bool),
        labels=labels[order].astype(np.int32),
        n_classes=n_classes,
        weights=weights[order],
        sizes=(sizes if needs_sizes else weights)[order],
        outvoted=outvoted[order],
        unit=integers.unit,
        rounding_error=integers.rounding_error,
        min_leaf=least,
        # With rounded weights, a leaf must cost more than rounding could seem to save.
        scale=1 if integers.rounding_error else len(pairs) + 1,
        price=1 + 2 * integers.rounding_error,
        # The bitsets of the pair solver add up only weights.
        techniques=replace(techniques, pair_solver=False) if needs_sizes else techniques,
    )


def _codes(table: Table, workers: Workers, budget: SearchBudget) -> tuple[Ints, list[Floats]]:
    """The `codes` and the `values` of a SearchProblem, for all the table's rows."""
    codes = np.empty((len(table.columns), len(table)), np.int32)

    def fill(index: int) -> Floats:
        budget.check()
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


def _checking(columns: Ints, budget: SearchBudget) -> Iterator[Ints]:
    """Each of the columns in turn, for as long as the budget lasts."""
    for column in columns:
        budget.check()
        yield column


def _outvoted(input_ids: Ints, weights: Ints) -> Flags:
    """Marks all but the heaviest class among each set of rows with equal inputs."""
    order = np.lexsort((-weights, input_ids))
    outvoted = np.zeros(len(input_ids), bool)
    outvoted[order[1:]] = input_ids[order[1:]] == input_ids[order[:-1]]
    return outvoted


class IntegerWeights(NamedTuple):
    weights: Ints
    unit: Fraction  # the weight that 1 stands for
    rounding_error: int  # the most by which rounding can move a sum of them; 0 if they are exact


def _integer_weights(table: Table) -> IntegerWeights:
    """The weights as integers: exact if they are multiples of one unit, as decimals are."""
    if table.weights is None:
        return IntegerWeights(np.ones(len(table), np.int64), Fraction(1), 0)
    counts = np.ones(len(table)) if table.counts is None else table.counts
    each = table.weights / counts
    total = math.fsum(table.weights)
    unit = _common_unit(np.unique(each), total * (len(table) + 1) / COST_LIMIT)
    if unit:
        return IntegerWeights(_multiples(each, unit) * counts.astype(np.int64), unit, 0)
    unit = Fraction(2) ** math.ceil(math.log2(total / COST_LIMIT))
    if counts.sum() > MAX_REPEATS:
        each, counts = table.weights, np.ones(len(table))
    # Dropping the last bits, which dividing by the counts has blurred, keeps equal weights equal.
    mantissas, exponents = np.frexp(each)
    each = np.ldexp(np.rint(np.ldexp(mantissas, KEPT_BITS)), exponents - KEPT_BITS)
    weights = np.maximum(_multiples(each, unit), 1) * counts.astype(np.int64)
    return IntegerWeights(weights, unit, int(counts.sum()) + (COST_LIMIT >> KEPT_BITS - 1))


def _multiples(weights: Floats, unit: Fraction) -> Ints:
    return np.rint(weights / float(unit)).astype(np.int64)


def _common_unit(weights: Floats, smallest: float) -> Fraction | None:
    """A unit, no less than `smallest`, of which all these ascending weights are multiples."""
    lightest = Fraction(weights[0])
    parts = 1
    while lightest / parts >= smallest:
        multiples = weights / weights[0] * parts
        is_fractional = abs(multiples - np.rint(multiples)) > ROUNDING * multiples
        if not is_fractional.any():
            return lightest / parts
        ratio = Fraction(weights[is_fractional.argmax()]) / lightest
        denominator = ratio.limit_denominator(MAX_DENOMINATOR).denominator
        if parts % denominator == 0:
            break
        parts = math.lcm(parts, denominator)
    return None
