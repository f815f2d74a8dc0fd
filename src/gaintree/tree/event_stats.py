"""What rows of events over an exposure add up to at each of many nodes."""

from functools import cached_property
from typing import Self

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints, offsets, sums
from gaintree.tree.stats import ClassCounts, NodeStats

# The weighted sums that every node has, for rows of y events in an exposure of t.
N_SUMS = 7
(
    WEIGHT,  # of 1
    EVENTS,  # of y
    EXPOSURE,  # of t
    SATURATED_LIKELIHOOD,  # of y log(y / t), from which the deviance follows
    EVENT_SQUARES,  # of y y. The last three give the scatter about any rate
    PRODUCTS,  # of y t
    EXPOSURE_SQUARES,  # of t t
) = range(N_SUMS)
ROUNDING = 1e-11  # of the sums whose difference is a deviance


class EventSums(NodeStats):
    """The stats of events over an exposure: each node's seven sums, and then any `exits`."""

    @classmethod
    def of(cls, totals: Floats, exits: NodeStats) -> Self:
        """The stats with a row of the seven sums for each node, and these exits."""
        starts = offsets(exits.n_present + N_SUMS)
        places, amounts = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        first = starts[:-1, None] + np.arange(N_SUMS)
        places[first], amounts[first] = np.arange(N_SUMS), totals
        later = np.arange(len(exits.places)) + N_SUMS * (exits.owners + 1)
        places[later], amounts[later] = exits.places + N_SUMS, exits.amounts
        return cls(starts, places, amounts, N_SUMS + exits.width)

    @classmethod
    def from_dense(cls, dense: Floats) -> Self:
        return cls.of(dense[:, :N_SUMS], ClassCounts.from_dense(dense[:, N_SUMS:]))

    @classmethod
    def from_entries(
        cls, nodes: Ints, places: Ints, amounts: Floats, n_nodes: int, width: int
    ) -> Self:
        first, later = places < N_SUMS, places >= N_SUMS
        totals = sums(nodes[first] * N_SUMS + places[first], amounts[first], n_nodes * N_SUMS)
        exits = ClassCounts.from_dense(np.zeros((n_nodes, 0)))
        if width > N_SUMS:
            entries = nodes[later], places[later] - N_SUMS, amounts[later]
            exits = ClassCounts.count(*entries, n_nodes, width - N_SUMS)
        return cls.of(totals.reshape(n_nodes, N_SUMS), exits)

    @cached_property
    def totals(self) -> Floats:
        """The seven sums of each node, as nodes × 7."""
        return self.amounts[self.starts[:-1, None] + np.arange(N_SUMS)]

    @cached_property
    def exits(self) -> ClassCounts:
        """For a target of times, the weight of each node's rows in each of the `Grid.exits`."""
        later = self.places >= N_SUMS
        starts = offsets(self.n_present - N_SUMS)
        places = self.places[later] - N_SUMS
        return ClassCounts(starts, places, self.amounts[later], self.width - N_SUMS)

    @property
    def total(self) -> Floats:
        return self.totals[:, WEIGHT]

    @property
    def events(self) -> Floats:
        return self.totals[:, EVENTS]

    @property
    def exposure(self) -> Floats:
        return self.totals[:, EXPOSURE]

    @cached_property
    def mean(self) -> Floats:
        """The events for one unit of exposure."""
        return self.events / np.where(self.exposure > 0, self.exposure, 1)

    @property
    def squared_error(self) -> Floats:
        """The sum of the squared gaps between each row's events and those that are expected."""
        return self.squared_error_about(self)

    def squared_error_about(self, other: Self) -> Floats:
        squares, products, exposure_squares = self.totals[:, EVENT_SQUARES:].T
        return (squares - 2 * other.mean * products + other.mean**2 * exposure_squares).clip(min=0)

    @cached_property
    def deviance(self) -> Floats:
        """The Poisson deviance of each node's rows from their own rate."""
        deviance = self.deviance_from(self.mean)
        size = abs(self.totals[:, SATURATED_LIKELIHOOD]) + self.events
        return np.where(deviance > ROUNDING * size, deviance, 0)

    def deviance_from(self, rates: Floats) -> Floats:
        """The Poisson deviance of each node's rows from a given rate, above 0 if it has events."""
        fitted = self.events * np.log(np.where(self.events > 0, rates, 1))
        excess = rates * self.exposure - self.events
        return 2 * (self.totals[:, SATURATED_LIKELIHOOD] - fitted + excess)

    @property
    def n_with_events(self) -> Floats:
        """The rows that have events or, if a few have most of them, Kish's effective number."""
        squares = self.totals[:, EVENT_SQUARES]
        return self.events * (self.events / np.where(squares > 0, squares, np.inf))

    @property
    def least_dispersion(self) -> Floats:
        """The floor of each node's dispersion: 1, as for Poisson counts, or less for fractions."""
        ones = np.ones(len(self))
        size = np.divide(self.totals[:, EVENT_SQUARES], self.events, ones, where=self.events > 0)
        return size.clip(max=1)

    @property
    def dispersion(self) -> Floats:
        """How many times the variance of a node's events is that of a Poisson count."""
        found = self.squared_error / np.where(self.events > 0, self.events, 1)
        return np.maximum(found, self.least_dispersion)

    @property
    def mixed(self) -> Flags:
        return self.deviance > 0

    def without(self, some: Self, any_left: Flags) -> Self:
        left = self + some.scaled(-1)
        kept = any_left[left.owners] & ((left.amounts > 0) | (left.places == SATURATED_LIKELIHOOD))
        entries = left.owners[kept], left.places[kept], left.amounts[kept]
        return self.from_entries(*entries, len(self), self.width)


def of_events(stats: NodeStats) -> EventSums:
    """The stats of a target of events, narrowed to their own type."""
    assert isinstance(stats, EventSums)
    return stats


def event_totals(
    nodes: Ints, events: Floats, exposures: Floats, weights: Floats | None, n_nodes: int
) -> Floats:
    """The seven sums as nodes × 7, with each row added to the node that `nodes` gives."""
    totals = np.empty((n_nodes, N_SUMS))
    weighed = exposures if weights is None else weights * exposures
    totals[:, WEIGHT] = sums(nodes, weights, n_nodes)
    totals[:, EXPOSURE] = sums(nodes, weighed, n_nodes)
    totals[:, EXPOSURE_SQUARES] = sums(nodes, weighed * exposures, n_nodes)

    some = np.flatnonzero(events > 0)  # the other sums come from these rows alone
    nodes, events, exposures = nodes[some], events[some], exposures[some]
    weighed = events if weights is None else weights[some] * events
    totals[:, EVENTS] = sums(nodes, weighed, n_nodes)
    totals[:, SATURATED_LIKELIHOOD] = sums(nodes, weighed * np.log(events / exposures), n_nodes)
    totals[:, EVENT_SQUARES] = sums(nodes, weighed * events, n_nodes)
    totals[:, PRODUCTS] = sums(nodes, weighed * exposures, n_nodes)
    return totals
