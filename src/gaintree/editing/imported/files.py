"""Opens a file that holds a tree: a saved model, or a nested dict. No code in it runs."""

import ast
import json
import os
import re
import warnings
from collections import Counter
from typing import Any

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.model import Model, load
from gaintree.model_file import FORMAT
from gaintree.support.atomic import FilePath

EXAMPLE = '{"flippers": {"0": "no", "1": "yes"}}'
HEAD_BYTES = 2**16
SAVED_START = re.compile(rf'\s*\{{\s*"format"\s*:\s*"{FORMAT}"')
DICT_START = re.compile(r"""\s*\{\s*("([^"\\]|\\.)*"|'([^'\\]|\\.)*'|\d+)\s*:\s*\{""")
PICKLE_START = re.compile(rb"\x80[\x02-\x05]")


def holds_tree(path: FilePath) -> bool:
    """Whether a file is for `open_tree`, and is not a table, which may be JSON too.

    So is one that starts as a nested dict and cannot be read, for the sake of that error.
    """
    head = _head(path)
    if SAVED_START.match(_text(head)) or PICKLE_START.match(head):
        return True
    if not DICT_START.match(_text(head)) or _size(path) > limits.MAX_DICT_BYTES:
        return False
    text = _text(_head(path, limits.MAX_DICT_BYTES))
    try:
        document = _parsed(text, "")
    except GaintreeError:
        return not _is_json_lines(text)
    return _is_saved(document) or _has_shape_of_dict(document)


def open_tree(path: FilePath, name: str | None = None) -> Model | dict[Any, Any]:
    """What `edit` takes as `model`, from a saved model or from a nested dict in JSON or Python.

    Args:
        name: What an error about a dict calls the file. By default, its path.
    """
    shown, head = repr(name or os.fspath(path)), _head(path)
    if PICKLE_START.match(head):
        raise pickle_error(shown)
    if not DICT_START.match(_text(head)):
        return load(path)
    if _size(path) > limits.MAX_DICT_BYTES:
        raise GaintreeError(
            f"{shown} is larger than {limits.MAX_DICT_BYTES / 2**20:g} MiB, the limit for a "
            "nested dict. Give a smaller tree, or a saved model."
        )
    document = _parsed(_text(_head(path, limits.MAX_DICT_BYTES)), shown)
    return load(path) if _is_saved(document) else document


def pickle_error(subject: str) -> GaintreeError:
    return GaintreeError(
        f"{subject} is a pickle, which gaintree never opens, since that can run any code. If you "
        "trust it, load it in Python and give the tree itself to gaintree.edit."
    )


def _head(path: FilePath, size: int = HEAD_BYTES) -> bytes:
    """A file's first bytes. A pipe has none here, since they could not be read again."""
    path = os.path.expanduser(path)
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:  # whatever opens it next says why
        return b""


def _size(path: FilePath) -> int:
    return os.path.getsize(os.path.expanduser(path))


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace")


def _parsed(text: str, shown: str) -> dict[Any, Any]:
    """The dict that some text spells, in JSON or else as Python prints one."""

    def without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        if len(found := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise GaintreeError(f"{shown} has the key {key!r} twice in one dict. Keep one.")
        return found

    try:
        return dict(json.loads(text, object_pairs_hook=without_repeats))
    except json.JSONDecodeError as error:
        fault = f"is not valid JSON at line {error.lineno}, column {error.colno}"
    except GaintreeError:
        raise
    except ValueError:
        fault = "holds a number with too many digits"
    except RecursionError:
        raise GaintreeError(
            f"{shown} is nested too deeply to be read. Give a shallower tree, or a saved model."
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):
            syntax = ast.parse(text.strip(), mode="eval")
        document = dict(ast.literal_eval(syntax))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise GaintreeError(f"{shown} {fault}. Write the tree as in {EXAMPLE}.") from None
    for each in ast.walk(syntax):
        if isinstance(each, ast.Dict):
            without_repeats([(ast.literal_eval(key), None) for key in each.keys if key])
    return document


def _is_saved(document: dict[Any, Any]) -> bool:
    return document.get("format") == FORMAT


def _has_shape_of_dict(document: dict[Any, Any]) -> bool:
    """Whether it has one column at the top, and no list near it, as a table would."""
    if len(document) != 1:
        return False
    (branches,) = document.values()
    return isinstance(branches, dict) and not any(
        isinstance(each, list) for each in branches.values()
    )


def _is_json_lines(text: str) -> bool:
    first, _, rest = text.strip().partition("\n")
    return first.rstrip().endswith("}") and rest.lstrip().startswith("{")
