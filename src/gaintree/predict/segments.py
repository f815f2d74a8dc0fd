"""The table that goes to a committee: a tree's leaves, ranked, with new rows beside the old."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from gaintree.errors import GaintreeError, Notice, warn_of
from gaintree.predict import figures as arithmetic
from gaintree.predict.counting import NewRows
from gaintree.predict.intervals import stability_index
from gaintree.support.arrays import Array, Ints
from gaintree.tree.answers import answer
from gaintree.tree.conditions import complete_paths, joined
from gaintree.tree.formatting import (
    format_estimate,
    format_list,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.records import Records
from gaintree.tree.schema import Schema, Value
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25  # the customary readings of a stability index
WHAT_MOVED = ("", "share", "{}", "share, {}")


@dataclass(frozen=True)
class Segment:
    """Figures are of real rows, unless they are called weighted. One with no meaning is None."""

    node: int
    rule: str
    prediction: Value
    rows: float
    share: float
    rate: float | None = None  # of the positive class; if there is none, of the prediction
    mean: float | None = None
    low: float | None = None  # a 95% interval for the rate or the mean
    high: float | None = None
    lift: float | None = None  # over the rate or the mean of all the rows
    cumulative_share: float | None = None
    cumulative_capture: float | None = None  # of the positive rows, or of the target's sum
    weighted_rate: float | None = None
    weighted_mean: float | None = None
    new_rows: int | None = None
    new_share: float | None = None
    new_rate: float | None = None
    new_mean: float | None = None
    new_weighted_rate: float | None = None
    new_weighted_mean: float | None = None
    moved: bool | None = None  # more than chance allows
    what_moved: str | None = None


@dataclass(frozen=True, repr=False)
class Segments(Records[Segment]):
    ends_in_words: ClassVar[bool] = True
    headings: Mapping[str, str]  # the fields that have a meaning here, and what to call them
    legend: tuple[str, ...] = ()
    psi: float | None = None  # the population stability index of the new rows
    unseen: Mapping[str, int] = field(default_factory=dict)  # new rows, by column

    def cells(self) -> list[list[str]]:
        last = ("prediction", "rule")
        names = [name for name in self.headings if name not in (*last, "moved")] + [*last]
        columns = [self._column(name) for name in names]
        return [list(row) for row in zip(*columns, strict=True)]

    def notes(self) -> list[str]:
        lines = list(self.legend)
        if self.psi is not None:
            reading = ("stable", "some shift", "a large shift")[
                (self.psi >= SOME_SHIFT) + (self.psi >= LARGE_SHIFT)
            ]
            lines.append(f"Population stability index {self.psi:.3f}: {reading}.")
        if self.unseen:
            each = [f"{format_value(name)} in {format_rows(n)}" for name, n in self.unseen.items()]
            lines.append(f"Values that training never saw: {format_list(each, len(each))}.")
        return lines

    def _column(self, name: str) -> list[str]:
        heading = self.headings[name].replace("cumulative_", "cum. ").replace("_", " ")
        values = [getattr(each, name) for each in self]
        write = self._writer(name)
        cells = ["-" if value is None else write(value) for value in values]
        return ["moved" if name == "what_moved" else heading, *cells]

    def _writer(self, name: str) -> Callable[[Any], str]:
        if name in ("node", "rule", "what_moved"):
            return str
        if name == "lift":
            return "{:.2f}".format
        if name.endswith("rows"):
            return format_weight
        if "mean" in self.headings and name.endswith(("mean", "low", "high", "prediction")):
            means = [each.mean for each in self if each.mean is not None]
            spread = (max(means, default=0) - min(means, default=0)) / 10
            return lambda number: format_estimate(number, spread)
        return format_value if name == "prediction" else format_share


def segments(schema: Schema, tree: Tree, new: NewRows | None = None) -> Segments:
    """A segment for each leaf, and for each split at which some row, old or new, ends."""
    old = arithmetic.ended_at(tree, tree.rows)
    figures = arithmetic.figures_of(tree, old, tree.rows)
    listed = tree.is_leaf | (old.total > 0) | (False if new is None else new.rows > 0)
    nodes = arithmetic.ranked_nodes(tree, figures, np.flatnonzero(listed))
    rules = {
        node: joined(conditions) or "all rows"
        for node, conditions in complete_paths(schema, tree)
        if listed[node]
    }
    value = "mean" if tree.regression else "rate"
    columns: dict[str, Any] = {
        "node": tree.numbers[nodes],
        "rule": [rules[node] for node in nodes.tolist()],
        "prediction": [answer(schema, tree, node) for node in nodes.tolist()],
        "rows": _whole(figures.rows[nodes]),
        "share": figures.share[nodes],
        value: figures.value[nodes],
    }
    if not tree.only_weights:
        columns |= {"low": figures.low[nodes], "high": figures.high[nodes]}
    columns |= {"lift": figures.lift[nodes], "cumulative_share": _running(figures.rows[nodes])}
    if tree.regression or tree.decision.positive is not None:
        columns["cumulative_capture"] = _running((figures.rows * figures.lift)[nodes])
    if tree.unweighted:
        weighted = arithmetic.ended_at(tree, tree.stats)
        columns[f"weighted_{value}"] = arithmetic.values_of(tree, weighted)[nodes]
    psi, unseen = None, {}
    if new is not None:
        columns |= _beside(schema, tree, old, new, nodes, value)
        psi = stability_index(old.total[nodes], new.rows[nodes])
        unseen = {name: int(count) for name, count in new.tally.unseen.items() if count}
    records = tuple(
        Segment(**dict(zip(columns, row, strict=True)))
        for row in zip(*map(_plain, columns.values()), strict=True)
    )
    headings = {name: name for name in columns}
    if tree.only_weights:
        headings |= {"rows": "weight", "share": "weighted_share", value: f"weighted_{value}"}
    return Segments(records, headings, tuple(_legend(schema, tree, new)), psi, unseen)


def unknown_label_notices(schema: Schema, unknown: Counter[Value], any_known: bool) -> list[Notice]:
    """For a table's labels that are not classes of the model. It is an error if all are such."""
    if not unknown:
        return []
    labels = format_list([repr(label) for label, _ in unknown.most_common()])
    if not any_known:
        raise GaintreeError(
            f"No label in the table is one of the model's classes. The table has {labels}, and the "
            f"model has {format_list(list(map(repr, schema.classes)))}. Spell them alike, or check "
            "that `target` names the right column."
        )
    rows = format_rows(unknown.total())
    return [Notice(f"The model has never seen the labels of {rows}: {labels}.", warns=True)]


