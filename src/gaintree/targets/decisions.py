"""The options that decide which class a node answers: `positive`, `costs` and the cut-offs."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError, codes_not_labels, suggestion
from gaintree.options import DECISION_OPTIONS, TreeOptions, is_a
from gaintree.targets.labels import listed_labels, says_no, says_yes
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.stats import NodeStats
from gaintree.tree.target import MAX_WEIGHT
from gaintree.tree.tree import Tree


def decision_of(
    schema: Schema,
    rows: NodeStats,
    positive: Any = None,
    costs: Any = None,
    cutoff: Any = None,
    min_recall: Any = None,
) -> Decision:
    """The Decision that these options ask for. The first node of `rows` is the whole table."""
    given = dict(zip(DECISION_OPTIONS, (positive, costs, cutoff, min_recall), strict=True))
    named = [name for name, value in given.items() if value is not None]
    if not schema.target.has_classes:
        # The kind may have used one itself, as times do `positive`, for their event.
        named = [name for name in named if name not in schema.target.learning_options]
        if named and schema.target.span_option:
            raise GaintreeError(
                f"`{named[0]}` needs classes, and with `{schema.target.span_option}` there are "
                "none. Leave it out."
            )
        if named:
            raise GaintreeError(
                f"`{named[0]}` needs classes, and this is regression. "
                "Leave it out, or set `task` to classification."
            )
        return Decision()
    if len(rules := [name for name in named if name != "positive"]) > 1:
        raise GaintreeError(
            f"`{rules[0]}` and `{rules[1]}` each decide the answers. Give only one of them."
        )
    return Decision(
        _usual_positive(schema, rows) if positive is None else positive_code(schema, positive),
        None if costs is None else _costs(schema, costs),
        _share("cutoff", cutoff, "a probability", schema),
        explicit=bool(named),
        min_recall=_share("min_recall", min_recall, "a share of the positive rows", schema),
    )


def asked_decision(schema: Schema, rows: NodeStats, options: TreeOptions) -> Decision:
    """The Decision that the options of `learn` ask for, for the table at the root of `rows`."""
    return decision_of(schema, rows, *(getattr(options, name) for name in DECISION_OPTIONS))


def rarer_class(rows: NodeStats) -> int | None:
    """Of two classes, the code of the one with fewer rows at the first node, or else the second."""
    if rows.width != 2:
        return None
    first, second = rows[0]
    return int(second <= first + min(TIE * first, 0.5))


def _usual_positive(schema: Schema, rows: NodeStats) -> int | None:
    """Of two classes, the one that says yes, or else the rarer."""
    if schema.target.listed:
        return 0
    if len(schema.classes) == 2:
        for code, (label, other) in enumerate([schema.classes, schema.classes[::-1]]):
            is_letter = str(label).lower() == "y" and not says_no(other)  # as beside an x
            if says_yes(label) and not says_yes(other) and not is_letter:
                return code
    return rarer_class(rows)


def positive_code(schema: Schema, positive: Any) -> int:
    """The code of the class that the option `positive` names."""
    listed = listed_labels(positive)
    texts = map(str, listed) if listed else map(str.strip, str(positive).split(","))  # as a flag is
    if set(texts) == set(map(str, schema.target.listed)):
        return 0
    if listed is None:
        return class_code(schema, positive, "positive")
    if len(listed) == 1:
        return class_code(schema, listed[0], "positive")
    raise GaintreeError(
        "A list for `positive` makes two classes, and this tree's classes are already made. "
        "Name one of them, or give the list when learning."
    )


def class_code(schema: Schema, label: Any, option: str) -> int:
    code = Matcher.of(schema.target).code(plain(label))
    if code < 0:
        labels = schema.target.value_labels
        cure = codes_not_labels(labels) if labels else suggestion(label, map(str, schema.classes))
        raise GaintreeError(
            f"`{option}` names {label!r}, which is not a class of {schema.target.name!r}. {cure}"
        )
    return code


def _share(option: str, value: Any, meaning: str, schema: Schema) -> float | None:
    """The value of an option that sets a cut-off between two classes."""
    if value is None:
        return None
    if not is_a(value, Real) or not 0 <= value <= 1:
        raise GaintreeError(f"`{option}` is {meaning}, from 0 to 1, not {value!r}.")
    if (n_classes := len(schema.classes)) != 2:
        raise GaintreeError(
            f"`{option}` is for two classes, and there are {n_classes}. "
            "Use `costs`, or make two by giving `positive` a list."
        )
    return float(value)


def _costs(schema: Schema, costs: Any) -> Costs:
    if not isinstance(costs, Mapping):
        raise GaintreeError(
            "`costs` is a dict such as {'bad': 18}, or {actual: {predicted: cost}}, "
            f"not {costs!r}."
        )
    missing, pairs = {}, {}
    for label, row in costs.items():
        actual = class_code(schema, label, "costs")
        if not isinstance(row, Mapping):
            missing[actual] = _cost(label, row)
            continue
        for predicted, cost in row.items():
            pairs[actual, class_code(schema, predicted, "costs")] = _cost(label, cost)
    return Costs(missing, pairs)


def _cost(label: Any, cost: Any) -> float:
    if not is_a(cost, Real) or not abs(cost) <= MAX_WEIGHT:
        raise GaintreeError(f"`costs` gives {label!r} the cost {cost!r}. Give a finite number.")
    return float(cost)


def only_ranks(tree: Tree) -> bool:
    """Whether a tree has rates, and several leaves that all have the same likeliest class.

    That class then says nothing of a leaf, so text and pictures give just the rates.
    """
    if not (tree.shows_rate and tree.decision.likeliest and len(tree) > 1):
        return False
    answers = tree.answers[tree.is_leaf]
    return bool((answers == answers[0]).all())


def one_answer_notice(tree: Tree) -> list[str]:
    """A notice if every leaf of a tree of classes gives the same answer, and no rate."""
    answers = np.unique(tree.answers[tree.is_leaf])
    if not tree.target.has_classes or len(answers) > 1 or only_ranks(tree):
        return []
    # Each stays true if the model is later given another decision.
    answer = f"every leaf answers {tree.target.labels(answers)[0]!r}"
    if not tree.decision.likeliest:
        rule = "`costs`" if tree.decision.costs else "cut-off"
        return [
            f"By the {rule} that it was learned with, {answer}. More leaves may tell rows apart."
        ]
    return [
        f"By its likeliest class, {answer}. Rank the rows by their probability, or decide by "
        "`costs`, `cutoff` or `min_recall`."
    ]
