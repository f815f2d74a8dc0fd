"""The population stability index (PSI): how far new rows have shifted among the segments."""

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.targets.intervals import Z

LEAST_ROWS = 0.5  # stands for none, since the index of an empty segment would be infinite


def stability_index(old_rows: Floats, new_rows: Floats) -> float:
    """The index of two sets of rows over the same segments."""
    used = (old_rows > 0) | (new_rows > 0)
    old, new = (
        np.where(each > 0, each, LEAST_ROWS)[used] / each.sum() for each in (old_rows, new_rows)
    )
    return float(((new - old) * np.log(new / old)).sum())


def index_by_chance(old_rows: Floats, new_rows: Floats) -> float:
    """The index that is seldom passed if nothing has changed (Wilson and Hilferty's quantile)."""
    freedom = max(int(np.count_nonzero(old_rows + new_rows)) - 1, 1)
    chi_squared = freedom * (1 - 2 / (9 * freedom) + Z * (2 / (9 * freedom)) ** 0.5) ** 3
    return float(chi_squared * (1 / old_rows.sum() + 1 / new_rows.sum()))
