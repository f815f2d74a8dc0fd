cimport cython
from libc.stdint cimport int32_t

from gaintree.counts.layout cimport Column, Rows
from gaintree.counts.tally_kernel cimport Counter, Tally

@cython.final
cdef class Zoomer:
    cdef Counter counter
    cdef Tally spare
    cdef double* window_values
    cdef int32_t* window_rows
    cdef Py_ssize_t window_capacity
    cdef double* values

    cdef Py_ssize_t zoom(self, Column* column, Rows rows, Py_ssize_t first, Py_ssize_t last) except -1 nogil
    cdef Py_ssize_t gather(self, Column* column, Rows rows, Py_ssize_t code, Py_ssize_t other) except -1 nogil
