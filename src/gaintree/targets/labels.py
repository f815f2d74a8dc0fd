"""Labels as sorted classes, or as two if `positive` is a list; and what a label says."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories, present, recoded, sorted_categories
from gaintree.cells.frame import Categories, Cells, Numbers
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import category_of, plain
from gaintree.errors import GaintreeError
from gaintree.read.containers.python import column_frame
from gaintree.tree.column import Value

NOT_YET = (
    "censored", "alive", "living", "survived", "active", "current", "ongoing", "open", "retained",
    "stayed",
)  # fmt: skip


def says_yes(label: Value) -> bool:
    """Whether a label says that something is so: 1, True or yes, in any letter case."""
    return label == 1 or str(label).lower() in ("1", "true", "yes", "y")


def says_no(label: Value) -> bool:
    return label == 0 or str(label).lower() in ("0", "false", "no", "n")


def says_not_yet(label: Value) -> bool:
    """Whether a status says that the event has not happened."""
    return says_no(label) or str(label).lower() in NOT_YET


def typed_labels(labels: Any) -> Categories:
    """A sequence of labels as sorted classes and a code for each, which is -1 for a blank."""
    return classes_of(column_frame(labels, "labels", "The labels").read("labels"))


def classes_of(cells: Cells) -> Categories:
    """The labels as sorted classes. Floats stay floats, as they do not in other categories."""
    classes = sorted_categories(as_categories(cells))
    if type(cells) is Numbers and cells.values.dtype.kind == "f":
        return replace(classes, values=tuple(map(float, classes.values)))
    return classes


def text_last(label: Value) -> tuple[bool, Value]:
    """A key that sorts labels even where some are numbers and some are text."""
    return isinstance(label, str), label


def listed_labels(positive: Any) -> tuple[Value, ...] | None:
    """The labels of a `positive` that is a list, or None if it is one label."""
    if isinstance(positive, str | bytes | Mapping) or not isinstance(positive, Iterable):
        return None
    if getattr(positive, "ndim", 1) == 0:
        return None
    labels = [plain(label) for label in positive]
    if not labels or None in labels:
        raise GaintreeError("A list for `positive` needs at least one label, and no blank.")
    found = {category_of(label) for label in labels if label is not None}
    return tuple(sorted(found, key=text_last))


def two_classes(cells: Cells, listed: tuple[Value, ...]) -> Categories:
    """The labels as two classes. Each listed label that occurs is a spelling of the first."""
    name = " or ".join(map(str, listed))
    labels = as_categories(cells)
    matcher = Matcher(labels.values, labels.spellings)
    codes = {str(label): matcher.code(label) for label in (*listed, name)}
    occurring = set(present(labels))
    spellings = {text: 0 for text, code in codes.items() if code in occurring and text != name}
    classes = np.where(np.isin(np.arange(len(labels.values)), list(codes.values())), 0, 1)
    names = [name, "the rest" if name.lower() == "other" else "other"]
    return Categories(recoded(labels.codes, classes.astype(np.int32)), names, spellings)
