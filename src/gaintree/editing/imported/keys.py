"""Reads the keys of a nested dict's node as a Split: the reverse of what `to_dict` writes."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.matcher import Matcher
from gaintree.cells.reader import CellReader
from gaintree.cells.values import plain
from gaintree.editing.branching import threshold_of
from gaintree.errors import GaintreeError, suggestion
from gaintree.tree.column import DAY, Column, Kind
from gaintree.tree.formatting import format_ordered
from gaintree.tree.split import STOP, Split

QUOTED = r'"(?:[^"\\]|\\.)*"'
MEMBER = re.compile(rf"\s*({QUOTED}|[^,]+)\s*(?:,|\Z)", re.DOTALL)
LIST = re.compile(r"(not )?in \{(.*)\}", re.DOTALL)
EQUALS = re.compile(r"(?:(!= ?|is not )|==? ?|is )(.+)", re.DOTALL)
# By each sign: whether it is an upper bound, and whether a range would leave the value below it.
SIGNS = {
    **dict.fromkeys(["<=", "≤", "at or before "], (True, True)),
    **dict.fromkeys([">=", "≥", "on or after "], (False, False)),
    **dict.fromkeys(["<", "before "], (True, False)),
    **dict.fromkeys([">", "after "], (False, True)),
}
SIGN = re.compile("|".join(SIGNS))
BETWEEN_BOUNDS = re.compile(rf" and (?={SIGN.pattern})")
BLANK_TEXTS = ("is blank", "null", "NaN")  # the last two are how JSON writes None and NaN as keys
OTHER_ENDINGS = (" or other", " or unseen")


class KeyMisfit(Exception):
    """Keys that do not suit their column. The message continues "Node 3 of the dict".

    `kind` is another way to read the column, under which they might.
    """

    def __init__(self, message: str, kind: Kind | None = None) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class KeyCells:
    """The cells that one key takes: a range, some categories, or all but some; and the blanks."""

    span: tuple[float, float] | None = None  # over the first, and at most the second
    codes: tuple[int, ...] = ()
    excluded: tuple[int, ...] | None = None
    blank: bool = False
    other: bool = False  # the values that no key names


class KeyedSplit(NamedTuple):
    """A split, with how its branches stand to the keys."""

    split: Split
    keys: Sequence[int]  # the place of each branch's key
    # Whether the branch for unseen values is worded by what it excludes, and so lacks its group.
    is_negated: bool = False


def is_condition(key: Any) -> bool:
    """Whether a key is written as `to_dict` writes a threshold or a group, and is not one value."""
    starts = (*(f"{sign.strip()} " for sign in SIGNS), "in {", "not in {", "!= ", "is not ")
    if not isinstance(key, str):
        return isinstance(key, tuple | frozenset)
    return key.startswith((*starts, "is blank or ")) or key.endswith((" or blank", *OTHER_ENDINGS))


def is_comparison(key: Any) -> bool:
    return isinstance(key, str) and bool(SIGN.match(key.removeprefix("is blank or ").lstrip()))


class KeyReader:
    """Reads keys as values of one column, by the rules for a cell in prediction."""

    def __init__(self, index: int, column: Column) -> None:
        self.index, self.column, self._matcher = index, column, Matcher.of(column)

    def split(self, keys: Sequence[Any]) -> KeyedSplit:
        """The split that has a branch for each key. What no key takes stops at the node."""
        cells = list(map(self._cells, keys))
        blanks = [at for at, each in enumerate(cells) if each.blank]
        if len(blanks) > 1:
            raise _overlap(keys, blanks[0], blanks[1], "blanks")
        found = self._at_cuts(keys, cells) if self.column.numeric else self._in_groups(keys, cells)
        if not blanks:
            return found
        split = replace(found.split, blank=found.keys.index(blanks[0]), saw_blank=True)
        return found._replace(split=split)

    def _at_cuts(self, keys: Sequence[Any], cells: Sequence[KeyCells]) -> KeyedSplit:
        ranges = sorted((each.span, at) for at, each in enumerate(cells) if each.span)
        if len(keys) < 2 or not ranges:
            raise KeyMisfit(
                f"has only the key {keys[0]!r} for {self.column.name!r}. Add a key for the rest."
            )
        for ((_, high), before), ((low, _), after) in pairwise(ranges):
            if low < high:
                raise _overlap(keys, before, after, f"some values of {self.column.name!r}")
            if low > high:
                raise self._gap(f"between the keys {keys[before]!r} and {keys[after]!r}")
        ((low, _), first), ((_, high), last) = ranges[0], ranges[-1]
        if low > -math.inf:
            raise self._gap(f"below the key {keys[first]!r}")
        if high < math.inf:
            raise self._gap(f"above the key {keys[last]!r}")
        order = [at for _, at in ranges] + [at for at, each in enumerate(cells) if not each.span]
        cuts = tuple(span[1] for span, _ in ranges[:-1])
        return KeyedSplit(Split(self.index, len(keys), cuts), order)

    def _gap(self, where: str) -> KeyMisfit:
        return KeyMisfit(f"has no branch for {self.column.name!r} {where}. Add a key for that.")

    def _in_groups(self, keys: Sequence[Any], cells: Sequence[KeyCells]) -> KeyedSplit:
        column, owners = self.column, dict[int, int]()
        for at, each in enumerate(cells):
            for code in each.codes:
                if owners.setdefault(code, at) != at:
                    raise _overlap(keys, owners[code], at, repr(column.categories[code]))
        rest = [at for at, each in enumerate(cells) if each.other or each.excluded is not None]
        if len(rest) > 1:
            raise _overlap(keys, rest[0], rest[1], "all other values")
        groups = [tuple(sorted(set(each.codes))) for each in cells]
        excluded = cells[rest[0]].excluded if rest else None
        if excluded is not None:
            for code in owners.keys() - excluded:
                raise _overlap(keys, owners[code], rest[0], repr(column.categories[code]))
            for code in excluded - owners.keys():
                raise self._gap(f"where it is {column.categories[code]!r}")
            left = (code for code in range(len(column.categories)) if code not in owners)
            groups[rest[0]] = tuple(left) if column.ordinal else _first_of(left)
        if not any(groups):
            raise KeyMisfit(f"names no value of {column.name!r}. Add a key for each.")

        def place(at: int) -> tuple[bool, tuple[int, ...]]:
            return not groups[at], groups[at][:1] if column.ordinal else ()

        order = sorted(range(len(keys)), key=place)
        if column.ordinal and any(each[-1] - each[0] >= len(each) for each in filter(None, groups)):
            raise KeyMisfit(
                f"groups levels of {column.name!r} that are not neighbours. Make each group a run "
                "of its levels, or take it out of `ordered`.",
                Kind.CATEGORY,
            )
        split = Split(
            self.index,
            len(keys),
            groups=tuple(groups[at] for at in order),
            unseen=order.index(rest[0]) if rest else STOP,
            saw_other=bool(rest) and excluded is None,
        )
        return KeyedSplit(split, order, excluded is not None and not column.ordinal)

    def _cells(self, key: Any) -> KeyCells:
        if isinstance(key, tuple | frozenset) and key:
            return self._listed(key)
        if not isinstance(key, str) or self._is_value(key):
            return self._listed([key])
        text = key.strip()
        if text.startswith("(") and text.endswith(")"):  # as beside a category of that name
            n_brackets = len(text) - len(text.lstrip("("))
            text = text[n_brackets:-n_brackets]
        if text in (*BLANK_TEXTS, ""):
            return KeyCells(blank=True)
        test = text.removeprefix("is blank or ").removesuffix(" or blank")
        blank, other = test != text, test.endswith(OTHER_ENDINGS)
        found = self._tested(test.rsplit(" or ", 1)[0] if other else test, key)
        return replace(found, blank=found.blank or blank, other=found.other or other)

    def _is_value(self, text: str) -> bool:
        """Whether some text is a cell of the column, as `<=30` is in some textbooks' tables."""
        return not self.column.numeric and self._matcher.code(text) != UNSEEN

    def _tested(self, test: str, key: str) -> KeyCells:
        """The cells that meet a condition, which says nothing of blanks or of other values."""
        if test in ("is not blank", "is anything"):
            values = (
                KeyCells((-math.inf, math.inf)) if self.column.numeric else KeyCells(excluded=())
            )
            return replace(values, blank=test == "is anything")
        if test in ("is nothing", "is unseen") and not self.column.numeric:
            return KeyCells(other=True)
        if SIGN.match(test):
            return self._range(test, key)
        if match := LIST.fullmatch(test):
            found = self._listed([_unquoted(each) for each in MEMBER.findall(match[2])] or [key])
        elif match := EQUALS.fullmatch(test):
            found = self._listed([_unquoted(match[2])])
        else:
            return self._listed([test])
        return KeyCells(excluded=found.codes) if match[1] else found

    def _listed(self, values: Any) -> KeyCells:
        codes = list(map(self._code, values))
        return KeyCells(codes=tuple(each for each in codes if each != BLANK), blank=BLANK in codes)

    def _code(self, value: Any) -> int:
        column, cell = self.column, None
        with suppress(GaintreeError, TypeError):
            if (cell := plain(value)) is None:
                return BLANK
        if column.numeric:
            raise KeyMisfit(
                f"has the key {value!r}, but {column.name!r} is read as {column.kind}s, which are "
                "cut. Write keys such as '<= 5' and '> 5', or name it in `categorical`.",
                Kind.CATEGORY,
            )
        if cell is None or (code := self._matcher.code(cell)) == UNSEEN:
            raise KeyMisfit(
                f"has a branch for {value!r}, and no row of the table has that in "
                f"{column.name!r}. {suggestion(value, map(str, column.categories))}"
            )
        return code

    def _range(self, test: str, key: str) -> KeyCells:
        column, bounds = self.column, [-math.inf, math.inf]
        if not (column.numeric or column.ordinal):
            raise KeyMisfit(
                f"has the key {key!r}, but {column.name!r} is read as categories with no order, "
                f"and none is called that. Give its levels in `ordered`, or a key for each value. "
                f"{suggestion(key, map(str, column.categories))}",
                Kind.NUMBER,
            )
        for part in BETWEEN_BOUNDS.split(test, 1):
            match = SIGN.match(part)
            assert match
            is_upper, is_below = SIGNS[match[0]]
            value = self._bound(text := part[match.end() :].strip(), key)
            just_under = math.nextafter(value, -math.inf)
            bounds[is_upper] = threshold_of(column, text, value) if is_below else just_under
        low, high = bounds
        codes = tuple(code for code in range(len(column.categories)) if low < code <= high)
        if low >= high or (column.ordinal and not codes):
            raise KeyMisfit(f"has the key {key!r}, which no value can meet. Correct it.")
        return KeyCells(codes=codes) if column.ordinal else KeyCells((low + 0.0, high + 0.0))

    def _bound(self, text: str, key: str) -> float:
        """A threshold as a number, or as a level's code."""
        column, value = self.column, math.nan
        if column.ordinal:
            code = self._code(_unquoted(text))
            value = math.nan if code == BLANK else code
        elif column.notation.clock and text == format_ordered(column, DAY):
            value = DAY
        else:
            with suppress(ValueError):  # as a cell that cannot be read raises, too
                value = self._number(text)
        if math.isnan(value):
            held = "levels" if column.ordinal else f"{column.kind}s"
            raise KeyMisfit(
                f"has the key {key!r}, but {column.name!r} holds {held}, and {text!r} is not one. "
                "Give a threshold like its cells."
            )
        return value

    def _number(self, text: str) -> float:
        column = self.column
        if column.kind is Kind.NUMBER:
            with suppress(ValueError):  # whatever the file's notation, `to_dict` writes Python's
                return float(text.removesuffix(column.notation.unit or ""))
        # A threshold may be a value that the column takes for a blank.
        return CellReader(replace(column, blanks=())).read(text)


def _first_of(codes: Iterator[int]) -> tuple[int, ...]:
    code = next(codes, None)
    return () if code is None else (code,)


def _unquoted(text: str) -> str:
    """A value as it was before `format_value` put it in quotes, if it did."""
    if re.fullmatch(QUOTED, text := text.strip(), re.DOTALL):
        with suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(text))
    return text


def _overlap(keys: Sequence[Any], first: int, second: int, what: str) -> KeyMisfit:
    return KeyMisfit(
        f"has the keys {keys[first]!r} and {keys[second]!r}, which both take {what}. "
        "Give each value one branch."
    )
