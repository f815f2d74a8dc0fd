"""A file whose cells are text, and so have to be typed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from gaintree.read.files.grid import Grid
from gaintree.read.files.storage import Input
from gaintree.read.files.text_column import ColumnParser, TextColumn
from gaintree.tree.schema import Kind

BLOCK_SIZE = 2**22  # characters read at a time. The table is found in the first block


def block_size(width: int) -> int:
    """A wide table has longer blocks, since each of their columns has a cost of its own."""
    return BLOCK_SIZE * min(1 + width // 500, 8)


class TextSource(ABC):
    names: list[str]
    estimated_rows: int
    unit = "line"
    separator: str | None = None  # None if the format has cells of its own
    never_target: tuple[str, ...] = ()

    def __init__(self, file: Input, decimal: str | None = None) -> None:
        """`decimal` is the format's own mark, if it has one."""
        self.file, self.kinds = file, dict[str, Kind]()  # those that the format declares
        self.decimal, self.day_first = file.options.decimal or decimal, file.options.day_first

    @abstractmethod
    def grids(self) -> Iterator[Grid]:
        """At least one, and the same on every pass."""

    def column(self, grid: Grid, index: int, parser: ColumnParser) -> TextColumn:
        return parser.parse(grid.column(index))
