# The one test that sends a coded row down a split.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from gaintree.counts.layout cimport Column

cdef struct Test:
    void* codes
    Py_ssize_t size       # of a code, in bytes
    int32_t* lookup       # each code's branch, for a split on categories; else NULL
    int32_t blank
    Py_ssize_t last_left  # the last code that the first cut does not send right
    Py_ssize_t straddling # the bin that this cut falls inside, or -1
    const double* cuts
    Py_ssize_t n_cuts
    double* values        # as in a Column; with neither, a code is its own value
    double* lows

@cython.final
cdef class Tests:
    cdef const int32_t[::1] column, n_branches, blank, unseen, route_codes, route_branches
    cdef const int64_t[::1] cut_start, route_start
    cdef const double[::1] cuts
    cdef int32_t* lookup
    cdef Py_ssize_t capacity

    cdef int make(self, Py_ssize_t node, Column* column, Py_ssize_t size, Test* test) except -1 nogil

cdef inline Py_ssize_t code_in(void* codes, Py_ssize_t size, Py_ssize_t row) noexcept nogil:
    if size == 1:
        return (<uint8_t*>codes)[row]
    return (<uint16_t*>codes)[row] if size == 2 else (<uint32_t*>codes)[row]

cdef inline int32_t branch_of(Test* test, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t code = code_in(test.codes, test.size, row)
    cdef int32_t branch = 0
    cdef double value
    if test.lookup:
        return test.lookup[code]
    if code != test.straddling and (test.n_cuts < 2 or code == 0):
        return (code > test.last_left) + (code == 0) * test.blank
    value = test.values[row] if test.values else test.lows[code] if test.lows else code
    while branch < test.n_cuts and value > test.cuts[branch]:
        branch += 1
    return branch
