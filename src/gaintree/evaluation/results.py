"""What `evaluate` returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gaintree.evaluation.bands import CalibrationTable, LiftTable
from gaintree.predict.scores import Ranked
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.schema import Column, Value

CLASSES_IN_A_DICT = 1_000  # with more, `to_dict` has no matrix


class ConfusionCells(NamedTuple):
    """Those that are not 0, as classes may be thousands."""

    actual: Ints
    predicted: Ints
    weights: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Scores over all the tested rows together. It prints as a report."""

    task: ClassVar[str]
    algorithm: str
    target_column: Column
    folds: int | None  # None for a model that was already learned
    groups: str | None  # the name of what kept rows in one fold
    time: str | None  # the name of what put the folds in order
    rows: int  # real rows that were tested
    weighted: bool
    leaves: float  # the mean over the folds
    skill: float  # R² of the means or of the probabilities
    baselines: Mapping[str, float]  # each score, with no tree
    by_fold: Mapping[str, tuple[float, ...]]  # each score, in each fold alone
    ranked_folds: tuple[Ranked, ...]  # or all the rows as one, where folds have few
    notices: tuple[str, ...]

    @property
    def target(self) -> str:
        return self.target_column.name

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the majority, or the R² of the mean."""
        return self.baselines.get("accuracy", self.baselines["skill"])

    @property
    def spread(self) -> dict[str, float]:
        """Each score's standard deviation over the folds that can give it."""
        return {name: spread_of(scores) for name, scores in self.by_fold.items()}

    @cached_property
    def ranked(self) -> Ranked:
        return Ranked.joined(self.ranked_folds)

    @cached_property
    def lift(self) -> LiftTable:
        return LiftTable.of(self.ranked_folds, self.target_column)

    @cached_property
    def calibration(self) -> CalibrationTable:
        """Of the positive class's probability; if there is none, of the answer's."""
        return CalibrationTable.of(self.ranked, self.target_column)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None for a figure that has no meaning."""
        about = ["task", "algorithm", "target", "folds", "groups", "time", "rows", "weighted"]
        names = [*about, "leaves", *self.baselines, "baseline", "baselines", "spread", "by_fold"]
        return without_nan(
            {name: getattr(self, name) for name in names}
            | self._own_entries()
            | {name: list(map(asdict, getattr(self, name))) for name in ("lift", "calibration")}
            | {"notices": list(map(str, self.notices))}
        )

    def to_html(self) -> str:
        """The report with its charts, in one file that works offline."""
        from gaintree.evaluation.page import to_html

        return to_html(self)

    def __repr__(self) -> str:
        from gaintree.evaluation.wording import to_text

        return to_text(self)

    def _own_entries(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Evaluation):
    task: ClassVar[str] = "regression"
    rmse: float
    mae: float

    @property
    def r2(self) -> float:
        return self.skill

    @property
    def baseline_rmse(self) -> float:
        return self.baselines["rmse"]

    @property
    def baseline_mae(self) -> float:
        return self.baselines["mae"]

    def _own_entries(self) -> dict[str, Any]:
        return {"r2": self.r2}


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Evaluation):
    task: ClassVar[str] = "classification"
    classes: list[Value]
    positive: Value | None
    accuracy: float
    balanced_accuracy: float  # the mean of the classes' recalls
    log_loss: float
    class_rows: Ints  # real rows
    cells: ConfusionCells
    auc: float | None = None  # of the positive class against the rest, if there is one
    ks: float | None = None
    cost: float | None = None  # the mean for a row, if there are costs

    @property
    def total_cost(self) -> float | None:
        return None if self.cost is None else self.cost * self.rows

    @cached_property
    def confusion(self) -> Array:
        """A row for each actual class, and a column for each predicted one."""
        matrix = np.zeros((len(self.classes),) * 2, np.float64 if self.weighted else np.int64)
        actual, predicted, weights = self.cells
        matrix[actual, predicted] = weights if self.weighted else weights.round()
        return matrix

    @property
    def precision(self) -> dict[Value, float]:
        """For each class, the share of its predictions that were right; NaN if there were none."""
        return self._share_right(self.cells.predicted)

    @property
    def recall(self) -> dict[Value, float]:
        """For each class, the share of its rows that were found; NaN if there were none."""
        return self._share_right(self.cells.actual)

    @cached_property
    def lift(self) -> LiftTable:
        """Empty if there is no positive class."""
        return LiftTable((), self.target_column) if self.positive is None else super().lift

    def _share_right(self, among: Ints) -> dict[Value, float]:
        (actual, predicted, weights), size = self.cells, len(self.classes)
        with np.errstate(invalid="ignore"):
            shares = sums(among, weights * (actual == predicted), size) / sums(among, weights, size)
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def _own_entries(self) -> dict[str, Any]:
        names = ["auc", "ks", "cost", "total_cost", "positive", "classes"]
        return {name: getattr(self, name) for name in names} | {
            "class_rows": self.class_rows.tolist(),
            "precision": list(self.precision.values()),
            "recall": list(self.recall.values()),
            "confusion": self.confusion.tolist()
            if len(self.classes) <= CLASSES_IN_A_DICT
            else None,
        }


def spread_of(scores: Sequence[float]) -> float:
    given = [score for score in scores if not math.isnan(score)]
    return float(np.std(given, ddof=1)) if len(given) > 1 else math.nan


def without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
