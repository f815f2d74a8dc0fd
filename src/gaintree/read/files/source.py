"""What the formats whose cells are text have in common: CSV, ARFF, JSON and workbooks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from gaintree.cells.frame import Hints
from gaintree.cells.text_column import TextColumn
from gaintree.read.files.column_parser import ColumnParser
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.storage import InputFile
from gaintree.tree.column import Kind

BLOCK_SIZE = 2**22  # characters read at a time. The table is found in the first block


def block_size(width: int) -> int:
    """The number of characters to read at a time.

    A wide table gets more, since each column of a block has a fixed cost.
    """
    return BLOCK_SIZE * min(1 + width // 500, 8)


class TextSource(ABC):
    """The cells of a file as text, before its columns are typed."""

    names: list[str]
    estimated_rows: int
    unit = "line"  # what a message calls a row's place
    separator: str | None = None  # None if the format has cells of its own
    hints = Hints()
    quotes_words = False  # whether it starts with a quote, as R writes a table

    def __init__(self, file: InputFile, decimal: str | None = None) -> None:
        """Starts from the user's options. `decimal` is the format's own mark, if it has one."""
        self.file = file
        self.kinds: dict[str, Kind] = {}  # those that the file declares
        self.decimal = file.options.decimal or decimal
        self.day_first = file.options.day_first

    @abstractmethod
    def grids(self) -> Iterator[CellGrid]:
        """One pass over the data rows, a block at a time. There is at least one block."""

    def column(self, grid: CellGrid, index: int, parser: ColumnParser) -> TextColumn:
        """One column of a block, with its plain numbers parsed."""
        return parser.parse(grid.column(index))

    def stored_type(self, index: int) -> str | None:
        """A column's type in SQL, if the format has one that the text of its cells would hide."""
        return None
