"""Counts rows down any tree, however it was made and whatever rows it was made from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from gaintree.cells.conversion import as_categories, as_floats, blanks, first_row
from gaintree.cells.frame import BLANK, Categories, Frame
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError, suggestion
from gaintree.options import TableOptions
from gaintree.predict.batch import Predictor
from gaintree.predict.drift import CellTally
from gaintree.predict.matching import wrong_length
from gaintree.predict.router import Router, first_shared
from gaintree.predict.rows_kernel import Rows
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.derived import with_derived
from gaintree.support.arrays import Array, Flags, Floats, Ints, sums
from gaintree.support.workers import Workers
from gaintree.table.events import new_outcomes, span_options
from gaintree.table.roles import Roles, assign_roles
from gaintree.table.table import Table
from gaintree.table.weights import read_weights
from gaintree.targets import Target
from gaintree.tree.schema import Schema, Value
from gaintree.tree.split import BLEND
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class NodeCounts(NamedTuple):
    """The arguments of `Tree.recounted`."""

    stats: NodeStats
    unweighted: NodeStats | None = None  # None if there are no weights

    @property
    def rows(self) -> NodeStats:
        return self.unweighted or self.stats

    def plus(self, other: "NodeCounts") -> "NodeCounts":
        weighted = self.unweighted or other.unweighted
        return NodeCounts(self.stats + other.stats, weighted and self.rows + other.rows)

    def upward(self, tree: Tree) -> "NodeCounts":
        """The rows that reach each node, if these are the rows that end there."""
        return NodeCounts(*(each and tree.pool_upward(each) for each in self))  # type: ignore[arg-type]


def count_table(tree: Tree, table: Table) -> NodeCounts:
    """The rows that reach each node. The tree's columns and codes are those of the table."""
    router = Router(table.schema, tree)
    rows = router.rows_of(table)
    ends = router.ends(rows, 0, len(table))
    amounts = [table.weights, table.counts] if table.weighted else [table.counts]
    return _shared_out(router, rows, ends, table.target, amounts).upward(tree)


def with_unshared(tree: Tree, table: Table) -> Tree:
    """With the real rows that reach each node whole, if the tree shares out any of the table's."""
    if not (tree.splits.blank == BLEND).any():
        return tree
    router = Router(table.schema, tree)
    rows = router.rows_of(table)
    ends = router.ends(rows, 0, len(table))
    if ends.min() >= 0:
        return replace(tree, unshared=None)
    whole = _shared_out(router, rows, first_shared(ends), table.target, [table.counts])
    return replace(tree, unshared=tree.pool_upward(whole.stats))


@dataclass(frozen=True, eq=False)
class NewRows:
    """New data, counted at the nodes where its rows end. It adds up over batches."""

    rows: Floats  # all the real rows, labelled or not, by the node that `apply` gives
    labelled: NodeCounts | None  # those with a known label, likewise; None with no target
    shared: NodeCounts | None  # the same, with each blended row shared among the ends of its parts
    unknown_labels: Counter[Value]  # rows, for each label that is not a class
    tally: CellTally
    notices: tuple[str, ...] = ()
    blank_labels: int = 0  # rows

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.rows + other.rows,
            self.labelled and other.labelled and self.labelled.plus(other.labelled),
            self.shared and other.shared and self.shared.plus(other.shared),
            self.unknown_labels + other.unknown_labels,
            self.tally + other.tally,
            tuple(dict.fromkeys([*self.notices, *other.notices])),
            self.blank_labels + other.blank_labels,
        )


def count_as_new(tree: Tree, table: Table) -> NewRows:
    """The rows of a table that has the tree's columns and codes, counted as new data is."""
    router = Router(table.schema, tree)
    rows = router.rows_of(table)
    ends = router.ends(rows, 0, len(table))
    nodes = first_shared(ends)
    amounts = [table.weights, table.counts] if table.weighted else [table.counts]
    labelled = _shared_out(router, rows, nodes, table.target, amounts)
    shared = _shared_out(router, rows, ends, table.target, amounts) if router.blends else labelled
    return NewRows(labelled.rows.total, labelled, shared, Counter(), CellTally())


