"""The first rows of a file, by which a user sees how it was divided into cells."""

from contextlib import suppress

from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import FileBatch
from gaintree.read.files.storage import InputFile
from gaintree.studio.form_records import FirstRows
from gaintree.studio.table_reading import TableReading

N_ROWS, N_LINES = 5, 8
MOST_COLUMNS = 100
WIDEST_CELL, WIDEST_LINE = 40, 200  # characters


def first_rows(reading: TableReading) -> FirstRows | None:
    """The first rows as the file has them, or the first lines of text that is not yet a table."""
    frame = reading.frame
    with suppress(GaintreeError):
        if isinstance(frame, FileBatch) and frame.n_rows:
            return _rows(frame)
        if "separator" in reading.file_options:
            return _lines(InputFile(reading.path, FileOptions(reading.options.get("encoding"))))
    return None


def _rows(frame: FileBatch) -> FirstRows:
    grid = frame.first_rows(N_ROWS)
    rows = [
        [str(line), *(_shortened(cell, WIDEST_CELL) for cell in grid.row(at)[:MOST_COLUMNS])]
        for at, line in enumerate(grid.lines)
    ]
    caption = "The first rows"
    if len(frame.names) > MOST_COLUMNS:
        caption += f" of the first {MOST_COLUMNS} columns"
    return FirstRows(caption, ["", *frame.names[:MOST_COLUMNS]], rows)


def _lines(file: InputFile) -> FirstRows | None:
    text, _ = next(file.pieces(), ("", 1))
    lines = text.removesuffix("\n").split("\n", N_LINES)[:N_LINES]
    rows = [[str(at + 1), _shortened(line, WIDEST_LINE)] for at, line in enumerate(lines)]
    return FirstRows("The first lines", ["", ""], rows) if text and "\0" not in text else None


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
