"""Aligns a model with a table: gives both one schema, by columns' names and categories' values."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

import numpy as np

from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    present,
    recoded,
    sorted_categories,
    take,
)
from gaintree.cells.frame import UNSEEN, Categories, Cells, Frame, Hints
from gaintree.cells.matcher import Matcher
from gaintree.columns.roles import as_list
from gaintree.errors import GaintreeError, suggestion
from gaintree.model import Model
from gaintree.options import TableOptions
from gaintree.predict.matching import wrong_length
from gaintree.predict.roles import no_target, roles_in
from gaintree.read.derived import DerivedFrame
from gaintree.read.view import FrameView
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Array, Ints
from gaintree.support.workers import Workers
from gaintree.table.calendar import part_values
from gaintree.table.codebook import Codebook, labels_of
from gaintree.table.formulas import formulas_of
from gaintree.table.plan import AlgorithmNeeds
from gaintree.table.scales import level_codes
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.targets.spans import relearning_options
from gaintree.tree.column import Column, Kind, Value, inputs_of
from gaintree.tree.evidence import COMPETITOR_TABLES, Competitors
from gaintree.tree.schema import Schema
from gaintree.tree.split import Splits
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree


class ModelView(FrameView):
    """A frame under a model's names, in which the model's columns are read as in prediction."""

    def __init__(self, frame: Frame, names: Mapping[str, str], known: Mapping[str, Column]) -> None:
        """`names` takes the frame's names to the model's, where they differ."""
        super().__init__(frame)
        self._known = known
        self._own = {names.get(name, name): name for name in frame.names}
        self.names = list(self._own)
        # The model, and not the file, says which column plays which part.
        self.hints = Hints(labels=frame.hints.labels, floored=frame.hints.floored)

    def find(self, name: str) -> str | None:
        return Frame.find(self, name)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        if name not in self._known:
            return self.whole.read(self._own[name], kind)
        # Its notation says whether a date has a zone, by which the date's parts are named.
        column = self._known[name]
        cells = self.read_as(name, column)
        if column.ordinal:
            return _as_levels(column, as_categories(cells))
        return replace(cells, notation=column.notation) if column.kind is Kind.DATE else cells

    def read_as(self, name: str, column: Column) -> Cells:
        return self.whole.read_as(self._own[name], column)


def _as_levels(scale: Column, cells: Categories) -> Categories:
    """The cells, with each value that a scale has a place for written as the level there."""
    codes = level_codes(scale, cells.values)
    values = [
        scale.categories[code] if code >= 0 else value
        for code, value in zip(codes, cells.values, strict=True)
    ]
    return replace(cells, values=values)


def aligned_table(
    model: Model, frame: Frame, options: TableOptions, needs: AlgorithmNeeds, workers: Workers
) -> Table:
    """The training table for editing a model.

    The columns that the tree uses keep the model's kinds and categories, and gain any new
    categories. The others are typed afresh.
    """
    # Find the target and the inputs among the frame's columns and its formulas.
    schema = model.schema
    formulas = formulas_of(options.derive, frame)
    derived = DerivedFrame(frame, formulas)
    options = _with_target(options, schema, derived)
    roles, _ = roles_in(schema, derived, options)
    options = replace(options, **relearning_options(schema.target, derived, options))
    names = _model_names(schema, frame, [name for name in roles.inputs if name not in formulas])

    # Read the columns that the model knows as it does in prediction.
    known = _known_columns(model, frame, set(names.values()))
    read_as = inputs_of(known.values()) | known
    if schema.target.is_plain_column and roles.target.frame is derived:
        read_as[roles.target.name] = schema.target
    view = ModelView(frame, names, read_as)

    # The parts of dates are no columns of the frame, and so no option can name them.
    date_parts = sorted(name for name in known if known[name].derivation and name not in formulas)
    nameable = {name: column for name, column in known.items() if name not in date_parts}
    labels = Codebook.of(options.labels).over(labels_of(schema))
    options = replace(options, labels=labels)
    table = training_table(view, _with_kinds(options, view, nameable, model), needs, workers)
    table = _with_date_parts(table, view, [known[name] for name in date_parts])

    # The model's own records of its columns lack any new labels, which the table's have.
    labels = labels.as_in(table.schema)
    table = _with_saved_target(_with_saved_columns(table, known), schema.target)
    return replace(table, schema=labels.labelled(table.schema))


def _with_target(options: TableOptions, schema: Schema, frame: Frame) -> TableOptions:
    """The options, with the model's target named if they name none."""
    if options.target is not None or not frame.named:
        return options
    if not (found := frame.find(schema.target.name)):
        raise no_target(schema, "to edit it on", frame.names)
    return replace(options, target=found)


def _model_names(schema: Schema, frame: Frame, inputs: Sequence[str]) -> dict[str, str]:
    """The model's name for each of its inputs, by the frame's. Unnamed `inputs` go by place."""
    if frame.named:
        return {found: name for name in schema.inputs if (found := frame.find(name))}
    if len(inputs) != len(schema.inputs):
        raise wrong_length(len(inputs), schema)
    return dict(zip(inputs, schema.inputs, strict=True))


def _known_columns(model: Model, frame: Frame, present: Set[str]) -> dict[str, Column]:
    """The model's columns that are to stay as they are: those that it splits on, and its scales."""
    columns = model.schema.columns
    used = [columns[at] for at in model.tree.used_columns]
    for name in inputs_of(used):
        if name not in present:
            raise GaintreeError(
                f"The tree splits on {name!r}, and the table has no such column. "
                f"{suggestion(name, frame.names)}"
            )
    scales = [column for column in columns if column.ordinal and column.name in present]
    return {column.name: column for column in [*used, *scales]}


