"""The pieces of a worksheet, which text, the hand-out and the studio each lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gaintree.render.worksheet.formulas import Equation
from gaintree.tree.formatting import aligned

Line: TypeAlias = str | Equation


@dataclass(frozen=True)
class SheetPart:
    """A table, if it has one, and then some lines."""

    heading: str
    table: Sequence[Sequence[str]] = ()  # its first row names the columns
    lines: Sequence[Line] = ()
    best_row: int | None = None  # of the table, to be marked
    ends_in_words: bool = False  # whether the table's last column is words, and not figures

    def table_lines(self) -> Iterator[str]:
        """The table as aligned text."""
        if not self.ends_in_words:
            yield from aligned(self.table) if self.table else ()
            return
        lines = aligned([row[:-1] for row in self.table])
        for name, *_, words in self.table:
            if (line := next(lines)) == name:  # a long name has a line to itself
                yield line
                line = next(lines)
            yield f"{line}  {words}".rstrip()


@dataclass(frozen=True)
class SheetSection:
    """A node, a pruning, or one step of that pruning."""

    title: str
    lines: Sequence[Line] = ()
    parts: Sequence[SheetPart] = ()
    is_step: bool = False
