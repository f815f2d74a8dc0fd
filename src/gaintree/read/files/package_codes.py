"""What a statistics file says of a column's codes: which are missing, and what kind they are."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    blanks,
    count_distinct,
    is_whole,
    keep_categories,
    recoded,
    sorted_categories,
)
from gaintree.cells.frame import Categories, Cells, Numbers
from gaintree.cells.matcher import parse_scalar
from gaintree.cells.values import category_of
from gaintree.errors import Notice
from gaintree.tree.column import Column, Value
from gaintree.tree.scales import in_order
from gaintree.tree.target import Target

NOMINAL, ORDINAL, SCALE = "nominal", "ordinal", "scale"
SHORT_RANGE = 100  # of missing values; the whole numbers of a longer one are not all listed
MOST_BARE_CODES = 20  # more values with no label are amounts, such as ages, whatever the measure


@dataclass(frozen=True)
class Coding:
    """One column's declarations."""

    labels: Mapping[Value, str]
    measure: str | None  # None if the file has none that anybody chose
    missing: Sequence[tuple[Value, Value]]  # ranges, with both ends; a text is a range of one
    tags: Sequence[str]  # the letters of Stata's and SAS's missing values, `.a` to `.z`

    def is_missing(self, value: Value) -> bool:
        if isinstance(value, str):
            return any(value == low for low, _ in self.missing)
        return any(float(low) <= value <= float(high) for low, high in self.missing)

    def without_missing(self, cells: Cells) -> Cells:
        """The cells, with a blank for each value that is declared missing."""
        if not self.missing:
            return cells
        if isinstance(cells, Categories):
            is_kept = [not self.is_missing(value) for value in cells.values]
            return keep_categories(cells, list(compress(range(len(is_kept)), is_kept)))
        assert isinstance(cells, Numbers)
        values, gone = as_floats(cells), blanks(cells)
        for low, high in self.missing:
            gone = gone | ((values >= float(low)) & (values <= float(high)))
        if cells.values.dtype.kind == "f":
            return Numbers(np.where(gone, np.nan, values))
        return Numbers(cells.values, gone)

    def blank_texts(self, values: Iterable[Value | None]) -> tuple[str, ...]:
        """The missing values, for a model to know in rows that come with no declarations.

        Of a long range, it lists those that have a label or are among the column's `values`.
        """
        candidates = {*values, *self.labels} if self.missing else set()
        for low, high in self.missing:
            candidates |= {low, high} if low == high else set()
            if not isinstance(low, str) and float(high) - low <= SHORT_RANGE:
                candidates.update(range(math.ceil(low), math.floor(float(high)) + 1))
        found = (each for each in candidates if each is not None and self.is_missing(each))
        tagged = [text for tag in self.tags for text in (tag, f".{tag}")]
        return tuple(sorted({*(str(category_of(each)) for each in found), *tagged}))

    def typed(self, numbers: Numbers) -> Numbers | Categories:
        """The numbers as categories, in order or not, if they are codes and not amounts."""
        labels = self._telling_labels
        is_bare_nominal = self.measure == NOMINAL and not labels and is_whole(numbers)
        most = MOST_BARE_CODES if is_bare_nominal else 2 * len(labels)
        if self.measure == SCALE or not most or not 0 < count_distinct(numbers, most) <= most:
            return numbers
        codes = replace(sorted_categories(as_categories(numbers)), declared=True)
        if is_bare_nominal:
            return codes
        if 2 * sum(value in labels for value in codes.values) <= len(codes.values):
            return numbers  # as with an age of which only 89 is labelled, or a scale's two ends
        if self.measure == ORDINAL or _is_scale([labels.get(each, each) for each in codes.values]):
            return self._with_every_step(codes)
        return codes

    def stray_code_notice(self, name: str, numbers: Numbers) -> Notice | None:
        """A notice if a column of amounts has a labelled value far from the rest, as 99 may be."""
        values = as_floats(numbers)
        is_labelled = np.isin(values, list(self._telling_labels))
        others = values[~is_labelled & ~np.isnan(values)]
        if not (is_labelled.any() and len(others)):
            return None
        codes = np.unique(values[is_labelled])
        apart = codes[(codes < min(others.min(), 0)) | (codes > 1.1 * others.max() + 1)]
        if not len(apart):
            return None
        code = category_of(float(apart[-1]))
        text = (
            f"Column {name!r} was read as numbers, though {code!r} has the label "
            f"{self.labels[code]!r}. If such a value means a blank, name it in `blanks`."
        )
        return Notice(text, quotes=name)

    def as_known_to(self, column: Column, codes: Categories) -> Categories:
        """The codes as their labels, for a model that learned those and not the codes."""
        known = set(column.categories)
        if isinstance(column, Target) and column.listed:
            known = set(column.listed).difference(map(str, self.labels))
        if known.isdisjoint(self.labels.values()):
            return codes
        named = [each if each in known else self.labels.get(each, each) for each in codes.values]
        return replace(codes, values=named)

    @property
    def _telling_labels(self) -> dict[Value, str]:
        """The labels of the values that are not missing, but for any that only repeat a number."""
        return {
            value: label
            for value, label in self.labels.items()
            if not self.is_missing(value) and parse_scalar(label) != value
        }

    def _with_every_step(self, codes: Categories) -> Categories:
        """The codes as levels, among which a labelled one that no row has takes its place."""
        labels = self._telling_labels
        first, last = float(codes.values[0]), float(codes.values[-1])
        # A code that stands apart from the steps, such as 9 for no answer, is not one of them.
        steps = {each for each in labels if first <= float(each) <= last}
        for end, way in ((first, -1), (last, 1)):
            while (end := end + way) in labels:
                steps.add(category_of(end))
        levels = sorted({*codes.values, *steps})
        new = recoded(codes.codes, list(map(levels.index, codes.values)))
        return Categories(new, levels, declared=True, ordered=True)


def _is_scale(labels: list[Value]) -> bool:
    """Whether the labels, in the order of their codes, run up or down a common scale."""
    return in_order(labels) in (labels, labels[::-1])
