"""How `compact` ranks splits as it grows: each pays for the number that it was picked from."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.growth import rescored
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe, placing
from gaintree.learners.compact import tuning
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Method, Reason
from gaintree.tree.thresholds import shortest_decimals
from gaintree.tree.tree import Tree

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
BY_GINI = Method(
    Criterion.GINI,
    "charged gain",
    f"{CHARGE}A bit is worth the node's Gini impurity over its entropy. "
    f"The highest charged gain wins.{PROBING}",
)
BY_VARIANCE = Method(
    Criterion.VARIANCE,
    "charged gain",
    f"{CHARGE}For variance, a bit multiplies what a split leaves by 4, and two rows do not count. "
    f"The highest charged gain wins.{PROBING}",
)
SEARCH = (
    " A search for the whole tree of least squared error then replaced some of the splits{}. "
    "The counts and scores are of real rows."
)
TAUGHT = ", on the real rows and on rows that were made up from them and labelled by a forest"


def recipe(source: Source, job: Job, row_weight: float = 1.0) -> Recipe:
    """`row_weight` is the weight that holds one row's evidence."""
    schema = source.schema
    if not schema.classes:
        method = BY_VARIANCE
    elif job.max_depth is None and job.max_leaves is None:
        method = BY_RATIO  # it peels off a few rows at a time, and so needs room
    elif len(schema.classes) == 2 and is_too_large_to_search(source, job):
        method = BY_GINI  # the squared error itself, since no search will follow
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
    root = method.criterion.weight(source.stats) * method.criterion.impurity(source.stats)
    rank = partial(_rank, method, row_weight, tuning.PROBING_SHARE * float(root[0]))
    return Recipe(search, rank, placing(schema, shortest_decimals), method)


def is_too_large_to_search(source: Source, job: Job) -> bool:
    """A deep tree of so many rows that it will have most of the leaves that its depth allows."""
    if job.max_leaves is not None or job.max_depth is None:
        return False
    return job.max_depth > np.log2(tuning.MOST_LEAVES) and source.n_rows > 4 * tuning.SAMPLE_ROWS


def with_scores(tree: Tree, source: Source, rules: Recipe, job: Job, taught: bool) -> Tree:
    """A searched tree, with each node's rivals. A split that is the best scored is marked so."""
    tree = rescored(source, rules, job, tree)
    method = replace(tree.method, rule=tree.method.rule + SEARCH.format(TAUGHT * taught))
    if len(tree) == 1:
        return replace(tree, method=method)
    loss, rivals = method.criterion.loss(tree.stats), tree.rivals
    won = (rivals.column[:, 0] == tree.splits.column) & rivals.eligible[:, 0]
    won &= abs(rivals.gain[:, 0] * tree.weight - tree.falls(loss)) <= TIE * loss
    has_cut = np.diff(tree.splits.cut_start) > 0
    rivals.threshold[has_cut & won, 0] = tree.splits.cuts[won[has_cut]]
    reasons = np.where(won & (tree.reasons == Reason.SEARCHED), Reason.SCORED, tree.reasons)
    return replace(tree, method=method, reasons=reasons.astype(np.int8))


def _rank(
    method: Method, row_weight: float, probing_loss: float, candidates: Candidates, nodes: Nodes
) -> Ranking:
    charge = candidates.bits * (row_weight / nodes.weight)
    if method is BY_VARIANCE:
        rows = nodes.weight / row_weight
        left = (nodes.impurity - candidates.gain).clip(nodes.impurity / rows, nodes.impurity)
        each_row = (candidates.bits + 1e-3) / np.maximum(rows - 2, 1e-9)
        charge = left * np.expm1(np.log(4) * np.minimum(each_row, 100))
    elif method is BY_GINI:
        entropy = Criterion.ENTROPY.impurity(nodes.stats)
        charge *= nodes.impurity / np.where(entropy > 0, entropy, 1)
    gain = candidates.gain - charge
    eligible = gain > nodes.tolerance
    probing = ~eligible.any(axis=0) & (nodes.weight * nodes.impurity >= probing_loss)
    score = gain
    if method is BY_RATIO:
        eligible &= gain >= _average(gain, eligible) - nodes.tolerance
        score = gain / np.maximum(candidates.split_info, 1e-300)
    if probing.any():
        shares = np.array([tuning.PROBING_SHARE / 2, 1 - tuning.PROBING_SHARE / 2])
        even = candidates.split_info >= -shares @ np.log2(shares)
        eligible |= probing & even & (gain > -np.inf)
    return Ranking(score, eligible, charge)


def _average(gain: Floats, counted: Flags) -> Floats:
    return np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
