"""Joins an ES module and all that it imports into the source of one module.

The report is one file and a notebook widget is one string, so neither can fetch a module. Here
each imported module becomes a function that returns its exports, so it keeps its own scope.
Only the forms that this package uses are understood:

    import { a, b } from "./other.js";
    import sheet from "./other.css" with { type: "css" };
    export function a ...    (or `const`, or `class`)

Imports may not form a circle. The entry stays as it is written, so it can export anything.
"""

import json
import posixpath
import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(
    r'^import (?P<names>\{[\w\s,]*\}|\w+) from "(?P<path>\.[^"]+)"(?: with \{ type: "css" \})?;$',
    re.MULTILINE,
)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|const|class) (\w+))", re.MULTILINE)


def source(path: str) -> str:
    """The text of a file, by its path in this package."""
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


@cache
def linked(entry: str) -> str:
    """The source of a module that does what `entry` does, and imports nothing."""
    definitions: dict[str, str] = {}  # by path, each after those that it imports
    body = _with_imports_defined(entry, definitions)
    return "\n".join(["const modules = {};", *definitions.values(), body])


def _with_imports_defined(path: str, definitions: dict[str, str]) -> str:
    """A module's source, in which each import reads from `modules`. Adds what they read."""

    def replace(statement: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), statement["path"]))
        if imported not in definitions:
            body = _function_body(imported, definitions)
            definitions[imported] = f'modules["{imported}"] = (() => {{\n{body}\n}})();'
        return f'const {statement["names"]} = modules["{imported}"];'

    return _IMPORT.sub(replace, source(path))


def _function_body(path: str, definitions: dict[str, str]) -> str:
    """Statements that return what a module or a style sheet exports."""
    if path.endswith(".css"):
        text = json.dumps(source(path))
        return f"const sheet = new CSSStyleSheet();\nsheet.replaceSync({text});\nreturn sheet;"
    body = _with_imports_defined(path, definitions)
    names = ", ".join(_EXPORT.findall(body))
    return f"{_EXPORT.sub('', body)}return {{ {names} }};"
