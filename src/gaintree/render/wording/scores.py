"""The names of the scores, how each is written, and the words for how they were measured."""

import math
from collections.abc import Callable

from gaintree.tree.formatting import (
    format_count,
    format_estimate,
    format_rows,
    format_share,
    format_value,
)
from gaintree.tree.target import Target

Cells = list[list[str]]  # a table as text, with its headings in the first row

# Any other score goes by its name, and is written to three decimals.
LABELS = {"auc": "AUC", "ks": "KS", "cost": "cost a row", "rmse": "RMSE", "mae": "MAE"}
WRITERS: dict[str, Callable[[float], str]] = {
    "accuracy": format_share,
    "balanced_accuracy": format_share,
    "cost": format_estimate,
}
IN_TARGET_UNITS = ("rmse", "mae")


def score_label(target: Target, name: str) -> str:
    """What a table calls the score in the field of this name."""
    if name == "skill":
        return target.skill_name
    return LABELS.get(name, name.replace("_", " "))


def score_text(target: Target, name: str, score: float | None) -> str:
    """A score for people to read, or a dash if the rows could not give it."""
    if score is None or math.isnan(score):
        return "-"
    if name in IN_TARGET_UNITS:
        return target.figure_text(score)
    return WRITERS[name](score) if name in WRITERS else f"{score:z.3f}"


def method_text(
    folds: int | None, groups: str | None, time: str | None, rows: int, weighted: bool
) -> str:
    """How the scores were measured, such as `10-fold cross-validation on 600 rows`."""
    if time is not None:
        periods = format_count(folds or 1, "period")
        method = f"tested on the last {format_rows(rows)} by {format_value(time)}, in {periods}"
    elif folds:
        method = f"{folds}-fold cross-validation on {format_rows(rows)}"
    else:
        method = f"tested on {format_rows(rows)}"
    if groups is not None:
        method += f", grouped by {format_value(groups)}"
    return f"{method}, weighted" if weighted else method
