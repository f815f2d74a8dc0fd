"""Makes two classes of a target when `positive` is a list: the labels that it has, and the rest."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories, present, recoded
from gaintree.cells.frame import Categories, Cells
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import category_of, plain
from gaintree.errors import GaintreeError
from gaintree.targets.labels import text_last
from gaintree.tree.column import Value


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
