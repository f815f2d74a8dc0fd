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


@dataclass(frozen=True, eq=False)
class Columns:
    """Each array has an entry for each column of the schema.

    A value's code is its rank, plus so much that `code >> shift` is its cell in a count table.
    """

    values: list[Array]  # those in the sample, by rank: numbers, or the codes of categories
    shifts: Ints
    n_codes: Ints
    n_common: Ints  # the codes above it are of categories that few rows hold
    ordered: Array  # uint8, like the next
    dates: Array
    directions: Ints  # 1 or -1 for a monotone column
    bits: Floats  # that it takes to name a threshold
    node_bits: float  # that it takes to say that there is a split, and on which column
    most_cells: int  # in any count table

    @classmethod
    def coded(cls, table: Table, job: Job, workers: Workers) -> tuple[Self, Array]:
        """The columns, and their codes as uint16, in an array of columns × rows."""
        described = table.schema.columns
        ordered = np.array([column.numeric or column.ordinal for column in described])
        codes = np.empty((len(described), len(table)), np.uint16)
        shifts, n_common = np.zeros((2, len(described)), np.intp)

        def code(index: int) -> Array:
            cells = table.columns[index]
            if described[index].numeric:
                ranks, values = _of_numbers(cells)
            else:
                least = 0 if ordered[index] else tuning.LEAST_ROWS
                ranks, values, n_common[index] = _of_categories(cells, table.counts, least)
            if ordered[index]:
                shifts[index] = (max(len(values) - 1, 0) // tuning.CELLS).bit_length()
            codes[index] = ranks
            codes[index] += (ranks > 0) * np.uint16(2 ** shifts[index] - 1)
            return values

        values = workers.map(code, range(len(described)), codes.size // 4)
        n_values = np.array([len(each) for each in values], np.intp)
        n_cells = np.where(ordered, 2 * 2**shifts + 3, n_values + 1)
        directions = dict(job.monotone)
        columns = cls(
            values,
            shifts,
            n_values + 2**shifts,
            n_common,
            ordered.view(np.uint8),
            np.array([column.kind is Kind.DATE for column in described], np.uint8),
            np.array([directions.get(index, 0) for index in range(len(described))], np.intp),
            np.log2(np.clip(n_values - 1, 1, 2**tuning.NARROW_BITS)),
            float(np.log2(len(described))) + tuning.SHAPE_BITS,
            max(int(n_cells.max()), tuning.CELLS + 2),
        )
        return columns, codes

    def __len__(self) -> int:
        return len(self.values)


def _of_numbers(cells: Floats) -> tuple[Array, Array]:
    """Each cell's rank, and the distinct values."""
    column = ranked(cells)
    assert column.highs is not None
    return column.codes, column.highs[1:]


def _of_categories(cells: Array, counts: Floats | None, least: int) -> tuple[Array, Array, int]:
    """Each cell's rank, the categories that are present, and how many have at least so many rows.

    Those come first.
    """
    cells = cells.astype(np.intp) + 1
    n_rows = sums(cells, counts, 0)[1:]
    present = np.flatnonzero(n_rows)
    values = present[np.argsort(n_rows[present] < least, kind="stable")]
    ranks = np.zeros(len(n_rows) + 1, np.uint16)
    ranks[values + 1] = np.arange(1, len(values) + 1)
    return ranks.take(cells), values, int(np.count_nonzero(n_rows[present] >= least))
