"""Splits UTF-8 text into cells, with no Python string for a cell."""

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memmove

Index = cython.typedef(cython.Py_ssize_t)
Byte = cython.typedef(cython.uchar)

NEWLINE = cython.declare(cython.uchar, ord("\n"))
QUOTE = cython.declare(cython.uchar, ord('"'))
SPACE = cython.declare(cython.uchar, ord(" "))


def split(
    data: Byte[::1], separator: bytes, spaced: cython.bint, keeps_empty: cython.bint
) -> tuple:
    """Each cell's start and end, each row's first cell and line, and the bytes that they used.

    `data` ends in a line end, and loses its doubled quotes. An empty line is a row only with
    `keeps_empty`. The split stops at a row whose quote is still open, or closes in mid-cell on a
    later line.
    """
    size: Index = data.shape[0]
    text: cython.p_uchar = cython.address(data[0]) if size else cython.NULL
    mark: cython.p_const_uchar = separator
    length: Index = len(separator)
    lead: Byte = mark[0]
    at: Index
    most_rows: cython.int = 2
    most_cells: cython.int = 1
    for at in range(size):
        most_rows += text[at] == NEWLINE
        most_cells += text[at] == lead
    starts: cython.int[::1] = np.empty(most_cells + most_rows, np.intc)
    ends: cython.int[::1] = np.empty(most_cells + most_rows, np.intc)
    firsts: cython.int[::1] = np.empty(most_rows, np.intc)
    lines: cython.int[::1] = np.empty(most_rows, np.intc)
    n_cells: Index = 0
    n_rows: Index = 0
    line: Index = 0
    stop: Index = 0
    used: Index = 0
    start: Index
    out: Index
    end: Index
    with cython.nogil:
        # Every place where a cell may end is found first, as that needs no branch.
        for end in range(size):
            ends[stop] = cython.cast(cython.int, end)
            stop += (text[end] == lead) | (text[end] == NEWLINE)
        at = stop = firsts[0] = lines[0] = 0
        while at < size:
            while spaced and text[at] == SPACE:
                at += 1
            start, out = at, -1
            if text[at] == QUOTE:
                start = out = at = at + 1
                while at < size and (text[at] != QUOTE or text[at + 1] == QUOTE):
                    line += text[at] == NEWLINE
                    text[out] = text[at]
                    at += 1 + (text[at] == QUOTE)
                    out += 1
                if at == size:
                    break
                at += 1
            end = ends[stop]
            while end < at or (
                length > 1
                and text[end] == lead
                and memcmp(text + end, mark, min(length, size - end))
            ):
                stop += 1
                end = ends[stop]
            stop += 1
            if out >= 0 and end > at:
                if line > lines[n_rows]:
                    break
                memmove(text + out, text + at, end - at)
                out += end - at
            starts[n_cells] = cython.cast(cython.int, start)
            ends[n_cells] = cython.cast(cython.int, out if out >= 0 else end)
            n_cells += 1
            at = end + length
            if text[end] == NEWLINE:
                if end == used and not keeps_empty:
                    n_cells -= 1
                else:
                    n_rows += 1
                at = used = end + 1
                line += 1
                firsts[n_rows] = cython.cast(cython.int, n_cells)
                lines[n_rows] = cython.cast(cython.int, line)
    n_cells = firsts[n_rows]
    arrays = starts[:n_cells], ends[:n_cells], firsts[: n_rows + 1], lines[: n_rows + 1]
    return (*map(np.asarray, arrays), used)


def texts(
    data: cython.const[Byte][::1],
    starts: cython.const[cython.int][:],
    ends: cython.const[cython.int][:],
) -> list[str]:
    text: cython.p_const_char = cython.cast(cython.p_const_char, cython.address(data[0]))
    found: list[str] = []
    cell: Index
    for cell in range(starts.shape[0]):
        found.append(text[starts[cell] : ends[cell]].decode())
    return found
