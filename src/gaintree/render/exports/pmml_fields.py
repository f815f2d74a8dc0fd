"""How columns are declared in PMML, and how a scorer finds a cell's category."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias
from xml.etree.ElementTree import Element

from gaintree.cells.blanks import blank_floats
from gaintree.cells.frame import BLANK
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError
from gaintree.render.exports.cases import comparisons
from gaintree.render.exports.categories import Spellings, numbers_as_text
from gaintree.render.exports.pmml_formulas import FormulaField
from gaintree.render.exports.pmml_xml import (
    call,
    constant,
    derived,
    element,
    field_ref,
    times_among,
    written,
)
from gaintree.tree.column import Column, Kind
from gaintree.tree.conditions import Condition

OPERATORS = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual"}
UNITS = {Kind.DATE: "seconds since 1970-01-01 UTC", Kind.DURATION: "seconds"}
TRIMMED = "".join(map(chr, range(33)))  # by Java, in which scorers are written


class DeclaredField:
    """A column of the tree, under a type in which scorers change none of its cells.

    pypmml rounds 1.5 to fit an integer field, and can take a blank in a boolean one for false.
    JPMML's integers have 32 bits. So a field is a double or else text.
    """

    def __init__(self, column: Column, prefix: str) -> None:
        """`prefix` starts no column's name."""
        if column.numeric and column.notation.zone:
            raise GaintreeError(
                f"PMML has no time zones, so it cannot read {column.name!r} on its own clock. "
                "Export to Python, or remove the zone from the dates and learn the tree again."
            )
        self.column, self.name, self._prefix = column, written(column.name), prefix
        doubles = all(
            isinstance(value, float) or (type(value) is int and abs(value) < 2**53)
            for value in column.categories
        )
        self.type = "double" if doubles else "string"
        self.tested = self.name if doubles else self._step("category")  # what predicates read
        if not doubles:
            matcher = Matcher.of(column)
            self._spellings = Spellings(matcher, _aliases(matcher), _trim, str.lower)

    def declaration(self) -> Element:
        # pypmml confuses a categorical double with its index, so none is declared.
        optype = "continuous" if self.type == "double" else "categorical"
        declared = element("DataField", name=self.name, optype=optype, dataType=self.type)
        if self.type == "double":
            for value in ["NaN", *map(written, blank_floats(self.column))]:
                declared.append(element("Value", value=value, property="missing"))
        notation = self.column.notation
        unit = "seconds since midnight" if notation.clock else UNITS.get(self.column.kind)
        if self.column.numeric and (unit := notation.unit or unit):
            declared.set("displayName", f"{self.name} ({unit})")
        return declared

    def values(self, codes: Iterable[int]) -> list[str]:
        """The values that the field `tested` has for these categories."""
        if self.type == "double":
            return [written(self.column.categories[code]) for code in codes]
        keys = (key for code in codes for key in self._spellings.by_code.get(code, ()))
        return list(dict.fromkeys(written(k.text.lower() if k.any_case else k.text) for k in keys))

    def steps(self) -> Iterator[Element]:
        """The derived fields that lead to `tested`."""
        if self.type == "double":
            return
        spellings = self._spellings
        key = call("lowercase", call("trimBlanks", field_ref(self.name)))
        if spellings.keep_case:
            trimmed, lowered = self._step("trimmed"), self._step("lowered")
            yield self._derived(trimmed, call("trimBlanks", field_ref(self.name)))
            yield self._derived(lowered, key)
            cased = _is_among(lowered, {written(text.lower()) for text in spellings.keep_case})
            key = call("if", cased, field_ref(trimmed), field_ref(lowered))
            if spaced := set(map(written, spellings.keep_spaces)):
                key = call("if", _is_among(trimmed, spaced), field_ref(self.name), key)
        if blanks := self.values([BLANK]):
            yield self._derived(self._step("key"), key)
            present = call("equal", times_among(self._step("key"), blanks), constant(0))
            key = call("if", present, field_ref(self._step("key")))
        yield self._derived(self.tested, key)

    def _derived(self, name: str, value: Element) -> Element:
        """A derived field of text, missing where the cell is, as JPMML's functions refuse that."""
        present = call("isNotMissing", field_ref(self.name))
        return derived(name, call("if", present, value), "string")

    def _step(self, word: str) -> str:
        return f"{self._prefix} {word} of {self.name}"


PmmlField: TypeAlias = DeclaredField | FormulaField


def _aliases(matcher: Matcher) -> dict[str, int]:
    """What a scorer makes of a number that is given for a field of text."""
    whole = {f"{n}.0": code for n, code in matcher.numbers.items() if type(n) is int}
    return whole | numbers_as_text(matcher)


def _trim(text: str) -> str:
    return text.strip(TRIMMED)


def _is_among(field: str, values: set[str]) -> Element:
    return call("greaterThan", times_among(field, sorted(values)), constant(0))


def operators(condition: Condition) -> list[tuple[str, float]]:
    return [(OPERATORS[sign], bound) for sign, bound in comparisons(condition)]
