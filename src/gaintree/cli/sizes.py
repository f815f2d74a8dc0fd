"""`gaintree sizes`: what each doubling of the leaves buys."""

from typing import Annotated, Any

from typer import Option

from gaintree.cli.console import print_notes, show
from gaintree.cli.evaluate import AsJson, Time, json_text
from gaintree.cli.options import Data, with_flags
from gaintree.errors import GaintreeError
from gaintree.options import OPTIONS, grouped
from gaintree.support.atomic import refuse_overwrite, replacing


@with_flags(*OPTIONS)
def sizes(
    data: Data,
    *,
    folds: Annotated[
        int | None, Option(metavar="N", help="How many parts to test on in turn; 5 by default.")
    ] = None,
    time: Time = None,
    as_json: AsJson = False,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE.svg", help="Also draw a chart here.")
    ] = None,
    options: dict[str, Any],
) -> None:
    """Test trees of 2, 4, 8 and more leaves on unseen rows, to choose a size."""
    from gaintree.errors import NoticeKind, of_kind
    from gaintree.evaluation.cross_validation import FoldOptions
    from gaintree.evaluation.sizes import sizes_with

    if output is not None and not output.lower().endswith(".svg"):
        raise GaintreeError(
            f"The chart is SVG, so name a .svg file, not {output!r}. For the figures, use --json."
        )
    table, tree, files = grouped("sizes", options)
    refuse_overwrite([output], [data, tree.validation, table.labels])
    result = sizes_with(data, table, tree, files, FoldOptions(folds, time))
    on_size = of_kind(NoticeKind.SIZE, result.notices)  # the table says more than they do
    print_notes([each for each in result.notices if each not in on_size])
    if output is not None:
        with replacing(output) as file:
            file.write(result.to_svg())
    show(json_text(result.to_dict()) if as_json else str(result))
