"""`gaintree gains`: how well each column splits the table."""

from typing import Annotated

from typer import Option

from gaintree.cli.console import notify, show
from gaintree.cli.options import Data, with_option_groups
from gaintree.options import FileOptions, TableOptions, TreeOptions


@with_option_groups
def gains(
    data: Data,
    *,
    algorithm: Annotated[
        str,
        Option("--algorithm", "-a", metavar="NAME", help="Score as id3, c4.5, cart or compact."),
    ] = "id3",
    table: TableOptions,
    files: FileOptions,
) -> None:
    """Show each column's information gain and gain ratio."""
    from gaintree.learners.information import gains_of

    result = gains_of(data, table, TreeOptions(algorithm), files)
    notify(result.notices)
    show(str(result))
