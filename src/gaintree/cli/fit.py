"""`gaintree fit`: learn a tree, print it, and save it."""

import shlex
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gaintree.cli.console import check_outputs, print_notes, show
from gaintree.cli.options import Data, with_flags
from gaintree.options import OPTIONS, grouped
from gaintree.support.atomic import replacing

if TYPE_CHECKING:
    from gaintree.learning import FitResult
    from gaintree.model import Model


@with_flags(*OPTIONS)
def fit(
    data: Data,
    *,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Save the model here, as JSON.")
    ] = None,
    steps: Annotated[
        bool, Option("--steps", help="Show each node's arithmetic, to check by hand.")
    ] = False,
    report: Annotated[
        str | None, Option(metavar="FILE", help="Write an interactive HTML report here.")
    ] = None,
    options: dict[str, Any],
) -> None:
    """Learn a tree from a table, and print it."""
    from gaintree import learning

    table, tree, files = grouped("fit", options)
    check_outputs([output, report], [data, tree.validation, table.labels])
    fitted = learning.fit(data, table, tree, files, steps=steps)
    print_notes(fitted.model.notices)
    text = _summary(fitted, output, shorten=sys.stdout.isatty() and not steps)
    _write(fitted.model, output, report)  # before printing, which `| head` may cut short
    show(text)


def _summary(fitted: "FitResult", output: str | None, shorten: bool) -> str:
    """All that `fit` prints: a headline, any worksheet, the tree, and its training score."""
    from gaintree.evaluation.training import training_summary
    from gaintree.render.overview import overview
    from gaintree.render.wording.sentences import certificate_text
    from gaintree.tree.formatting import format_leaves, format_rows
    from gaintree.tree.shown import shown_name

    model = fitted.model
    schema = model.schema
    leaves = format_leaves(model.n_leaves)
    blocks = [
        f"{model.algorithm} {schema.target.purpose} of {shown_name(schema.target)}: "
        f"{format_rows(float(model.tree.counts.rows.total[0]))}, {leaves}, depth {model.depth}"
    ]
    if fitted.steps is not None:
        from gaintree.render.text.worksheet import to_worksheet

        blocks.append(to_worksheet(schema, model.tree, fitted.steps))
    way_to_all = f"run 'gaintree export {shlex.quote(output)}'" if output else "add '> tree.txt'"
    blocks.append(overview(schema, model.tree, way_to_all) if shorten else model.to_text())
    if model.certificate:
        blocks.append(certificate_text(model.tree, model.certificate))
    blocks.append(
        f"{training_summary(model, fitted.table)} (for new rows, see 'gaintree evaluate')"
    )
    return "\n\n".join(blocks)


def _write(model: "Model", output: str | None, report: str | None) -> None:
    """Writes the model and the report.

    The report takes its place only after the model has, so that a failure leaves neither.
    """
    with ExitStack() as pending:
        if report is not None:
            from gaintree.model import report_with
            from gaintree.render.report.command import ReportOrigin

            file = pending.enter_context(replacing(report))
            file.write(report_with(model, None, origin=ReportOrigin(output)))
            file.flush()
        if output is not None:
            model.save(output)
