"""The one test of a split: how often the search would find so much in rows that do not differ.

It is a likelihood-ratio test, with Bonferroni's allowance for the splits that were tried.
`docs/internals/statistics.md` states it in full. Chances are held as their natural logs.
"""

import math
from collections.abc import Sequence

import numpy as np

from gaintree.support.arrays import Floats, Ints, offsets, spans, sums
from gaintree.tree.column import Column
from gaintree.tree.event_stats import EventSums
from gaintree.tree.shape import Shape
from gaintree.tree.stats import ClassCounts, NodeStats

ALPHA = 0.05  # a split whose p-value is at most this is clear
# Neighbouring thresholds part the rows almost alike, so n rows have about this times ln n that
# count as separate tries (Miller and Siegmund).
TRIES_PER_LOG_ROW = 6
MOST_WILLIAMS = 2 * math.log(2)  # no sparse table raises the mean of G by more
MOST_FREEDOM = 400  # the tail of chi-square takes a term for every two degrees
TINY = 1e-300


def normal_scores(amounts: Floats, n_rows: Floats | None) -> Floats:
    """Each amount's normal quantile at its rank, which is what the test takes in its place.

    So no skew or wild row can mislead the test, or drown what the other rows show. `n_rows` are
    those that each amount stands for.
    """
    ranks = np.unique(amounts, return_inverse=True)[1]
    sizes = sums(ranks, n_rows, 0)
    shares = (sizes.cumsum() - sizes / 2) / sizes.sum()
    # Tukey's lambda distribution is within about 2% of the normal, and has a closed form.
    return (4.91 * (shares**0.14 - (1 - shares) ** 0.14))[ranks]


@np.errstate(over="ignore", invalid="ignore")  # a noise without bound leaves no evidence
def log_p_of_one_try(parents: Ints, stats: NodeStats, squares: NodeStats | None) -> Floats:
    """For each node, the log of the p-value that its split would have if no other had been tried.

    It is 0 at a leaf.

    Args:
        parents: The parent of each node. The root is first, and its entry is not read.
        stats: The rows at each node, by their weights.
        squares: The same rows, each by its weight times that of its whole group. That is the square
            of its weight if it stands alone. None if all rows stand alone and weigh 1.
    """
    branches = _Branches(parents[1:], stats, squares)
    if isinstance(stats, ClassCounts):
        statistic = branches.of_classes(stats)
        freedom = (branches.n_filled - 1) * (stats.n_present - 1)
    elif isinstance(stats, EventSums):
        statistic, freedom = branches.of_events(stats), branches.n_filled - 1
    else:
        statistic, freedom = branches.of_amounts(stats), branches.n_filled - 1
    tested = (branches.n_filled > 1) & (freedom > 0) & (statistic > 0) & (statistic < np.inf)
    log_p = np.zeros(len(stats))
    log_p[tested] = log_chi_square_tail(statistic[tested], freedom[tested].astype(np.int64))
    return log_p


