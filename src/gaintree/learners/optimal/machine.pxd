# What the kernels need from the processor and the allocator.

from libc.stdint cimport int16_t, int32_t, int64_t, uint64_t
from libc.stdlib cimport realloc

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__has_attribute)
    #if __has_attribute(target_clones)
    #define GAINTREE_CLONES __attribute__((target_clones("avx2", "popcnt", "default")))
    #endif
    #endif
    #ifndef GAINTREE_CLONES
    #define GAINTREE_CLONES
    #endif

    #if !defined(_MSC_VER) || defined(__clang__)
    #define gaintree_popcount __builtin_popcountll
    #elif defined(_M_ARM64)
    #include <intrin.h>
    #define gaintree_popcount(word) ((int) _CountOneBits64(word))
    #else
    #include <intrin.h>
    #define gaintree_popcount(word) ((int) __popcnt64(word))
    #endif
    """
    # A private function that returns this `void` is compiled once for each kind of x86-64
    # processor, and the loader picks the fastest version that will run.
    ctypedef void dispatched "GAINTREE_CLONES void"
    int popcount "gaintree_popcount"(uint64_t word) noexcept nogil

# The narrower the weights, the more of them fit in a vector register.
ctypedef fused Lane:
    int16_t
    int32_t
    int64_t

cdef struct Buffer:
    char* data
    size_t capacity


cdef inline void* reserve(Buffer* buffer, size_t size) except NULL nogil:
    """The buffer's data, grown if it has fewer than `size` bytes."""
    cdef void* grown
    if size >= buffer.capacity:
        size = max(size + 8, 2 * buffer.capacity)
        grown = realloc(buffer.data, size)
        if grown == NULL:
            with gil:
                raise MemoryError
        buffer.data = <char*> grown
        buffer.capacity = size
    return buffer.data
