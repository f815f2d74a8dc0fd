"""Derived fields that work out the answer for a row which blanks share out among several leaves.

PMML's own `weightedConfidence` leaves ties to the scorer, so the arithmetic is spelled out.
"""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import numpy as np

from gaintree.render.exports.blending import class_scores, tie_tolerance
from gaintree.render.exports.cases import Then, node_cases
from gaintree.render.exports.pmml_fields import PmmlField, operators
from gaintree.render.exports.pmml_xml import call, constant, derived, field_ref, times_among
from gaintree.support.arrays import Floats
from gaintree.tree.conditions import Condition
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


class BlendFields:
    """The derived fields of a blend: all their `elements`, and the names of those that are read."""

    def __init__(
        self, schema: Schema, tree: Tree, fields: Mapping[str, PmmlField], prefix: str
    ) -> None:
        self._tree, self._prefix = tree, prefix
        self._ends: dict[int, str] = {}  # the field for the part of a row that ends at each node
        self._shared: dict[int, str] = {}  # and for the part that each node shares out
        self.elements = list(self._parts(schema, fields))
        self.first_shared = self._add(f"{prefix} first shared", self._first(self._shared))
        first_end = self._first(self._ends)
        self.node = self._add(f"{prefix} end", call("min", field_ref(self.first_shared), first_end))
        self.probabilities = [
            self._add(
                f"{prefix} probability {code}", self._total(tree.probabilities.of_class(code))
            )
            for code in range(len(schema.classes))
        ]
        # How far each class is behind the best, less the tolerance. The first not over 0 wins.
        self.shortfalls = dict(self._shortfalls())

    def _parts(self, schema: Schema, fields: Mapping[str, PmmlField]) -> Iterator[Element]:
        """For each case of each split, a field with the part of the row that takes it."""
        tree, prefix = self._tree, self._prefix
        yield derived(f"{prefix} node 1", constant(1))
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            cases = node_cases(schema, tree, node)
            shared = any(case.then is Then.BLEND for case in cases)
            for case in cases:
                own = case.node == node
                word = case.then.name.lower() if own else "node"
                name = f"{prefix} {word} {tree.numbers[case.node]}"
                if_blank = tree.shares[case.node] if shared and not own else case.condition.blank
                part = _part(fields[case.condition.column.name], case.condition, float(if_blank))
                reached = field_ref(f"{prefix} node {tree.numbers[node]}")
                yield derived(name, call("*", reached, part))
                if case.then is not Then.ASK:
                    (self._shared if case.then is Then.BLEND else self._ends)[case.node] = name

    def _shortfalls(self) -> Iterator[tuple[int, str]]:
        tree, prefix = self._tree, self._prefix
        if tree.decision.likeliest:
            scores = dict(enumerate(self.probabilities))
        else:
            scores = {
                code: self._add(f"{prefix} score {code}", self._total(by_node))
                for code, by_node in class_scores(tree)
            }
        names = list(scores.values())
        best = call("max", *map(field_ref, [names[0], *names]))  # it needs two
        enough = self._add(f"{prefix} enough", call("-", best, constant(tie_tolerance(tree))))
        for code, name in scores.items():
            behind = call("-", field_ref(enough), field_ref(name))
            yield code, self._add(f"{prefix} shortfall {code}", behind)

    def _first(self, parts: Mapping[int, str]) -> Element:
        """The lowest number of those nodes that have a part; past the last if none has."""
        none = constant(len(self._tree) + 1)
        numbers = (
            call("if", _is_positive(name), constant(self._tree.numbers[node]), none)
            for node, name in parts.items()
        )
        return call("min", none, *numbers)

    def _total(self, by_node: Floats | float) -> Element:
        """The sum over the nodes where a row's parts end, of that part times the node's value."""
        if isinstance(by_node, float):
            return constant(by_node)
        nodes = filter(self._ends.__contains__, np.flatnonzero(by_node).tolist())
        terms = (call("*", field_ref(self._ends[node]), constant(by_node[node])) for node in nodes)
        return call("sum", constant(0), constant(0), *terms)

    def _add(self, name: str, value: Element) -> str:
        self.elements.append(derived(name, value))
        return name


def _is_positive(name: str) -> Element:
    return call("greaterThan", field_ref(name), constant(0))


def _part(field: PmmlField, condition: Condition, if_blank: float) -> Element:
    """How much of what reaches a node takes one of its cases."""
    cell = field_ref(field.tested)
    part = constant(condition.ranged)
    for operator, bound in operators(condition):
        part = call("if", call(operator, cell, constant(bound)), part, constant(0))
    if condition.unseen:
        part = call("-", constant(1), times_among(field.tested, field.values(condition.excluded)))
    elif condition.codes:
        part = times_among(field.tested, field.values(condition.codes))
    return call("if", call("isMissing", cell), constant(if_blank), part)
