"""`gaintree gains`: how well each column splits the table, or a node of a saved tree."""

from typing import Annotated

from typer import Option

from gaintree.cli.console import notify, show
from gaintree.cli.edit import opened_editor
from gaintree.cli.options import Data, with_option_groups
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions, TreeOptions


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
            help="Score as id3 (default), c4.5, cart or compact.",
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
    table: TableOptions,
    files: FileOptions,
) -> None:
    """Show each column's information gain and gain ratio."""
    if model is not None:
        editor = opened_editor(model, data, table, files, algorithm=algorithm, criterion=criterion)
        result = editor.candidates(1 if node is None else node)
    elif node is not None:
        raise GaintreeError("--node is a node of a saved tree. Give that with --model.")
    else:
        from gaintree.learners.algorithms import ID3
        from gaintree.learners.information import gains_of

        options = TreeOptions(algorithm or ID3.name, criterion=criterion)
        result = gains_of(data, table, options, files)
    notify(result.notices)
    show(str(result))
