"""The class of a row that blanks share out among several leaves, in a form that any engine has.

Each class has a score that adds up over the parts of the row, and the first that ties with the
largest is the answer. That is `Decision.choose`, for costs and a cut-off too.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.decision import Costs
from gaintree.tree.evidence import TIE
from gaintree.tree.tree import Tree


class ClassScore(NamedTuple):
    code: int
    by_node: Floats | float  # for a whole row that ends there; or the same for every row


def class_scores(tree: Tree) -> Iterator[ClassScore]:
    """Each class's score: its probability, or what it saves on an answer that is always wrong."""
    decision, chances = tree.decision, tree.probabilities
    if decision.cutoff is not None and decision.positive is not None:
        yield ClassScore(decision.positive, chances.of_class(decision.positive))
        yield ClassScore(1 - decision.positive, decision.cutoff)
        return
    costs = decision.costs or Costs()
    actuals: dict[int, set[int]] = {}
    for actual, predicted in costs.pairs:
        actuals.setdefault(predicted, {predicted}).add(actual)
    zero_wanted = decision.costs is not None  # only the first class that saves nothing can win
    for code in range(chances.listed.width):
        saved = np.zeros(len(tree))
        for actual in sorted(actuals.get(code, [code])):
            saving = costs.missing.get(actual, 1.0) - costs.of(actual, code)
            saved += saving * chances.of_class(actual)
        if saved.any() or zero_wanted:
            yield ClassScore(code, saved if saved.any() else 0.0)
            zero_wanted &= bool(saved.any())


def tie_tolerance(tree: Tree) -> float:
    """How far below the largest score another may be, and still tie with it."""
    if tree.decision.costs is None:
        return TIE
    return TIE * (float(tree.decision.costs.expected(tree.probabilities[:1]).max()) or 1.0)
