"""Orange's header of three rows: the columns' names, then their types, then their roles."""

import re
from collections.abc import Sequence

from gaintree.cells.frame import Hints
from gaintree.read.files.grid import Row
from gaintree.tree.column import Kind

KINDS = dict.fromkeys(("d", "discrete"), Kind.CATEGORY)
KINDS |= dict.fromkeys(("c", "continuous"), Kind.NUMBER)
TEXT = ("s", "string", "text")
TYPES = (*KINDS, *TEXT, "t", "time")
ROLES = {role[0]: role for role in ("class", "meta", "ignore", "weight")}
BLANKS = ("?", "NA", "nan", "~")

_FLAG = re.compile(r"(?:\\.|\S)+")


def _roles(cell: str) -> set[str]:
    """The roles that a cell of the third row names. It may also have notes, such as `unit=cm`."""
    return {ROLES.get(flag, flag) for flag in _FLAG.findall(cell) if "=" not in flag}


def is_orange_header(types: Row, flags: Row, suffix: str) -> bool:
    """Whether two rows are the types and the roles of an Orange header.

    It takes two of these signs: a type, a class, and the suffix `.tab`.
    """
    # A column of categories may list them in place of its type.
    are_types = all(each.strip() in ("", *TYPES) or " " in each.strip() for each in types)
    roles = set().union(*map(_roles, flags))
    has_type = any(each.strip() in TYPES for each in types)
    signs = has_type + ("class" in " ".join(flags).split()) + (suffix == ".tab")
    return bool(types) and are_types and roles <= {*ROLES.values()} and signs >= 2


def declarations(names: Sequence[str], types: Row, flags: Row) -> tuple[dict[str, Kind], Hints]:
    """Reads the types and the roles of an Orange header.

    Returns:
        The declared kinds by column, and the roles as hints. Of several classes, the last is the
        target.
    """
    type_of = dict(zip(names, map(str.strip, types), strict=False))
    kinds = {
        name: KINDS.get(each, Kind.CATEGORY)
        for name, each in type_of.items()
        if each in KINDS or " " in each
    }
    roles_of = dict(zip(names, map(_roles, flags), strict=False))
    last_with = {role: name for name, roles in roles_of.items() for role in roles}
    target, weights = last_with.get("class"), last_with.get("weight")
    apart = [name for name in names if roles_of.get(name) or type_of.get(name) in TEXT]
    ignore = [name for name in apart if name not in (target, weights)]
    return kinds, Hints(target, weights, ignore, BLANKS)
