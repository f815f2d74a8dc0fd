"""`gaintree refit`: a saved tree's splits, with the counts and answers of another table."""

from typing import Annotated

from typer import Option

from gaintree.cli.console import notify, show
from gaintree.cli.options import (
    Columns,
    Counts,
    Data,
    Duration,
    Exposure,
    ModelPath,
    Threads,
    Weights,
    names,
    with_option_groups,
)
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.support.atomic import refuse_overwrite


@with_option_groups
def refit(
    model: ModelPath,
    data: Data,
    *,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Save the new model here.")
    ] = None,
    target: Annotated[
        str | None,
        Option("--target", "-t", metavar="NAME", help="The target, if it has another name."),
    ] = None,
    columns: Columns = None,
    counts: Counts = None,
    weights: Weights = None,
    exposure: Exposure = None,
    duration: Duration = None,
    threads: Threads = None,
    files: FileOptions,
) -> None:
    """Keep a saved tree's splits, and take its counts and answers from another table."""
    from gaintree import load

    if output == "-":
        raise GaintreeError("The tree is printed on standard output. Name a file in place of '-'.")
    refuse_overwrite([output], [model, data])
    options = {"columns": names(columns) or None, "counts": counts, "weights": weights}
    options |= {"exposure": exposure, "duration": duration}
    given = {name: value for name, value in options.items() if value is not None}
    refitted = load(model).refit(data, target, threads=threads, **given, **vars(files))
    notify(refitted.notices)
    if output is not None:
        refitted.save(output)
    show(refitted.to_text())
