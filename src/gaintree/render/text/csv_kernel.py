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
    """The lines of a CSV, as an array of bytes.

    Each column is the spans of at least one row, whose starts and ends have the same stride.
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


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_negative(cell: cython.p_const_uchar, length: Index) -> cython.bint:
    """Whether a cell is a plain negative number, which needs no guard."""
    digits: Index = 0
    points: Index = 0
    at: Index
    for at in range(1, length):
        digits += cython.cast(Byte, cell[at] - ord("0")) < 10
        points += cell[at] == ord(".")
    return cell[0] == ord("-") and digits > 0 and points < 2 and digits + points == length - 1
