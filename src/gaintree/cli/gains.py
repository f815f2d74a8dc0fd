"""`gaintree gains`: how well each column splits the table, or a node of a saved tree."""

from typing import Annotated

from typer import Option

from gaintree.cli.console import notify, show
from gaintree.cli.edit import opened_editor
from gaintree.cli.options import Data, given_options, with_option_groups
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions


@with_option_groups
def gains(
    data: Data,
    *,
    algorithm: Annotated[
        str | None,
        Option(
            "--algorithm",
            "-a",
            metavar="NAME",
            help="Score as id3, c4.5, cart or compact; by default id3, or compact for amounts.",
        ),
    ] = None,
    criterion: Annotated[
        str | None,
        Option(metavar="NAME", help="How splits are scored: entropy, gain_ratio or gini."),
    ] = None,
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
    table: TableOptions,
    files: FileOptions,
) -> None:
    """Show how well each column splits the rows, or how the target varies along one column."""
    from gaintree.editing import edit
    from gaintree.learners.information import gains_of

    if node is not None and model is None:
        raise GaintreeError("--node is a node of a saved tree. Give that with --model.")
    if test is not None and column is None:
        raise GaintreeError("--test adds figures to the table of one column. Give --column.")
    if model is None and column is None:
        result = gains_of(data, table, algorithm, criterion, files)
        notify(result.notices)
        show(str(result))
        return

    more = {"algorithm": algorithm, "criterion": criterion, "test": test}
    if model is None:
        editor = edit(data, **given_options(table, files, **more))
    else:
        editor = opened_editor(model, data, table, files, **more)
    node = 1 if node is None else node
    if column is None:
        result = editor.candidates(node)
        notify(result.notices)
        show(str(result))
    else:
        show(str(editor.profile(node, column)))
