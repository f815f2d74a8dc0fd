cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

cdef enum:
    NARROW_BITS = 8     # as for a threshold. Further bits, of a set of categories, are paid in full

cdef struct Entry:      # a row, as it is added to a count table
    double weight, real, amount
    int32_t row, slot   # `amount` goes to that slot of the cell

cdef struct Cut:
    Py_ssize_t column
    double score        # its purity, less its charge
    double bits
    bint swapped        # whether the two subtrees are to change places

cdef inline Py_ssize_t is_right(const uint64_t* side, Py_ssize_t code) noexcept nogil:
    return side[code >> 6] >> (code & 63) & 1

cdef inline double clipped_purity(double weight, double total, double low, double high) noexcept nogil:
    # The fall in squared error from answering the mean, kept within bounds, in place of 0.
    cdef double answer = min(max(total / weight, low), high)
    return answer * (2 * total - answer * weight)

@cython.final
cdef class CutFinder:
    cdef const uint16_t[:, ::1] codes
    cdef const Py_ssize_t[::1] n_codes, directions
    cdef const uint8_t[::1] ordered
    cdef const double[::1] column_bits
    cdef double min_rows
    cdef bint monotone
    cdef uint64_t random
    cdef bint at_random

    cdef Entry* entries
    cdef Py_ssize_t n_entries, width
    cdef bint routing
    cdef double low, high, tolerance, squares, a_bit, a_bit_of_rest, a_wide_bit

    cdef object memory
    cdef double[::1] cells, totals, left, keys
    cdef int32_t[::1] order
    cdef uint64_t[::1] touched
    cdef Py_ssize_t n_present, best_place
    cdef double best_purity
    cdef bint best_swapped

    cdef void begin(self) noexcept nogil
    cdef Py_ssize_t below(self, Py_ssize_t n) noexcept nogil
    cdef bint improve(self, Py_ssize_t column, Cut* cut, uint64_t* side) noexcept nogil
    cdef void count(self, Py_ssize_t column) noexcept nogil
    cdef void sort_by(self, Py_ssize_t slot) noexcept nogil
    cdef void scan(self, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t direction) noexcept nogil
    cdef void offer(self, Py_ssize_t column, double bits, Cut* cut, uint64_t* side) noexcept nogil
