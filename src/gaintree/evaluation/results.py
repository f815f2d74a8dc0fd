"""What `evaluate` returns for any kind of target, and for those whose answer is a number."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.evaluation.bands import CalibrationTable, LiftTable
from gaintree.predict.ranking import Ranked
from gaintree.render.wording.scores import TableCells, method_text, score_label, score_text
from gaintree.tree.formatting import aligned, format_weight
from gaintree.tree.shown import shown_name
from gaintree.tree.target import Target

if TYPE_CHECKING:
    from gaintree.render.pictures.charts import Chart, Series

ROWS_FOR_BANDS = 100  # tenths of fewer rows, and folds of them, say little
SCORES, CLASSES = "Scores", "Classes"  # in text, these tables need no heading


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(ABC):
    """How well a tree does on rows that it has not seen. It prints as a report."""

    algorithm: str
    target_column: Target
    folds: int | None  # None for a model that was already learned
    groups: str | None  # the name of the column that kept rows in one fold
    time: str | None  # the name of the column that put the folds in order
    rows: int  # the real rows that were tested
    weighted: bool
    leaves: float  # the mean over the folds
    skill: float  # the share of the loss that the tree removes: R², for means and probabilities
    baselines: Mapping[str, float]  # each score, with no tree
    by_fold: Mapping[str, tuple[float, ...]]  # each score, in each fold alone
    ranked: Ranked  # all the tested rows, in groups of one prediction
    ranked_folds: tuple[Ranked, ...]  # all the rows are one fold here, if the folds are small
    notices: tuple[str, ...]

    @property
    def task(self) -> str:
        return self.target_column.task

    @property
    def target(self) -> str:
        return self.target_column.name

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the majority, or the skill of guessing the mean."""
        return self.baselines.get("accuracy", self.baselines["skill"])

    @property
    def spread(self) -> dict[str, float]:
        """Each score's standard deviation over the folds that can give it."""
        return {name: spread_of(scores) for name, scores in self.by_fold.items()}

    @cached_property
    def lift(self) -> LiftTable:
        return LiftTable.of(self.ranked_folds, self.target_column)

    @cached_property
    def calibration(self) -> CalibrationTable:
        """The table of calibration: of the positive class, or else of each row's own answer."""
        return CalibrationTable.of(self.ranked, self.target_column, (self.folds or 0) > 1)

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
        from gaintree.render.report.evaluation import evaluation_page

        charts = list(self._charts())
        return evaluation_page(self._title(), self._remarks(), self._tables(), charts, self.notices)

    def __repr__(self) -> str:
        blocks = [[self._title(), *self._remarks()]]
        for heading, cells in self._tables().items():
            lines = list(aligned(cells))
            blocks.append(lines if heading in (SCORES, CLASSES) else [heading, *lines])
        return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)

    @abstractmethod
    def _own_entries(self) -> dict[str, Any]:
        """What this kind of result adds to `to_dict`."""

    @abstractmethod
    def _tables(self) -> dict[str, TableCells]:
        """The report's tables by heading, with the one that matters most first."""

    @abstractmethod
    def _charts(self) -> Iterator["Chart"]: ...

    def _title(self) -> str:
        method = method_text(self.folds, self.groups, self.time, self.rows, self.weighted)
        return title_of(self.algorithm, self.target_column, method)

    def _remarks(self) -> list[str]:
        """The sentences under the title."""
        return []

    def _heading(self, words: str) -> str:
        return f"{words}, weighted" if self.weighted else words

    def _scores_table(self, names: Sequence[str], guess: str) -> TableCells:
        """The table of these scores, beside those of the baseline, whose heading is `guess`."""
        target = self.target_column
        spread = self.spread if self.rows >= ROWS_FOR_BANDS else {}
        rows = [["", "tree", guess, "spread over folds"]]
        for name in names:
            scores = getattr(self, name), self.baselines[name], spread.get(name)
            rows.append([score_label(target, name), *(score_text(target, name, x) for x in scores)])
        rows.append(["leaves", format_weight(round(self.leaves, 1)), "", ""])
        return rows if spread else [row[:-1] for row in rows]

    def _series(self, *points: Any) -> list["Series"]:
        from gaintree.render.pictures.charts import Series

        return [Series(self._heading("Held-out rows"), *points)]

    def _calibration_series(self) -> list["Series"]:
        shares, predicted, actual = np.array(list(map(astuple, self.calibration))).T
        return self._series(predicted, actual, shares * self.rows)


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Evaluation):
    """The result for a tree that answers with a number. A score that its target lacks is None."""

    rmse: float | None = None
    mae: float | None = None
    concordance: float | None = None

    @property
    def r2(self) -> float:
        return self.skill

    def _own_entries(self) -> dict[str, Any]:
        return {"r2": self.r2}

    def _tables(self) -> dict[str, TableCells]:
        guess = f"always the {self.target_column.value_name}"
        tables = {SCORES: self._scores_table(list(self.baselines), guess)}
        if self.rows >= ROWS_FOR_BANDS:
            tables[self._heading("Lift")] = self.lift.cells()
            tables[self._heading("Calibration")] = self.calibration.cells()
        return tables

    def _charts(self) -> Iterator["Chart"]:
        from gaintree.render.pictures.charts import means_chart

        yield means_chart(self._calibration_series(), self.target_column)


def title_of(algorithm: str, target: Target, method: str) -> str:
    return f"{algorithm} {target.purpose} of {shown_name(target)}: {method}"


def mean_of(scores: Sequence[float]) -> float:
    """The mean of the scores that are not NaN."""
    given = [score for score in scores if not math.isnan(score)]
    return float(np.mean(given)) if given else math.nan


def spread_of(scores: Sequence[float]) -> float:
    """The standard deviation of the scores that are not NaN."""
    given = [score for score in scores if not math.isnan(score)]
    return float(np.std(given, ddof=1)) if len(given) > 1 else math.nan


def without_nan(value: Any) -> Any:
    """Nested dicts and lists with None for each NaN or infinity, which JSON cannot hold."""
    if isinstance(value, Mapping):
        return {name: without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
