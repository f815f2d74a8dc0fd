cimport cython
from libc.stdint cimport int32_t, uint64_t

from gaintree.counts.layout cimport Column, Rows
from gaintree.counts.sort_kernel cimport Sorter

cdef struct Group:
    int32_t code
    int32_t first_entry
    double weight
    double rows           # the real ones

cdef struct Entry:
    Py_ssize_t label
    double amount

cdef struct Tally:
    Group* groups
    Entry* entries
    Py_ssize_t n_groups
    Py_ssize_t n_entries
    Py_ssize_t capacity

@cython.final
cdef class Counter:
    cdef Tally tally
    cdef Tally spare
    cdef Py_ssize_t n_classes
    cdef int class_bits
    cdef double centre
    cdef double* cells
    cdef uint64_t* marks
    cdef Py_ssize_t n_cells
    cdef int32_t* entry_of_class
    cdef double* window_values
    cdef int32_t* window_rows
    cdef Py_ssize_t window_capacity
    cdef double* zoomed_values
    cdef Sorter sorter

    cdef int read(self, void* table, bint whole, Py_ssize_t n_codes, Py_ssize_t width) except -1 nogil
    cdef int count(self, Column* column, Rows rows) except -1 nogil
    cdef void count_in_cells(self, Column* column, Rows rows, Py_ssize_t n_words) noexcept nogil
    cdef void count_in_marks(self, Column* column, Rows rows, Py_ssize_t n_words) noexcept nogil
    cdef int count_by_sorting(self, Column* column, Rows rows) except -1 nogil
    cdef Py_ssize_t zoom(self, Column* column, Rows rows, Py_ssize_t first, Py_ssize_t last) except -1 nogil
    cdef Py_ssize_t gather(self, Column* column, Rows rows, Py_ssize_t code, Py_ssize_t other) except -1 nogil
