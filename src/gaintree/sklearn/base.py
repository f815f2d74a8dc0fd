"""What the classifier and the regressor share."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, make_dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from gaintree.cells.frame import Cells, Numbers
from gaintree.errors import GaintreeError, Notice, NoticeKind, of_kind, warn_of
from gaintree.learning import learn
from gaintree.model import Model
from gaintree.options import FILE_OPTIONS, OPTIONS
from gaintree.read.containers import open_frame
from gaintree.read.containers.base import MemoryFrame, default_names
from gaintree.support.arrays import Array, Floats, Ints, offsets, sums
from gaintree.support.workers import usable_cores
from gaintree.table.codebook import Codebook
from gaintree.tree.evidence import TIE, StopReason

# The options that are not parameters: `fit` takes the data, which is in memory, and the
# estimator's class sets the task.
NOT_PARAMETERS = (
    "target",
    "counts",
    "weights",
    "validation",
    "task",
    "memory_limit",
    *FILE_OPTIONS,
)


def constructor(class_name: str, task: str) -> Callable[..., None]:
    """An estimator's `__init__`, which stores each of `learn`'s options for the task.

    It is a dataclass's, so it has the real signature from which scikit-learn reads parameters.
    """
    parameters = {
        name: (name, spec.type, spec.default)
        for name, spec in OPTIONS.items()
        if name not in NOT_PARAMETERS and spec.task in (None, task)
    }
    positional = parameters.pop("algorithm")
    own = ("min_weight_fraction_leaf", float, 0.0)
    fields: list[Any] = [positional, ("_", KW_ONLY), *parameters.values(), own]
    return vars(make_dataclass(class_name, fields))["__init__"]


class TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """Fits a gaintree Model to scikit-learn's inputs, and describes its tree."""

    # So that `groups` may be routed to a splitter alone, as it is for other estimators.
    __metadata_request__fit: ClassVar = {"groups": False}

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity, in the order of `X`.

        The share of a derived column is divided equally among the columns that it reads.
        """
        check_is_fitted(self)
        shares, importances = dict.fromkeys(self._names, 0.0), self.model_.importances
        for column in self.model_.schema.columns:
            for each in column.inputs:
                shares[each.name] += importances[column.name] / len(column.inputs)
        return np.array(list(shares.values()))

    def apply(self, X: Any) -> Ints:
        """The number of the node at which each row ends, as the tree prints it."""
        rows = self._rows(X)
        return self.model_.apply(rows, threads=self._threads)

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix that marks each row's nodes down to the one that `apply` gives.

        A column's index is its node's number, so column 0 is empty.
        """
        numbers, rows = np.unique(self.apply(X), return_inverse=True)
        tree = self.model_.tree
        nodes: Ints = np.argsort(tree.numbers)[numbers - 1]
        starts = offsets(tree.depths[nodes] + 1)
        visited, places = np.empty(starts[-1], np.int64), starts[1:] - 1
        while len(nodes):
            visited[places] = tree.numbers[nodes]
            nodes, places = tree.parent[nodes[nodes > 0]], places[nodes > 0] - 1
        marks = np.ones(len(visited), np.int64)
        return sparse.csr_matrix((marks, visited, starts), (len(numbers), len(tree) + 1))[rows]

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.model_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.model_.n_leaves

    @property
    def _threads(self) -> int | None:
        """The number of threads. As for `n_jobs`, -1 is every core, and -2 all but one."""
        if isinstance(self.threads, Integral) and self.threads < 0:
            return max(usable_cores() + 1 + int(self.threads), 1)
        return self.threads

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        taken = tags.input_tags
        taken.allow_nan = taken.sparse = taken.string = taken.categorical = True
        return tags

    def _options(self) -> dict[str, Any]:
        """The parameters that are options of `learn`, with any that a subclass fixes and hides."""
        stored = {name: value for name, value in vars(self).items() if name not in NOT_PARAMETERS}
        parameters = stored | self.get_params()
        return {name: value for name, value in parameters.items() if name in OPTIONS}

    def _labels(self, y: Any, dtype: type | None) -> Array:
        """`y` as an array of one dimension, checked as scikit-learn checks it."""
        if y is None:
            name = type(self).__name__
            raise GaintreeError(f"{name} requires y to be passed, but the target y is None.")
        labels = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        return column_or_1d(labels, warn=True)

    def _learn(
        self,
        X: Any,
        y: Any,
        labels: Array,
        weights: Any,
        counts: Any,
        groups: Any,
        overrides: dict[str, Any],
    ) -> None:
        """Sets `model_`. `labels` is `y` once checked, and `overrides` replace parameters."""
        # A failed fit must not leave the old tree to answer for new columns.
        self.__dict__.pop("model_", None)
        frame = self._frame(X, reset=True)
        options = self._options() | overrides
        options.update(threads=self._threads, counts=counts)
        # A fold may lack a value that has a label.
        options["labels"] = replace(Codebook.of(options.get("labels")), checks_values=False)
        if groups is not None:
            options["groups"] = groups
        if isinstance(weights, Real):
            weights = np.full(frame.n_rows, weights)
        if weights is not None:
            options["weights"] = check_array(
                weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
            )
        fraction = self.min_weight_fraction_leaf
        if not 0 <= fraction <= 0.5:
            raise GaintreeError(f"`min_weight_fraction_leaf` is from 0 to 0.5, not {fraction!r}.")
        weighted = weights is not None or options.get("class_weight") is not None
        if fraction and not weighted:
            n_rows = frame.n_rows if counts is None else np.sum(counts)
            min_leaf = self.min_leaf or 0
            min_rows = min_leaf * n_rows if min_leaf < 1 else min_leaf
            options["min_leaf"] = max(min_rows, fraction * n_rows, 1)
        # `learn` would take a column of the same name for the target, and not split on it.
        name = getattr(y, "name", None)
        is_named_series = isinstance(name, str) and np.ndim(y) == 1 and not frame.find(name)
        self._names = list(frame.names)
        if isinstance(pair := options["validation"], tuple):
            options["validation"] = self._validation_table(*pair)
        model = learn(frame, y if is_named_series else labels, **options)
        if model.certificate and model.certificate.halt is StopReason.INTERRUPT:
            raise KeyboardInterrupt  # or a grid search would go on to its next fit
        # Nobody reads an estimator's notices, and scikit-learn's never drop a column.
        dropped = of_kind(NoticeKind.LEFT_OUT_COLUMN, model.notices)
        warn_of(Notice(each, warns=True) for each in dropped)
        self.model_ = _without_light_branches(model, fraction) if weighted else model

    def _validation_table(self, X: Any, y: Any) -> MemoryFrame:
        """`X` and `y` as one frame. It has no names, so its last column is taken for the target."""
        rows, labels = self._frame(X, reset=False), open_frame({"y": np.asarray(y)})
        if rows.n_rows != labels.n_rows:
            raise GaintreeError(
                f"`validation` has {rows.n_rows:,} rows and {labels.n_rows:,} labels. "
                "Give a label for each row."
            )
        width = len(rows.names)
        return MemoryFrame(
            default_names(width + 1),
            rows.n_rows,
            lambda at: rows.cells_at(at) if at < width else labels.read("y"),
            named=False,
        )

    def _rows(self, X: Any) -> MemoryFrame:
        """New rows, with the columns of `fit` by position. scikit-learn first checks any names."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return MemoryFrame(self._names, frame.n_rows, frame.cells_at)

    def _frame(self, X: Any, reset: bool) -> MemoryFrame:
        """`X` as a frame. `reset` records its columns, which otherwise must be those of `fit`."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            # Without `object`, NumPy makes text of the numbers in a list that also holds text.
            cells = np.array(X, object) if isinstance(X, list | tuple) else X
            X = validate_data(
                self, cells, reset=reset, dtype=None, ensure_all_finite=False, accept_sparse="csc"
            )
            if sparse.issparse(X):
                return _sparse_frame(X)
            X = _with_nested_cells_blank(X)
        frame = open_frame(X)
        assert isinstance(frame, MemoryFrame)
        return frame


