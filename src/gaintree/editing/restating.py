"""Brings a model and a table to one schema, by columns' names and categories' values."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    present,
    recoded,
    sorted_categories,
    take,
)
from gaintree.cells.frame import UNSEEN, Categories, Cells, Frame
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError, suggestion
from gaintree.model import Model
from gaintree.options import TableOptions
from gaintree.predict.matching import wrong_length
from gaintree.predict.roles import no_target, roles_in
from gaintree.read.derived import DerivedFrame
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Array, Flags, Ints
from gaintree.support.workers import Workers
from gaintree.table.calendar import part_values
from gaintree.table.decisions import Needs
from gaintree.table.formulas import formulas_of
from gaintree.table.new_target import relearning_options
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.evidence import BY_PLACE, Reason, Rivals
from gaintree.tree.schema import Column, Kind, Schema, Value, inputs_of
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class ModelFrame(Frame):
    """A frame under a model's names, in which the model's columns are read as in prediction."""

    def __init__(self, frame: Frame, names: Mapping[str, str], known: Mapping[str, Column]) -> None:
        """`names` takes the frame's names to the model's, where they differ."""
        self._frame, self._known = frame, known
        self._own = {names.get(name, name): name for name in frame.names}
        self.names, self.n_rows, self.named = list(self._own), frame.n_rows, frame.named
        self.notices, self.concurrent = frame.notices, frame.concurrent

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        if name in self._known:
            # Its notation says whether a date has a zone, by which the date's parts are named.
            column = self._known[name]
            cells = self.read_as(name, column)
            return replace(cells, notation=column.notation) if column.kind is Kind.DATE else cells
        return self._frame.read(self._own[name], kind)

    def read_as(self, name: str, column: Column) -> Cells:
        return self._frame.read_as(self._own[name], column)

    def with_blanks(self, blanks: tuple[str, ...]) -> Self:
        view = super().with_blanks(blanks)
        view._frame = self._frame.with_blanks(blanks)
        return view

    def place(self, row: int) -> str:
        return self._frame.place(row)


def table_for(
    model: Model, frame: Frame, options: TableOptions, needs: Needs, workers: Workers
) -> Table:
    """The training table for editing a model.

    The columns that the tree uses keep the model's kinds and categories, and gain any new
    categories.
    """
    schema = model.schema
    formulas = formulas_of(options.derive, frame)
    derived = DerivedFrame(frame, formulas)
    if options.target is None and frame.named:
        if not (found := derived.find(schema.target.name)):
            raise no_target(schema, "to edit it on", frame.names)
        options = replace(options, target=found)
    roles = roles_in(schema, derived, options)[0]
    options = replace(options, **relearning_options(schema.target, derived, options))
    inputs = [name for name in roles.inputs if name not in formulas]
    if frame.named:
        names = {found: name for name in schema.inputs if (found := frame.find(name))}
    elif len(inputs) == len(schema.inputs):
        names = dict(zip(inputs, schema.inputs, strict=True))
    else:
        raise wrong_length(len(inputs), schema)
    known = {schema.columns[at].name: schema.columns[at] for at in model.tree.used_columns}
    read = inputs_of(known.values())
    for name in read:
        if name not in names.values():
            raise GaintreeError(
                f"The tree splits on {name!r}, and the table has no such column. "
                f"{suggestion(name, frame.names)}"
            )
    known |= {
        each.name: each for each in schema.columns if each.ordinal and each.name in names.values()
    }
    as_saved = roles.target.frame is derived and not roles.span
    target = {roles.target.name: schema.target} if as_saved else {}
    view = ModelFrame(frame, names, read | known | target)
    parts = {name for name, each in known.items() if each.derivation and name not in formulas}
    named = {name: each for name, each in known.items() if name not in parts}
    table = training_table(view, _with_kinds(options, view, named, model), needs, workers)
    table = _with_parts(table, view, [known[name] for name in sorted(parts)])

    columns, cells = list(table.schema.columns), list(table.columns)
    for at, column in enumerate(columns):
        if (old := known.get(column.name)) and old.numeric:
            columns[at] = replace(old, profile=column.profile)  # new rows are read as before
        elif old:
            columns[at], cells[at] = _united(old, column, cells[at])
    labels = table.target
    if schema.classes:
        _refuse_new(schema.target, table.schema.target.categories, "class")
        labels = _united(schema.target, table.schema.target, labels)[1].astype(np.int32)
    # The grid of times, and the hazard over it, are those of the table.
    own = table.schema.target if roles.span else schema.target
    united = Schema(tuple(columns), own, table.schema.inputs)
    return replace(table, schema=united, columns=tuple(cells), target=labels)


def _with_parts(table: Table, frame: Frame, parts: Iterable[Column]) -> Table:
    """The table with these parts of dates, even those that its rows span too little to be given."""
    columns = {column.name for column in table.schema.columns}
    rows = slice(None) if table.positions is None else table.positions
    for part in (each for each in parts if each.name not in columns):
        (date,) = part.inputs
        values = part_values(part, as_floats(take(frame.read_as(date.name, date), rows)))
        schema = replace(table.schema, columns=(*table.schema.columns, part))
        table = replace(table, schema=schema, columns=(*table.columns, values))
    return table


def _with_kinds(
    options: TableOptions, view: Frame, known: Mapping[str, Column], model: Model
) -> TableOptions:
    """The options with each known column's kind named, so that none is read another way."""

    def listed(option: str) -> list[str]:
        given = getattr(options, option)
        names = [given] if isinstance(given, str) else list(given or ())
        # The model's own options may name columns that this table does without.
        return [name for name in names if name in view.names or name not in model.schema.inputs]

    ordered = dict(options.ordered or {})
    for name, column in known.items():
        against = ["ignore", "categorical" if column.numeric else "numeric"]
        against += ["ordered"] * (tuple(ordered.pop(name, column.categories)) != column.categories)
        for option in against:
            if name in listed(option):
                raise GaintreeError(
                    f"`{option}` names {name!r}, but the model has that column as it is. "
                    "Leave it out of that option, or start from one leaf, without `model`."
                )
    # Levels stay levels, since `min_leaf` would pool the rare ones among plain categories.
    levels = {name: column.categories for name, column in known.items() if column.ordinal}
    for name in levels.keys() & view.names:
        cells = as_categories(view.read(name))
        _refuse_new(known[name], [cells.values[code] for code in present(cells)], "level")
    categorical = [*listed("categorical"), *(name for name in known if not known[name].numeric)]
    return replace(
        options,
        categorical=[name for name in categorical if name not in levels],
        numeric=[*listed("numeric"), *(name for name in known if known[name].numeric)],
        ignore=listed("ignore"),
        ordered=ordered | levels or None,
    )


