from gaintree.support.arrays import Array, Floats, Ints

def read_numbers(
    data: Array,
    starts: Ints,
    ends: Ints,
    marks: bytes,
    before: bytes,
    after: bytes,
    numbers: Floats,
) -> int: ...
def code_cells(data: Array, starts: Ints, ends: Ints, codes: Ints) -> Ints: ...
