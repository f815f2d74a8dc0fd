"""Counts rows down any tree, however it was made and whatever rows it was made from."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Self

import numpy as np

from gaintree.limits import SAMPLE_ROWS
from gaintree.predict.amounts import Amounts, AmountSketch
from gaintree.predict.blends import MOST_PARTS, Blends
from gaintree.predict.drift import CellTally
from gaintree.predict.labelled import LabelledRows
from gaintree.predict.router import Parts, RoutedRows, Router
from gaintree.predict.rows_kernel import Rows
from gaintree.support.arrays import Array, Flags, Floats, Ints, dot, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.column import Value
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.decision import cutoff_for_recall
from gaintree.tree.stats import NodeStats
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

LARGEST_ROOT = 1e140  # sums of the squares of larger weights could overflow
BLOCK_ROWS = 2**16  # that are counted at once, so that their arrays stay in the processor's cache
ROWS_A_COUNT = 16  # in a block, at least, or adding up the blocks would take longer than counting


@dataclass(frozen=True, eq=False)
class WeightedOutcomes:
    """Each row's outcome, and what the row counts for under each weighting of a `Counts`."""

    target: Target
    outcomes: Array
    weightings: Sequence[Floats | None]  # in the order of `population_sums`; None if all are 1

    @classmethod
    def of(cls, target: Target, table: Table) -> Self:
        """A table's rows as a population: by `counts` and `weights`, with no class weights."""
        if table.row_weights is None:
            return cls(target, table.target, [table.counts])
        return cls(target, table.target, _weightings(len(table), table.counts, table.row_weights))

    def count(
        self, rows: Ints | slice, groups: Ints, n_groups: int, shares: Floats | None = None
    ) -> Counts:
        """The counts of some of the rows, or of a share of each, added to the group beside it."""
        outcomes, stats = self.outcomes[rows], []
        for weighting in self.weightings:
            weights = None if weighting is None else weighting[rows]
            if shares is not None:
                weights = shares if weights is None else weights * shares
            stats.append(self.target.count(groups, outcomes, weights, n_groups))
        return Counts.from_population_sums(stats)

    def whole_counts(self, routed: RoutedRows) -> Counts:
        """The rows that end at each node, without the blended ones."""
        return self.count(routed.whole, routed.ends[routed.whole], len(routed.tree))

    def unshared_counts(self, routed: RoutedRows) -> Counts:
        """The rows that end at each node, with a blended row at the node that first shares it."""
        return self.count(slice(None), routed.nodes, len(routed.tree))

    def shared_counts(self, routed: RoutedRows) -> Counts:
        """The rows that end at each node, with a blended row shared out as in prediction."""
        counts = self.whole_counts(routed)
        for rows, nodes, shares in routed.parts():
            counts += self.count(rows, nodes, len(routed.tree), shares)
        return counts


def count_table(tree: Tree, table: Table, workers: Workers | None = None) -> Counts:
    """The rows that reach each node, real and as the learner weighs them.

    The tree's columns and codes are those of the table.
    """
    router, is_weighted = Router(table.schema, tree), table.weighted

    def ended(some: Table) -> Counts:
        weightings = [some.counts, some.weights] if is_weighted else [some.counts]
        rows = WeightedOutcomes(tree.target, some.target, weightings)
        return rows.shared_counts(RoutedRows(router, router.rows_of(some), len(some)))

    # The blocks do not depend on the threads, so that sums always round alike.
    size = max(BLOCK_ROWS, ROWS_A_COUNT * len(tree) * tree.target.width)
    blocks = [table.take(slice(at, at + size)) for at in range(0, len(table) or 1, size)]
    counts = reduce(operator.add, (workers or Workers(1)).map(ended, blocks))
    counts = counts.each(tree.pool_upward)
    return Counts(counts.rows, by_learner=counts.by_weight)


def count_population(tree: Tree, table: Table) -> Counts:
    """The rows of a table that reach each node, real and by their `weights` alone."""
    rows = WeightedOutcomes.of(tree.target, table)
    return rows.shared_counts(RoutedRows.of(tree, table)).each(tree.pool_upward)


