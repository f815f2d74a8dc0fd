"""A fitted scikit-learn tree, as a tree on a table. scikit-learn itself is never imported."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.cells.frame import Categories, Frame
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.editing.imported.base import (
    CLASSIFICATION,
    REGRESSION,
    CountedImport,
    ImportedTree,
    not_a_feature,
    uncounted,
    with_kinds,
)
from gaintree.errors import GaintreeError, first_few, suggestion
from gaintree.fitting.draft import DraftNode
from gaintree.fitting.recipe import Recipe
from gaintree.learners.algorithms import CART
from gaintree.options import AUTO, TableOptions
from gaintree.predict.counting import count_blanks
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Floats
from gaintree.support.workers import Workers
from gaintree.table.plan import AlgorithmNeeds, Plan
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.column import Column, Kind
from gaintree.tree.split import Split
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

TREE_CLASS = "BaseDecisionTree"
ENTROPY_CRITERIA = ("entropy", "log_loss")


def is_from_scikit(given: Any) -> bool:
    return any(_is_scikit_class(each) for each in type(given).__mro__)


def _is_scikit_class(kind: type) -> bool:
    return kind.__module__.partition(".")[0] == "sklearn"


class ScikitTree(ImportedTree):
    """A fitted tree of one output. Any other of scikit-learn's objects is refused."""

    called, is_by_hand = "scikit-learn tree", False

    def __init__(self, estimator: Any) -> None:
        _refuse_all_but_one_tree(estimator)
        self.estimator, self.arrays = estimator, estimator.tree_
        self.check_size(self.arrays.node_count, self.arrays.max_depth)
        self.classes = getattr(estimator, "classes_", None)
        self.is_split = self.arrays.children_left >= 0
        self.cuts = float64_cuts(self.arrays.threshold)
        self.names: Sequence[str] = ()  # the table's name for each feature, once there is a table

    def defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """CART, with the estimator's task, criterion and class weights."""
        task = REGRESSION if self.classes is None else CLASSIFICATION
        if options.get("task") not in (None, task):
            raise GaintreeError(f"The scikit-learn tree is for {task}. Leave out `task`.")
        found: dict[str, Any] = {"algorithm": CART.name, "task": task}
        is_cart = options.get("algorithm") in (None, AUTO, CART.name)
        if is_cart and self.estimator.criterion in ENTROPY_CRITERIA:
            found["criterion"] = "entropy"
        if self.classes is not None and isinstance(self.estimator.class_weight, str | Mapping):
            found["class_weight"] = self.estimator.class_weight
        return found

    def table(
        self, frame: Frame, options: TableOptions, needs: AlgorithmNeeds, workers: Workers
    ) -> tuple[Table, TableOptions]:
        """Reads each column that the tree tests as numbers, unless it holds truth values."""
        options = self._with_target(options, frame)
        plan = Plan.of(frame, options, needs)
        self.names = self._feature_names(frame, plan)
        kinds = {}
        for feature in np.unique(self.arrays.feature[self.is_split]).tolist():
            name = self.names[feature]
            if name not in plan.features:
                raise GaintreeError(
                    f"The scikit-learn tree splits on {name!r}, {not_a_feature(name, frame, plan)} "
                    "Give the table as the tree was fitted on it, after any encoding."
                )
            is_truth = self._tests_truth(feature, frame)
            kinds[name] = Kind.CATEGORY if is_truth else Kind.NUMBER
        n_notices = len(frame.notices)
        table = training_table(frame, with_kinds(options, plan, kinds), needs, workers)
        # Truth values are numbers too if the rows lack one of them, or `min_leaf` pools it.
        misread = [
            column.name
            for column in table.schema.columns
            if column.name in kinds
            and not column.numeric
            and (kinds[column.name] is Kind.NUMBER or set(column.categories) != {False, True})
        ]
        for name in plan.kinds.keys() & misread:
            option = "ordered" if name in plan.levels else "categorical"
            raise GaintreeError(
                f"The scikit-learn tree cuts {name!r} as numbers. Take it out of `{option}`."
            )
        options = with_kinds(options, plan, kinds | dict.fromkeys(misread, Kind.NUMBER))
        if misread:
            del frame.notices[n_notices:]
            table = training_table(frame, options, needs, workers)
        return table, options

    def _with_target(self, options: TableOptions, frame: Frame) -> TableOptions:
        """The options with a target, if they name none and only one column is not a feature."""
        features = {frame.find(str(name)) for name in self._fitted_names}
        others = [name for name in frame.names if name not in features]
        is_settled = options.target is None and features and len(others) == 1
        return replace(options, target=others[0]) if is_settled else options

    @property
    def _fitted_names(self) -> list[str]:
        return list(getattr(self.estimator, "feature_names_in_", ()))

    def _feature_names(self, frame: Frame, plan: Plan) -> Sequence[str]:
        """Matches the features to the table's columns: by name if both have names, or by place."""
        names, width = self._fitted_names, self.arrays.n_features
        if names and frame.named:
            return [frame.find(name) or name for name in map(str, names)]
        for columns in (plan.inputs, plan.features):
            if len(columns) == width:
                return columns
        raise GaintreeError(
            f"The scikit-learn tree was fitted on {width:,} columns, which are found by their "
            f"place, and beside its target the table has {len(plan.features):,}: "
            f"{first_few(plan.features)}. Give the same columns, in order, and the `target`."
        )

    def _tests_truth(self, feature: int, frame: Frame) -> bool:
        """Whether a column holds truth values, and the tree only ever tells the two apart."""
        name = self.names[feature]
        if name not in frame.names or not isinstance(cells := frame.read(name), Categories):
            return False
        cuts = self.cuts[self.is_split & (self.arrays.feature == feature)]
        is_truth = all(isinstance(value, bool) for value in cells.values)
        return is_truth and bool((((cuts >= 0) & (cuts < 1)) | (cuts == np.inf)).all())

    def counted(self, like: Tree, source: MemorySource, recipe: Recipe) -> CountedImport:
        arrays, columns = self.arrays, source.schema.columns
        places = {column.name: at for at, column in enumerate(columns)}
        left, right, features = arrays.children_left, arrays.children_right, arrays.feature
        # Before version 1.3, a blank was refused.
        blanks_go_left = getattr(arrays, "missing_go_to_left", np.zeros(len(left)))
        drafts = [DraftNode() for _ in left]
        for node in np.flatnonzero(self.is_split).tolist():
            at, blank = places[self.names[features[node]]], 0 if blanks_go_left[node] else 1
            drafts[node].split = _split(at, columns[at], self.cuts.item(node), blank)
            drafts[node].children = [drafts[left[node]], drafts[right[node]]]
        answers = dict(zip(drafts, self._answers(like.target), strict=True))
        tree = _with_blanks_seen(source.recount(uncounted(drafts[0], like)), source.table)
        nodes = drafts[0].nodes()
        return CountedImport(tree, [None if each.split else answers[each] for each in nodes])

    def _answers(self, target: Target) -> list[Any]:
        """What `predict` gives at each node: the code of a class of the table, or a number."""
        values = self.arrays.value[:, 0]
        if self.classes is None:
            return list(values[:, 0].tolist())
        labels = self.classes.tolist()
        codes = np.array([Matcher.of(target).code(plain(label)) for label in labels])
        if (missing := np.flatnonzero(codes < 0)).size:
            label = labels[missing[0]]
            raise GaintreeError(
                f"The scikit-learn tree has the class {label!r}, and the target {target.name!r} "
                f"does not. {suggestion(label, map(str, target.categories))} Give as the `target` "
                "the labels that the tree was fitted on."
            )
        return list(codes[values.argmax(axis=1)].tolist())


