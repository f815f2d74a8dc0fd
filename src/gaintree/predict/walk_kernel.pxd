cimport cython

from gaintree.predict.rows_kernel cimport RowBlock, View

@cython.final
cdef class Walker:
    cdef const int[::1] slot  # the node's column among the Rows; negative at a leaf
    cdef const long long[::1] first_child, cut_start, route_start
    cdef const int[::1] n_branches, blank, unseen, route_codes, route_branches, lookups
    cdef const double[::1] cuts
    cdef const long long[::1] lookup_start  # where code 0 is; -1 if there is no lookup

    cdef int branch_of_code(self, Py_ssize_t node, int code) noexcept nogil
    cdef int branch_of(self, View* view, Py_ssize_t node, Py_ssize_t row) noexcept nogil
    cdef Py_ssize_t descend(self, View* views, Py_ssize_t node, Py_ssize_t row) noexcept nogil
    cdef void walk_block(
        self, View* views, Py_ssize_t base, Py_ssize_t size, Py_ssize_t* ends, int* scratch,
        Py_ssize_t room
    ) noexcept nogil
    cdef void partition(self, View* view, Py_ssize_t node, RowBlock block, int* bounds) noexcept nogil
    cdef void peel_ranges(self, View* view, Py_ssize_t node, RowBlock block, int* bounds) noexcept nogil
    cdef void sort_by_branch(self, View* view, Py_ssize_t node, RowBlock block, int* bounds) noexcept nogil
