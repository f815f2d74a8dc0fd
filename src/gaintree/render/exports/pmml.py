"""The tree as a PMML 4.4 TreeModel."""

import re
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, indent, tostring

from gaintree.render.exports.cases import Then, blends, lines, used_columns
from gaintree.render.exports.pmml_blend import blend_fields
from gaintree.render.exports.pmml_fields import (
    DeclaredField,
    data_type,
    element,
    operators,
    refusal,
    unused_name,
    written,
)
from gaintree.tree.answers import answer
from gaintree.tree.conditions import Condition
from gaintree.tree.schema import Kind, Schema
from gaintree.tree.tree import Tree

LEVELS_KEPT = 50  # scorers recurse on nesting, and XML parsers limit it


def to_pmml(schema: Schema, tree: Tree) -> str:
    # A model needs at least one input, though a single leaf reads none.
    columns = [schema.columns[index] for index in used_columns(tree)] or schema.columns[:1]
    fields = {column.name: DeclaredField(column) for column in columns}
    target = _target_field(schema, list(fields))
    name = target.attrib["name"]
    model = element(
        "TreeModel",
        element(
            "MiningSchema",
            *(element("MiningField", name=n) for n in fields),
            element("MiningField", name=name, usageType="target"),
        ),
        functionName="regression" if tree.regression else "classification",
        missingValueStrategy="none",
        noTrueChildStrategy="returnLastPrediction",
    )
    root = _nodes(schema, tree, fields)
    if blends(tree):
        prefix = unused_name("blend", [*fields, name])
        output = element(
            "OutputField",
            name=unused_name(f"predicted_{name}", [*fields, name]),
            feature="predictedValue",
            dataType=target.attrib["dataType"],
        )
        model.append(element("Output", output))
        model.append(element("LocalTransformations", *blend_fields(schema, tree, fields, prefix)))
        root.insert(len(root) - len(root.findall("Node")), _blended_node(schema, prefix))
    model.append(root)
    declared = [*map(_input_field, fields.values()), target]
    document = element(
        "PMML",
        element("Header", element("Application", name="gaintree")),
        element("DataDictionary", *declared, numberOfFields=str(len(declared))),
        model,
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    indent(document)
    text = re.sub(r"[^\n -~]", _visible, tostring(document, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'


def _visible(found: re.Match[str]) -> str:
    return found[0] if found[0].isprintable() else f"&#{ord(found[0])};"


def _input_field(field: DeclaredField) -> Element:
    # Numbered categories are "continuous" too: pypmml confuses a categorical double with its index.
    optype = "continuous" if field.type == "double" else "categorical"
    declared = element("DataField", name=field.name, optype=optype, dataType=field.type)
    if field.column.kind is Kind.DATE:
        declared.set("displayName", f"{field.name} (seconds since 1970-01-01 UTC)")
    return declared


def _target_field(schema: Schema, inputs: Sequence[str]) -> Element:
    name = written(schema.target.name)
    name = unused_name(name, inputs) if name in inputs else name
    if schema.regression:
        return element("DataField", name=name, optype="continuous", dataType="double")
    kind = data_type(schema.classes)
    if kind == "string" and not all(isinstance(label, str) for label in schema.classes):
        raise refusal("give labels of several types, or whole numbers of over 63 bits")
    labels = (element("Value", value=written(label)) for label in schema.classes)
    return element("DataField", *labels, name=name, optype="categorical", dataType=kind)


def _nodes(schema: Schema, tree: Tree, fields: Mapping[str, DeclaredField]) -> Element:
    """A scorer takes the first child whose predicate holds."""
    path = [_node(schema, tree, 0, element("True"))]
    for line in lines(schema, tree, LEVELS_KEPT):
        case, condition = line.case, line.case.condition
        if case.then is not Then.BLEND:
            test = None if line.last else _predicate(fields[condition.column.name], condition)
            node = _node(schema, tree, case.node, element("True") if test is None else test)
            path[line.level].append(node)
            path[line.level + 1 :] = [node]
    return path[0]


def _node(schema: Schema, tree: Tree, node: int, predicate: Element) -> Element:
    made = element(
        "Node",
        predicate,
        score=written(answer(schema, tree, node)),
        recordCount=written(float(tree.weight[node])),
    )
    for code in () if tree.regression else tree.probabilities[node].nonzero()[0]:
        share = element(
            "ScoreDistribution",
            value=written(schema.classes[code]),
            recordCount=written(float(tree.stats[node][code])),
            probability=written(float(tree.probabilities[node][code])),
        )
        made.append(share)
    return made


def _blended_node(schema: Schema, prefix: str) -> Element:
    classes = (
        element("Node", _simple(f"{prefix} shortfall {code}", "lessOrEqual", "0"), score=score)
        for code, score in enumerate(map(written, schema.classes))
    )
    return element("Node", _simple(f"{prefix} blanks", "greaterThan", "0"), *classes)


def _predicate(field: DeclaredField, condition: Condition) -> Element:
    if condition.any_value:
        tests = [_simple(field.name, "isNotMissing")]
    elif condition.ranged:
        tests = [_joined("and", [_simple(field.name, *pair) for pair in operators(condition)])]
    elif condition.unseen:
        present = _simple(field.name, "isNotMissing")
        tests = [_joined("and", [present, _among(field, condition.excluded, negated=True)])]
    else:
        tests = [_among(field, condition.codes)] if condition.codes else []
    return _joined("or", [_simple(field.name, "isMissing"), *tests] if condition.blank else tests)


def _among(field: DeclaredField, codes: Sequence[int], negated: bool = False) -> Element:
    values = field.values(codes)
    # Scorers read quotes, escapes and white space in an Array in different ways.
    plain = all(re.fullmatch(r"[\w.:/=+-]+( [\w.:/=+-]+)*", value) for value in values)
    if len(values) == 1 or not plain or field.type == "integer":
        tests = [_simple(field.name, "notEqual" if negated else "equal", v) for v in values]
        return _joined("and" if negated else "or", tests)
    array = element("Array", n=str(len(values)), type=field.type.replace("double", "real"))
    array.text = " ".join(f'"{value}"' if " " in value else value for value in values)
    operator = "isNotIn" if negated else "isIn"
    return element("SimpleSetPredicate", array, field=field.name, booleanOperator=operator)


def _simple(field: str, operator: str, value: str | None = None) -> Element:
    operand = {} if value is None else {"value": value}
    return element("SimplePredicate", field=field, operator=operator, **operand)


def _joined(operator: str, tests: Sequence[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    return element("CompoundPredicate", *tests, booleanOperator=operator)
