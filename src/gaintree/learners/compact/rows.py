"""The rows that `compact` learns from: a sample in codes, with what each adds to a node."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from gaintree.counts import hash_kernel
from gaintree.fitting.copies import copy_sets
from gaintree.fitting.folds import Deal
from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.learners.compact.columns import Columns
from gaintree.learners.compact.nodes import AMOUNT, REAL, ROW_WEIGHT, SQUARES, WEIGHT
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.targets.base import NumberTarget
from gaintree.targets.shrinkage import PRIOR_EVENTS_PER_ROW
from gaintree.tree.criterion import Criterion
from gaintree.tree.event_stats import of_events
from gaintree.tree.thresholds import significant

LIGHTEST = 1e-6  # of the mean weight; a lighter row would be lost in rounding


class SketchRules(NamedTuple):
    """What a sketch may do."""

    least_rows: float  # a branch has at least so many real rows
    least_named: float  # a category is named only if it has more real rows than this at the node
    names_rare: bool  # whether one may be named that has few rows in the whole sample
    max_depth: int
    strictness: float  # the share of its charge that counts against a cut when one is chosen
    window_toll: float = 0.0  # what a cut of a date pays, below another


@dataclass(frozen=True, eq=False)
class SampleRows:
    """Rows in an order that looks random, so that the first few of any node are a sample of it."""

    columns: Columns
    codes: Array  # uint16, columns × rows
    records: Floats  # for each row, the amounts that nodes.py lists
    slots: Ints  # int32: the slot that each row's amount goes to
    n_slots: int
    folds: Ints
    labelled: bool  # whether the target is of classes
    poisson: bool
    dispersion: float  # the variance of a count over its mean
    source_row: float  # the weight in the source that holds one row's evidence
    reweighed: bool  # whether some rows count for more here than in the source

    @classmethod
    def of(cls, table: Table, job: Job, workers: Workers) -> Self:
        """The rows of a sample, in which no two are equal."""
        if table.schema.target.criterion is Criterion.POISSON:
            table = _without_wild_counts(table)
        columns, codes = Columns.coded(table, job, workers)
        counts = np.ones(len(table)) if table.counts is None else table.counts
        copies = _copies(table, counts)
        weights = counts if table.weights is None else table.weights
        weights = _trimmed(table, weights / counts * copies, counts / copies)
        source_row = float(f"{np.average(weights, weights=weights * counts / copies):.9g}")
        weights = significant(weights, 7) / copies  # so that their scale changes no tie
        as_counted = weights
        table, repeats = _tamed(table)
        if len(table.schema.classes) > 2:
            weights = weights * _lifts(table.target, weights * counts, counts / copies)
        if job.class_weights:
            weights = weights * np.take(job.class_weights, table.target)
        slots, n_slots, amounts = _amounts(table, weights)
        records = np.empty((len(table), ROW_WEIGHT + 1))
        records[:, WEIGHT], records[:, SQUARES], records[:, AMOUNT] = amounts
        # A set of copies is one row, as a row of that weight is. But `min_leaf` counts them all.
        records[:, REAL] = (1 if job.min_leaf else 1 / copies) / repeats
        records[:, ROW_WEIGHT] = weights * copies

        luck = np.zeros(len(table), np.uint64)
        for own in codes.view(np.int16):  # of ranks, so that no change of units alters it
            hash_kernel.mix(own, luck)
        strata = slots if n_slots > 1 else records[:, AMOUNT] / records[:, WEIGHT]
        rows, folds, held = _dealt(luck, strata, counts * repeats, copies > 1)
        records = records.take(rows, axis=0)
        records[:, :ROW_WEIGHT] *= held[:, None]
        target, dispersion = table.schema.target, 1.0
        if target.criterion is Criterion.POISSON:
            whole = target.stats(target.root_stats(table.target, weights * counts))
            dispersion = float(of_events(whole).dispersion[0])
        return cls(
            columns,
            codes.take(rows, axis=1),
            records,
            slots[rows],
            n_slots,
            folds,
            table.schema.target.has_classes,
            target.criterion is Criterion.POISSON,
            dispersion,
            source_row,
            not np.array_equal(weights * repeats, as_counted),
        )

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def everyone(self) -> Ints:
        return np.arange(len(self), dtype=np.int32)

    def in_fold(self, fold: int) -> Ints:
        return self.everyone[self.folds == fold]

    def outside(self, fold: int) -> Ints:
        return self.everyone[self.folds != fold]

    @cached_property
    def weight(self) -> float:
        return float(self.records[:, WEIGHT].sum())

    @cached_property
    def n_real(self) -> float:
        return float(self.records[:, REAL].sum())

    @cached_property
    def row_weight(self) -> float:
        """The weight that holds one row's evidence. The whole over this is Kish's sample size."""
        return float((self.records[:, WEIGHT] * self.records[:, ROW_WEIGHT]).sum() / self.weight)

    @cached_property
    def loss(self) -> float:
        """That of one leaf."""
        means = sums(self.slots, self.records[:, AMOUNT], self.n_slots) / self.weight
        return float(self.row_losses(self.everyone, means[None], 0 * self.slots).sum())

    @cached_property
    def borrowed(self) -> float:
        """The weight that a node borrows from its parent for each row of shrinkage."""
        if not self.poisson:
            return self.row_weight
        rate = self.records[:, AMOUNT].sum() / self.weight
        return float(PRIOR_EVENTS_PER_ROW * self.dispersion * self.row_weight / rate)

    @cached_property
    def easy_leaves(self) -> float:
        """What is added to each size before sizes are compared. Each class needs its own."""
        shares = sums(self.slots, self.records[:, WEIGHT], 0) / self.weight
        return max(tuning.EASY_LEAVES, tuning.CLASS_LEAVES / float((shares**2).sum()))

    def row_losses(self, rows: Ints, answers: Floats, places: Ints) -> Floats:
        """The loss of each of some rows, if it gets the answers at its place."""
        records = self.records.take(rows, axis=0)
        own = answers.take(places * self.n_slots + self.slots[rows])
        if self.poisson:
            fits = 2 * (records[:, AMOUNT] * np.log(own.clip(1e-300)) - records[:, WEIGHT] * own)
        else:
            lengths = (answers**2).sum(axis=1).take(places)
            fits = 2 * records[:, AMOUNT] * own - records[:, WEIGHT] * lengths
        return records[:, SQUARES] - fits

    def losses(self, totals: Floats, answers: Floats) -> Floats:
        """The loss of the rows that each line of `totals` adds up, if they get those answers."""
        weights, amounts = totals[:, WEIGHT, None], totals[:, AMOUNT : AMOUNT + self.n_slots]
        if self.poisson:
            fits = 2 * (amounts * np.log(np.maximum(answers, 1e-300)) - answers * weights)
        else:
            fits = answers * (2 * amounts - answers * weights)
        return totals[:, SQUARES] - fits.sum(axis=1)


def _without_wild_counts(table: Table) -> Table:
    """The table, with the events of a few wild rows lowered, as they would drown every split."""
    outcomes, some = table.target.copy(), np.flatnonzero(table.target[:, 0])
    if not len(some):
        return table
    exposures = np.maximum(outcomes[some, 1], np.median(outcomes[:, 1]))
    rates = np.sort(outcomes[some, 0] / exposures)
    usual = rates[-1 - min(tuning.CROWD, len(rates) // tuning.CROWD)]
    outcomes[some, 0] = np.minimum(outcomes[some, 0], tuning.WILD_RATE * usual * exposures)
    return replace(table, target=outcomes)


def _copies(table: Table, counts: Floats) -> Floats:
    """For each row, how many of its repeats are one row's evidence.

    A row that is repeated far more than others are is a crowd, such as inactive accounts. Its
    repeats are real.
    """
    if counts.sum() <= (1 + tuning.FEW_COPIES) * len(table) or (sets := copy_sets(table)) is None:
        return np.ones(len(table))
    copies = np.where(sets < 0, 1, counts)
    is_crowd = copies > tuning.CROWD * _cap(copies, tuning.CROWD, counts / copies)
    return np.where(is_crowd, 1, copies)


def _trimmed(table: Table, weights: Floats, n_rows: Floats) -> Floats:
    """The weights of so many rows each, trimmed so that a few heavy rows cannot rule.

    In each class the heaviest √n count as the next one does, and so do the table's heaviest few.
    """
    if not np.ptp(weights):
        return weights
    weights = np.minimum(weights, _cap(weights, tuning.CROWD, n_rows))
    groups = (
        table.target if 0 < len(table.schema.classes) <= tuning.MOST_SLOTS else np.zeros(len(table))
    )
    for group in np.unique(groups):
        own = groups == group
        cap = _cap(weights[own], n_rows[own].sum() ** 0.5, n_rows[own])
        weights[own] = np.minimum(weights[own], cap)
    return np.maximum(weights, LIGHTEST * weights.mean())


def _cap(values: Floats, few: float, n_rows: Floats) -> float:
    """The greatest value but for those of a few rows, which are at most a tenth of them."""
    order = np.argsort(-values)
    reached = n_rows[order].cumsum()
    return float(values[order[reached.searchsorted(min(few, reached[-1] / 10), "right")]])


def _tamed(table: Table) -> tuple[Table, Floats]:
    """The table with each wild target drawn in, and how many rows each row is to stand for.

    One wild target would make every split look like chance. As a crowd just beyond the others, it
    gets a small leaf of its own.
    """
    repeats, values = np.ones(len(table)), table.target
    if table.schema.target.criterion is not Criterion.VARIANCE:
        return table, repeats
    few = min(tuning.CROWD, len(table) // 10)
    low, high = np.sort(values)[[few, -1 - few]]
    with np.errstate(over="ignore"):
        span = high - low
        is_wild = np.maximum(values - high, low - values) / tuning.WILD_SPANS > span
    if not (span and is_wild.any()):
        return table, repeats
    repeats[is_wild] = max(2 * tuning.CROWD, round(tuning.RARE_SHARE * len(table)))
    tame = values.clip(low - 3 * span, high + 3 * span)
    return replace(table, target=np.where(is_wild, tame, values)), repeats


def _lifts(labels: Ints, weights: Floats, n_rows: Floats) -> Floats:
    """A factor for each row's weight, so that even a very rare class is worth a leaf if clear."""
    shares, sizes = sums(labels, weights, 0) / weights.sum(), sums(labels, n_rows, 0)
    least = min(tuning.RARE_SHARE, 1 / len(shares) / tuning.CROWD)
    return np.where(sizes >= tuning.LEAST_ROWS, least / shares.clip(LIGHTEST, least), 1)[labels]


