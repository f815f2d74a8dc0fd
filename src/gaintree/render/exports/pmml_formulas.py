"""How a scorer works out a derived column: by a derived field for each operation."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from gaintree.cells.derived import codes_by_value
from gaintree.render.exports.pmml_xml import call, constant, derived, field_ref, written
from gaintree.tree.column import DAY, HOUR, Column
from gaintree.tree.formula import NEGATIVE, PARTS, evaluate_formula

DAYS_BEFORE_1970 = 719_468  # from 1 March of the year 0
DAYS_IN_400_YEARS, DAYS_IN_4_YEARS, DAYS_IN_5_MONTHS = 146_097, 1_461, 153


class FormulaField:
    """A derived column, as a double. It is used as a `DeclaredField` is."""

    type = "double"

    def __init__(self, column: Column, prefix: str) -> None:
        """`prefix` starts no column's name."""
        assert column.derivation
        self.tested, self._prefix = written(column.name), prefix
        self._codes = codes_by_value(column)
        self._steps: list[Element] = []
        value = evaluate_formula(column.derivation.formula, field_ref, constant, self._operation)
        self._steps.append(derived(self.tested, value))

    def values(self, codes: Iterable[int]) -> list[str]:
        """The values that the field `tested` has for these categories."""
        wanted = set(codes)
        return [written(value) for value, code in self._codes.items() if code in wanted]

    def steps(self) -> Iterator[Element]:
        return iter(self._steps)

    def _operation(self, operator: str, *operands: Element) -> Element:
        if operator in PARTS:
            return self._part(operator, *operands)
        if operator == NEGATIVE:
            return self._step(call("*", constant(-1), *operands))
        # A result that is not a number, as that of infinity less infinity, is a blank.
        result = call(operator, *operands)
        result.set("invalidValueTreatment", "asMissing")
        if operator == "/":
            is_not_zero = call("notEqual", operands[1], constant(0))
            result = _unless_blank(operands[1], call("if", is_not_zero, result))
        return self._step(result)

    def _part(self, part: str, seconds: Element) -> Element:
        """A part of a date, counted from its seconds, as PMML has no function for it."""
        days = self._quotient(seconds, DAY)
        if part == "hour":
            return self._sum(self._quotient(seconds, HOUR), -24, days)
        if part == "weekday":
            return self._sum(days, -7, self._quotient(days, 7, plus=3), plus=4)
        # Years are taken to start in March, which puts each leap day at the end of one.
        days = self._step(call("+", days, constant(DAYS_BEFORE_1970)))
        centuries = self._quotient(days, DAYS_IN_400_YEARS, times=4, plus=3)
        days = self._sum(days, -1, self._quotient(centuries, 4, times=DAYS_IN_400_YEARS))
        years = self._quotient(days, DAYS_IN_4_YEARS, times=4, plus=3)
        days = self._sum(days, -1, self._quotient(years, 4, times=DAYS_IN_4_YEARS))
        months = self._quotient(days, DAYS_IN_5_MONTHS, times=5, plus=2)
        if part == "day":
            before = self._quotient(months, 5, times=DAYS_IN_5_MONTHS, plus=2)
            return self._sum(days, -1, before, plus=1)
        is_next_year = self._quotient(months, 10)
        if part == "month":
            return self._sum(months, -12, is_next_year, plus=3)
        return self._sum(self._sum(years, 100, centuries), 1, is_next_year)

    def _quotient(self, number: Element, divisor: int, times: int = 1, plus: int = 0) -> Element:
        """`(times * number + plus) // divisor`."""
        whole = call("*", constant(times), number) if times != 1 else number
        whole = call("+", whole, constant(plus)) if plus else whole
        return self._step(_unless_blank(number, call("floor", call("/", whole, constant(divisor)))))

    def _sum(self, number: Element, times: int, other: Element, plus: int = 0) -> Element:
        """`number + times * other + plus`."""
        total = call("+", number, call("*", constant(times), other))
        return self._step(call("+", total, constant(plus)) if plus else total)

    def _step(self, value: Element) -> Element:
        """Adds a field for a value, and refers to it. So nothing nests deeply or is repeated."""
        name = f"{self._prefix} step {len(self._steps) + 1} of {self.tested}"
        self._steps.append(derived(name, value))
        return field_ref(name)


def _unless_blank(operand: Element, value: Element) -> Element:
    """A value, or missing where the operand is. Only JPMML's arithmetic passes a blank on."""
    return call("if", call("isNotMissing", operand), value)
