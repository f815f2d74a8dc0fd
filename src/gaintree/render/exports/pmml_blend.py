"""Derived fields that work out the class of a row which blanks share out among several leaves.

PMML's own `weightedConfidence` leaves ties to the scorer, so the arithmetic is spelled out.
"""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from gaintree.render.exports.cases import Then, node_cases
from gaintree.render.exports.pmml_fields import DeclaredField, element, operators, written
from gaintree.tree.conditions import Condition
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def blend_fields(
    schema: Schema, tree: Tree, fields: Mapping[str, DeclaredField], prefix: str
) -> Iterator[Element]:
    """`{prefix} blanks` is positive for such a row, and `{prefix} shortfall {code}` is how far
    a class is behind the largest, less TIE: the first that is not positive is the answer.
    """

    def derived(name: str, value: Element) -> Element:
        return element(
            "DerivedField", value, name=f"{prefix} {name}", optype="continuous", dataType="double"
        )

    def named(name: str) -> Element:
        return element("FieldRef", field=f"{prefix} {name}")

    blended: list[str] = []
    ends: list[list[tuple[str, float]]] = [[] for _ in schema.classes]
    yield derived("node 0", _number(1))
    for node in (~tree.is_leaf).nonzero()[0].tolist():
        cases = node_cases(schema, tree, node)
        shared = any(case.then is Then.BLEND for case in cases)
        for case in cases:
            own = case.node == node
            name = f"{case.then.name.lower() if own else 'node'} {case.node}"
            if_blank = tree.shares[case.node] if shared and not own else case.condition.blank
            part = _part(fields[case.condition.column.name], case.condition, float(if_blank))
            yield derived(name, _apply("*", named(f"node {node}"), part))
            if case.then is Then.BLEND:
                blended.append(name)
            elif case.then is Then.ANSWER:
                for code in tree.probabilities[case.node].nonzero()[0].tolist():
                    ends[code].append((name, tree.probabilities[case.node][code]))
    yield derived("blanks", _apply("sum", _number(0), *map(named, blended)))
    for code, found in enumerate(ends):
        terms = (_apply("*", named(name), _number(chance)) for name, chance in found)
        yield derived(f"class {code}", _apply("sum", _number(0), *terms))
    chances = (named(f"class {code}") for code in range(len(ends)))
    yield derived("enough", _apply("-", _apply("max", _number(0), *chances), _number(TIE)))
    for code in range(len(ends)):
        yield derived(f"shortfall {code}", _apply("-", named("enough"), named(f"class {code}")))


def _part(field: DeclaredField, condition: Condition, if_blank: float) -> Element:
    """How much of what reaches a node takes one of its cases."""
    cell = element("FieldRef", field=field.name)
    part = _number(condition.ranged)
    for operator, bound in operators(condition):
        part = _apply("if", _apply(operator, cell, _constant(bound)), part, _number(0))
    if not field.column.numeric:
        values = field.values(condition.excluded if condition.unseen else condition.codes)
        # Unlike a Constant, this holds its value in an attribute, which scorers read unchanged.
        matches = (element("NormDiscrete", field=field.name, value=value) for value in values)
        part = _apply("sum", _number(0), *matches)
        if condition.unseen:
            part = _apply("-", _number(1), part)
    return _apply("if", _apply("isMissing", cell), _number(if_blank), part)


def _apply(function: str, *arguments: Element) -> Element:
    return element("Apply", *arguments, function=function)


def _number(number: float) -> Element:
    return _constant(written(float(number)))


def _constant(text: str) -> Element:
    constant = element("Constant", dataType="double")
    constant.text = text
    return constant
