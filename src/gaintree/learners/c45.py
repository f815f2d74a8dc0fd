"""C4.5 release 8, as Weka's J48 applies it."""

from functools import partial

import numpy as np

from gaintree.counts.coded import CodedColumns
from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.error_pruning import TOLERANCE, prune_by_errors
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import within_leaf_limit
from gaintree.fitting.recipe import Ranking, Recipe
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.column import Kind
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.thresholds import midpoints, round_dates
from gaintree.tree.tree import Tree

MIN_LEAF = 2
SIDE_SHARE, SIDE_CAP = 0.1, 25  # of the rows for each class, on each side of a threshold
MANY_VALUES = 0.3  # of the table's rows; a column with so many is left out of the average gain
NEAR_AVERAGE = 1e-3
METHOD = Method(
    Criterion.ENTROPY,
    "gain ratio",
    "A correction is taken off a threshold's gain: log2 of the thresholds tried, over the node's "
    "rows. Among the columns with at least the average gain, the highest gain ratio wins.",
)


def recipe(source: Source, job: Job) -> Recipe:
    assert isinstance(source, MemorySource)
    search = Search(
        Criterion.ENTROPY,
        Blanks.SHARED,
        subsets=False,
        min_leaf=MIN_LEAF if job.min_leaf is None else max(job.min_leaf, 2 * TOLERANCE),
        side_share=SIDE_SHARE / len(source.schema.classes),
        side_cap=SIDE_CAP,
        tolerance=TOLERANCE,
    )
    columns = source.columns
    many_valued = ~columns.ordered & (
        columns.n_codes - 1 >= MANY_VALUES * source.stats.sum() - TOLERANCE
    )
    averaged = ~many_valued | many_valued.all()
    rank = partial(_by_gain_ratio, columns.ordered[:, None], averaged[:, None])
    is_date = np.array([column.kind is Kind.DATE for column in source.schema.columns], bool)
    return Recipe(search, rank, partial(_table_values, columns, is_date), METHOD)


def learn(source: Source, job: Job) -> Tree:
    return pruned(grow(source, recipe(source, job), job), source, job)


def pruned(tree: Tree, source: Source, job: Job) -> Tree:
    """The tree after any pruning, by validation rows or C4.5's estimates, and `max_leaves`."""
    if job.validation:
        tree = job.validated(tree)
    elif job.prune:
        assert isinstance(source, MemorySource)
        tree = prune_by_errors(tree, source, job)
    return within_leaf_limit(tree, job)


def _by_gain_ratio(
    ordered: Flags, averaged: Flags, candidates: Candidates, nodes: Nodes
) -> Ranking:
    """Ranks by gain ratio the splits that have at least the mean gain of the `averaged` columns."""
    penalty = candidates.bits / nodes.weight
    gain = candidates.gain - penalty
    usable = np.where(ordered, gain > TOLERANCE, gain > -np.inf)
    counted = usable & averaged
    n_counted = counted.sum(axis=0)
    average = np.where(counted, gain, 0).sum(axis=0) / np.maximum(n_counted, 1)
    ratio = np.divide(
        gain, candidates.split_info, np.zeros_like(gain), where=candidates.split_info > 0
    )
    eligible = usable & (n_counted > 0) & (gain >= average - NEAR_AVERAGE) & (ratio > TOLERANCE)
    return Ranking(ratio, eligible, penalty, counted)


def _table_values(
    coded: CodedColumns, is_date: Flags, columns: Ints, low: Floats, high: Floats
) -> Floats:
    """C4.5's threshold in each gap: the largest value in the table not above its midpoint.

    C4.5 has no dates, which are cut as in the other algorithms.
    """
    result = midpoints(low, high)
    for column in np.unique(columns).tolist():
        values, here = coded.columns[column].highs, columns == column
        assert values is not None
        result[here] = values[np.searchsorted(values, result[here], "right") - 1]
    if (dates := is_date[columns]).any():
        result[dates] = round_dates(low[dates], high[dates])
    return result + 0.0
