"""What each branch of a split takes. Every renderer and export reads a Split through here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from gaintree.tree.formatting import format_member, format_ordered, format_value
from gaintree.tree.schema import Column, Schema, Value
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

LONG_LIST = 10  # past this many values, a branch may name those it leaves out instead


@dataclass(frozen=True)
class Condition:
    """The cells of one column that take a branch, or a whole path."""

    column: Column
    ranged: bool = False  # numbers with `low < x <= high` take it; None is no bound
    low: float | None = None
    high: float | None = None
    codes: tuple[int, ...] = ()  # the categories known to take it, ascending
    unseen: bool = False  # so does every other value, but for the `excluded`
    excluded: tuple[int, ...] = ()
    negated: bool = False  # worded by what is excluded
    blank: bool = False  # blanks take it, whole
    saw_blank: bool = False  # and some did in training, so the wording says so

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple(self.column.categories[code] for code in self.codes)

    @property
    def only_blank(self) -> bool:
        return not (self.ranged or self.codes)

    @property
    def any_value(self) -> bool:
        """Whether every cell that is not blank takes it."""
        if self.column.numeric:
            return self.ranged and self.low is None and self.high is None
        return self.unseen and not self.excluded

    @property
    def single_value(self) -> bool:
        """Whether it reads `= value` and no more."""
        return len(self.codes) == 1 and not (self.any_value or self.saw_blank)

    @property
    def label(self) -> str:
        """For an edge under the column's name: `sunny`, `<= 30`, `a, b or blank`."""
        return self.predicate if self.negated or self.any_value else self._or_blank(self._listing)

    @property
    def predicate(self) -> str:
        """Without the column's name: `= sunny`, `> 30 and <= 50`, `in {a, b} or blank`."""
        if self.any_value:
            return "is anything" if self.saw_blank else "is not blank"
        if not self.codes:
            return self._or_blank(self._listing)
        named = self.excluded if self.negated else self.codes
        if len(named) == 1:
            return self._or_blank(f"{'!=' if self.negated else '='} {self._members(named)}")
        return self._or_blank(f"{'not in' if self.negated else 'in'} {{{self._members(named)}}}")

    def __str__(self) -> str:
        """In full: `outlook = sunny`, `30 < age <= 50`, `age is blank`."""
        name = format_value(self.column.name)
        if self.ranged and self.low is not None and self.high is not None:
            low, high = (format_ordered(self.column, bound) for bound in (self.low, self.high))
            return self._or_blank(f"{low} < {name} <= {high}")
        return f"{name} {self.predicate}"

    def __and__(self, other: Self) -> Self:
        """The cells that meet both conditions, which are on the same column."""
        blank = self.blank and other.blank
        both = replace(self, blank=blank, saw_blank=blank and (self.saw_blank or other.saw_blank))
        if self.column.numeric:
            low = max((x for x in (self.low, other.low) if x is not None), default=None)
            high = min((x for x in (self.high, other.high) if x is not None), default=None)
            ranged = self.ranged and other.ranged and (low is None or high is None or low < high)
            return replace(both, ranged=ranged, low=low, high=high)
        codes = tuple(sorted(self._among(other._among({*self.codes, *other.codes}))))
        unseen = self.unseen and other.unseen
        worded_by_exclusion = all(part.negated or part.any_value for part in (self, other))
        return replace(
            both,
            codes=codes,
            unseen=unseen,
            excluded=tuple(sorted({*self.excluded, *other.excluded})) if unseen else (),
            negated=worded_by_exclusion and len(codes) > 1,
        )

    def _among(self, codes: set[int]) -> set[int]:
        return codes.difference(self.excluded) if self.unseen else codes.intersection(self.codes)

    @property
    def _listing(self) -> str:
        if self.only_blank:
            return "is blank" if self.blank else "is nothing"
        bounds = ((">", self.low), ("<=", self.high))
        return self._members(self.codes) or " and ".join(
            f"{sign} {format_ordered(self.column, x)}" for sign, x in bounds if x is not None
        )

    def _members(self, codes: tuple[int, ...]) -> str:
        write = format_value if len(codes) == 1 else format_member
        return ", ".join(write(self.column.categories[code]) for code in codes)

    def _or_blank(self, text: str) -> str:
        return f"{text} or blank" if self.saw_blank and not self.only_blank else text


def joined(conditions: Collection[Condition], conjunction: str = " and ") -> str:
    """Conditions that all hold, with brackets around any that has an "or" of its own."""
    return conjunction.join(
        f"({part})" if part.saw_blank and not part.only_blank and len(conditions) > 1 else str(part)
        for part in conditions
    )


def branch_conditions(schema: Schema, split: Split) -> list[Condition]:
    """One for each branch. A cell that meets none stops at the node, or is blended."""
    column = schema.columns[split.column]
    bounds = (None, *split.cuts, None)
    conditions = []
    for branch in range(split.n_branches):
        blank = split.blank == branch
        condition = Condition(column, blank=blank, saw_blank=blank and split.saw_blank)
        if not column.numeric:
            condition = _with_categories(condition, split, branch)
        elif branch <= len(split.cuts):
            condition = replace(condition, ranged=True, low=bounds[branch], high=bounds[branch + 1])
        conditions.append(condition)
    return conditions


def _with_categories(condition: Condition, split: Split, branch: int) -> Condition:
    codes = tuple(sorted(split.groups[branch]))
    if split.unseen != branch:
        return replace(condition, codes=codes)
    excluded = tuple(sorted({code for group in split.groups for code in group}.difference(codes)))
    negated = len(excluded) == 1 < len(codes) or len(codes) > max(LONG_LIST, 2 * len(excluded))
    return replace(condition, codes=codes, unseen=True, excluded=excluded, negated=negated)


def node_conditions(schema: Schema, tree: Tree, node: int) -> list[Condition]:
    """One for each of a node's children; none at a leaf."""
    split = tree.splits[node]
    return branch_conditions(schema, split) if split else []


def edge_conditions(schema: Schema, tree: Tree) -> dict[int, Condition]:
    """The condition on the edge into each node but the root."""
    return {
        child: condition
        for node in (~tree.is_leaf).nonzero()[0].tolist()
        for child, condition in zip(
            tree.children(node), node_conditions(schema, tree, node), strict=True
        )
    }


def path_conditions(schema: Schema, tree: Tree) -> Iterator[tuple[int, Mapping[int, Condition]]]:
    """Each node in preorder, with its path merged into one condition for each column tested."""
    pending: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        yield node, path
        column = int(tree.splits.column[node])
        branches = zip(tree.children(node), node_conditions(schema, tree, node), strict=True)
        for child, condition in reversed(list(branches)):
            merged = path[column] & condition if column in path else condition
            pending.append((child, path | {column: merged}))
