"""The arithmetic of times to an event: their grid, Kaplan and Meier's curve, and concordance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.support.arrays import Array, Floats, Ints, dot, sums
from gaintree.tree.evidence import TIE
from gaintree.tree.target import MAX_WEIGHT
from gaintree.tree.thresholds import round_above
from gaintree.tree.thresholds_kernel import significant

MOST_STEPS = 200  # a curve is exact if the events have no more distinct times than this
FOLLOW_UP_STEPS = 20  # further ones, spread over all the rows, for where events are sparse
# From so many rows, exits are looked up in a table of narrow ranges of time.
MANY_TIMES, OCTAVES, LOW_BITS = 200_000, 12, 40


@dataclass(frozen=True)
class Grid:
    """The times at which a curve may step down. Each step has the events up to its end.

    A row is at risk in a step if it lasts to the step's middle, which is the time of its middle
    event. Where each step has the events of one time, the curve is therefore exact.
    """

    ends: tuple[float, ...]
    middles: tuple[float, ...]
    hazards: tuple[float, ...]  # of the whole training table, added up to each end (Nelson-Aalen)

    @classmethod
    def of(
        cls,
        event_times: "Distribution",
        all_times: "Distribution",
        horizon: float,
        private: bool = False,
    ) -> Self:
        """The grid for the times of a table's events, and of all its rows. The horizon is an end.

        If it is `private`, the shortest and the longest time are rounded, as each is one person's.
        """
        steps = event_times.values
        if len(steps) > MOST_STEPS:
            steps = event_times.spread_over(MOST_STEPS)
        follow_up = all_times.spread_over(FOLLOW_UP_STEPS)
        extremes = (all_times.values[0], all_times.values[-1]) if private else ()
        ends = _with_rounded(np.append(steps, follow_up), extremes, 1)
        ends = np.unique(np.append(ends, horizon))

        so_far = event_times.rows_up_to(ends)
        before = np.append(0, so_far[:-1])
        middles = np.where(so_far > before, event_times.reaching((before + so_far) / 2), ends)
        middles = np.maximum(_with_rounded(middles, extremes, -1), np.append(0, ends[:-1]))
        middles[ends == horizon] = horizon  # so that a row at risk there was followed that long

        censored = all_times.rows_from(middles) - event_times.rows_from(middles)
        at_risk = event_times.running[-1] - before + censored
        hazards = significant(((so_far - before) / np.maximum(at_risk, 1)).cumsum(), 9)
        return cls(*(tuple(each.tolist()) for each in (ends, middles, hazards)))

    @property
    def is_sound(self) -> bool:
        """Whether the times are in order and the cumulative hazard never falls, as `of` ensures."""
        if not len(self.ends) == len(self.middles) == len(self.hazards):
            return False
        times = np.column_stack([self.middles, self.ends]).ravel()
        in_order = (np.diff(times) >= 0).all() and (np.diff(self.ends) > 0).all()
        least, greatest = min(times[0], self.hazards[0]), max(times[-1], self.hazards[-1])
        rises = (np.diff(self.hazards) >= 0).all() and self.hazards[-1] > 0
        return bool(in_order and rises and least >= 0 and greatest <= MAX_WEIGHT)

    @property
    def n_exits(self) -> int:
        """The number of exits: censored before each step or after the last, or an event in each."""
        return 2 * len(self.ends) + 1

    def exits(self, events: Floats, times: Floats) -> Ints:
        """Each row's exit from the risk set, as a number that rises with time.

        It is odd for an event, and even for a censored row.
        """
        search = self._searched if len(times) < MANY_TIMES else self._looked_up
        return search(events > 0, times)

    def _looked_up(self, happened: Array, times: Floats) -> Ints:
        """The exits of many rows, read from a table where that is sure, and else searched for.

        A float's leading bits name a narrow range, in which nearly always all times exit alike.
        """
        first_range = int(np.float64(self.ends[-1] / 2**OCTAVES).view(np.int64) >> LOW_BITS)
        n_ranges = (OCTAVES << (52 - LOW_BITS)) + 1
        starts = np.arange(first_range, first_range + n_ranges + 1, dtype=np.int64)
        edges = (starts << LOW_BITS).view(float)
        at_edges = np.array([self._searched(np.full(len(edges), each), edges) for each in (0, 1)])
        table = np.where(at_edges[:, 1:] == at_edges[:, :-1], at_edges[:, :-1], -1)
        table[:, 0] = table[:, -1] = -1  # which stand for all earlier and all later times

        ranges = (times + 0.0).view(np.int64)
        ranges >>= LOW_BITS
        ranges -= first_range
        exits = table.T.ravel().take(2 * ranges.clip(0, n_ranges - 1) + happened)
        unknown = np.flatnonzero(exits < 0)
        exits[unknown] = self._searched(happened[unknown], times[unknown])
        return exits

    def _searched(self, happened: Array, times: Floats) -> Ints:
        by_event, censored = 2 * np.searchsorted(self.ends, times) + 1, 2 * self.steps_by(times)
        return np.minimum(np.where(happened, by_event, censored), self.n_exits - 1)

    def steps_by(self, times: Floats) -> Ints:
        """The number of steps that a curve has taken by each of these times."""
        return np.searchsorted(self.middles, times, "right")

    def expected(self, exits: Ints) -> Floats:
        """The events that rows would have had, at the overall hazard, up to these exits.

        A row that left before the first event gets a little, as an exposure cannot be 0.
        """
        hazards = np.append(0, self.hazards)
        least = hazards[hazards > 0].min() / 100
        return np.maximum(hazards, least).repeat(2)[1:].take(exits)


def _with_rounded(times: Floats, chosen: tuple[float, ...], sign: int) -> Floats:
    """The times, with the chosen ones rounded up if `sign` is 1, and down if it is -1."""
    for time in chosen:
        times = np.where(times == time, abs(round_above(sign * time)), times)
    return times


class Distribution:
    """The empirical distribution of some rows' values. `counts` repeats rows."""

    def __init__(self, values: Floats, counts: Floats | None) -> None:
        if counts is None:
            ascending = np.sort(values)
            lasts = np.flatnonzero(np.append(ascending[1:] != ascending[:-1], True))
            self.values, self.running = ascending[lasts], lasts + 1.0
        else:
            self.values, which = np.unique(values, return_inverse=True)
            self.running = sums(which, counts, 0).cumsum()

    def reaching(self, rows: Floats) -> Floats:
        """The least value that has so many rows at or below it."""
        return self.values[np.searchsorted(self.running, rows)]

    def rows_up_to(self, values: Floats) -> Floats:
        n_values = np.searchsorted(self.values, values, "right")
        return self.running[n_values - 1] * (n_values > 0)

    def rows_from(self, values: Floats) -> Floats:
        return self.running[-1] - self.rows_up_to(np.nextafter(values, -np.inf))

    def spread_over(self, n_parts: int) -> Floats:
        """The values that end each of so many equal parts of the rows."""
        return self.reaching(np.arange(1, n_parts + 1) / n_parts * self.running[-1])