def _sparse_frame(matrix: Any) -> MemoryFrame:
    """A CSC matrix as a frame, in which a column is made dense only when it is read."""
    n_rows, width = matrix.shape

    def cells_at(at: int) -> Cells:
        stored = slice(*matrix.indptr[at : at + 2])
        return Numbers(sums(matrix.indices[stored], matrix.data[stored], n_rows))

    return MemoryFrame(default_names(width), n_rows, cells_at, named=False)


def _with_nested_cells_blank(cells: Array) -> Array:
    """The cells, with a blank for each that holds a collection.

    scikit-learn asks that an estimator which takes text take any object.
    """
    kinds = set(map(type, cells.flat)) if cells.dtype == object else set()
    nested = {
        each for each in kinds if issubclass(each, Collection) and not issubclass(each, str | bytes)
    }
    if not nested:
        return cells
    text = "Cells that hold a list, a dict or another collection were read as blanks."
    warn_of([Notice(text, warns=True)])
    cells = cells.copy()
    cells[np.vectorize(lambda cell: type(cell) in nested)(cells)] = None
    return cells


def _without_light_branches(model: Model, fraction: float) -> Model:
    """The model without the splits that give a branch less than this share of the weight.

    `min_leaf` counts rows, so under weights it cannot stand in for `min_weight_fraction_leaf`.
    """
    tree = model.tree
    weight = tree.counts.weighted.total
    light = (weight > 0) & (weight < fraction * weight[0] * (1 - TIE))
    if not light.any():
        return model
    kept = ~np.isin(np.arange(len(tree)), tree.parent[light])
    return replace(model, tree=tree.pruned(kept), certificate=None)
