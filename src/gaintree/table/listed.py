"""Makes two classes of a target when `positive` is a list: the labels that it has, and the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree.cells.conversion import as_categories, present, recoded
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import category_of, plain
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.support.arrays import Floats
from gaintree.table.columns import Encoded
from gaintree.table.target import ClassReader
from gaintree.targets import Classes
from gaintree.tree.schema import Kind, Value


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
    return tuple(sorted(found, key=lambda label: (isinstance(label, str), label)))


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


@dataclass(frozen=True)
class ListReader(ClassReader):
    """Reads any labels as one of the two classes."""

    listed: tuple[Value, ...]

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        return two_classes(super().read(frame, name, kind), self.listed)

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        labels = as_categories(cells)
        names = two_classes(labels, self.listed).values
        found = {*labels.spellings, *(labels.values[code] for code in present(labels))}
        for label in self.listed:
            if str(label) not in found:
                raise GaintreeError(
                    f"`positive` lists {label!r}, which no row of {name!r} has. Check its spelling."
                )
        if names[1] not in found:
            raise GaintreeError(f"`positive` lists every label of {name!r}. Leave some out.")
        codes = recoded(labels.codes, np.array(list(map(names.index, labels.values)), np.int32))
        target = Classes(name, Kind.CATEGORY, tuple(names), listed=self.listed)
        return Encoded(target, codes.astype(np.int32))


def list_reader(options: TableOptions) -> ListReader | None:
    """The reader for a `positive` that is a list."""
    if (listed := listed_labels(options.positive)) is None:
        return None
    if options.task not in (None, Classes.task):
        raise GaintreeError("A list for `positive` makes two classes. Leave out `task`.")
    return ListReader(listed)
