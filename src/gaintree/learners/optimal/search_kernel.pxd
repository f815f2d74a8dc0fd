from libc.stdint cimport int64_t, uint64_t

from gaintree.learners.optimal.cache_kernel cimport Cache
from gaintree.learners.optimal.pairs_kernel cimport PairSolver
from gaintree.learners.optimal.records cimport Frame, Rules, Subproblem
from gaintree.learners.optimal.rows_kernel cimport Rowsets
from gaintree.learners.optimal.scan_kernel cimport StumpFinder
from gaintree.learners.optimal.sweep_kernel cimport SweepSolver

# How a frame is searched.
cdef enum:
    BRANCH
    STUMP
    PAIRS
    SWEEP


cdef class BranchAndBound:
    cdef Rowsets rowsets
    cdef Rules* rules
    cdef Cache cache
    cdef StumpFinder scanner
    cdef PairSolver pairs
    cdef SweepSolver sweeps
    cdef Subproblem root
    cdef uint64_t[::1] root_rows
    cdef Frame* bottom
    cdef Frame* top
    cdef int[::1] rows
    cdef int64_t[::1] totals
    cdef int64_t work

    cdef void describe(self, Subproblem* problem, int depth, int leaves) noexcept nogil
    cdef int open(self, Subproblem* problem, int64_t limit, int start, int stop) except -1 nogil
    cdef int method_for(self, Subproblem* problem) noexcept nogil
    cdef int step(self, Frame* frame) except -1 nogil
    cdef int try_column(self, Frame* frame) except -1 nogil
    cdef void start_probe(self, Frame* frame) noexcept nogil
    cdef void bound_by_recent(self, Frame* frame, Subproblem* side) noexcept nogil
    cdef int open_side(self, Frame* frame) except -1 nogil
    cdef int end_probe(self, Frame* frame) except -1 nogil
    cdef int close(self, Frame* frame) except -1 nogil
