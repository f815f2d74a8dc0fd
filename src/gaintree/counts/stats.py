"""The dense stats of one node, from its rows."""

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.table.table import Table


def stats_of(target: np.ndarray, weights: Floats | None, n_classes: int) -> Floats:
    """The stats of some rows, as one node. `n_classes` is 0 for regression."""
    if n_classes:
        return sums(target, weights, n_classes)
    if not len(target):
        return np.zeros(3)
    offsets = target - target[0]  # so that a large offset costs no precision
    mean = np.average(offsets, weights=weights)
    weight = len(target) if weights is None else weights.sum()
    variance = np.average((offsets - mean) ** 2, weights=weights)
    return np.array([weight, target[0] + mean, weight * variance])


def root_stats(table: Table) -> Floats:
    return stats_of(table.target, table.weights, len(table.schema.classes))[None]
