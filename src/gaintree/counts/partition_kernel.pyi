from gaintree.counts.coded import CodedColumns
from gaintree.counts.rows import NodeRows
from gaintree.support.arrays import Floats, Ints
from gaintree.tree.split import Splits

class Partitioner:
    def __init__(
        self, columns: CodedColumns, rows: NodeRows, starts: Ints, splits: Splits, first_child: Ints
    ) -> None: ...
    def count(self, first: int, stop: int, stats: Floats, sizes: Ints) -> None: ...
    def regroup(
        self, first: int, stop: int, places: Ints, sizes: Ints, addresses: Ints
    ) -> None: ...
