"""The classifier and the regressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from gaintree.cells.blanks import blank_texts, blank_values
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError
from gaintree.evaluation import evaluate
from gaintree.sklearn.base import Names, TreeEstimator
from gaintree.support.arrays import Array, Floats
from gaintree.table.listed import listed_labels, two_classes
from gaintree.table.target import typed_labels


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """One readable classification tree, from a table that may hold text and blanks.

    The parameters are those of `gaintree.learn`, with scikit-learn's `min_weight_fraction_leaf`.
    The fitted `gaintree.Model` is `model_`.
    """

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        prune: bool | str | None = None,
        split_first: Sequence[str] = (),
        categorical: Names = (),
        numeric: Names = (),
        ignore: Names = (),
        ordered: Mapping[str, Sequence[Any]] | None = None,
        derive: Mapping[str, str] | None = None,
        blanks: Sequence[Any] = (),
        monotone: Mapping[str, str] | None = None,
        threads: int | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        criterion: str | None = None,
        positive: Any = None,
        costs: Mapping[Any, Any] | None = None,
        cutoff: float | None = None,
        min_recall: float | None = None,
        time_limit: float | None = None,
    ) -> None:
        super().__init__(
            algorithm,
            max_depth=max_depth,
            max_leaves=max_leaves,
            min_leaf=min_leaf,
            min_weight_fraction_leaf=min_weight_fraction_leaf,
            prune=prune,
            split_first=split_first,
            categorical=categorical,
            numeric=numeric,
            ignore=ignore,
            ordered=ordered,
            derive=derive,
            blanks=blanks,
            monotone=monotone,
            threads=threads,
        )
        self.class_weight = class_weight
        self.criterion = criterion
        self.positive = positive
        self.costs = costs
        self.cutoff = cutoff
        self.min_recall = min_recall
        self.time_limit = time_limit

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        counts: Any = None,
        validation: Any = None,
    ) -> Self:
        """`sample_weight` is the `weights` of `learn`. Its other arguments are as there."""
        labels = self._labels(y, None)
        if labels.dtype == object and any(plain(label) is None for label in set(labels)):
            raise GaintreeError("y has blanks. Drop those rows, or give them a label.")
        listed = listed_labels(self.positive)
        if listed is None:
            check_classification_targets(labels)
        blanks = blank_values(blank_texts(self.blanks))
        classes = np.unique(labels)
        classes = classes[[plain(label) not in blanks for label in classes]]
        class_weight = self.class_weight
        if isinstance(class_weight, Mapping) and set(classes) <= set(class_weight):
            class_weight = {label: class_weight[label] for label in classes}  # a fold may lack one
        settled = {"task": "classification", "class_weight": class_weight, "validation": validation}
        self._learn(X, y, labels, sample_weight, counts, settled)
        self.classes_ = classes if listed is None else np.array(self.model_.classes)
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. Under a list for `positive`, the labels are first made two classes."""
        check_is_fitted(self)
        if listed := self.model_.schema.target.listed:
            y = self.classes_[two_classes(typed_labels(self._labels(y, None)), listed).codes]
        return super().score(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self._threads).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """In the order of `classes_`. A class whose rows all had weight 0 gets 0."""
        rows = self._rows(X)
        learned = self.model_.predict_proba(rows, threads=self._threads)
        matcher = Matcher.of(self.model_.schema.target)
        codes = np.array([matcher.code(plain(label)) for label in self.classes_])
        return learned[:, np.maximum(codes, 0)] * (codes >= 0)

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """One readable tree of means, of rates or of times, from a table that may hold text and blanks.

    The parameters are those of `gaintree.learn`, with scikit-learn's `min_weight_fraction_leaf`.
    `exposure` and `duration` name a column of `X`; or else `fit` and `score` take their values.
    The fitted `gaintree.Model` is `model_`.
    """

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        prune: bool | str | None = None,
        split_first: Sequence[str] = (),
        categorical: Names = (),
        numeric: Names = (),
        ignore: Names = (),
        ordered: Mapping[str, Sequence[Any]] | None = None,
        derive: Mapping[str, str] | None = None,
        blanks: Sequence[Any] = (),
        monotone: Mapping[str, str] | None = None,
        threads: int | None = None,
        exposure: str | None = None,
        duration: str | None = None,
        horizon: Any = None,
        positive: Any = None,
    ) -> None:
        super().__init__(
            algorithm,
            max_depth=max_depth,
            max_leaves=max_leaves,
            min_leaf=min_leaf,
            min_weight_fraction_leaf=min_weight_fraction_leaf,
            prune=prune,
            split_first=split_first,
            categorical=categorical,
            numeric=numeric,
            ignore=ignore,
            ordered=ordered,
            derive=derive,
            blanks=blanks,
            monotone=monotone,
            threads=threads,
        )
        self.exposure = exposure
        self.duration = duration
        self.horizon = horizon
        self.positive = positive

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        counts: Any = None,
        validation: Any = None,
        exposure: Any = None,
        duration: Any = None,
    ) -> Self:
        """`sample_weight` is the `weights` of `learn`. Its other arguments are as there."""
        spans = self._spans(exposure, duration)
        settled = {"task": "regression", "validation": validation, **spans}
        labels = self._labels(y, None if spans else np.float64)
        self._learn(X, y, labels, sample_weight, counts, settled)
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self._threads)

    def predict_survival(self, X: Any, times: Any) -> Floats:
        """With `duration`: each row's chance of no event by each of the times."""
        rows = self._rows(X)
        return self.model_.predict_survival(rows, times, threads=self._threads)

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        exposure: Any = None,
        duration: Any = None,
    ) -> float:
        """R² for means, the share of deviance explained for rates, and concordance for times."""
        rows, spans = self._rows(X), self._spans(exposure, duration)
        if not (spans or self.model_.schema.target.span):
            return float(super().score(X, y, sample_weight))
        labels = self._labels(y, None)
        result = evaluate(rows, labels, model=self.model_, weights=sample_weight, **spans)
        concordance = getattr(result, "concordance", None)
        return result.skill if concordance is None else concordance

    def _spans(self, exposure: Any, duration: Any) -> dict[str, Any]:
        """Whichever of the two is given: here, or else as a parameter."""
        given = {
            "exposure": self.exposure if exposure is None else exposure,
            "duration": self.duration if duration is None else duration,
        }
        return {name: value for name, value in given.items() if value is not None}
