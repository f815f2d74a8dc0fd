"""The tree as one rule for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gaintree.tree.answers import answer, answer_text
from gaintree.tree.conditions import Condition, joined, path_conditions
from gaintree.tree.formatting import format_estimate, format_rows, format_share, format_value
from gaintree.tree.schema import Schema, Value
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class Rule:
    node: int
    conditions: tuple[Condition, ...] = field(repr=False)  # one for each column on the path
    prediction: Value
    support: float  # the training rows that reach the leaf
    confidence: float | None  # the share of them that it gets right; None with no rows or classes
    spread: float | None  # their standard deviation, for regression
    text: str

    def __str__(self) -> str:
        return self.text


class Rules(str):
    """Text with a rule on each line. Iterating over it gives the Rule records."""

    rules: tuple[Rule, ...]

    def __iter__(self) -> Iterator[Rule]:  # type: ignore[override]
        return iter(self.rules)


def to_rules(schema: Schema, tree: Tree) -> Rules:
    rules = tuple(
        _rule(schema, tree, node, tuple(path.values()))
        for node, path in path_conditions(schema, tree)
        if tree.is_leaf[node]
    )
    text = Rules("\n".join(map(str, rules)))
    text.rules = rules
    return text


def _rule(schema: Schema, tree: Tree, node: int, conditions: tuple[Condition, ...]) -> Rule:
    support = float(tree.weight[node])
    confidence = spread = None
    evidence = f"support {format_rows(support)}, {format_share(support / tree.weight[0])}"
    if tree.regression:
        spread = float(tree.spread[node])
        evidence += f"; spread {format_estimate(spread)}"
    elif support:
        confidence = float(tree.stats[node].max()) / support
        evidence += f"; confidence {format_share(confidence)}"
    premise = f"IF {joined(conditions, ' AND ')} THEN" if conditions else "ALWAYS"
    conclusion = f"{format_value(schema.target.name)} = {answer_text(schema, tree, node)}"
    text = f"{premise} {conclusion}  ({evidence})"
    return Rule(node, conditions, answer(schema, tree, node), support, confidence, spread, text)
