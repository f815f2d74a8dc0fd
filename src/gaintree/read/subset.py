"""Some of a frame's rows, as a frame of their own."""

from gaintree.cells.conversion import cells_of_objects, take
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.support.arrays import Ints
from gaintree.tree.schema import Column, Kind


class Subset(Frame):
    """Some rows of a frame. Messages still name a row by its place in the whole frame."""

    def __init__(self, whole: Frame, rows: Ints) -> None:
        self.whole, self.rows = whole, rows
        self.names, self.named, self.notices = whole.names, whole.named, whole.notices
        self.n_rows, self.concurrent = len(rows), whole.concurrent
        self.never_target = whole.never_target

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        cells = take(self.whole.read(name, kind), self.rows)
        if kind is None and isinstance(cells, Categories) and _is_mixed(cells):
            # Without the rows that held text, the rest may be numbers.
            values = [*cells.values, None]
            return cells_of_objects([values[code] for code in cells.codes.tolist()])
        return cells

    def read_as(self, name: str, column: Column) -> Cells:
        return take(self.whole.read_as(name, column), self.rows)

    def find(self, name: str) -> str | None:
        return self.whole.find(name)

    def place(self, row: int) -> str:
        return self.whole.place(int(self.rows[row]))


def _is_mixed(cells: Categories) -> bool:
    types = set(map(type, cells.values))
    return str in types and len(types) > 1 and not cells.declared
