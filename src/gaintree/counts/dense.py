"""Dense count tables: slots × codes × classes, or for regression slots × codes × (weight, sum).

For rows that have `counts`, each code has one more cell, with its real rows. The cells are
doubles, or int32 for classes whose rows all weigh 1.
"""

import numpy as np

from gaintree.counts import histogram_kernel
from gaintree.counts.coded import CodedColumns
from gaintree.counts.rows import CELLS_A_TASK, NodeRows, even_ranges
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.support.workers import MIN_PARALLEL_CELLS, Workers

COLUMNS_AT_ONCE = 4


def add_rows(
    dense: Array,
    columns: CodedColumns,
    rows: NodeRows,
    slots: Ints,
    centres: Floats,
    workers: Workers,
) -> None:
    """Adds each node's rows to its own slot, unless that is -1. Targets count from `centres`."""
    nodes = np.flatnonzero(slots >= 0)
    starts = offsets(rows.sizes[nodes])
    layout = columns.layout[columns.dense_columns]
    # A task is a group of columns and a range of nodes. Each thread should get about four.
    cells = int(starts[-1]) * COLUMNS_AT_ONCE
    n_groups = -(-len(layout) // COLUMNS_AT_ONCE)
    for_threads = workers.threads * -(-4 // n_groups)
    n_ranges = max(cells // CELLS_A_TASK, min(cells // MIN_PARALLEL_CELLS, for_threads))

    def add(task: tuple[int, int, int]) -> None:
        column, first, stop = task
        some = layout[column : column + COLUMNS_AT_ONCE]
        histogram_kernel.add_rows(
            some, rows.layout, rows.starts, nodes[first:stop], slots, centres, dense
        )

    ranges = list(even_ranges(starts, n_ranges))
    tasks = [(at, *nodes) for at in range(0, len(layout), COLUMNS_AT_ONCE) for nodes in ranges]
    workers.map(add, tasks, int(starts[-1]) * len(layout))
