"""A stable radix sort of 64-bit items: a key in the high half, and a position in the low half."""

import cython
from cython import Py_ssize_t, double
from cython.cimports.gaintree.counts.layout import bit_length, resize
from cython.cimports.libc.stdint import UINT32_MAX, int32_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

FEW = cython.declare(Py_ssize_t, 40)  # up to here, insertion is quicker than counting digits


class Sorter:
    def __dealloc__(self) -> None:
        free(self.items)
        free(self.spare)

    def reserve(self, n: Py_ssize_t) -> cython.int:
        if n > self.capacity:
            resize(cython.address(self.items), n * 8)
            resize(cython.address(self.spare), n * 8)
            self.capacity = n
        return 0

    def by_key(self, n: Py_ssize_t, largest: uint32_t) -> cython.void:
        """Sorts the first `n` items, whose keys have no more bits than `largest`."""
        bits: cython.int = bit_length(largest)
        if n <= min(FEW, 3 * bits):
            insertion_sort(self.items, n)
            return
        widest: cython.int = 11 if n > 1500 else 8 if n > 150 else 7
        passes: cython.int = (bits + widest - 1) // widest
        digit: cython.int
        for digit in range(passes):
            width: cython.int = (bits + passes - 1) // passes
            sort_digit(self.items, self.spare, n, 32 + digit * width, width)
            self.items, self.spare = self.spare, self.items

    def by_value(self, values: cython.p_double, n: Py_ssize_t) -> cython.int:
        """Leaves the positions of the values, least first, in the items' low halves."""
        i: Py_ssize_t
        self.reserve(n)
        for i in range(n):
            self.items[i] = ordered_bits(values[i]) << 32 | i
        self.by_key(n, UINT32_MAX)
        for i in range(n):
            position: uint32_t = cython.cast(uint32_t, self.items[i])
            self.items[i] = ordered_bits(values[position]) >> 32 << 32 | position
        self.by_key(n, UINT32_MAX)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def ordered_bits(value: double) -> uint64_t:
    """An integer that sorts as the float does."""
    bits: uint64_t = 0
    sign: uint64_t = cython.cast(uint64_t, 1) << 63
    memcpy(cython.address(bits), cython.address(value), 8)
    return ~bits if value < 0 else bits | sign


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def insertion_sort(items: cython.pointer[uint64_t], n: Py_ssize_t) -> cython.void:
    i: Py_ssize_t
    for i in range(1, n):
        item: uint64_t = items[i]
        place: Py_ssize_t = i
        while place > 0 and items[place - 1] >> 32 > item >> 32:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_digit(
    items: cython.pointer[uint64_t],
    out: cython.pointer[uint64_t],
    n: Py_ssize_t,
    shift: cython.int,
    width: cython.int,
) -> cython.void:
    places = cython.declare(int32_t[2048])
    mask: Py_ssize_t = (1 << width) - 1
    i: Py_ssize_t
    memset(places, 0, (mask + 1) * 4)
    for i in range(n):
        places[items[i] >> shift & mask] += 1
    total: int32_t = 0
    for i in range(mask + 1):
        places[i], total = total, total + places[i]
    for i in range(n):
        digit: Py_ssize_t = items[i] >> shift & mask
        out[places[digit]] = items[i]
        places[digit] += 1
