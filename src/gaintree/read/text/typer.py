"""Decides whether text is numbers, dates, durations or categories, and converts it to learn from.

Files, frames and the chunks of a large table all come here, each with a summary of its column.
"""

from dataclasses import replace

import numpy as np

from gaintree.cells.ambiguity import ExampleCell, blank_cure, category_cure
from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import Dates, Durations, Numbers
from gaintree.cells.parsing import TextType
from gaintree.cells.reader import cells_by_row
from gaintree.cells.text_column import TextBlock
from gaintree.errors import Cure, GaintreeError, Notice
from gaintree.read.text.quantities import MANY_QUANTITIES, QuantitySummary, quantity_of
from gaintree.read.text.summary import FEW_NUMBERS, KindSummary, TextRules, TextSummary
from gaintree.tree.column import Kind

NEARLY_ALL = 0.9
FEW_QUANTITIES = 4  # distinct; so few read as well as categories


class NoValidCell(GaintreeError):
    """A column in `numeric` has only words. In one batch of a large table that is no fault."""


def infer_kind(name: str, summary: TextSummary) -> Kind:
    """The kind of a column for which the user has named none.

    It is an error if the column mixes currencies, or is numbers or dates with mistakes.
    """
    best = summary.commonest
    if summary.holds_durations:
        return Kind.DURATION
    if summary.is_blank:
        return Kind.NUMBER
    if summary.is_uniform:
        _refuse_mixed_currencies(name, summary)
        return best.kind
    nearly_all = is_nearly_all(len(best.distinct), best.n_valid, summary.n_filled)
    if nearly_all and best.first_invalid and not summary.holds_codes:
        raise mistake_error(name, best.kind, best.first_invalid, best.rules)
    return Kind.CATEGORY


def holds_quantities(name: str, summary: TextSummary, asked: bool) -> bool:
    """Whether a column is numbers with one unit, or times of day. Mixed units are an error.

    `asked` is whether it is named in `numeric`.
    """
    found, unitless = summary.quantities, summary.unitless
    if not unitless or summary.holds_durations or (found.notation.clock and not found.is_sure):
        return False
    if not (found.n_rows > found.n_bare if asked else _are_surely_quantities(found, unitless)):
        return False
    if len(found.units) > 1 or found.n_bare:
        one, *others = found.units.values()
        other = others[0] if others else summary.kinds[Kind.NUMBER].evidence.bare or "a bare number"
        fault = f"mixes units: {one} and {other}. Write its numbers in one unit"
        if found.notation.clock:
            fault = f"mixes times of day with other numbers: {one} and {other}. Write each as 13:30"
        raise GaintreeError(
            f"Column {name!r} {fault}. Or name the column in `categorical` to keep every value as "
            "a category, or in `ignore`.",
            cures=[category_cure(name), Cure(f"Leave out {name}", {"ignore": [name]})],
        )
    return True


def _are_surely_quantities(found: QuantitySummary, unitless: TextSummary) -> bool:
    """Whether a column's quantities are too many to be meant as categories, and are not codes."""
    n_distinct, is_mixed = len(found.numbers), len(found.units) > 1 or found.n_bare > 0
    if unitless.holds_codes or (is_mixed and not found.is_sure):
        return False
    if found.words:
        n_valid = unitless.kinds[Kind.NUMBER].n_valid
        return n_distinct > MANY_QUANTITIES and n_valid >= NEARLY_ALL * unitless.n_filled
    return n_distinct > (FEW_QUANTITIES if found.is_sure and not is_mixed else FEW_NUMBERS)


def without_units(block: TextBlock) -> TextBlock:
    """A block of a column that `holds_quantities`, with each of them as its number alone."""
    words = np.flatnonzero(block.parsed.types == TextType.WORD.value).tolist()
    found = {code: quantity_of(block.column.texts[code]) for code in words}
    return block.with_texts({code: each.number for code, each in found.items() if each})


