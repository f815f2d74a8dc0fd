"""Keeps an odd row's harm local: one that is wild, heavy or of a very rare class.

These rules shape the splits, and change no count or estimate.
"""

from dataclasses import replace

import numpy as np

from gaintree.learners.compact import tuning
from gaintree.support.arrays import Flags, Floats, sums
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.thresholds_kernel import significant

LIGHTEST = 1e-6  # of the mean weight; a lighter row would be lost in rounding


def evened_weights(table: Table, group_sizes: Floats) -> tuple[Floats, float]:
    """Weights by which a few heavy rows, or large groups, cannot rule.

    Returns:
        The weight of one copy of each row, and the table's weight that holds one row's evidence.
    """
    counts = np.ones(len(table)) if table.counts is None else table.counts
    weights = counts if table.weights is None else table.weights
    n_rows = counts / group_sizes
    weights = _trimmed(table, weights / counts * group_sizes, n_rows)
    row_weight = float(f"{np.average(weights, weights=weights * n_rows):.9g}")
    # They are rounded so that their scale changes no tie.
    return significant(weights, 7) / group_sizes, row_weight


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


def tamed(table: Table) -> tuple[Table, Floats]:
    """The table with each wild target drawn in, and how many rows each row is to stand for.

    One wild target would make every split look like chance. As a crowd just beyond the others, it
    gets a small leaf of its own.
    """
    repeats, values = np.ones(len(table)), table.target
    if table.schema.target.criterion is Criterion.POISSON:
        return _without_wild_counts(table), repeats
    crowd = max(2 * tuning.CROWD, round(tuning.RARE_SHARE * len(table)))
    if table.schema.target.criterion is not Criterion.VARIANCE:
        return table, np.where(_of_a_wild_class(table), crowd, repeats)
    few = min(tuning.CROWD, len(table) // 10)
    low, high = np.sort(values)[[few, -1 - few]]
    with np.errstate(over="ignore"):
        span, beyond = high - low, np.maximum(values - high, low - values)
        is_far = beyond / tuning.WILD_SPANS > span
    if not (span and is_far.any()):
        return table, repeats
    # A long tail has far rows too, but none that is many times as far as the one before it.
    distances = np.append(beyond[~is_far].max(), np.sort(beyond[is_far]))
    leaps = distances[1:][distances[1:] / tuning.CROWD > distances[:-1]]
    if not len(leaps):
        return table, repeats
    is_wild = beyond >= leaps[0]
    repeats[is_wild] = crowd
    reach = max(3 * span, beyond[~is_wild].max())
    tame = values.clip(low - reach, high + reach)
    return replace(table, target=np.where(is_wild, tame, values)), repeats


def _of_a_wild_class(table: Table) -> Flags:
    """Marks the one or two rows of a third class that far outweigh the usual row."""
    if len(table.schema.classes) <= 2 or table.weights is None:
        return np.zeros(len(table), bool)
    is_few = sums(table.target, table.separate_rows, 0)[table.target] < tuning.LEAST_ROWS
    return is_few & (table.weights > tuning.WILD_SPANS * np.median(table.weights))


def lifts(table: Table, weights: Floats, group_sizes: Floats) -> Floats:
    """A factor for each row's weight, so that even a very rare class is worth a leaf if clear."""
    if len(table.schema.classes) <= 2:
        return np.ones(len(table))
    labels, counts = table.target, 1 if table.counts is None else table.counts
    shares, sizes = sums(labels, weights * counts, 0), sums(labels, counts / group_sizes, 0)
    shares /= shares.sum()
    least = min(tuning.RARE_SHARE, 1 / len(shares) / tuning.CROWD)
    return np.where(sizes >= tuning.LEAST_ROWS, least / shares.clip(LIGHTEST, least), 1)[labels]
