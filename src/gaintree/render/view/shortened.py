"""A condition that lists many categories, cut down to stand in a sentence or a table."""

from gaintree.render.view.fonts import clipped
from gaintree.render.wording.conditions import brief_clause
from gaintree.tree.conditions import Condition
from gaintree.tree.shown import brief_name, shown_member

LONGEST_LIST = 60  # characters
LONGEST_MEMBER = 30
LONGEST_CLAUSE = 200
MEMBERS_NAMED = 3


def short_condition(condition: Condition) -> str:
    """Its text, as `city in {Bath, Ely, York and 40 more}` if the list is long."""
    if not (members := _first_members(condition)):
        return condition.brief
    test = "not in" if condition.negated else "in"
    return f"{brief_name(condition.column)} {test} {{{members}}}{condition.others}"


def short_label(condition: Condition) -> str:
    """The same, without the column's name."""
    if not (members := _first_members(condition)):
        return condition.label
    return (f"not in {{{members}}}" if condition.negated else members) + condition.others


def short_clause(condition: Condition) -> str:
    """It in plain words, with no brackets, so that figures in brackets can follow it."""
    main, aside = brief_clause(condition)
    if _first_members(condition):
        one, other = _names(condition)[:2]
        among = f"{'none' if condition.negated else 'one'} of {len(condition.named):,} values"
        main = f"{brief_name(condition.column)} is {among} such as {one} and {other}"
    return clipped(main, LONGEST_CLAUSE) + (aside and f", {aside.strip()[1:-1]}")


def _first_members(condition: Condition) -> str:
    """The start of a long list, and how many more it has. Empty for any other condition."""
    n_more = len(condition.named) - MEMBERS_NAMED
    if n_more < 2 or len(condition.label) <= LONGEST_LIST or any(condition.bounds):
        return ""
    return f"{', '.join(_names(condition))} and {n_more:,} more"


def _names(condition: Condition) -> list[str]:
    codes = condition.named[:MEMBERS_NAMED]
    return [clipped(shown_member(condition.column, code), LONGEST_MEMBER) for code in codes]
