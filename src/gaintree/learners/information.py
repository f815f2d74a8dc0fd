"""`entropy` and `gains`: the arithmetic of one node's splits, without a tree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.settings import Blanks
from gaintree.errors import GaintreeError, merged, warn_of
from gaintree.fitting.branches import Branches, RowsAtNode, SplitCounter, SplitCounts
from gaintree.fitting.competitors import all_candidates
from gaintree.fitting.draft import one_leaf
from gaintree.fitting.recipe import Recipe, with_thresholds
from gaintree.learners.algorithms import ID3, chosen_algorithm, needs_of
from gaintree.learners.checks import check_options
from gaintree.learners.task import Task
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import whole_frame
from gaintree.sources.source import Batch
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.targets.labels import typed_labels
from gaintree.tree.column import Column, Value
from gaintree.tree.conditions import branch_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import aligned
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, shown_name, shown_number
from gaintree.tree.stats import NodeStats
from gaintree.tree.worksheet import CandidateSplit

OPTIONS = [
    "criterion",
    *(each.name for group in (TableOptions, FileOptions) for each in fields(group)),
]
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
    """A column's best split of some rows. One that cannot split them has a gain of 0."""

    gain: float  # the fall in the algorithm's impurity
    impurity_after: float
    entropy_after: float | None  # in bits; None for regression
    split_info: float = 0.0
    gain_ratio: float = 0.0
    threshold: float | None = None
    groups: tuple[tuple[Value, ...], ...] | None = None  # the categories of each branch
    branches: Branches = field(default_factory=Branches)  # each one's rows, and its rate or mean
    score: float = 0.0  # what the algorithm ranks by


@dataclass(frozen=True, eq=False, repr=False)
class Gains(Mapping[str, Gain]):
    """A Gain for each column, in the table's order or, at a node, best first. It prints a table."""

    by_column: dict[str, Gain]
    schema: Schema
    algorithm: str
    measure: str  # "entropy", "Gini impurity" or "variance"
    impurity: float  # of all the rows
    blank_rule: str | None  # how blanks were counted, if there are any
    notices: tuple[str, ...] = ()
    two_way: bool = False  # whether categories are split into two groups
    weighted: bool = False
    node: int | None = None  # the number of the node whose rows these are
    ranked_by: str = "gain"

    def __getitem__(self, name: str) -> Gain:
        return self.by_column[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_column)

    def __len__(self) -> int:
        return len(self.by_column)

    def __repr__(self) -> str:
        place = f" at node {self.node}" if self.node else ""
        heading = (
            f"{self.algorithm}: the {'weighted ' * self.weighted}{self.measure} of "
            f"{shown_name(self.schema.target)}{place} is {self._figure(self.impurity)}"
        )
        has_score = self.ranked_by != "gain"
        notes = [f"The score is {self.algorithm}'s {self.ranked_by}."] if has_score else []
        lines = [heading, "", *self._table_lines(has_score), "", *notes, self.blank_rule or ""]
        return "\n".join(lines).rstrip()

    def _table_lines(self, has_score: bool) -> list[str]:
        """A heading and a line for each column: its figures, and then any split in words."""
        columns = {column.name: column for column in self.schema.columns}
        has_cuts = any(gain.threshold is not None for gain in self.values())
        heading = ["column", "gain", f"{self.measure} after", "split info", "gain ratio"]
        table, splits = [heading + ["score"] * has_score + ["threshold"] * has_cuts], []
        for name, gain in self.items():
            column = columns[name]
            numbers = [gain.gain, gain.impurity_after, gain.split_info, gain.gain_ratio]
            figures = map(self._figure, numbers + [gain.score] * has_score)
            cut = "" if gain.threshold is None else shown_number(column, gain.threshold)
            table.append([brief_name(column), *figures, *[cut] * has_cuts])
            splits.append(" | ".join(gain.branches.labels) if self._needs_words(column) else "")
        rows = zip(_aligned_rows(table), ["split" if any(splits) else "", *splits], strict=True)
        return [f"{row}  {split}" if split else row for row, split in rows]

    def _needs_words(self, column: Column) -> bool:
        """Whether a column's split is more than a threshold, or than a branch for each value."""
        if column.numeric:
            return self.two_way and bool(column.profile and column.profile.blank_share)
        return self.two_way or column.ordinal

    def _figure(self, number: float) -> str:
        return self.schema.target.format_score(number)


def gains(
    data: Any,
    target: Any = None,
    *,
    algorithm: str | None = None,
    criterion: str | None = None,
    **options: Any,
) -> Gains:
    """How well each column splits the whole table. Takes `learn`'s options for reading one.

    By default the algorithm is id3 for classes, and that of `learn` for any other target.
    """
    table_options, _, files = grouped("gains", options, OPTIONS)
    result = gains_of(data, replace(table_options, target=target), algorithm, criterion, files)
    warn_of(result.notices)
    return result


