"""What `to_rules` returns."""

import datetime as dt
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

from gaintree.tree.column import Kind, Value
from gaintree.tree.conditions import Condition
from gaintree.tree.records import Records

EPOCH = dt.datetime(1970, 1, 1)


class RuleTest(NamedTuple):
    """One comparison of a cell, for a program to apply."""

    column: str
    operator: str  # `<`, `<=`, `>`, `>=`, `in`, `not in`, `is blank` or `is not blank`
    values: tuple[Any, ...]  # a bound, or categories, or nothing
    or_blank: bool  # whether a blank passes, whatever the operator


@dataclass(frozen=True)
class Rule:
    node: int | None  # the leaf's number. Under `only`, None unless its rows are those of one node
    conditions: tuple[str, ...] = field(repr=False)  # one for each column that it tests
    prediction: Value
    support: float | None  # its training rows; None if the model has not counted them
    share: float | None  # of all the training rows
    confidence: float | None  # the share of them that it gets right; None with no rows or classes
    rate: float | None  # the share of them in the positive class, if there is one
    spread: float | None  # their standard deviation, for regression
    text: str
    tests: tuple[RuleTest, ...] = field(repr=False)  # a row meets the rule if it passes them all

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Rules(Records[Rule]):
    """A tree's rules, which print one to a line."""

    ends_in_words: ClassVar[bool] = True
    decision: str = ""  # how costs or a cut-off chose the predictions
    summary: str = ""  # under `only`, what the rules select together, a sentence to a line

    def __getitem__(self, index: Any) -> Any:
        """A rule, or some of the rules without the summary, which is true only of them all."""
        found = super().__getitem__(index)
        return replace(found, summary="") if isinstance(found, Rules) else found

    def cells(self) -> list[list[str]]:
        return [["node", "rule"], *([str(rule.node or ""), rule.text] for rule in self)]

    def notes(self) -> list[str]:
        return [*self.summary.splitlines(), *filter(None, [self.decision])]

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, ["\n".join(map(str, self)), "\n".join(self.notes())]))


def rule_tests(condition: Condition) -> list[RuleTest]:
    """The tests that just the cells of a condition pass, blanks and unseen values included."""
    column, blank = condition.column, condition.blank
    if condition.any_value:
        return [] if blank else [RuleTest(column.name, "is not blank", (), False)]
    if condition.ranged:
        return [
            RuleTest(column.name, sign, (_as_cell(column.kind, bound),), blank)
            for sign, bound in condition.comparisons
        ]
    if condition.unseen:
        others = tuple(column.categories[code] for code in condition.excluded)
        return [RuleTest(column.name, "not in", others, blank)]
    if blank and not condition.codes:
        return [RuleTest(column.name, "is blank", (), True)]
    return [RuleTest(column.name, "in", condition.values, blank)]


def _as_cell(kind: Kind, bound: float) -> Any:
    """A bound as a number, a datetime or a timedelta. Beyond their range, it stays in seconds."""
    if kind is Kind.NUMBER:
        return bound
    try:
        span = dt.timedelta(seconds=bound)
        if span.total_seconds() > bound:  # it was rounded up, past a cell that is over the bound
            span -= dt.timedelta.resolution
        return EPOCH + span if kind is Kind.DATE else span
    except OverflowError:
        return bound
