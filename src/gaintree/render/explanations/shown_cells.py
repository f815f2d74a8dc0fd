"""How an explanation shows a cell: `age is 31`, or `ltv is 0.92 (amount 92 / price 100)`."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gaintree.cells.derived import codes_by_value, value_of
from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import GROUPED_FROM, format_ordered, format_value, with_unit
from gaintree.tree.formula import date_of, formula_text, part_names
from gaintree.tree.scales import are_other_steps
from gaintree.tree.shown import brief_name, shown_category, shown_cell, shown_name
from gaintree.tree.tree import Tree

NUMBER, NAMED = 0, 1  # in place of a category's code: any number, or one of the `named_numbers`
FEWEST_DIGITS, ALL_DIGITS = 4, 17  # of a number that a formula gave


class ShownCell(NamedTuple):
    opening: str  # `age is 31`
    code: int  # the category's, BLANK, UNSEEN, NUMBER or NAMED: all that the next clause needs


def lead(column: Column) -> str:
    """The words before a cell's value: `age is `."""
    return f"{shown_name(column)} is "


def named_numbers(column: Column) -> list[float]:
    """The numbers that a condition may name alone: a binary column's, and labelled whole ones."""
    if column.profile and column.profile.binary:
        return [0, 1]
    return [number for number in column.value_labels if isinstance(number, int)]


def cell_of(column: Column, encoded: float, given: Any) -> ShownCell:
    """A cell as it is shown, from its number or category code. An unseen value is as `given`."""
    is_blank = math.isnan(encoded) if column.numeric else encoded == BLANK
    if is_blank:
        return ShownCell(f"{lead(column)}blank", BLANK)
    if column.numeric:
        code = NAMED if encoded in named_numbers(column) else NUMBER
        return ShownCell(lead(column) + shown_cell(column, encoded), code)
    value = shown_category(column, int(encoded)) if encoded >= 0 else format_value(given)
    if column.ordinal and encoded >= 0 and are_other_steps(given, column.categories[int(encoded)]):
        value = f"{format_value(given)} (counted as {value})"
    return ShownCell(lead(column) + value, int(encoded))


class DerivedCells:
    """Words the cells of one derived column of a tree."""

    def __init__(self, column: Column, tree: Tree, index: int) -> None:
        assert column.derivation
        self.column, self.formula = column, column.derivation.formula
        self.inputs = {each.name: each for each in column.inputs}
        self.codes = codes_by_value(column)
        splits = tree.splits
        owners = np.repeat(splits.column, np.diff(splits.cut_start))
        self.cuts = np.unique(splits.cuts[owners == index]).tolist()

    def shown(self, row: Mapping[str, float]) -> ShownCell:
        """The cell of a row that has these values in the formula's inputs."""
        value = value_of(self.formula, row.__getitem__)
        if self.column.numeric:
            cell = cell_of(self.column, self._rounded(value), None)
        elif math.isnan(value):
            cell = cell_of(self.column, BLANK, None)
        else:
            names = part_names(self.formula)
            given = names[int(value) - 1] if names else value
            cell = cell_of(self.column, self.codes.get(value, UNSEEN), given)
        return ShownCell(f"{cell.opening} ({self._formula_with_values(row)})", cell.code)

    def _rounded(self, value: float) -> float:
        """A number to a few digits, or to as many as keep it on its side of every cut."""
        if self.column.kind is not Kind.NUMBER or not math.isfinite(value):
            return value
        for digits in range(max(FEWEST_DIGITS, len(str(int(abs(value))))), ALL_DIGITS):
            short = float(f"{value:.{digits}g}")
            if bisect_left(self.cuts, short) == bisect_left(self.cuts, value):
                return short
        return value

    def _formula_with_values(self, row: Mapping[str, float]) -> str:
        numbers = (row[name] for name, each in self.inputs.items() if each.kind is Kind.NUMBER)
        grouped = any(abs(number) >= GROUPED_FROM for number in numbers)  # all of them, or none

        def cell(name: str) -> str:
            column, value = self.inputs[name], row[name]
            shown = brief_name(column)
            if math.isnan(value):
                return f"{shown} blank"
            if grouped and column.kind is Kind.NUMBER:
                return with_unit(column, f"{shown} {value:,}".removesuffix(".0"))
            return f"{shown} {format_ordered(column, value)}"

        return formula_text(date_of(self.formula) or self.formula, cell)


def derived_cells(columns: tuple[Column, ...], tree: Tree) -> dict[int, DerivedCells]:
    """The `DerivedCells` of each derived column that a tree uses, by the column's index."""
    used = (at for at in tree.used_columns if columns[at].derivation)
    return {at: DerivedCells(columns[at], tree, at) for at in used}
