"""`gaintree segments`: a tree's leaves, ranked by rate or mean, beside any new rows."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaintree.cli.console import deliver, destination, notify, show
from gaintree.cli.options import (
    ModelPath,
    NewRowOptions,
    Positive,
    Threads,
    given_options,
    with_option_groups,
)
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.support.atomic import refuse_overwrite

SEPARATORS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t"}


@with_option_groups
def segments(
    model: ModelPath,
    data: Annotated[
        str | None,
        Argument(metavar="[DATA]", help="New rows, to set beside the training rows."),
    ] = None,
    *,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Save them as CSV; - is standard output."),
    ] = None,
    positive: Positive = None,
    rows: NewRowOptions,
    threads: Threads = None,
    files: FileOptions,
) -> None:
    """Rank a model's leaves by rate or mean, and check them on new rows."""
    from gaintree.model import load
    from gaintree.render.text.csv_lines import segments_csv

    refuse_overwrite([output], [model, data])
    separator = SEPARATORS.get(Path(output or "").suffix.lower())
    if separator is None:
        raise GaintreeError(f"Segments are saved as .csv or .tsv, so {output!r} will not do.")
    options = given_options(rows, files, threads=threads)
    if data is None and options:
        raise GaintreeError(f"`{next(iter(options))}` is for new rows. Give DATA, or leave it out.")
    found = load(model).segments(data, positive=positive, **options)
    if output is None:
        show(str(found))
        return
    with destination(output) as file:
        deliver(segments_csv(found, separator), file)
    notify(found.notes() if data else [])
