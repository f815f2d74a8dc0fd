"""The tree as a PMML 4.4 TreeModel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from gaintree.render.exports.cases import Then, lines, needs_comment
from gaintree.render.exports.pmml_blend import BlendFields
from gaintree.render.exports.pmml_fields import DeclaredField, PmmlField, operators
from gaintree.render.exports.pmml_formulas import FormulaField
from gaintree.render.exports.pmml_xml import (
    element,
    field_ref,
    refusal,
    unused_name,
    written,
)
from gaintree.render.wording import wording_of
from gaintree.tree.column import inputs_of
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_number
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

LEVELS_KEPT = 50  # scorers recurse on nesting, and XML parsers limit it
MAX_PROBABILITIES = 1_000_000  # over all the nodes


def to_pmml(schema: Schema, tree: Tree) -> str:
    _check_size(tree)
    # A model needs at least one input, though a single leaf reads none.
    columns = [schema.columns[index] for index in tree.used_columns] or schema.columns[:1]
    names = [*inputs_of(columns), *(column.name for column in columns)]
    target = _target_field(schema, names)
    taken = [target.attrib["name"], *names]
    prefix = unused_name("the", taken)
    inputs = {name: DeclaredField(each, prefix) for name, each in inputs_of(columns).items()}
    derived = {each.name: FormulaField(each, prefix) for each in columns if each.derivation}
    fields: dict[str, PmmlField] = {**inputs, **derived}
    steps = [step for field in fields.values() for step in field.steps()]
    root, blend = _nodes(schema, tree, fields), None
    if tree.shares_blanks:
        blend = BlendFields(schema, tree, fields, unused_name("blend", taken))
        steps += blend.elements
        root.insert(len(root) - len(root.findall("Node")), _blended_node(schema, tree, blend))
    model = element(
        "TreeModel",
        element(
            "MiningSchema",
            *(element("MiningField", name=name) for name in inputs),
            element("MiningField", name=target.attrib["name"], usageType="target"),
        ),
        element("Output", *_outputs(schema, tree, target, taken, blend)),
        *([element("LocalTransformations", *steps)] if steps else []),
        root,
        functionName="classification" if schema.target.has_classes else "regression",
        missingValueStrategy="none",
        noTrueChildStrategy="returnLastPrediction",
    )
    declared = [*(field.declaration() for field in inputs.values()), target]
    document = element(
        "PMML",
        _header(schema, tree),
        element("DataDictionary", *declared, numberOfFields=str(len(declared))),
        model,
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    indent(document)
    text = re.sub(r"[^\n -~]", _visible, tostring(document, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'


def _visible(found: re.Match[str]) -> str:
    """A character as it is if it is printable, and otherwise as a character reference."""
    return found[0] if found[0].isprintable() else f"&#{ord(found[0])};"


def _check_size(tree: Tree) -> None:
    if tree.target.has_classes:
        listed, floor = tree.probabilities.listed, tree.probabilities.floor
        if (size := np.where(floor > 0, listed.width, listed.n_present).sum()) > MAX_PROBABILITIES:
            raise refusal(f"list {size:,} probabilities, as the limit is {MAX_PROBABILITIES:,}")


def _header(schema: Schema, tree: Tree) -> Element:
    notes = [wording_of(tree).answer_meaning]
    if tree.counts.is_weighted:
        notes.append("Scores and probabilities are weighted. Record counts are real rows.")
    described = {"description": written(" ".join(notes).strip())} if any(notes) else {}
    return element("Header", element("Application", name="gaintree"), **described)


def _target_field(schema: Schema, inputs: Sequence[str]) -> Element:
    name = written(schema.target.name)
    name = unused_name(name, inputs) if name in inputs else name
    if not schema.target.has_classes:
        return element("DataField", name=name, optype="continuous", dataType="double")
    labels = (element("Value", value=written(label)) for label in schema.classes)
    return element(
        "DataField", *labels, name=name, optype="categorical", dataType=_label_type(schema)
    )


def _label_type(schema: Schema) -> str:
    """The PMML data type that holds all the classes' labels."""
    types = set(map(type, schema.classes))
    if types in ({str}, {bool}):
        return "string" if str in types else "boolean"
    largest = max(abs(label) if isinstance(label, int) else 0 for label in schema.classes)
    if not types <= {int, float} or largest >= (2**53 if float in types else 2**63):
        raise refusal("give labels of several types, or whole numbers of over 63 bits")
    return "double" if float in types or 2**31 <= largest < 2**53 else "integer"


def _outputs(
    schema: Schema, tree: Tree, target: Element, taken: Sequence[str], blend: BlendFields | None
) -> Iterator[Element]:
    def output(name: str, feature: str, kind: str, *value: Element, **more: str) -> Element:
        while name in taken:
            name = f"_{name}"
        optype = "continuous" if kind == "double" else "categorical"
        return element(
            "OutputField", *value, name=name, feature=feature, optype=optype, dataType=kind, **more
        )

    yield output(f"predicted_{target.attrib['name']}", "predictedValue", target.attrib["dataType"])
    for code, label in enumerate(map(written, schema.classes)):
        if blend:
            total = field_ref(blend.probabilities[code])
            yield output(f"probability_{label}", "transformedValue", "double", total)
        else:
            yield output(f"probability_{label}", "probability", "double", value=label)
    if blend:
        yield output("node", "transformedValue", "integer", field_ref(blend.node))
    else:
        yield output("node", "entityId", "integer")


