"""The hashes that NumPy works out."""

import numpy as np

from gaintree.support.arrays import Array

MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits evenly spread


def mix_bits(bits: Array) -> Array:
    """Mixes the bits of each uint64 in place, and returns the array. No two give one result."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= MIXER
    return bits


def hashes_of(values: Array) -> Array:
    """Evenly spread hashes of eight-byte values, which differ wherever the values do.

    They pick the values from which a large table's bins are made, as `mix_bits` picks the folds.
    A change to either changes trees.
    """
    bits = values.view(np.uint64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = bits ^ (bits >> np.uint64(31))
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
