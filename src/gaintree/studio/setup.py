"""The studio's set-up: a file with its options, each change to them, and any error in them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from gaintree.columns.roles import as_list
from gaintree.editing import edit
from gaintree.editing.editor import history_of
from gaintree.editing.history import literal
from gaintree.errors import Cure, GaintreeError, merged
from gaintree.fitting.draft import one_leaf
from gaintree.options import without_defaults
from gaintree.options.doors import COLUMN_CHOICES, for_page, options_named
from gaintree.render.wording import wording_of
from gaintree.studio.answers import Problem, Setup
from gaintree.studio.first_rows import first_rows
from gaintree.studio.form import FormBuilder, label_of_option
from gaintree.studio.form_values import FILES, changed_value
from gaintree.studio.requests import ColumnRole, ReadAs
from gaintree.studio.saving import plain_stem
from gaintree.studio.setup_columns import KINDS, ROLES, ColumnChoices
from gaintree.studio.table_reading import AFTER_READING, TableReading
from gaintree.studio.uploads import Upload
from gaintree.studio.workbench import Workbench
from gaintree.support.progress import Progress
from gaintree.table.table import Table
from gaintree.tree.formatting import format_count, format_rows, format_share, format_value

HELD_OUT_SHARE = 0.25
MIN_ROWS_TO_HOLD_OUT = 300


@dataclass(frozen=True, eq=False)
class TableSetup:
    """A file with the options of `edit` for it. A change gives a new set-up."""

    path: Path | None  # None until a file is uploaded
    options: Mapping[str, Any]
    uploaded_as: str | None = None  # the name that the user knows, if `path` is an upload's copy
    first_options: Mapping[str, Any] | None = None  # the command's, with which each upload starts
    # The same as `uploaded_as` for the files that options name, by the paths of their copies.
    file_names: Mapping[str, str] = field(default_factory=dict)

    def of_upload(self, path: Path, name: str) -> Self:
        """The set-up of an uploaded file. It has the command's options if that named no file."""
        options = self.options if self.path is None else self.first_options or {}
        return type(self)(path, options, name, options)

    def with_options(self, **changes: Any) -> Self:
        """The set-up with these options changed. None restores a default."""
        given = without_defaults({**self.options, **changes})
        if given == self.options:
            return self
        changed = replace(self, options=given)
        if "reading" in vars(self) and changes.keys() <= AFTER_READING:
            vars(changed)["reading"] = self.reading  # a large file takes seconds to read
        return changed

    def with_field(self, option: str, key: Sequence[str], texts: Sequence[str]) -> Self:
        """The set-up with one field of the form changed."""
        old, changes = self.options.get(option), {}
        if option == "columns" and old is None:
            old = self.reading.names
            if "header" in self.reading.file_options:  # or new names would make data of the old
                changes["header"] = self.options.get("header", True)
        return self.with_options(**changes, **{option: changed_value(option, old, key, texts)})

    def without(self, option: str) -> Self:
        """The set-up with an option at its default."""
        return self.with_options(**{option: None})

    def with_file(self, option: str, upload: Upload) -> Self:
        """The set-up with an uploaded file as an option's value."""
        path = os.fspath(upload.path)
        named = replace(self, file_names={**self.file_names, path: upload.name})
        return named.with_options(**{option: path})

    def with_column(self, name: str, role: ColumnRole | None, read_as: ReadAs | None) -> Self:
        """The set-up with a column's role or kind changed."""
        changes = ColumnChoices(self.reading, self.options).changes(name, role, read_as)
        if role == "target" and name != self.reading.target:
            changes = dict.fromkeys(self._said_of_target(name)) | changes
        return self.with_options(**changes)

    def _said_of_target(self, new_target: str) -> list[str]:
        """The options that only describe the present target, as the page shows beside its name.

        Others, such as the costs, stay when it changes. If they do not suit the next, it says so.
        """
        reading, names = self.reading, []
        if reading.target in as_list(self.options.get("numeric")):
            names.append("task")
        if reading.target and (positive := set(map(str, as_list(self.options.get("positive"))))):
            old, new = (
                set(map(str, reading.values(each))) for each in (reading.target, new_target)
            )
            if positive <= old and not positive <= new:
                names.append("positive")
        return names

    @property
    def cures(self) -> tuple[Cure, ...]:
        """The changes of options that would get past the error in reading the file, if any."""
        return self.reading.error.cures if self.reading.error else ()

    def with_cure(self, place: int) -> Self:
        """The set-up with the options of the cure at this place on the page applied."""
        if not 0 <= place < len(self._offered_cures):
            raise GaintreeError("There is no such cure to apply.")
        changes = {
            name: as_list(self.options.get(name)) + value if isinstance(value, list) else value
            for name, value in self._offered_cures[place].options.items()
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
        for name in FILES:
            if known_as := self.file_names.get(str(options.get(name))):
                history_of(editor).arguments[name] = literal(known_as)
        if model is None and not from_one_leaf:
            editor.grow()
        return Workbench(editor, plain_stem(self.path.name))

    @cached_property
    def reading(self) -> TableReading:
        """The file, read and typed under the options."""
        assert self.path
        return TableReading(self.path, self.options)

    @cached_property
    def _refusal(self) -> GaintreeError | None:
        return self.reading.refusal(self.options)

    @cached_property
    def _offered_cures(self) -> list[Cure]:
        """The refusal's own cures, and then one to reset each option that it finds fault with."""
        if self._refusal is None:
            return []
        named = [name for name in options_named(str(self._refusal)) if name in self.options]
        # A choice in the table of columns is undone there, unless its column is gone.
        names = set(self.reading.names)
        resets = [
            Cure(f"Reset “{label_of_option(name)}”", {name: None})
            for name in named
            if name not in COLUMN_CHOICES or not names.issuperset(self._columns_in(name))
        ]
        return [*self._refusal.cures, *resets]

    def _columns_in(self, option: str) -> list[str]:
        value = self.options[option]
        return list(value) if isinstance(value, Mapping) else as_list(value)

    @cached_property
    def shown(self) -> Setup:
        """The record from which the page draws the set-up."""
        assert self.path
        frame, table = self.reading.frame, self.reading.table
        summary, problem = "", None
        if frame:
            summary = f"{format_rows(frame.n_rows)} and {format_count(len(frame.names), 'column')}."
        if table:
            summary += f" {self._plan_text(table)}"
        if self._refusal:
            labels = [cure.label for cure in self._offered_cures]
            problem = Problem(self._worded(str(self._refusal)), labels)
        return Setup(
            format_value(self.uploaded_as or self.path.name),
            summary,
            ColumnChoices(self.reading, self.options).records(),
            ROLES,
            KINDS,
            FormBuilder(self.reading, self.options, self.file_names).form(),
            first_rows(self.reading),
            list(map(self._worded, merged(table.notices if table else ()))),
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

    def _worded(self, message: str) -> str:
        return for_page(self._with_upload_name(message))

    def _with_upload_name(self, text: str) -> str:
        """The text, with each upload called by its own name, and not by where it is kept."""
        names = dict(self.file_names)
        if self.uploaded_as and self.path:
            names[os.fspath(self.path)] = self.uploaded_as
        for path, name in names.items():
            text = text.replace(repr(path), repr(name))
        return str(text)
