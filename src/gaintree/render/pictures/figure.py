"""A drawing made of boxes and lines of text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gaintree.render.view.fonts import Font, measured
from gaintree.render.view.palette import INK, PAPER


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    radius: float


class Text(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    bold: bool
    fill: str
    anchor: str
    length: float  # what a font of other widths is squeezed to; 0 where it is not known


@dataclass
class Figure:
    """A drawing that grows downwards: `height` is where the next line goes."""

    width: float
    height: float = 0.0
    fill: str = PAPER
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    def box(
        self, x: float, down: float, width: float, height: float, fill: str, radius: float = 0
    ) -> None:
        corner = round(x, 1), round(self.height + down, 1)
        self.boxes.append(Box(*corner, round(width, 1), height, fill, radius))

    def text(self, x: float, text: str, font: Font, fill: str = INK, anchor: str = "start") -> None:
        length = round(font.width(text), 1) if measured(text) else 0
        baseline = round(self.height + font.size * 0.85 + 1.5, 1)
        self.texts.append(
            Text(round(x, 1), baseline, text, font.size, font.bold, fill, anchor, length)
        )

    def lines(
        self, x: float, lines: list[str], font: Font, fill: str = INK, anchor: str = "start"
    ) -> None:
        for line in lines:
            self.text(x, line, font, fill, anchor)
            self.height += font.line_height
