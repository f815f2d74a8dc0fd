"""Counts rows down any tree, however it was made and whatever rows it was made from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.options import TableOptions
from gaintree.predict.batch import Predictor
from gaintree.predict.blends import MOST_PARTS, Blends
from gaintree.predict.drift import CellTally
from gaintree.predict.labelled import LabelledRows, read_labelled
from gaintree.predict.router import Parts, Router, first_shared
from gaintree.predict.rows_kernel import Rows
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.column import Value
from gaintree.tree.counts import Counts
from gaintree.tree.decision import cutoff_for_recall
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

LARGEST_ROOT = 1e140  # sums of the squares of larger weights could overflow


def count_table(tree: Tree, table: Table) -> Counts:
    """The rows that reach each node. The tree's columns and codes are those of the table."""
    router = Router(table.schema, tree)
    rows = router.rows_of(table)
    ends = router.ends(rows, 0, len(table))
    amounts = [table.counts, table.weights] if table.weighted else [table.counts]
    real, *weighted = map(tree.pool_upward, _shared_out(router, rows, ends, table.target, amounts))
    return Counts(real, by_learner=weighted[0] if weighted else None)


def count_population(tree: Tree, table: Table) -> Counts:
    """The same rows, as the figures that people read count them."""
    if table.row_weights is None:
        return Counts(count_table(tree, table).rows)
    shared = count_as_new(tree, table).shared
    assert shared
    return shared.each(tree.pool_upward)


def with_population(tree: Tree, table: Table) -> Tree:
    """A tree that has been counted on this table and chosen by it, with what its figures need."""
    searched = len(table.schema.columns)
    if table.row_weights is None and not tree.shares_blanks:
        return tree.with_population(Counts(tree.counts.rows), searched)
    tree = tree.with_population(count_as_new(tree, table).reached(tree), searched)
    return _with_recall_of_blends(tree, table) if tree.counts.unshared else tree


def _with_recall_of_blends(tree: Tree, table: Table) -> Tree:
    """The tree with the cut-off that `min_recall` asks for, by each row's blended probability."""
    positive, recall = tree.decision.positive, tree.decision.min_recall
    if positive is None or recall is None:
        return tree
    table = table.take(np.flatnonzero(table.target == positive))
    router, of_node = Router(table.schema, tree), tree.probabilities.of_class(positive)
    rows = router.rows_of(table)
    ends = router.ends(rows, 0, len(table))
    chances = np.where(ends >= 0, of_node[first_shared(ends)], 0)
    blended = np.flatnonzero(ends < 0)
    for which, nodes, shares in router.parts(rows, blended, ~ends[blended]):
        chances += sums(which, shares * of_node[nodes], len(table))
    hits = _amounts(len(table), table.counts, table.row_weights)[:2][-1]
    return tree.with_cutoff(replace(tree.decision, cutoff=cutoff_for_recall(chances, hits, recall)))


def count_as_new(tree: Tree, table: Table) -> "NewRows":
    """The rows of a table that has the tree's columns and codes, counted as new data is."""
    router = Router(table.schema, tree)
    amounts = _amounts(len(table), table.counts, table.row_weights)
    return _counted(router, router.rows_of(table), amounts, table.target, amounts)


def with_blends(new: "NewRows", tree: Tree, table: Table) -> "NewRows":
    """The counts of `count_as_new`, with what it takes to score the blended rows exactly."""
    router = Router(table.schema, tree)
    if not router.tree.shares_blanks:
        return new
    amounts = _amounts(len(table), table.counts, table.row_weights)
    return replace(new, blends=_blends(router, router.rows_of(table), table.target, amounts))


@dataclass(frozen=True, eq=False)
class NewRows:
    """New data, counted at the nodes where its rows end. It adds up over batches."""

    # Of all the rows, labelled or not, by the node that `apply` gives: a row of their counts, and
    # if they have weights, one of those and one of their squares.
    amounts: Floats
    labelled: Counts | None  # the rows with a known label, likewise; None with no target
    shared: Counts | None  # the same, with each blended row shared among the ends of its parts
    unknown_labels: Counter[Value]  # rows, for each label that is not a class
    tally: CellTally
    notices: tuple[str, ...] = ()
    blank_labels: int = 0  # rows
    weightless: int = 0  # rows that have a label, and a weight of zero
    blends: Blends | None = None  # the labelled rows again, if they were kept for exact scores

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
        """The labelled rows that reach each node; and those that come whole, if any is shared."""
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
        """The same rows with weights that average 1, as a tree's own do."""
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
        )


