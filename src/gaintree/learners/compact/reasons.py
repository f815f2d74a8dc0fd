"""Sets each split that the search chose beside its competitors, and records why it was chosen."""

from dataclasses import replace

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.tree.evidence import COMPETITOR_TABLES, TIE, Competitors, Reason
from gaintree.tree.tree import Tree

SAME_CUT = 0.05  # a cut that gains this share less than its column's best is reported as another


def with_reasons(tree: Tree, chosen: Flags, overtaken: Ints, otherwise: Reason) -> Tree:
    """The tree in which the `chosen` splits have their own scores, and their reasons.

    Args:
        tree: The competitors of a chosen split have the best split of its own column first.
        overtaken: For each node, the column of the split over which its `lead` was measured.
        otherwise: The reason of a split that is not the best by itself, and has no such lead.
    """
    if not chosen.any():
        return tree
    competitors = _with_own_scores(tree, chosen, tree.gains)
    tie = TIE * tree.method.criterion.impurity(tree.counts.weighted)
    best, second = competitors.score[:, :2].T
    is_beaten = (competitors.column[:, 1] >= 0) & (second > best + tie)
    is_ahead = (competitors.lead > 0) & (overtaken == competitors.column[:, 1])
    reasons = np.where(is_ahead, Reason.AHEAD, otherwise)
    reasons = np.where(is_beaten, reasons, Reason.SCORED)
    reasons = np.where(chosen & (tree.reasons != Reason.FORCED), reasons, tree.reasons)
    competitors.lead[reasons != Reason.AHEAD] = np.nan
    return replace(tree, competitors=competitors, reasons=reasons.astype(np.int8))


def is_another_cut(own_gains: Floats, best_gains: Floats) -> Flags:
    """Marks the splits that gain too much less than their columns' best to pass for them."""
    return own_gains < (1 - SAME_CUT) * best_gains


def _with_own_scores(tree: Tree, chosen: Flags, own_gains: Floats) -> Competitors:
    """The competitors, with each chosen split itself in the first place.

    The best split of its column moves to the second, if that is another split and the best of all.
    """
    old, splits = tree.competitors, tree.splits
    new = Competitors.none(len(tree), max(old.column.shape[1], 2))
    new.put(slice(None), old, slice(None))
    is_listed = new.column[:, 0] == splits.column
    charges = (new.gain[:, 0] - new.score[:, 0]) * is_listed
    is_another = is_another_cut(own_gains, new.gain[:, 0])
    is_best = (new.score[:, 0] >= new.score[:, 1]) | (new.column[:, 1] < 0)
    displaced = chosen & ((is_another & is_best) | ~is_listed)
    for name in COMPETITOR_TABLES:
        table = getattr(new, name)
        table[displaced, 1:] = table[displaced, :-1]

    new.column[chosen, 0], new.gain[chosen, 0] = splits.column[chosen], own_gains[chosen]
    new.score[chosen, 0], new.threshold[chosen, 0] = (own_gains - charges)[chosen], np.nan
    has_cut = chosen & (np.diff(splits.cut_start) > 0)
    new.threshold[has_cut, 0] = splits.cuts[splits.cut_start[:-1][has_cut]]
    new.eligible[chosen] = new.column[chosen] >= 0
    return new
