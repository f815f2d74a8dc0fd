import numpy as np

from gaintree.support.arrays import Array, Ints

NUMBER_TYPES: tuple[np.dtype, ...]

class Rows:
    def __init__(self, columns: list[tuple[Array, Ints | None]]) -> None: ...
