"""Codes a column of few distinct texts straight from Arrow's buffers, one byte a row."""

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy

Index = cython.typedef(cython.Py_ssize_t)
Word = cython.typedef(cython.ulonglong)
Offset = cython.fused_type(cython.int, cython.longlong)

MOST_TEXTS = cython.declare(cython.Py_ssize_t, 127)
SLOT_BITS = cython.declare(cython.int, 12)  # so many slots that texts seldom share one
MIXER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
# For each length, a word in which that many leading bytes are set, whatever the byte order.
MASKS = cython.declare(
    cython.ulonglong[::1], (np.tri(9, 8, -1, np.uint8) * np.uint8(255)).view(np.ulonglong).ravel()
)


def code_texts(
    offsets: cython.const[Offset][::1],
    data: cython.const[cython.uchar][::1],
    filled: cython.const[cython.uchar][::1],
    first_bit: Index,
    codes: cython.schar[::1],
) -> list[str] | None:
    """Writes each row's code and returns the sorted texts, or None if there are too many.

    `filled` has a bit for each row from `first_bit` on, or is empty if there are no blanks.
    """
    slots = cython.declare(cython.schar[4096])
    heads = cython.declare(cython.ulonglong[127])
    starts = cython.declare(cython.Py_ssize_t[127])
    lengths = cython.declare(cython.Py_ssize_t[127])
    masks: cython.pointer(cython.ulonglong) = cython.address(MASKS[0])
    n_texts: Index = 0
    row: Index
    start: Index
    length: Index
    slot: Index
    code: Index
    head: Word
    tail: Word
    with cython.nogil:
        for slot in range(1 << SLOT_BITS):
            slots[slot] = -1
        for row in range(codes.shape[0]):
            if (
                filled.shape[0]
                and not filled[(first_bit + row) >> 3] >> ((first_bit + row) & 7) & 1
            ):
                codes[row] = -1
                continue
            start, length = offsets[row], offsets[row + 1] - offsets[row]
            head = tail = 0
            if start + 8 <= data.shape[0]:
                memcpy(cython.address(head), cython.address(data[start]), 8)
                head &= masks[min(length, 8)]
            elif length:
                memcpy(cython.address(head), cython.address(data[start]), length)
            if length > 8:
                memcpy(cython.address(tail), cython.address(data[start + length - 8]), 8)
            slot = ((head + (tail * MIXER >> 7) + length) * MIXER) >> (64 - SLOT_BITS)
            code = slots[slot]
            while code >= 0 and not (
                heads[code] == head
                and lengths[code] == length
                and (
                    length <= 8
                    or not memcmp(
                        cython.address(data[start]), cython.address(data[starts[code]]), length
                    )
                )
            ):
                slot = (slot + 1) & ((1 << SLOT_BITS) - 1)
                code = slots[slot]
            if code < 0:
                code = n_texts
                n_texts += 1
                if code == MOST_TEXTS:
                    break
                heads[code], starts[code], lengths[code] = head, start, length
                slots[slot] = cython.cast(cython.schar, code)
            codes[row] = cython.cast(cython.schar, code)
    if n_texts > MOST_TEXTS:
        return None
    texts = [
        cython.cast(cython.p_char, cython.address(data[starts[code]]))[: lengths[code]].decode()
        if lengths[code]
        else ""
        for code in range(n_texts)
    ]
    in_order = sorted(texts)
    slots[0] = -1  # from here on, the place in order of each code, from -1
    for code in range(n_texts):
        slots[code + 1] = in_order.index(texts[code])
    with cython.nogil:
        for row in range(codes.shape[0]):
            codes[row] = slots[codes[row] + 1]
    return in_order
