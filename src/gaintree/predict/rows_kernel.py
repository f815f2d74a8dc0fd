# ruff: noqa: F821
"""New rows as kernels read them: each column where it lies, at its own type and stride.

`rows_kernel.pxd` declares the records. The `take` functions move the rows that pass a test to the
front of a block, and return how many did. They write each row to both sides and advance one, as a
jump that depends on the data would be mispredicted half the time.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy

Index = cython.typedef(cython.Py_ssize_t)
Number = cython.fused_type(cython.double, cython.float, cython.longlong, cython.int)
Code = cython.fused_type(cython.schar, cython.short, cython.int)

NUMBER_TYPES = (np.dtype("f8"), np.dtype("f4"), np.dtype("i8"), np.dtype("i4"))
CODE_TYPES = (np.dtype("i1"), np.dtype("i2"), np.dtype("i4"))


class Rows:
    """The columns that a tree uses. Each is numbers, or codes with their codes in the schema."""

    def __init__(self, columns: list) -> None:
        store: cython.uchar[::1] = np.zeros((len(columns) + 1) * cython.sizeof(View), np.uint8)
        codes: cython.int[::1]
        self.views = cython.cast(cython.pointer(View), cython.address(store[0]))
        self.kept = (store, columns)
        for slot, (values, schema_codes) in enumerate(columns):
            view: cython.pointer(View) = cython.address(self.views[cython.cast(Index, slot)])
            address: cython.size_t = values.__array_interface__["data"][0]
            view.data = cython.cast(cython.p_char, address)
            view.stride = values.strides[0]
            if schema_codes is None:
                view.layout = NUMBER_TYPES.index(values.dtype)
            else:
                codes = schema_codes
                view.layout = len(NUMBER_TYPES) + CODE_TYPES.index(values.dtype)
                view.codes = cython.address(codes[0]) + 1
                view.n_values = codes.shape[0] - 1


def take_at_most(view, block, cut, blanks):  # noqa: ANN001, ANN201
    first: cython.p_char = view.data + block.base * view.stride
    if view.layout == FLOAT64:
        return by_number(cython.cast(cython.p_double, first), view.stride, block, cut, blanks)
    if view.layout == FLOAT32:
        return by_number(cython.cast(cython.p_float, first), view.stride, block, cut, blanks)
    if view.layout == INT64:
        return by_number(cython.cast(cython.p_longlong, first), view.stride, block, cut, blanks)
    return by_number(cython.cast(cython.p_int, first), view.stride, block, cut, blanks)


def take_codes(view, block, taken):  # noqa: ANN001, ANN201
    first: cython.p_char = view.data + block.base * view.stride
    if view.layout == CODE8:
        return by_code(cython.cast(cython.p_schar, first), view.stride, block, taken)
    if view.layout == CODE16:
        return by_code(cython.cast(cython.p_short, first), view.stride, block, taken)
    return by_code(cython.cast(cython.p_int, first), view.stride, block, taken)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_number(
    first: cython.pointer(Number),
    stride: Index,
    block: RowBlock,
    cut: cython.double,
    blanks: cython.bint,
) -> Index:
    step: Index = stride // cython.cast(Index, cython.sizeof(first[0]))
    at: Index
    row: cython.int
    left: Index = 0
    if blanks:
        for at in range(block.count):
            row = block.rows[at]
            block.rows[left] = block.spare[at - left] = row
            left += not cython.cast(cython.double, first[row * step]) > cut
    else:
        for at in range(block.count):
            row = block.rows[at]
            block.rows[left] = block.spare[at - left] = row
            left += cython.cast(cython.double, first[row * step]) <= cut
    memcpy(block.rows + left, block.spare, (block.count - left) * cython.sizeof(cython.int))
    return left


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_code(
    first: cython.pointer(Code), stride: Index, block: RowBlock, taken: cython.p_uchar
) -> Index:
    step: Index = stride // cython.cast(Index, cython.sizeof(first[0]))
    at: Index
    row: cython.int
    left: Index = 0
    for at in range(block.count):
        row = block.rows[at]
        block.rows[left] = block.spare[at - left] = row
        left += taken[first[row * step]]
    memcpy(block.rows + left, block.spare, (block.count - left) * cython.sizeof(cython.int))
    return left
