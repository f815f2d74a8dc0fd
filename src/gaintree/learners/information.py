"""`entropy` and `gains`: the arithmetic of the first split, without a tree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.search import Blanks
from gaintree.errors import GaintreeError, suggestion
from gaintree.fitting.grown import all_tried
from gaintree.fitting.routing import NodeMembers
from gaintree.fitting.steps import worked_out
from gaintree.learners.algorithms import GREEDY, check_options
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import whole_frame
from gaintree.support.workers import Workers
from gaintree.table.target import typed_labels
from gaintree.table.training import chosen_algorithm, training_table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Candidate
from gaintree.tree.formatting import aligned, format_ordered, format_value
from gaintree.tree.schema import Column, Schema

BLANK_RULES = {
    Blanks.OWN_BRANCH: "Blanks count as a branch of their own.",
    Blanks.SHARED: "Blanks are left out, and the gain is multiplied by the share of known rows.",
    Blanks.LEARNED_SIDE: "Blanks go to the side that gives the higher gain.",
}


def entropy(labels: Any, base: float = 2) -> float:
    """The entropy of some labels, in bits, or in nats with `base=math.e`. Blanks are left out."""
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise GaintreeError(f"`base` must be a number above 1, such as 2 or math.e, not {base!r}.")
    codes = typed_labels(labels).codes
    counts = np.bincount(codes[codes != BLANK])
    if not counts.any():
        raise GaintreeError("There are no labels, so there is no entropy. Give at least one.")
    return float(Criterion.ENTROPY.impurity(counts[None].astype(float))[0]) / math.log2(base) + 0.0


@dataclass(frozen=True)
class Gain:
    """A column's best split of the whole table. One that cannot split it has a gain of 0."""

    gain: float  # the fall in the algorithm's impurity
    impurity_after: float
    entropy_after: float | None  # in bits; None for regression
    split_info: float = 0.0
    gain_ratio: float = 0.0
    threshold: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Gains(Mapping[str, Gain]):
    """A Gain for each column, in the table's order. It prints as a table."""

    by_column: dict[str, Gain]
    schema: Schema
    algorithm: str
    measure: str  # "entropy", "Gini impurity" or "variance"
    impurity: float  # of the whole table
    blank_rule: str | None  # how blanks were counted, if there are any
    notices: tuple[str, ...]

    def __getitem__(self, name: str) -> Gain:
        return self.by_column[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_column)

    def __len__(self) -> int:
        return len(self.by_column)

    def __repr__(self) -> str:
        has_cuts = any(gain.threshold is not None for gain in self.values())
        table = [["column", "gain", f"{self.measure} after", "split info", "gain ratio"]]
        table[0] += ["threshold"] * has_cuts
        for column, gain in zip(self.schema.columns, self.values(), strict=True):
            numbers = (gain.gain, gain.impurity_after, gain.split_info, gain.gain_ratio)
            table.append([format_value(column.name), *map(self._figure, numbers)])
            table[-1] += [_threshold(column, gain)] * has_cuts
        target = format_value(self.schema.target.name)
        heading = (
            f"{self.algorithm}: the {self.measure} of {target} is {self._figure(self.impurity)}"
        )
        return "\n".join([heading, "", *aligned(table), *["", self.blank_rule or ""]]).rstrip()

    def _figure(self, number: float) -> str:
        return f"{number:.6g}" if self.schema.regression else f"{number:.6f}"


def gains(data: Any, target: Any = None, *, algorithm: str = "id3", **options: Any) -> Gains:
    """How well each column splits the whole table. Takes `learn`'s options for reading one."""
    groups = [
        {field.name: options.pop(field.name) for field in fields(group) if field.name in options}
        for group in (TableOptions, FileOptions)
    ]
    for name in options:
        known = [field.name for group in (TableOptions, FileOptions) for field in fields(group)]
        raise GaintreeError(f"`gains` has no option `{name}`. {suggestion(name, known)}")
    return gains_of(data, TableOptions(target, **groups[0]), algorithm, FileOptions(**groups[1]))


def gains_of(data: Any, roles: TableOptions, algorithm: str, files: FileOptions) -> Gains:
    check_options(TreeOptions(algorithm))
    if algorithm == "optimal":
        raise GaintreeError("The optimal algorithm scores whole trees, not splits. Choose another.")
    with Workers() as workers:
        frame = whole_frame(data, roles.columns, files, "`gains`")
        table = training_table(frame, roles, algorithm, workers)
        schema = table.schema
        algorithm = chosen_algorithm(algorithm, schema.regression, table.total_weight)
        source = MemorySource.of(table, algorithm == "compact", workers)
        recipe = GREEDY[algorithm].recipe(source, None)
        root = source.root(recipe.search)
        candidates = root.score()
        (tried,) = all_tried(root, candidates, recipe.rank(candidates, root.nodes), recipe)
    impurity = float(root.nodes.impurity[0]) + 0.0
    unsplit = Gain(0.0, impurity, None if schema.regression else _mean_entropy(source.stats))
    by_column = {column.name: unsplit for column in schema.columns}
    for each in tried:
        candidate = worked_out(each, table, NodeMembers.whole(table), recipe.search.criterion)
        by_column[schema.columns[each.split.column].name] = _gain(candidate, schema.regression)
    blank_rule = BLANK_RULES[recipe.search.blanks] if source.has_blanks() else None
    measure = recipe.method.impurity
    return Gains(by_column, schema, algorithm, measure, impurity, blank_rule, table.notices)


def _gain(candidate: Candidate, regression: bool) -> Gain:
    return Gain(
        gain=candidate.gain,
        impurity_after=candidate.impurity_after + 0.0,
        entropy_after=None if regression else _mean_entropy(candidate.stats),
        split_info=candidate.split_info,
        gain_ratio=candidate.gain / candidate.split_info if candidate.split_info > 0 else 0.0,
        threshold=candidate.split.cuts[0] if candidate.split.cuts else None,
    )


def _mean_entropy(stats: np.ndarray) -> float:
    return float(np.average(Criterion.ENTROPY.impurity(stats), weights=stats.sum(axis=1))) + 0.0


def _threshold(column: Column, gain: Gain) -> str:
    return "" if gain.threshold is None else format_ordered(column, gain.threshold)
