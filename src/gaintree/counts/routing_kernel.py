"""Makes the test of each node of a batch, for the kernels that send coded rows down them."""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import Column, resize
from cython.cimports.gaintree.counts.routing_kernel import Test, branch_of
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.stdlib import free


class Tests:
    """Makes the test of any node of some splits, for one thread. It holds until the next is made.

    Where `blank` or `unseen` is STOP, no row may need it.
    """

    def __init__(self, splits: object) -> None:
        self.column, self.n_branches = splits.column, splits.n_branches
        self.blank, self.unseen = splits.blank, splits.unseen
        self.cut_start, self.cuts = splits.cut_start, splits.cuts
        self.route_start, self.route_codes = splits.route_start, splits.route_codes
        self.route_branches = splits.route_branches

    def __dealloc__(self) -> None:
        free(self.lookup)

    def make(
        self,
        node: Py_ssize_t,
        column: cython.pointer[Column],
        size: Py_ssize_t,
        test: cython.pointer[Test],
    ) -> cython.int:
        i: Py_ssize_t
        test.codes, test.size, test.blank = column.codes, size, self.blank[node]
        test.values, test.lows = column.values, column.lows
        test.lookup, test.last_left, test.straddling = cython.NULL, column.n_codes, -1
        test.n_cuts = self.cut_start[node + 1] - self.cut_start[node]
        if test.n_cuts:
            test.cuts = cython.address(self.cuts[self.cut_start[node]])
            test.last_left = last_code_up_to(column, test.cuts[0])
            if column.values and test.cuts[0] < column.highs[test.last_left]:
                test.straddling = test.last_left
        elif self.route_start[node] < self.route_start[node + 1]:
            if column.n_codes > self.capacity:
                resize(cython.address(self.lookup), column.n_codes * 4)
                self.capacity = column.n_codes
            test.lookup = self.lookup
            for i in range(column.n_codes if self.unseen[node] >= 0 else 0):
                test.lookup[i] = self.unseen[node]
            test.lookup[0] = test.blank
            for i in range(self.route_start[node], self.route_start[node + 1]):
                test.lookup[self.route_codes[i] + 1] = self.route_branches[i]
        return 0


def branches_of_codes(
    splits: object, starts: cython.const[int64_t][::1], codes: cython.const[int32_t][::1]
) -> np.ndarray:
    """The branch of each code. Each node has a run of ascending codes, which are its values."""
    node: Py_ssize_t
    i: Py_ssize_t
    tests: Tests = Tests(splits)
    result = np.empty(codes.shape[0], np.int32)
    branches: int32_t[::1] = result
    test = cython.declare(Test)
    column = cython.declare(Column)
    column.values = column.lows = column.highs = cython.NULL
    for node in range(starts.shape[0] - 1):
        column.codes = cython.cast(cython.p_void, cython.address(codes[0]))
        column.n_codes = codes[starts[node + 1] - 1] + 1
        tests.make(node, cython.address(column), 4, cython.address(test))
        for i in range(starts[node], starts[node + 1]):
            branches[i] = branch_of(cython.address(test), i)
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def last_code_up_to(column: cython.pointer[Column], value: double) -> Py_ssize_t:
    if not column.lows:
        return cython.cast(Py_ssize_t, value)
    low: Py_ssize_t = 0
    high: Py_ssize_t = column.n_codes - 1
    while low < high:
        middle: Py_ssize_t = (low + high + 1) // 2
        if column.lows[middle] <= value:
            low = middle
        else:
            high = middle - 1
    return low
