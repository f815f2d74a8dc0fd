"""Turns weights into whole numbers, so that the search adds and compares them without rounding."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gaintree.support.arrays import Floats, Ints
from gaintree.table.table import Table

COST_LIMIT = 2**59  # leaves room in 64 bits to add a few costs together
ROUNDING = 2.0**-48  # how far rescaling may have moved a weight, relatively
MAX_DENOMINATOR = 1_000_000
KEPT_BITS = 44  # of a weight that must be rounded
MAX_REPEATS = 2**27  # past this, rounding each repeat of a row would add up to too much


@dataclass(frozen=True, eq=False)
class WholeWeights:
    weights: Ints
    unit: Fraction  # the weight that 1 stands for
    noise: int  # the most by which rounding can move a sum of them; 0 if they are exact


def whole_weights(table: Table) -> WholeWeights:
    """Exact where the weights are multiples of one unit, as counts, decimals and ratios are."""
    if table.weights is None:
        return WholeWeights(np.ones(len(table), np.int64), Fraction(1), 0)
    counts = np.ones(len(table)) if table.counts is None else table.counts
    each = table.weights / counts
    total = math.fsum(table.weights)
    unit = _common_unit(np.unique(each), total * (len(table) + 1) / COST_LIMIT)
    if unit:
        return WholeWeights(_multiples(each, unit) * counts.astype(np.int64), unit, 0)
    unit = Fraction(2) ** math.ceil(math.log2(total / COST_LIMIT))
    if counts.sum() > MAX_REPEATS:
        each, counts = table.weights, np.ones(len(table))
    # Dropping the last bits, which dividing by the counts has blurred, keeps equal weights equal.
    mantissas, exponents = np.frexp(each)
    each = np.ldexp(np.rint(np.ldexp(mantissas, KEPT_BITS)), exponents - KEPT_BITS)
    weights = np.maximum(_multiples(each, unit), 1) * counts.astype(np.int64)
    return WholeWeights(weights, unit, int(counts.sum()) + (COST_LIMIT >> KEPT_BITS - 1))


def _multiples(weights: Floats, unit: Fraction) -> Ints:
    return np.rint(weights / float(unit)).astype(np.int64)


def _common_unit(weights: Floats, smallest: float) -> Fraction | None:
    """A unit, no less than `smallest`, of which all these ascending weights are multiples."""
    lightest = Fraction(weights[0])
    parts = 1
    while lightest / parts >= smallest:
        multiples = weights / weights[0] * parts
        is_fractional = abs(multiples - np.rint(multiples)) > ROUNDING * multiples
        if not is_fractional.any():
            return lightest / parts
        ratio = Fraction(weights[is_fractional.argmax()]) / lightest
        denominator = ratio.limit_denominator(MAX_DENOMINATOR).denominator
        if parts % denominator == 0:
            break
        parts = math.lcm(parts, denominator)
    return None
