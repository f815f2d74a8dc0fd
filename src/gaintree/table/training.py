"""From a frame and the options to the Table that learners start from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import as_categories, blanks
from gaintree.cells.frame import Categories, Frame
from gaintree.errors import GaintreeError, Notice, NoticeKind
from gaintree.options import TableOptions
from gaintree.read.subset import Subset
from gaintree.support.arrays import Flags, Floats, Ints
from gaintree.support.workers import Workers
from gaintree.table import weights as weighing
from gaintree.table.columns import Encoded, Identifier, Typing, encode, encode_column
from gaintree.table.decisions import Needs, settled_task
from gaintree.table.roles import Roles, assign_roles
from gaintree.table.table import Table, no_identifier
from gaintree.table.target import classes_of, encode_target, outlier_notice, read_labels
from gaintree.tree.schema import Kind, Schema

MOST_NAMED_ROWS = 100_000  # a longer table's frame is not kept just to name its rows


def training_table(frame: Frame, options: TableOptions, needs: Needs, workers: Workers) -> Table:
    whole = frame
    _check_size(frame)
    roles, task = roles_and_task(frame, options, needs)
    target_name = roles.target.name
    target_kind = roles.kinds.get(target_name)

    # Rows that count for nothing go first, so that they leave no category or class behind.
    labels = read_labels(roles.target.frame, target_name, target_kind, task)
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
        labels = read_labels(target_frame, target_name, target_kind, task)
        counts = None if counts is None else counts[rows]
        weights = [factor[rows] for factor in weights]
    if counts is not None and counts.max() == 1:
        counts = None

    target = encode_target(target_frame, target_name, labels, task, counts)
    weighing.check_class_weight(options.class_weight, target.column.numeric)
    if isinstance(options.class_weight, str):
        weights.append(weighing.balancing(target.values, counts, weights))
    regression, n_rows = target.column.numeric, frame.n_rows if counts is None else counts.sum()
    coded = needs.codes_are_categories(regression, n_rows)
    typing = Typing(roles.kinds, roles.levels, frame.names[0], coded)

    kept, left_out, notices = _encode_features(frame, roles.features, typing, counts, workers)
    notices += target_frame.notices
    if regression:
        notices += outlier_notice(target_frame, target_name, target.values, counts)
    notices += blank_target_notice(target_name, labelled)
    features = set(roles.features)
    unused = [*left_out, *(name for name in roles.inputs if name not in features)]
    named = unused and whole.n_rows <= MOST_NAMED_ROWS
    return Table(
        Schema(tuple(each.column for each in kept), target.column, roles.inputs),
        tuple(each.values for each in kept),
        target.values,
        weighing.combined(counts, weights),
        counts,
        rows,
        tuple(dict.fromkeys(notices)),
        cache(partial(_identifier, whole, unused, left_out)) if named else no_identifier,
    )


def roles_and_task(frame: Frame, options: TableOptions, needs: Needs) -> tuple[Roles, str | None]:
    """What the options settle before any cell is read."""
    task = settled_task(options.task, needs)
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
    text = f"Left out {rows} in which the target {target!r} is blank."
    return [Notice(text, warns=True, kind=NoticeKind.LEFT_OUT_ROWS)] if blank else []


def _encode_features(
    frame: Frame, names: Sequence[str], typing: Typing, counts: Floats | None, workers: Workers
) -> tuple[list[Encoded], list[str], list[str]]:
    """The columns that a tree may split on, the identifiers' names, and the notices so far."""
    n_earlier = len(frame.notices)
    results = workers.map(
        lambda name: encode_column(frame, name, typing, counts),
        names,
        frame.cells_to_share(len(names)),
    )
    # Threads add their notices in any order.
    notices = [*frame.notices[:n_earlier], *sorted(frame.notices[n_earlier:])]
    kept = [each for each in results if isinstance(each, Encoded)]
    identifiers = {
        name: each.kind
        for name, each in zip(names, results, strict=True)
        if isinstance(each, Identifier)
    }
    if not kept:
        return [encode(name, frame.read(name), counts) for name in identifiers], [], notices
    notices += [identifier_notice(name, kind) for name, kind in identifiers.items()]
    return kept, list(identifiers), notices


def _identifier(
    frame: Frame, unused: Sequence[str], left_out: Sequence[str]
) -> tuple[str, Categories] | None:
    """The first column that names the rows, which the user may have ignored."""
    for name in unused:
        with suppress(GaintreeError):  # an ignored column may hold anything
            typing = Typing({}, {}, frame.names[0])
            if name in left_out or isinstance(encode_column(frame, name, typing, None), Identifier):
                return name, as_categories(frame.read(name))
    return None


def identifier_notice(name: str, kind: Kind) -> str:
    option = "categorical" if kind is Kind.CATEGORY else "numeric"
    return Notice(
        f"Left out column {name!r}, which looks like an identifier. "
        f"To keep it, name it in `{option}`.",
        kind=NoticeKind.LEFT_OUT_COLUMN,
    )
