"""The tree as one rule for each leaf."""

from functools import cache, partial
from itertools import chain
from typing import Any

from gaintree.render.rules.records import Rule, Rules, RuleTest, rule_tests
from gaintree.render.wording import Wording, wording_of
from gaintree.render.wording.sentences import decision_text, first_alike, is_plain
from gaintree.tree.conditions import joined, path_conditions
from gaintree.tree.formatting import format_rows
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def rules_by_leaf(schema: Schema, tree: Tree) -> Rules:
    alike, plain = first_alike(tree), is_plain(tree)
    outcome, rules = cache(partial(_outcome, wording_of(tree))), []
    # The tests of the path to this node and to each above it, by column. A node changes only one.
    tests_at: list[dict[int, list[RuleTest]]] = [{}]
    depths, columns = tree.depths.tolist(), tree.splits.column[tree.parent].tolist()
    for node, path in path_conditions(schema, tree):
        if depth := depths[node]:
            column = columns[node]
            tests_at[depth:] = [tests_at[depth - 1] | {column: rule_tests(path[column])}]
        if tree.is_leaf[node]:
            number, (figures, words) = tree.numbers.item(node), outcome(alike[node])
            premise = f"IF {joined(path.values(), ' AND ')} THEN" if path else "ALWAYS"
            text = f"{premise} {words}{'' if plain else f'; node {number}'})"
            conditions = tuple(map(str, path.values()))
            tests = tuple(chain.from_iterable(tests_at[depth].values()))
            rules.append(Rule(number, conditions, **figures, text=text, tests=tests))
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
