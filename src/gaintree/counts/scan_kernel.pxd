cimport cython
from libc.math cimport INFINITY

from gaintree.counts.criteria cimport Sides
from gaintree.counts.tally_kernel cimport Tally

cdef struct Found:
    double gain           # times the node's weight; -inf if there is no split
    double split_info
    double bits           # log2 of the number of splits that it was picked from
    Py_ssize_t n_branches
    Py_ssize_t cut        # the last group on the left of a threshold; -1 if there is none
    Py_ssize_t blank      # the branch of the blanks; -1 if they have none

@cython.final
cdef class Scanner:
    cdef Sides sides
    cdef bint own_branch, shared, learned_side, sided  # what becomes of blanks
    cdef double min_leaf, side_share, side_cap
    cdef double tolerance, scale
    cdef bint constrained
    cdef int direction
    cdef double lowest, highest
    cdef Py_ssize_t n_present
    cdef Py_ssize_t[::1] present
    cdef unsigned char[::1] is_present
    cdef double[::1] class_memory

    cdef Sides total(self, Tally* tally, Py_ssize_t first) noexcept nogil
    cdef void rewind(self, Sides* sides) noexcept nogil
    cdef bint allows(self, Sides* sides, int direction) noexcept nogil
    cdef Found threshold(self, Tally tally, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef Found each_value(self, Tally tally) noexcept nogil

cdef inline Found nothing() noexcept nogil:
    return Found(gain=-INFINITY, split_info=0, bits=0, n_branches=0, cut=-1, blank=-1)
