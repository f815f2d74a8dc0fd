"""`edit`: change a tree by hand, on a table that is encoded once."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from gaintree.editing.alignment import aligned_tree
from gaintree.editing.editor import Editor
from gaintree.editing.held_out import (
    shared_rows_notices,
    table_of_test_rows,
    train_test_split,
)
from gaintree.editing.history import History, Snapshot, Step, argument_sources
from gaintree.editing.imported import counted_import, imported_tree, with_defaults
from gaintree.editing.resuming import MAY_HAVE_SEEN, Opened, held_out_choice, opened_for, reading_of
from gaintree.editing.source_file import SourceFile
from gaintree.editing.tables import EditorTables
from gaintree.errors import GaintreeError, Notice, NoticeKind, warn_of
from gaintree.learners.algorithms import algorithm_for, needs_of
from gaintree.learners.checks import check_options
from gaintree.learners.task import Task
from gaintree.learning import with_validation_opened
from gaintree.model import Model
from gaintree.options import (
    DECISION_OPTIONS,
    OPTIONS,
    FileOptions,
    TableOptions,
    TreeOptions,
    grouped,
    is_a,
    remembered,
)
from gaintree.sources.groups import grouped_table
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import options_for_each, whole_frame
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.tree import Tree

__all__ = ["Editor", "edit"]

EDIT_OPTIONS = [name for name in OPTIONS if name != "memory_limit"]
FIXED_BY_MODEL = ("algorithm", "task", "criterion", "monotone")
LOST_WEIGHTS = (
    "The model was learned with weights that it does not keep, so every row now counts the same. "
    "Give them again as `weights`."
)
LOST_GROUPS = (
    "The model's rows were in groups, and these are in none, so every row now counts as evidence. "
    "If they belong together, give `groups`."
)


def edit(
    data: Any, target: Any = None, *, model: Any = None, test: Any = None, **options: Any
) -> Editor:
    """An editor of a model's tree, or of one leaf, whose counts are always those of these rows.

    `model` may also be the textbook's nested dict, or a fitted scikit-learn tree.

    `test` is a second table, whose figures are shown beside the training rows', or else a share
    of `data` to hold out for that, such as 0.25. `options` are those of `learn`. With a model,
    they are by default the model's own, and its own table has the same rows held out as before.
    """
    imported = imported_tree(model)
    shown = imported if imported and not imported.is_literal else model
    sources = argument_sources(
        {"data": data, "target": target, "model": shown, "test": test, **options}
    )
    if imported:
        if is_a(test, Real):
            raise GaintreeError(MAY_HAVE_SEEN)
        model, options = None, with_defaults(imported, options)
    elif model is not None:
        options = _with_model_options(model, options)
    table_options, settings, files = grouped("edit", options, EDIT_OPTIONS)
    table_options = replace(table_options, target=target)
    # A model does not keep its validation table, which only `grow` needs.
    can_grow = model is None or settings.prune not in ("pre", "post") or "validation" in options
    asked = settings if can_grow else replace(settings, prune=None)
    check_options(asked)
    files, validation_files, test_files = options_for_each(files, data, asked.validation, test)
    asked = with_validation_opened(asked, table_options, validation_files)

    workers = Workers(settings.threads)  # whose threads end when the editor is let go
    if model is None:
        frame = whole_frame(data, table_options.columns, files, "The editor", settings.threads)
        if imported:
            table, table_options = imported.table(frame, table_options, needs_of(asked), workers)
        else:
            table = training_table(frame, table_options, needs_of(asked), workers)
        file = SourceFile.of(data, files, table_options.columns, None)
        opened = Opened(table, reading_of(table_options.columns, files), file)
    else:
        opened = opened_for(
            model, data, table_options, files, needs_of(asked), settings.threads, workers
        )
        table, asked = _without_unordered_monotone(opened.table, asked)
    choice = held_out_choice(opened, model, test, workers)
    table = grouped_table(replace(table, notices=(*table.notices, *choice.notices)), workers)
    if choice.counts is None:
        table, held_out = _with_test_table(
            table, test, table_options, test_files, settings.threads, workers
        )
    else:
        table, held_out = train_test_split(table, choice.counts)

    algorithm = algorithm_for(asked, table)
    source = MemorySource.of(table, algorithm.binned, workers)
    task = Task(algorithm, source, table.notices, table_options, asked, Progress("Growing"))
    if model is None:
        tree = _single_leaf(task)
    else:
        tree = _reconciled(aligned_tree(model, source), task, options)
        task.remembered = remembered(
            replace(table_options, task=model.options.get("task")),
            replace(settings, prune=task.options.prune or settings.prune),
        )
        if model.tree.counts.is_weighted and not source.weighted and "weights" not in options:
            task.notices = [*task.notices, Notice(LOST_WEIGHTS, warns=True)]
        if model.tree.counts.by_group and table.groups is None and "groups" not in options:
            task.notices = [*task.notices, Notice(LOST_GROUPS, warns=True)]
    warn_of(task.notices)
    holds_out = choice.counts is not None
    tables = EditorTables(task, source, can_grow, table_options, held_out, holds_out, choice.origin)
    test_file = SourceFile.of(test, test_files, table_options.columns, table.schema)
    tables = replace(tables, file=opened.file, test_file=test_file)
    if model is not None:
        tables = tables.with_decision(task.decision)
    if imported:
        tree, departure = counted_import(imported, tables, tree)
    else:
        tree, departure = tables.counted(tree), None
    return Editor(History(sources, [Snapshot(Step("", ""), tables, tree)], departure=departure))


def _with_test_table(
    table: Table,
    test: Any,
    options: TableOptions,
    files: FileOptions,
    threads: int | None,
    workers: Workers,
) -> tuple[Table, Table | None]:
    """Reads the second table that `test` gives, if any.

    Returns:
        The training rows, and the test rows or None. The first are a copy, as the table may be a
        view of the user's arrays, which they are free to change between steps.
    """
    table = table.take(np.arange(len(table)))
    if test is None:
        return table, None
    frame = whole_frame(test, options.columns, files, "`test`", threads, table.schema)
    held_out = table_of_test_rows(frame, table.schema, options, workers)
    shared = shared_rows_notices(table, held_out)
    notices = tuple(dict.fromkeys([*table.notices, *held_out.notices, *shared]))
    return replace(table, notices=notices), held_out


def _single_leaf(task: Task) -> Tree:
    tree = task.learned(replace(task.job, max_depth=0, split_first=(), validation=None)).tree
    # How far to shrink estimates is judged from a tree's fit, and one leaf says nothing of it.
    return replace(tree, estimation=replace(tree.estimation, shrinkage=0.0))


def _reconciled(tree: Tree, task: Task, options: Mapping[str, Any]) -> Tree:
    """A model's tree with the task's monotone constraints and decision. It changes the task too.

    The task first takes the tree's own constraints, and its decision unless `options` name one.
    """
    # `with_decision` may have changed the class that the option's directions were for.
    monotone = tuple(sorted(dict([*task.job.monotone, *tree.estimation.monotone]).items()))
    task.job = replace(task.job, monotone=monotone)
    if all(options.get(name) is None for name in DECISION_OPTIONS):
        task.decision = tree.decision
    tree = replace(tree, estimation=replace(tree.estimation, monotone=monotone))
    return tree.with_decision(task.decision)


def _without_unordered_monotone(table: Table, options: TreeOptions) -> tuple[Table, TreeOptions]:
    """The table and the options without any monotone column that has lost its levels.

    A saved model keeps no levels of a column that its tree does not use.
    """
    monotone, columns = options.monotone or {}, table.schema.columns
    lost = [
        each.name
        for each in columns
        if each.name in monotone and not (each.numeric or each.ordinal)
    ]
    kept = [at for at, each in enumerate(columns) if each.name not in lost]
    notices = [
        Notice(
            f"Left out column {name!r}, which is monotone, as the model has not kept its levels. "
            "To split on it, give them in `ordered`.",
            kind=NoticeKind.LEFT_OUT_COLUMN,
        )
        for name in lost
    ]
    table = replace(table.select(kept), notices=(*table.notices, *notices))
    names = {each.name for each in table.schema.columns}
    return table, replace(
        options, monotone={name: way for name, way in monotone.items() if name in names}
    )


def _with_model_options(model: Model, options: dict[str, Any]) -> dict[str, Any]:
    """The model's own options, overridden by those that were given, if they may change."""
    own = {**model.options, "algorithm": model.algorithm, "task": model.schema.target.task}
    for name in FIXED_BY_MODEL:
        if options.get(name) not in (None, own.get(name)):
            raise GaintreeError(
                f"A model is edited under its own `{name}`. "
                "Leave that out, or start from one leaf, without `model`."
            )
    if isinstance(added := options.get("derive") or {}, Mapping):
        options = options | {"derive": _with_formulas_of(model, added) or None}
    return own | {name: value for name, value in options.items() if name not in FIXED_BY_MODEL}


def _with_formulas_of(model: Model, added: Mapping[str, str]) -> dict[str, str]:
    """The model's own formulas, and then any new ones."""
    own = model.options.get("derive", {})
    for name, text in added.items():
        if own.get(name, text) != text:
            raise GaintreeError(
                f"`derive` gives {name!r} another formula than the model has, {own[name]!r}. "
                "Give the new column another name, or start from one leaf, without `model`."
            )
    return {**own, **added}
