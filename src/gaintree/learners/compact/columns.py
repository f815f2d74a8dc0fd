"""The columns of the sample, as the codes that the kernels cut. Code 0 is a blank."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.counts.binning import ranked
from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.column import Kind
from gaintree.tree.significance import most_thresholds


@dataclass(frozen=True, eq=False)
class Columns:
    """Each array has an entry for each column of the schema.

    A value's code is its rank, plus so much that `code >> shift` is its cell in a count table.
    """

    values: list[Array]  # those in the sample, by rank: numbers, or the codes of categories
    shifts: Ints
    n_codes: Ints
    n_common: Ints  # the codes above it are of categories that few rows hold
    n_named: Ints  # those above it are not named even in an exact rule
    ordered: Array  # uint8, like the next
    dates: Array
    directions: Ints  # 1 or -1 for a monotone column
    bits: Floats  # that it takes to name a threshold
    factorial_bits: Floats  # log₂ n!, for each n up to the most cells
    node_bits: float  # that it takes to say that there is a split, and on which column
    most_cells: int  # in any count table

    def pools(self, names_rare: bool) -> bool:
        """Whether some column has categories that are too rare to be named."""
        n_named = self.n_named if names_rare else self.n_common
        n_values = np.array([len(each) for each in self.values])
        return bool((n_named < n_values)[self.ordered == 0].any())

    @classmethod
    def coded(
        cls, table: Table, orders: list[Ints], job: Job, workers: Workers
    ) -> tuple[Self, Array]:
        """The columns, and their codes as uint16, in an array of columns × rows.

        `table` and `orders` are from `by_frequency`.
        """
        described = table.schema.columns
        ordered = np.array([column.numeric or column.ordinal for column in described])
        codes = np.empty((len(described), len(table)), np.uint16)
        shifts, n_common, n_named = np.zeros((3, len(described)), np.intp)

        separate_rows = table.separate_rows if table.groups is not None else table.counts

        def code(index: int) -> Array:
            cells = table.columns[index]
            if described[index].numeric:
                ranks, values = _of_numbers(cells)
            else:
                ranks, values, n_rows = _of_categories(cells, separate_rows)
                if not ordered[index]:
                    values = orders[index][values]
                    n_common[index], n_named[index] = _n_common_and_named(n_rows)
            if ordered[index]:
                shifts[index] = (max(len(values) - 1, 0) // tuning.CELLS).bit_length()
            codes[index] = ranks
            codes[index] += (ranks > 0) * np.uint16(2 ** shifts[index] - 1)
            return values

        values = workers.map(code, range(len(described)), codes.size // 4)
        n_values = np.array([len(each) for each in values], np.intp)
        n_cells = np.where(ordered, 2 * 2**shifts + 3, n_values + 1)
        most_cells = max(int(n_cells.max()), tuning.CELLS + 2)
        # A direction is that of the second class, which may now be the first.
        sign = -1 if len(orders[-1]) == 2 and orders[-1][0] else 1
        directions = {column: sign * way for column, way in job.monotone}
        columns = cls(
            values,
            shifts,
            n_values + 2**shifts,
            n_common,
            n_named,
            ordered.view(np.uint8),
            np.array([column.kind is Kind.DATE for column in described], np.uint8),
            np.array([directions.get(index, 0) for index in range(len(described))], np.intp),
            np.log2([most_thresholds(column) for column in described]),
            np.append(0, np.log2(np.arange(1, most_cells + 1)).cumsum()),
            float(np.log2(len(described))) + tuning.SHAPE_BITS,
            most_cells,
        )
        return columns, codes

    def __len__(self) -> int:
        return len(self.values)


def _of_numbers(cells: Floats) -> tuple[Array, Array]:
    """Each cell's rank, and the distinct values."""
    column = ranked(cells)
    assert column.highs is not None
    return column.codes, column.highs[1:]


def _of_categories(cells: Array, counts: Floats | None) -> tuple[Array, Array, Floats]:
    """Each cell's rank, the categories that are present, and the rows of each of those."""
    cells = cells.astype(np.intp) + 1
    n_rows = sums(cells, counts, 0)[1:]
    present = np.flatnonzero(n_rows)
    ranks = np.zeros(len(n_rows) + 1, np.uint16)
    ranks[present + 1] = np.arange(1, len(present) + 1)
    return ranks.take(cells), present, n_rows[present]


def _n_common_and_named(n_rows: Floats) -> tuple[int, int]:
    """How many of a column's commonest categories a tree may name, and how many an exact rule may.

    Very many small ones, which hold most rows, are names, such as those of customers. New rows will
    have other names, so a list of these would only remember.
    """
    is_small = n_rows < tuning.CROWD
    is_many = np.count_nonzero(is_small) > tuning.MOST_SMALL_CATEGORIES
    if is_many and 2 * n_rows[is_small].sum() > n_rows.sum():
        return (int(np.count_nonzero(~is_small)),) * 2
    return int(np.count_nonzero(n_rows >= tuning.LEAST_ROWS)), len(n_rows)