def count_frame(
    predictor: Predictor, options: TableOptions, threads: int | None, frame: Frame
) -> NewRows:
    """A frame's rows, labelled or not, counted down a tree. Weights keep the scale they have."""
    labelled = read_labelled(predictor.schema, frame, options, with_unlabelled=True)
    with Workers(threads) as workers:
        rows, tally = predictor.encoded(labelled.inputs, workers, slice(None))
    new = count_labelled(predictor.router, rows, labelled)
    return replace(new, tally=tally, notices=tuple(frame.notices))


def count_labelled(router: Router, rows: Rows, labelled: LabelledRows) -> NewRows:
    """Rows that have been read, counted down a tree. `rows` are their inputs, encoded for it."""
    labels, weights = labelled.labels, labelled.weights
    everyone = _amounts(labelled.inputs.n_rows, labelled.real_rows, weights)
    if labels is None:
        return _counted(router, rows, everyone, None, everyone)
    known = everyone * labels.known
    if weights is not None and not 1 / LARGEST_ROOT < (weights.max(initial=0) or 1) < LARGEST_ROOT:
        known = known[:2]
    return replace(
        _counted(router, rows, everyone, labels.outcomes, known),
        unknown_labels=labelled.unknown_labels,
        blank_labels=int(np.count_nonzero(labels.blank)),
        weightless=0 if weights is None else int(np.count_nonzero(labels.known & (weights == 0))),
        blends=_blends(router, rows, labels.outcomes, known) if router.tree.shares_blanks else None,
    )


def _amounts(n_rows: int, counts: Floats | None, weights: Floats | None) -> Floats:
    """What each row adds to each count of a Counts."""
    real = np.ones(n_rows) if counts is None else counts
    if weights is None:
        return real[None]
    return np.array([real, real * weights, real * np.minimum(weights, LARGEST_ROOT) ** 2])


def _counted(
    router: Router, rows: Rows, everyone: Floats, outcomes: Array | None, labelled: Floats
) -> NewRows:
    """Rows at the nodes where they end. `everyone` and `labelled` are as `_amounts` gives them."""
    ends = router.ends(rows, 0, everyone.shape[1])
    nodes = first_shared(ends)
    amounts = np.array([sums(nodes, each, len(router.tree)) for each in everyone])
    if outcomes is None:
        return NewRows(amounts, None, None, Counter(), CellTally())
    whole = shared = Counts.from_population_sums(
        _shared_out(router, rows, nodes, outcomes, list(labelled))
    )
    if router.tree.shares_blanks:
        shared = Counts.from_population_sums(
            _shared_out(router, rows, ends, outcomes, list(labelled))
        )
    return NewRows(amounts, whole, shared, Counter(), CellTally())


def _blends(router: Router, rows: Rows, outcomes: Array, amounts: Floats) -> Blends | None:
    """The parts of the rows that are blended, or None if there are too many."""
    tree, ends = router.tree, router.ends(rows, 0, len(outcomes))
    blended = np.flatnonzero(ends < 0)
    pieces = [Parts(blended[:0], blended[:0], np.zeros(0))]
    for parts in router.parts(rows, blended, ~ends[blended]):
        pieces.append(parts)
        if sum(len(piece.shares) for piece in pieces) > MOST_PARTS:
            return None
    owners, nodes, shares = map(np.concatenate, zip(*pieces, strict=True))

    def counts(which: Ints, places: Ints, n_places: int) -> Counts:
        count = tree.target.count
        return Counts.from_population_sums(
            [count(places, outcomes[which], x[which], n_places) for x in amounts]
        )

    whole = np.flatnonzero(ends >= 0)
    each_row = counts(blended, np.arange(len(blended)), len(blended))
    groups = np.searchsorted(blended, owners)
    return Blends(counts(whole, ends[whole], len(tree)), each_row, groups, nodes, shares).grouped()


def _shared_out(
    router: Router, rows: Rows, ends: Ints, target: Array, amounts: Sequence[Floats | None]
) -> list[NodeStats]:
    """The rows that end at each node, by each amount. A blended row is shared as in prediction."""
    tree = router.tree
    blended = np.flatnonzero(ends < 0)
    whole = np.flatnonzero(ends >= 0) if len(blended) else slice(None)

    def counted(which: Ints | slice, nodes: Ints, shares: Floats | None) -> list[NodeStats]:
        own = [
            shares if each is None else each[which] * (1 if shares is None else shares)
            for each in amounts
        ]
        return [tree.target.count(nodes, target[which], each, len(tree)) for each in own]

    counts = counted(whole, ends[whole], None)
    for parts in router.parts(rows, blended, ~ends[blended]):
        counts = [so_far + more for so_far, more in zip(counts, counted(*parts), strict=True)]
    return counts
