"""The scores that the studio keeps in sight, and how the last step changed them."""

import math
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from gaintree.editing.history import Stage
from gaintree.predict.figures import ended_at
from gaintree.predict.scores import Ranked, skill
from gaintree.studio.answers import Score
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

DIGITS = 3  # of a share from 0 to 1; a smaller change is called none


class Measure(NamedTuple):
    """A score from 0 to 1, of a tree and the rows that end at each node. Higher is better."""

    name: str
    meaning: str
    of: Callable[[Tree, NodeStats], float]
    in_percent: bool = True


def scores_of(stage: Stage, before: Stage | None) -> list[Score]:
    scores = []
    for measure in _measures(stage.tree):
        values = _values(measure, stage)
        change = values[-1] - _values(measure, before)[-1] if before else math.nan
        change = round(change, DIGITS)
        training, held_out, *_ = *(_text(measure, value) for value in values), ""
        words = _change(measure, change)
        scores.append(
            Score(measure.name, measure.meaning, training, held_out, words, _trend(change))
        )
    return scores


def _measures(tree: Tree) -> Iterator[Measure]:
    """The scores that suit a tree, with the one that matters most first."""
    words = tree.target.wording(tree)
    if tree.shows_rate:
        yield Measure(
            "AUC",
            f"How often the tree ranks a row with {words.subject} above one without. "
            "A guess gets 0.5, and a perfect tree 1.",
            _auc,
            in_percent=False,
        )
    if tree.target.categories:
        yield Measure("Accuracy", "The share of the rows that get the right answer.", _accuracy)
    name = tree.target.skill_name
    yield Measure(
        name[0].upper() + name[1:],
        f"How much of the variation in {words.name} the tree explains. "
        "One answer for all gets 0%, and a perfect tree 100%.",
        skill,
    )


def _values(measure: Measure, stage: Stage) -> list[float]:
    """The score on the training rows, and then on any held-out rows."""
    tree, held_out = stage.tree, stage.held_out
    tables = [ended_at(tree, tree.census.population)]
    if held_out and held_out.labelled:
        tables.append(held_out.labelled.population)
    return [measure.of(tree, ended) for ended in tables]


def _auc(tree: Tree, ended: NodeStats) -> float:
    return Ranked.of_nodes(tree, ended, tree.decision.positive).auc


def _accuracy(tree: Tree, ended: NodeStats) -> float:
    return float(ended.of_class(tree.answers).sum() / ended.total.sum())


def _text(measure: Measure, value: float) -> str:
    if math.isnan(value):
        return "not known"
    return f"{value:z.1%}" if measure.in_percent else f"{value:.3f}"


def _trend(change: float) -> Literal["better", "worse", "same"]:
    return "better" if change > 0 else "worse" if change < 0 else "same"


def _change(measure: Measure, change: float) -> str:
    if math.isnan(change):
        return ""
    if not change:
        return "no change"
    return f"{100 * change:+.1f} points" if measure.in_percent else f"{change:+.3f}"
