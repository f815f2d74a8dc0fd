"""The scores that the studio keeps in sight, and how a step changes them."""

import math
from typing import Literal

from gaintree.editing.history import Stage
from gaintree.evaluation.training import fit_by_node, fit_by_row
from gaintree.model import Model
from gaintree.studio.answers import Score
from gaintree.table.table import Table
from gaintree.tree.stats import NodeStats

AUC, CONCORDANCE, ACCURACY, SKILL = "AUC", "Concordance", "Accuracy", "Skill"
MEANINGS = {
    AUC: "How often the tree ranks a row with {subject} above one without. "
    "A guess gets 0.5, and a perfect tree 1.",
    CONCORDANCE: "How often, of two rows, the tree picks the one that has the event first. "
    "A guess gets 0.5, and a perfect tree 1.",
    ACCURACY: "The share of the rows that get the right answer.",
    SKILL: "How much of the variation in {name} the tree explains. "
    "One answer for all gets 0%, and a perfect tree 100%.",
}
IN_PERCENT = (ACCURACY, SKILL)
DIGITS = 3  # of a share from 0 to 1; a smaller change is called none


def scores_of(stage: Stage, before: Stage | None) -> list[Score]:
    """The scores that suit a tree, with the one that matters most first."""
    tree = stage.model.tree
    words, training, deciding = tree.target.wording(tree), _training(stage), _deciding(stage)
    earlier = _deciding(before) if before else {}
    scores = []
    for name, value in deciding.items():
        change = round(value - earlier.get(name, math.nan), DIGITS)
        scores.append(
            Score(
                _title(stage, name),
                MEANINGS[name].format(subject=words.subject, name=words.name),
                _text(name, training[name]),
                _text(name, value) if stage.held_out else "",
                _change(name, change),
                _trend(change),
            )
        )
    return scores


def effect_of(step: Stage, before: Stage) -> str:
    """A sentence on what a step would do to the first score."""
    (name, new), *_ = _deciding(step).items()
    old, rows = _text(name, _deciding(before)[name]), "held-out" if step.held_out else "training"
    change = f"stay at {old}" if old == _text(name, new) else f"go from {old} to {_text(name, new)}"
    return f"{_title(step, name)} on the {rows} rows would {change}."


def _training(stage: Stage) -> dict[str, float]:
    ended = stage.model.tree.ending_counts.population
    return _scored(stage.model, stage.tables.source.table, ended)


def _deciding(stage: Stage) -> dict[str, float]:
    """The scores on the held-out rows or, if there are none, on the training rows."""
    test, counted = stage.tables.test, stage.held_out
    if test and counted and counted.labelled:
        return _scored(stage.model, test, counted.labelled.population)
    return _training(stage)


def _scored(model: Model, table: Table, ended: NodeStats) -> dict[str, float]:
    """Each score on a table, whose rows end at the nodes as `ended` says."""
    tree, scores = model.tree, {}
    if ended.total[~tree.is_leaf].any() and tree.shares_blanks:
        fit = fit_by_row(model, table)
    else:
        fit = fit_by_node(tree, ended)
    if tree.shows_rate and fit.ranked:
        scores[AUC] = fit.ranked.auc
    if fit.accuracy is not None:
        scores[ACCURACY] = fit.accuracy
    if (concordance := tree.target.wording(tree).concordance(ended)) is not None:
        scores[CONCORDANCE] = concordance
    return scores | {SKILL: fit.skill}


def _title(stage: Stage, name: str) -> str:
    return stage.tree.target.skill_name.capitalize() if name == SKILL else name


def _text(name: str, value: float) -> str:
    if math.isnan(value):
        return "not known"
    return f"{value:z.1%}" if name in IN_PERCENT else f"{value:.3f}"


def _trend(change: float) -> Literal["better", "worse", "same"]:
    return "better" if change > 0 else "worse" if change < 0 else "same"


def _change(name: str, change: float) -> str:
    if math.isnan(change):
        return ""
    if not change:
        return "no change"
    return f"{100 * change:+.1f} points" if name in IN_PERCENT else f"{change:+.3f}"
