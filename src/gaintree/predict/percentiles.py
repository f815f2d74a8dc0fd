"""Works out the distribution of an amount at each node, from the rows that end at the nodes."""

from dataclasses import replace

import numpy as np

from gaintree.columns.rules import least_rows
from gaintree.predict.amounts import Amounts, even_ranks
from gaintree.support.arrays import Flags, Floats, Ints, offsets, sums
from gaintree.support.workers import Workers
from gaintree.tree.distributions import LEAST_DRAWN_POINTS, LEVELS, MOST_POINTS, Distributions
from gaintree.tree.tree import Tree

AVERAGED_ROWS = 5  # under `min_leaf`, each figure is the mean of so many rows
ROUNDING = 1e-9  # of a sum of weights


def with_distributions(
    tree: Tree, amounts: Amounts, min_leaf: float | None, workers: Workers | None = None
) -> Tree:
    """The tree with each node's distribution of these amounts, which are of the rows it counts."""
    is_private = least_rows(min_leaf, tree.counts.rows.total.item(0)) > 1
    nodes = _RankedNodes(tree, amounts, is_private, workers or Workers(1))
    found = nodes.averaged() if is_private else nodes.exact()
    return replace(tree, counts=replace(tree.counts, distributions=found))


class _RankedNodes:
    """The rows of each node, in the order of their amounts."""

    def __init__(self, tree: Tree, amounts: Amounts, is_private: bool, workers: Workers) -> None:
        self.tree, self.is_weighted = tree, tree.counts.has_row_weights
        if not self.is_weighted and amounts.weights is not amounts.rows:  # then each weighs 1
            scale = tree.counts.rows.total[0] / amounts.weights.sum()
            amounts = amounts._replace(weights=amounts.weights * scale)
        if self.is_weighted and is_private:  # a row's neighbours then depend on the order of ties
            order = np.lexsort([amounts.rows, amounts.weights, amounts.values])
            self.ascending = amounts.take(order)
        else:
            self.ascending = amounts.ascending(workers)
        self.weights = self.rows = tree.sum_upward(sums(amounts.nodes, amounts.rows, len(tree)))
        if amounts.weights is not amounts.rows:
            self.weights = tree.sum_upward(sums(amounts.nodes, amounts.weights, len(tree)))

    def exact(self) -> Distributions:
        """The distributions of the rows themselves."""
        nodes = np.flatnonzero(self.weights)
        lower, upper, upper_share = self._neighbours(nodes)
        n_points = self._n_points(np.ceil(self.tree.counts.rows.total), self.weights > 0)
        point_owners, point_ranks = even_ranks(self.weights, n_points)
        owners = nodes.repeat(len(LEVELS))
        entries, _ = self.ascending.at_ranks(
            self.tree.parent,
            np.concatenate([owners, owners, point_owners]),
            np.concatenate([lower.ravel(), upper.ravel(), point_ranks * (1 + ROUNDING)]),
        )
        below, above, points = np.split(
            self.ascending.values[entries], [len(owners), 2 * len(owners)]
        )
        between = below + upper_share.ravel() * (above - below)
        return Distributions(self._at_every_node(nodes, between), offsets(n_points), points)

    def averaged(self) -> Distributions:
        """Distributions in which no figure is one row's, and none rests on a node's extremes."""
        has_enough = self.rows >= AVERAGED_ROWS + 2
        nodes = np.flatnonzero(has_enough)
        n_points = self._n_points(self.tree.counts.rows.total // AVERAGED_ROWS, has_enough)
        point_owners, point_ranks = even_ranks(self.weights, n_points)
        ranks = np.append(self.weights[nodes, None] * LEVELS, point_ranks) * (1 + ROUNDING)
        owners = np.append(nodes.repeat(len(LEVELS)), point_owners)
        entries, places = self.ascending.at_ranks(self.tree.parent, owners, ranks)
        means, is_centred = self._means_around(owners, places)
        is_true = is_centred | (means == self.ascending.values[entries])
        n_percentiles = len(nodes) * len(LEVELS)
        percentiles = self._at_every_node(nodes, np.where(is_true, means, np.nan)[:n_percentiles])
        return Distributions(percentiles, offsets(n_points), means[n_percentiles:])

    def _neighbours(self, nodes: Ints) -> tuple[Floats, Floats, Floats]:
        """The two rows between which each percentile lies.

        Without weights it is interpolated, as spreadsheets do. With them it is the row at which
        that share of the weight is reached, or halfway to the next if the share ends just there.

        Returns:
            As nodes × percentiles: the lower row's rank, the upper's, and the upper's share.
        """
        totals = self.weights[nodes, None]
        if self.is_weighted or self.tree.counts.unshared:
            ranks = totals * LEVELS
            return ranks * (1 - ROUNDING), ranks * (1 + ROUNDING), np.full(ranks.shape, 0.5)
        last = totals.round() - 1
        upper_share, lower = np.modf(last * LEVELS)
        return lower + 0.5, np.minimum(lower + 1, last) + 0.5, upper_share

    def _n_points(self, most: Floats, has_figures: Flags) -> Ints:
        """How many points each node keeps: none, unless it can be drawn or joined to a sibling."""
        tree = self.tree
        can_join = np.append(False, tree.splits.n_branches[tree.parent[1:]] > 2)
        keeps_some = has_figures & (can_join | (most >= LEAST_DRAWN_POINTS))
        if self.is_weighted:  # a point for each row would not show which rows weigh most
            most = np.where(can_join, MOST_POINTS, most)
        return np.minimum(most, MOST_POINTS).astype(np.int64) * keeps_some

    def _means_around(self, owners: Ints, places: Floats) -> tuple[Floats, Flags]:
        """The mean of the rows around each place, in a node without its least and greatest row.

        Returns:
            Each mean, and whether as many of its rows lie on one side of the place as on the other.
        """
        centred = places - AVERAGED_ROWS / 2
        starts = centred.clip(1, self.rows[owners] - AVERAGED_ROWS - 1)
        ranks = np.arange(0.5, AVERAGED_ROWS)[:, None] + starts
        by_rows = self.ascending._replace(weights=self.ascending.rows)
        entries, _ = by_rows.at_ranks(
            self.tree.parent, np.tile(owners, AVERAGED_ROWS), ranks.ravel()
        )
        values = self.ascending.values[entries].reshape(ranks.shape)
        # Taken about the first, so that the mean of equal amounts is just that amount.
        return values[0] + (values - values[0]).mean(axis=0), abs(starts - centred) < 0.5

    def _at_every_node(self, nodes: Ints, percentiles: Floats) -> Floats:
        everywhere = np.full((len(self.tree), len(LEVELS)), np.nan)
        everywhere[nodes] = percentiles.reshape(-1, len(LEVELS))
        return everywhere
