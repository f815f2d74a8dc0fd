"""The options of `learn`, grouped by the stage that reads them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields
from typing import Any

from gaintree.errors import GaintreeError, suggestion

# The options that a model keeps. Its tree keeps the decision.
KEPT = (
    "task", "categorical", "numeric", "ignore", "counts", "weights", "class_weight", "max_depth",
    "max_leaves", "min_leaf", "prune", "split_first", "criterion", "monotone", "derive",
    "blanks",
)  # fmt: skip


@dataclass(frozen=True)
class FileOptions:
    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    header: bool | None = None
    skip_lines: Sequence[int] | None = None


@dataclass(frozen=True)
class TableOptions:
    target: Any = None  # a column's name, the labels themselves, or None for the last column
    task: str | None = None
    columns: Sequence[str] | None = None
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    ignore: Sequence[str] = ()
    counts: Any = None
    weights: Any = None
    exposure: Any = None
    duration: Any = None
    horizon: Any = None
    positive: Any = None  # a tree's option too; here it says how the target is read
    class_weight: str | Mapping[Any, float] | None = None
    ordered: Mapping[str, Sequence[Any]] | None = None
    derive: Mapping[str, str] | None = None
    blanks: Any = ()


@dataclass(frozen=True)
class TreeOptions:
    algorithm: str = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None
    prune: bool | str | None = None
    split_first: Sequence[str] = ()
    threads: int | None = None
    memory_limit: str | int | None = None
    time_limit: float | None = None
    criterion: str | None = None
    monotone: Mapping[str, str] | None = None
    validation: Any = None
    positive: Any = None
    costs: Mapping[Any, Any] | None = None
    cutoff: float | None = None
    min_recall: float | None = None


GROUPS = (TableOptions, TreeOptions, FileOptions)
NAMES = [each.name for group in GROUPS for each in fields(group)]


def grouped(
    caller: str, options: Mapping[str, Any], known: Sequence[str] = NAMES
) -> tuple[TableOptions, TreeOptions, FileOptions]:
    """Sorts keyword arguments into their groups, refusing any that is not `known`."""
    for name in options:
        if name not in known:
            raise GaintreeError(f"`{caller}` has no option `{name}`. {suggestion(name, known)}")
    # An option may be read more than once, which an iterator does not allow.
    options = {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in options.items()
    }

    def given(group: type) -> dict[str, Any]:
        return {each.name: options[each.name] for each in fields(group) if each.name in options}

    table, tree, files = map(given, GROUPS)
    return TableOptions(**table), TreeOptions(**tree), FileOptions(**files)


def is_a(value: object, kind: type) -> bool:
    """Whether an option is a number of this kind. True and False are not."""
    return isinstance(value, kind) and not isinstance(value, bool)


def remembered(table: TableOptions, tree: TreeOptions) -> dict[str, Any]:
    """The options that shaped a tree and were not left at their defaults, as plain values.

    Data is not kept: labels, counts or weights that were given as arrays, a validation table, or
    the levels of `ordered`, which the schema has for the columns that the tree uses.
    """
    given = {name: value for name, value in (vars(table) | vars(tree)).items() if name in KEPT}
    for name in ("counts", "weights"):
        given[name] = given[name] if isinstance(given[name], str) else None
    for name in ("categorical", "numeric", "ignore", "split_first", "blanks"):
        given[name] = [given[name]] if isinstance(given[name], str) else given[name]
    plain = {name: _plain(value) for name, value in given.items()}
    return {name: value for name, value in plain.items() if value not in (None, [], {})}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Set):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(_plain, value))
    finite = type(value) is float and math.isfinite(value)
    return value if value is None or finite or type(value) in (bool, int) else str(value)
