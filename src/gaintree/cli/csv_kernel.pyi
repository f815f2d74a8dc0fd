from collections.abc import Callable

from gaintree.support.arrays import Array, Ints

def join_rows(
    data: Array,
    starts: Ints,
    ends: Ints,
    separator: int,
    needs_guard: Callable[[str], bool],
    phrases: bytes,
    bounds: Ints,
    firsts: Ints,
    codes: Ints,
) -> Array: ...
