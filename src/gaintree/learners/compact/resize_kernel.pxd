cimport cython
from libc.stdint cimport uint64_t

from gaintree.learners.compact.arena_kernel cimport Arena

@cython.final
cdef class Resizer:
    cdef Arena arena
    cdef uint64_t[::1] known_keys
    cdef Py_ssize_t[::1] known_columns, open

    cdef Py_ssize_t bare(self, Py_ssize_t node) noexcept nogil
    cdef double cut_of(self, Py_ssize_t node, Py_ssize_t column) noexcept nogil
    cdef void propose(self, Py_ssize_t node) noexcept nogil
    cdef void keep(self, Py_ssize_t root, Py_ssize_t splits, Py_ssize_t* on_left) noexcept nogil
