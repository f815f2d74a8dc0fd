"""Reads the option `labels`, which is a dict or a table, as entries."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from gaintree.cells.conversion import as_categories
from gaintree.cells.frame import Categories, Frame
from gaintree.cells.spellings import folded
from gaintree.cells.values import Plain, plain
from gaintree.errors import GaintreeError, first_few
from gaintree.options import FileOptions
from gaintree.read.containers import open_frame
from gaintree.tree.column import Column, Kind, Value

EXAMPLE = '{"sex": "Sex", ("sex", 1): "Male"}'
HEADINGS = ("column", "value", "label")


class Entry(NamedTuple):
    """One row of a codebook."""

    column: str
    value: Plain  # None for the column itself
    label: str  # an empty one takes away an earlier label


def is_dict_of_columns(labels: Mapping[Any, Any]) -> bool:
    return "label" in labels and not isinstance(labels["label"], str | None)


def dict_entries(labels: Mapping[Any, Any]) -> list[Entry]:
    entries = []
    for key, label in labels.items():
        is_pair = isinstance(key, tuple) and len(key) == 2
        name, value = key if is_pair else (key, None)
        try:
            entries.append(Entry(str(name), plain(value), _tidy(plain(label))))
        except GaintreeError:
            raise GaintreeError(
                f"`labels` needs one text for {key!r}. Its keys are columns, or pairs of a column "
                f"and a value: {EXAMPLE}."
            ) from None
        if is_pair and entries[-1].value is None:
            raise GaintreeError(f"`labels` cannot label the blanks of {name!r}. Leave that out.")
    return entries


def _opened(table: Any) -> Frame:
    try:
        if not isinstance(table, str | os.PathLike):
            return open_frame(table)
        from gaintree.read.files import open_file

        return open_file(table, FileOptions())
    except GaintreeError as error:
        raise GaintreeError(
            f"The codebook in `labels` cannot be read. {error} The options for reading a file "
            "apply only to the data, so save a codebook as a plain table in UTF-8."
        ) from None


def table_entries(table: Any) -> list[Entry]:
    """The entries of a codebook, or of the one at a path."""
    frame = _opened(table)
    found = {folded(name): name for name in frame.names}
    if not {"column", "label"} <= found.keys():
        raise GaintreeError(
            "A codebook in `labels` has the columns column, value and label, and this one has "
            f"{first_few(frame.names)}. Rename them. A blank value labels the column itself."
        )
    blank: list[Value | None] = [None] * frame.n_rows
    cells = [_cells(frame, found[each]) if each in found else blank for each in HEADINGS]
    entries = [
        Entry(str(name), value if _tidy(value) else None, _tidy(label))
        for name, value, label in zip(*cells, strict=True)
        if _tidy(label)
    ]
    if not entries:
        raise GaintreeError("The codebook in `labels` has no labels. Fill them in.")
    if any(name is None and _tidy(label) for name, _, label in zip(*cells, strict=True)):
        raise GaintreeError(
            "The codebook in `labels` has a label without a column. Name the column in every row."
        )
    return entries


def _cells(frame: Frame, name: str) -> list[Value | None]:
    """A column's cells as they are written: `NA` is no blank, and `01` is not 1."""
    text = Column(name, Kind.CATEGORY, categories=("text",))
    cells: Categories = as_categories(frame.read_as(name, text))
    return [cells.values[code] if code >= 0 else None for code in cells.codes.tolist()]


def _tidy(label: Plain) -> str:
    """A label on one line. A question's text often has the line breaks of its questionnaire."""
    return "" if label is None else " ".join(str(label).split())
