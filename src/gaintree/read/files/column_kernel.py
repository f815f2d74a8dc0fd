"""Fast paths through a column's cells: plain numbers to floats, and equal texts to one code.

A cell that is not written exactly as expected stays a text, for the grammar in `cells` to read.
"""

import cython
import numpy as np
from cython.cimports.libc.math import NAN, fma
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memcmp, memcpy

Index = cython.typedef(cython.Py_ssize_t)
Byte = cython.typedef(cython.uchar)

POWERS = cython.declare(cython.double[23], [float(10**power) for power in range(23)])  # all exact
EXACT = cython.declare(uint64_t, 2**53)
MIXER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)


def read_numbers(
    data: cython.const[Byte][::1],
    starts: cython.const[cython.int][:],
    ends: cython.const[cython.int][:],
    marks: bytes,
    before: bytes,
    after: bytes,
    numbers: cython.double[::1],
) -> int:
    """Writes each cell's value or NaN, and returns how many filled cells are left as text.

    `marks` are the decimal mark and the mark of thousands, or two bytes that no text has, for whole
    numbers alone. `before` and `after` are the currency or % signs around each number.
    """
    point: Byte = marks[0]
    gap: Byte = marks[1]
    prefix: cython.p_const_uchar = before
    suffix: cython.p_const_uchar = after
    n_before: Index = len(before)
    n_after: Index = len(after)
    scale: cython.int = -2 if b"%" in after else 0
    left: Index = 0
    row: Index
    at: cython.p_const_uchar
    end: cython.p_const_uchar
    negative: cython.bint
    value: cython.double
    with cython.nogil:
        for row in range(starts.shape[0]):
            at, end = cython.address(data[0]) + starts[row], cython.address(data[0]) + ends[row]
            negative, value = at[0] == ord("-"), NAN
            at, end = at + negative + n_before, end - n_after
            if at < end and not (
                (n_before and memcmp(at - n_before, prefix, n_before))
                or (n_after and memcmp(end, suffix, n_after))
            ):
                value = _magnitude(
                    at, end, point, gap, scale, point < 128 and not n_before + n_after
                )
            numbers[row] = value * (1 - 2 * negative)
            left += (value != value) & (ends[row] > starts[row])
    return left


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _magnitude(
    at: cython.p_const_uchar,
    end: cython.p_const_uchar,
    point: Byte,
    gap: Byte,
    scale: cython.int,
    may_have_exponent: cython.bint,
) -> cython.double:
    """The value of an unsigned numeral times `10**scale`, or NaN if the grammar must read it."""
    first: cython.p_const_uchar = at
    digits: uint64_t = 0
    power: uint64_t = 0
    is_small: cython.bint
    at = _digits(at, end, cython.address(digits))
    count: Index = at - first
    if count == 0 or (count > 1 and first[0] == ord("0")):
        return NAN
    if count <= 3 and digits:
        while at < end and at[0] == gap:
            first, at = at, _digits(at + 1, end, cython.address(digits))
            count, may_have_exponent = count + 3, False
            if at - first != 4:
                return NAN
    if at + 1 < end and at[0] == point:
        first = at = at + 1
        # Leading zeros, as in 0.001, do not count towards the 19 digits that 64 bits hold.
        is_small = count == 1 and not digits  # more digits may have wrapped around to 0
        while is_small and at < end and at[0] == ord("0"):
            at, count = at + 1, count - 1
        count -= is_small
        at = _digits(at, end, cython.address(digits))
        count, scale = count + (at - first), scale - cython.cast(cython.int, at - first)
    if may_have_exponent and 2 < end - at < 6 and at[0] | 32 == ord("e"):
        if at[1] != ord("-") and at[1] != ord("+"):
            return NAN
        first, at = at + 1, _digits(at + 2, end, cython.address(power))
        scale += cython.cast(cython.int, power) * (1 if first[0] == ord("+") else -1)
    if at != end or count > 19:
        return NAN
    value: cython.double = _scaled(digits, scale)
    return value if value < EXACT else NAN


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _digits(
    at: cython.p_const_uchar, end: cython.p_const_uchar, total: cython.pointer[uint64_t]
) -> cython.p_const_uchar:
    """Appends a run of digits to `total`, and returns where the run ends."""
    while at < end and cython.cast(Byte, at[0] - ord("0")) < 10:
        total[0] = total[0] * 10 + at[0] - ord("0")
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _scaled(digits: uint64_t, scale: cython.int) -> cython.double:
    """The float nearest to `digits * 10**scale`."""
    spelled = cython.declare(cython.char[48])
    rounded: cython.double = cython.cast(cython.double, digits)
    if -23 < scale <= 0:
        quotient: cython.double = rounded / POWERS[-scale]
        if digits < EXACT:
            return quotient
        # Adding back what the two roundings lost is exact, unless the result is nearly a tie.
        lost: cython.double = cython.cast(int64_t, digits - cython.cast(uint64_t, rounded))
        lost = (lost + fma(-quotient, POWERS[-scale], rounded)) / POWERS[-scale]
        if quotient + lost * 0.999999 == quotient + lost * 1.000001:
            return quotient + lost
    # With no decimal point, the locale makes no difference.
    snprintf(spelled, 48, b"%llue%d", cython.cast(cython.ulonglong, digits), scale)
    return strtod(spelled, cython.NULL)


def code_cells(
    data: cython.const[Byte][::1],
    starts: cython.const[cython.int][:],
    ends: cython.const[cython.int][:],
    codes: cython.int[::1],
) -> object:
    """Writes a code for each cell, or -1 if it is empty, and returns each code's first row."""
    bits: cython.int = max((2 * starts.shape[0]).bit_length(), 8)
    slots: cython.int[::1] = np.zeros(1 << bits, np.intc)  # a code plus one
    firsts: cython.int[::1] = np.empty(starts.shape[0] + 1, np.intc)
    keys: uint64_t[::1] = np.empty(starts.shape[0] + 1, np.uint64)
    text: cython.p_const_uchar = cython.address(data[0])
    n_codes: cython.int = 0
    row: cython.int
    code: cython.int
    at: Index
    length: Index
    slot: Index
    key: uint64_t
    word: uint64_t = 0
    with cython.nogil:
        for row in range(starts.shape[0]):
            length = ends[row] - starts[row]
            key = length
            if length < 8:  # its key is the cell itself
                for at in range(length):
                    key = key << 8 | text[starts[row] + at]
            else:
                for at in range(0, length, 8):
                    memcpy(cython.address(word), text + starts[row] + min(at, length - 8), 8)
                    key = (key ^ key >> 29 ^ word) * MIXER
                key |= EXACT << 10
            slot = (key ^ key >> 31) * MIXER >> (64 - bits)
            while (code := slots[slot] - 1) >= 0 and not (
                keys[code] == key
                and (
                    length < 8
                    or (
                        ends[firsts[code]] - starts[firsts[code]] == length
                        and not memcmp(text + starts[row], text + starts[firsts[code]], length)
                    )
                )
            ):
                slot = (slot + 1) & (slots.shape[0] - 1)
            if code < 0 and length:
                code, n_codes = n_codes, n_codes + 1
                slots[slot], keys[code], firsts[code] = n_codes, key, row
            codes[row] = code
    return np.asarray(firsts[:n_codes])
