"""A file whose cells are text, and so have to be typed."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

from gaintree.read.files.blocks import Block

# Characters read at a time. The head is where the table is found. A stretch that DuckDB finds
# irregular goes to Python's parser in small blocks, since its rows take far more memory there.
HEAD_SIZE = 2**20
BLOCK_SIZE = 2**24
SMALL_BLOCK_SIZE = 2**21


class TextSource(ABC):
    names: list[str]
    notices: list[str]
    estimated_rows: int
    unit = "line"
    separator: str | None = None  # None if the format has cells of its own
    decimal: str | None = None  # the mark that the user gave, or that the format has
    native_numbers = False  # whether a block's numbers were never text

    @abstractmethod
    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        """At least one, and the same rows in each on every pass.

        The columns in `as_text`, which may grow on the way, have the text of any `numbers` too,
        unless those are native.
        """