def count_amounts(tree: Tree, table: Table) -> AmountSketch:
    """The amounts of a table's rows, at the nodes where they end."""
    weightings = WeightedOutcomes.of(tree.target, table).weightings
    return AmountSketch.of(Amounts.of(RoutedRows.of(tree, table), table.target, weightings))


def with_population(tree: Tree, table: Table, workers: Workers | None = None) -> Tree:
    """A tree that was learned from this table, with the counts that its intervals need."""
    searched = len(table.schema.columns)
    tree = with_blanks_weighed(tree, lambda: count_blanks(tree, table, workers))
    if table.row_weights is None and not tree.shares_blanks:
        return with_evidence(tree.with_population(Counts(tree.counts.rows), searched), table)
    tree = tree.with_population(count_as_new(tree, table).reached(tree), searched)
    tree = with_evidence(tree, table)
    return _with_recall_of_blends(tree, table) if tree.counts.unshared else tree


def with_blanks_weighed(tree: Tree, count: Callable[[], Floats]) -> Tree:
    """The tree in which each range that has more blanks than values is marked so.

    `count` gives `count_blanks` of the training rows, and is called only if some range has blanks.
    """
    splits, is_mixed = tree.splits, _has_blanks_in_a_range(tree)
    if not is_mixed.any():
        return tree
    rows = tree.counts.rows.total[np.where(is_mixed, tree.first_child + splits.blank, 0)]
    return replace(tree, splits=replace(splits, mostly_blank=is_mixed & (2 * count() > rows)))


def _has_blanks_in_a_range(tree: Tree) -> Flags:
    n_cuts, blank = np.diff(tree.splits.cut_start), tree.splits.blank
    return tree.splits.saw_blank & (n_cuts > 0) & (blank >= 0) & (blank <= n_cuts)


def count_blanks(tree: Tree, table: Table, workers: Workers | None = None) -> Floats:
    """At each split that sends blanks with a range of numbers, the rows that have a blank there."""
    router, is_mixed = Router(table.schema, tree), _has_blanks_in_a_range(tree)

    def in_column(column: int) -> Floats:
        rows = np.flatnonzero(np.isnan(table.columns[column]))
        if not len(rows):
            return np.zeros(len(tree))
        used = [
            cells.take(rows) if at in tree.used_columns else cells[:0]
            for at, cells in enumerate(table.columns)
        ]
        blanks = Table(table.schema, tuple(used), table.target[rows])
        counts = None if table.counts is None else table.counts[rows]
        nodes = RoutedRows(router, router.rows_of(blanks), len(rows)).nodes
        reached = tree.sum_upward(sums(nodes, counts, len(tree)))
        return reached * (is_mixed & (tree.splits.column == column))

    columns = np.unique(tree.splits.column[is_mixed]).tolist()
    return sum((workers or Workers(1)).map(in_column, columns, len(table)), np.zeros(len(tree)))


def has_scores(target: Target) -> bool:
    """Whether the test of a split takes a target's `tested_response`."""
    return target.criterion is Criterion.VARIANCE


def with_evidence(tree: Tree, table: Table) -> Tree:
    """A tree that has this table's population, with the counts of its groups and its scores."""
    is_scored = has_scores(tree.target) and table.n_rows <= SAMPLE_ROWS
    if table.groups is None and not is_scored:
        return tree
    counts, routed = tree.counts, RoutedRows.of(tree, table)
    copies = np.ones(len(table)) if table.counts is None else table.counts
    weights = np.ones(len(table))
    if counts.has_row_weights and table.row_weights is not None:
        weights = table.row_weights * (table.n_rows / dot(table.row_weights, copies))
    squares = copies * weights * table.group_totals(weights)

    def counted(outcomes: Array, weighting: Floats, unshared: bool = False) -> NodeStats:
        rows = WeightedOutcomes(tree.target, outcomes, [weighting])
        ended = rows.unshared_counts(routed) if unshared else rows.shared_counts(routed)
        return tree.pool_upward(ended.rows)

    if table.groups is not None:
        unshared = counts.unshared and replace(
            counts.unshared, by_group=counted(table.target, squares, unshared=True)
        )
        counts = replace(counts, by_group=counted(table.target, squares), unshared=unshared)
    if is_scored:
        scores = table.target.copy()
        response = tree.target.tested_response(table.response, table.separate_rows)
        tree.target.response(scores)[:] = response
        by_group = counts.squares and counted(scores, squares)
        counts = replace(
            counts, scores=Counts(counted(scores, copies * weights), by_group=by_group)
        )
    return replace(tree, counts=counts)


