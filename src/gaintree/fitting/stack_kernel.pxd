cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gaintree.predict.rows_kernel cimport Rows, View
from gaintree.predict.walk_kernel cimport Walker

cdef struct Member:
    int32_t row
    int32_t key  # to sort by
    double weight

cdef struct Run:  # the rows of one branch
    Py_ssize_t node  # -1 for a value that the split has no branch for
    Py_ssize_t start
    Py_ssize_t stop

@cython.final
cdef class RowStack:
    cdef Walker walker
    cdef Rows rows
    cdef const uint8_t[::1] by_value
    cdef double[::1] known  # by branch
    cdef int64_t[::1] places
    cdef Member* members
    cdef Py_ssize_t n_members, members_room
    cdef Run* runs
    cdef Py_ssize_t n_runs, runs_room

    cdef Run pop(self, Py_ssize_t top) noexcept
    cdef double weight(self, Run run) noexcept
    cdef void divide(self, Run run, Py_ssize_t node) except *
    cdef void divide_by_value(self, Run run, Py_ssize_t node, View* view) except *
    cdef void add_run(self, Py_ssize_t node, Py_ssize_t start, Py_ssize_t size) noexcept
    cdef void make_room(self, Py_ssize_t n_members, Py_ssize_t n_runs) except *
