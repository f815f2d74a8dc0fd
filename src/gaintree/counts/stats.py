"""The stats of all of a table's rows."""

import numpy as np

from gaintree.support.arrays import Floats, sums
from gaintree.table.table import Table


def root_stats(table: Table) -> Floats:
    """As one dense row."""
    target, weights, n_classes = table.target, table.weights, len(table.schema.classes)
    if n_classes == 2 and weights is None:  # `sums` would first widen the codes
        ones = np.count_nonzero(target)
        return np.array([[len(target) - ones, ones]], np.float64)
    if n_classes:
        return sums(target, weights, n_classes)[None]
    if not len(target):
        return np.zeros((1, 3))
    offsets = target - target[0]  # so that a large offset costs no precision
    mean = np.average(offsets, weights=weights)
    variance = np.average((offsets - mean) ** 2, weights=weights)
    return np.array([[table.total_weight, target[0] + mean, table.total_weight * variance]])