def _with_recall_of_blends(tree: Tree, table: Table) -> Tree:
    """The tree with the cut-off that `min_recall` asks for, by each row's blended probability."""
    positive, recall = tree.decision.positive, tree.decision.min_recall
    if positive is None or recall is None:
        return tree
    positives = table.take(np.flatnonzero(table.target == positive)).without_class_weights()
    routed, of_node = RoutedRows.of(tree, positives), tree.probabilities.of_class(positive)
    chances = np.where(routed.ends >= 0, of_node[routed.nodes], 0)
    for rows, nodes, shares in routed.parts():
        chances += sums(rows, shares * of_node[nodes], len(positives))
    hits = np.ones(len(positives)) if positives.weights is None else positives.weights
    # The rows come first, and then the nodes, which bring only their hidden hits.
    chances, hits = np.append(chances, of_node), np.append(hits, np.zeros(len(tree)))
    hidden = np.append(np.zeros(len(positives)), tree.hidden_hits(positive))
    cutoff = cutoff_for_recall(chances, hits, recall, hidden)
    return tree.with_cutoff(replace(tree.decision, cutoff=cutoff))


def count_as_new(tree: Tree, table: Table) -> "NewRows":
    """The rows of a table that has the tree's columns and codes, counted as new data is."""
    rows = WeightedOutcomes.of(tree.target, table)
    return _new_rows(RoutedRows.of(tree, table), rows.weightings, rows)


def with_blends(new: "NewRows", tree: Tree, table: Table) -> "NewRows":
    """The result of `count_as_new`, with what it takes to score the blended rows exactly."""
    if not tree.shares_blanks:
        return new
    rows = WeightedOutcomes.of(tree.target, table)
    return replace(new, blends=_blends(RoutedRows.of(tree, table), rows))


@dataclass(frozen=True, eq=False)
class NewRows:
    """New data, counted at the nodes where its rows end. It adds up over batches."""

    # All the rows, labelled or not, at the node that `apply` gives. It is weightings × nodes:
    # the real rows and, if there are weights, the sums of those and of their squares.
    amounts: Floats
    labelled: Counts | None = None  # the rows with a known label, at the node that `apply` gives
    shared: Counts | None = None  # the labelled rows, with each blended one shared among its ends
    unknown_labels: Counter[Value] = field(default_factory=Counter)  # the rows of each
    tally: CellTally = field(default_factory=CellTally)
    notices: tuple[str, ...] = ()
    blank_labels: int = 0  # rows
    weightless: int = 0  # rows that have a label, and a weight of zero
    blends: Blends | None = None  # the labelled rows again, if they were kept for exact scores
    sketch: AmountSketch | None = None  # their amounts, if those were asked for
    target: Target | None = None  # if it `is_adjusted`, with what these rows showed in that

    @property
    def rows(self) -> Floats:
        return self.amounts[0]

    @property
    def weighted(self) -> bool:
        return len(self.amounts) > 1

    @property
    def population(self) -> Floats:
        """The weight of the rows that end at each node."""
        return self.amounts[int(self.weighted)]

    def reached(self, tree: Tree) -> Counts:
        """The labelled rows that reach each node, with `unshared` counts if any is blended."""
        assert self.labelled and self.shared
        none_shared = np.array_equal(self.labelled.rows.total, self.shared.rows.total)
        unshared = None if none_shared else self.labelled.each(tree.pool_upward)
        return replace(self.shared.each(tree.pool_upward), unshared=unshared)

    def pooled(self, groups: Ints, n_groups: int) -> Self:
        """The rows of all the nodes in each group together. No blended row is shared out."""
        amounts = np.array([sums(groups, each, n_groups) for each in self.amounts])
        labelled = self.labelled and self.labelled.pooled(groups, n_groups)
        blends = self.blends and self.blends.pooled(groups, n_groups)
        return replace(self, amounts=amounts, labelled=labelled, shared=None, blends=blends)

    def rescaled(self) -> Self:
        """The counts with their weights scaled to average 1, as a tree's own do."""
        if not (self.weighted and self.population.any()):
            return self
        factor = float(self.rows.sum() / self.population.sum())
        rows, weights, squares = self.amounts
        blends = self.blends and replace(
            self.blends,
            whole=self.blends.whole.scaled(factor),
            blended=self.blends.blended.scaled(factor),
        )
        return replace(
            self,
            amounts=np.array([rows, weights * factor, squares * factor * factor]),
            labelled=self.labelled and self.labelled.scaled(factor),
            shared=self.shared and self.shared.scaled(factor),
            blends=blends,
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.amounts + other.amounts,
            self.labelled and other.labelled and self.labelled + other.labelled,
            self.shared and other.shared and self.shared + other.shared,
            self.unknown_labels + other.unknown_labels,
            self.tally + other.tally,
            tuple(dict.fromkeys([*self.notices, *other.notices])),
            self.blank_labels + other.blank_labels,
            self.weightless + other.weightless,
            self.blends and other.blends and self.blends.plus(other.blends),
            self.sketch and other.sketch and self.sketch + other.sketch,
        )


