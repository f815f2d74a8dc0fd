"""Labels as sorted classes, and what a label says."""

from dataclasses import replace
from typing import Any

from gaintree.cells.conversion import as_categories, sorted_categories
from gaintree.cells.frame import Categories, Cells, Numbers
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