def _with_saved_columns(table: Table, known: Mapping[str, Column]) -> Table:
    """The table with the model's own record of each known column, so new rows read as before."""
    columns, cells = list(table.schema.columns), list(table.columns)
    for at, column in enumerate(columns):
        if (old := known.get(column.name)) and old.numeric:
            columns[at] = replace(old, profile=column.profile)
        elif old:
            columns[at], cells[at] = _with_categories_of(old, column, cells[at])
    schema = replace(table.schema, columns=tuple(columns))
    return replace(table, schema=schema, columns=tuple(cells))


def _with_saved_target(table: Table, saved: Target) -> Table:
    """The table with the model's target, unless that is learned anew, as a grid of times is."""
    if not saved.is_plain_column:
        return table
    outcomes, found = table.target, table.schema.target
    if saved.has_classes:
        _refuse_new(saved, found.categories, "class")
        outcomes = _with_categories_of(saved, found, outcomes)[1].astype(np.int32)
    return replace(table, schema=replace(table.schema, target=saved), target=outcomes)


def _with_date_parts(table: Table, frame: Frame, parts: Iterable[Column]) -> Table:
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
        names = as_list(getattr(options, option))
        # The model's own options may name columns that this table does without.
        return [name for name in names if name in view.names or name not in model.schema.inputs]

    ordered = dict(options.ordered or {})
    for name, column in known.items():
        conflicting = ["ignore", "categorical" if column.numeric else "numeric"]
        if tuple(ordered.pop(name, column.categories)) != column.categories:
            conflicting.append("ordered")
        for option in conflicting:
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
        categorical=[name for name in categorical if name not in list(levels)],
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


def _with_categories_of(old: Column, new: Column, cells: Array) -> tuple[Column, Ints]:
    """Adds to the `old` column the categories that only the `new` one has.

    Returns:
        That column, and the new column's `cells` as codes of its categories.
    """
    codes = np.array(list(map(Matcher.of(old).code, new.categories)), np.int64)
    extra = [new.categories[at] for at in np.flatnonzero(codes == UNSEEN)]
    if extra:
        values = [*old.categories, *extra]
        codes[codes == UNSEEN] = np.arange(len(old.categories), len(values))
        both = sorted_categories(Categories(np.arange(len(values)), values, old.spellings))
        codes = np.where(codes < 0, codes, both.codes[codes])
        old = replace(old, categories=tuple(both.values), spellings=both.spellings)
    return replace(old, profile=new.profile), recoded(cells, codes)


def aligned_tree(model: Model, source: MemorySource) -> Tree:
    """The model's tree, with the columns, codes and counts of a source from `aligned_table`."""
    tree, schema = model.tree, source.schema
    # Each old column's new index, or -1 if it is gone. The extra entry takes -1 to itself.
    places = {column.name: at for at, column in enumerate(schema.columns)}
    moved = np.array([*(places.get(each.name, -1) for each in model.schema.columns), -1], np.int32)
    monotone = [(int(moved[at]), way) for at, way in tree.estimation.monotone if moved[at] >= 0]
    tree = replace(
        tree,
        target=schema.target,
        splits=_aligned_splits(model, schema, moved),
        competitors=_aligned_competitors(tree.competitors, moved),
        estimation=replace(tree.estimation, monotone=tuple(sorted(monotone))),
    )
    return recounted(tree, source)


def _aligned_splits(model: Model, schema: Schema, moved: Ints) -> Splits:
    """The model's splits, with the indices of columns and the codes of categories in `schema`."""
    splits = model.tree.splits
    nodes = np.repeat(np.arange(len(splits)), np.diff(splits.route_start))
    codes, columns = splits.route_codes.copy(), splits.column[nodes]
    for at in model.tree.used_columns:
        if old := model.schema.columns[at].categories:
            new = {value: code for code, value in enumerate(schema.columns[moved[at]].categories)}
            codes[columns == at] = np.array([new[value] for value in old])[codes[columns == at]]
    order = np.lexsort([codes, nodes])  # each node's codes must ascend
    return replace(
        splits,
        column=moved[splits.column],
        route_codes=codes[order],
        route_branches=splits.route_branches[order],
    )


def _aligned_competitors(competitors: Competitors, moved: Ints) -> Competitors:
    """The competitors whose columns are still there. A node whose winner is gone has none."""
    old = replace(competitors, column=moved[competitors.column])
    stays = (old.column >= 0) & (old.column[:, :1] >= 0)
    places = np.arange(stays.shape[1]) < stays.sum(axis=1, keepdims=True)  # the gaps are closed
    new = Competitors.none(*stays.shape)
    for name in COMPETITOR_TABLES:
        getattr(new, name)[places] = getattr(old, name)[stays]
    same_first_two = stays[:, :2].all(axis=1)
    new.lead[same_first_two] = old.lead[same_first_two]
    new.second_means[same_first_two] = old.second_means[same_first_two]
    return new


def recounted(tree: Tree, source: MemorySource) -> Tree:
    """The tree counted on a source. A split whose rows change is marked as scored on other rows."""
    counted = source.recount(tree)
    new, old = counted.counts.weighted, tree.counts.weighted
    pairs = [(new.total, old.total), (new.mean, old.mean), (new.largest, old.largest)]
    same_rows = np.all([np.isclose(*pair, rtol=1e-9, atol=0) for pair in pairs], axis=0)
    return counted.scored_on_other_rows(~same_rows)
