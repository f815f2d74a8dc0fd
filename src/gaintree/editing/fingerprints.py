"""Knows a table's rows again, whatever their order and the format that held them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gaintree.counts.equal_rows import labelled_hashes
from gaintree.support.arrays import Array
from gaintree.table.table import Table
from gaintree.tree.column import Column, Kind, Value
from gaintree.tree.privacy import RARE_VALUES

AnyColumn = TypeVar("AnyColumn", bound=Column)
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def comparable(table: Table, names: Sequence[str]) -> Table | None:
    """The table with just these columns, in this order, or None if it lacks one.

    What formats and parsers differ in is made alike: the last digits of a fraction, and whether
    a category such as true or 7 is text.
    """
    places = {column.name: at for at, column in enumerate(table.schema.columns)}
    if not places.keys() >= set(names):
        return None
    some = table.select([places[name] for name in names])
    columns = tuple(
        _rounded(cells) if column.numeric and column.kind is not Kind.DATE else cells
        for column, cells in zip(some.schema.columns, some.columns, strict=True)
    )
    schema = replace(
        some.schema,
        columns=tuple(map(_with_plain_categories, some.schema.columns)),
        target=_with_plain_categories(some.schema.target),
    )
    return replace(some, schema=schema, columns=columns, target=_rounded(some.target))


def fingerprint(table: Table, counts: Array | None = None) -> str:
    """The sum of the rows' hashes, as 16 hex digits. `counts` takes so many copies of each row."""
    hashes = labelled_hashes(table)
    copies = table.counts if counts is None else counts
    if copies is not None:
        hashes *= copies.astype(np.uint64)
    return f"{int(hashes.sum()):016x}"


def with_rare_values_blank(table: Table) -> Table:
    """The table with its pooled categories as blanks, which is how a test table's are hashed."""
    columns = tuple(
        np.where(cells == column.categories.index(RARE_VALUES), -1, cells)
        if RARE_VALUES in column.categories
        else cells
        for column, cells in zip(table.schema.columns, table.columns, strict=True)
    )
    return replace(table, columns=columns)


def _with_plain_categories(column: AnyColumn) -> AnyColumn:
    return replace(column, categories=tuple(map(_plain, column.categories)))


def _plain(value: Value) -> Value:
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(_rounded(np.array(value)))
    text = str(value)
    if text.lower() in ("true", "false"):
        return text.capitalize()
    return int(text) if WHOLE_NUMBER.fullmatch(text) else value


def _rounded(numbers: Array) -> Array:
    """The numbers, with their fractions in single precision. Codes stay as they are."""
    if numbers.dtype.kind != "f":
        return numbers
    with np.errstate(over="ignore"):
        return np.where(numbers == np.rint(numbers), numbers, numbers.astype(np.float32))
