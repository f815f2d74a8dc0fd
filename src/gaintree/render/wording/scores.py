"""The names of scores and figures, how each is written, and how the scores were measured."""

import math
from collections.abc import Callable

from gaintree.tree.formatting import (
    format_count,
    format_estimate,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.phrases import FigureFormat
from gaintree.tree.target import Target

TableCells = list[list[str]]  # a table as text, with its headings in the first row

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


def figure_format(target: Target, name: str) -> FigureFormat | None:
    """How the figure of this name in a Segment is written. None if it is as a rate or mean is."""
    if name in target.figure_formats:
        return target.figure_formats[name]
    if name.endswith("rows"):
        return FigureFormat("count", format_weight)
    if name.endswith(("share", "capture")):
        return FigureFormat("share", format_share)
    return FigureFormat("ratio", "{:.2f}".format) if name == "lift" else None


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
