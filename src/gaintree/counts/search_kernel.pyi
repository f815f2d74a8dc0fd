from gaintree.counts.settings import Search
from gaintree.support.arrays import Array, Floats, Ints

class Searcher:
    def __init__(self, search: Search, n_classes: int, columns: Ints) -> None: ...
    def attach(
        self, rows: Ints, starts: Ints, dense: Array, slots: Ints, facts: Floats
    ) -> None: ...
    def score(
        self, first_node: int, stop_node: int, first_column: int, stop_column: int, out: Floats
    ) -> None: ...
    def spell_out(
        self,
        first_node: int,
        stop_node: int,
        chosen: Ints,
        scored: Floats | None,
        shapes: Ints,
        gaps: Floats,
        route_start: Ints,
        routes: Ints,
    ) -> None: ...
