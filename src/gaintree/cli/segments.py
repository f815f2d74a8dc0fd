"""`gaintree segments`: a tree's leaves, ranked by rate or mean, beside any new rows."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gaintree.cli.console import open_output, print_notes, show
from gaintree.cli.options import NEW_TARGET, ONE_POSITIVE, ModelPath, with_flags
from gaintree.errors import GaintreeError
from gaintree.options import FOR_NEW_ROWS
from gaintree.support.atomic import refuse_overwrite
from gaintree.support.terminal import write_result

SEPARATORS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t"}


@with_flags(ONE_POSITIVE, *FOR_NEW_ROWS, NEW_TARGET, "labels")
def segments(
    model: ModelPath,
    data: Annotated[
        str | None,
        Argument(metavar="[DATA]", help="New rows, to set beside the training rows."),
    ] = None,
    *,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Save every figure as CSV; - prints it."),
    ] = None,
    options: dict[str, Any],
) -> None:
    """Rank a model's leaves by rate or mean, and check them on new rows."""
    from gaintree.model import load
    from gaintree.render.text.csv_lines import segments_csv

    labels = options.pop("labels", None)
    refuse_overwrite([output], [model, data, labels])
    separator = SEPARATORS.get(Path(output or "").suffix.lower())
    if separator is None:
        raise GaintreeError(f"Segments are saved as .csv or .tsv, so {output!r} will not do.")
    positive = options.pop("positive", None)
    if data is None and options:
        raise GaintreeError(f"`{next(iter(options))}` is for new rows. Give DATA, or leave it out.")
    found = load(model).with_labels(labels).segments(data, positive=positive, **options)
    if output is None:
        show(str(found))
        return
    with open_output(output) as file:
        write_result(segments_csv(found, separator), file)
    print_notes(found.notes() if data else [])
