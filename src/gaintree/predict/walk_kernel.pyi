from gaintree.predict.rows_kernel import Rows
from gaintree.support.arrays import Floats, Ints
from gaintree.tree.split import Splits

class Walker:
    def __init__(
        self, splits: Splits, first_child: Ints, slot: Ints, lookup_start: Ints, lookups: Ints
    ) -> None: ...
    def walk(self, rows: Rows, start: int, ends: Ints) -> None: ...
    def spread(
        self, rows: Rows, which: Ints, nodes: Ints, shares: Floats, places: Ints, amounts: Floats
    ) -> tuple[int, int]: ...
