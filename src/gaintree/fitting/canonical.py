"""A table in a form that does not depend on the order of its rows, or on how repeats were given."""

from dataclasses import replace

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.table.table import Table
from gaintree.tree.thresholds import significant


def distinct_rows(table: Table) -> Table:
    """Each distinct row once, in sorted order, with its repeats in `counts` and `weights`."""
    table = table.take(np.lexsort([*table.columns, table.target]))
    repeats = np.ones(len(table) - 1, bool)
    for cells in (*table.columns, table.target):
        above, below = cells[:-1], cells[1:]
        repeats &= (above == below) | ((above != above) & (below != below))
    firsts = np.flatnonzero(np.append(True, ~repeats))

    def summed(amounts: Floats | None) -> Floats:
        return np.add.reduceat(np.ones(len(table)) if amounts is None else amounts, firsts)

    return replace(table.take(firsts), counts=summed(table.counts), weights=summed(table.weights))


def sorted_rows(table: Table) -> Table:
    """Every row, in sorted order, with `counts` written out as copies. It always has weights."""
    table = distinct_rows(table)
    assert table.counts is not None and table.weights is not None
    each = significant(table.weights / table.counts, 9)  # or their order would show in rounding
    copies = np.repeat(np.arange(len(table)), table.counts.astype(np.intp))
    return replace(table, counts=None, weights=each).take(copies)
