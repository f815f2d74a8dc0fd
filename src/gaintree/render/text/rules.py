"""The tree as one rule for each leaf."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, ClassVar

from gaintree.tree.answers import (
    answer,
    answer_text,
    class_share,
    decision_text,
    is_plain,
    like_nodes,
    rate_text,
    rows_text,
    spread_text,
    weighted_text,
)
from gaintree.tree.conditions import joined, path_conditions
from gaintree.tree.formatting import format_share, format_value
from gaintree.tree.records import Records
from gaintree.tree.schema import Schema, Value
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
    """Prints with a rule on each line."""

    ends_in_words: ClassVar[bool] = True
    decision: str = ""  # how costs or a cut-off chose the predictions

    def cells(self) -> list[list[str]]:
        return [["node", "rule"], *([str(rule.node), rule.text] for rule in self)]

    def notes(self) -> list[str]:
        return [self.decision] if self.decision else []

    def __repr__(self) -> str:
        return "\n\n".join(["\n".join(map(str, self)), *self.notes()])


def to_rules(schema: Schema, tree: Tree) -> Rules:
    like, plain = like_nodes(tree), is_plain(tree)
    outcome, rules = cache(partial(_outcome, schema, tree)), []
    for node, path in path_conditions(schema, tree):
        if tree.is_leaf[node]:
            number, (figures, words) = tree.numbers.item(node), outcome(like[node])
            premise = f"IF {joined(path.values(), ' AND ')} THEN" if path else "ALWAYS"
            text = f"{premise} {words}{'' if plain else f'; node {number}'})"
            rules.append(Rule(number, tuple(map(str, path.values())), **figures, text=text))
    return Rules(tuple(rules), decision_text(schema, tree))


def _outcome(schema: Schema, tree: Tree, node: int) -> tuple[dict[str, Any], str]:
    """A leaf's fields, and its rule from THEN up to the last bracket."""
    support = float(tree.rows.total[node])
    share = support / float(tree.rows.total[0])
    confidence = rate = spread = None
    evidence = [f"support {rows_text(tree, support)}, {format_share(share)}"]
    if support and tree.regression:
        spread = float(tree.spread[node])
        evidence.append(spread_text(schema, tree, node))
    elif support:
        confidence = class_share(tree.rows, node, int(tree.answers[node]))
        evidence.append(f"{'weighted ' * tree.only_weights}confidence {format_share(confidence)}")
        if tree.decision.positive is not None:
            rate = class_share(tree.rows, node, tree.decision.positive)
    evidence += [rate_text(schema, tree, node), weighted_text(schema, tree, node, brief=True)]
    conclusion = f"{format_value(schema.target.name)} = {answer_text(schema, tree, node)}"
    figures: dict[str, Any]
    figures = {"prediction": answer(schema, tree, node), "support": support, "share": share}
    figures |= {"confidence": confidence, "rate": rate, "spread": spread}
    return figures, f"{conclusion}  ({'; '.join(filter(None, evidence))}"
