"""The rows of a batch of nodes, node after node, with what is needed to count them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from gaintree.counts.coded import address
from gaintree.support.arrays import Array, Floats, Ints

CELLS_A_TASK = 2**21


@dataclass(frozen=True, eq=False)
class NodeRows:
    starts: Ints  # int64; node i has the places from starts[i] up to starts[i + 1]
    index: Ints  # int32 row numbers; a row that is shared out appears in several nodes
    target: Array  # uint16 class codes, or float64
    weights: Floats | None
    counts: Floats | None = None  # real rows, where `min_leaf` needs them apart from the weights

    @classmethod
    def at_root(cls, target: Array, weights: Floats | None, index: Ints | None = None) -> Self:
        return cls(
            np.array([0, len(target)], np.int64),
            np.arange(len(target), dtype=np.int32) if index is None else index.astype(np.int32),
            target if target.dtype.kind == "f" else target.astype(np.uint16),
            weights,
        )

    @cached_property
    def layout(self) -> Ints:
        """A `Rows` of layout.pxd."""
        labels, targets = (self.target, None) if self.labelled else (None, self.target)
        arrays = (self.index, labels, targets, self.weights, self.counts)
        return np.array([*map(address, arrays), len(self.index)], np.intp)

    @property
    def labelled(self) -> bool:
        """Whether the kernels count the rows by class. If not, they add up their targets."""
        return self.target.dtype.kind != "f"

    @property
    def sizes(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def n_rows(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    def empty_like(self, starts: Ints) -> Self:
        size = int(starts[-1])
        amounts = (None if each is None else np.empty(size) for each in (self.weights, self.counts))
        return type(self)(
            starts, np.empty(size, np.int32), np.empty(size, self.target.dtype), *amounts
        )

    def nodes(self, first: int, stop: int) -> Self:
        """Some of the nodes, on views of the same arrays."""
        places = slice(self.starts[first], self.starts[stop])
        return replace(
            self,
            starts=self.starts[first : stop + 1] - self.starts[first],
            index=self.index[places],
            target=self.target[places],
            weights=None if self.weights is None else self.weights[places],
            counts=None if self.counts is None else self.counts[places],
        )


def even_ranges(starts: Ints, pieces: int) -> Iterator[tuple[int, int]]:
    """At most so many ranges of nodes, with about as many rows in each."""
    if pieces <= 1:
        return iter([(0, len(starts) - 1)])
    marks = np.searchsorted(starts, np.linspace(starts[0], starts[-1], pieces + 1)[1:-1])
    return pairwise(sorted({0, *marks.tolist(), len(starts) - 1}))