def _refuse_new(old: Column, values: Iterable[Value], what: str) -> None:
    """Raises if a table has a level or a class that the model's column lacks."""
    matcher = Matcher.of(old)
    for value in values:
        if matcher.code(value) == UNSEEN:
            raise GaintreeError(
                f"Column {old.name!r} has {value!r}, which is not a {what} of the model's, such "
                f"as {old.categories[0]!r}. Respell it, leave those rows out, or learn a new tree."
            )


def _united(old: Column, new: Column, cells: Array) -> tuple[Column, Ints]:
    """A column with the categories of both, and the cells' codes among them."""
    codes = np.array(list(map(Matcher.of(old).code, new.categories)), np.int64)
    extra = [new.categories[at] for at in np.flatnonzero(codes == UNSEEN)]
    if extra:
        values = [*old.categories, *extra]
        codes[codes == UNSEEN] = np.arange(len(old.categories), len(values))
        both = sorted_categories(Categories(np.arange(len(values)), values, old.spellings))
        codes = np.where(codes < 0, codes, both.codes[codes])
        old = replace(old, categories=tuple(both.values), spellings=both.spellings)
    return replace(old, profile=new.profile), recoded(cells, codes)


def restated(model: Model, source: MemorySource) -> Tree:
    """The model's tree, with the columns, codes and counts of a source from `table_for`."""
    tree, splits, schema = model.tree, model.tree.splits, source.schema
    places = {column.name: at for at, column in enumerate(schema.columns)}
    moved = np.array([*(places.get(each.name, -1) for each in model.schema.columns), -1], np.int32)
    # New categories may come between the old ones, but do not change their order.
    codes, owners = splits.route_codes.copy(), np.repeat(splits.column, np.diff(splits.route_start))
    for at in tree.used_columns:
        if old := model.schema.columns[at].categories:
            new = {value: code for code, value in enumerate(schema.columns[moved[at]].categories)}
            codes[owners == at] = np.array([new[value] for value in old])[codes[owners == at]]
    routes = np.lexsort([codes, np.repeat(np.arange(len(tree)), np.diff(splits.route_start))])
    splits = replace(
        splits,
        column=moved[splits.column],
        route_codes=codes[routes],
        route_branches=splits.route_branches[routes],
    )
    monotone = sorted(
        (int(moved[at]), way) for at, way in tree.estimation.monotone if moved[at] >= 0
    )
    estimation = replace(tree.estimation, monotone=tuple(monotone))
    tree = replace(
        tree,
        target=schema.target,
        splits=splits,
        rivals=_rivals_among(tree.rivals, moved),
        estimation=estimation,
    )
    counted = source.recount(tree)
    return with_old_scores_marked(counted, differ(counted.counts.weighted, tree.counts.weighted))


def _rivals_among(rivals: Rivals, moved: Ints) -> Rivals:
    """The rivals whose columns are still there. A node whose winner is gone has none."""
    column = moved[rivals.column]
    there = (column >= 0) & (column[:, :1] >= 0)
    places = np.arange(column.shape[1]) < there.sum(axis=1, keepdims=True)
    kept = Rivals.none(*column.shape)
    for name in BY_PLACE:
        getattr(kept, name)[places] = (column if name == "column" else getattr(rivals, name))[there]
    same = there[:, :2].all(axis=1)
    kept.lead[same], kept.second_means[same] = rivals.lead[same], rivals.second_means[same]
    return kept


def differ(stats: NodeStats, other: NodeStats) -> Flags:
    """The nodes whose stats show that they hold other rows."""
    pairs = [(stats.total, other.total), (stats.mean, other.mean), (stats.largest, other.largest)]
    return ~np.all([np.isclose(*pair, rtol=1e-9, atol=0) for pair in pairs], axis=0)


def with_old_scores_marked(tree: Tree, changed: Flags) -> Tree:
    """The tree, with each changed node marked as having scores from other rows."""
    stale = changed & ~tree.is_leaf & (tree.reasons == Reason.SCORED)
    return replace(tree, reasons=np.where(stale, np.int8(Reason.KEPT), tree.reasons))
