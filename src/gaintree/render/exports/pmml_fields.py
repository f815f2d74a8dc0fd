"""How columns and their values are declared and written in PMML."""

import math
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from gaintree.errors import GaintreeError
from gaintree.render.exports.cases import comparisons
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_number
from gaintree.tree.schema import Column, Value

OPERATORS = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *children: Element, **attributes: str) -> Element:
    made = Element(tag, attributes)
    made.extend(children)
    return made


def refusal(what: str) -> GaintreeError:
    return GaintreeError(f"PMML cannot {what}. Export to Python instead.")


def written(value: Value) -> str:
    if isinstance(value, str):
        if NOT_IN_XML.search(value):
            raise refusal(f"hold {value!r}, because XML forbids one of its characters")
        return value
    if isinstance(value, float):
        if math.isinf(value):
            raise refusal("hold an infinite category or label")
        return format_number(value)
    return str(value).lower()


class DeclaredField:
    """A column of the tree, under a type in which scorers change none of its cells.

    pypmml rounds 1.5 to fit an integer field, and can take a blank in a boolean one for false.
    """

    def __init__(self, column: Column) -> None:
        self.column, self.name = column, written(column.name)
        self.type = "double" if column.numeric else data_type(column.categories)
        if self.type == "integer" and all(abs(int(v)) < 2**53 for v in column.categories):
            self.type = "double"
        elif self.type == "boolean":
            self.type = "string"
        self._spellings: dict[int, list[str]] = {}
        for spelling, code in column.spellings.items() if self.type == "string" else ():
            self._spellings.setdefault(code, []).append(spelling)

    def values(self, codes: Iterable[int]) -> list[str]:
        found: list[str] = []
        for code in codes:
            value = self.column.categories[code]
            found += map(written, (value, *self._spellings.get(code, ())))
            if isinstance(value, bool):
                found += [str(value), str(value).upper()]
        return list(dict.fromkeys(found))


def data_type(values: Iterable[Value]) -> str:
    kinds = {type(v) if not isinstance(v, int) or abs(v) < 2**63 else str for v in values}
    if kinds <= {int, float}:
        return "double" if float in kinds else "integer"
    return "boolean" if kinds == {bool} else "string"


def operators(condition: Condition) -> list[tuple[str, str]]:
    return [(OPERATORS[sign], written(bound)) for sign, bound in comparisons(condition)]


def unused_name(name: str, taken: Iterable[str]) -> str:
    """A name that none of the taken ones starts with."""
    names = list(taken)
    while any(other.startswith(name) for other in names):
        name = f"_{name}"
    return name
