"""Finds whether a table is the one on which a model was edited, and so its held-out rows."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

from gaintree.cells.frame import Frame
from gaintree.columns.roles import as_list
from gaintree.editing.alignment import aligned_table
from gaintree.editing.fingerprints import comparable, fingerprint
from gaintree.editing.held_out import dealt_out
from gaintree.editing.source_file import SourceFile
from gaintree.errors import GaintreeError, Notice
from gaintree.model import Model
from gaintree.options import FileOptions, TableOptions, is_a, without_defaults
from gaintree.sources.opening import whole_frame
from gaintree.support.arrays import Array
from gaintree.support.workers import Workers
from gaintree.table.plan import AlgorithmNeeds
from gaintree.table.table import Table
from gaintree.tree.origin import Origin
from gaintree.tree.privacy import NEVER_SAVED

TABLE_NAME = re.compile(r"\w+")  # the only `query` that a model keeps, so that its file runs no SQL
MAY_HAVE_SEEN = (
    "The model may have been learned from these rows, so holding some out would flatter it. "
    "Give `test` a second table, or start from one leaf, without `model`."
)
NONE_HELD_OUT = (
    "The tree is counted on all of these rows, and none are held out, since it may have learned "
    "from any of them. Its scores may flatter it, unless the rows are all new to it."
)
OTHER_ROWS = (
    "This table's rows or columns differ from those that the tree was saved with, or are read in "
    f"another way. {NONE_HELD_OUT}"
)
OTHER_DEAL = (
    "This is the table that the tree was saved with, but the same rows cannot be held out again, "
    f"as happens if its groups change. {NONE_HELD_OUT}"
)


class Opened(NamedTuple):
    """An editor's whole table."""

    table: Table
    reading: Mapping[str, Any]  # the options that parsed its file, as a model keeps them
    file: SourceFile | None
    as_before: Table | None = None  # as it was fingerprinted, if it is the model's own table


class Choice(NamedTuple):
    """Which of a table's rows are held out, and what a model keeps of that."""

    counts: Array | None  # the copies of each row that are held out; None if no row is
    origin: Origin | None
    notices: tuple[Notice, ...] = ()


def reading_of(columns: Any, files: FileOptions) -> dict[str, Any]:
    """The options for parsing a file that a model keeps, as plain values."""
    reading = without_defaults(vars(files)) | {
        "columns": None if columns is None else list(map(str, as_list(columns))),
        "skip_lines": None
        if files.skip_lines is None
        else list(map(int, as_list(files.skip_lines))),
        "query": files.query if TABLE_NAME.fullmatch(str(files.query)) else None,
    }
    return without_defaults(reading)


def opened_for(
    model: Model,
    data: Any,
    options: TableOptions,
    files: FileOptions,
    needs: AlgorithmNeeds,
    threads: int | None,
    workers: Workers,
) -> Opened:
    """The table for editing a model.

    A file is parsed as the model's own was, but only if that gives the very same rows.
    """

    def parsed(columns: Any, files: FileOptions) -> Opened:
        frame = whole_frame(data, columns, files, "The editor", threads, model.schema)
        table = aligned_table(model, frame, options, needs, workers)
        as_before = _as_before(model, table, frame, options, needs, workers)
        file = SourceFile.of(data, files, columns, model.schema)
        return Opened(table, reading_of(columns, files), file, as_before)

    if kept := _kept_reading(model.origin, data, files):
        columns = kept.pop("columns", None)
        with suppress(GaintreeError):
            columns = columns if options.columns is None else options.columns
            found = parsed(columns, replace(files, **kept))
            if found.as_before is not None:
                return found
    return parsed(options.columns, files)


def held_out_choice(opened: Opened, model: Model | None, test: Any, workers: Workers) -> Choice:
    """The rows to hold out of a table: a share that `test` asks for, or a model's own again."""
    is_share = is_a(test, Real)
    if model is None:
        return _new_choice(opened, test if is_share else None, workers)
    origin = model.origin
    if origin is None or not origin.share or not (is_share or test is None):
        if is_share:
            raise GaintreeError(MAY_HAVE_SEEN)
        return _new_choice(opened, None, workers)
    counts = _held_out_again(origin, opened, workers)
    if is_share and counts is None:
        raise GaintreeError(MAY_HAVE_SEEN)
    if is_share and test != origin.share:
        raise GaintreeError(
            f"The model has learned from all but its own held-out rows, a share of "
            f"{origin.share:g}. Leave out `test`, and those are held out again."
        )
    if counts is None:
        text = OTHER_ROWS if opened.as_before is None else OTHER_DEAL
        notice = Notice(text, quotes=NEVER_SAVED, warns=True)
        return _new_choice(opened, None, workers)._replace(notices=(notice,))
    return Choice(counts, replace(origin, reading=opened.reading))


def _new_choice(opened: Opened, share: float | None, workers: Workers) -> Choice:
    """A share of the rows, or none. A model keeps no origin that it would have no use for."""
    if share is None and not opened.reading:
        return Choice(None, None)
    names = tuple(column.name for column in opened.table.schema.columns)
    table = comparable(opened.table, names)
    assert table is not None
    origin = Origin(names, fingerprint(table), reading=opened.reading)
    if share is None:
        return Choice(None, origin)
    counts = dealt_out(table, share, workers)
    return Choice(counts, replace(origin, share=float(share), held_out=fingerprint(table, counts)))


def _held_out_again(origin: Origin, opened: Opened, workers: Workers) -> Array | None:
    """How many copies of each row were held out of the model. None if those cannot be found."""
    if opened.as_before is None:
        return None
    counts = dealt_out(opened.as_before, origin.share, workers)
    # Other groups, or a release that deals in another way, would give other rows.
    return counts if fingerprint(opened.as_before, counts) == origin.held_out else None


def _kept_reading(origin: Origin | None, data: Any, files: FileOptions) -> dict[str, Any]:
    """The model's options for parsing that suit this file's format, and were not given anew."""
    if not (origin and origin.reading and isinstance(data, str | os.PathLike)):
        return {}
    if not os.path.isfile(os.path.expanduser(data)):  # a pipe can be read only once
        return {}
    from gaintree.read.files import options_of_format

    suited = {"columns", *options_of_format(data, files)} - without_defaults(vars(files)).keys()
    return {name: value for name, value in origin.reading.items() if name in suited}


def _as_before(
    model: Model,
    table: Table,
    frame: Frame,
    options: TableOptions,
    needs: AlgorithmNeeds,
    workers: Workers,
) -> Table | None:
    """The table in the columns of the model's fingerprint, if it has that fingerprint."""
    if (origin := model.origin) is None:
        return None
    ignored = as_list(options.ignore)
    still_ignored = [name for name in ignored if name not in origin.columns]
    if len(still_ignored) < len(ignored):  # a column that is now left out still tells rows apart
        with suppress(GaintreeError):
            options = replace(options, ignore=still_ignored)
            table = aligned_table(model, frame, options, needs, workers)
    found = comparable(table, origin.columns)
    return found if found is not None and fingerprint(found) == origin.fingerprint else None