def count_labelled(
    router: Router, rows: Rows, labelled: LabelledRows, sketches: bool = False
) -> NewRows:
    """Rows that have been read, counted down a tree. `rows` are their inputs, encoded for it.

    With `sketches`, their amounts are kept too.
    """
    labels, weights, n_rows = labelled.labels, labelled.weights, labelled.inputs.n_rows
    routed = RoutedRows(router, rows, n_rows)
    all_rows = _weightings(n_rows, labelled.real_rows, weights)
    if labels is None:
        return _new_rows(routed, all_rows, None)
    weightings = [weighting * labels.known for weighting in all_rows]
    if weights is not None and not 1 / LARGEST_ROOT < (weights.max(initial=0) or 1) < LARGEST_ROOT:
        weightings = weightings[:2]  # their squares would overflow, or round to 0
    known = WeightedOutcomes(router.tree.target, labels.outcomes, weightings)
    return replace(
        _new_rows(routed, all_rows, known),
        unknown_labels=labelled.unknown_labels,
        blank_labels=int(np.count_nonzero(labels.blank)),
        weightless=0 if weights is None else int(np.count_nonzero(labels.known & (weights == 0))),
        blends=_blends(routed, known) if router.tree.shares_blanks else None,
        sketch=AmountSketch.of(Amounts.of(routed, labels.outcomes, weightings))
        if sketches
        else None,
    )


def _weightings(n_rows: int, counts: Floats | None, weights: Floats | None) -> list[Floats]:
    """Each row's count and, if there are weights, that count times its weight and its square."""
    real = np.ones(n_rows) if counts is None else counts
    if weights is None:
        return [real]
    return [real, real * weights, real * np.minimum(weights, LARGEST_ROOT) ** 2]


def _new_rows(
    routed: RoutedRows, all_rows: Sequence[Floats | None], labelled: WeightedOutcomes | None
) -> NewRows:
    """Rows counted where they end. `all_rows` has the weightings of the unlabelled ones too."""
    amounts = np.array([sums(routed.nodes, weighting, len(routed.tree)) for weighting in all_rows])
    if labelled is None:
        return NewRows(amounts)
    unshared = labelled.unshared_counts(routed)
    shared = labelled.shared_counts(routed) if len(routed.blended) else unshared
    return NewRows(amounts, unshared, shared)


def _blends(routed: RoutedRows, labelled: WeightedOutcomes) -> Blends | None:
    """The parts of the rows that are blended, or None if there are too many."""
    blended = routed.blended
    pieces = [Parts(blended[:0], blended[:0], np.zeros(0))]
    for parts in routed.parts():
        pieces.append(parts)
        if sum(len(piece.shares) for piece in pieces) > MOST_PARTS:
            return None
    rows, nodes, shares = map(np.concatenate, zip(*pieces, strict=True))
    each_row = labelled.count(blended, np.arange(len(blended)), len(blended))
    groups = np.searchsorted(blended, rows)
    return Blends(labelled.whole_counts(routed), each_row, groups, nodes, shares).grouped()
