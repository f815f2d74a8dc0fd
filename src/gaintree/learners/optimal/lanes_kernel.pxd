from gaintree.learners.optimal.records cimport TestBatch, Visit
from gaintree.learners.optimal.rows_kernel cimport Rowsets


cdef size_t lane_bytes(TestBatch* batch) noexcept nogil
cdef void fill(TestBatch* batch, Rowsets rowsets, const int* rows, const int* labels) noexcept nogil
cdef void sweep(TestBatch* batch, Visit* visits, bint ordered) noexcept nogil
