# ruff: noqa: F821  (arrays of a fused type can only be declared by a bare annotation)
"""Finds a column's best test for many sets of rows at once, in vector registers.

Each set is a lane: a weight for every row, which is zero for the rows outside it. The loops over
lanes have a fixed length and no branches, so that compilers vectorise them.
"""

import cython
from cython.cimports.gaintree.learners.optimal.machine import Lane, dispatched
from cython.cimports.gaintree.learners.optimal.records import BATCH, LANES, TestBatch, Visit
from cython.cimports.gaintree.learners.optimal.rows_kernel import Rowsets
from cython.cimports.libc.stdint import INT16_MAX, INT32_MAX, int16_t, int32_t, int64_t
from cython.cimports.libc.string import memset


def lane_bytes(batch: cython.pointer[TestBatch]) -> cython.size_t:
    width: cython.size_t = (
        2 if batch.largest <= INT16_MAX else 4 if batch.largest <= INT32_MAX else 8
    )
    return (batch.count + 3 * batch.n_classes) * LANES * width


def fill(
    batch: cython.pointer[TestBatch],
    rowsets: Rowsets,
    rows: cython.p_const_int,
    labels: cython.p_const_int,
) -> cython.void:
    """Makes the lanes for the sides of the batch's probes, and sets `as_leaf`."""
    if batch.largest <= INT16_MAX:
        _fill(batch, cython.cast(cython.pointer[int16_t], batch.lanes), rowsets, rows, labels)
    elif batch.largest <= INT32_MAX:
        _fill(batch, cython.cast(cython.pointer[int32_t], batch.lanes), rowsets, rows, labels)
    else:
        _fill(batch, cython.cast(cython.pointer[int64_t], batch.lanes), rowsets, rows, labels)