def _amounts(table: Table, weights: Floats) -> tuple[Ints, int, tuple[Floats, Floats, Floats]]:
    """Each row's slot, the number of slots, and the weight, squares and amount of one repeat."""
    target, outcomes = table.schema.target, table.target
    slots = np.zeros(len(table), np.int32)
    if isinstance(target, NumberTarget):
        sizes, amounts = target.row_ratio_parts(outcomes, weights)
        if target.criterion is Criterion.POISSON:
            sizes = sizes * (weights.sum() / sizes.sum())  # so that a row's exposure is about 1
            logs = np.log(np.where(amounts > 0, amounts / sizes, 1))
            return slots, 1, (sizes, 2 * amounts * (logs - 1), amounts)
        values = outcomes / (np.abs(outcomes).max() or 1)
        values = values - np.median(values)
        values /= np.abs(values).max() or 1
        return slots, 1, (sizes, sizes * values**2, sizes * values)
    if target.width <= 2:
        return slots, 1, (weights, weights * outcomes, weights * outcomes)
    # The rarest of very many classes share the last slot.
    places = np.argsort(np.argsort(-sums(outcomes, table.weights, 0), kind="stable"))
    slots[:] = np.minimum(places, tuning.MOST_SLOTS - 1)[outcomes]
    return slots, max(int(slots.max()) + 1, 2), (weights, weights, weights)


def _dealt(luck: Array, strata: Array, counts: Floats, whole: Array) -> tuple[Ints, Ints, Floats]:
    """Deals rows into folds like cards, after sorting them by target.

    The repeats of a row are dealt one by one, unless it stays `whole`. Returns, in the order of
    luck, each part of a row that is in one fold: the row, the fold, and its number of repeats.
    """
    places = np.arange(len(luck), dtype=np.uint64)  # they break ties, and fit the low bits
    by_luck = (np.sort(luck << np.uint64(20) | places) & np.uint64(2**20 - 1)).astype(np.intp)
    levels = ((strata - strata.min()) / (np.ptp(strata) or 1) * 2**14).astype(np.int16)
    order = by_luck[np.argsort(levels[by_luck], kind="stable")]
    cards = np.where(whole, 1, counts).astype(np.int64)
    deal = Deal.in_order(order, cards, tuning.FOLDS)
    rows, folds = deal.parts(by_luck)
    return rows, folds, deal.cards_in(folds, rows) * (counts / cards)[rows]
