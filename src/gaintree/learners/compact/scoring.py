"""How `compact` ranks splits as it grows: each pays for the number that it was picked from."""

from functools import partial

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe, placing
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.thresholds import shortest_decimals

PROBING_SHARE = 0.1  # of the table in a node, and of the node in a branch, to split with no gain
RATIO_FROM = 2

CHARGE = "Each gain is charged log2(splits tried) bits over the node's rows. "
PROBING = (
    " If no charged gain is above 0, a large node takes its best even split, in case two columns "
    "matter only together."
)
BY_RATIO = Method(
    Criterion.ENTROPY,
    "gain ratio",
    f"{CHARGE}Among the columns with at least the average gain, the highest gain ratio wins."
    f"{PROBING}",
)
BY_GAIN = Method(
    Criterion.ENTROPY, "charged gain", f"{CHARGE}The highest charged gain wins.{PROBING}"
)
BY_VARIANCE = Method(
    Criterion.VARIANCE,
    "charged gain",
    f"{CHARGE}For variance, a bit multiplies what a split leaves by 4. "
    f"The highest charged gain wins.{PROBING}",
)


def recipe(source: Source, job: Job, row_weight: float = 1.0) -> Recipe:
    """`row_weight` is the weight that holds one row's evidence."""
    schema = source.schema
    if schema.regression:
        method = BY_VARIANCE
    elif job.max_depth is None and job.max_leaves is None and len(schema.classes) >= RATIO_FROM:
        method = BY_RATIO  # it peels off a few rows at a time, and so needs room
    else:
        method = BY_GAIN
    directions = dict(job.monotone)
    search = Search(
        method.criterion,
        Blanks.LEARNED_SIDE,
        subsets=True,
        min_leaf=job.min_leaf or 0,
        directions=tuple(directions.get(at, 0) for at in range(len(schema.columns)) if directions),
        bounded=bool(directions),
    )
    probing_weight = PROBING_SHARE * float(method.criterion.weight(source.stats)[0])
    rank = partial(_rank, method, row_weight, probing_weight)
    return Recipe(search, rank, placing(schema, shortest_decimals), method)


def _rank(
    method: Method, row_weight: float, probing_weight: float, candidates: Candidates, nodes: Nodes
) -> Ranking:
    charge = candidates.bits * (row_weight / nodes.weight)
    if method is BY_VARIANCE:
        left = (nodes.impurity - candidates.gain).clip(0, nodes.impurity)
        charge = left * np.expm1(np.log(4) * np.minimum(charge, 100))
    gain = candidates.gain - charge
    eligible = gain > nodes.tolerance
    probing = ~eligible.any(axis=0) & (nodes.weight >= probing_weight)
    score = gain
    if method is BY_RATIO:
        eligible &= gain >= _average(gain, eligible) - nodes.tolerance
        score = gain / np.maximum(candidates.split_info, 1e-300)
    if probing.any():
        shares = np.array([PROBING_SHARE, 1 - PROBING_SHARE])
        even = candidates.split_info >= -shares @ np.log2(shares)
        eligible |= probing & even & (gain > -np.inf)
    return Ranking(score, eligible, charge)


def _average(gain: Floats, counted: Flags) -> Floats:
    return np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
