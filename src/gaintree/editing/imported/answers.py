"""Sets the answers that an imported tree came with beside those that its rows give."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from gaintree.errors import Notice, NoticeKind
from gaintree.support.arrays import Floats
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_estimate, format_leaves, format_rows, format_weight
from gaintree.tree.tree import Tree

LEAVES_IN_FULL = 3  # in a notice; the rest are counted
SHRINKAGES = np.geomspace(1e-3, 1e7, 41)  # among which the search starts
NARROWINGS = 60
GOLDEN = (5**0.5 - 1) / 2


def changed_leaves(tree: Tree, given: Sequence[Any]) -> list[int]:
    """The leaves that do not answer as given, in the order of their numbers.

    A number counts as the same if it is the leaf's own, rounded to as many places as it has.
    """
    leaves = np.flatnonzero(tree.is_leaf)
    leaves = leaves[np.argsort(tree.numbers[leaves])]
    own, theirs = tree.answers[leaves], np.array([given[leaf] for leaf in leaves.tolist()])
    if tree.target.has_classes:
        return list(leaves[own != theirs].tolist())
    places = [Decimal(repr(number)).normalize().as_tuple().exponent for number in theirs.tolist()]
    rounding = 0.5 * 10.0 ** np.minimum(np.array(places), 0)
    return list(leaves[abs(own - theirs) > rounding + _noise(tree)].tolist())


def changes_notice(tree: Tree, given: Sequence[Any], called: str) -> list[Notice]:
    """A warning of the leaves whose answers have changed, if any have."""
    if not (leaves := changed_leaves(tree, given)):
        return []
    parts = [
        f"Node {tree.numbers[leaf]} was given the answer {answer_text(tree, tree.answers[leaf])} "
        f"in place of {answer_text(tree, given[leaf])}{_because(tree, leaf, given[leaf])}."
        for leaf in leaves[:LEAVES_IN_FULL]
    ]
    count = format_leaves(len(leaves))
    opening = f"A leaf answers by its rows in this table, which changed {count} of the {called}."
    return [Notice(" ".join([opening, *parts]), warns=True, kind=NoticeKind.CHANGED_ANSWERS)]


def answer_text(tree: Tree, answer: Any) -> str:
    if tree.target.has_classes:
        return repr(tree.target.categories[int(answer)])
    return format_estimate(float(answer), float(tree.counts.weighted.spread[0]) / 100)


def tally_text(tree: Tree, leaf: int, codes: Sequence[int]) -> str:
    """How many of a leaf's rows have each of some classes: `of its 5 rows, 'no' has 3 and ...`."""
    rows = tree.counts.rows
    tallies = [f"{answer_text(tree, code)} has {format_weight(rows[leaf][code])}" for code in codes]
    return f"of its {format_rows(rows.total[leaf])}, {' and '.join(tallies)}"


def _because(tree: Tree, leaf: int, given: Any) -> str:
    """A clause on the rows behind a leaf's answer."""
    if not tree.counts.weighted.total[leaf]:
        return ": no row reaches it, so it answers as the node above does"
    if not tree.target.has_classes:
        return f", from its {format_rows(tree.counts.rows.total[leaf])}"
    own, weights = int(tree.answers[leaf]), tree.counts.weighted[leaf]
    tally = tally_text(tree, leaf, [own, given])
    if not tree.decision.likeliest:
        return f": {tally}, and the costs or the cut-off decide"
    if tree.counts.is_weighted:
        return f": {tally}, before their weights"
    is_tie = abs(weights[own] - weights[given]) <= TIE * weights[own]
    return f": {tally}" + ", and a tie goes to the first class" * bool(is_tie and own < given)


def with_given_shrinkage(tree: Tree, given: Sequence[Any]) -> Tree:
    """The tree with a shrinkage under which every leaf answers as given, if there is one.

    `compact` shrinks each estimate toward its parent's by one setting, which a dict does not hold.
    """

    def shrunk(by: float) -> Tree:
        return replace(tree, estimation=replace(tree.estimation, shrinkage=by), stored=None)

    n_changed = len(changed_leaves(tree, given))
    if tree.target.has_classes:  # among which it only breaks ties, so the least will do
        least = shrunk(SHRINKAGES.item(0))
        return least if n_changed and not changed_leaves(least, given) else tree
    if n_changed < 2:  # some shrinkage would give one leaf almost any answer
        return tree
    leaves = np.flatnonzero(tree.is_leaf)
    theirs = np.array([given[leaf] for leaf in leaves.tolist()])

    def errors(by: float) -> Floats:
        return np.asarray(abs(shrunk(by).answers[leaves] - theirs))

    best = int(np.argmin([errors(by).sum() for by in SHRINKAGES]))
    low, high = SHRINKAGES[max(best - 1, 0)], SHRINKAGES[min(best + 1, len(SHRINKAGES) - 1)]
    for _ in range(NARROWINGS):  # a golden-section search
        lower, upper = high - GOLDEN * (high - low), low + GOLDEN * (high - low)
        low, high = (low, upper) if errors(lower).sum() < errors(upper).sum() else (lower, high)
    return shrunk(float(low)) if errors(low).max() <= _noise(tree) else tree


def _noise(tree: Tree) -> float:
    """How far two of a tree's numbers may differ by rounding alone."""
    return TIE * float(abs(tree.answers).max())
