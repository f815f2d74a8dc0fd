cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

cdef enum:  # the places in a row's record, in a node's totals and in a cell of a count table
    WEIGHT, REAL, SQUARES, AMOUNT

cdef struct Node:  # as NODE in nodes.py, which says what the fields are
    Py_ssize_t left, start, stop, depth, parent_column, dated, fixed
    Py_ssize_t column, threshold, blank_right
    double bits, score, gain, charge, toll
    double loss, row_weight, dispersion, low, high

cdef inline bint is_right(const Node* node, const uint8_t* side, uint16_t code) noexcept nogil:
    if node.threshold < 0:
        return side[code >> 3] >> (code & 7) & 1
    # Taking 1 from a blank's code wraps it round to the greatest.
    return <uint16_t>(code - node.blank_right) > node.threshold - node.blank_right

cdef inline double fit(bint poisson, double weight, double amount, double answer) noexcept nogil:
    # What an answer takes off the `SQUARES` of some rows. The rest is their loss.
    if poisson:
        return 2 * (amount * log(max(answer, 1e-300)) - answer * weight)
    return answer * (2 * amount - answer * weight)

cdef inline double bounded_mean(const Node* node, double weight, double amount) noexcept nogil:
    return min(max(amount / weight, node.low), node.high)

@cython.final
cdef class CutFinder:
    cdef const uint16_t[:, ::1] codes
    cdef const double[:, ::1] records
    cdef const int32_t[::1] slots
    cdef const Py_ssize_t[::1] n_codes, n_named, shifts, directions
    cdef const uint8_t[::1] ordered, dates
    cdef const double[::1] column_bits, factorial_bits
    cdef Py_ssize_t n_slots, n_cells
    cdef bint poisson, monotone
    cdef double least_rows, least_named, strictness, node_bits, window_toll
    cdef double class_bits, narrow_bits
    cdef uint64_t random

    # The node that is being searched.
    cdef Node* node
    cdef const int32_t* rows
    cdef uint8_t* side
    cdef Py_ssize_t stride, n_present
    cdef double freedom, most_bits
    cdef double[:, ::1] tables
    cdef double[::1] totals, left, keys
    cdef int32_t[::1] order, places, whole_places

    cdef void begin(self, Node* node, const double* totals, const int32_t* rows, uint8_t* side) noexcept nogil
    cdef void search(self, const Py_ssize_t* columns, Py_ssize_t n_columns, const double* whole) noexcept nogil
    cdef Py_ssize_t table_size(self, Py_ssize_t column) noexcept nogil
    cdef void count_whole(self, const Node* node, const int32_t* rows, const Py_ssize_t* columns, Py_ssize_t n_columns, double* whole) noexcept nogil
    cdef void subtract(self, double* whole, const double* part, Py_ssize_t size) noexcept nogil
    cdef void load(self, const double* own, Py_ssize_t size, double* table) noexcept nogil
    cdef bint search_at_random(self, Py_ssize_t column) noexcept nogil
    cdef void count_two_sides(self, Py_ssize_t column, double* table, Py_ssize_t threshold) noexcept nogil
    cdef Py_ssize_t below(self, Py_ssize_t n) noexcept nogil
    cdef double freedom_of(self, double loss, double weight) noexcept nogil
    cdef double appraise(self, Node* cut, double weight, double share, double left, double right) noexcept nogil
    cdef void list_present(self, double* table, Py_ssize_t n_cells) noexcept nogil
    cdef void clear(self, double* table) noexcept nogil
    cdef void search_counted(self, Py_ssize_t column, double* table) noexcept nogil
    cdef void search_window(self, Py_ssize_t column, double* table, Py_ssize_t base, Py_ssize_t shift, Py_ssize_t n_cells) noexcept nogil
    cdef void search_order(self, Py_ssize_t column, double* table, Py_ssize_t base, Py_ssize_t shift) noexcept nogil
    cdef Py_ssize_t too_few(self, Py_ssize_t column, double* table, Py_ssize_t place, Py_ssize_t step) noexcept nogil
    cdef void search_sets(self, Py_ssize_t column, double* table) noexcept nogil
    cdef void cut_sorted(self, Py_ssize_t column, double* table, Py_ssize_t host) noexcept nogil
    cdef double bits_of_set(self, Py_ssize_t n_left) noexcept nogil
    cdef Py_ssize_t pool_rare(self, Py_ssize_t column, double* table) noexcept nogil
    cdef void sort_by(self, double* table, Py_ssize_t place, bint by_mean) noexcept nogil
    cdef double bar_for(self, double bits) noexcept nogil
    cdef double fit_of_cells(self, const double* table) noexcept nogil
    cdef Py_ssize_t scan(self, Py_ssize_t column, double* table, Py_ssize_t first, Py_ssize_t stop, double bits) noexcept nogil
