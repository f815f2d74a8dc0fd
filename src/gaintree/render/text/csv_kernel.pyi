from collections.abc import Callable

from gaintree.read.files.grid import Spans
from gaintree.support.arrays import Array, Ints

def join_rows(
    columns: list[Spans],
    separator: int,
    needs_guard: Callable[[str], bool],
    phrases: Spans,
    firsts: Ints,
    codes: Ints,
) -> Array: ...
