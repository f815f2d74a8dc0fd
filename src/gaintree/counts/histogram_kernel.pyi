from gaintree.support.arrays import Array, Floats, Ints

def add_rows(
    columns: Ints,
    all_rows: Ints,
    starts: Ints,
    nodes: Ints,
    slots: Ints,
    centres: Floats,
    dense: Array,
) -> None: ...
