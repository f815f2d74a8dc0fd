"""`gaintree export`: a saved model in another format, or at another size or cut-off."""

from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from gaintree.cli.options import NEW_TARGET, ONE_POSITIVE, ModelPath, Output, flag_name, with_flags
from gaintree.cli.outputs import NEEDS_ROWS, write_model
from gaintree.errors import GaintreeError, suggestion
from gaintree.formats import FORMATS, HANDOUT, ExportFormat, format_by_suffix
from gaintree.options import DECISION_OPTIONS, FOR_NEW_ROWS
from gaintree.support.atomic import refuse_overwrite

if TYPE_CHECKING:
    from gaintree.model import Model

# The writers' options that these flags set. Any other flag has the name of its option.
WRITER_OPTIONS = {"proba": "output", "node": "output", "data": "new_rows"}


def _formats_with(flag: str) -> list[str]:
    """The names of the formats that take a flag."""
    option = WRITER_OPTIONS.get(flag, flag)
    return [name for name, format in FORMATS.items() if option in format.options]


def _format_flag(flag: str, metavar: str | None, help: str) -> Any:
    """Declares a flag that only some formats take. Its help names them."""
    formats = ", ".join(_formats_with(flag))
    return Option(flag_name(flag), metavar=metavar, help=f"For {formats}: {help}")


@with_flags(*DECISION_OPTIONS, ONE_POSITIVE, *FOR_NEW_ROWS, NEW_TARGET, "labels")
def export(
    context: Context,
    model: ModelPath,
    *,
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="NAME",
            help=f"{', '.join(FORMATS)}. By default the suffix of -o decides, or else text.",
        ),
    ] = None,
    output: Output = None,
    max_leaves: Annotated[
        int | None, Option(metavar="N", help="First cut the tree to its best N leaves.")
    ] = None,
    alpha: Annotated[
        float | None,
        Option(
            metavar="P", help="First drop the splits whose p-value is over P; 0.05 keeps the clear."
        ),
    ] = None,
    only: Annotated[
        str | None, _format_flag("only", "CLASS", "the few that select the rows with this answer.")
    ] = None,
    dialect: Annotated[
        str | None,
        _format_flag(
            "dialect",
            "NAME",
            "duckdb (default), sqlite, postgres, mysql, sqlserver, spark, databricks, trino, "
            "bigquery, redshift or snowflake.",
        ),
    ] = None,
    proba: Annotated[
        bool | None, _format_flag("proba", None, "give the probability of the positive class.")
    ] = None,
    node: Annotated[bool | None, _format_flag("node", None, "give the node's number.")] = None,
    max_depth: Annotated[
        int | None, _format_flag("max_depth", "N", "fold the tree below this depth.")
    ] = None,
    direction: Annotated[str | None, _format_flag("direction", "WAY", "down or right.")] = None,
    title: Annotated[str | None, _format_flag("title", "TEXT", "a heading.")] = None,
    data: Annotated[
        str | None, _format_flag("data", "FILE", "test rows, to show beside training's.")
    ] = None,
    options: dict[str, Any],
) -> None:
    """Write a saved tree as text, rules, a picture, a report, SQL, Python, PMML or a new model.

    The options for the target, the weights and reading a file apply to --data.
    """
    from gaintree.model import load, new_rows_of

    flags = {"dialect": dialect, "proba": proba, "node": node, "max_depth": max_depth}
    flags |= {"direction": direction, "title": title, "data": data, "only": only}
    flags = {name: value for name, value in flags.items() if value is not None}
    positive, labels = options.pop("positive", None), options.pop("labels", None)
    decision = {name: options.pop(name) for name in DECISION_OPTIONS if name in options}
    chosen = _chosen_format(format, output, wants_sql=dialect is not None or bool(proba or node))
    if only is not None and format is None and chosen.name == "text":
        chosen = FORMATS["rules"]
    _check(chosen, output, flags, options)
    if (proba or node) and (decision or (node and positive is not None)):
        raise GaintreeError(
            "--costs, --cutoff and --min-recall change only predictions, and --positive changes "
            f"no node. Leave them out, or leave out {'--node' if node else '--proba'}."
        )
    if labels and chosen.for_programs:
        raise GaintreeError(f"The format {chosen.name} keeps the names. Leave out --labels.")
    refuse_overwrite([output], [model, data, labels])
    loaded = load(model).with_labels(labels)
    if max_leaves is not None or alpha is not None:
        loaded = loaded.pruned(max_leaves, alpha=alpha)

    arguments: dict[str, Any] = {
        name: value for name, value in flags.items() if name in chosen.options
    }
    if proba:  # no answer is given, so a saved cut-off is not in the way of another class
        arguments |= {"output": "probability", "positive": positive}
    else:
        loaded = _with_decision(loaded, positive, decision)
    if node:
        arguments["output"] = "node"
    if data is not None:
        target = options.pop("target", None)
        arguments["new_rows"] = new_rows_of(loaded, "to_html", data, target, options)
    if "origin" in chosen.options:
        from gaintree.render.report.command import ReportOrigin

        costs = context.params["costs"] or ()  # unparsed, since the page repeats the command
        cutoff, min_recall = decision.get("cutoff"), decision.get("min_recall")
        arguments["origin"] = ReportOrigin(
            str(model), max_leaves, positive, costs, cutoff, min_recall, alpha
        )
    write_model(loaded, chosen, output, **arguments)


