"""`gaintree evaluate`: how well a tree does on rows that it has not seen."""

from typing import Annotated, Any

from typer import Option

from gaintree.cli.console import check_outputs, print_notes, show
from gaintree.cli.options import Data, with_flags
from gaintree.cli.outputs import refuse_other_format
from gaintree.errors import GaintreeError
from gaintree.formats import FORMATS
from gaintree.options import OPTIONS, grouped
from gaintree.support.atomic import replacing

Folds = Annotated[
    int | None,
    Option(metavar="N", help="How many parts to test on in turn; 10 by default, or 5 with --time."),
]
Time = Annotated[
    str | None,
    Option(metavar="NAME", help="Learn on earlier rows and test on later ones, by this column."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]


@with_flags(*OPTIONS)
def evaluate(
    data: Data,
    *,
    folds: Folds = None,
    time: Time = None,
    model: Annotated[
        str | None, Option(metavar="FILE", help="Score this saved model on DATA instead.")
    ] = None,
    details: Annotated[bool, Option("--details", help="Print every score and table.")] = False,
    as_json: AsJson = False,
    report: Annotated[
        str | None, Option(metavar="FILE", help="Write an HTML page with charts here.")
    ] = None,
    options: dict[str, Any],
) -> None:
    """Measure how well a tree predicts rows that it was not learned from."""
    from gaintree.evaluation import evaluate_with
    from gaintree.evaluation.cross_validation import FoldOptions
    from gaintree.evaluation.results import HAS_THE_REST

    if details and as_json:
        raise GaintreeError("--json always has every figure. Leave out --details.")
    table, tree, files = grouped("evaluate", options)
    check_outputs([report], [data, model, tree.validation, table.labels])
    refuse_other_format("--report", report, FORMATS["html"])
    result = evaluate_with(data, table, tree, files, FoldOptions(folds, time), model)
    print_notes(result.notices)
    if report is not None:
        with replacing(report) as file:
            file.write(result.to_html())
    if as_json:
        show(json_text(result.to_dict()))
    elif details:
        show(result.to_text(details=True))
    else:
        show(f"{result.to_text()}\n\n--details {HAS_THE_REST}")


def json_text(values: Any) -> str:
    """JSON in ASCII, so that no terminal acts on it and `show` leaves it as it is."""
    import json

    return json.dumps(values, allow_nan=False)