@dataclass(frozen=True, eq=False)
class LifeTable:
    """The events and the rows at risk of some groups of rows. Each array is groups × steps."""

    exits: Floats  # groups × `Grid.n_exits`, from which the others follow

    @property
    def events(self) -> Floats:
        return self.exits[:, 1::2]

    @cached_property
    def at_risk(self) -> Floats:
        return self.exits[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1::2]

    @cached_property
    def hazards(self) -> Floats:
        return self.events / np.where(self.at_risk > 0, self.at_risk, 1)

    @cached_property
    def survival(self) -> Floats:
        """Kaplan and Meier's estimate. It is NaN once no row is at risk, unless it is 0."""
        curves = np.cumprod(1 - self.hazards, axis=1)
        return np.where((self.at_risk > 0) | (curves == 0), curves, np.nan)

    @property
    def effective_rows(self) -> Floats:
        """The number of uncensored rows that would give as precise a survival at each step.

        It follows from Greenwood's variance. Where that is 0, it is Peto's: the rows that were last
        at risk, over the share that had survived until then.
        """
        events, at_risk, survival = self.events, self.at_risk, self.survival
        with np.errstate(invalid="ignore", divide="ignore"):
            terms = np.where(events > 0, events / at_risk / (at_risk - events), 0)
            greenwood = (1 - survival) / (survival * terms.cumsum(axis=1))
            before = np.column_stack([np.ones(len(events)), survival[:, :-1]])
            peto = np.fmin.accumulate(np.where(at_risk > 0, at_risk / before, np.nan), axis=1)
        return np.where((survival > 0) & (survival < 1), greenwood, np.nan_to_num(peto))

    def medians(self, times: Floats) -> Floats:
        """The first of the steps' times by which half have had the event. NaN if there is none."""
        reached = self.survival <= 0.5 + TIE
        return np.where(reached.any(axis=1), times[reached.argmax(axis=1)], np.nan)


def concordance(events: Array, times: Array, risks: Floats, weights: Floats) -> float:
    """Harrell's C: the share of comparable pairs in which the earlier event has the higher risk.

    A pair is comparable if one row is known to have had the event first. Equal risks count half.
    """
    happened = events > 0
    order = 2 * np.unique(times, return_inverse=True)[1] + ~happened  # at one time, events first
    ranks = np.unique(risks, return_inverse=True)[1]

    def pairs(groups: Ints, firsts: Array, seconds: Array) -> float:
        """The weight of the pairs, within a group, of an event and a row that outlasted it."""
        size = int(order.max()) + 1
        keys = groups * size + order
        by_key = np.argsort(keys[seconds])
        later = keys[seconds][by_key]
        running = np.append(0, weights[seconds][by_key].cumsum())
        start = np.searchsorted(later, keys[firsts], "right")
        stop = np.searchsorted(later, (groups[firsts] + 1) * size)
        return dot(weights[firsts], running[stop] - running[start])

    everyone = np.ones(len(times), bool)
    right = pairs(ranks, happened, everyone) / 2
    for bit in range(int(ranks.max()).bit_length()):  # the highest in which two ranks differ
        higher = (ranks >> bit) % 2 == 1
        right += pairs(ranks >> (bit + 1), happened & higher, ~higher)
    return right / (pairs(0 * ranks, happened, everyone) or np.nan)