def count_frame(
    predictor: Predictor, options: TableOptions, threads: int | None, frame: Frame
) -> NewRows:
    """Cells are read as in prediction. Weights are left at the scale at which they were given."""
    schema, tree, router = predictor.schema, predictor.tree, predictor.router
    roles, has_target = roles_in(schema, frame, options)
    with Workers(threads) as workers:
        rows, tally = predictor.encoded(inputs_in(schema, frame, roles), workers, slice(None))
    ends = router.ends(rows, 0, frame.n_rows)
    nodes = first_shared(ends)
    counts = read_weights(roles.counts, "counts", np.ones(frame.n_rows, bool))
    everyone = sums(nodes, counts, len(tree))
    if not has_target:
        return NewRows(everyone, None, None, Counter(), tally, tuple(frame.notices))

    target, known, unknown, blank = labels_in(schema.target, roles, counts)
    weights = read_weights(roles.weights, "weights", known)
    real: Floats = known * (1.0 if counts is None else counts)
    amounts: list[Floats | None] = [real]
    if weights is not None:  # as in learning, a row that weighs nothing is not there
        amounts = [real * weights, real * (weights > 0)]
    labelled = _shared_out(router, rows, nodes, target, amounts)
    shared = _shared_out(router, rows, ends, target, amounts) if router.blends else labelled
    n_blank = int(np.count_nonzero(blank))
    return NewRows(everyone, labelled, shared, unknown, tally, tuple(frame.notices), n_blank)


def roles_in(schema: Schema, frame: Frame, options: TableOptions) -> tuple[Roles, bool]:
    """The columns' parts in data for a learned tree, and whether it has a target.

    By default the target is the model's or, in data without names, one more column at the end.
    """
    frame = (
        with_derived(frame, filter(None, [schema.target, schema.target.span]))
        if frame.named
        else frame
    )
    target, found = options.target, True
    if target is None:
        others = options.counts, options.weights, options.exposure, options.duration
        weighing = sum(isinstance(each, str) for each in others)
        target = frame.find(schema.target.name) if frame.named else None
        found = bool(target) if frame.named else len(frame.names) - weighing > len(schema.inputs)
    labels = target if found else np.zeros(frame.n_rows, np.int8)
    span = span_options(schema.target, frame, options, needed=found)
    given = TableOptions(labels, counts=options.counts, weights=options.weights, **span)
    return assign_roles(frame, given), found


def no_target(schema: Schema, purpose: str, names: Sequence[str] = ()) -> GaintreeError:
    name = schema.target.name
    return GaintreeError(
        f"The model predicts {name!r}, and the table has no such column {purpose}. "
        f"Name one with `target`. {suggestion(name, names) if names else ''}".strip()
    )


def inputs_in(schema: Schema, frame: Frame, roles: Roles) -> Frame:
    if frame.named:
        return frame
    if len(roles.inputs) != len(schema.inputs):
        raise wrong_length(len(roles.inputs), schema)
    return MemoryFrame(schema.inputs, frame.n_rows, lambda at: frame.read(roles.inputs[at]))


class Labels(NamedTuple):
    """The target of new rows."""

    outcomes: Array  # a stand-in where it is not known
    known: Flags
    unknown: Counter[Value]  # rows, for each label that is not a class
    blank: Flags


def labels_in(target: Target, roles: Roles, counts: Floats | None) -> Labels:
    """The target of new rows, read as it was in training."""
    if roles.span:
        outcomes, known, blank = new_outcomes(target, roles.target, roles.span)
        return Labels(outcomes, known, Counter(), blank)
    frame = roles.target.frame
    labels = frame.read_as(roles.target.name, target)
    blank = blanks(labels)
    if target.numeric:
        assert not isinstance(labels, Categories)
        values = as_floats(labels)
        if (infinite := np.isinf(values)).any():
            raise GaintreeError(
                f"The target {target.name!r} is infinite in {frame.place(first_row(infinite))}. "
                "Leave that row out, or make its target blank."
            )
        return Labels(np.where(blank, 0.0, values), ~blank, Counter(), blank)
    found = as_categories(labels)
    matcher = Matcher.of(target)
    codes = np.array([BLANK, *map(matcher.code, found.values)])
    own = found.codes.astype(np.intp) + 1
    amounts = sums(own, counts, len(codes))
    unknown = {
        found.values[at - 1]: int(amounts[at]) for at in np.flatnonzero(codes < BLANK).tolist()
    }
    return Labels(np.maximum(codes, 0)[own], codes[own] >= 0, +Counter(unknown), blank)


def _shared_out(
    router: Router, rows: Rows, ends: Ints, target: Array, amounts: Sequence[Floats | None]
) -> NodeCounts:
    """The rows that end at each node. A blended row is shared as it is in prediction."""
    tree = router.tree
    blended = np.flatnonzero(ends < 0)
    whole = np.flatnonzero(ends >= 0) if len(blended) else slice(None)

    def counted(which: Ints | slice, nodes: Ints, shares: Floats | None) -> NodeCounts:
        own = [
            shares if each is None else each[which] * (1 if shares is None else shares)
            for each in amounts
        ]
        return NodeCounts(
            *(tree.target.count(nodes, target[which], each, len(tree)) for each in own)
        )

    counts = counted(whole, ends[whole], None)
    for parts in router.parts(rows, blended, ~ends[blended]):
        counts = counts.plus(counted(*parts))
    return counts
