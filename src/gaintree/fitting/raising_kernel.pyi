from gaintree.fitting.stack_kernel import RowStack
from gaintree.support.arrays import Flags, Ints
from gaintree.tree.worksheet import PruningOutcome

class Raiser:
    def __init__(
        self,
        stack: RowStack,
        labels: Ints,
        stand_in: Ints,
        kept: Flags,
        moved: Flags,
        tolerance: float,
    ) -> None: ...
    def prune(
        self,
        forced: Flags,
        margin: float,
        steps: list[tuple[int, float, float, PruningOutcome, float]] | None,
    ) -> None: ...
