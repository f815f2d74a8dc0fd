"""Adds rows to dense count tables, which can be summed over batches and subtracted."""

import cython
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import Column, Rows, code_at, rows_between
from cython.cimports.libc.stdint import int64_t


def add_rows(
    columns: cython.const[Py_ssize_t][:, ::1],
    all_rows: cython.const[Py_ssize_t][::1],
    starts: cython.const[int64_t][::1],
    nodes: cython.const[int64_t][::1],
    slots: cython.const[int64_t][::1],
    centres: cython.const[double][::1],
    dense: double[:, :, ::1],
) -> None:
    """Counts up to four columns at each of the nodes, into `dense[slots[node]]`."""
    i: Py_ssize_t
    k: Py_ssize_t
    n_columns: Py_ssize_t = columns.shape[0]
    column = cython.cast(cython.pointer[Column], cython.address(columns[0, 0]))
    source = cython.cast(cython.pointer[Rows], cython.address(all_rows[0]))
    together: cython.bint = n_columns == 4 and source.labels != cython.NULL and not source.weights
    for k in range(n_columns):
        together = together and not column[k].wide
    with cython.nogil:
        for i in range(nodes.shape[0]):
            node: Py_ssize_t = nodes[i]
            rows: Rows = rows_between(source, starts[node], starts[node + 1])
            table: cython.p_double = cython.address(dense[slots[node], 0, 0])
            if together:
                add_four(column, rows, table, dense.shape[2])
                continue
            for k in range(n_columns):
                add_one(column[k], rows, table, dense.shape[2], centres[node])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_one(
    column: Column, rows: Rows, table: cython.p_double, width: Py_ssize_t, centre: double
) -> cython.void:
    i: Py_ssize_t
    cells: cython.p_double = table + column.first_code * width
    for i in range(rows.n):
        weight: double = rows.weights[i] if rows.weights else 1.0
        cell: Py_ssize_t = code_at(column.codes, column.wide, rows.index[i]) * width
        if rows.labels:
            cells[cell + rows.labels[i]] += weight
        else:
            cells[cell] += weight
            cells[cell + 1] += weight * (rows.targets[i] - centre)
        if rows.counts:
            cells[cell + width - 1] += rows.counts[i]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_four(
    columns: cython.pointer[Column], rows: Rows, table: cython.p_double, width: Py_ssize_t
) -> cython.void:
    """Four columns share each row's index and label, and their additions overlap."""
    i: Py_ssize_t
    k: Py_ssize_t
    codes = cython.declare(cython.p_uchar[4])
    cells = cython.declare(cython.p_double[4])
    for k in range(4):
        codes[k] = cython.cast(cython.p_uchar, columns[k].codes)
        cells[k] = table + columns[k].first_code * width
    for i in range(rows.n):
        row: Py_ssize_t = rows.index[i]
        label: Py_ssize_t = rows.labels[i]
        for k in range(4):
            cells[k][codes[k][row] * width + label] += 1
