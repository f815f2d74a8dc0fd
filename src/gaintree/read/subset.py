"""Some of a frame's rows, as a frame of their own."""

from gaintree.cells.conversion import retyped, take
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.read.view import FrameView
from gaintree.support.arrays import Ints
from gaintree.tree.column import Column, Kind


class Subset(FrameView):
    """Some rows of a frame. Messages still name a row by its place in the whole frame."""

    def __init__(self, whole: Frame, rows: Ints) -> None:
        super().__init__(whole)
        self.rows, self.n_rows = rows, len(rows)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        cells = take(self.whole.read(name, kind), self.rows)
        return retyped(cells) if kind is None and isinstance(cells, Categories) else cells

    def read_as(self, name: str, column: Column) -> Cells:
        return take(self.whole.read_as(name, column), self.rows)

    def place(self, row: int) -> str:
        return self.whole.place(int(self.rows[row]))
