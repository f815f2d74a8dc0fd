"""What `evaluate` returns, and how it prints."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gaintree.support.arrays import Array
from gaintree.tree.formatting import (
    aligned,
    format_estimate,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Value

WIDTH = 100
CLASSES_IN_A_MATRIX = 30  # with more, the commonest mistakes are listed instead
MISTAKES_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(ABC):
    """Scores over all the tested rows together. It prints as a report."""

    task: ClassVar[str]
    algorithm: str
    target: str
    folds: int | None  # None for a model that was already learned
    rows: int
    weighted: bool
    leaves: float  # the mean over the folds
    baseline: float  # the accuracy of always guessing the majority, or the R² of the mean
    notices: tuple[str, ...]

    def __repr__(self) -> str:
        how = f"{self.folds}-fold cross-validation" if self.folds else "tested"
        weighted = ", weighted" if self.weighted else ""
        title = (
            f"{self.algorithm} {self.task} of {format_value(self.target)}: "
            f"{how} on {format_rows(self.rows)}{weighted}"
        )
        return "\n".join(line.rstrip() for line in [title, "", *self._lines()])

    @abstractmethod
    def _lines(self) -> Iterator[str]: ...

    def _leaves(self) -> str:
        return format_weight(round(self.leaves, 1))


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Evaluation):
    task: ClassVar[str] = "regression"
    r2: float
    rmse: float
    mae: float
    baseline_rmse: float
    baseline_mae: float

    def _lines(self) -> Iterator[str]:
        return aligned(
            [
                ["", "tree", "always the mean"],
                ["R²", f"{self.r2:z.3f}", f"{self.baseline:z.3f}"],
                ["RMSE", format_estimate(self.rmse), format_estimate(self.baseline_rmse)],
                ["MAE", format_estimate(self.mae), format_estimate(self.baseline_mae)],
                ["leaves", self._leaves(), ""],
            ]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Evaluation):
    task: ClassVar[str] = "classification"
    accuracy: float
    classes: list[Value]
    confusion: Array  # a row for each actual class, and a column for each predicted one

    @property
    def precision(self) -> dict[Value, float]:
        """For each class, the share of its predictions that were right; NaN if there were none."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> dict[Value, float]:
        """For each class, the share of its rows that were found; NaN if there were none."""
        return self._share_right(axis=1)

    def _share_right(self, axis: int) -> dict[Value, float]:
        with np.errstate(invalid="ignore"):
            shares = self.confusion.diagonal() / self.confusion.sum(axis=axis)
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def _lines(self) -> Iterator[str]:
        names = list(map(format_value, self.classes))
        yield from aligned(
            [
                ["", "tree", "always the majority"],
                ["accuracy", format_share(self.accuracy), format_share(self.baseline)],
                ["leaves", self._leaves(), ""],
            ]
        )
        yield ""
        by_class = zip(
            names,
            map(format_weight, self.confusion.sum(axis=1)),
            map(_share, self.precision.values()),
            map(_share, self.recall.values()),
            strict=True,
        )
        yield from aligned([["class", "rows", "precision", "recall"], *by_class])
        yield ""
        yield from self._matrix(names) if len(names) <= CLASSES_IN_A_MATRIX else self._worst(names)

    def _matrix(self, names: list[str]) -> Iterator[str]:
        heads = names
        if sum(len(name) + 2 for name in names) + max(map(len, names)) > WIDTH:
            heads = [str(number) for number in range(1, len(names) + 1)]
            names = [f"{head}. {name}" for head, name in zip(heads, names, strict=True)]
        body = [
            [name, *map(format_weight, counts)]
            for name, counts in zip(names, self.confusion, strict=True)
        ]
        yield "Confusion matrix"
        yield from aligned([["actual \\ predicted", *heads], *body])

    def _worst(self, names: list[str]) -> Iterator[str]:
        cells = np.argwhere(self.confusion)
        cells = cells[cells[:, 0] != cells[:, 1]]
        cells = cells[np.argsort(-self.confusion[tuple(cells.T)], kind="stable")[:MISTAKES_LISTED]]
        body = [
            [names[actual], names[predicted], format_weight(self.confusion[actual, predicted])]
            for actual, predicted in cells
        ]
        yield "The largest mistakes in the confusion matrix"
        yield from aligned([["actual", "predicted", "rows"], *body])


def _share(share: float) -> str:
    return "-" if np.isnan(share) else format_share(share)
