"""Turns what is typed or chosen in the studio's form into the value of an option."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gaintree.cells.blanks import given_blanks
from gaintree.cells.matcher import parse_scalar
from gaintree.errors import GaintreeError
from gaintree.options import OPTIONS

# The options that name a file. The page can only upload one: it never sends a path.
FILES = ("labels", "validation", "test")
LABELS_OFF = "none"
TRUTHS = {"True": True, "False": False}


def changed_value(option: str, old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    """An option's value, once the field with this key holds these texts.

    Text that should be a number and is not stays text. The option's own check then refuses it, and
    no tree is grown until it is mended.
    """
    if option in BY_KEY:
        return BY_KEY[option](old, key, texts)
    if not texts:
        return None
    if option == "labels" and list(texts) == [LABELS_OFF]:
        return False
    if option in FILES or option == "memory_limit" or option not in OPTIONS or key:
        raise GaintreeError(f"The page has no such field for {option!r}.")
    flag = OPTIONS[option].flag
    if option == "skip_lines":
        return list(map(_number, texts))
    if flag.type == list[str] or (option == "positive" and len(texts) > 1):
        return list(texts)
    if flag.type is bool:
        return TRUTHS.get(texts[0], texts[0])
    return _number(texts[0]) if flag.type in (int, float) else texts[0]


def _number(text: str) -> Any:
    """The number that a text spells, as 1,000 or 0,5 or 20% do, or else the text."""
    digits = text.strip().removesuffix("%").strip()
    for mark in ",." if digits.startswith("0,") else ".,":
        number = parse_scalar(digits, mark)
        if type(number) in (int, float) and number is not None:
            return number / 100 if text.strip().endswith("%") else number
    return text


def _with_entry(old: Any, key: Sequence[str], value: Any) -> dict[Any, Any]:
    """A mapping with the entry at this key changed, or removed if the value is None."""
    if not key:
        raise GaintreeError("That field is for a column or a class. Name one.")
    entries = dict(old) if isinstance(old, Mapping) else {}
    name = next((each for each in entries if str(each) == key[0]), key[0])
    if len(key) > 1:
        value = _with_entry(entries.get(name), key[1:], value) or None
    entries[name] = value
    return {name: each for name, each in entries.items() if each is not None}


def _text_by_key(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    return _with_entry(old, key, texts[0] if texts else None)


def _number_by_key(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    return _with_entry(old, key, _number(texts[0]) if texts else None)


def _levels(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    return _with_entry(old, key, list(texts) or None)


def _class_weight(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    return _number_by_key(old, key, texts) if key else next(iter(texts), None)


def _blanks(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    given = given_blanks(old or ())
    anywhere = list(given.anywhere if key else texts)
    by_column = {name: list(each) for name, each in given.by_column.items()}
    if key:
        by_column = _levels(by_column, key, texts)
    return [*anywhere, by_column] if by_column else anywhere


def _names(old: Any, key: Sequence[str], texts: Sequence[str]) -> Any:
    """The columns' names, with one changed. `old` has them all."""
    if len(key) != 1 or key[0] not in map(str, range(len(old or ()))):
        raise GaintreeError("There is no such column to name.")
    if not texts:
        raise GaintreeError("A column needs a name.")
    return [texts[0] if str(at) == key[0] else name for at, name in enumerate(old)]


# The options that have a field for each column or class.
BY_KEY: dict[str, Callable[[Any, Sequence[str], Sequence[str]], Any]] = {
    "blanks": _blanks,
    "class_weight": _class_weight,
    "columns": _names,
    "costs": _number_by_key,
    "derive": _text_by_key,
    "monotone": _text_by_key,
    "ordered": _levels,
}
