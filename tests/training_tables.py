"""Short ways to type a table and to look at the result."""

import numpy as np

from gaintree.learners.algorithms import needs_of
from gaintree.options import TableOptions, TreeOptions
from gaintree.read.containers import open_frame
from gaintree.support.workers import Workers
from gaintree.table.training import training_table


def table_of(data, target=None, algorithm="compact", columns=None, threads=1, **options):
    with Workers(threads) as workers:
        frame, needs = open_frame(data, columns), needs_of(TreeOptions(algorithm))
        return training_table(frame, TableOptions(target, **options), needs, workers)


def decoded(column, values):
    """The cells as plain values, with None for a blank."""
    if column.numeric:
        assert values.dtype == np.float64
        return [None if value != value else value for value in values.tolist()]
    return [None if code < 0 else column.categories[code] for code in values.tolist()]


def contents(table):
    """Everything in a table, in a form in which 1, 1.0 and True differ."""
    pairs = [*zip(table.schema.columns, table.columns, strict=True)]
    pairs.append((table.schema.target, table.target))
    assert all(values.flags.c_contiguous for _, values in pairs)
    return [(repr(column), repr(decoded(column, values))) for column, values in pairs]


def typed(cells, **options):
    """The Column that some cells make, and the cells as it holds them."""
    table = table_of({"x": cells}, ["a"] * len(cells), **options)
    return table.schema.columns[0], decoded(table.schema.columns[0], table.columns[0])
