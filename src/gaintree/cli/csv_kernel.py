"""Joins cells into the lines of a CSV, with no Python string for a cell."""

import cython
import numpy as np
from cython.cimports.libc.math import fabs, signbit
from cython.cimports.libc.string import memcpy

Index = cython.typedef(cython.Py_ssize_t)
Byte = cython.typedef(cython.uchar)

QUOTE = cython.declare(cython.uchar, ord('"'))
# Where a spreadsheet expects semicolons or tabs, what follows one would be a cell of its own.
NEEDS_QUOTES = cython.declare(cython.uchar[256], [byte in b',;\t"\n\r' for byte in range(256)])
# The first bytes of `'`, of the signs that start a formula, and of every kind of space.
SUSPECT = cython.declare(
    cython.uchar[256], [byte <= 32 or byte in b"'=+-@\xc2\xe1\xe2\xe3\xef" for byte in range(256)]
)


Column = cython.struct(
    data=cython.p_const_uchar, starts=cython.p_const_int, ends=cython.p_const_int, step=Index
)


def join_rows(
    columns: list,
    separator: Byte,
    needs_guard: object,
    phrases: object,
    firsts: cython.const[cython.longlong][::1],
    codes: cython.const[cython.int][::1],
) -> object:
    """Each column is the spans of at least one row, whose starts and ends have the same stride.

    If there are `firsts`, each line ends in a quoted cell of the phrases that `codes` name.
    """
    n_rows: Index = len(columns[0].starts)
    n_columns: Index = len(columns)
    memory: Byte[::1] = np.empty(n_columns * cython.sizeof(Column), np.uint8)
    own: cython.pointer[Column] = cython.cast(cython.pointer[Column], cython.address(memory[0]))
    data: cython.const[Byte][::1]
    starts: cython.const[cython.int][:]
    ends: cython.const[cython.int][:]
    at: Index
    room: Index = 4 * n_rows * (n_columns + 1)
    for at in range(n_columns):
        data, starts, ends = columns[at]
        own[at].data, own[at].step = cython.address(data[0]), starts.strides[0] // 4
        own[at].starts, own[at].ends = cython.address(starts[0]), cython.address(ends[0])
    row: Index
    column: Index
    for row in range(n_rows):
        for column in range(n_columns):
            at = row * own[column].step
            room += 2 * (own[column].ends[at] - own[column].starts[at])
    data, starts, ends = phrases
    if firsts.shape[0]:
        for at in range(firsts[0], firsts[n_rows]):
            room += ends[codes[at]] - starts[codes[at]]
    lines: Byte[::1] = np.empty(room, np.uint8)
    out: cython.p_uchar = cython.address(lines[0])
    length: Index
    cell: cython.p_const_uchar
    quoted: Byte
    guarded: Byte
    with cython.nogil:
        for row in range(n_rows):
            for column in range(n_columns):
                at = row * own[column].step
                cell = own[column].data + own[column].starts[at]
                length = own[column].ends[at] - own[column].starts[at]
                quoted = guarded = 0
                for at in range(length):
                    quoted |= NEEDS_QUOTES[cell[at]]
                    out[at] = cell[at]
                if length and SUSPECT[cell[0]] and not _is_negative(cell, length):
                    with cython.gil:
                        guarded = needs_guard(cell[:length].decode())
                    quoted |= cell[0] == ord(" ") and not guarded
                if quoted or guarded:
                    out[0], out[quoted] = QUOTE, ord("'")
                    out += quoted + guarded
                    for at in range(length):
                        out[0], out[1] = cell[at], QUOTE
                        out += 1 + (cell[at] == QUOTE)
                    out[0], length = QUOTE, quoted
                out[length] = separator
                out += length + 1
            if firsts.shape[0]:
                out[0] = QUOTE
                out += 1
                for at in range(firsts[row], firsts[row + 1]):
                    length = ends[codes[at]] - starts[codes[at]]
                    memcpy(out, cython.address(data[starts[codes[at]]]), length)
                    out += length
                out[0] = QUOTE
                out += 2
            (out - 1)[0] = ord("\n")
    return np.asarray(lines[: out - cython.address(lines[0])])


def spell_numbers(numbers: cython.const[cython.double][::1], whole: cython.bint) -> tuple | None:
    """Spans of the shortest decimals, or None if one needs an exponent or over 15 digits."""
    data: Byte[::1] = np.empty(24 * (numbers.shape[0] + 1), np.uint8)
    bounds: cython.int[::1] = np.zeros(numbers.shape[0] + 1, np.intc)
    figures = cython.declare(cython.uchar[48])
    scale: cython.double = 1 if whole else 10
    places: Index = not whole
    size: cython.double
    digits: cython.ulonglong = 0
    row: Index
    first: Index
    last: Index
    for row in range(numbers.shape[0]):
        size, first, last = fabs(numbers[row]), 24, 24
        while size == size:
            if size * scale >= 1e15 or 0 < size < 1e-4:
                return None
            digits = cython.cast(cython.longlong, size * scale + 0.5)
            if cython.cast(cython.longlong, digits) / scale == size:
                break
            scale, places = scale * 10, places + 1
        if size == size:
            while digits or first > 22 - places + whole:
                first -= 1
                if first == 23 - places and not whole:
                    figures[first] = ord(".")
                else:
                    figures[first], digits = ord("0") + digits % 10, digits // 10
            while last > 25 - places and figures[last - 1] == ord("0"):
                last -= 1
            figures[first - 1] = ord("-")
            first -= signbit(numbers[row]) != 0
        memcpy(cython.address(data[bounds[row]]), cython.address(figures[first]), 24)
        bounds[row + 1] = bounds[row] + cython.cast(cython.int, last - first)
    return np.asarray(data), np.asarray(bounds[: numbers.shape[0]]), np.asarray(bounds[1:])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_negative(cell: cython.p_const_uchar, length: Index) -> cython.bint:
    digits: Index = 0
    points: Index = 0
    at: Index
    for at in range(1, length):
        digits += cython.cast(Byte, cell[at] - ord("0")) < 10
        points += cell[at] == ord(".")
    return cell[0] == ord("-") and digits > 0 and points < 2 and digits + points == length - 1
