"""Finds how the lines of a text file divide into cells."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from gaintree.cells.parsing import TextType, text_type
from gaintree.errors import GaintreeError
from gaintree.read.files import grid_kernel
from gaintree.read.files.grid import RaggedRows, Spans

SEPARATORS = "\t;|,，"  # a tie goes to the one least likely to be inside a cell
NO_SEPARATOR = "\x1f"  # for a file of one column
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 2**16
SAMPLE_CELLS = 30  # of each row
LONGEST_ALIGNED_LINE = 2_000

_GAP = re.compile(r"[ \t]{2,}")
_LEFT_OVER = re.compile(r"[\t;|,]|\S {2,}\S")
_LINE = re.compile(r".+")


@dataclass(frozen=True)
class LineSplitter:
    """One way to divide lines into cells."""

    separator: str
    spaced: bool = False  # spaces after a separator are no part of the cell
    gaps: bool = False  # cells are two or more spaces apart
    starts: tuple[int, ...] = ()  # cells start at these places in the line
    keeps_empty: bool = False  # an empty line is a row, as it is in a table of one column

    def split(self, text: str) -> tuple[RaggedRows, str, int]:
        """Splits some whole lines into rows of cells.

        Returns:
            The rows, whose lines count from 0; the rest of the text, from the row of any quote that
            is still open; and the number of lines before that rest.
        """
        if self.gaps or self.starts:
            lines = text.split("\n")
            filled = [number for number, line in enumerate(lines) if line.strip()]
            rows = RaggedRows.of([self._aligned(lines[number]) for number in filled], filled)
            return rows, "", len(lines) - 1
        if self.separator == " ":
            text = "\n".join(line.strip(" ") for line in text.split("\n"))
        data = np.frombuffer(bytearray(text or "\n", "utf-8"), np.uint8)
        starts, ends, firsts, row_lines, used = grid_kernel.split(
            data, self.separator.encode(), self.spaced, self.keeps_empty and bool(text)
        )
        rest = text.encode()[used:].decode() if used < len(data) else ""
        rows = RaggedRows(Spans(data, starts, ends), firsts, row_lines[:-1])
        return rows, rest, int(row_lines[-1])

    def _aligned(self, line: str) -> list[str]:
        if self.gaps:
            return _GAP.split(line.strip())
        if any(line[start - 1 : start].strip() for start in self.starts[1:]):
            return [line.strip()]  # out of line, and so refused as a row of the wrong length
        return [line[start:end].strip() for start, end in pairwise([*self.starts, len(line)])]


def is_rule(text: str) -> bool:
    """Whether this is a line such as `-----+-----`, drawn under a header, or a code fence."""
    drawn = not text.strip("-=+:| \t\n") and ("---" in text or "===" in text)
    return drawn or text.startswith("```")


def usual_width(rows: list[list[str]]) -> int:
    """The table's width: of those that several rows have, the one that holds the most cells.

    If no two rows agree, it is that of the first row with more than one cell.
    """
    widths = Counter(map(len, rows))
    repeated = [width for width, count in widths.items() if count > 1 and width > 1]
    if repeated:
        return max(repeated, key=lambda width: width * widths[width])
    return next((width for width in widths if width > 1), 1)


def find_splitter(head: str, separator: str | None) -> LineSplitter:
    """The splitter that makes the best table of a file's first lines. The user may name one."""
    lines = _sample_lines(head)
    text = "".join(lines)
    if separator is None:
        candidates = [_separated(text, each) for each in SEPARATORS if each in text]
        if " " in text or "\t\t" in text:
            candidates += _aligned(lines)
    elif separator == " ":
        candidates = [LineSplitter(" ", spaced=True), *_aligned(lines)]
    elif isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n\0':
        return _separated(text, separator)
    else:
        raise GaintreeError(
            "--separator (separator= in Python) takes one character that is not a quote or a "
            f"line end, such as ';', not {separator!r}."
        )
    scores = {each: _score(lines, each) for each in candidates}
    if scores and (max(scores.values()) > 0 or separator):
        return max(scores, key=scores.__getitem__)
    # The file has one column, which may have a separator after it.
    trailing = (each for each in ",;\t" if all(line.endswith(f"{each}\n") for line in lines))
    return LineSplitter(next(trailing, NO_SEPARATOR))


