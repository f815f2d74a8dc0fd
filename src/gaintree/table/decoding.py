"""An encoded table as a frame again, so that a tree with other codes can read it."""

from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.reader import cells_of_kind
from gaintree.read.containers.base import MemoryFrame
from gaintree.table.table import Table
from gaintree.tree.column import Kind

NO_CATEGORY = "\0 unseen"


def frame_of(table: Table) -> Frame:
    """The columns of an encoded table, as a frame."""

    def cells_at(at: int) -> Cells:
        column, values = table.schema.columns[at], table.columns[at]
        if column.kind is Kind.CATEGORY:
            # In an editor's test rows, the code after the last stands for any unseen value.
            has_unseen = values.max(initial=0) == len(column.categories)
            return Categories(values, (*column.categories, *[NO_CATEGORY] * bool(has_unseen)))
        return cells_of_kind(column.kind, values)

    frame = MemoryFrame([column.name for column in table.schema.columns], len(table), cells_at)
    frame.derived = [column.name for column in table.schema.columns if column.derivation]
    return frame
