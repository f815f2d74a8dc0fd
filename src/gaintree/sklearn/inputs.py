"""Inputs that scikit-learn allows and `learn` does not."""

from collections.abc import Collection
from typing import Any

import numpy as np

from gaintree.cells.frame import Cells, Numbers
from gaintree.errors import Notice, warn_of
from gaintree.read.containers.base import MemoryFrame, made_up_names
from gaintree.support.arrays import Array, sums


def sparse_frame(matrix: Any) -> MemoryFrame:
    """A column is made dense only when it is read."""
    n_rows, width = matrix.shape

    def cells_at(at: int) -> Cells:
        stored = slice(*matrix.indptr[at : at + 2])
        return Numbers(sums(matrix.indices[stored], matrix.data[stored], n_rows))

    return MemoryFrame(made_up_names(width), n_rows, cells_at, named=False)


def with_nested_cells_blank(cells: Array) -> Array:
    """scikit-learn asks that an estimator which takes text take any object."""
    kinds = set(map(type, cells.flat)) if cells.dtype == object else set()
    nested = {
        each for each in kinds if issubclass(each, Collection) and not issubclass(each, str | bytes)
    }
    if not nested:
        return cells
    text = "Cells that hold a list, a dict or another collection were read as blanks."
    warn_of([Notice(text, warns=True)])
    cells = cells.copy()
    cells[np.vectorize(lambda cell: type(cell) in nested)(cells)] = None
    return cells
