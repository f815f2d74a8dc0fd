"""`gaintree studio`: grow a tree by hand in a browser."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaintree.cli.console import notify
from gaintree.cli.options import given_options, with_option_groups
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.support.atomic import refuse_overwrite


@with_option_groups
def studio(
    data: Annotated[
        str | None,
        Argument(metavar="[DATA]", help="A table. Without one, drop a file on the page."),
    ] = None,
    *,
    model: Annotated[
        str | None, Option(metavar="FILE", help="Open this saved tree, and not the default one.")
    ] = None,
    test: Annotated[
        str | None,
        Option(metavar="FILE", help="Test on this table, and hold none of DATA out."),
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Where Save writes; a new file by default."),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, show_default=False, help="By default, any.")
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address, and open no browser.")
    ] = False,
    table: TableOptions,
    tree: TreeOptions,
    files: FileOptions,
) -> None:
    """Grow a tree by hand, in your browser."""
    from gaintree.learners.checks import check_options
    from gaintree.studio.saving import Saver
    from gaintree.studio.server import listening, serve
    from gaintree.studio.session import Session
    from gaintree.studio.setup import TableSetup

    if "-" in (data, test, output):
        raise GaintreeError("The studio works on files. Name one in place of '-'.")
    if model is not None and data is None:
        raise GaintreeError("Name the table to count --model on: gaintree studio DATA --model FILE")
    if tree.memory_limit is not None:
        raise GaintreeError("The studio holds the whole table in memory. Leave out `memory_limit`.")
    if model is None:
        check_options(tree)
    refuse_overwrite([output], [data, test, tree.validation])
    options = given_options(table, tree, files, test=test)
    setup = TableSetup(None if data is None else Path(data), options)
    session = Session(Saver(Path(), None if output is None else Path(output)), setup)
    with listening(port) as listener:
        # A fault in the table that has a cure is shown on the page, where the cure can be applied.
        if model or (data and not (setup.reading.error and setup.reading.error.cures)):
            session.start(setup, model=model)
        del setup  # and with it the table that it read
        try:
            serve(session, listener, _announce, browse=not no_browser)
        finally:
            notify(filter(None, [session.keep_unsaved()]))


def _announce(address: str) -> None:
    print(address, flush=True)
    print("The studio is at that address. Press Ctrl-C here to stop it.", file=sys.stderr)
