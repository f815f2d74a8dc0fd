"""C4.5's pruning from the bottom up, in which a node's largest branch may take its place."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.gaintree.fitting.stack_kernel import Member, RowStack, Run
from cython.cimports.libc.math import NAN, pow, sqrt
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t

from gaintree.tree.worksheet import PruningOutcome

CONFIDENCE = cython.declare(double, 0.25)
Z = cython.declare(double, 0.6744897501960817)  # the normal deviate that is passed with that chance

# A split whose branches are being pruned. Their runs are from `first` to the top of their stack.
Visit = cython.struct(
    run=Run, first=Py_ssize_t, next=Py_ssize_t, top=Py_ssize_t, below=double, moved=cython.bint
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def extra_errors(n: double, errors: double) -> double:
    """The errors that Wilson's upper bound adds to one error or more, among `n` rows."""
    if errors + 0.5 >= n:
        return max(n - errors, 0.0)
    rate: double = (errors + 0.5) / n
    spread: double = Z * sqrt(rate * (1 - rate) / n + Z * Z / (4 * n * n))
    return n * (rate + Z * Z / (2 * n) + spread) / (1 + Z * Z / n) - errors


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def estimated_errors(weight: double, errors: double) -> double:
    """An upper bound on the errors that a leaf would make on as many new rows."""
    if errors >= 1:
        return errors + extra_errors(weight, errors)
    flawless: double = weight * (1 - pow(CONFIDENCE, 1 / weight))
    return errors + flawless + errors * (extra_errors(weight, 1) - flawless)


@cython.final
@cython.cclass
class Raiser:
    stack: RowStack
    labels: cython.const[int32_t][::1]
    stand_in: int64_t[::1]
    kept: uint8_t[::1]
    moved: uint8_t[::1]
    tolerance: double
    tally: double[::1]  # by class; all 0 between uses

    def __init__(
        self,
        stack: RowStack,
        labels: cython.const[int32_t][::1],
        stand_in: int64_t[::1],
        kept: uint8_t[::1],
        moved: uint8_t[::1],
        tolerance: double,
    ) -> None:
        """Takes the arrays that `prune` fills in.

        They say which node ends up in each node's place, which splits are `kept`, and which were
        `moved` up to other rows.
        """
        self.stack, self.labels, self.tolerance = stack, labels, tolerance
        self.stand_in, self.kept, self.moved = stand_in, kept, moved
        self.tally = np.zeros(np.max(labels) + 1)

    def prune(self, forced: cython.const[uint8_t][::1], margin: double, steps: object) -> None:
        """Prunes the tree, in which the simpler choice wins within `margin`.

        `steps` is a list that gets the fields of a PruningStep for each split, or None.
        """
        store: uint8_t[::1] = np.empty(forced.shape[0] * cython.sizeof(Visit), np.uint8)
        path = cython.cast(cython.pointer[Visit], cython.address(store[0]))
        depth: Py_ssize_t = 0
        path[0] = self.enter(Run(node=0, start=0, stop=self.stack.n_members), False)
        while depth >= 0:
            visit: cython.pointer[Visit] = path + depth
            if visit.next < self.stack.n_runs:
                branch: Run = self.stack.runs[visit.next]
                visit.next += 1
                if self.is_split(branch):
                    depth += 1
                    path[depth] = self.enter(branch, visit.moved)
                else:
                    visit.below += self.as_leaf(branch)
                continue
            PyErr_CheckSignals()
            run: Run = visit.run
            node: Py_ssize_t = self.stand_in[run.node]
            largest: Run = self.largest(visit.first)
            self.stack.n_runs, self.stack.n_members = visit.first, visit.top
            as_leaf: double = self.as_leaf(run)
            as_raised: double = NAN  # which fails every comparison
            if self.is_split(largest) and not forced[node]:
                as_raised = self.when_fed(self.stand_in[largest.node], run)
            cut: cython.bint = as_leaf <= visit.below + margin and not as_leaf > as_raised + margin
            cut = cut and not forced[node]
            raised: cython.bint = not cut and as_raised <= visit.below + margin
            if steps is not None:
                if cut:
                    outcome = PruningOutcome.CUT
                elif raised:
                    outcome = PruningOutcome.RAISED
                else:
                    outcome = PruningOutcome.KEPT
                steps.append((node, as_leaf, visit.below, outcome, as_raised))
            if raised:
                self.stand_in[run.node] = self.stand_in[largest.node]
                path[depth] = self.enter(run, True)
                continue
            self.kept[node] = not cut
            depth -= 1
            if depth >= 0:
                path[depth].below += as_leaf if cut else visit.below

    @cython.cfunc
    def enter(self, run: Run, moved: cython.bint) -> Visit:
        first: Py_ssize_t = self.stack.n_runs
        top: Py_ssize_t = self.stack.n_members
        self.moved[self.stand_in[run.node]] |= moved
        self.stack.divide(run, self.stand_in[run.node])
        return Visit(run=run, first=first, next=first, top=top, below=0, moved=moved)

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_split(self, run: Run) -> cython.bint:
        return run.node >= 0 and self.kept[self.stand_in[run.node]]

    @cython.cfunc
    @cython.exceptval(check=False)
    def as_leaf(self, run: Run) -> double:
        members: cython.pointer[Member] = self.stack.members
        at: Py_ssize_t
        weight: double = 0
        most: double = 0
        for at in range(run.start, run.stop):
            members[at].key = self.labels[members[at].row]
            self.tally[members[at].key] += members[at].weight
        for at in range(run.start, run.stop):
            weight += self.tally[members[at].key]
            most = max(most, self.tally[members[at].key])
            self.tally[members[at].key] = 0
        return estimated_errors(weight, weight - most) if weight > self.tolerance else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def largest(self, first: Py_ssize_t) -> Run:
        """The heaviest of the runs from `first` to the top of the stack; of equals, the last."""
        each: Py_ssize_t
        last: Py_ssize_t = first
        most: double = 0
        for each in range(first, self.stack.n_runs):
            weight: double = self.stack.weight(self.stack.runs[each])
            if weight >= most - self.tolerance:
                last, most = each, max(most, weight)
        return self.stack.runs[last]

    @cython.cfunc
    def when_fed(self, node: Py_ssize_t, run: Run) -> double:
        """The estimated errors of a subtree on these rows."""
        first: Py_ssize_t = self.stack.n_runs
        top: Py_ssize_t = self.stack.n_members
        errors: double = 0
        self.stack.divide(run, node)
        while self.stack.n_runs > first:
            run = self.stack.pop(top)
            if self.is_split(run):
                self.stack.divide(run, self.stand_in[run.node])
            else:
                errors += self.as_leaf(run)
        self.stack.n_members = top
        return errors
