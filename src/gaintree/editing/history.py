"""An editor's undo and redo stacks, and the Python script that repeats its steps."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gaintree.editing.imported.departure import Departure
from gaintree.editing.tables import EditorTables
from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.options import KEPT, OPTIONS
from gaintree.predict.counting import NewRows, count_as_new
from gaintree.tree.tree import Tree

MAY_HOLD_ROWS = ["data", "test", *(name for name, spec in OPTIONS.items() if spec.holds_rows)]


class Step(NamedTuple):
    """One change that was made in an editor."""

    label: str  # for people, such as "split node 3 on income"
    call: str  # the editor's method, with its arguments
    node: int = 0  # the number of the node that it changed, if any
    notices: Sequence[str] = ()  # the learner's, on what it grew


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An editor's tables and tree after a step."""

    step: Step
    tables: EditorTables
    tree: Tree

    @cached_property
    def model(self) -> Model:
        return self.tables.model(self.tree)

    @cached_property
    def held_out(self) -> NewRows | None:
        """The test rows, counted down the tree."""
        test = self.tables.test
        return count_as_new(self.tree, test).rescaled() if test else None


@dataclass
class History:
    """The snapshots that an editor has passed through, and those that it has undone."""

    arguments: dict[str, str]  # the source of each argument of `edit`
    done: list[Snapshot]  # the first is as the editor began
    undone: list[Snapshot] = field(default_factory=list)
    listeners: list[Callable[[], None]] = field(default_factory=list)  # called after each change
    departure: Departure | None = None  # of the dict that the editor began with, if any

    @property
    def current(self) -> Snapshot:
        return self.done[-1]

    def add(self, snapshot: Snapshot) -> None:
        self.undone.clear()
        self._push(self.done, snapshot)

    def undo(self) -> None:
        if len(self.done) == 1:
            raise GaintreeError("There is nothing to undo: the tree is as the editor began with.")
        self._push(self.undone, self.done.pop())

    def redo(self) -> None:
        if not self.undone:
            raise GaintreeError("There is nothing to redo: no step has just been undone.")
        self._push(self.done, self.undone.pop())

    def script(self, refitted: bool = False) -> str:
        """Python that repeats the steps. `refitted` then counts the held-out rows in too."""
        lines = ["import gaintree", ""]
        if names := [name for name, source in self.arguments.items() if source == name]:
            listed = ", ".join(f"`{name}`" for name in names)
            lines.append(f"# First set {listed} to what `gaintree.edit` was given.")
        given = [
            source if name == "data" else f"{name}={source}"
            for name, source in self.arguments.items()
        ]
        lines.append(f"editor = gaintree.edit({', '.join(given)})")
        lines += [f"editor.{snapshot.step.call}" for snapshot in self.done[1:]]
        lines.append("model = editor.refitted()" if refitted else "model = editor.model")
        return "\n".join(lines) + "\n"

    def _push(self, stack: list[Snapshot], snapshot: Snapshot) -> None:
        stack.append(snapshot)
        for listener in self.listeners:
            listener()


def call_of(method: str, *arguments: Any, **options: Any) -> str:
    """The source of a call, without the options that are None."""
    given = [literal(each) for each in arguments]
    given += [f"{name}={literal(each)}" for name, each in options.items() if each is not None]
    return f"{method}({', '.join(given)})"


def argument_sources(arguments: Mapping[str, Any]) -> dict[str, str]:
    """The source of each argument of `edit`. Data in memory goes by the argument's name."""
    sources = {}
    for name, value in arguments.items():
        # Beside a model, None is not a default: it overrides the option that the model kept.
        overrides = arguments["model"] is not None and name in KEPT
        if value is None and not overrides:
            continue
        is_data = name in MAY_HOLD_ROWS and isinstance(value, list | tuple | Mapping)
        try:
            sources[name] = name if is_data else literal(value)
        except TypeError:
            sources[name] = name
    return sources


def literal(value: Any) -> str:
    """Source that evaluates to a plain value. Anything else raises a TypeError."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        items = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (str, bool, int, float):
        return repr(value)
    raise TypeError(type(value))
