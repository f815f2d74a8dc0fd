"""The tree as the textbook's nested dict: `{column: {value: subtree or label}}`."""

from dataclasses import replace
from typing import Any

from gaintree.tree.column import Kind, Value
from gaintree.tree.conditions import Condition, node_conditions
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def to_dict(schema: Schema, tree: Tree) -> Any:
    """The nested dict of a tree. That of one leaf is its bare label."""
    built: dict[int, Any] = {}
    for node in reversed(range(len(tree))):
        if tree.is_leaf[node]:
            built[node] = tree.label(node)
        else:
            branches = zip(_keys(schema, tree, node), tree.children(node), strict=True)
            built[node] = {_name(schema, tree, node): {k: built.pop(c) for k, c in branches}}
    return built[0]


def to_dict_text(schema: Schema, tree: Tree) -> str:
    """The `repr` of the nested dict, also for a tree that is too deep for `repr`."""
    parts = []
    pending: list[int | str] = [0]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif tree.is_leaf[item]:
            parts.append(repr(tree.label(item)))
        else:
            parts.append(f"{{{_name(schema, tree, item)!r}: {{")
            pending.append("}}")
            children = tree.children(item)
            for key, child in reversed(list(zip(_keys(schema, tree, item), children, strict=True))):
                pending += [child, f"{', ' if child > children.start else ''}{key!r}: "]
    return "".join(parts)


def _name(schema: Schema, tree: Tree, node: int) -> str:
    return schema.columns[tree.splits.column[node]].name


def _keys(schema: Schema, tree: Tree, node: int) -> list[Value]:
    """The key of each branch of a node: its one value, or else its condition."""
    conditions = node_conditions(schema, tree, node)
    categories, taken = conditions[0].column.categories, set()
    keys = []
    for condition in conditions:
        if condition.single_value:
            keys.append(condition.values[0])
            continue
        key = _predicate(condition)
        while key in taken or key in categories:  # a category may itself be named "is blank"
            key = f"({key})"
        taken.add(key)
        keys.append(key)
    return keys


def _predicate(condition: Condition) -> str:
    """A condition as a key. For programs, a number is always a threshold, with no separators."""
    if condition.column.kind is not Kind.NUMBER:
        return condition.predicate
    if condition.bit is not None:
        condition = replace(condition, column=replace(condition.column, profile=None))
    return condition.predicate.replace(",", "")
