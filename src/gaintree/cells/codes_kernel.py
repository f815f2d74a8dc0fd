"""Passes over category codes at their own width, which NumPy would first widen to eight bytes."""

import cython

Code = cython.fused_type(cython.schar, cython.short, cython.int, cython.longlong)
NewCode = cython.fused_type(cython.schar, cython.short, cython.int)

STRETCH = cython.declare(cython.Py_ssize_t, 4096)


def mark_present(codes: cython.const[Code][::1], seen: cython.uchar[::1]) -> None:
    """Sets `seen[code + 1]` for each code, and stops early once every category is seen."""
    row: cython.Py_ssize_t
    start: cython.Py_ssize_t = 0
    first_unseen: cython.Py_ssize_t = 1
    with cython.nogil:
        while start < codes.shape[0] and first_unseen < seen.shape[0]:
            for row in range(start, min(start + STRETCH, codes.shape[0])):
                seen[codes[row] + 1] = 1
            start += STRETCH
            while first_unseen < seen.shape[0] and seen[first_unseen]:
                first_unseen += 1


def recode(
    codes: cython.const[Code][::1], new: cython.const[NewCode][::1], out: NewCode[::1]
) -> None:
    """Writes `new[code + 1]` for each code."""
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(codes.shape[0]):
            out[row] = new[codes[row] + 1]


def count_rare(codes: cython.const[Code][::1], rows: cython.longlong[::1]) -> None:
    """Counts the blanks in `rows[0]`, and each code, at least up to 2, in `rows[code + 1]`."""
    row: cython.Py_ssize_t
    start: cython.Py_ssize_t = 0
    first_rare: cython.Py_ssize_t = 1
    blanks: cython.int
    with cython.nogil:
        while start < codes.shape[0] and first_rare < rows.shape[0]:
            for row in range(start, min(start + STRETCH, codes.shape[0])):
                rows[codes[row] + 1] += 1
            start += STRETCH
            while first_rare < rows.shape[0] and rows[first_rare] > 1:
                first_rare += 1
        while start < codes.shape[0]:
            blanks = 0  # narrow, so that many codes are compared at once
            for row in range(start, min(start + STRETCH, codes.shape[0])):
                blanks += codes[row] < 0
            rows[0] += blanks
            start += STRETCH
