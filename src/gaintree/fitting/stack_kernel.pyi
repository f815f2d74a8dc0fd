from gaintree.predict.rows_kernel import Rows
from gaintree.predict.walk_kernel import Walker
from gaintree.support.arrays import Flags, Floats

class RowStack:
    def __init__(self, walker: Walker, rows: Rows, by_value: Flags, weights: Floats) -> None: ...