def float64_cuts(thresholds: Floats) -> Floats:
    """For each threshold, the largest float64 that scikit-learn sends to the left.

    It rounds a value to float32 before it compares, so the cut is halfway between two of those.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        below = thresholds.astype(np.float32)
        below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
        above = np.nextafter(below, np.float32(np.inf))
        halfway = (below.astype(np.float64) + above) / 2
        rounds_down = halfway.astype(np.float32) == below
    cuts = np.where(rounds_down, halfway, np.nextafter(halfway, -np.inf))
    return np.where(np.isnan(cuts), -np.inf, cuts) + 0.0


def _split(index: int, column: Column, cut: float, blank: int) -> Split:
    """One node's test. An infinite cut parts the blanks from all the values."""
    parts_blanks = cut == np.inf and blank == 1
    if column.numeric:
        cuts = () if parts_blanks else (min(cut, np.finfo(float).max),)
        return Split(index, 2, cuts, blank=blank, saw_blank=parts_blanks)
    false, true = map(column.categories.index, (False, True))
    groups = ((false, true), ()) if cut == np.inf else ((false,), (true,))
    return Split(index, 2, groups=groups, blank=blank, saw_blank=parts_blanks)


def _with_blanks_seen(tree: Tree, table: Table) -> Tree:
    """The tree in which each split that a blank reaches says so."""
    splits = tree.splits
    naming_all = replace(tree, splits=replace(splits, saw_blank=~tree.is_leaf))
    seen = splits.saw_blank | (count_blanks(naming_all, table) > 0)
    with_blanks = [
        at
        for at in tree.used_columns
        if not table.schema.columns[at].numeric and table.columns[at].min() < 0
    ]
    return replace(
        tree, splits=replace(splits, saw_blank=seen | np.isin(splits.column, with_blanks))
    )


def _refuse_all_but_one_tree(given: Any) -> None:
    name = type(given).__name__
    if not any(
        _is_scikit_class(each) and each.__name__ == TREE_CLASS for each in type(given).__mro__
    ):
        raise GaintreeError(
            f"`model` takes one decision tree, and a {name} is not one. {_cure(given)}"
        )
    if not hasattr(given, "tree_"):
        raise GaintreeError(f"The {name} has not been fitted. Call its fit method first.")
    if given.n_outputs_ != 1:
        raise GaintreeError(
            f"The {name} predicts {given.n_outputs_} columns, and a gaintree model predicts one. "
            "Fit it on one target."
        )


def _cure(given: Any) -> str:
    """Where the tree is, in an object that may hold some."""
    held = vars(given) if hasattr(given, "__dict__") else {}
    if "steps" in held:
        return "Give its last step, pipeline[-1], with the table as its other steps transform it."
    if "best_estimator_" in held:
        return "Give its best_estimator_."
    if "estimators_" in held:
        return "It holds many models, which one tree cannot stand for. Give one of its estimators_."
    if "model_" in held:
        return "Give its model_."
    return "Give a fitted DecisionTreeClassifier or DecisionTreeRegressor."
