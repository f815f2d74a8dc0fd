"""Estimators for scikit-learn, which follow its conventions where they differ from gaintree's."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np

from gaintree.cells.values import Matcher, plain
from gaintree.errors import GaintreeError
from gaintree.learning import learn
from gaintree.read.containers import open_frame
from gaintree.read.containers.base import MemoryFrame
from gaintree.support.arrays import Array, Floats
from gaintree.tree.evidence import Halt

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(
        "gaintree.sklearn needs scikit-learn 1.6 or later. "
        "Install it with: pip install --upgrade scikit-learn"
    ) from error

__all__ = ["TreeClassifier", "TreeRegressor"]

Names = Sequence[str | int]


class _Tree(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        algorithm: str = "auto",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        prune: bool | None = None,
        split_first: Sequence[str] = (),
        categorical: Names = (),
        numeric: Names = (),
        ignore: Names = (),
        threads: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.prune = prune
        self.split_first = split_first
        self.categorical = categorical
        self.numeric = numeric
        self.ignore = ignore
        self.threads = threads

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity, in the order of `X`."""
        check_is_fitted(self)
        importances = self.model_.importances
        return np.array([importances.get(name, 0.0) for name in self._names])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _labels(self, y: Any, dtype: type | None) -> Array:
        if y is None:
            name = type(self).__name__
            raise GaintreeError(f"{name} requires y to be passed, but the target y is None.")
        labels = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        return column_or_1d(labels, warn=True)

    def _learn(self, X: Any, y: Any, labels: Array, sample_weight: Any, **settled: Any) -> None:
        # A failed fit must not leave the old tree to answer for new columns.
        self.__dict__.pop("model_", None)
        frame = self._frame(X, reset=True)
        options = self.get_params() | settled
        total_weight = float(frame.n_rows)
        if sample_weight is not None:
            weights = check_array(
                sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
            )
            whole = (weights == np.floor(weights)).all()
            options["counts" if whole else "weights"] = weights
            total_weight = float(weights.sum() if whole else np.count_nonzero(weights))
        fraction = options.pop("min_weight_fraction_leaf")
        if not 0 <= fraction <= 0.5:
            raise GaintreeError(f"`min_weight_fraction_leaf` is from 0 to 0.5, not {fraction!r}.")
        if fraction:
            options["min_leaf"] = max(self.min_leaf or 0, fraction * total_weight)
        is_named_series = isinstance(getattr(y, "name", None), str) and np.ndim(y) == 1
        self._names = list(frame.names)
        model = learn(frame, y if is_named_series else labels, **options)
        if model.certificate and model.certificate.halt is Halt.INTERRUPT:
            raise KeyboardInterrupt  # or a grid search would go on to its next fit
        self.model_ = model

    def _rows(self, X: Any) -> MemoryFrame:
        """Columns are matched by position, once scikit-learn has checked any names."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return MemoryFrame(self._names, frame.n_rows, frame.cells_at)

    def _frame(self, X: Any, reset: bool) -> MemoryFrame:
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            # Without `object`, NumPy makes text of the numbers in a list that also holds text.
            cells = np.array(X, object) if isinstance(X, list | tuple) else X
            X = validate_data(self, cells, reset=reset, dtype=None, ensure_all_finite=False)
            _refuse_nested_cells(X)
        frame = open_frame(X)
        assert isinstance(frame, MemoryFrame)
        return frame


class TreeClassifier(ClassifierMixin, _Tree):  # type: ignore[misc]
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
        prune: bool | None = None,
        split_first: Sequence[str] = (),
        categorical: Names = (),
        numeric: Names = (),
        ignore: Names = (),
        threads: int | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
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
            threads=threads,
        )
        self.class_weight = class_weight
        self.time_limit = time_limit

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A whole-number `sample_weight` is `counts`, and any other is `weights`."""
        labels = self._labels(y, None)
        if labels.dtype == object and any(plain(label) is None for label in set(labels)):
            raise GaintreeError("y has blanks. Drop those rows, or give them a label.")
        check_classification_targets(labels)
        classes = np.unique(labels)
        class_weight = self.class_weight
        if isinstance(class_weight, Mapping) and set(classes) <= set(class_weight):
            class_weight = {label: class_weight[label] for label in classes}  # a fold may lack one
        self._learn(X, y, labels, sample_weight, task="classification", class_weight=class_weight)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self.threads).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """In the order of `classes_`. A class whose rows all had weight 0 gets 0."""
        rows = self._rows(X)
        learned = self.model_.predict_proba(rows, threads=self.threads)
        matcher = Matcher(self.model_.classes, {})
        codes = np.array([matcher.code(plain(label)) for label in self.classes_])
        return learned[:, np.maximum(codes, 0)] * (codes >= 0)

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TreeRegressor(RegressorMixin, _Tree):  # type: ignore[misc]
    """One readable regression tree, from a table that may hold text and blanks.

    The parameters are those of `gaintree.learn`, with scikit-learn's `min_weight_fraction_leaf`.
    The fitted `gaintree.Model` is `model_`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A whole-number `sample_weight` is `counts`, and any other is `weights`."""
        self._learn(X, y, self._labels(y, np.float64), sample_weight, task="regression")
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict(rows, threads=self.threads)


def _refuse_nested_cells(cells: Array) -> None:
    """scikit-learn's convention is a TypeError, in these words."""
    for kind in set(map(type, cells.flat)) if cells.dtype == object else ():
        if issubclass(kind, Collection) and not issubclass(kind, str | bytes):
            raise TypeError(
                "Each cell of the X argument must be a string, a number, a date or a blank, "
                f"not a {kind.__name__}."
            )
