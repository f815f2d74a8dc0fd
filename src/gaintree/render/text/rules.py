"""The tree as one rule for each leaf."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, ClassVar

from gaintree.render.wording import Wording, wording_of
from gaintree.render.wording.sentences import decision_text, first_alike, is_plain
from gaintree.tree.column import Value
from gaintree.tree.conditions import joined, path_conditions
from gaintree.tree.formatting import format_rows
from gaintree.tree.records import Records
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class Rule:
    node: int  # the leaf's number
    conditions: tuple[str, ...] = field(repr=False)  # one for each column on the path
    prediction: Value
    support: float  # the training rows that reach the leaf
    share: float  # of all the training rows
    confidence: float | None  # the share of them that it gets right; None with no rows or classes
    rate: float | None  # the share of them in the positive class, if there is one
    spread: float | None  # their standard deviation, for regression
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Rules(Records[Rule]):
    """A tree's rules, which print one to a line."""

    ends_in_words: ClassVar[bool] = True
    decision: str = ""  # how costs or a cut-off chose the predictions

    def cells(self) -> list[list[str]]:
        return [["node", "rule"], *([str(rule.node), rule.text] for rule in self)]

    def notes(self) -> list[str]:
        return [self.decision] if self.decision else []

    def __repr__(self) -> str:
        return "\n\n".join(["\n".join(map(str, self)), *self.notes()])


def to_rules(schema: Schema, tree: Tree) -> Rules:
    alike, plain = first_alike(tree), is_plain(tree)
    outcome, rules = cache(partial(_outcome, wording_of(tree))), []
    for node, path in path_conditions(schema, tree):
        if tree.is_leaf[node]:
            number, (figures, words) = tree.numbers.item(node), outcome(alike[node])
            premise = f"IF {joined(path.values(), ' AND ')} THEN" if path else "ALWAYS"
            text = f"{premise} {words}{'' if plain else f'; node {number}'})"
            rules.append(Rule(number, tuple(map(str, path.values())), **figures, text=text))
    return Rules(tuple(rules), decision_text(tree))


def _outcome(words: Wording, node: int) -> tuple[dict[str, Any], str]:
    """What a rule says of its leaf.

    Returns:
        The fields of its Rule, and its text after THEN, which lacks the closing bracket.
    """
    support = words.rows[node]
    figures, phrases = words.rule_figures(node) if support else ({}, [])
    fields: dict[str, Any] = {name: figures.get(name) for name in ("confidence", "rate", "spread")}
    fields["prediction"] = words.tree.label(node)
    fields |= {"support": support, "share": support / words.rows[0]}
    evidence = filter(None, [f"support {format_rows(support)}, {words.share(node)}", *phrases])
    return fields, f"{words.rule_outcome(node)}  ({'; '.join(evidence)}"
