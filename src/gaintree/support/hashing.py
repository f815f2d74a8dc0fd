"""The mixing step of every hash that NumPy works out."""

import numpy as np

from gaintree.support.arrays import Array

MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits evenly spread


def mix_bits(bits: Array) -> Array:
    """Mixes the bits of each uint64 in place, and returns the array. No two give one result."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= MIXER
    return bits
