"""Brings a file of format version 1 up to date."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.errors import require
from gaintree.model_file.format_2 import NO_ROWS, listed
from gaintree.predict.decisions import rarer_class
from gaintree.support.arrays import Flags, Floats
from gaintree.tree.decision import Decision
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

NEW_FIELDS = {"options", "estimation", "decision"}
MOST_BLANKS = 100_000  # of one class at the root; with more, rows would be taken for weights
MOMENTS = ("weight", "mean", "squared_error")


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """The same document in the layout of version 2, with nodes that have no estimates."""
    require(not NEW_FIELDS & document.keys(), "it has fields that its version did not")
    for node in listed(document, "nodes", dict):
        require(not {"rows", "weights"} & node.keys(), "it has fields that its version did not")
        moments = "counts" not in node
        node["rows"] = [node.pop(name, None) for name in MOMENTS] if moments else node.pop("counts")
    names = {repr(name): name for name in listed(document, "inputs", str)}
    estimation = {"smoothing": document.pop("smoothing", None)}
    return document | {
        "version": 2,
        "options": {},
        "notices": [_notice(text, names) for text in listed(document, "notices", str)],
        "estimation": estimation,
        "decision": {},
    }


def completed(schema: Schema, tree: Tree) -> tuple[Tree, list[str]]:
    """The tree with the decision that version 1 did not record, and a notice if it has no rows."""
    tree = replace(
        tree, decision=Decision(rarer_class(tree.counts.rows) if schema.classes else None)
    )
    return tree, [NO_ROWS] if _has_weights(tree) else []


def _has_weights(tree: Tree) -> bool:
    """Counts of rows are whole, apart from the blanks that `c4.5` shares out."""
    if not tree.target.categories:
        return not _whole(tree.counts.weighted.total).all()
    if not tree.shares_blanks:
        return not _whole(tree.counts.weighted.amounts).all()
    # Each class of a branch is then some whole rows, and that branch's share of some blanks.
    branch = 1 + int(tree.counts.weighted.total[tree.children(0)].argmax())
    return not _whole(tree.counts.weighted[0]).all() or not all(
        _whole(amount - tree.shares[branch] * np.arange(min(whole, MOST_BLANKS) + 1)).any()
        for amount, whole in zip(tree.counts.weighted[branch], tree.counts.weighted[0], strict=True)
    )


def _whole(amounts: Floats) -> Flags:
    return abs(amounts - np.rint(amounts)) <= 1e-10 * abs(amounts).max()


def _notice(text: str, names: dict[str, str]) -> str | dict[str, str]:
    """So that saving the model again leaves out the values of unused columns."""
    quoted = re.match(r"""In column ('[^']*'|"[^"]*")""", text)
    return {"text": text, "quotes": names[quoted[1]]} if quoted and quoted[1] in names else text