class _Branches:
    """The branches of every split, and the statistic by which each kind of stats compares them."""

    def __init__(self, parents: Ints, stats: NodeStats, squares: NodeStats | None) -> None:
        self._parents, self._n_nodes = parents, len(stats)
        self._is_filled = stats.total[1:] > 0
        self.n_filled = self.total(np.ones(len(stats)))
        # The weight that holds one row's evidence: by Kish, or more if heavy rows are the odd ones.
        self.row_weight = np.ones(len(stats))
        if squares is not None:
            by_kish = squares.total / stats.total.clip(TINY)
            scatter = squares.squared_error_about(stats)
            by_scatter = np.where(stats.mixed, scatter / stats.squared_error.clip(TINY), 0)
            self.row_weight = np.maximum(by_kish, by_scatter).clip(TINY)

    def total(self, values: Floats) -> Floats:
        """For each node, the sum of these values over its branches that have rows."""
        return sums(self._parents, np.where(self._is_filled, values[1:], 0), self._n_nodes)

    def of_parent(self, values: Floats) -> Floats:
        """For each node, its parent's value. The root has its own."""
        return values[np.append(0, self._parents)]

    def noise(self, pooled: Floats, own: Floats, sizes: Floats) -> Floats:
        """The dispersion of each split: its branches' `pooled` one, or Welch's if that is greater.

        Welch's follows each branch's `own`, and the smaller branch's most. So a branch that is set
        apart by a few wild rows is noisy, and one that merely lacks such rows is no less so.
        """
        shares = sizes / self.of_parent(self.total(sizes)).clip(TINY)
        welch = self.total((1 - shares) * own) / np.maximum(self.n_filled - 1, 1)
        return np.maximum(pooled, welch).clip(TINY)

    def of_classes(self, stats: ClassCounts) -> Floats:
        """The G statistic, with Williams's correction for small counts."""
        below = np.arange(1, len(stats))
        whole = stats.take(below).pooled(self._parents, len(stats))
        gain = _multinomial_deviance(whole) - self.total(_multinomial_deviance(stats))
        weight = whole.total.clip(TINY)
        by_branch = weight * self.total(1 / stats.total.clip(TINY)) - 1
        by_class = weight * sums(whole.owners, 1 / whole.amounts, len(whole)) - 1
        freedom = np.maximum((self.n_filled - 1) * (whole.n_present - 1), 1)
        noise = self.noise(self.row_weight, self.row_weight, stats.total)
        williams = 1 + by_branch * by_class * noise / (6 * weight * freedom)
        return gain / noise / williams.clip(1, MOST_WILLIAMS)

    def of_amounts(self, stats: NodeStats) -> Floats:
        """The normal likelihood ratio, with Bartlett's correction for few rows."""
        weight = self.total(stats.total).clip(TINY)
        mean = self.total(stats.total * stats.mean) / weight
        squared_gaps = (stats.mean - self.of_parent(mean)) ** 2
        scatter = stats.squared_error * self.row_weight
        # Each branch has one more row at the split's mean, so that a few equal rows prove little.
        own = (scatter + squared_gaps * self.row_weight**2) / stats.total.clip(TINY)
        noise = self.noise(self.total(scatter) / weight, own, stats.total)
        n_rows = weight / self.row_weight
        ratio = self.total(stats.total * squared_gaps) / noise / n_rows
        return (n_rows - (self.n_filled + 3) / 2) * np.log1p(ratio)

    def of_events(self, stats: EventSums) -> Floats:
        """The fall in Poisson deviance, over the dispersion that is left in the branches."""
        events = self.total(stats.events)
        rate = self.of_parent(events / self.total(stats.exposure).clip(TINY))
        ratios = np.where(stats.events > 0, stats.mean / rate.clip(TINY), 1)
        gain = 2 * self.total(stats.events * np.log(ratios))
        pooled = self.total(stats.dispersion * self.row_weight * stats.events) / events.clip(TINY)
        # Each branch has one more row at the split's rate, so that one large count proves little.
        gap_of_a_row = (stats.mean - rate) * stats.exposure / stats.total.clip(TINY)
        greater = np.maximum(stats.events, rate * stats.exposure).clip(TINY)
        own = (stats.dispersion + gap_of_a_row**2 * self.row_weight / greater) * self.row_weight
        return gain / self.noise(pooled, own, stats.exposure)


def _multinomial_deviance(stats: ClassCounts) -> Floats:
    """Twice each node's entropy in nats, times its weight."""
    return -2 * sums(stats.owners, stats.amounts * np.log(stats.shares), len(stats))


def log_chi_square_tail(statistics: Floats, freedoms: Ints) -> Floats:
    """The log of the chance that chi-square exceeds each statistic, which must be above 0.

    For whole degrees of freedom that is a finite sum, and in logs it cannot underflow.
    """
    if not len(statistics):
        return statistics
    statistics, freedoms = _within_most_freedom(statistics, freedoms)
    halves, n_terms = statistics / 2, freedoms // 2 + 1
    owners = np.repeat(np.arange(len(halves)), n_terms)
    twice_powers = freedoms[owners] - 2 * spans(np.ones_like(n_terms), n_terms)
    log_gammas = np.array([math.lgamma(k / 2 + 1) for k in range(int(freedoms.max()))])
    terms = twice_powers / 2 * np.log(halves)[owners] - halves[owners]
    terms -= log_gammas[twice_powers.clip(0)]
    # The last term is the normal tail, which only odd degrees have.
    normal_tails = np.array([_log_erfc_of_root(half) for half in halves.tolist()])
    starts = offsets(n_terms)
    terms[starts[1:] - 1] = np.where(freedoms % 2, normal_tails, -np.inf)
    return np.minimum(np.logaddexp.reduceat(terms, starts[:-1]), 0)


