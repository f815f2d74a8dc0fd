"""Writes and reads each node's percentiles and points."""

from itertools import pairwise
from typing import Any

import numpy as np

from gaintree.model_file.node_fields import NodeFields, json_numbers
from gaintree.support.arrays import offsets
from gaintree.tree.distributions import LEVELS, MOST_POINTS, Distributions


def add_distributions(records: list[dict[str, Any]], distributions: Distributions) -> None:
    """Adds the fields of each node's distribution to its JSON object."""
    points, bounds = distributions.points.tolist(), pairwise(distributions.starts.tolist())
    for record, percentiles, (start, stop) in zip(
        records, json_numbers(distributions.percentiles), bounds, strict=True
    ):
        record["percentiles"] = percentiles
        if stop > start:
            record["points"] = points[start:stop]


def read_distributions(nodes: NodeFields) -> Distributions | None:
    """The nodes' distributions, if the first node has one."""
    if "percentiles" not in nodes.values[0]:
        return None
    field = nodes.field("percentiles")
    items, lengths = field.flattened()
    field.require(lengths == len(LEVELS), f"is not of {len(LEVELS)} items")
    percentiles = items.numbers()
    items.require(~np.isinf(percentiles), "holds a number that is too large")

    field = nodes.field("points", [])
    items, lengths = field.flattened()
    field.require(lengths <= MOST_POINTS, f"has more than {MOST_POINTS} items")
    points = items.finite()
    falls = (points[1:] < points[:-1]) & (items.nodes[1:] == items.nodes[:-1])
    items.require(~np.append(falls, False), "does not ascend")
    return Distributions(percentiles.reshape(-1, len(LEVELS)), offsets(lengths), points)
