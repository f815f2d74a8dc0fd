"""Two codes for a cell of a number column: one of 255 bins, and a much finer step.

Count tables go by bin. The winning cut is then counted again by step, in the two bins beside it.

    steps   1 2 3 4 | 5 6 7 8 | 9 ...      a step ends at a short decimal
    bins    1       | 2       | 3 ...      0 is a blank, as a step or a bin
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import Numbers
from gaintree.counts.binning import binned, bins_of
from gaintree.counts.coded import BYTE_CODES
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.table.chunked.value_counts import ValueCounts
from gaintree.tree import thresholds
from gaintree.tree.thresholds_kernel import shortest_decimals


@dataclass(frozen=True, eq=False)
class Bins:
    """The steps of one number column, and the bin that each is in."""

    lows: Floats  # by step, bounds on the values in it
    highs: Floats
    bin_of_step: Array

    @classmethod
    def of(cls, summary: ValueCounts, exact: bool) -> Self:
        """The bins for a column's summary. With `exact`, each step is a bin.

        If the summary kept every value, each is a step, and the bins are the same as in memory.
        """
        values, places = np.unique(as_floats(Numbers(summary.numbers)), return_inverse=True)
        rows = sums(places, summary.estimated_rows, len(values))
        is_binned = not exact and len(values) > 0
        bins = binned(values, rows).codes if is_binned else np.arange(1, len(values) + 1)
        lows = highs = values
        if not summary.complete:
            between = thresholds.BETWEEN_TIMES.get(summary.kind, shortest_decimals)
            edges = between(values[:-1], values[1:])
            lows = np.append(values[0], np.nextafter(edges, np.inf))
            highs = np.append(edges, values[-1])
        bin_of_step = np.append(0, bins.astype(np.int64))
        code_type = np.uint8 if bin_of_step[-1] < BYTE_CODES else np.uint32
        return cls(
            np.append(-np.inf, lows), np.append(-np.inf, highs), bin_of_step.astype(code_type)
        )

    @property
    def n_codes(self) -> int:
        return int(self.bin_of_step[-1]) + 1

    @property
    def coarse(self) -> bool:
        """Whether some bin has several steps."""
        return self.n_codes < len(self.bin_of_step)

    @property
    def first_steps(self) -> Ints:
        """Where each bin starts, followed by where the last one ends."""
        return np.searchsorted(self.bin_of_step, np.arange(self.n_codes + 1))

    def codes(self, values: Floats) -> tuple[Array, Array]:
        """Two arrays of codes: each cell's bin, and its step."""
        steps = bins_of(values, self.highs[1:-1])
        return self.bin_of_step.take(steps, mode="clip"), steps
