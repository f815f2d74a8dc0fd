"""Brings a file of format version 2 up to date."""

from typing import Any

from gaintree.errors import require

NEW_FIELDS = {"fresh", "predicts", "span", "times"}
NO_ROWS = (
    "This model was first saved in a format that kept its weights but no counts of rows. Whatever "
    "it shows as rows is a weight, so its intervals and tests of chance do not hold. `refit` on "
    "the training table brings back the rows."
)


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """The same document in the layout of version 3."""
    require(not NEW_FIELDS & document.keys(), "it has fields that its version did not")
    target = document.get("target")
    has_classes = isinstance(target, dict) and target.get("kind") == "category"
    document = document | {"version": 3, "predicts": "classes" if has_classes else "means"}
    nodes = listed(document, "nodes", dict)
    if nodes and not any("rows" in node for node in nodes):  # as it came from version 1
        for node in nodes:
            node["rows"] = node.pop("weights", None)
        document["notices"] = [*listed(document, "notices", object), NO_ROWS]
    return document


def listed(document: dict[str, Any], key: str, kind: type) -> list[Any]:
    """A field of a document that is not yet checked, which must be a list of that type."""
    items = document.get(key)
    right = isinstance(items, list) and all(isinstance(item, kind) for item in items)
    require(right, f"its {key} are missing, or of the wrong type")
    return document[key]
