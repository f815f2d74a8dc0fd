"""An evaluation as a title and some tables, for the terminal and for the page."""

import math
from collections.abc import Callable

import numpy as np

from gaintree.evaluation.results import Classification, Evaluation
from gaintree.support.arrays import Array
from gaintree.tree.formatting import (
    aligned,
    format_amount,
    format_estimate,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Column

Cells = list[list[str]]

WIDTH = 100
CLASSES_IN_A_MATRIX = 30  # with more, the commonest mistakes are listed instead
MISTAKES_LISTED = 20
ROWS_FOR_BANDS = 100  # tenths of fewer rows, and folds of them, say little
RARE = 0.5  # of an even share; accuracy says little about a smaller class
SCORES, CLASSES = "Scores", "Classes"  # in text, these tables need no heading

_decimal = "{:z.3f}".format
WRITERS: dict[str, tuple[str, Callable[[float], str]]] = {
    "accuracy": ("accuracy", format_share),
    "balanced_accuracy": ("balanced accuracy", format_share),
    "auc": ("AUC", _decimal),
    "ks": ("KS", _decimal),
    "skill": ("skill", _decimal),
    "log_loss": ("log loss", _decimal),
    "cost": ("cost a row", format_estimate),
}
ERRORS = {"rmse": "RMSE", "mae": "MAE"}  # in the target's units


def to_text(result: Evaluation) -> str:
    blocks = [[title(result), *remarks(result)]]
    for heading, cells in tables(result).items():
        blocks.append([heading] * (heading not in (SCORES, CLASSES)) + list(aligned(cells)))
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)


def title(result: Evaluation) -> str:
    return (
        f"{result.algorithm} {result.task} of {format_value(result.target)}: "
        f"{method(result.folds, result.groups, result.time, result.rows, result.weighted)}"
    )


def method(
    folds: int | None, groups: str | None, time: str | None, rows: int, weighted: bool
) -> str:
    how = f"{folds}-fold cross-validation" if folds else "tested"
    how += f" on {format_rows(rows)}"
    if groups is not None:
        how += f", grouped by {format_value(groups)}"
    if time is not None:
        periods = "1 period" if folds == 1 else f"{folds} periods"
        how = f"tested on the last {format_rows(rows)} by {format_value(time)}, in {periods}"
    return how + ", weighted" * weighted


def remarks(result: Evaluation) -> list[str]:
    if not isinstance(result, Classification) or (rare := _rare_class(result)) is None:
        return []
    share = format_share(result.class_rows[rare] / result.rows)
    return [f"{_named(result, rare)} in only {share} of the rows, so accuracy says little."]


def tables(result: Evaluation) -> dict[str, Cells]:
    """By heading, with what matters most for this table first."""
    weighted = ", weighted" * result.weighted
    bands = {}
    if result.rows >= ROWS_FOR_BANDS:
        of = ""
        if isinstance(result, Classification) and result.positive is not None:
            of = f" of {_named(result, result.classes.index(result.positive))}"
        if of or not isinstance(result, Classification):
            bands[f"Lift{of}{weighted}"] = result.lift.cells()
        bands[f"Calibration{of}{weighted}"] = result.calibration.cells()
    if not isinstance(result, Classification):
        return {SCORES: _scores(result), **bands}
    names = list(map(format_value, result.classes))
    classes = {CLASSES: _classes(result, names)}
    if len(names) <= CLASSES_IN_A_MATRIX:
        classes[f"Confusion matrix{weighted}"] = _matrix(result, names)
    else:
        classes[f"The largest mistakes in the confusion matrix{weighted}"] = _worst(result, names)
    ranks_first = _rare_class(result) is not None and result.positive is not None
    return {SCORES: _scores(result)} | (bands | classes if ranks_first else classes | bands)


def rare_class(class_rows: Array, has_positive: bool) -> int | None:
    """The rarest class, if it is so rare that accuracy says little."""
    shares = class_rows / class_rows.sum()
    # Among many classes, a few small ones are usual, and it is one large class that misleads.
    if class_rows.sum() < ROWS_FOR_BANDS or (not has_positive and shares.max() < 0.5):
        return None
    rarest = int(np.where(shares > 0, shares, 1).argmin())
    return rarest if shares[rarest] * np.count_nonzero(shares) < RARE else None


def label(target: Column, name: str) -> str:
    return "R²" if target.numeric and name == "skill" else ERRORS.get(name) or WRITERS[name][0]


def written(target: Column, name: str, score: float | None) -> str:
    if score is None or math.isnan(score):
        return "-"
    return format_amount(target, score) if name in ERRORS else WRITERS[name][1](score)


def _scores(result: Evaluation) -> Cells:
    target, names, guess = result.target_column, list(result.baselines), "always the mean"
    if isinstance(result, Classification):
        guess = "always the majority" if result.cost is None else "best single answer"
        order = ["cost", "accuracy", "balanced_accuracy", "auc", "ks", "skill", "log_loss"]
        if _rare_class(result) is not None:
            order = ["cost", "auc", "ks", "balanced_accuracy", "skill", "log_loss", "accuracy"]
        names = [name for name in order if name in names]
    spread = result.spread if result.rows >= ROWS_FOR_BANDS else {}
    rows = [["", "tree", guess, "spread over folds"]]
    for name in names:
        scores = getattr(result, name), result.baselines[name], spread.get(name)
        rows.append([label(target, name), *(written(target, name, x) for x in scores)])
    rows.append(["leaves", format_weight(round(result.leaves, 1)), "", ""])
    return rows if spread else [row[:-1] for row in rows]


def _rare_class(result: Classification) -> int | None:
    return rare_class(result.class_rows, result.positive is not None)


def _named(result: Classification, code: int) -> str:
    return f"{format_value(result.target)} = {format_value(result.classes[code])}"


def _classes(result: Classification, names: list[str]) -> Cells:
    body = zip(
        names, result.class_rows, result.precision.values(), result.recall.values(), strict=True
    )
    heads = [f"{'weighted ' * result.weighted}{name}" for name in ("precision", "recall")]
    return [["class", "rows", *heads]] + [
        [
            name,
            format_weight(rows),
            *(written(result.target_column, "accuracy", share) for share in shares),
        ]
        for name, rows, *shares in body
    ]


def _matrix(result: Classification, names: list[str]) -> Cells:
    heads = names
    if sum(len(name) + 2 for name in names) + max(map(len, names)) > WIDTH:
        heads = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{head}. {name}" for head, name in zip(heads, names, strict=True)]
    body = [
        [name, *map(format_weight, counts)]
        for name, counts in zip(names, result.confusion, strict=True)
    ]
    return [["actual \\ predicted", *heads], *body]


def _worst(result: Classification, names: list[str]) -> Cells:
    actual, predicted, weights = result.cells
    wrong = np.flatnonzero(actual != predicted)
    worst = wrong[np.argsort(-weights[wrong], kind="stable")[:MISTAKES_LISTED]]
    body = [[names[actual[at]], names[predicted[at]], format_weight(weights[at])] for at in worst]
    return [["actual", "predicted", "weight" if result.weighted else "rows"], *body]
