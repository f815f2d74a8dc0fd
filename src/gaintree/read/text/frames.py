"""Types the text in a frame, or in the value counts of a large table's column.

A frame has types of its own, so its text was probably meant as text. It is categories unless it
leaves no doubt, and its digits may be codes, so they are numbers only on request.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from gaintree.cells.ambiguity import ExampleCell
from gaintree.cells.conversion import count_rows, first_row, present
from gaintree.cells.durations import is_duration
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.cells.numerals import is_code, is_number, is_plain, plain_number
from gaintree.cells.parsing import TextType, text_type
from gaintree.cells.reader import kind_of_cells
from gaintree.cells.text_column import TextBlock
from gaintree.errors import Cure, GaintreeError, Notice
from gaintree.read.text import typer
from gaintree.read.text.quantities import MOST_WORDS, quantity_of
from gaintree.read.text.summary import FEW_NUMBERS, FRAME_RULES, KindSummary, TextSummary
from gaintree.support.arrays import Floats
from gaintree.tree.column import Kind, Value

KINDS = (Kind.NUMBER, Kind.DATE, Kind.DURATION)  # in the order in which they are tried
MANY_NUMERALS = 20  # distinct; more numbers held as text are unlikely to be meant as categories
FEW_WORDS = 2
NUMBER_STARTS = " +-.0123456789iI"  # text that starts otherwise need not be parsed


def infer_cells(name: str, cells: Cells, place: Callable[[int], str]) -> Numbers | Dates | None:
    """The numbers, dates or durations that a column of text spells.

    It is None if the column is not text, or is to stay categories. What would be an error in a
    file, such as a date that can be read in two ways, leaves a frame's column as categories.
    """
    if not isinstance(cells, Categories) or cells.declared:
        return None
    if quantities := _quantities(name, cells, place, asked=False):
        return quantities
    if not (kind := _possible_kind(cells)):
        return None
    block, summary = TextBlock.of(cells, place), TextSummary(FRAME_RULES, [kind])
    summary.add(block)
    try:
        is_of_kind = typer.infer_kind(name, summary) is kind
        return _convert(name, block, summary.kinds[kind]) if is_of_kind else None
    except GaintreeError:
        return None


def _quantities(
    name: str, cells: Categories, place: Callable[[int], str], asked: bool
) -> Numbers | None:
    """A column of text as numbers with a unit or as times of day, or None if it is not those.

    `asked` is whether it is named in `numeric`, so that its other cells are blanks.
    """
    texts = (each for each in cells.values if isinstance(each, str))
    words = (text for text in texts if text_type(text) is TextType.WORD)
    if not any(map(quantity_of, islice(words, MOST_WORDS + 1))):  # which settles most columns
        return None
    block, summary = TextBlock.of(cells, place), TextSummary(FRAME_RULES, [Kind.NUMBER])
    summary.add(block)
    if not (summary.unitless and typer.holds_quantities(name, summary, asked)):
        return None
    if not asked:
        typer.infer_kind(name, summary.unitless)  # which refuses a mistake
    numbers = _convert(name, typer.without_units(block), summary.unitless.commonest)
    return typer.with_units(numbers, summary.quantities)


def _possible_kind(cells: Categories) -> Kind | None:
    """The only kind that the text can have. Its first value spares most columns a summary.

    Digits can be numbers only if they are plain, and a word in `blanks` is what made them text.
    """

    def texts() -> Iterator[str]:
        values = (str(cells.values[code]) for code in used)
        return (text for text in values if text_type(text) > TextType.MISSING)

    used = present(cells)
    first = next(texts(), "")
    if text_type(first) is TextType.DATE:
        return Kind.DATE
    if text_type(first) is not TextType.NUMBER:
        return Kind.DURATION if is_duration(first) else None
    had_word = any(text_type(text) is not TextType.NUMBER for text in cells.blanked_texts)
    if had_word and all(plain_number(text) is not None for text in texts()):
        return Kind.NUMBER
    return None


def coerce_cells(frame: Frame, name: str, cells: Categories) -> Numbers | Dates:
    """The text of a column in `numeric`, as the one of the KINDS that most cells have.

    The other cells are blanks, of which the frame gets a notice.
    """
    converted = _quantities(name, cells, frame.place, True) or _commonest_kind(frame, name, cells)
    if invalid := [text for text in converted.blanked_texts if text_type(text) > TextType.MISSING]:
        frame.notices.append(typer.blanked_notice(name, kind_of_cells(converted), repr(invalid[0])))
    return converted


def _commonest_kind(frame: Frame, name: str, cells: Categories) -> Numbers | Dates:
    block = TextBlock.of(cells, frame.place)
    summary = _summary(block, KINDS[0])
    if 2 * summary.n_valid < block.n_filled:
        # A number is valid as a duration too, but says nothing for that kind.
        n_numbers = summary.n_valid
        dates, durations = (_summary(block, kind) for kind in KINDS[1:])
        votes = {summary: n_numbers, dates: dates.n_valid, durations: durations.n_valid - n_numbers}
        summary = max(votes, key=votes.__getitem__)
    typer.refuse_all_invalid(name, summary)
    return _convert(name, block, summary)


def coerce_numbers(name: str, cells: Categories, place: Callable[[int], str]) -> Numbers | Dates:
    """A column of text as numbers, with a blank for each cell that is none."""
    if quantities := _quantities(name, cells, place, asked=True):
        return quantities
    block = TextBlock.of(cells, place)
    return _convert(name, block, _summary(block, Kind.NUMBER))


def formula_input(name: str, cells: Categories, place: Callable[[int], str]) -> Numbers | Dates:
    """The text of a column that a formula reads, as the first of the KINDS that every cell has."""
    if quantities := _quantities(name, cells, place, asked=False):
        return quantities
    block = TextBlock.of(cells, place)
    for kind in KINDS:
        converted = _convert(name, block, summary := _summary(block, kind))
        if not summary.first_invalid:
            return converted
    invalid = min(map(block.invalid, KINDS), key=np.count_nonzero)
    row = first_row(block.column.by_row(invalid, False))
    problem = (
        f"A formula needs numbers, dates or durations, but in column {name!r}, "
        f"{place(row)} has {cells.values[cells.codes[row]]!r}."
    )
    if np.count_nonzero(invalid) == len(present(cells)):
        raise GaintreeError(f"{problem} Take that column out of the formula.")
    raise GaintreeError(
        f"{problem} Correct it, or name the column in `numeric` to read such cells as blanks.",
        cures=[Cure("Read such cells as blanks", {"numeric": [name]})],
    )


def _summary(block: TextBlock, kind: Kind) -> KindSummary:
    summary = KindSummary(kind, FRAME_RULES)
    summary.add(block)
    return summary


def _convert(name: str, block: TextBlock, summary: KindSummary) -> Numbers | Dates:
    """Converts a whole column. A frame has no options to settle its convention."""
    convention = summary.evidence.settle(name, None, summary.customary)
    return typer.convert(name, block, summary, convention)


def refuse_numbers_as_text(
    frame: Frame, name: str, cells: Categories, counts: Floats | None
) -> None:
    """Raises an error, or adds a notice, if a column of text is nearly all plain numbers.

    One word turns a library's column of numbers into text, from which a tree learns nothing. Even
    `NA` or `$5` does that, so here they are mistakes, which they are not in a file.
    """
    if cells.declared or len(cells.values) <= FEW_NUMBERS:
        return
    used, n_words, n_rows = present(cells), 0, frame.total_rows(counts)
    most_words = n_rows - typer.NEARLY_ALL * n_rows  # each takes a row at least
    is_numeral = np.zeros(len(cells.values) + 1, bool)
    for code in used:
        is_numeral[code] = found = _is_plain_number(cells.values[code])
        n_words += not found
        if n_words > most_words:
            return
    n_distinct = len(used) - n_words
    if n_distinct <= FEW_NUMBERS:  # which saves a look at the rows
        return
    filled, numbers = cells.codes >= 0, is_numeral[cells.codes]
    if not typer.is_nearly_all(n_distinct, count_rows(numbers, counts), count_rows(filled, counts)):
        return
    if n_words:
        row = first_row(filled & ~numbers)
        word = ExampleCell(frame.place(row), str(cells.values[cells.codes[row]]))
        raise typer.mistake_error(name, Kind.NUMBER, word, FRAME_RULES)
    if n_distinct <= MANY_NUMERALS:
        return
    if any("." in str(cells.values[code]) for code in used):
        row = first_row(filled)
        raise GaintreeError(
            f"Column {name!r} holds numbers as text: {frame.place(row)} has "
            f"{cells.values[cells.codes[row]]!r}. Name the column in `numeric` to read them as "
            "numbers, or in `categorical` to keep every value as a category.",
            cures=typer.kind_cures(name, Kind.NUMBER),
        )
    frame.notices.append(
        f"Column {name!r} holds whole numbers as text, so they are categories. "
        "Name it in `numeric` if their order matters."
    )


def _is_plain_number(value: Value) -> bool:
    if not isinstance(value, str):
        return True
    return value[:1] in NUMBER_STARTS and plain_number(value) is not None


def note_numbers_as_categories(frame: Frame, name: str, cells: Categories) -> None:
    """Adds a notice if many categories, of a frame or of a file, look like amounts.

    They do if all but a word or two are numbers, or if some are written as `$1,200` or `00202` is.
    """
    if len(cells.values) <= MANY_NUMERALS:
        return
    others = (
        each for each in cells.values if isinstance(each, str) and text_type(each) > TextType.NUMBER
    )
    words = list(islice(others, FEW_WORDS + 1))
    if len(words) > FEW_WORDS:
        return
    numerals = [text for text in cells.values if isinstance(text, str) and is_number(text)]
    if words:
        text = (
            f"Column {name!r} was read as categories, since it has {words[0]!r} among its numbers. "
            "If that means a blank, name it in `blanks`."
        )
        frame.notices.append(Notice(text, quotes=name, warns=True))
    elif any(text.startswith("0") and is_code(text) for text in numerals):
        frame.notices.append(
            f"Column {name!r} has digits with leading zeros, so it was read as codes. "
            "If it holds amounts, name it in `numeric`."
        )
    elif not cells.declared and not all(map(is_plain, numerals)):
        frame.notices.append(
            f"Column {name!r} holds numbers as text, with signs or separators. "
            "Name it in `numeric` to read them as numbers."
        )
