"""What each branch of a split takes. Every renderer and export reads a Split through here."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from gaintree.tree.column import Column, Kind, Value
from gaintree.tree.formatting import equals, format_instant, format_ordered, format_value
from gaintree.tree.privacy import RARE_VALUES
from gaintree.tree.schema import Schema
from gaintree.tree.shown import (
    brief_name,
    has_long_label,
    in_listing_order,
    label_of,
    shown_category,
    shown_member,
    shown_name,
    shown_number,
)
from gaintree.tree.split import STOP, Split
from gaintree.tree.thresholds import midnight_after
from gaintree.tree.tree import Tree

LONG_LIST = 10  # past this many values, a branch may name those it leaves out instead
# How a level such as `<18`, `18-35` or `55+` starts. `2024-01` is a month.
RANGE = re.compile(r"[<>≤≥(\[]|(?![0-9]{4}-[0-9]{2}\b).*[0-9] ?(\+|[-–] ?\W?[0-9])")
DATE_WORDS = {"<": "before", "<=": "at or before", ">": "after", ">=": "on or after"}


@dataclass(slots=True)  # not frozen, which would make it three times as slow to build
class Condition:
    """The cells of one column that take a branch, or a whole path. It is never changed."""

    column: Column
    ranged: bool = False  # numbers with `low < x <= high` meet it; None is no bound
    low: float | None = None
    high: float | None = None
    codes: tuple[int, ...] = ()  # the categories known to meet it, ascending
    unseen: bool = False  # every category that is not `excluded` meets it
    excluded: tuple[int, ...] = ()
    negated: bool = False  # worded by what is excluded
    blank: bool = False  # blanks meet it, and are not shared with other branches
    saw_blank: bool = False  # the wording names blanks, since some met it in training
    says_unseen: bool = False  # the wording names the values that training never saw
    saw_other: bool = False  # the wording says that rare values, which have no name here, meet it
    blank_first: bool = False  # the wording starts with blanks, since most of its rows were so
    _text: str = field(default="", init=False, repr=False, compare=False)

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple(self.column.categories[code] for code in self.codes)

    @property
    def only_blank(self) -> bool:
        return not (self.ranged or self.codes or self.negated or self.says_unseen)

    @property
    def possible(self) -> bool:
        return bool(self.ranged or self.codes or self.unseen or self.blank)

    @property
    def any_value(self) -> bool:
        """Whether every cell that is not blank meets it."""
        if self.ranged:
            return self.low is None and self.high is None
        return self.unseen and not self.excluded

    @property
    def single_value(self) -> bool:
        """Whether it reads `= category` and no more."""
        return len(self.codes) == 1 and not (self.any_value or self.others or any(self.bounds))

    @property
    def bit(self) -> int | None:
        """In a column of only 0 and 1, the one of them that meets it. None if both or neither."""
        if not (self.ranged and self.column.profile and self.column.profile.binary):
            return None
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        bits = [bit for bit in (0, 1) if low < bit <= high]
        return bits[0] if len(bits) == 1 else None

    @property
    def number_label(self) -> str:
        """In a column of whole numbers, the label of the only one that meets it. Or else empty."""
        profile = self.column.profile
        if not (self.ranged and self.column.value_labels and profile and profile.whole):
            return ""
        if profile.first is None or profile.last is None:
            return ""
        least = profile.first if self.low is None else max(profile.first, self.low // 1 + 1)
        most = profile.last if self.high is None else min(profile.last, self.high // 1)
        label = self.column.value_labels.get(least) if least == most else None
        return format_value(label) if label else ""

    @property
    def comparisons(self) -> list[tuple[str, float]]:
        """A range as signs and numbers, the lower first. A day's end is given by its midnight."""
        found = []
        for bound, sign, by_midnight in ((self.low, ">", ">="), (self.high, "<=", "<")):
            if bound is not None:
                midnight = midnight_after(self.column, bound)
                found.append((sign, bound) if midnight is None else (by_midnight, midnight))
        return found

    @property
    def date_range(self) -> str:
        """A range of dates in words: `before 2013-12-01`. Empty for any other column."""
        if self.column.kind is not Kind.DATE or not self.ranged:
            return ""
        sides = zip(self.comparisons, filter(None, self.bounds), strict=True)
        return " and ".join(f"{DATE_WORDS[sign]} {bound}" for (sign, _), bound in sides)

    @property
    def named(self) -> Sequence[int]:
        """The categories that its text lists, in the order in which it does."""
        return in_listing_order(self.column, self.excluded if self.negated else self.codes)

    @property
    def bounds(self) -> tuple[str, str]:
        """The bounds of a range of numbers or of levels, as text.

        Returns:
            What a cell must be over, and what it may be at most. Each is empty if there is no such
            bound, and both are if the condition is worded as a list.
        """
        column, codes = self.column, self.codes
        low, high = self.low, self.high
        if column.ordinal and codes and codes[-1] - codes[0] == len(codes) - 1:
            if _has_ranges(column):  # `age <= <18` would be a riddle, so they are listed
                return "", ""
            low = codes[0] - 1 if codes[0] else None
            high = codes[-1] if codes[-1] < len(column.categories) - 1 else None
            if len(codes) == 1 and low is not None and high is not None:
                return "", ""
        elif not self.ranged:
            return "", ""
        return (
            "" if low is None else self._bound(low),
            "" if high is None else self._bound(high),
        )

    def _bound(self, bound: float) -> str:
        """A bound with its label, or else with the nearest labelled number that meets it.

        So a scale with labels only at its ends still shows which way it runs: `<= 4 (0 = Left)`.
        """
        column, labels = self.column, self.column.value_labels
        if column.kind is Kind.DATE and midnight_after(column, bound) is None:
            return format_instant(bound)
        if self.ranged and len(labels) > 1 and bound not in labels:
            low = -math.inf if self.low is None else self.low
            high = math.inf if self.high is None else self.high
            within = [float(number) for number in labels if low < float(number) <= high]
            # Between two bounds, a single number is named once.
            if len(within) > (bound == low and high < math.inf):
                nearest = min(within) if bound == low else max(within)
                note = f"{format_ordered(column, nearest)} = {format_value(labels[nearest])}"
                return f"{format_ordered(column, bound)} ({note})"
        return shown_number(column, bound)

    @property
    def label(self) -> str:
        """The text for an edge under the column's name: `sunny`, `<= 30`, `a, b or blank`."""
        if self.codes and not (self.negated or self.any_value or any(self.bounds)):
            return self._members(self.named) + self.others
        if (label := self.number_label) and not self.starts_with_blank:
            return label + self.others
        return self.predicate

    @property
    def predicate(self) -> str:
        """The text without the column's name: `= sunny`, `> 30 and <= 50`, `in {a, b} or blank`."""
        return self._worded("")

    def __str__(self) -> str:
        """The full text: `outlook = sunny`, `30 < age <= 50`, `age is blank`."""
        self._text = self._text or self._worded(f"{shown_name(self.column)} ")
        return self._text

    @property
    def brief(self) -> str:
        """The text with a long label cut short, to stand among other conditions or figures."""
        if not has_long_label(self.column):
            return str(self)
        return self._worded(f"{brief_name(self.column)} ")

    def __and__(self, other: Self) -> Self:
        """The cells that meet both conditions, which are on the same column."""
        blank = self.blank and other.blank
        saw_blank = blank and (self.saw_blank or other.saw_blank)
        if self.column.numeric:
            low = max((x for x in (self.low, other.low) if x is not None), default=None)
            high = min((x for x in (self.high, other.high) if x is not None), default=None)
            ranged = self.ranged and other.ranged and (low is None or high is None or low < high)
            first = saw_blank and other.blank_first
            return type(self)(
                self.column, ranged, low, high, blank=blank, saw_blank=saw_blank, blank_first=first
            )
        codes = tuple(sorted(self._among(other._among({*self.codes, *other.codes}))))
        unseen = self.unseen and other.unseen
        saw_other = unseen and (self.saw_other or other.saw_other)
        worded_by_exclusion = all(part.negated or part.any_value for part in (self, other))
        return type(self)(
            self.column,
            codes=codes,
            unseen=unseen,
            excluded=tuple(sorted({*self.excluded, *other.excluded})) if unseen else (),
            negated=(worded_by_exclusion and len(codes) > 1 and not self.column.ordinal)
            or (saw_other and not codes),
            blank=blank,
            saw_blank=saw_blank,
            says_unseen=unseen and not (codes or saw_other),
            saw_other=saw_other,
        )

    def completed(self, met: "SeenInNewRows | None" = None) -> Self:
        """The condition worded to name every cell that meets it, not only those of training.

        With `met`, it names blanks and unseen values only if training or those rows had some.
        """
        column = self.column
        names_blank = met is None or self.saw_blank or column.name in met.blanks
        saw_blank = self.blank and names_blank
        whole = self if saw_blank == self.saw_blank else replace(self, saw_blank=saw_blank)
        if not self.unseen or (met and (self.saw_other or not met.any_rows)):
            return whole
        names_unseen = met is None or column.name in met.unseen
        n_left, n_excluded = len(column.categories) - len(self.excluded), len(self.excluded)
        if names_unseen:
            by_exclusion = n_excluded <= max(LONG_LIST, 2 * n_left)
        else:
            by_exclusion = self.negated or n_left > max(LONG_LIST, 2 * n_excluded)
        if by_exclusion and not column.ordinal:
            return replace(whole, negated=True, says_unseen=False)
        left = tuple(sorted(self._among(set(range(len(column.categories))))))
        return replace(whole, codes=left, negated=False, says_unseen=names_unseen)

    def _among(self, codes: set[int]) -> set[int]:
        """The given codes that meet the condition."""
        return codes.difference(self.excluded) if self.unseen else codes.intersection(self.codes)

    def _worded(self, name: str) -> str:
        if self.any_value:
            return name + ("is anything" if self.saw_blank else "is not blank")
        if self.only_blank:
            return name + ("is blank" if self.blank else "is nothing")
        if self.starts_with_blank:
            return f"{name}is blank or {replace(self, saw_blank=False)._worded('')}"
        if label := self.number_label:
            return f"{name}{equals(label)}{self.others}"
        if (bit := self.bit) is not None:
            return f"{name}= {bit}{self.others}"
        low, high = self.bounds
        named = self.named
        if dates := self.date_range:
            test = name + dates
        elif low and high:
            test = f"{low} < {name}<= {high}" if name else f"> {low} and <= {high}"
        elif low or high:
            test = f"{name}> {low}" if low else f"{name}<= {high}"
        elif len(named) > 1:
            test = f"{name}{'not in' if self.negated else 'in'} {{{self._members(named)}}}"
        elif named:
            test = name + equals(self._members(named), self.negated)
        else:
            test = f"{name}is unseen"
        return test + self.others

    @property
    def starts_with_blank(self) -> bool:
        return self.blank_first and self.saw_blank

    @property
    def has_alternatives(self) -> bool:
        """Whether its text has an `or`."""
        return bool(self.others) or (self.starts_with_blank and self.ranged and not self.any_value)

    def _members(self, codes: Sequence[int]) -> str:
        write = shown_category if len(codes) == 1 else shown_member
        return ", ".join(write(self.column, code) for code in codes)

    @property
    def others(self) -> str:
        """The end of the text that names blanks or other values, such as ` or blank`, if any."""
        if self.only_blank or self.any_value or self.starts_with_blank:
            return ""
        blank = " or blank" if self.saw_blank else ""
        if self.saw_other and not self.negated:
            return f" or other{blank}"
        return f" or unseen{blank}" if self.says_unseen and self.codes else blank


