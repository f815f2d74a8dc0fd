"""PMML's elements, and how a value is written in one."""

import math
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from gaintree.errors import GaintreeError
from gaintree.tree.column import Value
from gaintree.tree.formatting import format_number

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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


def unused_name(name: str, taken: Iterable[str]) -> str:
    """A name that none of the taken ones starts with."""
    names = list(taken)
    while any(other.startswith(name) for other in names):
        name = f"_{name}"
    return name


def element(tag: str, *children: Element, **attributes: str) -> Element:
    made = Element(tag, attributes)
    made.extend(children)
    return made


def call(function: str, *arguments: Element) -> Element:
    return element("Apply", *arguments, function=function)


def field_ref(name: str) -> Element:
    return element("FieldRef", field=name)


def constant(number: float) -> Element:
    made = element("Constant", dataType="double")
    made.text = written(float(number))
    return made


def times_among(field: str, values: Iterable[str]) -> Element:
    """An expression that is 1 if a field has one of these values, and otherwise 0.

    Unlike a Constant, each value is in an attribute, which scorers read unchanged.
    """
    matches = (element("NormDiscrete", field=field, value=value) for value in values)
    return call("sum", constant(0), *matches)


def derived(name: str, value: Element, data_type: str = "double") -> Element:
    optype = "continuous" if data_type == "double" else "categorical"
    return element("DerivedField", value, name=name, optype=optype, dataType=data_type)