def _beside(
    schema: Schema, tree: Tree, old: NodeStats, new: NewRows, nodes: Ints, value: str
) -> dict[str, Any]:
    rows = new.rows[nodes]
    if not rows.any():
        raise GaintreeError("The table has no rows to set beside the training rows.")
    columns: dict[str, Any] = {"new_rows": _whole(rows), "new_share": rows / rows.sum()}
    moves = arithmetic.moved_shares(old.total[nodes], rows).astype(int)
    if new.labelled:
        real = new.labelled.rows
        warn_of(unknown_label_notices(schema, new.unknown_labels, bool(real.total.any())))
        columns[f"new_{value}"] = arithmetic.values_of(tree, real)[nodes]
        if new.labelled.unweighted:
            weighted = arithmetic.values_of(tree, new.labelled.stats)
            columns[f"new_weighted_{value}"] = weighted[nodes]
        moves += 2 * arithmetic.moved_values(tree, old, real, nodes)
    if tree.only_weights:  # chance cannot be judged without the rows
        return columns
    words = [WHAT_MOVED[move].format(value) for move in moves]
    return columns | {"moved": moves > 0, "what_moved": words}


def _legend(schema: Schema, tree: Tree, new: NewRows | None) -> Iterator[str]:
    target, positive = format_value(schema.target.name), tree.decision.positive
    if positive is None and not tree.regression:
        yield "The rate is that of each segment's own prediction, as no class is named positive."
        return
    tables = {"all training rows": tree.rows}
    if new and new.labelled and new.labelled.rows.total.any():
        tables["the new rows"] = tree.pool_upward(new.labelled.rows)
    what = f"mean of {target}"
    if positive is not None:
        what = f"rate of {target} = {format_value(schema.classes[positive])}"
    write = format_estimate if tree.regression else format_share
    overall = [
        f"{write(float(arithmetic.values_of(tree, rows)[0]))} in {name}"
        for name, rows in tables.items()
    ]
    yield f"The {'weighted ' * tree.only_weights}{what} is {', and '.join(overall)}."


def _running(amounts: Array) -> Array:
    running = np.nancumsum(amounts)
    return running / (running[-1] or np.nan)


def _whole(rows: Array) -> Array:
    return rows.round().astype(np.int64) if np.allclose(rows, rows.round(), 0, 1e-6) else rows


def _plain(column: Array | list[Any]) -> list[Any]:
    values = column if isinstance(column, list) else column.tolist()
    return [value if value == value else None for value in values]
