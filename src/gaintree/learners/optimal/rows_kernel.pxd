from libc.stdint cimport int64_t, uint64_t

from gaintree.learners.optimal.records cimport Rules, Run, Subproblem
from gaintree.learners.optimal.scan_kernel cimport StumpFinder


cdef class Rowsets:
    cdef readonly object problem
    cdef Rules rules
    cdef const int[:, ::1] codes
    cdef const unsigned char[::1] ordered
    cdef const int[::1] labels
    cdef const int64_t[::1] weights, sizes
    cdef bint sized_by_weight
    cdef int n_classes
    cdef int n_strata
    cdef readonly int words
    cdef Run* runs
    cdef int n_runs
    cdef const uint64_t[::1] outvoted
    cdef int n_tests
    cdef int[::1] test_start
    cdef int[::1] test_column
    cdef int[::1] test_code
    cdef uint64_t[:, ::1] rows_by_test
    cdef uint64_t[:, ::1] tests_by_row

    cdef bint list_tests(self, StumpFinder scanner, const int[::1] rows) noexcept nogil
    cdef void fill_bitsets(self) noexcept nogil
    cdef int64_t weigh(self, const uint64_t* rows, const uint64_t* mask, bint inside) noexcept nogil
    cdef int members(self, const uint64_t* rows, int* listed) noexcept nogil
    cdef void divide(
        self, const uint64_t* rows, int column, int code, uint64_t* left, uint64_t* right
    ) noexcept nogil
    cdef void describe(
        self, Subproblem* problem, int depth, int leaves, int64_t* totals
    ) noexcept nogil
