"""From a frame and the options to the Table that learners start from."""

from collections.abc import Mapping, Sequence

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import blanks
from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.options import TableOptions
from gaintree.read.subset import Subset
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.support.workers import Workers
from gaintree.table import weights as weighing
from gaintree.table.columns import Encoded, Identifier, encode, encode_column
from gaintree.table.decisions import chosen_algorithm, settled_task
from gaintree.table.roles import Roles, assign_roles
from gaintree.table.table import Table
from gaintree.table.target import classes_of, encode_target
from gaintree.tree.schema import Kind, Schema

__all__ = [
    "blank_target_notice",
    "chosen_algorithm",
    "identifier_notice",
    "rows_that_count",
    "training_table",
]


def training_table(frame: Frame, options: TableOptions, algorithm: str, workers: Workers) -> Table:
    """`algorithm` is as the user gave it, and so may be "auto"."""
    _check_size(frame)
    roles, task = roles_and_task(frame, options, algorithm)
    target_name = roles.target.name
    target_kind = roles.kinds.get(target_name)

    # Rows that count for nothing go first, so that they leave no category or class behind.
    labels = roles.target.frame.read(target_name, target_kind)
    labelled = ~blanks(labels)
    counts = weighing.read_weights(roles.counts, "counts", labelled)
    factors = [weighing.read_weights(roles.weights, "weights", labelled)]
    if isinstance(options.class_weight, Mapping) and labelled.any():
        classes = classes_of(labels)
        factors.append(weighing.weights_of_classes(options.class_weight, classes)[classes.codes])
    weights = [factor for factor in factors if factor is not None]
    rows = rows_that_count(target_name, labelled, weights if counts is None else [counts, *weights])
    target_frame = roles.target.frame
    if rows is not None:
        frame, target_frame = Subset(frame, rows), Subset(target_frame, rows)
        labels = target_frame.read(target_name, target_kind)
        counts = None if counts is None else counts[rows]
        weights = [factor[rows] for factor in weights]
    if counts is not None and counts.max() == 1:
        counts = None

    target = encode_target(target_frame, target_name, labels, task, counts)
    weighing.check_class_weight(options.class_weight, target.column.numeric)
    if isinstance(options.class_weight, str):
        weights.append(weighing.balancing(target.values, counts, weights))
    total_weight = frame.n_rows if counts is None else counts.sum()
    algorithm = chosen_algorithm(algorithm, target.column.numeric, total_weight)

    kept, column_notices = _encode_features(frame, roles, algorithm, counts, workers)
    notices = [*column_notices, *target_frame.notices, *blank_target_notice(target_name, labelled)]
    return Table(
        Schema(tuple(each.column for each in kept), target.column, roles.inputs),
        tuple(each.values for each in kept),
        target.values,
        weighing.combined(counts, weights),
        counts,
        rows,
        tuple(dict.fromkeys(notices)),
    )


def roles_and_task(frame: Frame, options: TableOptions, algorithm: str) -> tuple[Roles, str | None]:
    """What the options settle before any cell is read."""
    task = settled_task(options.task, algorithm)
    roles = assign_roles(frame, options)
    name = roles.target.name
    if roles.kinds.get(name) is Kind.CATEGORY:
        if task == "regression":
            raise GaintreeError(
                f"The target {name!r} is named in `categorical`, but the task is regression."
            )
        task = "classification"
    weighing.check_class_weight(options.class_weight, task == "regression")
    return roles, task


def check_rows(n_rows: int) -> None:
    if not n_rows:
        raise GaintreeError("The table has no rows, so there is nothing to learn from.")


def _check_size(frame: Frame) -> None:
    if not frame.names and frame.n_rows:
        raise GaintreeError("The table has no columns.")
    check_rows(frame.n_rows)
    if len(frame.names) > limits.MAX_COLUMNS:
        raise GaintreeError(
            f"The table has {len(frame.names):,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Select fewer, or check that rows and columns are not swapped."
        )
    if frame.n_rows > limits.MAX_ROWS_IN_MEMORY:
        raise GaintreeError(
            f"The table has {frame.n_rows:,} rows, and the limit in memory is "
            f"{limits.MAX_ROWS_IN_MEMORY:,}. Learn from a Parquet file, which is streamed."
        )


def rows_that_count(target: str, labelled: Flags, weights: Sequence[Floats]) -> Ints | None:
    """None if all do."""
    kept = labelled
    for factor in weights:
        kept = kept & (factor > 0)
    check_some_count(target, bool(labelled.any()), bool(kept.any()))
    return None if kept.all() else np.flatnonzero(kept)


def check_some_count(target: str, any_labelled: bool, any_kept: bool) -> None:
    if not any_labelled:
        raise GaintreeError(f"The target {target!r} is blank in every row. Name another column.")
    if not any_kept:
        raise GaintreeError("Every row has a weight of zero, so there is nothing to learn from.")


def blank_target_notice(target: str, labelled: Flags) -> list[str]:
    return left_out_notice(target, len(labelled) - int(np.count_nonzero(labelled)))


def left_out_notice(target: str, blank: int) -> list[str]:
    rows = "1 row" if blank == 1 else f"{blank:,} rows"
    return [f"Left out {rows} in which the target {target!r} is blank."] if blank else []


def _encode_features(
    frame: Frame, roles: Roles, algorithm: str, counts: Floats | None, workers: Workers
) -> tuple[list[Encoded], list[str]]:
    """The columns that a tree may split on, and the notices so far."""
    n_earlier = len(frame.notices)
    results = workers.map(
        lambda name: encode_column(frame, name, roles.kinds.get(name), algorithm, counts),
        roles.features,
        frame.cells_to_share(len(roles.features)),
    )
    # Threads add their notices in any order.
    notices = [*frame.notices[:n_earlier], *sorted(frame.notices[n_earlier:])]
    kept = [each for each in results if isinstance(each, Encoded)]
    identifiers = {
        name: each.kind
        for name, each in zip(roles.features, results, strict=True)
        if isinstance(each, Identifier)
    }
    if not kept:
        return [encode(name, frame.read(name)) for name in identifiers], notices
    return kept, notices + [identifier_notice(name, kind) for name, kind in identifiers.items()]


def identifier_notice(name: str, kind: Kind) -> str:
    option = "categorical" if kind is Kind.CATEGORY else "numeric"
    return (
        f"Left out column {name!r}, which looks like an identifier. "
        f"To keep it, name it in `{option}`."
    )