def _sample_lines(head: str) -> list[str]:
    """The first lines that have cells, without comments. Fewer are taken if they are long."""
    end = head.find("\n", SAMPLE_CHARACTERS) + 1 or len(head)
    count = min(SAMPLE_LINES, max(10, head.count("\n", 0, end)))
    every = (match[0] for match in _LINE.finditer(head))
    filled = (line for line in every if line.strip(" \t;|,") and not is_rule(line))
    lines = [f"{line}\n" for line in islice(filled, count)]
    return [line for line in lines if not line.startswith("# ")] or lines


def _separated(text: str, separator: str) -> LineSplitter:
    """The splitter at a separator, which skips spaces after it if the text is written so."""
    usually_spaced = text.count(f"{separator} ") > 0.9 * text.count(separator)
    mark = re.escape(separator)
    spaced_quote = re.search(rf'{mark} +"[^"\s{mark}]', text)
    return LineSplitter(separator, usually_spaced or bool(spaced_quote))


def _aligned(lines: list[str]) -> list[LineSplitter]:
    """The splitters to try on columns that are lined up with spaces."""
    splitters = [LineSplitter(" ", gaps=True), LineSplitter(" ", spaced=True)]
    whole = [line.rstrip() for line in lines]
    gapped = [line for line in whole if _GAP.search(line.strip())]
    if len(gapped) < 2 or (longest := max(map(len, whole))) > LONGEST_ALIGNED_LINE:
        return splitters
    # A line without a gap may be a title, or a header whose names fill their columns.
    for table in (gapped, whole):
        outline, body = _outline(table, longest), _outline(table[1:], longest)
        starts = [match.start() for match in re.finditer(r"x+(?: x+)*", outline)]
        splitters.append(LineSplitter(" ", starts=(0, *starts[1:])))
        # One space apart, a word of the header with nothing under it is part of the next name.
        words = [match.span() for match in re.finditer("x+", outline)]
        starts = [after[0] for word, after in pairwise(words) if "x" in body[slice(*word)]]
        splitters.append(LineSplitter(" ", starts=(0, *starts)))
    return splitters


def _outline(lines: list[str], length: int) -> str:
    """A line with an x at each position where any of the lines has a character."""
    places = zip(*(line.ljust(length) for line in lines), strict=True)
    return "".join("x" if "".join(place).strip() else " " for place in places)


def _score(lines: list[str], splitter: LineSplitter) -> float:
    """How good a table the splitter makes of the lines, or 0 if it makes none.

    Rows of one width count most, and then cells with no other separator left in them.
    """
    found, rest, _ = splitter.split("".join(lines))
    rows = [found.row(row) for row in range(len(found.lines))]
    # A quote may be left open by the end of the sample, or by the wrong separator.
    rows += [line.split(splitter.separator) for line in rest.split("\n")[:1] if line]
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    if not any(sum(bool(cell.strip()) for cell in row) > 1 for row in regular):
        return 0
    # Where two spaces divide the cells, a line with none above them is surely a title.
    titles = next(at for at, row in enumerate(rows) if len(row) > 1) if splitter.gaps else 0
    agreement = len(regular) / (len(rows) - titles)
    if splitter.separator == " " and (len(regular) < 2 or agreement <= 0.5):
        return 0
    if len(rows[0]) == 1 and _is_one_column(lines, rows, width, splitter):
        return 0
    cells = [cell.strip() for row in regular for cell in row[:SAMPLE_CELLS]]
    untidy = sum(
        bool(_LEFT_OVER.search(cell)) and text_type(cell) is TextType.WORD for cell in cells
    )
    score = 2 * agreement + 1 - untidy / len(cells)
    if (
        len(rows[0]) == 1
        and splitter.separator == " "
        and TextType.NUMBER in map(text_type, regular[0])
    ):
        score -= 0.1  # the line that passed for a title was more likely the header
    # Spaces are inside cells far more often than between them.
    return score - 0.3 if splitter.separator == " " else score


def _is_one_column(
    lines: list[str], rows: list[list[str]], width: int, splitter: LineSplitter
) -> bool:
    """Whether a first line of one cell is the header of a lone column, and not a title."""
    if all(text_type(line) is not TextType.WORD for line in lines[1:]):
        return True
    start = next(index for index, row in enumerate(rows) if len(row) == width)
    below = rows[start:]
    agreement = sum(len(row) == width for row in below) / len(below)
    if splitter.separator == " " and splitter.spaced:
        return agreement < 1 or (width < 4 and TextType.NUMBER not in map(text_type, below[-1]))
    return len(below) < 2 or sum(len(row) == 1 for row in below) > 0.4 * len(below)
