"""`gaintree segments`: a tree's leaves, ranked by rate or mean, beside any new rows."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gaintree.cli.console import deliver, destination, notify, show
from gaintree.cli.options import (
    Columns,
    Duration,
    Exposure,
    ModelPath,
    Positive,
    Threads,
    names,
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
    target: Annotated[
        str | None,
        Option("--target", "-t", metavar="NAME", help="DATA's target, if it has another name."),
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="NAME", help="A column of how many rows each stands for.")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="NAME", help="A column of how much each row matters.")
    ] = None,
    exposure: Exposure = None,
    duration: Duration = None,
    columns: Columns = None,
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
    given = {
        "target": target,
        "counts": counts,
        "weights": weights,
        "exposure": exposure,
        "duration": duration,
        "columns": names(columns) or None,
        "threads": threads,
        **vars(files),
    }
    options: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
    if data is None and options:
        raise GaintreeError(f"`{next(iter(options))}` is for new rows. Give DATA, or leave it out.")
    found = load(model).segments(data, positive=positive, **options)
    if output is None:
        show(str(found))
        return
    with destination(output) as file:
        deliver(segments_csv(found, separator), file)
    notify(found.notes() if data else [])
