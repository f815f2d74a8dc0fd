"""`gaintree export`: a saved model in another format."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaintree.cli.console import deliver, destination
from gaintree.cli.options import ModelPath, Output
from gaintree.errors import GaintreeError, suggestion
from gaintree.support.atomic import refuse_overwrite

if TYPE_CHECKING:
    from gaintree.model import Model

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
}


def export(
    model: ModelPath,
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="NAME",
            help=f"{', '.join(SUFFIXES)}. By default the suffix of -o decides, or else text.",
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For sql: duckdb (default), sqlite, postgres, mysql, spark, bigquery, snowflake.",
        ),
    ] = None,
    max_depth: Annotated[
        int | None, Option(metavar="N", help="For svg and png: fold the tree below this depth.")
    ] = None,
    output: Output = None,
) -> None:
    """Write a saved tree as text, rules, a picture, a report, SQL, Python or PMML."""
    from gaintree import load

    format = _chosen_format(format, output, dialect)
    if dialect is not None and format != "sql":
        raise GaintreeError(f"--dialect is for sql, and the format is {format}.")
    if max_depth is not None and format not in ("svg", "png"):
        raise GaintreeError(f"--max-depth is for svg and png, and the format is {format}.")
    refuse_overwrite([output], [model])
    if format == "png":
        picture = load(model).to_png(max_depth=max_depth)
        with destination(output, "wb") as file:
            if file.isatty():
                raise GaintreeError("A terminal cannot show a PNG. Add -o tree.png.")
            file.write(picture)
    else:
        text = _text(load(model), format, dialect, max_depth)
        with destination(output) as file:
            deliver(text.removesuffix("\n") + "\n", file)


def _chosen_format(format: str | None, output: str | None, dialect: str | None) -> str:
    if format is not None:
        if format.lower() not in SUFFIXES:
            raise GaintreeError(f"There is no format {format!r}. {suggestion(format, SUFFIXES)}")
        return format.lower()
    suffix = PurePath(output or "").suffix.lower()
    if not suffix:
        return "text" if dialect is None else "sql"
    for name, suffixes in SUFFIXES.items():
        if suffix in suffixes:
            return name
    raise GaintreeError(f"No format ends in {suffix!r}. Give --format: {', '.join(SUFFIXES)}.")


def _text(model: "Model", format: str, dialect: str | None, max_depth: int | None) -> str:
    if format == "dict":
        from gaintree.render.text.nested_dict import to_dict_text

        return to_dict_text(model.schema, model.tree)
    if format == "svg":
        return model.to_svg(max_depth=max_depth)
    if dialect is not None:
        return model.to_sql(dialect)
    return getattr(model, f"to_{format}")()
