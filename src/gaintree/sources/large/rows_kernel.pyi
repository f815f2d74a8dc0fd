from gaintree.support.arrays import Ints
from gaintree.tree.split import Splits

def find_places(
    layout: Ints,
    starts: Ints,
    index: Ints,
    column: Ints,
    first: Ints,
    last: Ints,
    table_starts: Ints,
    places: Ints,
) -> None: ...

class ChunkRouter:
    starts: Ints
    index: Ints
    def __init__(self, codes: Ints, n_codes: Ints, n_rows: int) -> None: ...
    def descend(self, splits: Splits, wanted: Ints) -> None: ...
