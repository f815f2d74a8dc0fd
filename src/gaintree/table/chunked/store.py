"""What holds a large table's chunks, and runs work on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from gaintree.support.arrays import Array
from gaintree.support.workers import Workers

Result = TypeVar("Result")

# A column's position among the features, the name of a part such as the target, or READING.
Field: TypeAlias = int | str
Chunk: TypeAlias = dict[Field, Any]
Work: TypeAlias = Callable[[Iterator[Chunk], Workers], Result]

TALLY = "tally"


class Store(ABC):
    """The chunks of a large table, on disk or on Spark.

    Work may run in other processes and more than once, so it must pickle and change nothing.
    """

    local: bool  # whether the chunks are on this machine, so that rows may be read into memory

    @abstractmethod
    def fold(
        self, work: Work[Result], merge: Callable[[Result, Result], Result], fields: Sequence[Field]
    ) -> Result:
        """Runs `work` over the chunks in one pass, and merges its results.

        Each call of `work` gets some of the chunks, or none, with only these fields.
        """

    @abstractmethod
    def mapped(self, work: Work[Iterable[Chunk]], fields: Sequence[Field]) -> "Store":
        """A new store of the chunks that `work` makes, which have these fields."""

    @abstractmethod
    def count_distinct(
        self, values: Callable[[Chunk], Array | list[str]], field: Field, most: int
    ) -> int:
        """The number of distinct whole numbers or texts that `values` gives over all the chunks.

        `most` is an upper bound on that number.
        """

    @abstractmethod
    def release(self) -> None: ...
