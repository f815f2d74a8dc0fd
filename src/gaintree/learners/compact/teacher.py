"""Made-up rows for a small table, labelled by a forest that is then thrown away.

A few rows leave many splits tied or nearly so. The forest knows better than any one tree what lies
between the rows, and the made-up rows pass that on.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import RandomState  # its streams are frozen, so trees do not change with NumPy

from gaintree.counts.binning import ranked
from gaintree.counts.coded import CodedColumn, CodedColumns
from gaintree.counts.rows import NodeRows
from gaintree.counts.search import Blanks, Search
from gaintree.fitting.canonical import sorted_rows
from gaintree.learners.compact.forest_kernel import RandomTree
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion

N_TREES = 64
TREES_A_TASK = 8
MADE_UP_ROWS = 6000
MOST_COPIES = 40  # of each real row
MOST_CELLS = 1_000_000  # of made-up rows
SWAPPED_SHARE = 0.5  # of the categories and blanks that a made-up row takes from its partner
SPREAD = 0.5  # how far a number moves, as a share of the way to the partner's
PARTNER_CHOICES = 16  # in regression, the partner is the nearest of so many random rows
SAMPLED_SHARE = 0.8  # in regression, so that the rows left out measure the forest's error
MADE_UP_SHARE = {False: 0.6, True: 0.9}  # of the weight, by whether the task is regression


@dataclass(frozen=True, eq=False)
class AugmentedTable:
    real: Table  # in an order that depends only on what the rows hold
    table: Table  # those rows, and then the made-up ones; together they weigh what the real did
    columns: CodedColumns  # of `table`, by rank
    noise: float  # for regression, the variance that the forest leaves unexplained


def teach(table: Table, workers: Workers) -> AugmentedTable:
    real = sorted_rows(table)
    assert real.weights is not None
    regression = table.schema.regression
    n_made_up = min(MADE_UP_ROWS, MOST_CELLS // len(table.columns))
    copies = int(np.clip(n_made_up // len(real), 1, MOST_COPIES))
    parents = np.tile(np.arange(len(real)), copies)

    random = RandomState(0)
    coded = [
        ranked(cells)
        if column.numeric
        else CodedColumn.of_categories(cells, len(column.categories))
        for column, cells in zip(real.schema.columns, real.columns, strict=True)
    ]
    partners = (
        _near_rows(coded, parents, random) if regression else _classmates(real, parents, random)
    )
    columns = CodedColumns(
        [_with_mixed_rows(column, parents, partners, regression, random) for column in coded]
    )
    votes, noise = _forest_votes(real, columns, workers)

    votes, share = votes[len(real) :], MADE_UP_SHARE[regression]
    labels = votes[:, 0] if regression else votes.argmax(axis=1)
    weights = real.weights[parents] * (1 if regression else _leads(votes))
    weights *= share * real.total_weight / weights.sum()
    augmented = Table(
        real.schema,
        tuple(map(_cells, columns.columns)),
        np.append(real.target, labels).astype(real.target.dtype),
        np.append(real.weights * (1 - share), weights),
    )
    return AugmentedTable(real, augmented, columns, noise)


def _leads(votes: Floats) -> Floats:
    """How far the first class is ahead, so that the real rows decide where the forest is unsure."""
    second, first = np.partition(votes, -2, axis=1)[:, -2:].T
    return first - second + 1e-3


def _classmates(table: Table, rows: Ints, random: RandomState) -> Ints:
    """A random row of the same class for each. The table is sorted by class."""
    sizes = np.bincount(table.target)
    labels = table.target[rows]
    return offsets(sizes)[labels] + (random.random_sample(len(rows)) * sizes[labels]).astype(int)


def _near_rows(columns: list[CodedColumn], rows: Ints, random: RandomState) -> Ints:
    """Numbers are as far apart as their quantiles, and two categories are a half apart."""
    choices = random.randint(len(columns[0].codes), size=(PARTNER_CHOICES, len(rows)))
    distances = np.where(choices == rows, np.inf, 0).astype(np.float32)
    for column in columns:
        codes = column.codes
        if column.lows is None:
            distances += np.float32(0.5) * (codes[choices] != codes[rows])
        else:
            counts = np.bincount(codes)
            quantiles = ((np.cumsum(counts) - counts / 2) / len(codes)).astype(np.float32)[codes]
            distances += abs(quantiles[choices] - quantiles[rows])
    return choices[distances.argmin(axis=0), np.arange(len(rows))]


def _with_mixed_rows(
    column: CodedColumn, parents: Ints, partners: Ints, between: bool, random: RandomState
) -> CodedColumn:
    """A number moves by ranks, so it stays one of the column's values, whatever their scale.

    It moves toward its partner's if `between`, and otherwise as often away from it.
    """
    own, other = column.codes[parents], column.codes[partners]
    codes = np.where(random.random_sample(len(own)) < SWAPPED_SHARE, other, own)
    if column.lows is not None:
        steps = random.random_sample(len(own)) if between else random.standard_normal(len(own))
        moved = np.rint(own + SPREAD * steps * (other - own.astype(float)))
        codes = np.where((own > 0) & (other > 0), moved.clip(1, column.n_codes - 1), codes)
    return replace(column, codes=np.append(column.codes, codes).astype(column.codes.dtype))


def _cells(column: CodedColumn) -> Array:
    if column.highs is None:
        return column.codes.astype(np.int32) - 1
    return np.append(np.nan, column.highs[1:])[column.codes]


def _forest_votes(real: Table, columns: CodedColumns, workers: Workers) -> tuple[Floats, float]:
    """The forest's class shares or estimate for every coded row, and for regression its noise."""
    assert real.weights is not None
    weights, n_classes = real.weights, len(real.schema.classes)
    n_real, n_rows = len(real), len(columns.columns[0].codes)
    centre, scale = (0, 1) if n_classes else (real.target[0], np.ptp(real.target))
    target = real.target if n_classes else (real.target - centre) / scale
    tries = round(np.sqrt(len(columns)) if n_classes else min(len(columns) * 2 / 3, 32))
    search = Search(Criterion.GINI if n_classes else Criterion.VARIANCE, Blanks.LEARNED_SIDE, True)

    def some_trees(seed: int) -> tuple[Floats, Floats]:
        random, tree = RandomState(seed), RandomTree(search, columns, n_classes, max(tries, 1))
        votes, left_out = np.zeros((n_rows, n_classes or 1)), np.zeros((2, n_real))
        for _ in range(TREES_A_TASK):
            taken = random.random_sample(n_real) < (1 if n_classes else SAMPLED_SHARE)
            taken[random.randint(n_real)] = True
            index, weight = np.flatnonzero(taken), weights * taken
            rows = NodeRows.at_root(target[index], weights[index], index)
            leaves = tree.leaves(random.randint(2**31 - 1), rows.layout, n_rows)
            own = leaves[:n_real]
            totals = np.bincount(own, weight)
            if n_classes:
                sums = np.bincount(own * n_classes + target, weight, len(totals) * n_classes)
            else:
                sums = np.bincount(own, weight * target)
            vote = (sums.reshape(len(totals), -1) / totals[:, None]).take(leaves, axis=0)
            votes += vote
            left_out += vote[:n_real, 0] * ~taken, ~taken
        return votes, left_out

    parts = workers.map(some_trees, range(N_TREES // TREES_A_TASK))
    votes = sum(votes for votes, _ in parts) / N_TREES
    if n_classes:
        return np.asarray(votes), 0.0
    sums, times = np.sum([left_out for _, left_out in parts], axis=0)
    errors = abs(sums / np.maximum(times, 1) - target) * (times > 0)
    # From the mean absolute error, which a few outliers do not rule as they rule the squares.
    noise = np.pi / 2 * (scale * np.average(errors, weights=weights)) ** 2
    return centre + scale * np.asarray(votes), float(noise)
