"""How `compact` ranks splits: each pays for the number of splits that it was picked from."""

from functools import partial

import numpy as np

from gaintree.counts.search import Blanks, Candidates, Nodes, Search
from gaintree.fitting.recipe import Ranking, Recipe, placing
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags, Floats, sums
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.stats import NodeStats
from gaintree.tree.thresholds import shortest_decimals
from gaintree.tree.tree import Tree

MIN_LEAF = {False: 1, True: 2}  # by whether the task is regression
RARE_SHARE = 0.1
PROBING_SHARE = 0.1  # of the table, in a node that is split although no split pays
PROBING_SPLIT_INFO = 0.5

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
    f"{CHARGE}For variance, a bit multiplies what a split leaves by 4. "
    f"The highest charged gain wins.{PROBING}",
)


def recipe(
    source: Source, min_leaf: float | None, limited: bool = False, charged: float = 1
) -> Recipe:
    """`limited` says that the tree's size is capped, and `charged` scales the charge."""
    regression = source.schema.regression
    if regression:
        criterion, method = Criterion.VARIANCE, BY_VARIANCE
    elif not limited:  # gain ratio peels off a few rows at a time, and so needs room
        criterion, method = Criterion.ENTROPY, BY_RATIO
    elif source.stats.size == 2 and source.stats.min() >= RARE_SHARE * source.stats.sum():
        criterion, method = Criterion.GINI, BY_GINI  # it follows the errors more closely
    else:  # Gini would overlook a rare class, and spend a split on each of many
        criterion, method = Criterion.ENTROPY, BY_GAIN
    search = Search(
        criterion,
        Blanks.LEARNED_SIDE,
        subsets=True,
        min_leaf=MIN_LEAF[regression] if min_leaf is None else min_leaf,
    )
    probing_weight = PROBING_SHARE * float(criterion.weight(source.stats)[0])
    rank = partial(_rank, method, charged, probing_weight)
    return Recipe(search, rank, placing(source.schema, shortest_decimals), method)


def _rank(
    method: Method, charged: float, probing_weight: float, candidates: Candidates, nodes: Nodes
) -> Ranking:
    charge = candidates.bits * (charged / nodes.weight)
    if method is BY_VARIANCE:
        left = (nodes.impurity - candidates.gain).clip(0, nodes.impurity)
        charge = left * np.expm1(np.log(4) * np.minimum(charge, 100))
    elif method is BY_GINI:
        charge *= _gini_a_bit(nodes.stats)
    gain = candidates.gain - charge
    eligible = gain > nodes.tolerance
    probing = ~eligible.any(axis=0) & (nodes.weight >= probing_weight)
    score = gain
    if method is BY_RATIO:
        eligible &= gain >= _average(gain, eligible) - nodes.tolerance
        score = gain / np.maximum(candidates.split_info, 1e-300)
    even = (candidates.split_info >= PROBING_SPLIT_INFO) & (gain > -np.inf)
    return Ranking(score, eligible | (probing & even), charge)


def bits_charged(tree: Tree) -> Floats:
    """What each split of a freshly grown classification tree paid, over all its rows."""
    gain, score = tree.rivals.gain[:, 0], tree.rivals.score[:, 0]
    if tree.method is BY_GINI:
        return (gain - score) / _gini_a_bit(tree.stats) * tree.weight
    if tree.method is BY_RATIO:
        shares = tree.shares[1:]
        score = score * sums(tree.parent[1:], -shares * np.log2(shares), len(tree))
    return (gain - score) * tree.weight


def _gini_a_bit(stats: Floats | NodeStats) -> Floats:
    gini, entropy = Criterion.GINI.impurity(stats), Criterion.ENTROPY.impurity(stats)
    return np.divide(gini, entropy, np.ones(len(stats)), where=(gini > 0) & (entropy > 0))


def _average(gain: Floats, counted: Flags) -> Floats:
    return np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
