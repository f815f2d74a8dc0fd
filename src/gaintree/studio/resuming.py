"""Going on with a tree: one from a file, or the one that was left for the Table screen."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from gaintree.editing.editor import history_of
from gaintree.editing.imported.files import open_tree
from gaintree.editing.resuming import OTHER_DEAL, OTHER_ROWS
from gaintree.errors import GaintreeError, NoticeKind, of_kind
from gaintree.model import Model
from gaintree.options import DECISION_OPTIONS
from gaintree.options.doors import for_page
from gaintree.studio.answers import Resuming, SavedFile
from gaintree.studio.model_options import beside_model, options_of
from gaintree.studio.saving import FoundTree
from gaintree.studio.setup import TableSetup
from gaintree.studio.uploads import Purpose, Upload
from gaintree.studio.workbench import Workbench
from gaintree.tree.formatting import format_leaves, format_rows

TO_TEST = "To test it, press Table and add a test table."


@dataclass(frozen=True, eq=False)
class GivenTree:
    """A tree to be opened on a table."""

    tree: Model | dict[Any, Any]
    file: str | None  # as the user knows it; None if the tree is from no file
    problem: str = ""  # why it did not open on the table that is being set up

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        try:
            return cls(open_tree(path, name), name)
        except GaintreeError as error:
            message = str(error).replace(repr(os.fspath(path)), repr(name))
            raise GaintreeError(message) from None

    @property
    def called(self) -> str:
        return "the tree" if self.file is None else repr(self.file)


class ClosedTree(NamedTuple):
    """A workbench that was left for the Table screen, with all that it was opened on."""

    workbench: Workbench
    setup: TableSetup
    uploads: Mapping[Purpose, Upload]

    def differs_from(self, setup: TableSetup) -> bool:
        return (setup.path, setup.options) != (self.setup.path, self.setup.options)

    def changes_in(self, setup: TableSetup) -> dict[str, Any]:
        """The options that the user has since changed for its table. None is one taken away."""
        if setup.path != self.setup.path:
            return {}
        old, new = self.setup.options, setup.options
        names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        target = self.workbench.model().schema.target.name
        if "target" in names and new.get("target") != target:
            raise GaintreeError(
                f"This tree predicts {target!r}. To predict another column, grow a new tree."
            )
        if set(names) & set(DECISION_OPTIONS):  # which make one decision together
            names += DECISION_OPTIONS
        return {name: new.get(name) for name in names}


class Resumed(NamedTuple):
    workbench: Workbench
    setup: TableSetup  # with the tree's roles and options
    message: str


def renamed_target(given: GivenTree, setup: TableSetup) -> dict[str, Any]:
    """The target that was chosen for a table that has no column of the name of a model's."""
    tree, target = given.tree, setup.options.get("target")
    if target is None or not isinstance(tree, Model):
        return {}
    return {} if tree.schema.target.name in setup.reading.names else {"target": target}


def resumed(given: GivenTree, setup: TableSetup, changes: Mapping[str, Any]) -> Resumed:
    """Opens a tree on a table. A model brings its own roles and options, but for the `changes`."""
    tree = given.tree
    kept = beside_model(setup.options, tree) if isinstance(tree, Model) else dict(setup.options)
    kept |= changes
    workbench = replace(setup, options=kept).workbench(False, tree)
    if isinstance(tree, Model):
        if given.file is not None:
            history_of(workbench.editor).arguments["model"] = f"gaintree.load({given.file!r})"
        own = options_of(workbench.model())
        setup = replace(setup, options={}).with_options(**own | kept)
        setup = setup.with_options(ordered=own.get("ordered"))
    assert setup.path
    opened = f"Opened {given.called} on {setup.uploaded_as or setup.path.name!r}."
    basis = _basis(workbench) if isinstance(tree, Model) else _on_dict(workbench)
    return Resumed(workbench, setup, f"{opened} {basis}".strip())


def resuming_view(
    setup: TableSetup, waiting: GivenTree | None, closed: ClosedTree | None, found: list[FoundTree]
) -> Resuming:
    """What the start page offers to go on with."""
    waits = left = ""
    if waiting:
        waits = f"{waiting.called} is a tree{_description(waiting.tree)}. " + (
            "Open another file, or change how this one is read and press Open the tree."
            if setup.path
            else "Now drop its table here, or choose it."
        )
    is_changed = closed is not None and closed.differs_from(setup)
    if closed:
        left = f"Your tree{_description(closed.workbench.model())} is kept, with its steps."
        left += " Going back to it undoes the changes made here." if is_changed else ""
    files = [SavedFile(each.path.name, each.note) for each in found]
    return Resuming(waits, waiting.problem if waiting else "", left, is_changed, files)


def _description(tree: Model | dict[Any, Any]) -> str:
    if not isinstance(tree, Model):
        return ""
    return f" of {format_leaves(tree.n_leaves)} that predicts {tree.schema.target.name!r}"


def _on_dict(workbench: Workbench) -> str:
    """Sentences on the answers that a dict has lost, and on why it has no lesson if it has none."""
    task = history_of(workbench.editor).current.tables.task
    unchecked = [] if task.algorithm.best_first else [str(workbench.editor.departure)]
    return for_page(" ".join([*of_kind(NoticeKind.CHANGED_ANSWERS, task.notices), *unchecked]))


def _basis(workbench: Workbench) -> str:
    """Sentences on which of a model's figures can still be taken as a test of it."""
    tables = history_of(workbench.editor).current.tables
    if tables.test is not None:
        rows = format_rows(tables.test.n_rows)
        return f"The same {rows} are held out as before." if tables.holds_out else ""
    lost = [each for each in tables.task.notices if each in (OTHER_ROWS, OTHER_DEAL)]
    seen = "It may have learned from any of these rows, so none are held out."
    return f"{lost[0] if lost else seen} {TO_TEST}"
