from libc.stdint cimport int64_t

from gaintree.learners.optimal.machine cimport Buffer
from gaintree.learners.optimal.records cimport Agenda, TestBatch, Subproblem, Visit
from gaintree.learners.optimal.rows_kernel cimport Rowsets
from gaintree.learners.optimal.scan_kernel cimport StumpFinder


cdef class SweepSolver:
    cdef Rowsets rowsets
    cdef StumpFinder scanner
    cdef Subproblem* problem
    cdef const int* rows
    cdef Agenda* agenda
    cdef int start
    cdef int stop
    cdef int n_sorted
    cdef int n_swept
    cdef TestBatch batch
    cdef int[::1] labels
    cdef int64_t[::1] sizes
    cdef Buffer visits
    cdef Buffer lanes

    cdef int begin(
        self, Subproblem* problem, const int* rows, int start, int stop, Agenda* agenda
    ) except -1 nogil
    cdef int step(self) except -1 nogil
    cdef int sort_column(self, int column) except -1 nogil
    cdef int report_batch(self) except -1 nogil
    cdef int64_t side_cost(self, int lane, int64_t weight, int leaves) noexcept nogil
    cdef Visit* visits_of(self, size_t column) noexcept nogil
