from gaintree.support.arrays import Floats, Ints

def rows_at_ranks(
    parents: Ints, nodes: Ints, weights: Floats, rows: Floats, starts: Ints, ranks: Floats
) -> tuple[Ints, Floats]: ...
