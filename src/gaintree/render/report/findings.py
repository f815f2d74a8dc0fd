"""The lines at the top of the report: what a tree predicts, how well, and who stands out."""

import math
from typing import NamedTuple

import numpy as np

from gaintree.predict.figures import values_of
from gaintree.render.pictures.captions import Captions
from gaintree.render.report.subtrees import Subtree, Trial
from gaintree.render.view.lettering import counted
from gaintree.support.arrays import Ints
from gaintree.tree.formatting import format_amount, format_share, format_weight

TOP = 0.2  # of the rows
STANDING_OUT = 3


class Finding(NamedTuple):
    heading: str
    figure: str
    text: str


def lead(captions: Captions, subtree: Subtree, n_segments: int) -> str:
    tree, training = subtree.tree, subtree.trials[0]
    start = f"The tree sorts {_rows(training)} into {counted(n_segments, 'segment', 'segments')}"
    overall = float(values_of(tree, training.everyone)[0]) if _has_order(training) else math.nan
    if tree.regression:
        mean = captions.words.value(overall)
        return f"{start}. Overall, the mean of {captions.words.name} is {mean}."
    if tree.decision.positive is None:
        classes = counted(len(captions.schema.classes), "class", "classes")
        return f"{start}, to tell {classes} apart."
    outcome = f"{captions.words.name} = {_positive(captions)}"
    return f"{start}. Overall, {format_share(overall)} have {outcome}."


def findings(captions: Captions, subtree: Subtree, n_moved: int) -> list[Finding]:
    """They are of the test rows, if there are any."""
    sureness = _how_sure(captions, subtree.trials)
    if n_moved:
        moved = f" Since then, {counted(n_moved, 'segment has', 'segments have')} moved."
        sureness = sureness._replace(text=sureness.text + moved)
    return [sureness, _top_fifth(captions, subtree.trials[-1])]


def score_text(trial: Trial) -> str:
    """The one figure that matters most."""
    if trial.tree.regression:
        return f"R² {trial.skill:z.2f}"
    if trial.tree.decision.positive is None or math.isnan(trial.ranked.auc):
        return f"{format_share(trial.accuracy)} right"
    return f"AUC {trial.ranked.auc:.2f}"


def standing_out(subtree: Subtree, segments: Ints) -> list[int]:
    """The places of the segments that do most for the skill: two high, then one low."""
    tree, training = subtree.tree, subtree.trials[0]
    rows = training.ended.total[segments]
    values = np.nan_to_num(values_of(tree, training.ended)[segments])
    if not _has_order(training):
        return np.argsort(-rows * values**4, kind="stable")[:STANDING_OUT].tolist()
    apart = values - values @ rows / rows.sum()
    pull = np.sqrt(rows) * apart
    order = np.argsort(-pull, kind="stable").tolist()
    high = [place for place in order[: STANDING_OUT - 1] if pull[place] > 0]
    return sorted({*high, int(np.where(rows > 0, pull, np.inf).argmin())})


def _how_sure(captions: Captions, trials: list[Trial]) -> Finding:
    trial = trials[-1]
    tree = trial.tree
    if tree.regression:
        errors = trial.typical_error, math.sqrt(trial.everyone.squared_error[0] / trial.rows)
        own, plain = (format_amount(captions.schema.target, error) for error in errors)
        text = f"A prediction is typically off by {own}, where the overall mean is off by {plain}."
    elif tree.decision.positive is None or math.isnan(trial.ranked.auc):
        usual = float(trial.everyone.largest[0]) / trial.rows
        text = f"Always answering the commonest class gets {format_share(usual)} right."
    else:
        text = (
            f"It ranks a row of class {_positive(captions)} above another row "
            f"{trial.ranked.auc:.0%} of the time; a guess does so half the time."
        )
    if len(trials) > 1:
        text += f" In training: {score_text(trials[0])}."
    return Finding(
        f"How well, in {'testing' if len(trials) > 1 else 'training'}", score_text(trial), text
    )


def _top_fifth(captions: Captions, trial: Trial) -> Finding:
    """Rows of one prediction are taken alike, so the fifth may hold a part of a segment."""
    ranked = trial.ranked
    before = np.cumsum(ranked.weights) - ranked.weights
    taken = np.clip((TOP * trial.rows - before) / ranked.weights, 0, 1)
    hits, all_hits = float(taken @ ranked.hits), float(ranked.hits.sum())
    value, overall = hits / (TOP * trial.rows), all_hits / trial.rows
    if trial.tree.regression:
        top, usual = (captions.words.value(each) for each in (value, overall))
        text = (
            f"That is the mean of the fifth of the {trial.name} rows that it predicts highest, "
            f"against {usual} for them all."
        )
        return Finding("The top fifth", top, text)
    value = min(value, 1.0)
    if trial.tree.decision.positive is None:
        text = f"That is in the fifth of the {trial.name} rows of which it is surest."
        return Finding("The surest fifth", f"{format_share(value)} right", text)
    heading = "If we act on the top fifth"
    if not all_hits:
        return Finding(
            heading,
            "Not known",
            f"No {trial.name} row is of class {_positive(captions)}.",
        )
    text = (
        f"of the {trial.name} rows of class {_positive(captions)}. In that fifth the rate is "
        f"{format_share(value)}, {value / overall:.1f} times the overall rate."
    )
    return Finding(heading, f"We reach {format_share(min(hits / all_hits, 1.0))}", text)


def _positive(captions: Captions) -> str:
    return captions.words.answer_text(captions.tree.decision.positive or 0)


def _has_order(trial: Trial) -> bool:
    return trial.tree.regression or trial.tree.decision.positive is not None


def _rows(trial: Trial) -> str:
    if trial.tree.only_weights:
        return f"training rows of weight {format_weight(trial.rows)}"
    return f"{format_weight(trial.rows)} training row{'s' * (trial.rows != 1)}"
