"""A file as the studio reads it under some options: as far as it can, and what stopped it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from gaintree.cells.conversion import as_categories, sorted_categories
from gaintree.cells.frame import Frame
from gaintree.columns.encoding import encode
from gaintree.columns.roles import assign_roles
from gaintree.errors import GaintreeError
from gaintree.learners.algorithms import needs_of
from gaintree.learners.checks import check_options
from gaintree.learners.task import Task
from gaintree.learning import with_validation_opened
from gaintree.options import OPTIONS, FileOptions, TableOptions, TreeOptions, declared_in, grouped
from gaintree.read.files import OPTIONS_OF, TEXT, options_of_format, tables_in
from gaintree.sources.opening import options_for_each, whole_frame
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.codebook import Codebook
from gaintree.table.plan import blanks_of
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.column import Column, Kind, Value

# The options of a tree that also bear on how its table is typed.
TYPING = ("algorithm", "monotone", "min_leaf")
# And those that bear on nothing that is read, so that a change to one need not read it again.
AFTER_READING = declared_in(TreeOptions).keys() - {*TYPING, "positive", "threads", "validation"}
# Those that cannot be checked without the table.
CHECKED_ON_TABLE = (
    "positive",
    "costs",
    "cutoff",
    "min_recall",
    "criterion",
    "monotone",
    "split_first",
    "validation",
)


class TableReading:
    """A file's cells and its typed table. Either is None if an `error` came first."""

    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        self.path, self.options = path, options
        self.frame: Frame | None = None
        self.table: Table | None = None
        self.error: GaintreeError | None = None
        self._columns: dict[str, Column | None] = {}
        self._table_options, settings, files = _by_stage(options)
        try:
            with Progress("Reading the table"):
                self._read(settings, files)
        except GaintreeError as error:
            self.error = error

    def _read(self, settings: TreeOptions, files: FileOptions) -> None:
        others = settings.validation, self.options.get("test")
        files, *_ = options_for_each(files, self.path, *others)
        names, threads = self._table_options.columns, settings.threads
        self.frame = whole_frame(self.path, names, files, "The studio", threads)
        check_options(TreeOptions(min_leaf=settings.min_leaf, monotone=settings.monotone))
        check_options(TreeOptions(settings.algorithm))
        with Workers(threads) as workers:
            self.table = training_table(
                self.frame, self._table_options, needs_of(settings), workers
            )

    def refusal(self, options: Mapping[str, Any]) -> GaintreeError | None:
        """Why no tree can be grown under options that differ from its own only AFTER_READING."""
        if self.table is None:
            return self.error
        table_options, settings, files = _by_stage(options)
        try:
            check_options(settings)
            if any(name in options for name in CHECKED_ON_TABLE):
                others = settings.validation, options.get("test")
                _, files, _ = options_for_each(files, self.path, *others)
                settings = with_validation_opened(settings, table_options, files)
                with Workers(settings.threads) as workers:
                    Task.in_memory(self.table, table_options, settings, workers)
        except GaintreeError as error:
            return error
        return None

    @cached_property
    def names(self) -> list[str]:
        """The file's own columns."""
        return list(self.frame.names) if self.frame else []

    @cached_property
    def file_options(self) -> Collection[str]:
        """The options that the file's format takes. One that cannot be decoded is text."""
        with suppress(GaintreeError):
            return options_of_format(self.path, FileOptions(self.options.get("encoding")))
        return OPTIONS_OF[TEXT]

    @cached_property
    def tables(self) -> list[str]:
        """The sheets of a workbook, or the tables of a database."""
        with suppress(GaintreeError):
            return tables_in(self.path)
        return []

    @cached_property
    def target(self) -> str | None:
        """The target's name, even if it cannot be read as one."""
        if self.table:
            return self.table.schema.target.name
        if self.frame and "target" not in self.options:
            with suppress(GaintreeError):
                return assign_roles(self.frame, self._table_options).target.name
        return self.options.get("target")

    @cached_property
    def typed_columns(self) -> dict[str, Column]:
        """The columns that training read, by name."""
        if self.table is None:
            return {}
        schema = self.table.schema
        inputs = [each for column in schema.columns for each in column.inputs]
        return {each.name: each for each in (*inputs, *schema.columns, schema.target)}

    def column(self, name: str) -> Column | None:
        """The column as training typed it, or else as its cells are. None if it is unreadable."""
        if name not in self._columns:
            column = self.typed_columns.get(name)
            if self.frame and not (column and (column.profile or column.categories)):
                with suppress(GaintreeError):
                    column = encode(name, self.frame.read(name), None).column
            self._columns[name] = column
        return self._columns[name]

    def values(self, name: str) -> list[Value]:
        """A column's distinct values, sorted, without any that mean a blank."""
        if self.frame is None or name not in self.names:
            return []
        frame = self.frame
        with suppress(GaintreeError):
            frame = frame.with_blanks(blanks_of(frame, self._table_options.blanks, ()))
        for kind in (None, Kind.CATEGORY):
            with suppress(GaintreeError):
                return list(sorted_categories(as_categories(frame.read(name, kind))).values)
        return []

    @cached_property
    def labels(self) -> dict[str, str]:
        """The columns' labels. A codebook that cannot be read is the `error`."""
        if self.frame:
            with suppress(GaintreeError):
                codebook = Codebook.of(self.options.get("labels")).over(self.frame.hints.labels)
                return codebook.column_labels(self.names)
        return {}


def _by_stage(options: Mapping[str, Any]) -> tuple[TableOptions, TreeOptions, FileOptions]:
    return grouped("studio", {name: each for name, each in options.items() if name in OPTIONS})
