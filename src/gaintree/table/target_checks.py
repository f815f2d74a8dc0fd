"""Finds a target that is probably not what the user means: dates, or the names of the rows."""

from gaintree.cells.conversion import blanks, count_distinct, is_whole, present
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.columns import rules
from gaintree.errors import Cure, GaintreeError
from gaintree.read.text.frames import infer_cells
from gaintree.support.arrays import Floats
from gaintree.table.plan import Plan
from gaintree.targets.reading import KindReader

MANY_NAMES = 100  # with more classes, and few rows for each, a column only names the rows
ROWS_A_CLASS = 4


def check_target(
    plan: Plan, reader: KindReader, frame: Frame, cells: Cells, counts: Floats | None
) -> None:
    """Raises an error, or adds a notice to the frame, if the target's cells look mistaken."""
    name = plan.target
    if name in plan.kinds:  # the user has said what it holds
        return
    if plan.is_target_guessed:
        _refuse_guess(plan, infer_cells(name, cells, frame.place) or cells, counts)
    if type(cells) is Numbers:
        reader.check_numbers(frame, name, cells, counts)


def _refuse_guess(plan: Plan, cells: Cells, counts: Floats | None) -> None:
    """Raises an error if the last column, which nothing named, is no target for a tree."""
    if isinstance(cells, Dates):
        fault = "holds dates, which a tree does not predict"
    elif _names_rows(plan.target, cells, counts):
        fault = "looks like an identifier"
    else:
        return
    raise GaintreeError(
        f"The last column, {plan.target!r}, {fault}. Name the column to predict with `target`.",
        cures=[Cure(f"Predict {name}", {"target": name}) for name in plan.inputs[:-4:-1]],
    )


def _names_rows(name: str, cells: Numbers | Categories, counts: Floats | None) -> bool:
    """Whether the cells are a great many rare labels, or distinct under an identifier's name."""
    rows = len(blanks(cells)) if counts is None else counts.sum()
    if isinstance(cells, Categories):
        return len(present(cells)) > max(MANY_NAMES, rows / ROWS_A_CLASS)
    is_named_so = rules.is_identifier_name(name, rows=rows) and is_whole(cells)
    return is_named_so and rules.is_number_identifier(count_distinct(cells, rows), rows)