class SeenInNewRows(NamedTuple):
    """The names of the columns in which some new rows had blanks, and had unseen values."""

    blanks: Collection[str] = ()
    unseen: Collection[str] = ()
    any_rows: bool = False  # new rows may bring a known value to a node that never had it


def _has_ranges(column: Column) -> bool:
    """Whether a column's levels are written as ranges, such as `<18`, `18-35` and `55+`."""
    if RARE_VALUES in column.categories:  # which stands for ranges, and is no clearer as a bound
        return True
    levels = (str(label_of(column, level)) for level in column.categories)
    return len(column.categories) <= 2 * LONG_LIST and any(map(RANGE.match, levels))


def joined(
    conditions: Collection[Condition],
    conjunction: str = " and ",
    write: Callable[[Condition], str] = str,
) -> str:
    """The text of conditions that all hold, with brackets around any that has an "or"."""
    return conjunction.join(
        f"({write(part)})" if len(conditions) > 1 and part.has_alternatives else write(part)
        for part in conditions
    )


def branch_conditions(schema: Schema, split: Split) -> list[Condition]:
    """The condition of each branch. A cell that meets none stops at the node, or is blended."""
    column = schema.columns[split.column]
    bounds = (None, *split.cuts, None)
    known = set().union(*split.groups)
    conditions = []
    for branch in range(split.n_branches):
        blank = split.blank == branch
        saw_blank = blank and split.saw_blank
        if not split.groups:
            ranged = branch <= len(split.cuts)
            low, high = bounds[branch : branch + 2] if ranged else (None, None)
            first = saw_blank and split.mostly_blank
            conditions.append(
                Condition(
                    column, ranged, low, high, blank=blank, saw_blank=saw_blank, blank_first=first
                )
            )
            continue
        codes, unseen = tuple(sorted(split.groups[branch])), split.unseen == branch
        excluded = tuple(sorted(known.difference(codes))) if unseen else ()
        shorter = len(excluded) == 1 < len(codes) or len(codes) > max(LONG_LIST, 2 * len(excluded))
        only_rare = split.saw_other and not codes  # whose values have no names to list
        conditions.append(
            Condition(
                column,
                codes=codes,
                unseen=unseen,
                excluded=excluded,
                negated=unseen and (shorter or only_rare) and not column.ordinal,
                blank=blank,
                saw_blank=saw_blank,
                saw_other=unseen and split.saw_other,
            )
        )
    return conditions


