from gaintree.support.arrays import Floats, Ints

class Knapsack:
    def __init__(
        self,
        as_leaf: Floats,
        of_leaves: Floats,
        added: Ints,
        first: Ints,
        later: Ints,
        starts: Ints,
        tables: Floats,
    ) -> None: ...
    def keep(self, extra: Ints, tolerance: float, kept: Ints) -> None: ...
