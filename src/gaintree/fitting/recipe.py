"""What makes one greedy algorithm differ from another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from gaintree.counts.search import Candidates, Nodes, Search
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree import thresholds
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Kind, Schema


class Ranking(NamedTuple):
    """Arrays of columns × nodes. The eligible candidate with the highest score wins."""

    score: Floats
    eligible: Flags
    charge: Floats  # what was taken off the gain


Rank: TypeAlias = Callable[[Candidates, Nodes], Ranking]
Place: TypeAlias = Callable[[Ints, Floats, Floats], Floats]  # columns, lows, highs to thresholds


@dataclass(frozen=True)
class Recipe:
    search: Search
    rank: Rank
    place: Place
    method: Method


def by_gain(candidates: Candidates, nodes: Nodes) -> Ranking:
    return Ranking(candidates.gain, candidates.gain > -np.inf, np.zeros_like(candidates.gain))


def placing(schema: Schema, between_numbers: Callable[[Floats, Floats], Floats]) -> Place:
    is_date = np.array([column.kind is Kind.DATE for column in schema.columns])

    def place(columns: Ints, low: Floats, high: Floats) -> Floats:
        result = between_numbers(low, high)
        dates = is_date[columns]
        if dates.any():
            result[dates] = thresholds.round_dates(low[dates], high[dates])
        return result

    return place
