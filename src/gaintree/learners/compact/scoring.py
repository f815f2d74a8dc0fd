"""How `compact` scores a split by itself, and the record of why each of its splits was chosen."""

from collections.abc import Sequence
from dataclasses import replace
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
from gaintree.support.arrays import Flags
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import MOST_DENSE_CLASSES
from gaintree.tree.event_stats import EventSums
from gaintree.tree.evidence import COMPETITOR_TABLES, TIE, Method, Reason
from gaintree.tree.thresholds import shortest_decimals
from gaintree.tree.tree import Tree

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
) -> Recipe:
    """A split is eligible if it earns these costs. `row_weight` holds one row's evidence."""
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
    rank = partial(_rank, costs, whole, row_weight, len(schema.classes) > 2, list(barred))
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
    candidates: Candidates,
    nodes: Nodes,
) -> Ranking:
    """The charges of `CutFinder.appraise`, but with the noise of both sides together."""
    gain = candidates.gain
    noise = (nodes.impurity - gain.clip(0)).clip(nodes.impurity * row_weight / nodes.weight)
    if isinstance(nodes.stats, EventSums):
        noise = nodes.stats.dispersion
    freedom = np.maximum(nodes.impurity / (1 - nodes.impurity), 1) if has_slots else 1
    a_bit = A_BIT * noise * row_weight / nodes.weight / freedom
    bits = np.where(gain > -np.inf, candidates.bits, 0)
    wide = np.maximum(bits - tuning.NARROW_BITS, 0)
    narrow = bits - wide + tuning.CLASS_BITS * (freedom - 1)
    charge = (tuning.CHOICE_STRICTNESS * narrow + wide) * a_bit
    bar = (costs.strictness * narrow + wide) * a_bit + costs.price * whole / nodes.weight
    eligible = gain > bar + nodes.tolerance
    is_large = nodes.weight * nodes.impurity >= tuning.PROBING_SHARE * whole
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


def with_reasons(tree: Tree, chosen: Flags, otherwise: Reason, row_weight: float) -> Tree:
    """Gives the splits that were chosen on the sample their own scores, and their reasons.

    Their competitors so far have the best split of their own column first. One that is not the best
    by itself, and has no lead, gets the `otherwise` reason.
    """
    if not chosen.any():
        return tree
    loss, competitors = tree.method.criterion.loss(tree.counts.weighted), tree.competitors
    tables = {
        name: np.pad(getattr(competitors, name), ((0, 0), (0, 1)), "edge")
        for name in COMPETITOR_TABLES
    }
    tables["column"][:, -1] = -1
    column, threshold, gain, score, eligible = tables.values()
    weight = tree.counts.weighted.total
    own = tree.falls(loss) / weight
    is_listed = column[:, 0] == tree.splits.column
    rounding = 2 * tuning.ROUNDING_ROWS * loss / weight * row_weight / weight
    is_moved = gain[:, 0] - own > np.maximum(rounding, tuning.SAME_CUT * gain[:, 0])
    is_moved &= (score[:, 0] >= score[:, 1]) | (column[:, 1] < 0)
    displaced = chosen & (is_moved | ~is_listed)  # so what was first is the best by itself
    for table in tables.values():
        table[displaced, 1:] = table[displaced, :-1]
    charge = (gain[:, 0] - score[:, 0]) * is_listed
    column[chosen, 0], gain[chosen, 0] = tree.splits.column[chosen], own[chosen]
    score[chosen, 0], threshold[chosen, 0] = (own - charge)[chosen], np.nan
    has_cut = chosen & (np.diff(tree.splits.cut_start) > 0)
    threshold[has_cut, 0] = tree.splits.cuts[tree.splits.cut_start[:-1][has_cut]]
    eligible[chosen] = column[chosen] >= 0

    is_beaten = (column[:, 1] >= 0) & (score[:, 1] > score[:, 0] + TIE * loss / weight)
    reasons = np.where(competitors.lead > 0, Reason.AHEAD, otherwise) * is_beaten
    reasons = np.where(chosen & (tree.reasons != Reason.FORCED), reasons, tree.reasons)
    competitors.lead[reasons != Reason.AHEAD] = np.nan
    width = max(competitors.column.shape[1], 2)
    competitors = replace(
        competitors, **{name: table[:, :width].copy() for name, table in tables.items()}
    )
    return replace(tree, competitors=competitors, reasons=reasons.astype(np.int8))