def up_to(column: Column, threshold: float) -> str:
    """The text of the first branch of a cut: `age <= 30`, or `placed before 2013-12-01`."""
    if column.kind is Kind.DATE:
        return str(Condition(column, ranged=True, high=threshold))
    return f"{shown_name(column)} <= {shown_number(column, threshold)}"


def leftover(schema: Schema, split: Split) -> Condition:
    """The cells that take no one branch: they stop at the node, or are blended."""
    column = schema.columns[split.column]
    unseen = split.unseen == STOP and not column.numeric
    known = tuple(sorted(code for group in split.groups for code in group)) if unseen else ()
    blank = split.blank < 0
    saw_blank = blank and split.saw_blank
    return Condition(column, unseen=unseen, excluded=known, blank=blank, saw_blank=saw_blank)


def leftover_on(schema: Schema, split: Split, path: Mapping[int, Condition]) -> Condition:
    """The cells that can come down this path to a split, and then take no one branch of it."""
    rest = leftover(schema, split)
    return path[split.column] & rest if split.column in path else rest


def node_conditions(schema: Schema, tree: Tree, node: int) -> list[Condition]:
    """The condition of each of a node's children. A leaf has none."""
    split = tree.splits[node]
    return branch_conditions(schema, split) if split else []


def path_conditions(schema: Schema, tree: Tree) -> Iterator[tuple[int, Mapping[int, Condition]]]:
    """The conditions on the way to every node.

    Yields:
        Each node in preorder, and by the index of each column that its path tests, the one
        condition that all those tests amount to.
    """
    pending: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        yield node, path
        if tree.is_leaf[node]:
            continue
        column = int(tree.splits.column[node])
        branches = zip(tree.children(node), node_conditions(schema, tree, node), strict=True)
        for child, condition in reversed(list(branches)):
            merged = path[column] & condition if column in path else condition
            pending.append((child, path | {column: merged}))


