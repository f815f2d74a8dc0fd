"""The files of statistics packages, through pyreadstat: SPSS, Stata and SAS. They are read whole.

A value that the file declares missing is a blank, and a column whose values all have labels holds
those labels as categories.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from gaintree.cells.blanks import blank_values
from gaintree.cells.conversion import (
    as_categories,
    blanks,
    cells_of_array,
    cells_of_objects,
    is_whole,
    present,
    recoded,
)
from gaintree.cells.frame import BLANK, Categories, Cells, Numbers
from gaintree.errors import GaintreeError, Notice
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.files.base import FileBatch, TableFile, checked_names
from gaintree.read.files.grid import CellGrid, Spans
from gaintree.read.files.storage import InputFile
from gaintree.tree.column import Column, Kind, Value

# The first bytes of each format, and pyreadstat's function for it.
READERS = {
    rb"\$FL[23]": "read_sav",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "read_dta",
    rb"\0{12}\xc2\xea\x81\x60": "read_sas7bdat",
    rb"HEADER RECORD\*{7}": "read_xport",
}


def reader_for(start: bytes) -> str | None:
    """The name of the function that reads a file with these first bytes, if there is one."""
    return next((name for mark, name in READERS.items() if re.match(mark, start)), None)


class StatisticsTable(TableFile, FileBatch, MemoryFrame):
    """An SPSS, Stata or SAS file, which is read whole and so is its own only batch."""

    def __init__(self, file: InputFile) -> None:
        columns, about = _read(file)
        lists, self._file = list(columns.values()), file
        names, self.estimated_rows = checked_names(list(columns), file), max(map(len, lists))
        MemoryFrame.__init__(self, names, self.estimated_rows, cache(lambda at: _cells(lists[at])))
        self.notices = file.notices
        named = dict(zip(names, columns, strict=True))
        self._labels = {name: about.variable_value_labels.get(own) for name, own in named.items()}
        self._measures = {name: about.variable_measure.get(own) for name, own in named.items()}

    def whole(self) -> FileBatch:
        return self

    def batches(self) -> Iterator[FileBatch]:
        yield self

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        labels = self._labels[name]
        if not labels or kind is Kind.NUMBER:
            return super().read(name, kind)
        codes = super().read(name)
        found = as_categories(codes)
        values = [found.values[code] for code in present(found)]
        labelled = [value for value in values if value in labels]
        if kind or len(labelled) == len(values) or isinstance(codes, Categories):
            return blank_values(self.blanks).removed(self._labelled(name, found))
        if labelled:
            text = (
                f"In column {name!r}, only some values have a label, as {labelled[-1]!r} has "
                f"{labels[labelled[-1]]!r}, so it was read as numbers. If such a value means a "
                "blank, name it in `blanks`."
            )
            self._file.note(Notice(text, quotes=name))
        return codes

    def read_as(self, name: str, column: Column) -> Cells:
        cells = super().read_as(name, column)
        wants_labels = self._labels[name] and str in map(type, column.categories)
        return self._labelled(name, as_categories(cells)) if wants_labels else cells

    def _labelled(self, name: str, codes: Categories) -> Categories:
        """A column's codes as their labels. Each code stays a spelling, for unlabelled data."""
        labels, used = self._labels[name], sorted(present(codes), key=codes.values.__getitem__)
        label_of = {at: str(labels.get(codes.values[at], codes.values[at])) for at in used}
        place_of = {label: place for place, label in enumerate(dict.fromkeys(label_of.values()))}
        new = np.full(len(codes.values), BLANK)
        new[used] = [place_of[label] for label in label_of.values()]
        spelled = {str(codes.values[at]): int(new[at]) for at in used}
        return Categories(
            recoded(codes.codes, new),
            list(place_of),
            {text: place for text, place in spelled.items() if text not in place_of},
            declared=True,
            ordered=self._measures[name] == "ordinal",
        )

    def grids(self) -> Iterator[CellGrid]:
        """The cells as text, with labels where `read` gives them."""
        notices, texts, places = self.notices[:], [""], []
        for cells in map(as_categories, map(self.read, self.names)):
            places.append(np.where(cells.codes < 0, 0, cells.codes.astype(np.intc) + len(texts)))
            texts += map(str, cells.values)
        self.notices[:] = notices  # they are about learning from it
        yield CellGrid(Spans.of(texts).at(np.column_stack(places)), np.arange(self.n_rows) + 1)


def _read(file: InputFile) -> tuple[dict[str, list[Any]], Any]:
    """Reads the file with pyreadstat.

    Returns:
        The columns by name, and pyreadstat's metadata, which has their labels.
    """
    if file.is_gzipped:
        raise GaintreeError(f"{file.label} is packed with gzip. Unpack it first.")
    try:
        import pyreadstat
    except ImportError:
        raise GaintreeError(
            f"{file.label} is an SPSS, Stata or SAS file, which needs pyreadstat. Install it with "
            "pip install 'gaintree[stats]', or save the table as CSV."
        ) from None
    read = getattr(pyreadstat, reader_for(file.first_bytes(32)) or "")
    try:
        return read(str(file.path), output_format="dict", encoding=file.options.encoding)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise GaintreeError(
            f"Cannot read {file.label}: {str(error).rstrip('.')}. If it is not damaged, name its "
            "encoding with --encoding (encoding= in Python), or save the table as CSV."
        ) from error


def _cells(values: list[Value | None]) -> Cells:
    """A column's cells. These files hold whole numbers as floats, and blank text as ''."""
    cells = cells_of_objects(values)
    if isinstance(cells, Categories):
        return replace(blank_values(("",)).removed(cells), blanked_texts=())
    if type(cells) is not Numbers or cells.values.dtype.kind != "f" or not is_whole(cells):
        return cells
    return cells_of_array(np.nan_to_num(cells.values).astype(np.int64), blanks(cells))
