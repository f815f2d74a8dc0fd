"""How `compact` scores a split by itself, in the growth loop that all the algorithms share."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe, threshold_placer
from gaintree.learners.compact import tuning
from gaintree.learners.compact.growing import CERTAIN, SplitCosts
from gaintree.learners.compact.nodes import A_BIT
from gaintree.sources.source import Source
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import MOST_DENSE_CLASSES
from gaintree.tree.event_stats import EventSums
from gaintree.tree.evidence import Method
from gaintree.tree.significance import ALPHA
from gaintree.tree.thresholds_kernel import shortest_decimals

RULE = (
    "Each gain is charged part of what chance could have given it, which is more where more "
    "splits were tried. The highest charged gain wins"
)
UNPRUNED = (
    ". If none is beyond chance, a large node is still split, in case two columns matter only "
    "together."
)


def recipe(
    source: Source,
    job: Job,
    costs: SplitCosts = CERTAIN,
    row_weight: float = 1.0,
    barred: Sequence[int] = (),
    grows: bool = False,
    by_test: bool = False,
) -> Recipe:
    """A split is eligible if it earns these costs. `row_weight` holds one row's evidence.

    In a tree that is to be pruned `by_test`, the charge is for all that the test allows for.
    """
    schema = source.schema
    criterion = Criterion.ENTROPY if has_many_classes(source) else schema.target.criterion
    is_large = job.prune and source.n_rows > tuning.TINY_ROWS
    search = Search(
        criterion,
        Blanks.LEARNED_SIDE,
        subsets=True,
        min_leaf=max(job.min_leaf or 0, tuning.LEAST_ROWS * is_large),
        directions=job.directions(len(schema.columns)),
    )
    whole = float(criterion.loss(schema.target.stats(source.stats))[0])
    has_slots, only_compares = len(schema.classes) > 2, job.prune and not grows
    tested_weight = float(schema.target.stats(source.stats).total[0]) if by_test else 0
    rank = partial(
        _rank, costs, whole, row_weight, has_slots, list(barred), only_compares, tested_weight
    )
    if criterion is Criterion.ENTROPY:
        rank = partial(_rank_in_bits, row_weight)
    method = Method(
        criterion, "charged gain", RULE + ("." if has_many_classes(source) else UNPRUNED)
    )
    return Recipe(search, rank, threshold_placer(schema, shortest_decimals), method)


def _rank(
    costs: SplitCosts,
    whole: float,
    row_weight: float,
    has_slots: bool,
    barred: list[int],
    only_compares: bool,
    tested_weight: float,
    candidates: Candidates,
    nodes: Nodes,
) -> Ranking:
    """The charges of `CutFinder.appraise`, but with the noise of both sides together.

    The search pools rare categories, and these candidates do not. So where they only stand beside
    its splits, a wide one's score bears its whole toll, or a column of names would head every list.
    `tested_weight` is that of all the rows if the tree is to be pruned by the test, and else 0.
    """
    gain = candidates.gain
    noise = (nodes.impurity - gain.clip(0)).clip(nodes.impurity * row_weight / nodes.weight)
    if isinstance(nodes.stats, EventSums):
        noise = nodes.stats.dispersion
    freedom = np.maximum(nodes.impurity / (1 - nodes.impurity), 1) if has_slots else 1
    a_bit = A_BIT * noise * row_weight / nodes.weight / freedom
    bits = np.where(gain > -np.inf, candidates.bits, 0)
    wide = np.maximum(bits - tuning.NARROW_BITS, 0)
    narrow = bits - wide + tuning.CLASS_BITS * (freedom - 1)
    # A list of very many small categories fits its own noise, so it must pay by the whole node's.
    wide_noise = noise if isinstance(nodes.stats, EventSums) else np.maximum(noise, nodes.impurity)
    toll = wide * A_BIT * wide_noise * row_weight / nodes.weight / freedom
    charge = (tuning.CHOICE_STRICTNESS * narrow + wide) * a_bit
    if only_compares:
        charge = tuning.CHOICE_STRICTNESS * narrow * a_bit + toll
    bar = costs.strictness * narrow * a_bit + toll + costs.price * whole / nodes.weight
    if tested_weight:  # or noise would be split down to its last few rows, and all cut back again
        bar += costs.strictness * np.log2(len(gain) / ALPHA * tested_weight / nodes.weight) * a_bit
    eligible = gain > bar + nodes.tolerance
    is_large = nodes.weight * nodes.impurity >= tuning.PROBING_SHARE * whole
    if tested_weight and nodes.depth >= tuning.PROBED_DEPTH:
        is_large[:] = False
    if costs.price < 1 and (probing := is_large & ~eligible.any(axis=0)).any():
        eligible |= probing & (gain > -np.inf) & (wide == 0)
    eligible[barred] = False
    return Ranking(gain - charge, eligible, charge)


def has_many_classes(source: Source) -> bool:
    """Whether there are too many for squared error, by which every split then gains very little."""
    return len(source.schema.classes) > MOST_DENSE_CLASSES


def _rank_in_bits(row_weight: float, candidates: Candidates, nodes: Nodes) -> Ranking:
    """A split is eligible if it explains more bits than it takes to state."""
    charge = np.where(candidates.gain > -np.inf, candidates.bits, 0) * row_weight / nodes.weight
    more_bits = tuning.SHAPE_BITS + tuning.CLASS_BITS * (nodes.stats.n_present - 2)
    score = candidates.gain - charge
    return Ranking(score, score > more_bits * row_weight / nodes.weight, charge)
