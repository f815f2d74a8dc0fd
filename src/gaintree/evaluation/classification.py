"""What `evaluate` returns for a tree that answers with a class."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.cells import cell_len

from gaintree.evaluation.bands import LiftTable
from gaintree.evaluation.results import ROWS_FOR_BANDS, Evaluation
from gaintree.predict.ranking import Roc, mean_gains
from gaintree.predict.scores import ConfusionCells
from gaintree.render.text.wrapping import PAGE_WIDTH, shortened
from gaintree.render.wording.scores import RECALL_KEY, TableCells, TitledTable, score_text
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.column import Value
from gaintree.tree.formatting import format_share, format_value, format_weight
from gaintree.tree.records import table_lines
from gaintree.tree.shown import brief_name, label_of

if TYPE_CHECKING:
    from gaintree.render.pictures.charts import Chart

CLASSES_IN_A_DICT = 1_000  # with more, `to_dict` has no matrix
CLASSES_IN_A_MATRIX = 30  # with more, the report lists the commonest mistakes instead
MISTAKES_LISTED = 20
WIDEST_CLASS = 40  # in the short report, so that each takes one line
CHIEF_CLASSES = 5  # with more, the short report lists only those of the lowest recall
RARE = 0.5  # of an even share; accuracy says little about a smaller class

USUAL_ORDER = ("cost", "accuracy", "balanced_accuracy", "auc", "ks", "skill", "log_loss")
ORDER_IF_RARE = ("cost", "auc", "ks", "balanced_accuracy", "skill", "log_loss", "accuracy")
CHIEF_SCORES = ("accuracy", "balanced_accuracy", "auc")
CHIEF_WITH_COSTS = ("cost", "accuracy", "auc")
CHIEF_WITH_ONE_ANSWER = ("cost", "auc", "skill")


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Evaluation):
    """The result for a tree that answers with a class."""

    classes: list[Value]
    positive: Value | None
    accuracy: float
    balanced_accuracy: float  # the mean of the classes' recalls
    log_loss: float
    class_rows: Ints  # real rows
    cells: ConfusionCells
    auc: float | None = None  # of the positive class against the rest, if there is one
    ks: float | None = None
    specificity: float | None = None  # the share of the other rows that are not called positive
    npv: float | None = None  # of the rows not called positive, the share that are not
    cost: float | None = None  # the mean for a row, if there are costs

    @property
    def total_cost(self) -> float | None:
        return None if self.cost is None else self.cost * self.rows

    @cached_property
    def confusion(self) -> Array:
        """A row for each actual class, and a column for each predicted one."""
        size = len(self.classes)
        matrix = np.zeros((size, size), np.float64 if self.weighted else np.int64)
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
        """The table of lift, which is empty if there is no positive class."""
        return LiftTable((), self.target_column) if self.positive is None else super().lift

    def _share_right(self, among: Ints) -> dict[Value, float]:
        """The share of right answers in each class, where `among` gives each cell's class."""
        actual, predicted, weights = self.cells
        right = sums(among, weights * (actual == predicted), len(self.classes))
        with np.errstate(invalid="ignore"):
            shares = right / sums(among, weights, len(self.classes))
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def _own_entries(self) -> dict[str, Any]:
        names = ["auc", "ks", "specificity", "npv", "cost", "total_cost", "positive", "classes"]
        has_matrix = len(self.classes) <= CLASSES_IN_A_DICT
        return {name: getattr(self, name) for name in names} | {
            "class_rows": self.class_rows.tolist(),
            "precision": list(self.precision.values()),
            "recall": list(self.recall.values()),
            "confusion": self.confusion.tolist() if has_matrix else None,
        }

    @property
    def _rare(self) -> int | None:
        return rare_class(self._shares, self.rows, self.positive is not None)

    @property
    def _shares(self) -> Floats:
        """Each class's share of the weight."""
        totals = sums(self.cells.actual, self.cells.weights, len(self.classes))
        return totals / totals.sum()

    @property
    def _hits(self) -> str:
        return "" if self.positive is None else self._named(self.positive)

    def _named(self, label: Value) -> str:
        return f"{brief_name(self.target_column)} = {self._shown(label)}"

    def _shown(self, label: Value) -> str:
        return format_value(label_of(self.target_column, label))

    def _remarks(self) -> list[str]:
        if (answer := only_answer(self.cells)) is not None:
            name = self._named(self.classes[answer])
            return [f"It answers {name} for every row, so accuracy says little."]
        if (rare := self._rare) is None:
            return []
        share = format_share(self._shares[rare])
        name = self._named(self.classes[rare])
        return [f"{name} in only {share} of the rows, so accuracy says little."]

    def _score_names(self, details: bool) -> list[str]:
        has_one_answer = only_answer(self.cells) is not None
        order = ORDER_IF_RARE if has_one_answer or self._rare is not None else USUAL_ORDER
        chief = CHIEF_SCORES if self.cost is None else CHIEF_WITH_COSTS
        chief = CHIEF_WITH_ONE_ANSWER if has_one_answer else chief
        return [x for x in order if x in self.baselines and (details or x in chief)]

    def _sections(self, details: bool) -> list[TitledTable]:
        if not details:
            is_of_ranking = self.headline.is_of_ranking or only_answer(self.cells) is not None
            return self._chief_lift() if is_of_ranking else [self._chief_classes()]
        bands = self._bands("" if self.positive is None else f" of {self._hits}")
        if self._rare is not None and self.positive is not None:
            return [*bands, *self._class_sections()]
        return [*self._class_sections(), *bands]

    def _chief_classes(self) -> TitledTable:
        """The confusion matrix with each class's scores or, if that is too large, just those."""
        names = [shortened(self._shown(label), WIDEST_CLASS) for label in self.classes]
        heads, *by_class = self._precision_and_recall(names)
        if len(names) > CHIEF_CLASSES:
            lowest = np.argsort(list(self.recall.values()), kind="stable")[:CHIEF_CLASSES]
            heading = f"Of {len(names):,} classes, the {CHIEF_CLASSES} that it finds least often"
            return TitledTable(heading, [heads, *(by_class[at] for at in lowest)], RECALL_KEY)
        recalls = ["recall", *(row[-1] for row in by_class)]
        matrix = [[*row, x] for row, x in zip(self._matrix(names), recalls, strict=True)]
        matrix.append(["precision", *(row[-2] for row in by_class), ""])
        if max(map(cell_len, table_lines(matrix))) > PAGE_WIDTH:
            return TitledTable("Classes", [heads, *by_class], RECALL_KEY)
        return TitledTable(self._heading("Confusion matrix"), matrix, RECALL_KEY)

    def _class_sections(self) -> list[TitledTable]:
        names = list(map(self._shown, self.classes))
        sections = [TitledTable("Classes", self._precision_and_recall(names), RECALL_KEY)]
        if self.positive is not None and self.rows >= ROWS_FOR_BANDS:
            heading = self._heading(f"As a test for {self._hits}")
            sections.append(TitledTable(heading, self._as_a_test()))
        if len(names) <= CLASSES_IN_A_MATRIX:
            return [*sections, TitledTable(self._heading("Confusion matrix"), self._matrix(names))]
        heading = self._heading("The largest mistakes in the confusion matrix")
        return [*sections, TitledTable(heading, self._largest_mistakes(names))]

    def _precision_and_recall(self, names: list[str]) -> TableCells:
        prefix = "weighted " if self.weighted else ""
        table = [["class", "rows", f"{prefix}precision", f"{prefix}recall"]]
        columns = names, self.class_rows, self.precision.values(), self.recall.values()
        for name, rows, *shares in zip(*columns, strict=True):
            texts = [score_text(self.target_column, "accuracy", share) for share in shares]
            table.append([name, format_weight(rows), *texts])
        return table

    def _as_a_test(self) -> TableCells:
        assert self.positive is not None
        shares = {
            "sensitivity: positive rows that are found": self.recall[self.positive],
            "specificity: other rows that are cleared": self.specificity,
            "PPV: positive answers that are right": self.precision[self.positive],
            "NPV: other answers that are right": self.npv,
        }
        write = partial(score_text, self.target_column, "accuracy")
        return [["", "share"], *([name, write(share)] for name, share in shares.items())]

    def _matrix(self, names: list[str]) -> TableCells:
        """The confusion matrix. Its columns are numbered if their names would not fit a line."""
        heads = names
        if sum(len(name) + 2 for name in names) + max(map(len, names)) > PAGE_WIDTH:
            heads = [str(number) for number in range(1, len(names) + 1)]
            names = [f"{head}. {name}" for head, name in zip(heads, names, strict=True)]
        body = [
            [name, *map(format_weight, counts)]
            for name, counts in zip(names, self.confusion, strict=True)
        ]
        return [["actual \\ predicted", *heads], *body]

    def _largest_mistakes(self, names: list[str]) -> TableCells:
        actual, predicted, weights = self.cells
        wrong = np.flatnonzero(actual != predicted)
        largest = wrong[np.argsort(-weights[wrong], kind="stable")[:MISTAKES_LISTED]]
        body = [
            [names[actual[at]], names[predicted[at]], format_weight(weights[at])] for at in largest
        ]
        return [["actual", "predicted", "weight" if self.weighted else "rows"], *body]

    def _charts(self) -> Iterator["Chart"]:
        from gaintree.render.pictures import charts

        if self.auc is not None and not math.isnan(self.auc):
            yield charts.gains_chart(self._series(*mean_gains(self.ranked_folds)))
            yield charts.roc_chart(self._series(*Roc.mean(self.ranked_folds)))
        yield charts.calibration_chart(self._calibration_series())


def only_answer(cells: ConfusionCells) -> int | None:
    """The code of the answer that every row got, if they got one but are of several classes."""
    is_alike = len(cells.actual) > 1 and (cells.predicted == cells.predicted[0]).all()
    return int(cells.predicted[0]) if is_alike else None


def rare_class(shares: Floats, n_rows: float, has_positive: bool) -> int | None:
    """The code of the rarest class, if it is so rare that accuracy says little."""
    # Among many classes, a few small ones are usual, and it is one large class that misleads.
    if n_rows < ROWS_FOR_BANDS or (not has_positive and shares.max() < 0.5):
        return None
    rarest = int(np.where(shares > 0, shares, 1).argmin())
    return rarest if shares[rarest] * np.count_nonzero(shares) < RARE else None
