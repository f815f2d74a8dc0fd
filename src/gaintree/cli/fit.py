"""`gaintree fit`: learn a tree, print it, and save it."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaintree.cli.console import notify, show
from gaintree.cli.options import Data, with_option_groups
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.support.atomic import refuse_overwrite, replacing

if TYPE_CHECKING:
    from gaintree.learning import Fitted
    from gaintree.model import Model


@with_option_groups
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
    table: TableOptions,
    tree: TreeOptions,
    files: FileOptions,
) -> None:
    """Learn a tree from a table, and print it."""
    from gaintree import learning

    if "-" in (output, report):
        raise GaintreeError("The tree is printed on standard output. Name a file in place of '-'.")
    refuse_overwrite([output, report], [data])
    fitted = learning.fit(data, table, tree, files, steps=steps)
    notify(fitted.model.notices)
    text = _summary(fitted, weighted=bool(table.weights or table.class_weight))
    _write(fitted.model, output, report)  # before printing, which `| head` may cut short
    show(text)


def _summary(fitted: "Fitted", weighted: bool) -> str:
    from gaintree.evaluation.training import training_score
    from gaintree.tree.formatting import format_rows, format_share, format_value

    model = fitted.model
    schema = model.schema
    task = "regression" if schema.regression else "classification"
    leaves = "1 leaf" if model.n_leaves == 1 else f"{model.n_leaves} leaves"
    blocks = [
        f"{model.algorithm} {task} of {format_value(schema.target.name)}: "
        f"{format_rows(float(model.tree.weight[0]))}, {leaves}, depth {model.depth}"
    ]
    if fitted.steps is not None:
        from gaintree.render.text.worksheet import to_worksheet

        blocks.append(to_worksheet(schema, model.tree, fitted.steps))
    blocks.append(model.to_text())
    if model.certificate:
        blocks.append(str(model.certificate))
    score = training_score(model, fitted.table)
    figure = f"R² {score:z.3f}" if schema.regression else f"accuracy {format_share(score)}"
    blocks.append(
        f"{'weighted ' * weighted}training {figure} (for new rows, see 'gaintree evaluate')"
    )
    return "\n\n".join(blocks)


def _write(model: "Model", output: str | None, report: str | None) -> None:
    """The report takes its place only after the model has, so that a failure leaves neither."""
    with ExitStack() as pending:
        if report is not None:
            file = pending.enter_context(replacing(report))
            file.write(model.to_html())
            file.flush()
        if output is not None:
            model.save(output)
