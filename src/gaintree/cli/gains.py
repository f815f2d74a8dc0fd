"""`gaintree gains`: how well each column splits the table, or a node of a saved tree."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from gaintree.cli.console import print_notes, show
from gaintree.cli.options import Data, with_flags
from gaintree.errors import GaintreeError
from gaintree.options import (
    OPTIONS,
    FileOptions,
    TableOptions,
    declared_in,
    grouped,
    without_defaults,
)

SCORING_ALGORITHM = replace(
    OPTIONS["algorithm"],
    help="Score as id3, c4.5, cart or compact; by default, as fit would.",
)


@with_flags(SCORING_ALGORITHM, "criterion", *declared_in(TableOptions, FileOptions))
def gains(
    data: Data,
    *,
    model: Annotated[
        str | None, Option(metavar="FILE", help="Score a node of this model, as it would.")
    ] = None,
    node: Annotated[
        int | None, Option(metavar="N", help="With --model: the node's number; 1 by default.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="Show this column's ranges or categories.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="With --column: add this table's figures.")
    ] = None,
    options: dict[str, Any],
) -> None:
    """Show how well each column splits the rows, or how the target varies along one column."""
    from gaintree.editing import edit
    from gaintree.learners.information import gains_of
    from gaintree.model import load

    if node is not None and model is None:
        raise GaintreeError("--node is a node of a saved tree. Give that with --model.")
    if test is not None and column is None:
        raise GaintreeError("--test adds figures to the table of one column. Give --column.")
    if model is None and column is None:
        table, _, files = grouped("gains", options)
        algorithm, criterion = options.get("algorithm"), options.get("criterion")
        result = gains_of(data, table, algorithm, criterion, files)
        print_notes(result.notices)
        show(str(result))
        return

    loaded = None if model is None else load(model)
    editor = edit(data, model=loaded, test=test, **without_defaults(options))
    node = 1 if node is None else node
    if column is None:
        result = editor.candidates(node)
        print_notes(result.notices)
        show(str(result))
    else:
        show(str(editor.profile(node, column)))
