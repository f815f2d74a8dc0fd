"""The tree as a Python module that needs only the standard library."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from gaintree.cells.derived import codes_by_value
from gaintree.render.exports.cases import Case, Then, end_nodes, lines, needs_comment
from gaintree.render.exports.python_cells import cell_readers
from gaintree.render.exports.python_source import literal, template
from gaintree.render.wording import Wording, wording_of
from gaintree.render.wording.sentences import first_alike
from gaintree.tree.column import Column, Kind, readings_of
from gaintree.tree.conditions import Condition, branch_conditions
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_number, format_value
from gaintree.tree.formula import formula_text
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree

HEADING = '''\
"""A decision tree learned by gaintree. It needs only the standard library of Python 3.11.

Call `predict` with a dict of cells by column name. None and NaN are blanks.
"""
'''
MODULES = ("datetime", "math", "re", "unicodedata", "zoneinfo")  # all that the code may use
LEVELS_KEPT = 16  # Python allows 100, but nobody could read that
LONGEST_CHAIN = 20  # the compiler nests each `elif`; as every case returns, `if` does as well


def to_python(schema: Schema, tree: Tree) -> str:
    columns = [schema.columns[index] for index in tree.used_columns]
    inputs = readings_of(columns)
    on_own_clock = {each.name for each in inputs if each.notation.zone}

    def key(column: Column) -> str:
        """The source of an input's key in `row`. A date may be there both locally and in UTC."""
        is_second = column.name in on_own_clock and not column.notation.zone
        return repr((column.name, "UTC") if is_second else column.name)

    readers, helpers = cell_readers(inputs)
    derived = [column for column in columns if column.derivation]
    formulas = [(repr(column.name), _formula(column, key)) for column in derived]
    code = template("python.py.jinja").render(
        target=format_value(schema.target.name),
        readers=zip(map(key, inputs), readers, strict=True),
        formulas=formulas,
        has_parts=any("_part(" in formula for _, formula in formulas),
        has_names=not all(column.numeric for column in derived),
        helpers=helpers,
        body=_body(schema, tree),
        decided=wording_of(tree).answer_meaning,
        decision=_decision(schema, tree),
        chances=_chances(tree) if schema.target.has_classes else None,
        splits=tree.shares_blanks and _splits(schema, tree),
        classes=literal(list(schema.classes)),
        tie=TIE,
    )
    imports = "".join(f"\nimport {name}" for name in MODULES if _mentions(code, name))
    return f"{HEADING}{imports}\n\n\n{code}" if imports else f"{HEADING}\n\n{code}"


def _mentions(code: str, module: str) -> bool:
    """Whether code seems to use a module. Users' text can at worst add an idle import."""
    return bool(re.search(rf"{module}\.(?<!\w{module}\.)\w", code))


def _formula(column: Column, key: Callable[[Column], str]) -> str:
    """The expression that works out a derived column from `row`, whose cells have been read."""
    assert column.derivation
    number = formula_text(
        column.derivation.formula,
        {each.name: f"row[{key(each)}]" for each in column.inputs}.__getitem__,
        repr,
        "_part({!r}, {})".format,
        "({} or math.nan)".format,
    )
    if column.numeric:
        return number
    names = {value: column.categories[code] for value, code in codes_by_value(column).items()}
    return f"_named({number}, {literal(names)})"


def _body(schema: Schema, tree: Tree) -> Iterator[str]:
    alike, outcome = first_alike(tree), cache(partial(_outcome, wording_of(tree)))
    if tree.is_leaf[0]:
        yield f"return 1, {outcome(0)}"
    for line in lines(schema, tree, LEVELS_KEPT):
        case, indent = line.case, "    " * line.level
        if line.last:
            yield f"{indent}else:"
        else:
            keyword = "elif" if line.index % LONGEST_CHAIN else "if"
            yield f"{indent}{keyword} {_test(case.condition)}:{_comment(case)}"
        if case.then is Then.ANSWER:
            yield f"{indent}    return {tree.numbers[case.node]}, {outcome(alike[case.node])}"
        elif case.then is Then.BLEND:
            yield f"{indent}    return {tree.numbers[case.node]}, None  # shared among the branches"


