"""The studio's set-up page: a file's columns, their roles and types, and any error in it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from gaintree.cells.frame import Frame
from gaintree.columns.encoding import encode
from gaintree.columns.roles import as_list
from gaintree.editing import edit
from gaintree.editing.editor import history_of
from gaintree.editing.history import literal
from gaintree.errors import Cure, GaintreeError, merged, suggestion
from gaintree.fitting.draft import one_leaf
from gaintree.learners.algorithms import ALGORITHMS, needs_of
from gaintree.options import AUTO, DECISION_OPTIONS, grouped, without_defaults
from gaintree.options.doors import for_page
from gaintree.render.wording import wording_of
from gaintree.sources.opening import options_for_each, whole_frame
from gaintree.studio.answers import Problem, Setup, SetupColumn
from gaintree.studio.requests import ColumnRole, ReadAs
from gaintree.studio.saving import plain_stem
from gaintree.studio.workbench import Workbench
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.codebook import Codebook
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import (
    format_amount,
    format_count,
    format_list,
    format_ordered,
    format_rows,
    format_share,
    format_value,
)
from gaintree.tree.shown import shown_category

HELD_OUT_SHARE = 0.25
MIN_ROWS_TO_HOLD_OUT = 300
MAX_CLASSES_LISTED = 50
RESET_WITH_TARGET = (*DECISION_OPTIONS, "class_weight", "task")
ROLES: dict[ColumnRole, str] = {
    "input": "Learn from it",
    "ignored": "Leave it out",
    "target": "Predict it",
    "weights": "Weight of the row",
    "counts": "Number of rows",
    "exposure": "Exposure (for a rate)",
    "duration": "Time watched (for an event)",
}
# The roles that only one column can have. Each is the option of the same name.
SINGLE_ROLES: tuple[ColumnRole, ...] = ("target", "weights", "counts", "exposure", "duration")
KIND_OPTIONS: dict[ReadAs, str] = {"number": "numeric", "category": "categorical"}
ALGORITHM_MENU = {AUTO: "Default: a small, accurate tree"}
ALGORITHM_MENU |= {name: each.title for name, each in ALGORITHMS.items()}


class ReadResult(NamedTuple):
    """As much of a file as could be read and typed, and the error that stopped the rest."""

    frame: Frame | None
    table: Table | None
    error: GaintreeError | None


@dataclass(frozen=True, eq=False)
class TableSetup:
    """A file with the options of `edit` for it. A change gives a new set-up."""

    path: Path | None  # None until a file is uploaded
    options: Mapping[str, Any]
    uploaded_as: str | None = None  # the name that the user knows, if `path` is an upload's copy
    first_options: Mapping[str, Any] | None = None  # the command's, with which each upload starts

    def of_upload(self, path: Path, name: str) -> Self:
        """The set-up of an uploaded file. It has the command's options if that named no file."""
        options = self.options if self.path is None else self.first_options or {}
        return type(self)(path, options, name, options)

    def with_options(self, **changes: Any) -> Self:
        """The set-up with these options changed. None restores a default."""
        given = without_defaults({**self.options, **changes})
        return self if given == self.options else replace(self, options=given)

    def with_column(self, name: str, role: ColumnRole | None, read_as: ReadAs | None) -> Self:
        """The set-up with a column's role or kind changed."""
        names = [each.name for each in self.shown.columns]
        if name not in names:
            raise GaintreeError(f"There is no column {name!r}. {suggestion(name, names)}")

        def listed(option: str, wanted: bool) -> list[str]:
            others = [each for each in self.options.get(option, ()) if each != name]
            return [*others, name] if wanted else others

        changes: dict[str, Any] = {}
        if role is not None:
            changes = {each: None for each in SINGLE_ROLES if self.options.get(each) == name}
            changes["ignore"] = listed("ignore", role == "ignored")
            if role in SINGLE_ROLES:
                changes[role] = name
            if role == "target" and self._role(name) != role:
                changes |= dict.fromkeys(RESET_WITH_TARGET)
            if role == "input" and self._role(name) == "target" and "target" not in changes:
                raise GaintreeError(f"{name!r} is the target. First choose another to predict.")
            if role == "input" and read_as is None and (column := self._left_out(name)):
                read_as = "number" if column.numeric else "category"  # naming its kind keeps it
        if read_as is not None:
            changes |= {each: listed(each, kind == read_as) for kind, each in KIND_OPTIONS.items()}
            if self._role(name) == "target":  # a few whole numbers would else be classes
                changes["task"] = "regression" if read_as == "number" else None
        if "duration" in changes and changes["duration"] is None:
            changes["horizon"] = None
        return self.with_options(**changes)

    @property
    def cures(self) -> tuple[Cure, ...]:
        """The changes of options that would get past the error in reading the file, if any."""
        return self.reading.error.cures if self.reading.error else ()

    def with_cure(self, place: int) -> Self:
        """The set-up with the options of `cures[place]` applied."""
        if not 0 <= place < len(self.cures):
            raise GaintreeError("There is no such cure to apply.")
        changes = {
            name: as_list(self.options.get(name)) + value if isinstance(value, list) else value
            for name, value in self.cures[place].options.items()
        }
        return self.with_options(**changes)

    def workbench(self, from_one_leaf: bool, model: Any = None) -> Workbench:
        """Opens an editor on the `model`, or else on one leaf or the default tree."""
        assert self.path
        options = dict(self.options)
        try:
            if model is None:
                if self.reading.error:
                    raise self.reading.error
                assert self.reading.table
                if self._holds_out(self.reading.table):
                    options["test"] = HELD_OUT_SHARE
            with Progress("Reading the table"):
                editor = edit(self.path, model=model, **options)
        except GaintreeError as error:
            raise GaintreeError(self._with_upload_name(str(error)), cures=error.cures) from None
        if self.uploaded_as:
            history_of(editor).arguments["data"] = literal(self.uploaded_as)
        if model is None and not from_one_leaf:
            editor.grow()
        return Workbench(editor, plain_stem(self.path.name))

    @cached_property
    def reading(self) -> ReadResult:
        """The file, read and typed under the options."""
        assert self.path
        options = {name: value for name, value in self.options.items() if name != "test"}
        table_options, settings, files = grouped("studio", options)
        frame = None
        try:
            with Progress("Reading the table"), Workers(settings.threads) as workers:
                files, *_ = options_for_each(
                    files, self.path, settings.validation, self.options.get("test")
                )
                frame = whole_frame(
                    self.path, table_options.columns, files, "The studio", settings.threads
                )
                table = training_table(frame, table_options, needs_of(settings), workers)
        except GaintreeError as error:
            return ReadResult(frame, None, error)
        return ReadResult(frame, table, None)

    @cached_property
    def shown(self) -> Setup:
        """The record from which the page draws the set-up."""
        assert self.path
        frame, table, error = self.reading
        names = frame.names if frame else []
        summary = (
            f"{format_rows(frame.n_rows)} and {format_count(len(names), 'column')}."
            if frame
            else ""
        )
        if table:
            summary += f" {self._plan_text(table)}"
        classes, labels = [], []
        if table and 1 < len(table.schema.classes) <= MAX_CLASSES_LISTED:
            classes = list(map(str, table.schema.classes))
            labels = [shown_category(table.schema.target, code) for code in range(len(classes))]
        problem = None
        if error:
            problem = Problem(
                for_page(self._with_upload_name(str(error))), [cure.label for cure in error.cures]
            )
        return Setup(
            format_value(self.uploaded_as or self.path.name),
            summary,
            list(map(self._column_record, names)),
            ROLES,
            ALGORITHM_MENU,
            self.options.get("algorithm", AUTO),
            classes,
            labels,
            str(self.options.get("positive", "")),
            str(self.options.get("horizon", "")) if "duration" in self.options else None,
            [
                for_page(self._with_upload_name(notice))
                for notice in merged(table.notices if table else ())
            ],
            problem,
        )

    def _plan_text(self, table: Table) -> str:
        """Sentences on what the tree will predict, and how it will be tested."""
        target = table.schema.target
        leaf = one_leaf(target.root_stats(table.target, table.weights), target)
        text = f"The tree will predict {wording_of(leaf).aim}."
        if self._holds_out(table):
            text += f" {format_share(HELD_OUT_SHARE)} of the rows will be held out, to test it."
        return text

    def _holds_out(self, table: Table) -> bool:
        return "test" not in self.options and table.n_rows >= MIN_ROWS_TO_HOLD_OUT

    def _column_record(self, name: str) -> SetupColumn:
        kinds = (kind for kind, each in KIND_OPTIONS.items() if name in self.options.get(each, ()))
        column, note, role = self._column(name), "", self._role(name)
        if self._left_out(name):
            role, note = "ignored", "Left out, since it seems only to name the rows."
            if "duration" in self.options:
                note = "Left out, since it seems to name the rows, or to track the duration."
        kind, details = _describe(column) if column else ("", "")
        label = format_value(self._labels[name]) if self._labels.get(name) else ""
        return SetupColumn(name, label, role, next(kinds, "auto"), kind, details, note)

    @cached_property
    def _labels(self) -> dict[str, str]:
        """The columns' labels. A codebook that cannot be read is the `reading`'s error."""
        frame = self.reading.frame
        assert frame
        with suppress(GaintreeError):
            codebook = Codebook.of(self.options.get("labels")).over(frame.hints.labels)
            return codebook.column_labels(frame.names)
        return {}

    def _role(self, name: str) -> ColumnRole:
        table = self.reading.table
        if table and name == table.schema.target.name:
            return "target"
        if name in self.options.get("ignore", ()):
            return "ignored"
        return next((each for each in SINGLE_ROLES if self.options.get(each) == name), "input")

    def _left_out(self, name: str) -> Column | None:
        """The column, if training left it out without being asked to."""
        if not self.reading.table or self._role(name) != "input" or name in self._typed_columns:
            return None
        return self._column(name)

    @cached_property
    def _typed_columns(self) -> dict[str, Column]:
        """The columns that training read, by name."""
        if self.reading.table is None:
            return {}
        schema = self.reading.table.schema
        inputs = [each for column in schema.columns for each in column.inputs]
        return {each.name: each for each in (*inputs, *schema.columns, schema.target)}

    def _column(self, name: str) -> Column | None:
        """The column as training typed it, or else as its cells are. None if it is unreadable."""
        typed = self._typed_columns.get(name)
        if typed and (typed.profile or typed.categories):
            return typed
        assert self.reading.frame
        with suppress(GaintreeError):
            return encode(name, self.reading.frame.read(name), None).column
        return typed

    def _with_upload_name(self, text: str) -> str:
        """The text, with an upload called by its own name, and not by where it is kept."""
        if not (self.uploaded_as and self.path):
            return str(text)
        return text.replace(repr(os.fspath(self.path)), repr(self.uploaded_as))


def _format_bound(column: Column, value: float) -> str:
    return (
        format_ordered(column, value) if column.kind is Kind.DATE else format_amount(column, value)
    )


def _describe(column: Column) -> tuple[str, str]:
    """A column in words.

    Returns:
        Its kind, such as "3 categories", and its contents, such as "from 1 to 9; 2% blank".
    """
    profile, details = column.profile, []
    if column.numeric:
        kind = f"{column.kind}s"
        if profile and profile.first is not None and profile.last is not None:
            first, last = (_format_bound(column, end) for end in (profile.first, profile.last))
            details.append(f"from {first} to {last}")
    else:
        many = "levels, in order" if column.ordinal else "categories"
        kind = format_count(len(column.categories), "category", many)
        codes = range(len(column.categories))
        details.append(format_list([shown_category(column, code) for code in codes]))
    if profile and profile.blank_share:
        details.append(f"{format_share(profile.blank_share)} blank")
    return kind, "; ".join(details)
