cimport cython
from libc.stdint cimport int32_t, uint64_t

from gaintree.learners.compact.cuts_kernel cimport Cut, CutFinder

cdef struct Vertex:
    Py_ssize_t left, right   # -1 in a leaf, whose cut is then only a proposal
    Py_ssize_t start, stop   # its rows' places in `index`
    Py_ssize_t depth, n_leaves
    Py_ssize_t fixed
    uint64_t key             # a hash of its rows
    Cut cut
    double weight, real, squares, purity, low, high
    double cost              # of its split,
    double a_bit, a_wide_bit # and of each bit of that

@cython.final
cdef class Arena:
    cdef CutFinder finder
    cdef const double[::1] weights, reals, amounts, squares
    cdef const int32_t[::1] slots
    cdef const uint64_t[::1] row_keys
    cdef Py_ssize_t n_slots, n_columns, max_depth
    cdef public double price, a_bit, more_bits  # as in SplitCost
    cdef readonly double work    # the cells that have been read
    cdef readonly bint starved   # whether a fixed split has left too few rows on a side

    cdef object memory
    cdef Vertex* nodes
    cdef double[:, ::1] sums
    cdef uint64_t[:, ::1] sides
    cdef Py_ssize_t[::1] free, listed
    cdef Py_ssize_t[:, ::1] pending
    cdef Py_ssize_t n_free
    cdef int32_t[::1] index, spare, renumbered

    cdef Py_ssize_t new(self) noexcept nogil
    cdef void move(self, Py_ssize_t source, Py_ssize_t target) noexcept nogil
    cdef Py_ssize_t list_below(self, Py_ssize_t root) noexcept nogil
    cdef void release(self, Py_ssize_t root) noexcept nogil
    cdef Py_ssize_t partition(self, Py_ssize_t node, int32_t* rows, Py_ssize_t n) noexcept nogil
    cdef void drop(self, Py_ssize_t root, int32_t* rows, Py_ssize_t n, int32_t* ends) noexcept nogil
    cdef bint divide(self, Py_ssize_t node) noexcept nogil
    cdef void tally(self, Py_ssize_t node) noexcept nogil
    cdef void appraise(self, Py_ssize_t node) noexcept nogil
    cdef void appraise_children(self, Py_ssize_t node) noexcept nogil
    cdef double answer(self, Py_ssize_t node, Py_ssize_t slot) noexcept nogil
    cdef void recount(self, Py_ssize_t root) noexcept nogil
    cdef void settle(self, Py_ssize_t root) noexcept nogil
    cdef void present(self, Py_ssize_t node) noexcept nogil
    cdef bint try_column(self, Py_ssize_t node, Py_ssize_t column) noexcept nogil
    cdef bint split(self, Py_ssize_t node) noexcept nogil
