"""`gaintree export`: a saved model in another format, or at another size or cut-off."""

from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gaintree.cli.console import deliver, destination
from gaintree.cli.options import (
    Columns,
    CostList,
    Cutoff,
    MinRecall,
    ModelPath,
    Output,
    Positive,
    costs_of,
    names,
    with_option_groups,
)
from gaintree.errors import GaintreeError, suggestion
from gaintree.options import FileOptions
from gaintree.support.atomic import refuse_overwrite

if TYPE_CHECKING:
    from gaintree.model import Model
    from gaintree.render.report.command import Origin

SUFFIXES = {
    "text": (".txt",),
    "dict": (),
    "rules": (),
    "svg": (".svg",),
    "png": (".png",),
    "html": (".html", ".htm"),
    "dot": (".dot", ".gv"),
    "mermaid": (".mmd",),
    "sql": (".sql",),
    "python": (".py",),
    "pmml": (".pmml", ".xml"),
    "model": (".json",),
}
FORMATS_OF_FLAG = {
    "dialect": ("sql",),
    "proba": ("sql",),
    "node": ("sql",),
    "max_depth": ("svg", "png"),
    "direction": ("svg", "png"),
    "title": ("svg", "png", "html"),
    "data": ("html",),
}


@with_option_groups
def export(
    model: ModelPath,
    *,
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="NAME",
            help=f"{', '.join(SUFFIXES)}. By default the suffix of -o decides, or else text.",
        ),
    ] = None,
    output: Output = None,
    max_leaves: Annotated[
        int | None, Option(metavar="N", help="First cut the tree to its best N leaves.")
    ] = None,
    positive: Positive = None,
    costs: CostList = None,
    cutoff: Cutoff = None,
    min_recall: MinRecall = None,
    dialect: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For sql: duckdb (default), sqlite, postgres, mysql, sqlserver, spark, "
            "databricks, trino, bigquery, redshift or snowflake.",
        ),
    ] = None,
    proba: Annotated[
        bool, Option("--proba", help="For sql: give the probability of the positive class.")
    ] = False,
    node: Annotated[bool, Option("--node", help="For sql: give the node's number.")] = False,
    max_depth: Annotated[
        int | None, Option(metavar="N", help="For svg and png: fold the tree below this depth.")
    ] = None,
    direction: Annotated[
        str | None, Option(metavar="WAY", help="For svg and png: down or right.")
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="For svg, png and html: a heading.")
    ] = None,
    data: Annotated[
        str | None, Option(metavar="FILE", help="For html: test rows, to show beside training's.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="NAME", help="The target of --data, if it has another name.")
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="NAME", help="A column of --data: 3 means that row three times.")
    ] = None,
    columns: Columns = None,
    files: FileOptions,
) -> None:
    """Write a saved tree as text, rules, a picture, a report, SQL, Python, PMML or a new model."""
    from gaintree import load

    flags: dict[str, Any] = {"dialect": dialect, "proba": proba or None, "node": node or None}
    flags |= {"max_depth": max_depth, "direction": direction, "title": title, "data": data}
    flags |= {"target": target, "counts": counts, "columns": names(columns) or None, **vars(files)}
    given = {name: value for name, value in flags.items() if value is not None}
    format = _chosen_format(format, output, wants_sql=dialect is not None or proba or node)
    _check(format, output, given)
    deciding = {"costs": costs_of(costs), "cutoff": cutoff, "min_recall": min_recall}
    deciding = {name: value for name, value in deciding.items() if value is not None}
    if (proba or node) and (deciding or (node and positive is not None)):
        raise GaintreeError(
            "--costs, --cutoff and --min-recall change only predictions, and --positive changes "
            f"no node. Leave them out, or leave out {'--node' if node else '--proba'}."
        )
    refuse_overwrite([output], [model, data])
    loaded = load(model)
    if max_leaves is not None:
        loaded = loaded.pruned(max_leaves)
    if given.pop("proba", None):  # no answer is given, so a saved cut-off is not in the way
        given |= {"output": "probability", "positive": positive}
        positive = None
    elif given.pop("node", None):
        given["output"] = "node"
    loaded = _decided(loaded, positive, deciding)
    if format == "html":
        from gaintree.render.report.command import Origin

        origin = Origin(str(model), max_leaves, positive, costs or (), cutoff, min_recall)
        _write_text(_report(loaded, origin, **given), output)
    else:
        _write(loaded, format, given, output)


