"""Gives a node a name, and carries names from one tree to the next."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from gaintree.errors import GaintreeError
from gaintree.tree.conditions import path_conditions
from gaintree.tree.formatting import format_list, format_value
from gaintree.tree.names import LONGEST_NAME, is_name
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def checked_name(name: Any) -> str | None:
    """A user's name for a segment, without the spaces around it. None if it is empty."""
    if isinstance(name, str):
        name = name.strip() or None
    if name is not None and not is_name(name):
        raise GaintreeError(
            f"A segment's name must be one line of text, of up to {LONGEST_NAME} characters."
        )
    return None if name is None else str(name)


def with_name(tree: Tree, node: int, name: str | None) -> Tree:
    """The tree in which a node has this name, or none."""
    others = {at: text for at, text in tree.names.items() if at != node}
    return replace(tree, names=others if name is None else others | {node: name})


def with_names_of(schema: Schema, old: Tree, new: Tree) -> Tree:
    """The `new` tree, in which each node that has the rule of a named old one has that name."""
    if not old.names or new.splits is old.splits:
        return new
    by_rule = {rule: old.names[node] for node, rule in _rules(schema, old) if node in old.names}
    names = {node: by_rule[rule] for node, rule in _rules(schema, new) if rule in by_rule}
    return replace(new, names=names)


def _rules(schema: Schema, tree: Tree) -> Iterator[tuple[int, Hashable]]:
    """Each node, with a key that is equal where rules are, whatever the order of their tests.

    It leaves out where cells that training never had would go, as that follows the larger branch.
    """
    seen: Counter[Hashable] = Counter()
    for node, path in path_conditions(schema, tree):
        rule = frozenset(
            (column, x.ranged, x.low, x.high, x.codes, x.saw_blank, x.saw_other)
            for column, x in path.items()
        )
        seen[rule] += 1  # a split that sends every row one way repeats its own rule
        yield node, (rule, seen[rule])


def lost_names_text(old: Tree, new: Tree) -> str:
    """A sentence on the names that a change has dropped. Empty if there are none."""
    lost = Counter(old.names.values()) - Counter(new.names.values())
    if not lost:
        return ""
    names = format_list([f"“{format_value(name)}”" for name in lost])
    if len(lost) == 1:
        return f"The name {names} is dropped, as no node now has its rule."
    return f"The names {names} are dropped, as no node now has their rules."