def gains_of(
    data: Any,
    table_options: TableOptions,
    name: str | None,
    criterion: str | None,
    files: FileOptions,
) -> Gains:
    """Each column's best split of the whole table, by the algorithm of this `name`, if any."""
    options = TreeOptions(name or ID3.name, criterion=criterion)
    check_options(options)
    if not chosen_algorithm(options).scores_splits:
        raise GaintreeError(
            f"The {options.algorithm} algorithm scores whole trees, not splits. Choose another."
        )
    with Workers() as workers:
        frame = whole_frame(data, table_options.columns, files, "`gains`")
        needs = needs_of(options)
        if name is None and criterion is None:
            needs = replace(needs, only_classifies=False, interprets=_has_no_classes)
        table = training_table(frame, table_options, needs, workers)
        if name is None and not table.schema.target.has_classes:
            options = TreeOptions()
        options = replace(options, positive=table_options.positive)
        task = Task.in_memory(table, table_options, options, workers)
        source, algorithm = task.source, task.algorithm
        assert isinstance(source, MemorySource)
        recipe = algorithm.recipe(source, task.job)
        root = source.root(recipe.search)
        leaf = one_leaf(source.stats, table.schema.target, recipe.method)
        leaf = leaf.with_decision(task.decision)
        counter = SplitCounter(leaf, 0, RowsAtNode(table), None, workers)
        found = gains_at(source, root, counter, best_splits(root, recipe), recipe, algorithm.name)
    by_column = {column.name: found[column.name] for column in table.schema.columns}
    return replace(found, by_column=by_column, notices=merged(table.notices), ranked_by="gain")


def _has_no_classes(table: Table | None) -> bool:
    """Whether `gains` leaves a table to `learn`'s algorithm, with its scales and parts of dates."""
    return table is not None and not table.schema.target.has_classes


def best_splits(node: Batch, recipe: Recipe) -> list[CandidateSplit]:
    """The best split on each column that can split a batch's one node, from the winner down."""
    scored = node.score()
    (candidates,) = all_candidates(node, scored, recipe.rank(scored, node.nodes), recipe)
    tie = float(node.nodes.tolerance[0]) or TIE
    best = max((each.score for each in candidates if each.eligible), default=0.0)
    candidates.sort(key=lambda each: (not each.eligible, int((best - each.score) / tie)))
    return [_placed_exactly(each, node, recipe) for each in candidates[:1]] + candidates[1:]


def _placed_exactly(winner: CandidateSplit, node: Batch, recipe: Recipe) -> CandidateSplit:
    """The winner, with its cut where growth puts it: at the best value near the best bin."""
    splits, highs = node.splits(np.array([winner.split.column]))
    splits = with_thresholds(splits, highs, recipe.place, node.schema)
    if (split := splits[0]) is None or split == winner.split:
        return winner
    stats = node.divide(splits)
    gain = float(node.nodes.impurity[0]) - _mean_impurity(recipe.search.criterion, stats)
    split_info = float(Criterion.ENTROPY.impurity(stats.total[None])[0])
    score = gain - winner.penalty
    return replace(winner, split=split, gain=gain, split_info=split_info, score=score)


def gains_at(
    source: MemorySource,
    node: Batch,
    counter: SplitCounter,
    candidates: Sequence[CandidateSplit],
    recipe: Recipe,
    algorithm: str,
) -> Gains:
    """The Gains of a batch's one node: first its `candidates`, then the columns with no split."""
    schema, search = source.schema, recipe.search
    all_counts = counter.counts_of_each([each.split for each in candidates], node)
    by_column = {
        schema.columns[each.split.column].name: _gain_of(each, schema, counts, search.criterion)
        for each, counts in zip(candidates, all_counts, strict=True)
    }
    impurity = float(node.nodes.impurity[0]) + 0.0
    unsplit = Gain(0.0, impurity, _entropy_after(schema, node.nodes.stats))
    for column in schema.columns:
        by_column.setdefault(column.name, unsplit)
    return Gains(
        by_column,
        schema,
        algorithm,
        recipe.method.impurity,
        impurity,
        BLANK_RULES[search.blanks] if source.has_blanks() else None,
        two_way=search.subsets,
        weighted=source.weighted,
        ranked_by=recipe.method.score,
    )


def _gain_of(
    candidate: CandidateSplit, schema: Schema, counts: SplitCounts, criterion: Criterion
) -> Gain:
    split = candidate.split
    column = schema.columns[split.column]
    stats = counts.placed
    groups = [tuple(column.categories[code] for code in group) for group in split.groups if group]
    conditions = branch_conditions(schema, split)
    return Gain(
        gain=candidate.gain,
        impurity_after=_mean_impurity(criterion, stats),
        entropy_after=_entropy_after(schema, stats),
        split_info=candidate.split_info,
        gain_ratio=candidate.gain / candidate.split_info if candidate.split_info > 0 else 0.0,
        threshold=split.cuts[0] if split.cuts else None,
        groups=tuple(groups) or None,
        branches=counts.branches(list(map(str, conditions)), [each.label for each in conditions]),
        score=candidate.score,
    )


def _entropy_after(schema: Schema, stats: NodeStats) -> float | None:
    return _mean_impurity(Criterion.ENTROPY, stats) if schema.target.has_classes else None


def _mean_impurity(criterion: Criterion, stats: NodeStats) -> float:
    """The impurity after a split: that of its branches, averaged by their weights."""
    return float(np.average(criterion.impurity(stats), weights=stats.total)) + 0.0


def _aligned_rows(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The aligned text of each row of a table. That takes two lines where a name is long."""
    lines = aligned(table)
    for row in table:
        line = next(lines)
        yield f"{line}\n{next(lines)}" if line == row[0] else line
