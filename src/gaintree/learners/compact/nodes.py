"""The records that the kernels of `compact` share with Python."""

from typing import NamedTuple

import numpy as np

# The places in a row's record. A node's totals have the first three, and then an amount a slot.
WEIGHT, REAL, SQUARES, AMOUNT, ROW_WEIGHT = range(5)

A_BIT = 2 * np.log(2)  # the squared error that one bit of evidence is, in variances of the noise

NODE = np.dtype(
    [
        ("left", np.intp),  # the first of two children; -1 in a leaf, whose cut is only a proposal
        ("start", np.intp),  # where its rows are in the sketch's index
        ("stop", np.intp),
        ("depth", np.intp),
        ("parent_column", np.intp),
        ("dated", np.intp),  # whether a date is cut above it
        ("fixed", np.intp),  # whether `split_first` made its split
        ("column", np.intp),  # -1 if it has no cut
        ("threshold", np.intp),  # the last code on the left; -1 for a set of categories
        ("blank_right", np.intp),
        ("bits", float),  # that it takes to say which of its column's cuts this is
        ("score", float),  # its gain, less its toll and part of its charge
        ("gain", float),  # the fall in loss
        ("charge", float),  # the gain that chance could give. The strictness multiplies it
        ("toll", float),  # a further charge, which is always paid in full
        ("loss", float),  # as a leaf
        ("row_weight", float),  # the weight that holds one row's evidence here
        ("dispersion", float),  # of events: their variance over their mean
        ("low", float),  # the bounds on its answer, which keep the tree monotone
        ("high", float),
    ]
)


class Cut(NamedTuple):
    """The fields of a node that say how it parts its rows."""

    column: int
    threshold: int
    blank_right: int
    side: bytes  # for a set of categories, a bit for each code: 1 if it goes right
    bits: float
