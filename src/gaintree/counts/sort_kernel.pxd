cimport cython
from libc.stdint cimport uint32_t, uint64_t

@cython.final
cdef class Sorter:
    cdef uint64_t* items
    cdef uint64_t* spare
    cdef Py_ssize_t capacity

    cdef int reserve(self, Py_ssize_t n) except -1 nogil
    cdef void by_key(self, Py_ssize_t n, uint32_t largest) noexcept nogil
    cdef int by_value(self, double* values, Py_ssize_t n) except -1 nogil
