"""Columns as small whole numbers that index a count table. Code 0 is a blank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, offsets

BYTE_CODES = 256


def address(array: Array | None) -> int:
    """Where an array's data is in memory, for a kernel. None gives a null pointer."""
    return 0 if array is None else array.__array_interface__["data"][0]


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """A code for each row of one column, and the values that the codes stand for."""

    codes: Array  # uint8 or uint32
    n_codes: int
    lows: Floats | None = None  # the least value of each code, if the column is ordered
    highs: Floats | None = None
    values: Floats | None = None  # the cells, where a bin holds several and may be cut inside

    @classmethod
    def of_categories(cls, codes: Array, n_categories: int) -> Self:
        dtype = np.uint8 if n_categories < BYTE_CODES else np.uint32
        return cls(np.add(codes, 1, dtype=dtype, casting="unsafe"), n_categories + 1)

    @classmethod
    def of_levels(cls, codes: Array, n_levels: int) -> Self:
        """An ordinal column, whose values are taken to be its levels' own codes."""
        values = np.append(-np.inf, np.arange(n_levels))
        return replace(cls.of_categories(codes, n_levels), lows=values, highs=values)

    def take(self, rows: Ints) -> Self:
        values = None if self.values is None else self.values[rows]
        return replace(self, codes=self.codes[rows], values=values)


class CodedColumns:
    """Coded columns as the kernels take them. Each row of `layout` is a `Column` of layout.pxd.

    It holds addresses, so this object keeps the arrays alive.
    """

    def __init__(self, columns: Sequence[CodedColumn], all_dense: bool = False) -> None:
        """The dense count table takes the columns of one-byte codes, or with `all_dense` all."""
        self.columns = columns
        self.n_codes = np.array([column.n_codes for column in columns], np.int64)
        self.ordered = np.array([column.lows is not None for column in columns], bool)
        in_dense = (self.n_codes <= BYTE_CODES) | all_dense
        first_codes = offsets(self.n_codes * in_dense)
        self.dense_columns = np.flatnonzero(in_dense)
        self.n_dense_codes = int(first_codes[-1])
        self.first_code = np.where(in_dense, first_codes[:-1], -1)
        self.layout = np.array(
            [
                (
                    *map(address, (column.codes, column.values, column.lows, column.highs)),
                    column.n_codes,
                    column.codes.itemsize > 1,
                    first_code,
                )
                for column, first_code in zip(columns, self.first_code.tolist(), strict=True)
            ],
            np.intp,
        )

    def __len__(self) -> int:
        return len(self.columns)