def _nodes(schema: Schema, tree: Tree, fields: Mapping[str, PmmlField]) -> Element:
    """The root Node, with all the others in it. A scorer takes the first child that matches."""
    labels = list(map(written, schema.classes))
    distributions = _distributions(tree) if schema.target.has_classes else [()] * len(tree)

    def made(node: int, predicate: Element, is_end: bool) -> Element:
        """One Node. Ids must differ, so a split's bare number is kept for rows that stop there."""
        shares = (
            element("ScoreDistribution", value=labels[code], recordCount=rows, probability=chance)
            for code, rows, chance in distributions[node]
        )
        return element(
            "Node",
            predicate,
            *shares,
            id=f"{'' if is_end else 'split '}{tree.numbers.item(node)}",
            score=written(tree.label(node)),
            recordCount=written(tree.counts.rows.total.item(node)),
        )

    path = [made(0, element("True"), bool(tree.is_leaf[0]))]
    for line in lines(schema, tree, LEVELS_KEPT):
        case, condition = line.case, line.case.condition
        if case.then is not Then.BLEND:
            field = fields[condition.column.name]
            test = element("True") if line.last else _predicate(field, condition)
            node = made(case.node, test, case.then is Then.ANSWER)
            if needs_comment(condition):
                node.insert(0, element("Extension", name="condition", value=str(condition)))
            path[line.level].append(node)
            path[line.level + 1 :] = [node]
    return path[0]


def _distributions(tree: Tree) -> Sequence[Sequence[tuple[int, str, str]]]:
    """For each node, each class's code, rows and probability.

    Absent classes are listed too if there is room, as pypmml gives them no probability, and not 0.
    """
    width = tree.counts.weighted.width
    every = len(tree) * width <= MAX_PROBABILITIES
    found: list[list[tuple[int, str, str]]] = [[] for _ in range(len(tree))]
    for start in range(0, len(tree), step := MAX_PROBABILITIES // width):
        rows = tree.counts.rows[start : start + step]
        chances = tree.probabilities[start : start + step]
        listed = np.nonzero(rows + chances + every)
        figures = (map(format_number, each[listed].tolist()) for each in (rows, chances))
        entries = zip(listed[1].tolist(), *figures, strict=True)
        for node, entry in zip((listed[0] + start).tolist(), entries, strict=True):
            found[node].append(entry)
    return found


def _blended_node(schema: Schema, tree: Tree, blend: BlendFields) -> Element:
    """The Node that takes every blended row, with a child for each class that it may get."""
    labels = list(map(written, schema.classes))
    classes = (
        element("Node", _simple(name, "lessOrEqual", "0"), id=f"class {code}", score=labels[code])
        for code, name in blend.shortfalls.items()
    )
    shared = _simple(blend.first_shared, "lessOrEqual", str(len(tree)))
    return element("Node", shared, *classes, id="shared")


def _predicate(field: PmmlField, condition: Condition) -> Element:
    name = field.tested
    if condition.any_value:
        tests = [_simple(name, "isNotMissing")]
    elif condition.ranged:
        tests = [_joined("and", [_simple(name, op, written(x)) for op, x in operators(condition)])]
    elif condition.unseen:
        present = _simple(name, "isNotMissing")
        tests = [_joined("and", [present, _among(field, condition.excluded, negated=True)])]
    else:
        tests = [_among(field, condition.codes)] if condition.codes else []
    return _joined("or", [_simple(name, "isMissing"), *tests] if condition.blank else tests)


def _among(field: PmmlField, codes: Sequence[int], negated: bool = False) -> Element:
    values = field.values(codes)
    # Scorers read quotes, escapes and white space in an Array in different ways.
    plain = all(re.fullmatch(r"[\w.:/=+-]+( [\w.:/=+-]+)*", value) for value in values)
    if len(values) == 1 or not plain:
        tests = [_simple(field.tested, "notEqual" if negated else "equal", v) for v in values]
        return _joined("and" if negated else "or", tests)
    array = element("Array", n=str(len(values)), type=field.type.replace("double", "real"))
    array.text = " ".join(f'"{value}"' if " " in value else value for value in values)
    operator = "isNotIn" if negated else "isIn"
    return element("SimpleSetPredicate", array, field=field.tested, booleanOperator=operator)


def _simple(field: str, operator: str, value: str | None = None) -> Element:
    operand = {} if value is None else {"value": value}
    return element("SimplePredicate", field=field, operator=operator, **operand)


def _joined(operator: str, tests: Sequence[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    return element("CompoundPredicate", *tests, booleanOperator=operator)