def _outcome(words: Wording, node: int) -> str:
    return f"{literal(words.tree.label(node))}  # {words.evidence(node)}"


def _comment(case: Case) -> str:
    is_plain = case.condition.column.kind is Kind.NUMBER  # a formula is tested by its name here
    return f"  # {case.condition}" if needs_comment(case.condition) and not is_plain else ""


def _test(condition: Condition) -> str:
    column, cell = condition.column, f"row[{condition.column.name!r}]"
    blank = f"math.isnan({cell})" if column.numeric else f"{cell} is None"
    if condition.ranged and condition.any_value:
        return "True" if condition.blank else f"not {blank}"
    if condition.unseen:
        others = [column.categories[code] for code in condition.excluded]
        return f"{cell} not in {_set(others if condition.blank else [*others, None])}"
    tests = []
    if condition.ranged:
        *lower, (sign, bound) = condition.comparisons
        start = "".join(f"{_bound(low)} {above.replace('>', '<')} " for above, low in lower)
        tests = [f"{start}{cell} {sign} {_bound(bound)}"]
    elif len(condition.codes) == 1:
        tests = [f"{cell} == {literal(condition.values[0])}"]
    elif condition.codes:
        tests = [f"{cell} in {_set(condition.values)}"]
    return " or ".join([*tests, blank] if condition.blank else tests)


def _bound(number: float) -> str:
    return format_number(number) if abs(number) < 2**53 else literal(number)


def _set(items: Iterable[Any]) -> str:
    return "{" + ", ".join(map(literal, items)) + "}"


def _decision(schema: Schema, tree: Tree) -> dict[str, str]:
    """The constants by which `_choose` answers a blended row."""
    decision = tree.decision
    if decision.cutoff is not None:
        return {"POSITIVE": str(decision.positive), "CUTOFF": literal(decision.cutoff)}
    if decision.costs is None:
        return {}
    missing, pairs = dict(decision.costs.missing), dict(decision.costs.pairs)
    return {"COST_OF_MISSING": literal(missing), "COST_OF_ANSWER": literal(pairs)}


def _chances(tree: Tree) -> Iterator[tuple[int, str]]:
    """Each end node's number, with the source of its entry in the module's CHANCES."""
    listed, floor, ends = tree.probabilities.listed, tree.probabilities.floor, end_nodes(tree)
    for node in tree.preorder():
        if ends[node]:
            places, chances = (each.tolist() for each in listed.present(node))
            yield (
                tree.numbers.item(node),
                repr((floor.item(node), dict(zip(places, chances, strict=True)))),
            )


def _splits(schema: Schema, tree: Tree) -> Iterator[tuple[int, str]]:
    """Each split's number, with the source of its entry in the module's NODES, for blending."""
    for node in tree.preorder():
        if not (split := tree.splits[node]):
            continue
        column, children = schema.columns[split.column], tree.children(node)
        numbers = tree.numbers[children].tolist()
        branches = list(zip(numbers, branch_conditions(schema, split), strict=True))
        record: dict[str, Any] = {"column": column.name}
        if column.numeric:
            highs = (
                (math.inf if c.high is None else c.high, child) for child, c in branches if c.ranged
            )
            record["up to"] = list(map(list, highs))
        else:
            record["equal"] = {value: child for child, c in branches for value in c.values}
            record["other"] = next((child for child, c in branches if c.unseen), None)
        if split.blank == BLEND:
            shares = zip(numbers, tree.shares[children].tolist(), strict=True)
            record["blank"] = {child: share for child, share in shares if share}
        else:
            record["blank"] = {child: 1 for child, c in branches if c.blank}
        yield tree.numbers.item(node), literal(record)
