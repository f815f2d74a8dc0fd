"""Reads the answers that an imported tree came with, and sets them beside its rows' own."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import Notice, NoticeKind, suggestion
from gaintree.support.arrays import Floats
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_estimate, format_leaves, format_rows, format_weight
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

LEAVES_IN_FULL = 3  # in a notice; the rest are counted
SHRINKAGES = np.geomspace(1e-3, 1e7, 41)  # among which the search starts
NARROWINGS = 60
GOLDEN = (5**0.5 - 1) / 2


class AnswerMisfit(Exception):
    """A label that the target cannot take. Its `fault` follows the word `which`."""

    def __init__(self, fault: str, cure: str) -> None:
        self.fault, self.cure = fault, cure


def read_answer(label: Any, target: Target, matcher: Matcher) -> float:
    """A leaf's label as a class's code, or as a number. The `matcher` is the target's."""
    if target.has_classes:
        if (code := matcher.code(plain(label))) >= 0:
            return code
        cure = suggestion(label, map(str, target.categories))
        raise AnswerMisfit(f"is not a class of {target.name!r}", cure)
    with suppress(ValueError, OverflowError):
        if math.isfinite(number := float(label)):
            return number
    raise AnswerMisfit(f"is not a number, as those of {target.name!r} are", "Give a number.")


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


def wrong_leaves(tree: Tree, given: Sequence[Any]) -> list[int]:
    """The `changed_leaves` whose rows speak less for the given answer than for their own."""
    return [leaf for leaf in changed_leaves(tree, given) if not _is_tie(tree, leaf, given[leaf])]


def _is_tie(tree: Tree, leaf: int, given: Any) -> bool:
    """Whether a leaf's rows speak as much for the given class as for its own, as none at all do."""
    stats = tree.counts.weighted
    if not stats.total[leaf]:
        return True
    if not (tree.target.has_classes and tree.decision.likeliest):
        return False
    return bool(stats[leaf][given] >= stats.largest[leaf] * (1 - TIE))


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


def deciding_tally(tree: Tree, leaf: int, given: Any) -> str:
    """A clause with the rows of a leaf's class and of the given one, if those alone decide."""
    if tree.target.has_classes and not tree.counts.is_weighted and tree.decision.likeliest:
        return f": {_tally_text(tree, leaf, [int(tree.answers[leaf]), given])}"
    return ""


def _tally_text(tree: Tree, leaf: int, codes: Sequence[int]) -> str:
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
    tally = _tally_text(tree, leaf, [own, given])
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
