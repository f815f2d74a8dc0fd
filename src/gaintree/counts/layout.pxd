# How the counting kernels see the arrays that `coded.py` and `rows.py` own.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport realloc

cdef struct Column:
    void* codes           # one for each row; 0 is a blank
    double* values        # the cells themselves, where a code may stand for several; else NULL
    double* lows          # for each code, the least and greatest value that it stands for;
    double* highs         # NULL for categories
    Py_ssize_t n_codes
    Py_ssize_t wide       # whether a code takes four bytes, or one
    Py_ssize_t first_code # its place among the codes of a dense count table, or -1

cdef struct Rows:
    int32_t* index
    uint16_t* labels      # NULL for regression
    double* targets       # NULL for classification
    double* weights       # NULL if all are 1
    double* counts        # the real rows; NULL if they are the weights, or do not matter
    double* exposures     # NULL unless the targets are rates. The weights are then times these
    Py_ssize_t n

cdef inline Py_ssize_t code_at(void* codes, bint wide, Py_ssize_t row) noexcept nogil:
    return (<uint32_t*>codes)[row] if wide else (<uint8_t*>codes)[row]

cdef inline Rows rows_between(Rows* rows, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Rows part
    part.index = rows.index + start
    part.labels = rows.labels + start if rows.labels else NULL
    part.targets = rows.targets + start if rows.targets else NULL
    part.weights = rows.weights + start if rows.weights else NULL
    part.counts = rows.counts + start if rows.counts else NULL
    part.exposures = rows.exposures + start if rows.exposures else NULL
    part.n = stop - start
    return part

cdef inline int resize(void* block, size_t size) except -1 nogil:
    cdef void* moved = realloc((<void**>block)[0], size)
    if moved == NULL:
        with gil:
            raise MemoryError()
    (<void**>block)[0] = moved
    return 0

cdef inline int bit_length(uint64_t value) noexcept nogil:
    cdef int bits = 0
    while value >> bits:
        bits += 1
    return bits

# MSVC has this intrinsic on x64 and on ARM64 alike.
cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int gaintree_lowest_bit(unsigned __int64 word) {
        unsigned long place;
        _BitScanForward64(&place, word);
        return (int) place;
    }
    #else
    #define gaintree_lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit "gaintree_lowest_bit"(uint64_t word) noexcept nogil