def _chosen_format(name: str | None, output: str | None, wants_sql: bool) -> ExportFormat:
    """The format of that name, or else the one that the output's suffix or the flags imply."""
    if name is not None:
        if name.lower() not in FORMATS:
            raise GaintreeError(f"There is no format {name!r}. {suggestion(name, FORMATS)}")
        return FORMATS[name.lower()]
    suffix = PurePath(output or "").suffix.lower()
    if output is None or not suffix:
        return FORMATS["sql" if wants_sql else "text"]
    format = format_by_suffix(output)
    if format is HANDOUT:
        raise GaintreeError(NEEDS_ROWS)
    if format is None:
        raise GaintreeError(f"No format ends in {suffix!r}. Give --format: {', '.join(FORMATS)}.")
    return format


def _check(
    format: ExportFormat, output: str | None, flags: dict[str, Any], data_options: dict[str, Any]
) -> None:
    """Refuses the flags that do not suit the format, or each other."""
    from gaintree.tree.formatting import format_list

    for name in flags:
        formats = _formats_with(name)
        if format.name not in formats:
            raise GaintreeError(
                f"{flag_name(name)} is for {format_list(formats)}, and the format is {format.name}."
            )
    if data_options and "data" not in flags:
        first = flag_name(next(iter(data_options)))
        raise GaintreeError(f"{first} says how to read --data, which is not given.")
    if "proba" in flags and "node" in flags:
        raise GaintreeError("SQL is one expression. Export --proba and --node one at a time.")
    if output in ("prediction", "probability", "node"):  # the library's `output`
        raise GaintreeError(
            "--output names a file. For SQL that gives a probability or a node, use --proba or "
            f"--node. For a file of that name, write ./{output}."
        )
    if format.name == "model" and output in (None, "-"):
        raise GaintreeError("A model is saved to a file. Add -o smaller.json.")


def _with_decision(model: "Model", positive: str | None, decision: dict[str, Any]) -> "Model":
    """The model with new costs, cut-off or recall. A `positive` alone keeps the saved ones."""
    if decision:
        return model.with_decision(positive=positive, **decision)
    if positive is None:
        return model
    saved, code = model.tree.decision, model.with_decision(positive=positive).tree.decision.positive
    if saved.cutoff is not None and code != saved.positive:
        raise GaintreeError(
            f"The model's cut-off is for {model.positive!r}. Give --cutoff for {positive!r}."
        )
    return replace(
        model, tree=model.tree.with_decision(replace(saved, positive=code, explicit=True))
    )
