"""The tests still to be tried at the root of one subproblem, and the best so far.

Thresholds are tried by bisection. What is learned at one bounds its neighbours (as in ConTree,
by Brita, van der Linden and Demirović), so most are never tried.
"""

import cython
from cython.cimports.gaintree.learners.optimal.machine import reserve
from cython.cimports.gaintree.learners.optimal.records import (
    NO_COLUMN,
    NO_COST,
    NO_LIMIT,
    Agenda,
    Choice,
    Cut,
    Probe,
    Rules,
    Sides,
    Span,
    Subproblem,
)
from cython.cimports.gaintree.learners.optimal.rows_kernel import Rowsets
from cython.cimports.gaintree.learners.optimal.scan_kernel import code_of, ends_value, place_of
from cython.cimports.libc.stdint import int64_t, uint64_t


def begin(
    agenda: cython.pointer[Agenda],
    rules: cython.pointer[Rules],
    problem: cython.pointer[Subproblem],
    limit: int64_t,
) -> cython.void:
    agenda.rules = rules
    agenda.weight = problem.weight
    agenda.lower = problem.best.cost
    agenda.limit = limit
    agenda.lowest = problem.leaf_cost
    cost: int64_t = problem.leaf_cost if problem.leaf_cost < limit else NO_COST
    agenda.best = Choice(cost, NO_COLUMN, 0, 0, 0)
    agenda.floor = agenda.n_cuts = agenda.head = agenda.tail = 0


def add_sorted(
    agenda: cython.pointer[Agenda],
    problem: cython.pointer[Subproblem],
    rowsets: Rowsets,
    column: cython.int,
    rows: cython.p_const_int,
    keys: cython.pointer[uint64_t],
) -> cython.int:
    """Adds a column's tests, from the rows in its order."""
    index: cython.int
    start: cython.Py_ssize_t = agenda.n_cuts
    passing: int64_t = 0
    size: int64_t = 0
    least: int64_t = agenda.rules.min_leaf
    most: int64_t = -least
    for index in range(problem.count if least else 0):
        most += rowsets.sizes[rows[index]]
    for index in range(problem.count):
        row: cython.int = rows[place_of(keys[index])]
        passing += rowsets.weights[row]
        size += rowsets.sizes[row] if least else 0
        if ends_value(keys, index, problem.count):
            if least <= size <= most:
                _add_cut(agenda, code_of(keys[index]), passing)
            if not rowsets.ordered[column]:
                passing = size = 0
    return _add_column(agenda, problem, column, rowsets.ordered[column], start)


def add_bitsets(
    agenda: cython.pointer[Agenda],
    problem: cython.pointer[Subproblem],
    rowsets: Rowsets,
    column: cython.int,
) -> cython.int:
    """Adds a column's tests from their bitsets, which is quicker than sorting if they are few."""
    test: cython.int
    start: cython.Py_ssize_t = agenda.n_cuts
    before: int64_t = 0
    for test in range(rowsets.test_start[column], rowsets.test_start[column + 1]):
        passing: int64_t = rowsets.weigh(
            problem.rows, cython.address(rowsets.rows_by_test[test, 0]), True
        )
        if passing > before and min(passing, agenda.weight - passing) >= agenda.rules.min_leaf:
            _add_cut(agenda, rowsets.test_code[test], passing)
        before = passing * rowsets.ordered[column]
    return _add_column(agenda, problem, column, rowsets.ordered[column], start)


