"""Turns a tree's flat arrays into one JSON object a node."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.model_file.node_distributions import add_distributions
from gaintree.model_file.node_fields import json_numbers
from gaintree.model_file.node_stats import stats_records
from gaintree.support.arrays import offsets
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.split import BLEND, LEAF, STOP
from gaintree.tree.tree import Tree

BRANCH_WORDS = {STOP: "stop", BLEND: "blend"}  # in place of a branch
REASONS = {int(reason): reason.name.lower() for reason in Reason}
NODES_A_BATCH = 2_000  # as Python objects they take many times the room


def node_records(tree: Tree) -> Iterator[dict[str, Any]]:
    """The JSON object of each node, without the fields that have their defaults."""
    tree = replace(tree, stored=tree.estimates)
    for start in range(0, len(tree), NODES_A_BATCH):
        nodes = np.arange(start, min(start + NODES_A_BATCH, len(tree)))
        yield from _records(tree.reordered(nodes, ~tree.is_leaf[nodes]), tree.first_child[start])


def _records(batch: Tree, first_child: int) -> list[dict[str, Any]]:
    records = stats_records(batch)
    for node, name in batch.names.items():
        records[node]["name"] = name
    if batch.counts.distributions:
        add_distributions(records, batch.counts.distributions)
    splits = batch.splits
    child_start = (offsets(splits.n_branches) + first_child).tolist()
    cuts, cut_start = json_numbers(splits.cuts), splits.cut_start.tolist()
    codes, branches = splits.route_codes.tolist(), splits.route_branches.tolist()
    route_start = splits.route_start.tolist()
    competitors, competitor_start = _competitor_rows(batch.competitors)
    leads, smaller, larger = map(
        json_numbers, (batch.competitors.lead, *batch.competitors.second_means.T)
    )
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
            record["blank"] = BRANCH_WORDS.get(blank, blank)
        if unseen != STOP:
            record["unseen"] = BRANCH_WORDS.get(unseen, unseen)
        if saw_blank:
            record["saw_blank"] = True
        if splits.saw_other[node]:
            record["saw_other"] = True
        if splits.mostly_blank[node]:
            record["mostly_blank"] = True
        if reason != Reason.SCORED:
            record["reason"] = REASONS[reason]
        if rows := competitors[competitor_start[node] : competitor_start[node + 1]]:
            record["rivals"] = rows
        if leads[node] is not None:
            record["lead"] = leads[node]
        if smaller[node] is not None:
            record["second_means"] = [smaller[node], larger[node]]
        if branch := batch.competitors.second_branch[node]:
            n_rows = None if np.isnan(branch.rows) else branch.rows
            record["second"] = [branch.column, n_rows, *branch[2:]]
    return records


def _competitor_rows(competitors: Competitors) -> tuple[list[tuple[Any, ...]], list[int]]:
    """The competitors as the file lists them.

    Returns:
        All the nodes' entries end to end, and the offset at which each node's start.
    """
    taken = competitors.column >= 0
    rows = zip(
        competitors.column[taken].tolist(),
        json_numbers(competitors.threshold[taken]),
        json_numbers(competitors.gain[taken]),
        json_numbers(competitors.score[taken]),
        competitors.eligible[taken].tolist(),
        strict=True,
    )
    return list(rows), offsets(taken.sum(axis=1)).tolist()