def sweep(
    batch: cython.pointer[TestBatch], visits: cython.pointer[Visit], ordered: cython.bint
) -> cython.void:
    """Raises `as_stump` to what the best test on one more column gets right."""
    if batch.largest <= INT16_MAX:
        _sweep(batch, cython.cast(cython.pointer[int16_t], batch.lanes), visits, ordered)
    elif batch.largest <= INT32_MAX:
        _sweep(batch, cython.cast(cython.pointer[int32_t], batch.lanes), visits, ordered)
    else:
        _sweep(batch, cython.cast(cython.pointer[int64_t], batch.lanes), visits, ordered)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fill(
    batch: cython.pointer[TestBatch],
    lanes: cython.pointer[Lane],
    rowsets: Rowsets,
    rows: cython.p_const_int,
    labels: cython.p_const_int,
) -> dispatched:
    index: cython.size_t
    lane: cython.Py_ssize_t
    count: cython.size_t = batch.count
    for lane in range(BATCH):
        choice = batch.probes[lane if lane < batch.n_probes else 0].choice
        codes: cython.p_const_int = cython.address(rowsets.codes[choice.column, 0])
        lowest: cython.int = 0 if rowsets.ordered[choice.column] else choice.code
        width: cython.uint = choice.code - lowest
        for index in range(count):
            place: cython.uint = codes[rows[index]] - lowest
            lanes[index * LANES + lane] = place <= width
    totals: cython.pointer[Lane] = lanes + count * LANES
    memset(totals, 0, batch.n_classes * LANES * cython.sizeof(lanes[0]))
    for index in range(count):
        weight: Lane = rowsets.weights[rows[index]]
        own: cython.pointer[Lane] = lanes + index * LANES
        for lane in range(BATCH):
            own[lane] *= weight
            own[BATCH + lane] = weight - own[lane]
        total: cython.pointer[Lane] = totals + labels[index] * LANES
        for lane in range(LANES):
            total[lane] += own[lane]
    for lane in range(LANES):
        batch.as_leaf[lane] = batch.as_stump[lane] = 0
        batch.most[lane] = -batch.min_leaf
        for index in range(batch.n_classes):
            if totals[index * LANES + lane] > batch.as_leaf[lane]:
                batch.as_leaf[lane] = totals[index * LANES + lane]
    for index in range(count if batch.min_leaf else 0):
        for lane in range(LANES):
            batch.most[lane] += batch.sizes[index] if lanes[index * LANES + lane] else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sweep(
    batch: cython.pointer[TestBatch],
    lanes: cython.pointer[Lane],
    visits: cython.pointer[Visit],
    ordered: cython.bint,
) -> cython.void:
    scratch: cython.pointer[Lane] = lanes + (batch.count + batch.n_classes) * LANES
    memset(scratch, 0, 2 * batch.n_classes * LANES * cython.sizeof(lanes[0]))
    if ordered:
        _sweep_thresholds(batch, lanes, visits, scratch)
    else:
        _sweep_categories(batch, lanes, visits, scratch)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sweep_thresholds(
    batch: cython.pointer[TestBatch],
    lanes: cython.pointer[Lane],
    visits: cython.pointer[Visit],
    scratch: cython.pointer[Lane],
) -> dispatched:
    """Finds each lane's best threshold, in constant time a row however many classes there are.

    For each class, `scratch` has its weight so far, and then the most weight so far that is right
    with that class above some threshold. `below` is the most that is right below a threshold.
    """
    largest: Lane[32]
    below: Lane[32]
    passed: Lane[32]
    most: Lane[32]
    index: cython.size_t
    lane: cython.Py_ssize_t
    least: Lane = batch.min_leaf
    for lane in range(LANES):
        largest[lane] = below[lane] = passed[lane] = 0
        most[lane] = batch.most[lane]
    for index in range(batch.count):
        weights: cython.pointer[Lane] = (
            lanes + cython.cast(cython.size_t, visits[index].row) * LANES
        )
        own: cython.pointer[Lane] = scratch + visits[index].label * 2 * LANES
        size: Lane = batch.sizes[visits[index].row] if least else 0
        at_threshold: Lane = visits[index].ends_value
        for lane in range(LANES):
            weight: Lane = weights[lane]
            so_far: Lane = own[lane] + weight
            own[lane] = so_far
            own[LANES + lane] = _larger(own[LANES + lane], below[lane]) + weight
            largest[lane] = _larger(largest[lane], so_far)
            allowed: Lane = at_threshold
            if least:
                passed[lane] += size & -(weight != 0)
                allowed &= -((least <= passed[lane]) & (passed[lane] <= most[lane]))
            candidate: Lane = largest[lane] & allowed
            below[lane] = _larger(below[lane], candidate)
    for lane in range(LANES):
        largest[lane] = 0
    for index in range(batch.n_classes):
        for lane in range(LANES):
            largest[lane] = _larger(largest[lane], scratch[(2 * index + 1) * LANES + lane])
    _record(batch, cython.address(largest[0]))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sweep_categories(
    batch: cython.pointer[TestBatch],
    lanes: cython.pointer[Lane],
    visits: cython.pointer[Visit],
    scratch: cython.pointer[Lane],
) -> dispatched:
    best: Lane[32]
    inside: Lane[32]
    outside: Lane[32]
    passed: Lane[32]
    most: Lane[32]
    index: cython.size_t
    label: cython.size_t
    lane: cython.Py_ssize_t
    least: Lane = batch.min_leaf
    totals: cython.pointer[Lane] = lanes + batch.count * LANES
    for lane in range(LANES):
        best[lane] = passed[lane] = 0
        most[lane] = batch.most[lane]
    for index in range(batch.count):
        weights: cython.pointer[Lane] = (
            lanes + cython.cast(cython.size_t, visits[index].row) * LANES
        )
        own: cython.pointer[Lane] = scratch + visits[index].label * LANES
        for lane in range(LANES):
            own[lane] += weights[lane]
        if least:
            size: Lane = batch.sizes[visits[index].row]
            for lane in range(LANES):
                passed[lane] += size & -(weights[lane] != 0)
        if not visits[index].ends_value:
            continue
        for lane in range(LANES):
            inside[lane] = outside[lane] = 0
        for label in range(batch.n_classes):
            for lane in range(LANES):
                weight: Lane = scratch[label * LANES + lane]
                rest: Lane = totals[label * LANES + lane] - weight
                scratch[label * LANES + lane] = 0
                inside[lane] = _larger(inside[lane], weight)
                outside[lane] = _larger(outside[lane], rest)
        for lane in range(LANES):
            allowed: Lane = -((least <= passed[lane]) & (passed[lane] <= most[lane]))
            candidate: Lane = (inside[lane] + outside[lane]) & allowed
            best[lane] = _larger(best[lane], candidate)
            passed[lane] = 0
    _record(batch, cython.address(best[0]))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _record(batch: cython.pointer[TestBatch], best: cython.pointer[Lane]) -> cython.void:
    lane: cython.Py_ssize_t
    for lane in range(LANES):
        found: int64_t = best[lane]
        batch.as_stump[lane] = max(batch.as_stump[lane], found)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _larger(one: Lane, other: Lane) -> Lane:
    return one if one > other else other