def with_units(numbers: Numbers | Dates, found: QuantitySummary) -> Numbers:
    """The numbers of a column that `holds_quantities`, with their unit or as times of day."""
    assert isinstance(numbers, Numbers)
    # An export must know these words, since a table will hold this column as text.
    blanked = sorted({*numbers.blanked_texts, *found.missing_words})
    if found.notation.clock:
        return Durations(as_floats(numbers), notation=found.notation, blanked_texts=blanked)
    notation = replace(numbers.notation, unit=found.notation.unit)
    return replace(numbers, notation=notation, blanked_texts=blanked)


def is_nearly_all(n_distinct: int, n_valid: float, n_filled: float) -> bool:
    """Whether a column has so many numbers or dates that its other cells are likely mistakes."""
    return n_distinct > FEW_NUMBERS and n_valid >= NEARLY_ALL * n_filled


def mistake_error(name: str, kind: Kind, cell: ExampleCell, rules: TextRules) -> GaintreeError:
    """The error for a cell that is not of the kind that nearly all of its column has."""
    if rules.in_file:
        message = (
            f"Column {name!r} holds {kind}s, but also {cell}. Correct the cell, or leave its line "
            "out with --skip-lines. If it means a blank, give it to --blanks. Or name the column "
            "in --numeric to read all such cells as blanks, or in --categorical to read it as "
            "categories (skip_lines=, blanks=, numeric= or categorical= in Python)."
        )
    else:
        message = (
            f"Column {name!r} is nearly all {kind}s, but {cell.place} has {cell.text!r}. If that "
            "means a blank, name it in `blanks`. Or name the column in `numeric` to read all such "
            "cells as blanks, or in `categorical` to keep every value as a category."
        )
    return GaintreeError(message, cures=[blank_cure(name, cell.text), *kind_cures(name, kind)])


def kind_cures(name: str, kind: Kind) -> list[Cure]:
    """The two ways to name a column's kind: as this one, or as categories."""
    return [Cure(f"Read it as {kind}s", {"numeric": [name]}), category_cure(name)]


def _refuse_mixed_currencies(name: str, summary: TextSummary) -> None:
    if len(currencies := summary.commonest.currencies) > 1:
        one, another, *_ = currencies.values()
        raise GaintreeError(
            f"Column {name!r} mixes currencies: {one} and {another}. Convert them, or give "
            "--numeric to disregard the signs or --categorical to read it as categories "
            "(numeric= or categorical= in Python).",
            cures=kind_cures(name, Kind.NUMBER),
        )


def refuse_all_invalid(name: str, summary: KindSummary) -> None:
    """Raises an error if a column in `numeric` has filled cells, and none is of this kind."""
    if summary.n_valid or not summary.first_invalid:
        return
    if summary.rules.in_file:
        raise NoValidCell(
            f"Column {name!r} has no {summary.kind}s, only text such as {summary.first_invalid}. "
            "Take it out of --numeric (numeric= in Python)."
        )
    raise NoValidCell(
        f"Column {name!r} holds no numbers, only text such as "
        f"{next(iter(summary.invalid_texts))!r}. Convert it, or take it out of `numeric`."
    )


def blanked_notice(name: str, kind: Kind, example: str, n_cells: int | None = None) -> Notice:
    """The notice that `numeric` made blanks of a column's invalid cells."""
    total = "" if n_cells is None else f": {n_cells:,} in all"
    return Notice(
        f"In column {name!r}, cells that are not {kind}s, such as {example}, were read as "
        f"blanks{total}.",
        quotes=name,
    )


def convert(
    name: str, block: TextBlock, summary: KindSummary, convention: int | None
) -> Numbers | Dates:
    """A block's cells as floats of the summary's kind, with a blank for each invalid one.

    `summary` is of the whole column, and `convention` is what its evidence settled on.
    """
    kind, evidence = summary.kind, summary.evidence
    evidence.refuse_mixed_percent(name)
    notation = evidence.notation(convention)
    if notation.first_year is not None:
        block = TextBlock(block.column, block.place, block.objects, notation.first_year)
    by_text = block.read(kind, convention or 0, summary.rules.reads_other_forms)
    offsets = block.offsets() if kind is Kind.DATE else None
    cells = cells_by_row(block, kind, by_text, offsets, notation)
    return replace(cells, blanked_texts=sorted(summary.invalid_texts))
