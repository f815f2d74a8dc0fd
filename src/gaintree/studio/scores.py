"""The scores that the studio keeps in sight, and how a step changes them."""

import math
from typing import Literal

from gaintree.editing.history import Snapshot
from gaintree.predict.scores import Scores
from gaintree.predict.scoring import score_table
from gaintree.render.wording import wording_of
from gaintree.render.wording.scores import score_label
from gaintree.studio.answers import Score
from gaintree.tree.tree import Tree

AUC, CONCORDANCE, ACCURACY, SKILL = "auc", "concordance", "accuracy", "skill"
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


def scores_of(snapshot: Snapshot, before: Snapshot | None) -> list[Score]:
    """The scores that suit a tree, with the one that matters most first."""
    tree = snapshot.model.tree
    words, training, main = wording_of(tree), _training_scores(snapshot), _main_scores(snapshot)
    earlier = _main_scores(before) if before else {}
    scores = []
    for name, value in main.items():
        change = round(value - earlier.get(name, math.nan), DIGITS)
        scores.append(
            Score(
                _title(snapshot, name),
                MEANINGS[name].format(subject=words.subject, name=words.name),
                _text(name, training[name]),
                _text(name, value) if snapshot.held_out else "",
                _change(name, change),
                _trend(change),
            )
        )
    return scores


def effect_of(step: Snapshot, before: Snapshot) -> str:
    """A sentence on what a step would do to the first score."""
    (name, new), *_ = _main_scores(step).items()
    old, rows = _text(name, _main_scores(before)[name]), "held-out" if step.held_out else "training"
    if math.isnan(new):
        return f"{_title(step, name)} cannot be measured on the {rows} rows."
    change = f"stay at {old}" if old == _text(name, new) else f"go from {old} to {_text(name, new)}"
    return f"{_title(step, name)} on the {rows} rows would {change}."


def _training_scores(snapshot: Snapshot) -> dict[str, float]:
    tree = snapshot.model.tree
    return _shown(tree, score_table(tree, tree.ending_counts, snapshot.tables.source.table))


def _main_scores(snapshot: Snapshot) -> dict[str, float]:
    """The scores on the held-out rows or, if there are none, on the training rows."""
    tree, counted = snapshot.model.tree, snapshot.held_out
    if counted and counted.labelled:
        return _shown(tree, score_table(tree, counted.labelled, snapshot.tables.test))
    return _training_scores(snapshot)


def _shown(tree: Tree, scores: Scores) -> dict[str, float]:
    """The scores that the studio shows of a tree, by name and in its order."""
    names = [name for name in MEANINGS if name != AUC or tree.shows_rate]
    return {name: scores.named[name] for name in names if name in scores.named}


def _title(snapshot: Snapshot, name: str) -> str:
    label = score_label(snapshot.tree.target, name)
    return label[0].upper() + label[1:]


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
