"""The option `class_weight`: its checks, and the weight of each class."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from gaintree.cells.frame import Categories
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, suggestion
from gaintree.support.arrays import Floats
from gaintree.tree.target import Target


def class_labels(target: Target) -> Categories:
    """A target's classes, with their spellings. A label that `positive` listed names the first."""
    spellings = {**target.spellings, **dict.fromkeys(map(str, target.listed), 0)}
    return Categories(np.arange(target.width), target.categories, spellings)


def weights_of_classes(class_weight: Mapping[Any, Any], labels: Categories) -> Floats:
    """A weight for each of `labels.values`; 1 for a class that is not named."""
    matcher = Matcher(labels.values, labels.spellings)
    weights = np.ones(len(labels.values))
    for label, weight in class_weight.items():
        code = matcher.code(plain(label))
        if code < 0:
            known = [str(value) for value in labels.values]
            raise GaintreeError(
                f"`class_weight` names {label!r}, which is not a class. {suggestion(label, known)}"
            )
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise GaintreeError(
                f"`class_weight` gives {label!r} the weight {weight!r}. "
                "Give a finite number that is not negative."
            )
        weights[code] = weight
    return weights


def weights_of_classes_present(class_weight: Mapping[Any, Any], labels: Categories) -> Floats:
    """A weight for each of `labels.values`, in rows that may lack a class that is named."""
    matcher = Matcher(labels.values, labels.spellings)
    present = [label for label in class_weight if matcher.code(plain(label)) >= 0]
    return weights_of_classes({label: class_weight[label] for label in present}, labels)


def check_class_weight(class_weight: Any, target: Target | type[Target]) -> None:
    """Refuses a `class_weight` of the wrong form, or one for a target without classes."""
    if class_weight is None:
        return
    balanced = isinstance(class_weight, str) and class_weight == "balanced"
    if not balanced and not isinstance(class_weight, Mapping):
        raise GaintreeError(
            f'`class_weight` is "balanced" or a dict of class to weight, not {class_weight!r}.'
        )
    if not target.has_classes:
        raise GaintreeError(
            "`class_weight` needs classes, and this is regression. "
            "Use `weights`, or set `task` to classification."
        )