def next_probe(agenda: cython.pointer[Agenda], probe: cython.pointer[Probe]) -> cython.bint:
    """Picks the middle of the cuts that could still win in the oldest span that has any."""
    span: cython.pointer[Span] = cython.address(probe.span)
    cuts = cython.cast(cython.pointer[Cut], agenda.cuts.data)
    while agenda.head < agenda.tail:
        span[0] = cython.cast(cython.pointer[Span], agenda.spans.data)[agenda.head]
        agenda.head += 1
        while span.start < span.stop and not _could_win(agenda, probe, span.start):
            span.start += 1
        while span.start + 1 < span.stop and not _could_win(agenda, probe, span.stop - 1):
            span.stop -= 1
        if span.start == span.stop:
            continue
        _aim(agenda, probe, (span.start + span.stop - 1) // 2 if span.nested else span.start)
        probe.slack = 0
        if span.nested:
            probe.slack = agenda.rules.scale * max(
                probe.sides.weight - cuts[span.start].weight,
                cuts[span.stop - 1].weight - probe.sides.weight,
            )
        return True
    return False


def report(
    agenda: cython.pointer[Agenda], probe: cython.pointer[Probe], exact: cython.bint
) -> cython.int:
    """Takes in the costs of a probe's sides, or better bounds, and queues the rest of its span."""
    probe.choice.cost = probe.sides.left + probe.sides.right - agenda.floor
    agenda.lowest = min(agenda.lowest, probe.choice.cost)
    if exact:
        offer(agenda, cython.address(probe.choice))
    below: Span = probe.span
    below.stop, below.after = probe.index, probe.sides
    above: Span = probe.span
    above.start, above.before = probe.index + 1, probe.sides
    _push(agenda, below)
    return _push(agenda, above)


def offer(agenda: cython.pointer[Agenda], choice: cython.pointer[Choice]) -> cython.void:
    agenda.lowest = min(agenda.lowest, choice.cost)
    if choice.cost < to_beat(agenda, choice):
        agenda.best = choice[0]


def to_beat(agenda: cython.pointer[Agenda], choice: cython.pointer[Choice]) -> int64_t:
    """The cost that a candidate must stay below. Ties go to the first, whenever it is tried."""
    best: cython.pointer[Choice] = cython.address(agenda.best)
    earlier: cython.bint = choice.left_leaves < best.left_leaves
    if choice.column != best.column:
        earlier = choice.column < best.column
    elif choice.code != best.code:
        earlier = choice.code < best.code
    return min(agenda.limit, best.cost + earlier)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_cut(agenda: cython.pointer[Agenda], code: cython.int, weight: int64_t) -> cython.int:
    """Lists a test, unless every row passes it."""
    if weight < agenda.weight:
        cuts = reserve(cython.address(agenda.cuts), (agenda.n_cuts + 1) * cython.sizeof(Cut))
        cython.cast(cython.pointer[Cut], cuts)[agenda.n_cuts] = Cut(weight, code)
        agenda.n_cuts += 1
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_column(
    agenda: cython.pointer[Agenda],
    problem: cython.pointer[Subproblem],
    column: cython.int,
    ordered: cython.bint,
    start: cython.Py_ssize_t,
) -> cython.int:
    """Queues the cuts listed since `start`, once for each way to share out the leaves."""
    left_leaves: cython.int
    cuts = cython.cast(cython.pointer[Cut], agenda.cuts.data)
    if not ordered and agenda.n_cuts == start + 2:
        # With only two values, the second test mirrors the first.
        agenda.n_cuts -= cuts[start].weight + cuts[start + 1].weight == agenda.weight
    span: Span = Span(
        column,
        NO_LIMIT,
        NO_LIMIT,
        ordered and agenda.rules.use.interval_bound,
        start,
        agenda.n_cuts,
        Sides(0, 0, 0),
        Sides(agenda.weight, 0, 0),
    )
    if not problem.leaves_bind:
        return _push(agenda, span)
    most: cython.int = min(problem.leaves - 1, 1 << min(problem.depth - 1, 30))
    for left_leaves in range(problem.leaves - most, most + 1):
        span.left_leaves, span.right_leaves = left_leaves, problem.leaves - left_leaves
        _push(agenda, span)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _push(agenda: cython.pointer[Agenda], span: Span) -> cython.int:
    if span.start < span.stop:
        if agenda.head == agenda.tail:
            agenda.head = agenda.tail = 0
        spans = reserve(cython.address(agenda.spans), (agenda.tail + 1) * cython.sizeof(Span))
        cython.cast(cython.pointer[Span], spans)[agenda.tail] = span
        agenda.tail += 1
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _could_win(
    agenda: cython.pointer[Agenda], probe: cython.pointer[Probe], index: cython.Py_ssize_t
) -> cython.bint:
    _aim(agenda, probe, index)
    bound: int64_t = max(agenda.lower, probe.sides.left + probe.sides.right - agenda.floor)
    if bound < to_beat(agenda, cython.address(probe.choice)):
        return True
    agenda.lowest = min(agenda.lowest, bound)
    return False


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _aim(
    agenda: cython.pointer[Agenda], probe: cython.pointer[Probe], index: cython.Py_ssize_t
) -> cython.void:
    """Points the probe at one cut of its span, with the bounds that the span's ends give."""
    span: cython.pointer[Span] = cython.address(probe.span)
    cut: Cut = cython.cast(cython.pointer[Cut], agenda.cuts.data)[index]
    left: int64_t = agenda.rules.price
    right: int64_t = agenda.rules.price
    if span.nested:
        # Losing rows saves at most their weight.
        left = max(left, span.after.left - agenda.rules.scale * (span.after.weight - cut.weight))
        right = max(
            right, span.before.right - agenda.rules.scale * (cut.weight - span.before.weight)
        )
        # Gaining rows saves nothing, unless they let a leaf reach `min_leaf`.
        if not agenda.rules.min_leaf:
            left = max(left, span.before.left)
            right = max(right, span.after.right)
    probe.index = index
    probe.sides = Sides(cut.weight, left, right)
    probe.choice = Choice(0, span.column, cut.code, span.left_leaves, span.right_leaves)
