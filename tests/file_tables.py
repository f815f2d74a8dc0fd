"""A small table of every kind of column, and a way to see what a reader made of a file."""

import datetime as dt
import math

from gaintree.cells.frame import Categories, Dates
from gaintree.options import FileOptions
from gaintree.read.files import open_file

HEADER = ["city", "age", "income", "joined", "bought"]
ROWS = [
    ["São Paulo", "23", "1250.5", "2024-01-15", "no"],
    ["New York", "45", "3400.25", "2023-11-02", "yes"],
    ["Zürich", "31", "", "2022-06-30", "no"],
    ["New York", "52", "5100", "2021-03-04", "yes"],
    ["Zürich", "", "2875.75", "2024-05-21", "yes"],
    ["São Paulo", "28", "990.1", "2020-12-25", "no"],
    ["", "61", "7200.8", "2019-07-08", "yes"],
    ["New York", "37", "1800", "2023-02-14", "no"],
    ["São Paulo", "49", "4300.6", "2022-09-19", "yes"],
    ["Zürich", "26", "1500.35", "2021-10-10", "no"],
    ["New York", "58", "650.9", "2018-04-27", "no"],
    ["Zürich", "33", "6100.45", "2020-08-13", "yes"],
]
EXPECTED = {
    name: [convert(row[at]) if row[at] else None for row in ROWS]
    for at, (name, convert) in enumerate(
        zip(HEADER, [str, int, float, dt.datetime.fromisoformat, str], strict=True)
    )
}


def text_of(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN = text_of([HEADER, *ROWS])


def values(cells):
    """A column as a list of plain values, with None for a blank."""
    if isinstance(cells, Categories):
        return [None if code < 0 else cells.values[code] for code in cells.codes.tolist()]
    if isinstance(cells, Dates):
        return [
            None if math.isnan(each) else dt.datetime(1970, 1, 1) + dt.timedelta(seconds=each)
            for each in cells.seconds.tolist()
        ]
    blank = [False] * len(cells.values) if cells.blank is None else cells.blank
    pairs = zip(cells.values.tolist(), blank, strict=True)
    return [None if is_blank or each != each else each for each, is_blank in pairs]


def contents(frame):
    return {name: values(frame.read(name)) for name in frame.names}


def written(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def opened(folder, content, columns=None, **options):
    return open_file(written(folder, content), FileOptions(**options), columns)


def column_file(folder, cells, separator=",", **options):
    """A frame whose column `x` has these cells, beside a label."""
    quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
    rows = [["x", "label"], *([cell, "ab"[at % 2]] for at, cell in enumerate(quoted))]
    return opened(folder, text_of(rows, separator), **options)