def path_text(schema: Schema, tree: Tree, node: int) -> str:
    """The conditions on the way to one node, joined by `and`. Empty at the root."""
    path = next(path for at, path in path_conditions(schema, tree) if at == node)
    return joined(path.values(), write=lambda condition: condition.brief)


def complete_paths(
    schema: Schema, tree: Tree, met: SeenInNewRows | None = None
) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """The rule of every node that `apply` can give.

    These are the leaves, and the splits at which a blank or an unseen value stops or is blended.

    Yields:
        Each such node in preorder, and the conditions that its rows, and no others, meet.
    """
    # Neighbouring paths share most of their conditions, which are so completed and worded once.
    latest: dict[int, Condition] = {}
    completed: dict[int, Condition | None] = {}
    passes_all = ~tree.is_leaf & (tree.splits.blank >= 0) & (tree.splits.unseen != STOP)
    for node, path in path_conditions(schema, tree):
        if passes_all[node]:
            continue
        if split := tree.splits[node]:
            rest = leftover_on(schema, split, path)
            if not rest.possible:
                continue
            path = {**path, split.column: rest}
        for column, condition in path.items():
            if latest.get(column) is not condition:
                takes_all = condition.any_value and condition.blank
                latest[column] = condition
                completed[column] = None if takes_all else condition.completed(met)
        yield node, tuple(filter(None, map(completed.get, path)))
