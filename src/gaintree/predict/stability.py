"""The population stability index (PSI): how far new rows have shifted among the segments."""

import numpy as np

from gaintree.tree.intervals import Proportions, Z, gamma_quantile

LEAST_ROWS = 0.5  # stands for none, since the index of an empty segment would be infinite
SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25  # the customary readings of the index


def stability_index(old: Proportions, new: Proportions) -> float:
    """The population stability index of the old and the new shares of some segments."""
    used = (old.value > 0) | (new.value > 0)
    before, now = (
        np.where(each.value > 0, each.value, LEAST_ROWS / each.rows)[used] for each in (old, new)
    )
    return float(((now - before) * np.log(now / before)).sum())


def stability_text(old: Proportions, new: Proportions) -> str:
    """A sentence with the index, and what it says."""
    psi = stability_index(old, new)
    if psi < SOME_SHIFT:
        reading = "stable"
    elif psi <= _index_by_chance(old, new):
        reading = "no more than chance gives with so few rows a segment"
    else:
        reading = "some shift" if psi < LARGE_SHIFT else "a large shift"
    return f"Population stability index {psi:.3f}: {reading}."


def _index_by_chance(old: Proportions, new: Proportions) -> float:
    """The index that is seldom passed if nothing has changed."""
    freedom = max(int(np.count_nonzero(old.value + new.value)) - 1, 1)
    chi_squared = 2 * gamma_quantile(np.array(freedom / 2), Z)
    return float(chi_squared * np.mean(1 / old.rows + 1 / new.rows))
