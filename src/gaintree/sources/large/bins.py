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
from gaintree.counts.binning import binned
from gaintree.sources.large import rows_kernel
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.chunked.survey import Summary
from gaintree.tree import thresholds


@dataclass(frozen=True, eq=False)
class Bins:
    lows: Floats  # by step, bounds on the values in it
    highs: Floats
    bin_of_step: Array  # uint8

    @classmethod
    def of(cls, summary: Summary) -> Self:
        """Where the survey kept every value, each is a step, and the bins are those of memory."""
        values, places = np.unique(as_floats(Numbers(summary.numbers)), return_inverse=True)
        rows = np.bincount(places, summary.estimated_rows).astype(np.float64)
        bins = binned(values, rows).codes if len(values) else np.empty(0)
        lows = highs = values
        if not summary.complete:
            between = thresholds.round_dates if summary.dated else thresholds.shortest_decimals
            edges = between(values[:-1], values[1:])
            lows = np.append(values[0], np.nextafter(edges, np.inf))
            highs = np.append(edges, values[-1])
        return cls(
            np.append(-np.inf, lows), np.append(-np.inf, highs), np.append(0, bins).astype(np.uint8)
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
        """Each cell's bin and step."""
        padded = np.full(1 << (len(self.highs) - 1).bit_length(), np.inf)
        padded[: len(self.highs) - 1] = self.highs[:-1]
        padded[0] = -np.inf
        bins, steps = np.empty(len(values), np.uint8), np.empty(len(values), np.uint16)
        rows_kernel.find_steps(np.ascontiguousarray(values), padded, self.bin_of_step, steps, bins)
        return bins, steps
