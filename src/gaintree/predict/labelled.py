"""The one reader of new rows that come with their target: to count, score, prune or refit by."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import blanks
from gaintree.cells.frame import BLANK, Frame
from gaintree.columns.roles import Role
from gaintree.errors import GaintreeError, Notice
from gaintree.options import TableOptions
from gaintree.predict.roles import inputs_in, roles_in, weighed_alike
from gaintree.read.subset import Subset
from gaintree.support.arrays import Array, Flags, Floats, Ints, sums
from gaintree.table.table import Table
from gaintree.table.weights import combined, read_weights, relative
from gaintree.targets.kinds import labels_in
from gaintree.targets.reading import Labels
from gaintree.tree.column import Value
from gaintree.tree.formatting import format_list, format_rows
from gaintree.tree.schema import Schema


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """A frame of new rows, with the target, the counts and the weights read as the model's were."""

    schema: Schema
    inputs: Frame  # in which the tree finds its columns by name
    target_name: str  # as the frame has it
    labels: Labels | None  # None if the frame has no target
    counts: Floats | None
    weights: Floats | None  # at the scale at which they were given

    @cached_property
    def real_rows(self) -> Floats:
        """How many real rows each row stands for, which is none if its weight is 0."""
        counts = np.ones(self.inputs.n_rows) if self.counts is None else self.counts
        return counts if self.weights is None else counts * (self.weights > 0)

    @cached_property
    def usable(self) -> Ints:
        """The places of the rows that can be scored: those with a known label, and some weight."""
        assert self.labels
        return np.flatnonzero(self.labels.known & (self.real_rows > 0))

    @cached_property
    def unknown_labels(self) -> Counter[Value]:
        """The number of rows that have each label that is not a class."""
        if not self.labels or (unknown := self.labels.unknown) is None:
            return Counter()
        rows = np.flatnonzero(unknown.codes != BLANK)
        sizes = sums(unknown.codes[rows], self.real_rows[rows], len(unknown.values))
        return +Counter(dict(zip(unknown.values, map(int, sizes), strict=True)))

    def usable_inputs(self) -> Frame:
        is_all = len(self.usable) == self.inputs.n_rows
        return self.inputs if is_all else Subset(self.inputs, self.usable)

    def usable_table(self, columns: tuple[Array, ...] = ()) -> Table:
        """The `usable` rows as a Table, with these encoded columns of all the rows, if any."""
        assert self.labels
        rows = self.usable
        counts = None if self.counts is None else self.counts[rows]
        weights = None if self.weights is None else self.weights[rows]
        return Table(
            self.schema,
            tuple(cells[rows] for cells in columns),
            self.labels.outcomes[rows],
            combined(counts, [] if weights is None else [weights]),
            counts,
            rows,
            row_weights=relative(weights),
        )

    def with_unknown_labels_as_classes(self) -> "LabelledRows":
        """The rows with a further class for each unknown label, so that they count as errors."""
        if not self.labels or self.labels.unknown is None or not self.unknown_labels:
            return self
        target, unknown = self.schema.target, self.labels.unknown
        added = sorted(self.unknown_labels, key=str)
        classes = (*target.categories, *added)
        if len(classes) > limits.MAX_CLASSES:
            raise GaintreeError(
                f"The target has {len(classes):,} classes, and the limit is "
                f"{limits.MAX_CLASSES:,}. Check that it is the right column."
            )
        code_of = {label: code for code, label in enumerate(added, target.width)}
        codes = np.array([*(code_of.get(label, -1) for label in unknown.values), -1])[unknown.codes]
        outcomes = np.where(codes < 0, self.labels.outcomes, codes)
        labels = Labels(outcomes, self.labels.known | (codes >= 0), self.labels.blank)
        schema = replace(self.schema, target=replace(target, categories=classes))
        return replace(self, schema=schema, labels=labels)


def read_labelled(
    schema: Schema, frame: Frame, options: TableOptions, with_unlabelled: bool = False
) -> LabelledRows:
    """The rows of a frame, for a tree that is already learned.

    Args:
        options: Any target, span, counts and weights that the user named.
        with_unlabelled: Whether the rows that lack a known label will be counted too. Such a row is
            then left out if its count or weight is blank. Otherwise, as in learning, the count and
            the weight of a row with no label are not looked at.
    """
    roles, has_target = roles_in(schema, frame, options)
    labels = labels_in(schema.target, roles) if has_target else None

    def rows_that_need(role: Role) -> Flags:
        if labels is None:
            return np.ones(frame.n_rows, bool)
        if with_unlabelled:
            return labels.known | ~blanks(role.frame.read(role.name))
        return labels.known if labels.unknown is None else ~labels.blank

    counts, weights = (
        read_weights(role, option, rows_that_need(role)) if role else None
        for option, role in (("counts", roles.counts), ("weights", roles.weights))
    )
    inputs = inputs_in(schema, frame, roles)
    return LabelledRows(schema, inputs, roles.target.name, labels, counts, weights)


def read_second_table(
    option: str, schema: Schema, frame: Frame, training: TableOptions
) -> tuple[LabelledRows, list[str]]:
    """Reads the table that `validation` or `test` gives, which must have labelled rows.

    It is weighed by those of the `training` table's columns of counts and weights that it has.

    Returns:
        Its rows, and a notice if some of them cannot be used.
    """
    rows = read_labelled(schema, frame, weighed_alike(training), with_unlabelled=True)
    if rows.labels is None:
        raise GaintreeError(
            f"The `{option}` table has no target, {schema.target.name!r}. "
            "Give it the columns of the training table, and that one."
        )
    if not len(rows.usable):
        known = "".join(f", such as {label!r}" for label in schema.classes[:1])
        found = "".join(f" It has {label!r}." for label in list(rows.unknown_labels)[:1])
        raise GaintreeError(
            f"No row of the `{option}` table has a label that the tree can give{known}.{found} "
            "Label its rows as the training table's are."
        )
    n_rows = frame.n_rows if rows.counts is None else rows.counts.sum()
    if not (n_unused := n_rows - rows.real_rows[rows.usable].sum()):
        return rows, []
    text = (
        f"Left out {format_rows(n_unused)} of the `{option}` table, where the target is blank or "
        "is not a class of the training table, or the weight is 0."
    )
    any_unlabelled = rows.real_rows[~rows.labels.known].any()  # a weight of 0 is meant
    return rows, [Notice(text, warns=bool(any_unlabelled))]


def unknown_label_notices(schema: Schema, unknown: Counter[Value], any_known: bool) -> list[Notice]:
    """A warning of labels that are not classes of the model. It is an error if none is one."""
    if not unknown:
        return []
    labels = format_list([repr(label) for label, _ in unknown.most_common()])
    if not any_known:
        raise GaintreeError(
            f"No label in the table is one of the model's classes. The table has {labels}, and the "
            f"model has {format_list(list(map(repr, schema.classes)))}. Spell them alike, or check "
            "that `target` names the right column."
        )
    rows = format_rows(unknown.total())
    return [Notice(f"The model has never seen the labels of {rows}: {labels}.", warns=True)]
