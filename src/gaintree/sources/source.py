"""What the growth loop asks of whoever holds the rows."""

from collections.abc import Sequence
from typing import Protocol

from gaintree.counts.search import Candidates, Nodes, Search
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.schema import Schema
from gaintree.tree.split import Splits


class Batch(Protocol):
    """Some open nodes of one depth. The loop calls each method in turn."""

    @property
    def nodes(self) -> Nodes: ...

    def score(self) -> Candidates: ...

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        """As `SplitFinder.splits`."""

    def divide(self, splits: Splits) -> Floats:
        """The stats of all the children, in order."""

    def descend(self, wanted: Flags) -> Sequence["Batch"]:
        """The wanted children, in order, in as many batches as suit the source."""


class Source(Protocol):
    @property
    def schema(self) -> Schema: ...

    @property
    def stats(self) -> Floats:
        """Those of the root, as one row."""

    def root(self, search: Search) -> Batch: ...
