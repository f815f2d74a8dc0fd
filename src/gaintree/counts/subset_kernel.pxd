cimport cython

from gaintree.counts.criteria cimport Sides
from gaintree.counts.scan_kernel cimport Found, Scanner
from gaintree.counts.sort_kernel cimport Sorter
from gaintree.counts.tally_kernel cimport Tally

@cython.final
cdef class SubsetFinder:
    cdef Scanner scanner
    cdef Sorter sorter
    cdef bint singles, blocked
    cdef Py_ssize_t most_exhaustive, capacity
    cdef double* keys
    cdef unsigned char* on_right

    cdef int best(self, Tally tally, Found* found) except -1 nogil
    cdef int in_order(self, Tally tally, Sides sides, Py_ssize_t label, Found* found) except -1 nogil
    cdef void singly(self, Tally tally, Sides sides, Found* found) noexcept nogil
    cdef void exhaustively(self, Tally tally, Sides sides, Found* found) noexcept nogil
