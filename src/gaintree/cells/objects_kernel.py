"""Codes an array of Python strings. Equal cells are mostly one object, which its address finds."""

import cython
from cython.cimports.cpython.buffer import PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.cpython.ref import PyObject

from gaintree.cells import frame

BLANK = cython.declare(cython.int, frame.BLANK)
SLOT_BITS = cython.declare(cython.int, 10)
MIXER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


def code_strings(cells: object, codes: cython.int[::1], blanks: tuple) -> list | None:
    """Writes each row's code and returns the texts, or None at a cell of any other type.

    `cells` is a NumPy array of objects. NaN is a blank, and so is any cell of a type in `blanks`.
    """
    buffer = cython.declare(Py_buffer)  # noqa: F821
    addresses = cython.declare(cython.size_t[1024])
    codes_there = cython.declare(cython.int[1024])
    code_of: dict = {}
    address: cython.pointer(PyObject)
    row: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    code: cython.int
    for slot in range(1 << SLOT_BITS):
        addresses[slot] = 0
    PyObject_GetBuffer(cells, cython.address(buffer), PyBUF_STRIDES)
    try:
        for row in range(codes.shape[0]):
            address = cython.cast(
                cython.pointer(cython.pointer(PyObject)),
                cython.cast(cython.p_char, buffer.buf) + row * buffer.strides[0],
            )[0]
            slot = cython.cast(cython.size_t, address) * MIXER >> (64 - SLOT_BITS)
            if addresses[slot] != cython.cast(cython.size_t, address):
                cell = cython.cast(object, address)
                if type(cell) is str:
                    known = code_of.get(cell)
                    if known is None:
                        code_of[cell] = known = len(code_of)
                    code = known
                elif type(cell) in blanks or (type(cell) is float and cell != cell):
                    code = BLANK
                else:
                    return None
                addresses[slot], codes_there[slot] = cython.cast(cython.size_t, address), code
            codes[row] = codes_there[slot]
    finally:
        PyBuffer_Release(cython.address(buffer))
    return list(code_of)
