"""`gaintree refit`: a saved tree's splits, with the counts and answers of another table."""

from typing import Any

from gaintree.cli.console import check_outputs, print_notes, show
from gaintree.cli.options import NEW_TARGET, Data, ModelPath, with_flags
from gaintree.cli.outputs import ModelOutput, output_format, write_model
from gaintree.options import FOR_NEW_ROWS


@with_flags(*FOR_NEW_ROWS, NEW_TARGET, "labels")
def refit(
    model: ModelPath,
    data: Data,
    *,
    output: ModelOutput = None,
    options: dict[str, Any],
) -> None:
    """Keep a saved tree's splits, and take its counts and answers from another table."""
    from gaintree import load

    labels = options.pop("labels", None)
    check_outputs([output], [model, data, labels])
    format = output_format(output)
    refitted = load(model).with_labels(labels).refit(data, **options)
    print_notes(refitted.notices)
    if output is not None:
        write_model(refitted, format, output)
    show(refitted.to_text())
