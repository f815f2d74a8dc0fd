"""Turns a tree's flat arrays into one JSON object a node."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gaintree.support.arrays import Floats, offsets
from gaintree.tree.evidence import Reason, Rivals
from gaintree.tree.split import BLEND, LEAF, STOP
from gaintree.tree.tree import Tree

WAYS = {STOP: "stop", BLEND: "blend"}  # in place of a branch
REASONS = {int(reason): reason.name.lower() for reason in Reason}
CELLS_A_BATCH = 100_000  # of `stats`: as Python objects they take many times the room


def node_records(tree: Tree) -> Iterator[dict[str, Any]]:
    """A field is left out where it has its default."""
    step = max(1, CELLS_A_BATCH // tree.stats.width)
    for start in range(0, len(tree), step):
        nodes = np.arange(start, min(start + step, len(tree)))
        yield from _records(tree.reordered(nodes, ~tree.is_leaf[nodes]), tree.first_child[start])


def _records(batch: Tree, first_child: int) -> list[dict[str, Any]]:
    records = _stats_records(batch)
    splits = batch.splits
    child_start = (offsets(splits.n_branches) + first_child).tolist()
    cuts, cut_start = _numbers(splits.cuts), splits.cut_start.tolist()
    codes, branches = splits.route_codes.tolist(), splits.route_branches.tolist()
    route_start = splits.route_start.tolist()
    rivals, rival_start = _rival_rows(batch.rivals)
    fields = (splits.column, splits.blank, splits.unseen, splits.saw_blank, batch.reasons)
    for node, (column, blank, unseen, saw_blank, reason) in enumerate(
        zip(*(field.tolist() for field in fields), strict=True)
    ):
        if column == LEAF:
            continue
        record = records[node]
        record["column"] = column
        children = list(range(child_start[node], child_start[node + 1]))
        if routes := range(route_start[node], route_start[node + 1]):
            record["groups"] = groups = [list[int]() for _ in children]
            for route in routes:
                groups[branches[route]].append(codes[route])
        else:
            record["cuts"] = cuts[cut_start[node] : cut_start[node + 1]]
        record["children"] = children
        if blank != STOP:
            record["blank"] = WAYS.get(blank, blank)
        if unseen != STOP:
            record["unseen"] = WAYS.get(unseen, unseen)
        if saw_blank:
            record["saw_blank"] = True
        if reason != Reason.SCORED:
            record["reason"] = REASONS[reason]
        if rows := rivals[rival_start[node] : rival_start[node + 1]]:
            record["rivals"] = rows
    return records


def _stats_records(tree: Tree) -> list[dict[str, Any]]:
    if not tree.regression:
        return [{"counts": counts} for counts in _weights(tree.stats[:])]
    return [
        {"weight": weight, "mean": mean, "squared_error": squared_error}
        for weight, mean, squared_error in zip(
            _weights(tree.weight),
            _numbers(tree.stats.mean),
            _numbers(tree.stats.squared_error),
            strict=True,
        )
    ]


def _rival_rows(rivals: Rivals) -> tuple[list[tuple[Any, ...]], list[int]]:
    taken = rivals.column >= 0
    rows = zip(
        rivals.column[taken].tolist(),
        _numbers(rivals.threshold[taken]),
        _numbers(rivals.gain[taken]),
        _numbers(rivals.score[taken]),
        rivals.eligible[taken].tolist(),
        strict=True,
    )
    return list(rows), offsets(taken.sum(axis=1)).tolist()


def _weights(values: Floats) -> list[Any]:
    whole = ((values == np.floor(values)) & (values < 2**53)).all()
    return (values.astype(np.int64) if whole else values).tolist()


def _numbers(values: Floats) -> list[Any]:
    """With null for NaN, and text for the infinities."""
    numbers = values.astype(object)
    numbers[np.isnan(values)] = None
    numbers[values == np.inf] = "inf"
    numbers[values == -np.inf] = "-inf"
    return numbers.tolist()