def _within_most_freedom(statistics: Floats, freedoms: Ints) -> tuple[Floats, Ints]:
    """Statistics that are about as far out, at no more than MOST_FREEDOM (Wilson and Hilferty)."""
    fewer = np.minimum(freedoms, MOST_FREEDOM)
    old, new = 2 / (9 * freedoms), 2 / (9 * fewer)  # the variances of their cube roots
    z = (np.cbrt(statistics / freedoms) - 1 + old) / np.sqrt(old)
    moved = fewer * (1 - new + z * np.sqrt(new)).clip(1e-3) ** 3
    return np.where(freedoms > fewer, moved, statistics), fewer


def _log_erfc_of_root(half: float) -> float:
    tail = math.erfc(half**0.5)
    return math.log(tail) if tail > TINY else -half - math.log(math.pi * half) / 2


def most_thresholds(column: Column) -> float:
    """The most thresholds that an ordered column can have, by what training saw of it."""
    profile = column.profile
    if column.ordinal:
        return max(len(column.categories) - 1, 1)
    if profile and profile.whole and profile.first is not None and profile.last is not None:
        return max(profile.last - profile.first, 1)
    return math.inf


def log_thresholds_tried(most: Floats, n_rows: Floats) -> Floats:
    """The log of the thresholds that count as tries, in nodes of so many rows."""
    by_rows = np.minimum(n_rows - 1, TRIES_PER_LOG_ROW * np.log(n_rows.clip(1)))
    return np.log(np.minimum(most, by_rows).clip(1))


def log_tries(tree: Shape, columns: Sequence[Column], n_rows: Floats) -> Floats:
    """For each split, the log of the number like it that its column offered. It is 0 at a leaf."""
    splits = tree.splits
    is_ordered = np.array([each.numeric or each.ordinal for each in columns])[splits.column]
    most = np.array([most_thresholds(each) for each in columns])[splits.column]
    owners = np.repeat(np.arange(len(tree)), np.diff(splits.route_start))
    # The categories that lead to each node. Blanks count as one more.
    sizes = np.bincount(tree.first_child[owners] + splits.route_branches, minlength=len(tree))
    has_blanks = splits.saw_blank & (splits.blank >= 0)
    n_ranges = np.diff(splits.cut_start) + 1 + sums(tree.parent[1:][sizes[1:] > 0], None, len(tree))
    n_cuts = (n_ranges - 1 - (np.diff(splits.route_start) > 0)).astype(np.int64)
    by_cuts = n_cuts * log_thresholds_tried(most, n_rows) - _log_factorials(n_cuts)
    by_cuts = by_cuts.clip(0) + has_blanks * np.log(n_cuts + 1)
    sizes[(tree.first_child + splits.blank)[has_blanks]] += 1
    return np.where(is_ordered, by_cuts, _log_groupings(tree, sizes)) * ~tree.is_leaf


def _log_groupings(tree: Shape, sizes: Ints) -> Floats:
    """For each split, the log of the ways to choose groups of categories with these `sizes`.

    Naming one of k costs ln k, and a branch for each costs nothing. A group's size had to be chosen
    too, unless it is the largest.
    """
    parents, sizes = tree.parent[1:], sizes[1:].clip(1)
    ways = _log_factorials(sums(parents, sizes.astype(float), len(tree)).astype(np.int64))
    ways -= sums(parents, _log_factorials(sizes) - np.log(sizes), len(tree))
    largest = np.ones(len(tree), np.int64)
    np.maximum.at(largest, parents, sizes)
    # Groups of one size may change places.
    width = int(largest.max()) + 1
    alike, n_alike = np.unique(parents * width + sizes, return_counts=True)
    return ways - np.log(largest) - sums(alike // width, _log_factorials(n_alike), len(tree))


def _log_factorials(numbers: Ints) -> Floats:
    return np.append(0, np.log(np.arange(1, numbers.max(initial=0) + 1)).cumsum())[numbers]


def log_p_values(tree: Shape, alone: Floats) -> Floats:
    """The log of each split's p-value, from that which it has `alone`.

    A split is credited with what the splits below it have to spare beyond being clear.
    """
    log_p = np.where(tree.is_leaf, 0, alone)
    for level in reversed(tree.levels[:-1]):
        log_p[level] += tree.sum_of_children(np.minimum(log_p - math.log(ALPHA), 0), level)
    return np.minimum(log_p, 0)
