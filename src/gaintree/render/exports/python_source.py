"""The templates and literals with which an exported Python module is written."""

import math
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2


@cache
def template(name: str) -> jinja2.Template:
    source = files(__package__).joinpath(name).read_text("utf-8")
    return jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True)


def literal(value: Any) -> str:
    """A value's source, as from `repr` but with sets in order and infinity by name."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, set):
        return "{" + ", ".join(map(literal, sorted(value))) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return "math.inf" if value > 0 else "-math.inf"
    return repr(value)
