"""Joins cells into the lines of a CSV, with no Python string for a cell."""

import cython
import numpy as np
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


def join_rows(
    data: cython.const[Byte][::1],
    starts: cython.const[cython.int][:, :],
    ends: cython.const[cython.int][:, :],
    separator: Byte,
    needs_guard: object,
    phrases: cython.const[Byte][::1],
    bounds: cython.const[cython.longlong][::1],
    firsts: cython.const[cython.longlong][::1],
    codes: cython.const[cython.int][::1],
) -> object:
    """If there are `firsts`, each line ends in a quoted cell of the phrases that `codes` name."""
    room: Index = 2 * int(np.sum(np.subtract(ends, starts), dtype=np.int64)) + 7 * starts.size + 1
    at: Index
    if firsts.shape[0]:
        for at in range(firsts[0], firsts[starts.shape[0]]):
            room += bounds[codes[at] + 1] - bounds[codes[at]]
    lines: Byte[::1] = np.empty(room, np.uint8)
    out: cython.p_uchar = cython.address(lines[0])
    row: Index
    column: Index
    length: Index
    cell: cython.p_const_uchar
    quoted: Byte
    guarded: Byte
    with cython.nogil:
        for row in range(starts.shape[0]):
            for column in range(starts.shape[1]):
                cell = cython.address(data[0]) + starts[row, column]
                length = ends[row, column] - starts[row, column]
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
                    length = bounds[codes[at] + 1] - bounds[codes[at]]
                    memcpy(out, cython.address(phrases[0]) + bounds[codes[at]], length)
                    out += length
                out[0] = QUOTE
                out += 2
            (out - 1)[0] = ord("\n")
    return np.asarray(lines[: out - cython.address(lines[0])])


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
