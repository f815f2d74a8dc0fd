"""Brings a file of an earlier format up to date."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.errors import require
from gaintree.support.arrays import Flags, Floats
from gaintree.targets.decisions import rarer_class
from gaintree.tree.decision import Decision
from gaintree.tree.tree import Tree

NEW_IN_FORMAT_2 = {"options", "estimation", "decision"}
NEW_IN_FORMAT_3 = {"fresh", "predicts", "span", "times"}
NODES_IN_FORMAT_4 = {
    "by_group",
    "unshared_by_group",
    "scores",
    "scores_by_group",
    "second",
    "second_means",
    "mostly_blank",
}
NO_ROWS = (
    "This model was first saved in a format that kept its weights but no counts of rows. Whatever "
    "it shows as rows is a weight, so its intervals and tests of chance do not hold. `refit` on "
    "the training table brings back the rows."
)
MOST_BLANKS = 100_000  # of one class at the root; with more, rows would be taken for weights
START_OF_2040 = 2_208_988_800  # in seconds since 1970
MOMENTS = ("weight", "mean", "squared_error")


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """A document of format 1 in the layout of format 2, with nodes that have no estimates."""
    require(not NEW_IN_FORMAT_2 & document.keys(), "it has fields that its version did not")
    for node in _listed(document, "nodes", dict):
        require(not {"rows", "weights"} & node.keys(), "it has fields that its version did not")
        moments = "counts" not in node
        node["rows"] = [node.pop(name, None) for name in MOMENTS] if moments else node.pop("counts")
    names = {repr(name): name for name in _listed(document, "inputs", str)}
    estimation = {"smoothing": document.pop("smoothing", None)}
    return document | {
        "version": 2,
        "options": {},
        "notices": [_notice(text, names) for text in _listed(document, "notices", str)],
        "estimation": estimation,
        "decision": {},
    }


def from_format_2(document: dict[str, Any]) -> dict[str, Any]:
    """A document of format 2 in the layout of format 3."""
    require(not NEW_IN_FORMAT_3 & document.keys(), "it has fields that its version did not")
    target = document.get("target")
    has_classes = isinstance(target, dict) and target.get("kind") == "category"
    document = document | {"version": 3, "predicts": "classes" if has_classes else "means"}
    nodes = _listed(document, "nodes", dict)
    if nodes and not any("rows" in node for node in nodes):  # as it came from version 1
        for node in nodes:
            node["rows"] = node.pop("weights", None)
        document["notices"] = [*_listed(document, "notices", object), NO_ROWS]
    return document


def from_format_3(document: dict[str, Any]) -> dict[str, Any]:
    """A document of format 3 in the layout of format 4, whose splits have no p-values."""
    require("tested" not in document, "it has fields that its version did not")
    for node in _listed(document, "nodes", dict):
        require(not NODES_IN_FORMAT_4 & node.keys(), "it has fields that its version did not")
        if node.get("reason") == "steadier":  # which nothing had measured
            node["reason"] = "chosen"
        if "second_low" in node:
            node["second_means"] = [node.pop("second_high", None), node.pop("second_low")]
    return document | {"version": 4, "tested": False}


def from_format_4(document: dict[str, Any]) -> dict[str, Any]:
    """A document of format 4 in the layout of format 5, which reads its columns as it did."""
    target, span = document.get("target"), document.get("span")
    for column in [*_listed(document, "columns", dict), target, span]:
        _keep_century(column)
    # The target's blanks were those of the span too.
    spellings = target.get("spellings") if isinstance(target, dict) else None
    if isinstance(span, dict) and isinstance(spellings, dict):
        blanks = {text: code for text, code in spellings.items() if code == BLANK}
        document["span"] = span | {"spellings": blanks} if blanks else span
    return document | {"version": 5}


def from_format_5(document: dict[str, Any]) -> dict[str, Any]:
    """A document of format 5 in the layout of format 6, whose nodes have no percentiles."""
    for node in _listed(document, "nodes", dict):
        require("percentiles" not in node, "it has fields that its version did not")
    return document | {"version": 6}


def _keep_century(column: Any) -> None:
    """Starts a column's short years at 1969, as they did unless all its dates were before 2040."""
    if not isinstance(column, dict):
        return
    inputs = column.get("inputs")
    for each in [column, *(inputs if isinstance(inputs, list) else ())]:
        if isinstance(each, dict) and each.get("kind") == "date":
            profile = each.get("profile")
            last = profile.get("last") if isinstance(profile, dict) else None
            if not isinstance(last, float | int) or last >= START_OF_2040:
                each["first_year"] = 1969


def with_population(tree: Tree, options: Mapping[str, Any]) -> Tree:
    """The tree with its counts by `weights`, if it was first saved before format 3 kept those.

    Without class weights they are the learner's own.
    """
    counts = tree.counts
    if not counts.is_weighted or counts.has_row_weights or "class_weight" in options:
        return tree
    return replace(tree, counts=replace(counts, by_weight=counts.weighted))


def completed_format_1(tree: Tree) -> tuple[Tree, list[str]]:
    """Fills in what format 1 did not record.

    Returns:
        The tree with a decision, and a notice if its counts are weights and not rows.
    """
    tree = replace(tree, decision=Decision(rarer_class(tree.counts.rows)))
    return tree, [NO_ROWS] if _has_weights(tree) else []


def _has_weights(tree: Tree) -> bool:
    """Whether a tree's counts must be weights. Rows are whole, but for blanks that are shared."""
    stats = tree.counts.weighted
    if not tree.target.has_classes:
        return not _whole(stats.total).all()
    if not tree.shares_blanks:
        return not _whole(stats.amounts).all()
    # Each class of a branch is then some whole rows, and that branch's share of some blanks.
    branch = 1 + int(stats.total[tree.children(0)].argmax())
    return not _whole(stats[0]).all() or not all(
        _whole(amount - tree.shares[branch] * np.arange(min(at_root, MOST_BLANKS) + 1)).any()
        for amount, at_root in zip(stats[branch], stats[0], strict=True)
    )


def _whole(amounts: Floats) -> Flags:
    return abs(amounts - np.rint(amounts)) <= 1e-10 * abs(amounts).max()


def _notice(text: str, names: dict[str, str]) -> str | dict[str, str]:
    """A notice marked with the column that it quotes, so that a later save can leave it out."""
    quoted = re.match(r"""In column ('[^']*'|"[^"]*")""", text)
    return {"text": text, "quotes": names[quoted[1]]} if quoted and quoted[1] in names else text


def _listed(document: dict[str, Any], key: str, kind: type) -> list[Any]:
    """A field of a document that is not yet checked, which must be a list of that type."""
    items = document.get(key)
    right = isinstance(items, list) and all(isinstance(item, kind) for item in items)
    require(right, f"its {key} are missing, or of the wrong type")
    return document[key]
