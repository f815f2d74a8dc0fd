from libc.stdint cimport int64_t, uint64_t

from gaintree.counts.sort_kernel cimport Sorter
from gaintree.learners.optimal.records cimport Choice


cdef class StumpFinder:
    cdef const int[:, ::1] codes
    cdef const unsigned char[::1] ordered
    cdef const int[::1] labels
    cdef const int64_t[::1] weights, sizes
    cdef int64_t min_leaf
    cdef Sorter sorter
    cdef int64_t[::1] totals
    cdef int64_t[::1] passed
    cdef int64_t weight, size

    cdef void tally(self, const int* rows, int count) noexcept nogil
    cdef uint64_t* sort(self, int column, const int* rows, int count) noexcept nogil
    cdef Choice fewest_errors(self, int column, const int* rows, int count) noexcept nogil
    cdef bint allows(self, int64_t passing) noexcept nogil
    cdef void forget(self, const int* rows, uint64_t* keys, int start, int stop) noexcept nogil


# A sorted key holds a code, and the place of its row in the list that was sorted.
cdef inline int code_of(uint64_t key) noexcept nogil:
    return <int> (key >> 32)


cdef inline int place_of(uint64_t key) noexcept nogil:
    return <int> (key & 0x7FFFFFFFU)


cdef inline bint ends_value(uint64_t* keys, int index, int count) noexcept nogil:
    return index + 1 == count or code_of(keys[index]) != code_of(keys[index + 1])