def _chosen_format(format: str | None, output: str | None, wants_sql: bool) -> str:
    if format is not None:
        if format.lower() not in SUFFIXES:
            raise GaintreeError(f"There is no format {format!r}. {suggestion(format, SUFFIXES)}")
        return format.lower()
    suffix = PurePath(output or "").suffix.lower()
    if not suffix:
        return "sql" if wants_sql else "text"
    for name, suffixes in SUFFIXES.items():
        if suffix in suffixes:
            return name
    raise GaintreeError(f"No format ends in {suffix!r}. Give --format: {', '.join(SUFFIXES)}.")


def _check(format: str, output: str | None, given: dict[str, Any]) -> None:
    from gaintree.tree.formatting import format_list

    for name in given:
        flag, formats = name.replace("_", "-"), FORMATS_OF_FLAG.get(name)
        if formats is None and "data" not in given:
            raise GaintreeError(f"--{flag} says how to read --data, which is not given.")
        if formats and format not in formats:
            raise GaintreeError(
                f"--{flag} is for {format_list(formats)}, and the format is {format}."
            )
    if "proba" in given and "node" in given:
        raise GaintreeError("SQL is one expression. Export --proba and --node one at a time.")
    if output in ("prediction", "probability", "node"):  # the library's `output`
        raise GaintreeError(
            "--output names a file. For SQL that gives a probability or a node, use --proba or "
            f"--node. For a file of that name, write ./{output}."
        )
    if format == "model" and output in (None, "-"):
        raise GaintreeError("A model is saved to a file. Add -o smaller.json.")


def _decided(model: "Model", positive: str | None, deciding: dict[str, Any]) -> "Model":
    if deciding:
        return model.with_decision(positive=positive, **deciding)
    if positive is None:
        return model
    saved, code = model.tree.decision, model.with_decision(positive=positive).tree.decision.positive
    if saved.cutoff is not None and code != saved.positive:
        raise GaintreeError(
            f"The model's cut-off is for {model.positive!r}. Give --cutoff for {positive!r}."
        )
    return replace(model, tree=model.tree.decided(replace(saved, positive=code, explicit=True)))


def _write(model: "Model", format: str, options: dict[str, Any], output: str | None) -> None:
    if format == "model":
        model.save(output or "")
    elif format == "png":
        picture = model.to_png(**options)
        with destination(output, "wb") as file:
            if file.isatty():
                raise GaintreeError("A terminal cannot show a PNG. Add -o tree.png.")
            file.write(picture)
    else:
        _write_text(_text(model, format, options), output)


def _write_text(text: str, output: str | None) -> None:
    with destination(output) as file:
        deliver(text.removesuffix("\n") + "\n", file)


def _report(model: "Model", origin: "Origin", title: str | None = None, **options: Any) -> str:
    """`Model.to_html`, for a page that names the model's file in its commands."""
    from gaintree.model import new_rows_of, report_with

    data, target = options.pop("data", None), options.pop("target", None)
    new = new_rows_of(model, "to_html", data, target, options)
    return report_with(model, new, title, origin)


def _text(model: "Model", format: str, options: dict[str, Any]) -> str:
    if format == "dict":
        from gaintree.render.text.nested_dict import to_dict_text

        return to_dict_text(model.schema, model.tree)
    return str(getattr(model, f"to_{format}")(**options))
