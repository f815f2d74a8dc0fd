"""The classifier and the regressor."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets

from gaintree.cells.blanks import blank_values
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError
from gaintree.evaluation import evaluate
from gaintree.sklearn.base import TreeEstimator, constructor
from gaintree.support.arrays import Array, Floats
from gaintree.targets.labels import listed_labels
from gaintree.targets.reading import UNKNOWN_LABELS


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """One readable classification tree, from a table that may hold text and blanks.

    The parameters are those of `gaintree.learn`, with scikit-learn's `min_weight_fraction_leaf`.
    The fitted `gaintree.Model` is `model_`.
    """

    __init__ = constructor("TreeClassifier", "classification")

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        counts: Any = None,
        groups: Any = None,
        validation: Any = None,
    ) -> Self:
        """Learns the tree. `sample_weight` is `learn`'s `weights`; `validation` is (X, y)."""
        labels = self._labels(y, None)
        if labels.dtype == object and any(plain(label) is None for label in set(labels)):
            raise GaintreeError("y has blanks. Drop those rows, or give them a label.")
        if listed_labels(self.positive) is not None:
            raise GaintreeError(
                "`positive` takes one label here, since scikit-learn's scorers compare the answers "
                "with the labels of y. Make two classes first, as with np.isin(y, [4, 5])."
            )
        check_classification_targets(labels)
        classes = np.unique(labels)
        class_weight = self.class_weight
        if isinstance(class_weight, Mapping) and set(classes) <= set(class_weight):
            class_weight = {label: class_weight[label] for label in classes}  # a fold may lack one
        overrides = {
            "task": "classification",
            "class_weight": class_weight,
            "validation": validation,
        }
        self._learn(X, y, labels, sample_weight, counts, groups, overrides)
        blanks = blank_values((*self.model_.schema.target.blanks, *UNKNOWN_LABELS))
        known = self.model_.classes
        is_class = [each in known or each not in blanks for each in map(plain, classes)]
        self.classes_ = classes[is_class]
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self._threads).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities, of shape (rows, classes), in the order of `classes_`.

        A class whose rows all had weight 0 gets 0.
        """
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

    __init__ = constructor("TreeRegressor", "regression")
    # A tree of rates or of times can be neither learned nor scored without these.
    __metadata_request__fit: ClassVar = {"exposure": True, "duration": True}
    __metadata_request__score: ClassVar = {"exposure": True, "duration": True}

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        counts: Any = None,
        groups: Any = None,
        validation: Any = None,
        exposure: Any = None,
        duration: Any = None,
    ) -> Self:
        """Learns the tree. `sample_weight` is `learn`'s `weights`; `validation` is (X, y)."""
        event_options = self._event_options(exposure, duration)
        overrides = {"task": "regression", "validation": validation, **event_options}
        labels = self._labels(y, None if event_options else np.float64)
        self._learn(X, y, labels, sample_weight, counts, groups, overrides)
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self._threads)

    def predict_survival(self, X: Any, times: Any) -> Floats:
        """With `duration`: the chance of no event by each time, of shape (rows, times)."""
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
        rows, event_options = self._rows(X), self._event_options(exposure, duration)
        if not event_options and self.model_.schema.target.span:
            raise GaintreeError(
                "`score` needs the `exposure` or the `duration` that `fit` was given. To have "
                "cross-validation pass it on, turn on metadata routing with "
                "sklearn.set_config(enable_metadata_routing=True). Or make it a column of X, and "
                'name that, as in TreeRegressor(exposure="years").'
            )
        if not event_options:
            return float(super().score(X, y, sample_weight))
        labels = self._labels(y, None)
        options = {"weights": sample_weight, "threads": self._threads, **event_options}
        result = evaluate(rows, labels, model=self.model_, **options)
        concordance = getattr(result, "concordance", None)
        return result.skill if concordance is None else concordance

    def _event_options(self, exposure: Any, duration: Any) -> dict[str, Any]:
        """The options `exposure` and `duration`, if given: as arguments, or else as parameters."""
        given = {
            "exposure": self.exposure if exposure is None else exposure,
            "duration": self.duration if duration is None else duration,
        }
        return {name: value for name, value in given.items() if value is not None}
