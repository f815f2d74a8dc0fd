"""The base of frames that show another frame with something changed."""

from typing import Self

from gaintree.cells.frame import BlankTexts, Cells, Frame
from gaintree.tree.column import Column, Kind


class FrameView(Frame):
    """A frame that passes everything on to another. A subclass overrides what it changes."""

    def __init__(self, whole: Frame) -> None:
        self.whole = whole
        self.names, self.named, self.notices = whole.names, whole.named, whole.notices
        self.n_rows, self.concurrent = whole.n_rows, whole.concurrent
        self.hints, self.blanks, self.derived = whole.hints, whole.blanks, whole.derived

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        return self.whole.read(name, kind)

    def read_as(self, name: str, column: Column) -> Cells:
        return self.whole.read_as(name, column)

    def with_blanks(self, blanks: BlankTexts) -> Self:
        view = super().with_blanks(blanks)
        view.whole = self.whole.with_blanks(blanks)
        return view

    def find(self, name: str) -> str | None:
        return self.whole.find(name)

    def place(self, row: int) -> str:
        return self.whole.place(row)
