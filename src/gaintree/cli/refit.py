"""`gaintree refit`: a saved tree's splits, with the counts and answers of another table."""

from typing import Annotated

from typer import Option

from gaintree.cli.console import check_saved, notify, show
from gaintree.cli.options import (
    Data,
    ModelPath,
    NewRowOptions,
    Threads,
    given_options,
    with_option_groups,
)
from gaintree.options import FileOptions


@with_option_groups
def refit(
    model: ModelPath,
    data: Data,
    *,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Save the new model here.")
    ] = None,
    rows: NewRowOptions,
    threads: Threads = None,
    files: FileOptions,
) -> None:
    """Keep a saved tree's splits, and take its counts and answers from another table."""
    from gaintree import load

    check_saved([output], [model, data])
    refitted = load(model).refit(data, **given_options(rows, files, threads=threads))
    notify(refitted.notices)
    if output is not None:
        refitted.save(output)
    show(refitted.to_text())
